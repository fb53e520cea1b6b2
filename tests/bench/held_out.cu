// Kernels that the timing model was not fitted to. They are used only to measure its error: if one ever
// guides a change to the model, replace it.

// Memory-bound.
__global__ void clamp_product(const float* a, const float* b, float* out, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) out[i] = fminf(fmaxf(a[i] * b[i], 10), 5000);
}

__global__ void widen(const float* in, double* out, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) out[i] = in[i];
}

__global__ void move_particles(float* place, float* speed, const float* force, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  speed[i] += 0.01f * force[i];
  place[i] += 0.01f * speed[i];
}

// Compute-bound.
__global__ void rotate(const float* in, float* out, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  float x = in[i], y = 1;
  for (int k = 0; k < 120; k++) {
    float turned = 0.8f * x - 0.6f * y;
    y = 0.6f * x + 0.8f * y;
    x = turned;
  }
  out[i] = x + y;
}

__global__ void random_walk(const unsigned* seeds, int* out, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  unsigned state = seeds[i] + i;
  int place = 0;
  for (int k = 0; k < 100; k++) {
    state = (state ^ state >> 15) * 747796405u + 2891336453u;
    place += state >> 31 ? 1 : -1;
  }
  out[i] = place;
}

__global__ void softplus_chain(const float* in, float* out, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  float x = in[i] * 0.01f;
  for (int k = 0; k < 16; k++) x = logf(1 + expf(-x));
  out[i] = x;
}

// Double precision.
__global__ void chebyshev(const double* in, double* out, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  double x = in[i] * 0.01, before = 1, now = x, sum = 0;
  for (int k = 0; k < 150; k++) {
    double next = 2 * x * now - before;
    sum += 0.5 * next;
    before = now, now = next;
  }
  out[i] = sum;
}

// Latency-bound: few threads, and each step needs the one before.
__global__ void search(const unsigned* keys, unsigned* out, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= 1024) return;
  unsigned found = i;
  for (int round = 0; round < 400; round++) found = found * 2246822519u + keys[(found >> 7) & (n - 1)] + i;
  out[i] = found;
}

__global__ void smooth_columns(float* cells, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= 16384) return;
  for (int k = i + 16384; k < n; k += 16384) cells[k] = 0.5f * (cells[k] + cells[k - 16384]);
}

// Uncoalesced.
__global__ void split_fields(const float* in, float* out, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) out[i % 16 * (n / 16) + i / 16] = in[i];
}

__global__ void look_up(const float* table, const unsigned* keys, float* out, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) out[i] = table[(keys[i] * 7919u + i * 613u) & 0x1fffff];
}

// Shared memory.
__global__ void filter(const float* in, float* out, int n) {
  __shared__ float tile[1024], weights[24];
  int t = threadIdx.x, i = blockIdx.x * blockDim.x + t;
  tile[t] = i < n ? in[i] : 0;
  for (int k = t; k < 24; k += blockDim.x) weights[k] = 0.04f * k;
  __syncthreads();
  float sum = 0;
  for (int k = 0; k < 24; k++) sum += weights[k] * tile[min(t + k, (int)blockDim.x - 1)];
  if (i < n) out[i] = sum;
}

__global__ void block_maximum(const float* in, float* out, int n) {
  __shared__ float best[1024];
  int t = threadIdx.x, i = blockIdx.x * blockDim.x + t;
  best[t] = i < n ? in[i] : 0;
  __syncthreads();
  for (int s = 1; s < blockDim.x; s *= 2) {
    if (2 * s * t < blockDim.x) best[2 * s * t] = fmaxf(best[2 * s * t], best[2 * s * t + s]);
    __syncthreads();
  }
  if (i < n) out[i] = best[0];
}

// Atomics.
__global__ void count_letters(const int* in, int* counts, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) atomicAdd(&counts[in[i] % 26], 1);
}

__global__ void scatter_add(const float* in, float* sums, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) atomicAdd(&sums[i * 31u % 65536], in[i]);
}
