// Kernels that the timing model was not fitted to. They are used only to measure its error: if one ever
// guides a change to the model, replace it.

// Memory-bound.
__global__ void blend(const float* a, const float* b, const float* weight, float* out, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) out[i] = a[i] * weight[i] + b[i] * (1 - weight[i]);
}

__global__ void differences(const double* in, double* out, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) out[i] = in[i] - in[max(i - 1, 0)];
}

__global__ void reverse(const int* in, int* out, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) out[i] = in[n - 1 - i];
}

// Compute-bound.
__global__ void oscillator(const float* in, float* out, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  float x = in[i], v = 0;
  for (int k = 0; k < 150; k++) v -= 0.01f * (x + 0.1f * v), x += 0.01f * v;
  out[i] = x;
}

__global__ void checksum_bits(const unsigned* in, unsigned* out, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  unsigned sum = in[i] ^ i;
  for (int k = 0; k < 96; k++) sum = (sum >> 1) ^ (0xedb88320u & -(sum & 1));
  out[i] = sum;
}

__global__ void attraction(const float* in, float* out, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  float x = in[i], pull = 0;
  for (int k = 0; k < 64; k++) pull += rsqrtf((x - k) * (x - k) + 1) * __expf(-0.01f * k * x);
  out[i] = pull;
}

// Double precision.
__global__ void newton_roots(const double* in, double* out, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  double a = in[i] + 1, y = 0.01;
  for (int k = 0; k < 80; k++) y = y * (1.5 - 0.5 * a * y * y);
  out[i] = y;
}

// Latency-bound: few threads, and each step needs the one before.
__global__ void follow_links(const unsigned* links, unsigned* out, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= 4096) return;
  unsigned at = i;
  for (int k = 0; k < 600; k++) at = (at + 65599u * (links[at & ~31u] + 1) / 32 * 32) & (n - 1);
  out[i] = at;
}

__global__ void running_sums(const float* in, float* out, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= 8192) return;
  float sum = 0;
  for (int k = i; k < n; k += 8192) out[k] = sum += in[k];
}

// Uncoalesced.
__global__ void bit_reversal(const float* in, float* out, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) out[i] = in[__brev(i) >> __clz(n - 1)];
}

__global__ void own_chunks(const float* in, float* out, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n / 8)
    for (int k = 0; k < 8; k++) out[8 * i + k] = 2 * in[8 * i + k];
}

// Shared memory.
__global__ void rank_in_group(const float* in, int* out, int n) {
  __shared__ float values[1024];
  int t = threadIdx.x, i = blockIdx.x * blockDim.x + t;
  values[t] = i < n ? in[i] : 0;
  __syncthreads();
  int rank = 0;
  for (int k = 1; k < 48; k++) rank += values[(t + k) & (blockDim.x - 1)] < values[t];
  if (i < n) out[i] = rank;
}

__global__ void butterflies(const float* in, float* out, int n) {
  __shared__ float cells[4096];
  int t = threadIdx.x, i = blockIdx.x * blockDim.x + t;
  float value = i < n ? in[i] : 0;
  for (int k = 0; k < 6; k++) {
    cells[4 * t] = value;
    __syncthreads();
    value += cells[4 * (t ^ (1 << k % 3))];
    __syncthreads();
  }
  if (i < n) out[i] = value;
}

// Atomics.
__global__ void count_values(const int* in, int* counts, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) atomicAdd(&counts[in[i] * 37 % 2048], 1);
}

__global__ void sum_by_group(const float* in, float* sums, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) atomicAdd(&sums[i / 64], in[i]);
}
