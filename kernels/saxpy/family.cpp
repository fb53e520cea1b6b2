#include "catalog/describe.h"

namespace warplens {

Family saxpy_family() {
  const Kernel common{.scalars = {{"a", "2"}}, .arrays = {input("x"), updated("y")}, .reference = [](auto& cpu) {
                        const auto a = real<decltype(cpu)>(cpu.scalar("a"));
                        const float* x = cpu.floats("x");
                        const float* y = cpu.floats("y");
                        cpu.each("y", [=](int64_t i) { return a * x[i] + y[i]; });
                      }};
  return {40, "saxpy", "SAXPY",
          variants_of(common,
                      {{"saxpy", "SAXPY: y = a·x + y",
                        "Two operations for every twelve bytes moved: SAXPY is limited by memory, not by arithmetic. Once blocks are "
                        "large enough to keep memory busy, their exact size hardly matters.",
                        {{"Ten elements in blocks of 4", {.n = 10, .block = Dim3{4}}, "", "threads"}, {.text = "The tutorial's launch: 2^20 elements, 256 threads a block", .setup = {.n = 1 << 20, .block = Dim3{256}, .arguments = {{"x", "ones"}, {"y", "2"}}}, .preset = "tutorial"}, {"Which block size is fastest?", {.n = 1 << 20}, "", "block-size"}, {"Is it worth copying the data to the GPU?", {.n = 1 << 20}, "", "copies"}}},
                       {"saxpy_tuned", "SAXPY with float4",
                        "Each thread moves four floats at once, so the same number of threads keeps four times as many bytes on "
                        "their way. One thread mops up the last few when n is no multiple of 4.",
                        {{"See one request fetch 16 sectors", {}, "", "warps"}, {"Compare the family", {}, "", "family"}},
                        [](Kernel& kernel) { kernel.threads_needed = one_thread_for(4); }}})};
}

}  // namespace warplens
