__global__ void branch_by_lane(const unsigned* in, unsigned* out, int n, int turns) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  unsigned v = in[i];
  if (i % 2 == 0) {
    for (int k = 0; k < turns; k++) v = v * v + 1;
  } else {
    for (int k = 0; k < turns; k++) v = v * v - 3;
  }
  out[i] = v;
}
