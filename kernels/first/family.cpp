#include "catalog/describe.h"

namespace warplens {

Family first_family() {
  const Kernel square{.default_n = 10, .default_block = {4}, .arrays = {updated("a", "iota")}, .reference = [](auto& cpu) {
                        const float* a = cpu.floats("a");
                        cpu.each("a", [=](int64_t i) { return real<decltype(cpu)>(a[i]) * a[i]; });
                      }};
  std::vector<Kernel> kernels = variants_of(
      square,
      {{"square", "Square each element",
        "Every thread runs the same code, and finds its own element from its block's number and its place in the block. "
        "Blocks come whole, so 10 elements in blocks of 4 take 12 threads, and the guard keeps the last two idle.",
        {{.text = "The tutorial's launch: 3 blocks of 4", .setup = {.n = 10, .block = Dim3{4}}, .view = "threads", .preset = "tutorial"}, {"Launch only 2 blocks, and see what is left unwritten", {.n = 10, .block = Dim3{4}, .grid = Dim3{2}}}, {"Take the guard away", {}, "square_no_guard"}, {"A million elements in blocks of 256", {.n = 1'000'000, .block = Dim3{256}}}}},
       {"square_no_guard", "Square with no guard",
        "With no guard, the spare threads of the last block reach past the end of the array. The results still look right, "
        "and a GPU reports nothing, but the writes land in memory that belongs to something else.",
        {{"Choose a size that the blocks fit exactly: the fault hides", {.n = 12}}, {"Put the guard back", {}, "square"}},
        {},
        true}});
  kernels.push_back(
      {.name = "hello", .title = "Hello CUDA!", .default_n = 11, .timing_n = 11, .default_block = {1}, .threads_needed = [](uint64_t, Dim3) { return Dim3{1}; }, .refuses = unless_one_dimensional, .arrays = {output("text"), sized(output("ticks"), 1)}, .reference = [](auto& cpu) { cpu.each("text", [](int64_t i) { return "Hello CUDA!"[std::min<int64_t>(i, 11)]; }); }, .lesson = "One thread writes a greeting into device memory, and the host copies it back. clock() counts the ticks of the "
                                                                                                                                                                                                                                                                                                                                                                                          "multiprocessor that the thread runs on. The emulator has no such clock, so there a tick is one warp instruction.",
       .steps = {{.text = "Follow the host: allocate, launch, copy back, free", .view = "host", .preset = "tutorial"}, {"Read the text", {}, "", "arrays"}}});
  return {10, "first", "First kernels", kernels};
}

}  // namespace warplens
