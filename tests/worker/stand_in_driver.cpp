// A CUDA driver for the tests, with a small laptop's GPU behind it. It has only entry points that CUDA 12.0
// has, refuses PTX that is newer than its version, and runs launches on the emulator. It does not include
// cuda.h, which would rename the functions to their newest versions. It is set up by variables:
//
//   STAND_IN_CUDA      the driver's version, such as 12000
//   STAND_IN_PTX       the newest PTX that it reads, such as 8.0
//   STAND_IN_PTXAS     the assembler that judges each module
//   STAND_IN_WATCHDOG  1 if the GPU drives a display
//   STAND_IN_FOLDER    for its files; "launches" gets a line for each kernel that is started
#include <fmt/core.h>

#include <cstdlib>
#include <cstring>
#include <fstream>
#include <functional>

#include "context/emulated_context.h"
#include "platform/files.h"
#include "platform/process.h"

namespace {

using warplens::DeviceAddress;
using warplens::emulator::LoadedModule;
using warplens::emulator::Program;
using warplens::emulator::Region;

enum Result : int {
  Success = 0,
  InvalidValue = 1,
  InvalidImage = 200,
  InvalidPtx = 218,
  UnsupportedPtxVersion = 222,
  NotFound = 500,
};

struct Event {
  double milliseconds = 0;
};

struct Card {
  warplens::EmulatedContext context;
  std::map<const void*, DeviceAddress> mapped;
  // As on Windows, nothing starts before the host waits.
  std::vector<std::function<void()>> queued;
  double clock_ms = 0;

  void finish() {
    for (const auto& work : std::exchange(queued, {})) work();
  }
  std::byte* bytes_at(DeviceAddress address, size_t bytes) {
    finish();
    return context.bytes_at(context.place_of(address, bytes));
  }
  Region& allocate(size_t bytes) {
    return context.allocate({.name = "memory", .type = warplens::ScalarType::U8, .shape = {bytes}});
  }
};

Card& card() {
  static Card the_card;
  return the_card;
}

std::string setting(const char* name) {
  const char* const value = std::getenv(name);
  return value != nullptr ? value : "0";
}

// Returns its complaints, if it has any.
std::string assemble(std::string_view ptx) {
  const std::string stem = setting("STAND_IN_FOLDER") + "/module";
  const std::string assembled = stem + ".cubin";
  warplens::write_file(stem + ".ptx", ptx);
  std::filesystem::remove(assembled);
  warplens::run_tool_into(stem + ".log",
                          {setting("STAND_IN_PTXAS"), "-arch=sm_75", stem + ".ptx", "-o", assembled}, {});
  if (std::filesystem::exists(assembled)) return "";
  return "ptxas failed: " + warplens::read_file(stem + ".log", 1 << 20);
}

constexpr size_t card_bytes = size_t{4} << 30;

}  // namespace

#pragma GCC visibility push(default)
// NOLINTBEGIN(readability-identifier-naming)
extern "C" {

Result cuInit(unsigned /*flags*/) {
  return Success;
}

Result cuDriverGetVersion(int* version) {
  *version = std::stoi(setting("STAND_IN_CUDA"));
  return Success;
}

// NVRTC asks for this in any driver that it finds.
Result cuGetExportTable(const void** table, const void* /*id*/) {
  *table = nullptr;
  return NotFound;
}

Result cuGetErrorName(int /*result*/, const char** name) {
  *name = "CUDA_ERROR";
  return Success;
}

Result cuGetErrorString(int /*result*/, const char** text) {
  *text = "the stand-in refuses";
  return Success;
}

Result cuDeviceGetCount(int* count) {
  *count = 1;
  return Success;
}

Result cuDeviceGet(int* device, int number) {
  *device = number;
  return Success;
}

Result cuDeviceGetName(char* name, int room, int /*device*/) {
  std::strncpy(name, "NVIDIA Stand-in", room);
  return Success;
}

Result cuDeviceGetAttribute(int* value, int which, int /*device*/) {
  const std::map<int, int> attributes{
      {13, 1'500'000},                                // clock, in kHz
      {16, 14},                                       // multiprocessors
      {17, std::stoi(setting("STAND_IN_WATCHDOG"))},  // a limit on a kernel's time
      {36, 4'000'000},                                // memory clock, in kHz
      {37, 128},                                      // bits of the memory bus
      {38, 1 << 20},                                  // L2 bytes
      {39, 1024},                                     // threads of a multiprocessor
      {75, 7},                                        // compute capability
      {76, 5},
      {81, 1 << 16},  // shared bytes of a multiprocessor
      {82, 1 << 16},  // its registers
      {106, 16},      // its blocks
      {111, 0},       // shared bytes reserved for each block
  };
  if (!attributes.contains(which)) return InvalidValue;
  *value = attributes.at(which);
  return Success;
}

Result cuDeviceTotalMem_v2(size_t* bytes, int /*device*/) {
  *bytes = card_bytes;
  return Success;
}

Result cuDevicePrimaryCtxRetain(void** context, int /*device*/) {
  *context = &card();
  return Success;
}

Result cuCtxSetCurrent(void* /*context*/) {
  return Success;
}

Result cuCtxSynchronize() {
  card().finish();
  return Success;
}

// The worker's first two options are the error log and its size.
Result cuModuleLoadDataEx(void** module, const char* image, unsigned /*count*/, int* /*options*/,
                          void** values) {
  constexpr std::string_view directive = "\n.version ";
  const std::string_view ptx = image;
  if (ptx.starts_with("\177ELF")) return InvalidImage;
  const std::string_view version = ptx.substr(ptx.find(directive) + directive.size(), 3);
  if (version > setting("STAND_IN_PTX")) return UnsupportedPtxVersion;
  if (const std::string log = assemble(ptx); !log.empty()) {
    log.copy(static_cast<char*>(values[0]), reinterpret_cast<size_t>(values[1]));
    return InvalidPtx;
  }
  *module = &card().context.load(ptx);
  return Success;
}

Result cuModuleUnload(void* module) {
  card().finish();
  card().context.unload(*static_cast<LoadedModule*>(module));
  return Success;
}

Result cuModuleGetFunction(const void** function, void* module, const char* name) {
  *function = &static_cast<LoadedModule*>(module)->program(name);
  return Success;
}

Result cuModuleGetGlobal_v2(DeviceAddress* address, size_t* bytes, void* module, const char* name) {
  const Region* const variable = static_cast<LoadedModule*>(module)->variable(name);
  if (variable == nullptr) return NotFound;
  *address = variable->base;
  *bytes = variable->size;
  return Success;
}

Result cuFuncGetAttribute(int* value, int which, void* /*function*/) {
  const std::map<int, int> attributes{
      {0, 1024},  // threads in a block
      {1, 0},     // static shared bytes
      {3, 0},     // local bytes
      {4, 32},    // registers
  };
  if (!attributes.contains(which)) return InvalidValue;
  *value = attributes.at(which);
  return Success;
}

Result cuFuncSetAttribute(void* /*function*/, int /*which*/, int /*value*/) {
  return Success;
}

Result cuOccupancyMaxActiveBlocksPerMultiprocessor(int* blocks, void* /*function*/, int /*threads*/,
                                                   size_t /*shared_bytes*/) {
  *blocks = 1;
  return Success;
}

Result cuMemGetInfo_v2(size_t* free, size_t* total) {
  *free = card_bytes;
  *total = card_bytes;
  return Success;
}

Result cuMemAlloc_v2(DeviceAddress* address, size_t bytes) {
  *address = card().allocate(bytes).base;
  return Success;
}

Result cuMemFree_v2(DeviceAddress address) {
  card().finish();
  card().context.memory().release(*card().context.memory().find(address));
  return Success;
}

Result cuMemcpyHtoD_v2(DeviceAddress to, const void* from, size_t bytes) {
  std::memcpy(card().bytes_at(to, bytes), from, bytes);
  return Success;
}

Result cuMemcpyDtoH_v2(void* to, DeviceAddress from, size_t bytes) {
  std::memcpy(to, card().bytes_at(from, bytes), bytes);
  return Success;
}

Result cuMemcpyDtoD_v2(DeviceAddress to, DeviceAddress from, size_t bytes) {
  std::memcpy(card().bytes_at(to, bytes), card().bytes_at(from, bytes), bytes);
  return Success;
}

Result cuMemsetD8_v2(DeviceAddress to, unsigned char value, size_t bytes) {
  std::memset(card().bytes_at(to, bytes), value, bytes);
  return Success;
}

Result cuMemHostAlloc(void** on_host, size_t bytes, unsigned /*flags*/) {
  const Region& region = card().allocate(bytes);
  card().mapped[region.data] = region.base;
  *on_host = region.data;
  return Success;
}

Result cuMemHostGetDevicePointer_v2(DeviceAddress* address, void* on_host, unsigned /*flags*/) {
  *address = card().mapped.at(on_host);
  return Success;
}

Result cuMemHostRegister_v2(void* /*on_host*/, size_t /*bytes*/, unsigned /*flags*/) {
  return Success;
}

Result cuMemHostUnregister(void* /*on_host*/) {
  return Success;
}

Result cuLaunchKernel(void* function, unsigned grid_x, unsigned grid_y, unsigned grid_z, unsigned block_x,
                      unsigned block_y, unsigned block_z, unsigned shared_bytes, void* /*stream*/,
                      void** arguments, void** /*extra*/) {
  const Program& program = *static_cast<const Program*>(function);
  const warplens::ptx::Function& kernel = *program.kernel().source;
  warplens::Call call{.launch = {.grid = {grid_x, grid_y, grid_z},
                                 .block = {block_x, block_y, block_z},
                                 .shared_bytes = shared_bytes}};
  for (uint32_t i = 0; i < kernel.parameter_count; ++i) {
    const auto* const value = static_cast<const std::byte*>(arguments[i]);
    call.arguments.emplace_back(value, value + kernel.parameter(i).size);
  }
  std::ofstream(setting("STAND_IN_FOLDER") + "/launches", std::ios::app | std::ios::binary)
      << kernel.name << '\n';
  card().queued.emplace_back([&program, call] {
    constexpr double ms_per_instruction = 1e-3;
    const auto seen = card().context.launch(program, call, {.checks = warplens::Checks::Bounds}, {});
    card().clock_ms +=
        ms_per_instruction * static_cast<double>(seen.counters[warplens::Counter::WarpInstructions]);
  });
  return Success;
}

Result cuEventCreate(void** event, unsigned /*flags*/) {
  static std::list<Event> events;
  *event = &events.emplace_back();
  return Success;
}

Result cuEventRecord(void* event, void* /*stream*/) {
  card().queued.emplace_back([event] { static_cast<Event*>(event)->milliseconds = card().clock_ms; });
  return Success;
}

Result cuEventElapsedTime(float* milliseconds, void* start, void* end) {
  *milliseconds =
      static_cast<float>(static_cast<Event*>(end)->milliseconds - static_cast<Event*>(start)->milliseconds);
  return Success;
}
}
// NOLINTEND(readability-identifier-naming)
#pragma GCC visibility pop
