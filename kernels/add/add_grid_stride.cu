__global__ void add_grid_stride(const float* a, const float* b, float* c, int n) {
  int first = blockIdx.x * blockDim.x + threadIdx.x;
  unsigned stride = gridDim.x * blockDim.x;
  for (unsigned i = first; i < n; i += stride)
    c[i] = a[i] + b[i];
}
