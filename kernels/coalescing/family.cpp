#include "catalog/describe.h"
#include "core/error.h"

namespace warplens {
namespace {

uint64_t not_negative(const Problem& problem, const std::string& name) {
  if (problem.scalars.at(name) < 0) throw InputError("{} cannot be negative: the kernel would read before the start of in.", name);
  return static_cast<uint64_t>(problem.scalars.at(name));
}

void sum_lines(Kernel& kernel, bool rows) {
  kernel.default_n = 40;
  kernel.timing_n = 8192;
  kernel.arrays = {shaped(input("m"), [](const Problem& problem) { return Shape{problem.n, problem.n}; }), output("sums")};
  kernel.reference = [rows](auto& cpu) {
    const float* m = cpu.floats("m");
    const int64_t n = cpu.n;
    cpu.each(
        "sums", [=](int64_t i) {
          auto sum = real<decltype(cpu)>(0);
          for (int64_t k = 0; k < n; ++k) sum += m[rows ? i * n + k : k * n + i];
          return sum;
        },
        n);
  };
}

}  // namespace

Family coalescing_family() {
  const Kernel common{.default_n = 64, .timing_n = 1 << 22, .default_block = {32}};
  return {70, "coalescing", "Coalescing",
          variants_of(common,
                      {{"copy_strided", "Strided copy",
                        "Memory is fetched in sectors of 32 bytes. When the 32 lanes of a warp read neighbouring floats, four sectors "
                        "serve them all. Spread the lanes out, and most of every sector is fetched for nothing.",
                        {{"Stride 1: four sectors", {.arguments = {{"stride", "1"}}}, "", "warps"}, {"Stride 2: twice as many", {.arguments = {{"stride", "2"}}}, "", "warps"}, {"Stride 8: one for every lane", {.arguments = {{"stride", "8"}}}, "", "warps"}},
                        [](Kernel& kernel) {
                          kernel.scalars = {{"stride", "2"}};
                          kernel.arrays = {shaped(input("in"), [](const Problem& problem) {
                                             return Shape{problem.n * std::max<uint64_t>(1, not_negative(problem, "stride"))};
                                           }),
                                           output("out")};
                          kernel.reference = [](auto& cpu) {
                            cpu.each("out", [in = cpu.floats("in"), stride = static_cast<int64_t>(cpu.scalar("stride"))](int64_t i) { return in[i * stride]; });
                          };
                        }},
                       {"copy_offset", "Offset copy",
                        "The lanes read neighbouring floats, but start in the middle of a sector, so a warp needs five sectors "
                        "instead of four. That costs far less than a stride does.",
                        {{"Offset 1: five sectors", {.arguments = {{"offset", "1"}}}, "", "warps"}, {"Offset 8: in line again", {.arguments = {{"offset", "8"}}}, "", "warps"}},
                        [](Kernel& kernel) {
                          kernel.scalars = {{"offset", "1"}};
                          kernel.arrays = {shaped(input("in"), [](const Problem& problem) { return Shape{problem.n + not_negative(problem, "offset")}; }),
                                           output("out")};
                          kernel.reference = [](auto& cpu) {
                            cpu.each("out", [in = cpu.floats("in") + static_cast<int64_t>(cpu.scalar("offset"))](int64_t i) { return in[i]; });
                          };
                        }},
                       {"row_sums", "Sum each row",
                        "One thread walks along each row, as a CPU would like. But the lanes of a warp move together, and at every "
                        "step they are a whole row apart.",
                        {{"See a sector for every lane", {}, "", "warps"}, {"Walk down the columns", {}, "column_sums", "warps"}},
                        [](Kernel& kernel) { sum_lines(kernel, true); }},
                       {"column_sums", "Sum each column",
                        "One thread walks down each column. Each thread alone jumps through memory, but at every step the warp "
                        "reads one stretch of a row. What counts is what the lanes do together.",
                        {{"See four sectors serve the warp", {}, "", "warps"}, {"Walk along the rows", {}, "row_sums", "warps"}},
                        [](Kernel& kernel) { sum_lines(kernel, false); }}})};
}

}  // namespace warplens
