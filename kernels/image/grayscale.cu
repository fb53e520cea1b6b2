__global__ void grayscale(const uchar3* rgb, unsigned char* gray, int n) {
  int col = blockIdx.x * blockDim.x + threadIdx.x;
  int row = blockIdx.y * blockDim.y + threadIdx.y;
  if (col < n && row < n) {
    uchar3 p = rgb[row * n + col];
    gray[row * n + col] = (77 * p.x + 150 * p.y + 29 * p.z) / 256;
  }
}
