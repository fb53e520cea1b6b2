__global__ void mandelbrot(int* turns, int n, int limit) {
  int col = blockIdx.x * blockDim.x + threadIdx.x;
  int row = blockIdx.y * blockDim.y + threadIdx.y;
  if (col >= n || row >= n) return;
  float cx = 3.0f * col / n - 2.1f;
  float cy = 3.0f * row / n - 1.5f;
  float x = 0, y = 0;
  int k = 0;
  for (; k < limit && x * x + y * y <= 4; k++) {
    float next = x * x - y * y + cx;
    y = 2 * x * y + cy;
    x = next;
  }
  turns[row * n + col] = k;
}
