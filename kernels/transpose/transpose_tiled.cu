__global__ void transpose_tiled(const float* in, float* out, int n) {
  __shared__ float tile[32][32];
  int tx = threadIdx.x, ty = threadIdx.y;
  int col = blockIdx.x * blockDim.x + tx;
  int row = blockIdx.y * blockDim.y + ty;
  if (col < n && row < n)
    tile[ty][tx] = in[row * n + col];
  __syncthreads();
  int x = row - ty + tx, y = col - tx + ty;
  if (x < n && y < n)
    out[y * n + x] = tile[tx][ty];
}
