__global__ void saxpy_tuned(int n, float a, const float* x, float* y) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n / 4) {
    float4 p = ((const float4*)x)[i];
    float4 q = ((float4*)y)[i];
    ((float4*)y)[i] = {a * p.x + q.x, a * p.y + q.y, a * p.z + q.z, a * p.w + q.w};
  } else if (i == n / 4) {
    for (int rest = 4 * i; rest < n; rest++)
      y[rest] = a * x[rest] + y[rest];
  }
}
