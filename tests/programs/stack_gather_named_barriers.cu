// alloca in nested calls, texture gathers, bfloat16 arithmetic, and two warps that take turns at named barriers.
#include <cuda_bf16.h>

#include <cstdio>

__device__ __noinline__ int triangle(int rows) {
  if (rows == 0) return 0;
  int* const row = static_cast<int*>(alloca(rows * sizeof(int)));
  for (int i = 0; i < rows; ++i) row[i] = rows * 10 + i;
  const int above = triangle(rows - 1);
  return above + row[above % rows];
}

__global__ void triangles(int* out) { out[threadIdx.x] = triangle(threadIdx.x % 9); }

__global__ void gather(cudaTextureObject_t image, int* out) {
  const float x = threadIdx.x * 0.3f - 1.1f, y = threadIdx.x * 0.2f - 0.6f;
  const uchar4 green = tex2Dgather<uchar4>(image, x, y, 1);
  out[threadIdx.x] = green.x + 3 * green.y + 9 * green.z + 27 * green.w + tex2DLod<uchar2>(image, x, y, 2).x;
}

__global__ void squares(int* out) {
  const __nv_bfloat16 value = __int2bfloat16_rn(threadIdx.x * 7);
  out[threadIdx.x] = __bfloat162int_rn(__hfma(value, value, value));
}

__global__ void relay(int* out) {
  __shared__ int box[32];
  const int lane = threadIdx.x % 32;
  int sum = 0;
  for (int turn = 0; turn < 5; ++turn) {
    if (threadIdx.x < 32) {
      asm volatile("bar.sync 1, 64;" ::: "memory");
      box[lane] = turn * lane;
      asm volatile("bar.arrive 2, 64;" ::: "memory");
    } else {
      asm volatile("bar.arrive 1, 64;" ::: "memory");
      asm volatile("bar.sync 2, 64;" ::: "memory");
      sum += box[31 - lane];
    }
  }
  if (threadIdx.x >= 32) out[lane] = sum;
}

void show(const char* name, const int* out) {
  printf("%s (%s):", name, cudaGetErrorName(cudaDeviceSynchronize()));
  for (int i = 0; i < 32; ++i) printf(" %d", out[i]);
  printf("\n");
}

int main() {
  int* out;
  cudaMallocManaged(&out, 32 * sizeof(int));
  triangles<<<1, 32>>>(out);
  show("triangles", out);

  unsigned char texels[4][6][2];
  for (int i = 0; i < 48; ++i) (&texels[0][0][0])[i] = i * 37;
  const cudaChannelFormatDesc format = cudaCreateChannelDesc<uchar2>();
  cudaResourceDesc resource{cudaResourceTypeArray};
  cudaMallocArray(&resource.res.array.array, &format, 6, 4, cudaArrayTextureGather);
  cudaMemcpy2DToArrayAsync(resource.res.array.array, 0, 0, texels, 12, 12, 4, cudaMemcpyHostToDevice);
  const cudaTextureDesc sampling{{cudaAddressModeClamp, cudaAddressModeClamp}};
  cudaTextureObject_t image;
  cudaCreateTextureObject(&image, &resource, &sampling, nullptr);
  gather<<<1, 32>>>(image, out);
  show("gather", out);

  squares<<<1, 32>>>(out);
  show("squares", out);
  relay<<<1, 64>>>(out);
  show("relay", out);
}
