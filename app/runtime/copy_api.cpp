// Copying and filling linear memory and module variables.
#include <fmt/core.h>

#include <cstring>

#include "core/text.h"
#include "runtime/runtime.h"

namespace warplens::runtime {
namespace {

// This is how a grid that is too small shows. A few bytes at the end may be only a structure's padding.
void note_unwritten_end(Runtime& runtime, const emulator::Region& region, const std::byte* first,
                        uint64_t bytes) {
  constexpr uint64_t most_padding = 15;
  if (region.initialized.all() || region.initialized.none()) return;
  const uint64_t start = first - region.data;
  uint64_t written = bytes;
  while (written > 0 && !region.initialized.contains(start + written - 1)) --written;
  if (bytes - written <= most_padding) return;
  runtime.journal.report({FindingKind::Unwritten, Severity::Warning,
                          fmt::format("Nothing has written the last {} of the {} that this copies from {}. "
                                      "If they matter, check that the grid covers the array.",
                                      grouped(bytes - written), counted(bytes, "byte"), region.name),
                          caller()});
}

void copy_rows(Runtime& runtime, void* to, uint64_t to_pitch, const void* from, uint64_t from_pitch,
               uint64_t width, uint64_t rows, cudaMemcpyKind kind) {
  require(kind <= cudaMemcpyDefault, cudaErrorInvalidMemcpyDirection);
  require(width <= to_pitch && width <= from_pitch, cudaErrorInvalidPitchValue);
  runtime.synchronize();
  if (width == 0 || rows == 0) return;
  const bool to_device = kind == cudaMemcpyHostToDevice || kind == cudaMemcpyDeviceToDevice;
  const bool from_device = kind == cudaMemcpyDeviceToHost || kind == cudaMemcpyDeviceToDevice;
  const std::byte* const source = reach(runtime, from, (rows - 1) * from_pitch + width, from_device, false);
  reach(runtime, to, (rows - 1) * to_pitch + width, to_device, false);
  const emulator::Region* const origin = region_of(runtime, from);
  if (origin != nullptr && rows == 1 && !is_device_only(runtime, to))
    note_unwritten_end(runtime, *origin, source, width);
  const bool has_values = origin == nullptr || !origin->initialized.none();
  for (uint64_t row = 0; row < rows; ++row)
    std::memmove(reach(runtime, static_cast<char*>(to) + row * to_pitch, width, to_device, has_values),
                 source + row * from_pitch, width);
  if (!runtime.journal.recording()) return;
  const auto name_of = [&](const void* pointer) {
    return region_of(runtime, pointer) != nullptr ? region_of(runtime, pointer)->name : "the host";
  };
  runtime.journal.record(
      {"copy", fmt::format("Copy {} from {} to {}", bytes_text(width * rows), name_of(from), name_of(to))});
}

emulator::Region& variable_of(Runtime& runtime, const void* symbol) {
  const auto known = runtime.variables.find(symbol);
  if (known == runtime.variables.end()) {
    runtime.refuse(FindingKind::HostPointer,
                   "This is no __device__ or __constant__ variable. Pass the variable itself, not its "
                   "address or its name in quotes.",
                   cudaErrorInvalidSymbol);
  }
  emulator::Region* const region = runtime.module_of(*known->second.binary).variable(known->second.name);
  require(region != nullptr, cudaErrorInvalidSymbol);
  return *region;
}

}  // namespace

std::byte* reach(Runtime& runtime, const void* pointer, uint64_t bytes, bool on_device, bool writes) {
  const auto address = reinterpret_cast<uint64_t>(pointer);
  emulator::Region* const region = region_of(runtime, pointer);
  if (pointer == nullptr) runtime.refuse(FindingKind::OutOfBounds, "This call is given a null pointer.");
  if (region == nullptr && on_device) {
    runtime.refuse(FindingKind::HostPointer,
                   "This call is given a host pointer where it needs a device pointer. The destination comes "
                   "first, and the direction must match.");
  }
  if (region == nullptr) return static_cast<std::byte*>(const_cast<void*>(pointer));
  if (region->freed)
    runtime.refuse(FindingKind::UseAfterFree,
                   fmt::format("This call uses {} after it was freed.", region->name));
  const uint64_t offset = address - region->base;
  if (!region->holds(address, bytes)) {
    runtime.refuse(
        FindingKind::OutOfBounds,
        fmt::format(
            "This call needs {} from byte {} of {}, which has {}. Sizes count bytes, so multiply by sizeof.",
            counted(bytes, "byte"), static_cast<int64_t>(offset), region->name,
            counted(region->size, "byte")));
  }
  if (region->host_visible) runtime.in_flight.clear();
  if (writes) region->initialized.add(offset, bytes, region->size);
  return region->data + offset;
}

}  // namespace warplens::runtime

using namespace warplens::runtime;

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)
cudaError_t cudaMemcpy2D(void* to, size_t to_pitch, const void* from, size_t from_pitch, size_t width,
                         size_t height, cudaMemcpyKind kind) {
  return api(
      [&](Runtime& runtime) { copy_rows(runtime, to, to_pitch, from, from_pitch, width, height, kind); });
}

cudaError_t cudaMemcpy2DAsync(void* to, size_t to_pitch, const void* from, size_t from_pitch, size_t width,
                              size_t height, cudaMemcpyKind kind, cudaStream_t /*stream*/) {
  return cudaMemcpy2D(to, to_pitch, from, from_pitch, width, height, kind);
}

cudaError_t cudaMemcpy(void* to, const void* from, size_t bytes, cudaMemcpyKind kind) {
  return cudaMemcpy2D(to, bytes, from, bytes, bytes, 1, kind);
}
cudaError_t cudaMemcpyAsync(void* to, const void* from, size_t bytes, cudaMemcpyKind kind,
                            cudaStream_t /*stream*/) {
  return api([&](Runtime& runtime) {
    copy_rows(runtime, to, bytes, from, bytes, bytes, 1, kind);
    const auto* const target = region_of(runtime, to);
    if (target == nullptr || !is_device_only(runtime, from) || runtime.checks != warplens::Checks::All)
      return;
    const uint64_t first = reinterpret_cast<uint64_t>(to) - target->base;
    runtime.in_flight.add(*target, first, first + bytes, "cudaMemcpyAsync");
    runtime.in_flight.lock();
  });
}

cudaError_t cudaMemcpyToSymbol(const void* symbol, const void* from, size_t bytes, size_t offset,
                               cudaMemcpyKind kind) {
  return api([&](Runtime& runtime) {
    require(kind != cudaMemcpyDeviceToHost && kind != cudaMemcpyHostToHost, cudaErrorInvalidMemcpyDirection);
    copy_rows(runtime, as_pointer(variable_of(runtime, symbol).base + offset), bytes, from, bytes, bytes, 1,
              kind);
  });
}

cudaError_t cudaMemcpyFromSymbol(void* to, const void* symbol, size_t bytes, size_t offset,
                                 cudaMemcpyKind kind) {
  return api([&](Runtime& runtime) {
    require(kind != cudaMemcpyHostToDevice && kind != cudaMemcpyHostToHost, cudaErrorInvalidMemcpyDirection);
    copy_rows(runtime, to, bytes, as_pointer(variable_of(runtime, symbol).base + offset), bytes, bytes, 1,
              kind);
  });
}

cudaError_t cudaMemcpyToSymbolAsync(const void* symbol, const void* from, size_t bytes, size_t offset,
                                    cudaMemcpyKind kind, cudaStream_t /*stream*/) {
  return cudaMemcpyToSymbol(symbol, from, bytes, offset, kind);
}

cudaError_t cudaMemcpyFromSymbolAsync(void* to, const void* symbol, size_t bytes, size_t offset,
                                      cudaMemcpyKind kind, cudaStream_t /*stream*/) {
  return cudaMemcpyFromSymbol(to, symbol, bytes, offset, kind);
}

cudaError_t cudaGetSymbolAddress(void** pointer, const void* symbol) {
  return api([&](Runtime& runtime) { *pointer = as_pointer(variable_of(runtime, symbol).base); });
}

cudaError_t cudaGetSymbolSize(size_t* bytes, const void* symbol) {
  return api([&](Runtime& runtime) { *bytes = variable_of(runtime, symbol).size; });
}

cudaError_t cudaMemset2D(void* pointer, size_t pitch, int value, size_t width, size_t height) {
  return api([&](Runtime& runtime) {
    require(height <= 1 || width <= pitch);
    for (size_t row = 0; row < height && width > 0; ++row)
      std::memset(reach(runtime, static_cast<char*>(pointer) + row * pitch, width, true, true), value, width);
    if (width * height > 0)
      runtime.journal.record(
          {"set", fmt::format("Fill {} of {} with {}", warplens::bytes_text(width * height),
                              region_of(runtime, pointer)->name, value)});
  });
}

cudaError_t cudaMemset2DAsync(void* pointer, size_t pitch, int value, size_t width, size_t height,
                              cudaStream_t /*stream*/) {
  return cudaMemset2D(pointer, pitch, value, width, height);
}
cudaError_t cudaMemset3D(cudaPitchedPtr pitched, int value, cudaExtent extent) {
  return cudaMemset2D(pitched.ptr, pitched.pitch, value, extent.width, extent.height * extent.depth);
}
cudaError_t cudaMemset3DAsync(cudaPitchedPtr pitched, int value, cudaExtent extent, cudaStream_t /*stream*/) {
  return cudaMemset3D(pitched, value, extent);
}
cudaError_t cudaMemset(void* pointer, int value, size_t bytes) {
  return cudaMemset2D(pointer, bytes, value, bytes, 1);
}
cudaError_t cudaMemsetAsync(void* pointer, int value, size_t bytes, cudaStream_t /*stream*/) {
  return cudaMemset(pointer, value, bytes);
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
