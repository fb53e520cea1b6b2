#include "catalog/describe.h"

namespace warplens {
namespace {

auto switching_every(int64_t run) {
  return [run](Kernel& kernel) {
    kernel.reference = [run](auto& cpu) {
      const int32_t* in = cpu.ints("in");
      const auto turns = static_cast<int64_t>(cpu.scalar("turns"));
      cpu.each(
          "out", [=](int64_t i) {
            auto value = static_cast<uint32_t>(in[i]);
            for (int64_t k = 0; k < turns; ++k) value = value * value + (i / run % 2 == 0 ? 1U : -3U);
            return value;
          },
          std::max<int64_t>(1, turns));
    };
  };
}

}  // namespace

Family branch_family() {
  const Kernel common{.default_n = 128, .timing_n = 1 << 22, .default_block = {128}, .scalars = {{"turns", "2"}}, .arrays = {input("in"), output("out")}};
  const Setup heavy{.n = 1 << 16, .arguments = {{"turns", "500"}}};
  return {80, "branch", "Divergence",
          variants_of(common,
                      {{"branch_by_lane", "Branch by lane",
                        "A warp runs one instruction at a time. When its lanes disagree at a branch, it runs both sides, one after "
                        "the other, with half its lanes switched off.",
                        {{"Watch the lanes take turns", {}, "", "warps"}, {"Split between warps instead", {}, "branch_by_warp", "warps"}, {"Time both, with more work on each side", heavy, "", "family"}},
                        switching_every(1)},
                       {"branch_by_warp", "Branch by warp",
                        "Half the threads still take each side, but every warp agrees, so no lane waits. A branch costs nothing "
                        "extra as long as it falls between warps.",
                        {{"Blocks of 48 cut across the pattern", {.n = 192, .block = Dim3{48}}, "", "warps"}},
                        switching_every(32)}})};
}

}  // namespace warplens
