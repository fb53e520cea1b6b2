__global__ void blur(const float* in, float* out, int n) {
  int col = blockIdx.x * blockDim.x + threadIdx.x;
  int row = blockIdx.y * blockDim.y + threadIdx.y;
  if (col >= n || row >= n) return;
  float sum = 0;
  for (int dy = -2; dy <= 2; dy++)
    for (int dx = -2; dx <= 2; dx++) {
      int y = min(max(row + dy, 0), n - 1);
      int x = min(max(col + dx, 0), n - 1);
      sum += in[y * n + x];
    }
  out[row * n + col] = sum / 25;
}
