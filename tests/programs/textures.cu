// Texture and surface objects: every edge rule, filtering, normalized reads, layers, pitched and linear memory.
#include <cstdio>

__global__ void paint(cudaSurfaceObject_t surface) {
    surf2Dwrite(10.0f * threadIdx.y + threadIdx.x, surface, threadIdx.x * sizeof(float), threadIdx.y);
}

__global__ void read_back(cudaSurfaceObject_t surface) {
    printf("surface %g %g\n", surf2Dread<float>(surface, 8, 3), surf2Dread<float>(surface, 64, 0, cudaBoundaryModeZero));
}

__global__ void sample(cudaTextureObject_t texture) {
    for (float x = -0.6875f; x < 1.7f; x += 0.375f) printf(" %g", tex2D<float>(texture, x, 0.4375f));
    printf("\n");
}

__global__ void others(cudaTextureObject_t bytes, cudaTextureObject_t pitched, cudaTextureObject_t layers, cudaTextureObject_t volume) {
    float4 first = tex1Dfetch<float4>(bytes, 1), outside = tex1Dfetch<float4>(bytes, 9);
    printf("%.4f %.4f %g, %d, %d, %d\n", first.x, first.w, outside.x, tex2D<int>(pitched, 2.5f, 9.0f),
           tex2DLayered<int>(layers, 1.5f, 0.5f, 1), tex3D<int>(volume, 0.5f, 1.5f, 1.5f));
}

static cudaTextureObject_t texture_over(const cudaResourceDesc &resource, cudaTextureDesc sampling = {}) {
    cudaTextureObject_t texture;
    cudaCreateTextureObject(&texture, &resource, &sampling, nullptr);
    return texture;
}

static cudaTextureObject_t small_volume(int *values, unsigned flags) {
    cudaResourceDesc resource = {};
    const cudaChannelFormatDesc format = cudaCreateChannelDesc<int>();
    cudaMalloc3DArray(&resource.res.array.array, &format, {2, 2, 2}, flags);
    cudaMemcpy3DParms copy = {};
    copy.srcPtr = {values, 8, 2, 2}, copy.dstArray = resource.res.array.array, copy.extent = {2, 2, 2}, copy.kind = cudaMemcpyHostToDevice;
    cudaMemcpy3D(&copy);
    return texture_over(resource);
}

int main() {
    cudaResourceDesc resource = {};
    const cudaChannelFormatDesc format = cudaCreateChannelDesc<float>();
    cudaMallocArray(&resource.res.array.array, &format, 4, 4, cudaArraySurfaceLoadStore);
    cudaSurfaceObject_t surface;
    cudaCreateSurfaceObject(&surface, &resource);
    paint<<<1, dim3(4, 4)>>>(surface);
    read_back<<<1, 1>>>(surface);
    for (int mode = 0; mode < 8; mode++) {
        cudaTextureDesc sampling = {};
        sampling.addressMode[0] = sampling.addressMode[1] = cudaTextureAddressMode(mode % 4);
        sampling.filterMode = cudaTextureFilterMode(mode / 4);
        sampling.normalizedCoords = 1;
        sample<<<1, 1>>>(texture_over(resource, sampling));
        cudaDeviceSynchronize();
    }

    int values[8] = {1, 0x33000080, -3, 4, 5, 6, 7, 8};
    cudaResourceDesc linear = {cudaResourceTypeLinear}, pitched = {cudaResourceTypePitch2D};
    cudaMalloc(&linear.res.linear.devPtr, sizeof values);
    cudaMemcpy(linear.res.linear.devPtr, values, sizeof values, cudaMemcpyHostToDevice);
    linear.res.linear.desc = cudaCreateChannelDesc<uchar4>(), linear.res.linear.sizeInBytes = sizeof values;
    cudaTextureDesc normalized = {};
    normalized.readMode = cudaReadModeNormalizedFloat;
    auto &plane = pitched.res.pitch2D;
    cudaMallocPitch(&plane.devPtr, &plane.pitchInBytes, 16, 2);
    cudaMemcpy2D(plane.devPtr, plane.pitchInBytes, values, 16, 16, 2, cudaMemcpyHostToDevice);
    plane.desc = cudaCreateChannelDesc<int>(), plane.width = 4, plane.height = 2;
    others<<<1, 1>>>(texture_over(linear, normalized), texture_over(pitched), small_volume(values, cudaArrayLayered), small_volume(values, 0));
    const cudaError_t status = cudaDeviceSynchronize();
    printf("%s\n", cudaGetErrorName(status));
}
