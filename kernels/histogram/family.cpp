#include "catalog/describe.h"

namespace warplens {

Family histogram_family() {
  const Kernel common{.default_n = 16, .default_block = {8}, .refuses = unless_one_dimensional, .arrays = {input("in"), sized(updated("bins", "zeros"), 8)}, .reference = [](auto& cpu) {
                        const int32_t* in = cpu.ints("in");
                        std::array<int64_t, 8> counts{};
                        std::copy_n(cpu.ints("bins"), counts.size(), counts.begin());
                        for (int64_t i = 0; i < cpu.n; ++i) ++counts[in[i] & 7];
                        cpu.each("bins", [=](int64_t bin) { return counts[bin]; });
                      }};
  return {110, "histogram", "Histogram",
          variants_of(common,
                      {{"histogram_racy", "Histogram with no atomic",
                        "+= is a read, an addition and a write. Two threads with the same bin both read the old count and both "
                        "write it back plus one, so a count is lost.",
                        {{"See which counts are wrong", {}, "", "arrays"}, {"Make the increment atomic", {}, "histogram_atomic"}},
                        {},
                        true},
                       {"histogram_atomic", "Histogram with atomics",
                        "atomicAdd makes the three steps one, so nothing is lost. But updates of one bin happen one after another, "
                        "and the whole grid queues for eight cells.",
                        {{"Give each block its own bins", {}, "histogram_per_block"}}},
                       {"histogram_per_block", "Histogram with bins for each block",
                        "Each block counts in its own shared bins, where atomics are cheap, and adds them to the global bins once. "
                        "Shared memory does not start at zero, so the block clears it first.",
                        {{"Watch the shared bins fill", {}, "", "shared"}, {"Compare the family", {}, "", "family"}}}})};
}

}  // namespace warplens
