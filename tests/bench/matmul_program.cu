#include <cstdlib>
#include <vector>

#include "peers/workloads.cu"

int main(int, char** argv) {
  const int n = atoi(argv[1]);
  const size_t bytes = sizeof(float) * n * n;
  std::vector<float> host(n * n, 1);
  float *a, *b, *c;
  for (float** matrix : {&a, &b, &c}) cudaMalloc(matrix, bytes);
  for (float* matrix : {a, b}) cudaMemcpy(matrix, host.data(), bytes, cudaMemcpyHostToDevice);
  matmul<<<dim3(n / TILE, n / TILE), dim3(TILE, TILE)>>>(a, b, c, n);
  cudaMemcpy(host.data(), c, bytes, cudaMemcpyDeviceToHost);
  return host.back() != n;
}
