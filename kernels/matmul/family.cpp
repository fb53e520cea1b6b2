#include "catalog/describe.h"

namespace warplens {

Family matmul_family() {
  const Kernel common{.rank = 2, .default_n = 8, .timing_n = 2048, .default_block = {4, 4}, .arrays = {input("a"), input("b"), output("c")}, .reference = [](auto& cpu) {
                        const float* a = cpu.floats("a");
                        const float* b = cpu.floats("b");
                        const int64_t n = cpu.n;
                        cpu.each(
                            "c", [=](int64_t i) {
                              const float* const row = a + i / n * n;
                              const float* const column = b + i % n;
                              auto sum = real<decltype(cpu)>(0);
                              for (int64_t k = 0; k < n; ++k) sum += real<decltype(cpu)>(row[k]) * column[k * n];
                              return sum;
                            },
                            n);
                      }};
  const auto tiled = [](Kernel& kernel) { kernel.refuses = unless_square; };
  return {100, "matmul", "Matrix multiplication",
          variants_of(common,
                      {{"matmul_naive", "Matrix multiply",
                        "Each thread takes a row of a and a column of b, and makes one element of c. Every multiply-add needs two "
                        "loads from global memory, and every input is fetched n times.",
                        {{"Pick an element of c and see its row and column", {}, "", "threads"}, {"Share the loads", {}, "matmul_tiled"}}},
                       {"matmul_tiled", "Matrix multiply with tiles",
                        "The block loads a tile of a and a tile of b together, and every thread uses both. One barrier waits until "
                        "the tiles are full, and the other until everyone has finished with them.",
                        {{"Step from barrier to barrier", {}, "", "shared"}, {"Take the second barrier away", {}, "matmul_no_barrier"}, {"See it on the roofline", {.n = 128, .block = Dim3{16, 16}}, "", "roofline"}},
                        tiled},
                       {"matmul_no_barrier", "Matrix multiply, one barrier",
                        "A fast thread may load the next tile while a slow one is still reading this one. Even threads of one "
                        "warp are not promised to stay in step.",
                        {{"Tiles of 3: one warp, right numbers, still a race", {.n = 6, .block = Dim3{3, 3}}}, {"Put the barrier back", {}, "matmul_tiled"}},
                        tiled,
                        true},
                       {"matmul_tuned", "Matrix multiply, tuned",
                        "Registers are the next level of tiling: a thread reads 8 + 8 values from shared memory and makes 64 "
                        "multiply-adds of them. The next tiles are fetched while these are being used.",
                        {{"See the whole climb", {}, "", "family"}, {"What do 128 registers cost in occupancy?", {}, "", "occupancy"}},
                        [](Kernel& kernel) {
                          kernel.default_n = 100;
                          fix_block(kernel, {16, 16}, 128);
                        }}})};
}

}  // namespace warplens
