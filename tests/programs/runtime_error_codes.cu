// What the runtime answers to calls that are wrong, and what it says of its own objects.
#include <cstdio>

#define SHOW(call) printf("%s: %s\n", #call, cudaGetErrorName(call))

__device__ int table[4];

__global__ void store(int* cell) { *cell = 1; }

int main() {
  int host[8] = {}, *device, *managed, *pinned, number;
  void* other;
  unsigned flags;
  cudaMalloc(&device, 32);
  cudaMallocManaged(&managed, 32);
  cudaMallocHost(&pinned, 32);

  SHOW(cudaMallocManaged(&other, 8, 0));
  SHOW(cudaHostAlloc(&other, 8, 999));
  SHOW(cudaFree(pinned));
  SHOW(cudaFreeHost(device));
  SHOW(cudaFreeHost(managed));
  SHOW(cudaHostUnregister(host));
  SHOW(cudaHostUnregister(pinned));
  SHOW(cudaHostRegister(pinned, 8, 0));
  SHOW(cudaHostGetDevicePointer(&other, device, 0));
  SHOW(cudaHostGetFlags(&flags, device));
  SHOW(cudaMemset2D(device, 4, 0, 8, 2));
  SHOW(cudaMemcpyToSymbol(table, host, 8, 0, cudaMemcpyDeviceToHost));
  SHOW(cudaMemcpyFromSymbol(host, table, 8, 0, cudaMemcpyHostToDevice));
  SHOW(cudaMemPrefetchAsync(device, 8, 0));
  SHOW(cudaMemPrefetchAsync(managed, 8, 0));

  cudaEvent_t event;
  cudaStream_t stream;
  SHOW(cudaEventCreateWithFlags(&event, 999));
  SHOW(cudaEventSynchronize(nullptr));
  SHOW(cudaStreamWaitEvent(nullptr, nullptr));
  SHOW(cudaStreamCreateWithFlags(&stream, 7));
  SHOW(cudaStreamDestroy(nullptr));
  SHOW(cudaDeviceCanAccessPeer(&number, 0, 50));

  cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking);
  cudaStreamGetFlags(stream, &flags);
  printf("stream flags %u\n", flags);
  cudaHostGetFlags(&flags, pinned);
  printf("pinned flags %u\n", flags);
  int* const pointers[] = {host, pinned, device, managed};
  for (int* pointer : pointers) {
    cudaPointerAttributes attributes;
    cudaPointerGetAttributes(&attributes, pointer);
    printf("memory of type %d on device %d\n", attributes.type, attributes.device);
  }

  SHOW(cudaDeviceReset());
  SHOW(cudaFree(device));
  store<<<1, 1>>>(nullptr);
  SHOW(cudaDeviceSynchronize());
  SHOW(cudaGetLastError());
  SHOW(cudaGetLastError());
  SHOW(cudaGetDeviceCount(&number));
  SHOW(cudaMalloc(&other, 8));
  SHOW(cudaPeekAtLastError());
}
