#include "catalog/describe.h"

namespace warplens {

Family add_family() {
  const Kernel common{.default_n = 12, .default_block = {4}, .arrays = {input("a"), input("b"), output("c")}, .reference = [](auto& cpu) {
                        const float* a = cpu.floats("a");
                        const float* b = cpu.floats("b");
                        cpu.each("c", [=](int64_t i) { return real<decltype(cpu)>(a[i]) + b[i]; });
                      }};
  return {30, "add", "Adding vectors",
          variants_of(
              common,
              {{"vector_add", "Vector add: c = a + b",
                "One thread adds one pair. It works with any block size, but not equally well: a block of one thread still takes a "
                "whole warp, and a GPU can start only so many blocks in a microsecond.",
                {{.text = "The tutorial's launch: n blocks of one thread", .setup = {.n = 10, .block = Dim3{1}, .arguments = {{"a", "iota"}, {"b", "iota"}}}, .preset = "tutorial"}, {"Time a large array at every block size", {.n = 1 << 20, .block = Dim3{256}}, "", "block-size"}, {"Let one thread do it all", {}, "add_one_thread"}}},
               {"add_one_thread", "Add with one thread",
                "This is the CPU's loop, moved to the GPU unchanged. It is correct, and it leaves all but one lane of one "
                "multiprocessor idle.",
                {{"Share the loop among one block", {}, "add_one_block"}},
                [](Kernel& kernel) {
                  kernel.default_block = {1};
                  kernel.timing_n = 1 << 16;
                  kernel.threads_needed = [](uint64_t, Dim3) { return Dim3{1}; };
                }},
               {"add_one_block", "Add with one block",
                "The threads of one block take turns through the array, each stepping by the block's size. Neighbours touch "
                "neighbouring cells, but a block runs on just one multiprocessor.",
                {{"Give every element its own thread", {}, "vector_add"}, {"Let the whole grid take turns", {}, "add_grid_stride"}},
                [](Kernel& kernel) {
                  kernel.timing_n = 1 << 18;
                  kernel.threads_needed = [](uint64_t, Dim3 block) { return Dim3{block.x}; };
                }},
               {"add_grid_stride", "Add with a grid-stride loop",
                "Each thread steps through the array by the size of the whole grid. Any grid then gives the right answer, so the "
                "grid can be chosen for the GPU and not for the data.",
                {{"Two blocks of 4 for 20 elements", {.n = 20, .block = Dim3{4}, .grid = Dim3{2}}}, {"Sweep the grid's size", {.n = 1 << 20, .block = Dim3{256}}, "", "grid-size"}}}})};
}

}  // namespace warplens
