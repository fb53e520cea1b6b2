__global__ void blur_tiled(const float* in, float* out, int n) {
  __shared__ float tile[36][36];  // the block and a halo of 2
  int tx = threadIdx.x, ty = threadIdx.y, side = blockDim.x;
  int col = blockIdx.x * side + threadIdx.x;
  int row = blockIdx.y * side + threadIdx.y;
  for (int v = ty; v < side + 4; v += side)
    for (int u = tx; u < side + 4; u += side) {
      int y = min(max(row - ty + v - 2, 0), n - 1);
      int x = min(max(col - tx + u - 2, 0), n - 1);
      tile[v][u] = in[y * n + x];
    }
  __syncthreads();
  float sum = 0;
  for (int v = 0; v < 5; v++)
    for (int u = 0; u < 5; u++)
      sum += tile[ty + v][tx + u];
  if (col < n && row < n)
    out[row * n + col] = sum / 25;
}
