__global__ void reduce_interleaved(const int* in, int* sum, int n) {
  extern __shared__ int part[];
  int t = threadIdx.x;
  int i = blockIdx.x * blockDim.x + t;
  part[t] = i < n ? in[i] : 0;
  __syncthreads();
  for (int s = 1; s < blockDim.x; s *= 2) {
    if (t % (2 * s) == 0 && t + s < blockDim.x)
      part[t] += part[t + s];
    __syncthreads();
  }
  if (t == 0)
    atomicAdd(sum, part[0]);
}
