// Faulty on purpose: nothing checks i.
__global__ void square_no_guard(float* a) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  a[i] = a[i] * a[i];
}
