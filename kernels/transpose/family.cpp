#include "catalog/describe.h"

namespace warplens {

Family transpose_family() {
  const Kernel common{.rank = 2, .default_n = 64, .timing_n = 4096, .default_block = {32, 32}, .arrays = {input("in"), output("out")}, .reference = [](auto& cpu) { cpu.each("out", [in = cpu.floats("in"), n = cpu.n](int64_t i) { return in[i % n * n + i / n]; }); }};
  const auto tiled = [](Kernel& kernel) { kernel.refuses = unless_square; };
  return {90, "transpose", "Transpose",
          variants_of(common,
                      {{"transpose_naive", "Transpose",
                        "A warp reads along a row and writes down a column. The reads are coalesced, but every lane's write lands "
                        "in a sector of its own. Swapping the indices would only move the problem to the reads.",
                        {{"Follow one element of a small matrix", {.n = 8, .block = Dim3{4, 4}}, "", "threads"}, {"Count the sectors of the write", {}, "", "warps"}, {"Turn the tile in shared memory", {}, "transpose_tiled", "warps"}}},
                       {"transpose_tiled", "Transpose through a tile",
                        "The block reads rows into a shared tile, and writes rows from the tile's columns. Global memory is now "
                        "coalesced both ways, but a column of the tile lies in a single bank, so its reads queue up.",
                        {{"See 32 lanes meet in one bank", {}, "", "warps"}, {"Pad each row by one float", {}, "transpose_padded", "warps"}},
                        tiled},
                       {"transpose_padded", "Transpose with a padded tile",
                        "Rows of 33 floats shift each row by one bank, so a column now crosses all 32 banks. One wasted float in "
                        "every row removes the conflict.",
                        {{"Compare the family", {}, "", "family"}},
                        tiled},
                       {"transpose_tuned", "Transpose, tuned",
                        "Each thread moves eight elements, so eight loads are on their way before the first is needed. Consecutive "
                        "blocks write neighbouring tiles, which suits the memory controller.",
                        {{"Compare the family", {}, "", "family"}},
                        [](Kernel& kernel) {
                          kernel.default_n = 100;
                          fix_block(kernel, {32, 16}, 64);
                        }}})};
}

}  // namespace warplens
