#include "analysis/occupancy.h"

#include <cuda_occupancy.h>

#include <vector>

namespace warplens::analysis {

Occupancy occupancy_of(const DeviceProfile& device, const KernelResources& kernel, uint32_t block_threads,
                       uint64_t dynamic_shared_bytes) {
  cudaOccDeviceProp properties;
  properties.computeMajor = device.major;
  properties.computeMinor = device.minor;
  properties.maxThreadsPerBlock = static_cast<int>(device.max_threads_per_block);
  properties.maxThreadsPerMultiprocessor = static_cast<int>(device.max_threads_per_multiprocessor);
  properties.regsPerBlock = properties.regsPerMultiprocessor =
      static_cast<int>(device.registers_per_multiprocessor);
  properties.warpSize = warp_size;
  properties.sharedMemPerBlock = device.max_shared_bytes_per_block;
  properties.sharedMemPerMultiprocessor = device.shared_bytes_per_multiprocessor;
  properties.numSms = static_cast<int>(device.multiprocessors);
  properties.sharedMemPerBlockOptin =
      device.shared_bytes_per_multiprocessor - device.reserved_shared_bytes_per_block;
  properties.reservedSharedMemPerBlock = device.reserved_shared_bytes_per_block;

  cudaOccFuncAttributes attributes;
  attributes.maxThreadsPerBlock = properties.maxThreadsPerBlock;
  attributes.numRegs = static_cast<int>(kernel.registers);
  attributes.sharedSizeBytes = kernel.static_shared_bytes;
  attributes.numBlockBarriers = 1;

  const cudaOccDeviceState state;
  cudaOccResult result{};
  Occupancy occupancy{.most_warps = std::max(1U, device.max_threads_per_multiprocessor / warp_size),
                      .limiter = "unknown limits"};
  if (cudaOccMaxActiveBlocksPerMultiprocessor(&result, &properties, &attributes, &state,
                                              static_cast<int>(block_threads),
                                              dynamic_shared_bytes) != CUDA_OCC_SUCCESS) {
    return occupancy;
  }
  occupancy.blocks = result.activeBlocksPerMultiprocessor;
  occupancy.warps = occupancy.blocks * static_cast<uint32_t>(ceil_div(block_threads, warp_size));
  occupancy.limiter = (result.limitingFactors & OCC_LIMIT_WARPS) != 0           ? "warp slots"
                      : (result.limitingFactors & OCC_LIMIT_BLOCKS) != 0        ? "block slots"
                      : (result.limitingFactors & OCC_LIMIT_SHARED_MEMORY) != 0 ? "shared memory"
                                                                                : "registers";
  return occupancy;
}

std::span<const DeviceProfile> published_profiles() {
  constexpr uint64_t kib = 1024;
  constexpr uint64_t mib = kib * kib;
  constexpr uint64_t gib = kib * mib;
  static const std::vector<DeviceProfile> profiles{
      {"h100", "H100 80GB HBM3", 9, 0, 132, 2048, 32, 65536, 228 * kib, kib, 80 * gib, 50 * mib, 1980, 3352},
      {"a100", "A100 40GB", 8, 0, 108, 2048, 32, 65536, 164 * kib, kib, 40 * gib, 40 * mib, 1410, 1555},
      {"rtx4090", "GeForce RTX 4090", 8, 9, 128, 1536, 24, 65536, 100 * kib, kib, 24 * gib, 72 * mib, 2520,
       1008},
      {"rtx3060", "GeForce RTX 3060", 8, 6, 28, 1536, 16, 65536, 100 * kib, kib, 12 * gib, 3 * mib, 1777,
       360},
      {"t4", "Tesla T4", 7, 5, 40, 1024, 16, 65536, 64 * kib, 0, 16 * gib, 4 * mib, 1590, 320},
  };
  return profiles;
}

}  // namespace warplens::analysis
