__global__ void column_sums(const float* m, float* sums, int n) {
  int col = blockIdx.x * blockDim.x + threadIdx.x;
  if (col >= n) return;
  float sum = 0;
  for (int row = 0; row < n; row++)
    sum += m[(size_t)row * n + col];
  sums[col] = sum;
}
