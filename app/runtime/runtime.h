// The state behind the stand-in CUDA runtime. Every call runs to its end before it returns, whatever its
// stream.
#pragma once

#pragma GCC visibility push(default)
#include <cuda_runtime_api.h>
#pragma GCC visibility pop

#include <deque>
#include <mutex>

#include "core/experiment.h"
#include "emulator/loaded_module.h"
#include "runtime/in_flight.h"
#include "runtime/journal.h"

#define WARPLENS_EXPORT extern "C" [[gnu::visibility("default")]]

namespace warplens::runtime {

// Thrown inside a call to make it return an error.
struct Refused {
  cudaError_t error;
};

inline void require(bool condition, cudaError_t error = cudaErrorInvalidValue) {
  if (!condition) throw Refused{error};
}

// One translation unit's device code. It is parsed when it is first needed.
struct Binary {
  std::string_view ptx;
  std::optional<emulator::LoadedModule> module;
};

struct Symbol {
  Binary* binary = nullptr;
  std::string name;
  uint64_t max_dynamic_shared_bytes = 0;  // for a kernel that has asked for more than the usual
};

// Which call made the memory. It decides which call may free it.
enum class Origin : uint8_t { Device, Managed, Pinned, Registered };

struct HostMemory {
  Origin origin = Origin::Pinned;
  unsigned flags = 0;
};

struct Runtime {
  emulator::LoadedModule& module_of(Binary& binary);
  // What a GPU reports only once the host waits for it.
  void synchronize();
  // Reports a mistake in the host's call, and refuses it.
  [[noreturn]] void refuse(FindingKind kind, const std::string& message,
                           cudaError_t error = cudaErrorInvalidValue, Severity severity = Severity::Error);

  std::recursive_mutex mutex;
  emulator::Memory memory;
  std::deque<Binary> binaries;
  std::map<const void*, Symbol> kernels;
  std::map<const void*, Symbol> variables;
  std::map<const emulator::Region*, HostMemory> host_memory;  // what is pinned or registered
  std::map<cudaStream_t, unsigned> stream_flags;
  std::vector<emulator::Region*> allocations;
  size_t allocations_before_reset = 0;
  uint64_t handles = 0;
  Checks checks = std::getenv("WARPLENS_BOUNDS_ONLY") != nullptr ? Checks::Bounds : Checks::All;
  std::map<cudaLimit, uint64_t> other_limits{{cudaLimitStackSize, 1024}, {cudaLimitPrintfFifoSize, 8 << 20}};
  Journal journal;
  InFlight in_flight;
  std::string printed;
  uint64_t heap_limit = emulator::usual_heap_bytes;
  cudaError_t pending_fault = cudaSuccess;
  cudaError_t sticky_fault = cudaSuccess;
  std::optional<Finding> unchecked_launch;
};

Runtime& state();
cudaError_t& last_error();

// The device that programs are told about.
DeviceProfile emulated_profile();
constexpr uint64_t most_shared_bytes_on_request = 227 << 10;

// Runs one API call under the runtime's lock, and keeps its error as CUDA does.
template <class Call>
cudaError_t api(Call call) noexcept {
  Runtime& runtime = state();
  const std::scoped_lock lock(runtime.mutex);
  try {
    require(runtime.sticky_fault == cudaSuccess, runtime.sticky_fault);
    call(runtime);
    return cudaSuccess;
  } catch (const Refused& refused) {
    return last_error() = refused.error;
  } catch (const std::bad_alloc&) {
    return last_error() = cudaErrorMemoryAllocation;
  } catch (const std::exception& error) {
    runtime.journal.abandon({.kind = FindingKind::Unsupported, .message = error.what(), .where = caller()});
  }
}

// A call whose only effect is to store an answer.
template <class T, class Value>
cudaError_t answer(T* place, Value value) noexcept {
  return api([&](Runtime&) {
    require(place != nullptr);
    *place = value;
  });
}

void* as_pointer(uint64_t address);
bool is_device_only(Runtime& runtime, const void* pointer);
// Both are empty for memory that CUDA does not know.
emulator::Region* region_of(Runtime& runtime, const void* pointer);
std::optional<Origin> origin_of(Runtime& runtime, const void* pointer);
// The bytes behind a pointer that a copy reads or writes. Reports and refuses a bad one.
std::byte* reach(Runtime& runtime, const void* pointer, uint64_t bytes, bool on_device, bool writes);
void* allocate(Runtime& runtime, uint64_t bytes, bool host_visible);

}  // namespace warplens::runtime
