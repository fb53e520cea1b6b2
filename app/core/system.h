// Facts about the machine this process runs on.
#pragma once

#include <chrono>
#include <cstdint>
#include <filesystem>

namespace warplens {

// What this process can still take, within its control group and resource limits.
uint64_t available_host_memory();
std::filesystem::path executable_folder();

class Stopwatch {
 public:
  double microseconds() const {
    return std::chrono::duration<double, std::micro>(Clock::now() - start_).count();
  }

 private:
  using Clock = std::chrono::steady_clock;
  Clock::time_point start_ = Clock::now();
};

template <class Work>
double microseconds_of(Work&& work) {
  const Stopwatch watch;
  work();
  return watch.microseconds();
}

}  // namespace warplens
