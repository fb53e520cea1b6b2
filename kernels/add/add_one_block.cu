__global__ void add_one_block(const float* a, const float* b, float* c, int n) {
  if (blockIdx.x > 0) return;
  for (int i = threadIdx.x; i < n; i += blockDim.x)
    c[i] = a[i] + b[i];
}
