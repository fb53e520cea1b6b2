__global__ void add_one_thread(const float* a, const float* b, float* c, int n) {
  if (blockIdx.x + threadIdx.x > 0) return;
  for (int i = 0; i < n; i++)
    c[i] = a[i] + b[i];
}
