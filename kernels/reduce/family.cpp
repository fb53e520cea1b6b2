#include <numeric>

#include "catalog/describe.h"

namespace warplens {

Family reduce_family() {
  const Kernel common{.default_n = 16, .default_block = {8}, .refuses = unless_one_dimensional, .arrays = {input("in"), sized(updated("sum", "zeros"), 1)}, .reference = [](auto& cpu) {
                        const int64_t sum = std::accumulate(cpu.ints("in"), cpu.ints("in") + cpu.n, int64_t{*cpu.ints("sum")});
                        cpu.each("sum", [=](int64_t) { return static_cast<int32_t>(sum); });
                      }};
  const Setup four_warps{.n = 256, .block = Dim3{128}};
  return {120, "reduce", "Reduction",
          variants_of(common,
                      {{"reduce_atomic", "Sum with atomics",
                        "Every thread adds its element to one total. It is correct and short, but all the additions queue for the "
                        "same cell.",
                        {{"Add in pairs instead", {}, "reduce_interleaved", "shared"}}},
                       {"reduce_interleaved", "Sum as a tree, interleaved",
                        "Neighbours add in pairs, then pairs of pairs, so a block of 256 needs 8 steps. But the threads that work "
                        "are scattered, and every warp stays busy with ever fewer lanes.",
                        {{"Step from barrier to barrier", {}, "", "shared"}, {"See the lanes thin out", four_warps, "", "warps"}, {"Keep the working threads together", four_warps, "reduce_sequential", "warps"}},
                        [](Kernel& kernel) { kernel.shared_bytes_per_thread = sizeof(int); }},
                       {"reduce_sequential", "Sum as a tree, sequential",
                        "The lower half adds the upper half, again and again. It is the same number of additions, but the working "
                        "threads are neighbours, so whole warps drop out and the rest stay full.",
                        {{"Step from barrier to barrier", {}, "", "shared"}, {"Add in registers, with shuffles", {}, "reduce_shuffle", "warps"}},
                        [](Kernel& kernel) {
                          kernel.shared_bytes_per_thread = sizeof(int);
                          kernel.refuses = unless_power_of_two;
                        }},
                       {"reduce_shuffle", "Sum with shuffles",
                        "Lanes of a warp can read each other's registers. Five shuffles sum 32 values with no memory and no barrier, "
                        "and one lane of each warp passes the result on.",
                        {{"Compare the family", {}, "", "family"}},
                        [](Kernel& kernel) {
                          set_dimensions(kernel, 1, 128, 1 << 24, {64});
                          kernel.refuses = unless_whole_warps;
                        }},
                       {"reduce_tuned", "Sum, tuned",
                        "A thread first sums 32 values by itself, in wide loads that are all on their way at once. The tree is then "
                        "a small part of the work, and memory is the only limit.",
                        {{"See the whole climb", {}, "", "family"}},
                        [](Kernel& kernel) {
                          set_dimensions(kernel, 1, 20'000, 1 << 24, {256});
                          kernel.refuses = unless_whole_warps;
                          kernel.threads_needed = one_thread_for(32);
                        }}})};
}

}  // namespace warplens
