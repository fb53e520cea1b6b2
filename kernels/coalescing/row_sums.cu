__global__ void row_sums(const float* m, float* sums, int n) {
  int row = blockIdx.x * blockDim.x + threadIdx.x;
  if (row >= n) return;
  float sum = 0;
  for (int col = 0; col < n; col++)
    sum += m[(size_t)row * n + col];
  sums[row] = sum;
}
