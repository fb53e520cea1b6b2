// Running totals within each block.
__global__ void scan(const int* in, int* out, int n) {
  extern __shared__ int part[];
  int t = threadIdx.x;
  int i = blockIdx.x * blockDim.x + t;
  part[t] = i < n ? in[i] : 0;
  __syncthreads();
  for (int s = 1; s < blockDim.x; s *= 2) {
    int behind = t >= s ? part[t - s] : 0;
    __syncthreads();
    part[t] += behind;
    __syncthreads();
  }
  if (i < n)
    out[i] = part[t];
}
