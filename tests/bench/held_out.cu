// Kernels that the timing model was not fitted to. They are used only to measure its error.

// Memory-bound.
__global__ void triad(const float* a, const float* b, const float* c, float* out, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) out[i] = a[i] + b[i] * c[i];
}

__global__ void scale_doubles(const double* in, double* out, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) out[i] = 1.5 * in[i];
}

// Compute-bound.
__global__ void logistic_map(const float* in, float* out, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  float x = in[i] * 0.01f;
  for (int k = 0; k < 200; k++) x = 3.7f * x * (1 - x);
  out[i] = x;
}

__global__ void hash_rounds(const unsigned* in, unsigned* out, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  unsigned h = in[i] + i;
  for (int k = 0; k < 64; k++) h ^= h << 13, h ^= h >> 17, h ^= h << 5;
  out[i] = h;
}

__global__ void waves(const float* in, float* out, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  float x = in[i], sum = 0;
  for (int k = 1; k <= 48; k++) sum += __sinf(x * k) * __cosf(x + k);
  out[i] = sum;
}

// Double precision.
__global__ void horner_doubles(const double* in, double* out, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  double x = in[i] * 0.01, sum = 0;
  for (int k = 0; k < 256; k++) sum = sum * x + 0.25;
  out[i] = sum;
}

// Latency-bound: few threads, and each load needs the one before.
__global__ void hop(const unsigned* table, unsigned* out, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= 2048) return;
  unsigned at = i * 2053u % n;
  for (int k = 0; k < 200; k++) at = (at * 1664525u + table[at] + 1013904223u) & (n - 1);
  out[i] = at;
}

// Uncoalesced.
__global__ void gather_far(const float* in, float* out, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) out[i] = in[(i * 4099u) & (n - 1)];
}

__global__ void interleave(const float* in, float* out, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n / 4)
    for (int k = 0; k < 4; k++) out[4 * i + k] = in[k * (n / 4) + i];
}

// Shared memory.
__global__ void window_sums(const float* in, float* out, int n) {
  __shared__ float tile[1024 + 32];
  int t = threadIdx.x, i = blockIdx.x * blockDim.x + t;
  for (int k = t; k < blockDim.x + 32; k += blockDim.x) tile[k] = i - t + k < n ? in[i - t + k] : 0;
  __syncthreads();
  float sum = 0;
  for (int k = 0; k < 32; k++) sum += tile[t + k];
  if (i < n) out[i] = sum;
}

__global__ void conflicted_table(const float* in, float* out, int n) {
  __shared__ float table[512];
  int t = threadIdx.x, i = blockIdx.x * blockDim.x + t;
  for (int k = t; k < 512; k += blockDim.x) table[k] = k;
  __syncthreads();
  float sum = i < n ? in[i] : 0;
  for (int k = 0; k < 16; k++) sum += table[(t * 8 + k) & 511];
  if (i < n) out[i] = sum;
}

// Atomics.
__global__ void total_floats(const float* in, float* total, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n / 16) atomicAdd(total, in[i]);
}

__global__ void spread_counts(const int* in, int* counts, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) atomicAdd(&counts[(i * 40503u + in[i]) & 0xfffff], 1);
}
