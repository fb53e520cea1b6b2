#include "catalog/describe.h"

namespace warplens {

Family scan_family() {
  const Kernel scan{
      .name = "scan", .title = "Scan within each block", .default_n = 8, .default_block = {8}, .shared_bytes_per_thread = sizeof(int), .refuses = unless_one_dimensional, .arrays = {input("in"), output("out")}, .reference = [](auto& cpu) {
        const int32_t* in = cpu.ints("in");
        const int64_t block = cpu.launch().block.x;
        const auto totals = std::make_shared<std::vector<uint32_t>>(in, in + cpu.n);
        for (int64_t start = 0; start < cpu.n; start += block) {
          for (int64_t i = start + 1; i < std::min(cpu.n, start + block); ++i) (*totals)[i] += (*totals)[i - 1];
        }
        cpu.each("out", [totals](int64_t i) { return static_cast<int32_t>((*totals)[i]); });
      },
      .lesson =
          "A running total looks sequential, but is not: each thread adds the value 1, then 2, then 4 places behind it. Reading and "
          "writing are kept apart by barriers. Blocks cannot wait for each other, so each starts from zero, and a second launch "
          "would join them.",
      .steps = {{"Step from barrier to barrier", {}, "", "shared"}, {"Two blocks: the total starts again", {.n = 16}}}};
  return {130, "scan", "Scan", {scan}};
}

}  // namespace warplens
