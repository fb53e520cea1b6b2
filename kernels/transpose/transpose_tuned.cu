// A block of 32×16 threads moves a tile of 64×64.
__global__ void transpose_tuned(const float* __restrict__ in, float* __restrict__ out, int n) {
  __shared__ float tile[64][65];
  int tx = threadIdx.x, ty = threadIdx.y;
  int top = blockIdx.x * 64, left = blockIdx.y * 64;
#pragma unroll
  for (int k = 0; k < 8; k++) {
    int y = ty + k / 2 * 16, x = tx + k % 2 * 32;
    tile[y][x] = top + y < n && left + x < n ? in[(top + y) * n + left + x] : 0;
  }
  __syncthreads();
#pragma unroll
  for (int k = 0; k < 8; k++) {
    int y = ty + k / 2 * 16, x = tx + k % 2 * 32;
    if (left + y < n && top + x < n)
      out[(left + y) * n + top + x] = tile[x][y];
  }
}
