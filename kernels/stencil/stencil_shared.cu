__global__ void stencil_shared(const float* in, float* out, int n) {
  extern __shared__ float tile[];
  int t = threadIdx.x, last = blockDim.x - 1;
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  tile[t] = i < n ? in[i] : 0;
  __syncthreads();
  if (i >= n) return;
  float left = t > 0 ? tile[t - 1] : i > 0 ? in[i - 1]
                                           : 0;
  float right = t < last ? tile[t + 1] : i < n - 1 ? in[i + 1]
                                                   : 0;
  out[i] = left + tile[t] + right;
}
