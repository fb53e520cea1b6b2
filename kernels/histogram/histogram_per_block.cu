__global__ void histogram_per_block(const int* in, int* bins, int n) {
  __shared__ int own[8];
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  for (int b = threadIdx.x; b < 8; b += blockDim.x)
    own[b] = 0;
  __syncthreads();
  if (i < n)
    atomicAdd(&own[in[i] & 7], 1);
  __syncthreads();
  for (int b = threadIdx.x; b < 8; b += blockDim.x)
    atomicAdd(&bins[b], own[b]);
}
