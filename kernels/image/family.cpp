#include <algorithm>

#include "catalog/describe.h"

namespace warplens {
namespace {

// A 5×5 blur that repeats the pixels at the picture's edge.
template <class Cpu>
void blur_with(Cpu& cpu, const float* weights) {
  const float* in = cpu.floats("in");
  const int64_t n = cpu.n;
  cpu.each(
      "out", [=](int64_t i) {
        typename Cpu::Real sum = 0;
        for (int64_t v = 0; v < 5; ++v) {
          const float* const row = in + std::clamp<int64_t>(i / n + v - 2, 0, n - 1) * n;
          for (int64_t u = 0; u < 5; ++u) sum += real<decltype(cpu)>(weights[v]) * weights[u] * row[std::clamp<int64_t>(i % n + u - 2, 0, n - 1)];
        }
        return sum;
      },
      25);
}

}  // namespace

Family image_family() {
  static constexpr std::array<float, 5> even{0.2F, 0.2F, 0.2F, 0.2F, 0.2F};
  const Kernel common{.rank = 2, .default_n = 100, .timing_n = 4096, .default_block = {16, 16}, .arrays = {input("in", "picture"), output("out")}, .reference = [](auto& cpu) { blur_with(cpu, even.data()); }};
  return {50, "image", "Images",
          variants_of(common,
                      {{"grayscale", "Grayscale",
                        "One thread for each pixel, in 2D blocks that tile the picture. The picture is rarely a multiple of the block, "
                        "so the blocks at the right and at the bottom hang over its edge.",
                        {{"Leave out a row and a column of blocks", {.grid = Dim3{6, 6}}}, {"See the pictures", {}, "", "arrays"}},
                        [](Kernel& kernel) {
                          kernel.arrays = {input("rgb", "picture"), output("gray")};
                          kernel.reference = [](auto& cpu) {
                            const uint8_t* rgb = cpu.bytes("rgb");
                            cpu.each("gray", [=](int64_t i) { return (77 * rgb[3 * i] + 150 * rgb[3 * i + 1] + 29 * rgb[3 * i + 2]) / 256; });
                          };
                        }},
                       {"blur", "Blur",
                        "Each thread averages the 5×5 pixels around its own. Neighbouring threads read almost the same pixels, so "
                        "every pixel is asked for 25 times.",
                        {{"Pick a pixel and see its 25 reads", {.n = 16, .block = Dim3{8, 8}}, "", "threads"}, {"Fetch each pixel once for the block", {}, "blur_tiled"}}},
                       {"blur_tiled", "Blur with a shared tile",
                        "The block first copies its pixels and a halo around them into shared memory, and waits at a barrier. The 25 "
                        "reads then never leave the multiprocessor. Threads past the edge must still help, and must reach the barrier.",
                        {{"Step through the filling of the tile", {.n = 8, .block = Dim3{4, 4}}, "", "shared"}},
                        [](Kernel& kernel) { kernel.refuses = unless_square; }},
                       {"blur_constant", "Blur with constant weights",
                        "The weights live in constant memory. All lanes of a warp ask for the same weight at the same moment, which "
                        "the constant cache answers with a single read.",
                        {{"Sharpen instead", {.arguments = {{"weights", "[0,-0.5,2,-0.5,0]"}}}, "", "arrays"}},
                        [](Kernel& kernel) {
                          kernel.arrays.push_back(input("weights", "[0.0625,0.25,0.375,0.25,0.0625]"));
                          kernel.reference = [](auto& cpu) { blur_with(cpu, cpu.floats("weights")); };
                        }}})};
}

}  // namespace warplens
