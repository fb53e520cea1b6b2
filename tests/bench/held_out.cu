// Kernels that the timing model was not fitted to. They are used only to measure its error: if one ever
// guides a change to the model, replace it.

// Memory-bound.
__global__ void leaky_relu(const float* in, float* out, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) out[i] = in[i] > 50 ? in[i] : 0.1f * in[i];
}

__global__ void swap_arrays(int* a, int* b, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  int kept = a[i];
  a[i] = b[i];
  b[i] = kept;
}

__global__ void heat_step(const double* in, double* out, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i > 0 && i < n - 1) out[i] = in[i] + 0.1 * (in[i - 1] - 2 * in[i] + in[i + 1]);
}

// Compute-bound.
__global__ void lorenz(const float* in, float* out, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  float x = in[i] * 0.1f, y = 1, z = 1;
  for (int k = 0; k < 80; k++) {
    float dx = 10 * (y - x), dy = x * (28 - z) - y, dz = x * y - 2.6f * z;
    x += 0.001f * dx, y += 0.001f * dy, z += 0.001f * dz;
  }
  out[i] = x + y + z;
}

__global__ void encipher(const unsigned* in, unsigned* out, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  unsigned left = in[i], right = i, sum = 0;
  for (int round = 0; round < 40; round++) {
    sum += 0x9e3779b9;
    left += ((right << 4) + 11) ^ (right + sum) ^ ((right >> 5) + 23);
    right += ((left << 4) + 37) ^ (left + sum) ^ ((left >> 5) + 41);
  }
  out[i] = left ^ right;
}

__global__ void harmonic_roots(const float* in, float* out, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  float sum = 0;
  for (int k = 1; k <= 24; k++) sum += sqrtf(in[i] + k) / (in[i] + 2 * k);
  out[i] = sum;
}

// Double precision.
__global__ void integrate(const double* in, double* out, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  double sum = 0;
  for (int k = 0; k < 32; k++) {
    double x = in[i] + 0.03 * k;
    sum += 4 / (1 + x * x);
  }
  out[i] = sum;
}

__global__ void compound(const double* in, double* out, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  double rate = 1 + in[i] * 1e-4, balance = 100, paid = 0;
  for (int month = 0; month < 180; month++) balance = balance * rate - 0.5, paid += balance;
  out[i] = paid;
}

// Latency-bound: few threads, and each step needs the one before.
__global__ void descend(const int* tree, int* out, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= 512) return;
  unsigned total = i;
  for (int query = 0; query < 40; query++) {
    unsigned key = total * 2654435761u + query;
    for (unsigned node = 1; node < n; key >>= 1) {
      total += tree[node];
      node = 2 * node + ((key + total) & 1);
    }
  }
  out[i] = total;
}

__global__ void running_maxima(const float* in, float* out, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= 4096) return;
  float best = 0;
  for (int k = i; k < n; k += 4096) out[k] = best = fmaxf(best * 0.99f, in[k]);
}

// Uncoalesced.
__global__ void record_totals(const float* records, float* out, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n / 12) out[i] = records[12 * i] + records[12 * i + 5] + records[12 * i + 11];
}

__global__ void permute(const float* in, float* out, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) out[(i * 97u) & (n - 1)] = in[i];
}

// Shared memory.
__global__ void odd_even_passes(const float* in, float* out, int n) {
  __shared__ float cells[1025];
  int t = threadIdx.x, i = blockIdx.x * blockDim.x + t;
  cells[t] = i < n ? in[i] : 0;
  for (int pass = 0; pass < 12; pass++) {
    __syncthreads();
    if ((t + pass) % 2 == 0 && t + 1 < blockDim.x) {
      float a = cells[t], b = cells[t + 1];
      cells[t] = fminf(a, b), cells[t + 1] = fmaxf(a, b);
    }
  }
  __syncthreads();
  if (i < n) out[i] = cells[t];
}

__global__ void nearest_centre(const float* in, int* out, int n) {
  __shared__ float centres[64];
  int t = threadIdx.x, i = blockIdx.x * blockDim.x + t;
  for (int k = t; k < 64; k += blockDim.x) centres[k] = in[k];
  __syncthreads();
  if (i >= n) return;
  float x = in[i], least = 1e30f;
  int best = 0;
  for (int k = 0; k < 64; k++) {
    float distance = fabsf(x - centres[k]);
    if (distance < least) least = distance, best = k;
  }
  out[i] = best;
}

// Atomics.
__global__ void keep_large(const float* in, float* kept, int* count, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n && in[i] > 80) kept[atomicAdd(count, 1)] = in[i];
}

__global__ void count_pairs(const int* in, int* counts, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i + 1 < n) atomicAdd(&counts[in[i] % 20 * 20 + in[i + 1] % 20], 1);
}
