__constant__ float weights[5];

__global__ void blur_constant(const float* in, float* out, int n) {
  int col = blockIdx.x * blockDim.x + threadIdx.x;
  int row = blockIdx.y * blockDim.y + threadIdx.y;
  if (col >= n || row >= n) return;
  float sum = 0;
  for (int v = 0; v < 5; v++)
    for (int u = 0; u < 5; u++) {
      int y = min(max(row + v - 2, 0), n - 1);
      int x = min(max(col + u - 2, 0), n - 1);
      sum += weights[v] * weights[u] * in[y * n + x];
    }
  out[row * n + col] = sum;
}
