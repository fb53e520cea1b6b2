#include "catalog/describe.h"

namespace warplens {

Family index_family() {
  const Kernel common{.default_n = 14, .default_block = {4}, .arrays = {output("out")}, .reference = [](auto& cpu) { cpu.each("out", [](int64_t i) { return i; }); }};
  return {20, "index", "Indexing",
          variants_of(common,
                      {{"index_1d", "Own index in 1D",
                        "Each thread writes its own index. Skip the blocks before yours, blockIdx.x × blockDim.x threads, then count "
                        "on by your place in the block.",
                        {{"Change the block: the indices stay the same", {.block = Dim3{5}}}, {"Go to two dimensions", {}, "index_2d"}}},
                       {"index_2d", "Own index in 2D",
                        "The same formula, once for the column and once for the row. Memory has only one dimension, so rows lie end "
                        "to end and a cell is at row × n + col. Blocks overhang two edges, and the guard checks both.",
                        {{"Wide blocks: a warp runs along a row", {.n = 64, .block = Dim3{32, 4}}}, {"Forget the second dimension", {.n = 4, .block = Dim3{2}, .grid = Dim3{2}}}, {"Go to three dimensions", {}, "index_3d"}},
                        [](Kernel& kernel) { set_dimensions(kernel, 2, 10, 4096, {4, 4}); }},
                       {"index_3d", "Own index in 3D",
                        "A volume is a stack of slices. x varies fastest, then y, then z, both in memory and in how the threads of a "
                        "block are dealt into warps.",
                        {{"A block's z is limited to 64", {.block = Dim3{1, 1, 65}}}, {"A larger volume", {.n = 16, .block = Dim3{8, 4, 2}}}},
                        [](Kernel& kernel) { set_dimensions(kernel, 3, 5, 256, {2, 2, 2}); }}})};
}

}  // namespace warplens
