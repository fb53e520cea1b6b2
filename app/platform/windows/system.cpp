#include "platform/system.h"

#include <fcntl.h>
#include <io.h>
#include <oneapi/tbb/global_control.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>

#include "core/error.h"
#include "platform/windows/win32.h"

// No shell of Windows expands class\*.cu. This asks the C library to do so for each word that is not quoted.
// NOLINTNEXTLINE(bugprone-reserved-identifier)
int _dowildcard = 1;

namespace warplens {
namespace {

uint64_t ticks_in(FILETIME time) {
  return uint64_t{time.dwHighDateTime} << 32 | time.dwLowDateTime;
}

}  // namespace

// The manifest has already made arguments, variables and narrow file names UTF-8.
void prepare_process() {
  // Bytes go through unchanged: the worker's channel is binary, and a file's own CRLF must not be doubled.
  for (std::FILE* const stream : {stdin, stdout, stderr}) _setmode(_fileno(stream), _O_BINARY);
  static const UINT consoles_own_page = GetConsoleOutputCP();
  SetConsoleOutputCP(CP_UTF8);
  std::atexit([] { SetConsoleOutputCP(consoles_own_page); });
  // A library that is missing gives an error and no dialog, and none is loaded from the working folder.
  SetErrorMode(SEM_FAILCRITICALERRORS);
  SetDllDirectoryW(L"");
  // Otherwise the last thread that used oneTBB waits for its pool as it ends, under a lock that the pool's
  // threads need in order to end.
  [[maybe_unused]] static const auto* const keeps_pool = new tbb::task_scheduler_handle(tbb::attach());
  // Qt finds the system's fonts by itself only when it draws on a screen.
  if (const char* const windows = std::getenv("SystemRoot"))
    set_environment_variable("QT_QPA_FONTDIR", std::string(windows) + "\\Fonts");
}

void end_process(int status) {
  // ExitProcess would wait for the GPU driver's library to clean up.
  TerminateProcess(GetCurrentProcess(), status);
  std::abort();
}

double cpu_seconds_so_far() {
  constexpr double ticks_per_second = 1e7;
  FILETIME unused{};
  FILETIME in_kernel{};
  FILETIME in_program{};
  GetProcessTimes(GetCurrentProcess(), &unused, &unused, &in_kernel, &in_program);
  return static_cast<double>(ticks_in(in_kernel) + ticks_in(in_program)) / ticks_per_second;
}

void set_environment_variable(const char* name, const std::string& value) {
  _putenv_s(name, value.c_str());
}

void unset_environment_variable(const char* name) {
  _putenv_s(name, "");
}

bool has_display() {
  return true;
}

void require_whole_programs() {
  throw InputError(
      "On Windows, whole programs need WSL. Run `wsl --install` in a terminal, install Warplens for Linux in "
      "the Ubuntu that this gives, and open the program there. Kernels run here, also those of a file that "
      "has a main.");
}

uint64_t available_host_memory() {
  MEMORYSTATUSEX memory{.dwLength = sizeof memory};
  GlobalMemoryStatusEx(&memory);
  return std::min(memory.ullAvailPhys, memory.ullAvailPageFile);
}

// The heap of Windows does that by itself.
void return_large_blocks_when_freed() {}

std::filesystem::path executable_folder() {
  constexpr DWORD longest_path = 32'768;
  std::wstring path(longest_path, L'\0');
  path.resize(GetModuleFileNameW(nullptr, path.data(), longest_path));
  return std::filesystem::path(path).parent_path();
}

std::filesystem::path private_folder() {
  return executable_folder();
}

}  // namespace warplens
