__global__ void reduce_shuffle(const int* in, int* sum, int n) {
  __shared__ int total;
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (threadIdx.x == 0) total = 0;
  __syncthreads();
  int v = i < n ? in[i] : 0;
  for (int s = 16; s > 0; s /= 2)
    v += __shfl_down_sync(0xffffffff, v, s);
  if (threadIdx.x % 32 == 0) atomicAdd(&total, v);
  __syncthreads();
  if (threadIdx.x == 0) atomicAdd(sum, total);
}
