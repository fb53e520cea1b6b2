// Microbenchmarks that each isolate one rate of the timing model.

__global__ void nothing(int n) {}

__global__ void copy(const float4* in, float4* out, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) out[i] = in[i];
}

// Every block reads the whole array, past the L1 cache, with its lanes `stride` cells apart.
__global__ void read_often(const float* in, float* out, int n, int stride) {
  float sum = 0;
#pragma unroll 8
  for (int k = 0; k < 256; k++)
    sum += __ldcg(in + ((((blockIdx.x * 37 + k) * blockDim.x + threadIdx.x) * stride + k % 4 * (stride / 4)) &
                        (n - 1)));
  if (sum < 0) *out = sum;
}

__global__ void write_often(float* out, int n, int stride) {
  for (int k = 0; k < 16; k++)
    out[(((blockIdx.x * 37 + k) * blockDim.x + threadIdx.x) * stride + k % 4 * (stride / 4)) & (n - 1)] = k;
}

// Each load needs the one before. The array holds zeros.
__global__ void chase(const int* in, int* out, int n, int steps) {
  unsigned at = 0;
  for (int k = 0; k < steps; k++) at = (at + 8224 + __ldcg(in + at)) & (n - 1);
  *out = at;
}

__global__ void queue_floats(float* total, int n) {
  atomicAdd(total, threadIdx.x);
}

// One thread in a block, because a warp's integer atomics on one cell are joined.
__global__ void queue_integers(int* total, int n) {
  for (int k = 0; k < 16; k++) atomicAdd(total, k + blockIdx.x);
}

__global__ void doubles(double* out, int n, int steps) {
  double a = threadIdx.x, b = a + 1, c = a + 2, d = a + 3;
#pragma unroll 16
  for (int k = 0; k < steps; k++) a = a * a + 0.1, b = b * b + 0.1, c = c * c + 0.1, d = d * d + 0.1;
  if (a + b + c + d < 0) *out = a;
}
