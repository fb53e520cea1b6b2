// Faulty on purpose: the increment is not atomic.
__global__ void histogram_racy(const int* in, int* bins, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n)
    bins[in[i] & 7] += 1;
}
