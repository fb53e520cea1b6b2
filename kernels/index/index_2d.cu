__global__ void index_2d(int* out, int n) {
  int col = blockIdx.x * blockDim.x + threadIdx.x;
  int row = blockIdx.y * blockDim.y + threadIdx.y;
  if (col < n && row < n)
    out[row * n + col] = row * n + col;
}
