#include "catalog/describe.h"

namespace warplens {
namespace {

// Near the set's edge one rounding decides when a point escapes. The reference carries a bound on the error that
// single precision can have gathered, and accepts any later count from the turn at which that bound decides the test.
template <class Number>
Expected escape_time(Number cx, Number cy, int64_t limit) {
  constexpr bool checking = std::is_same_v<Number, double>;
  constexpr double rounding = 0x1p-20;
  Number x = 0;
  Number y = 0;
  double error = 0;
  int64_t turn = 0;
  for (; turn < limit; ++turn) {
    if constexpr (checking) {
      const double size = std::sqrt(x * x + y * y);
      const double left = static_cast<double>(limit - turn) / 2;
      if (std::abs(size - 2) <= error + rounding) return {static_cast<double>(turn) + left, left};
      error = error * (2 * size + error) + rounding;
    }
    if (x * x + y * y > 4) break;
    y = 2 * std::exchange(x, x * x - y * y + cx) * y + cy;
  }
  return {static_cast<double>(turn)};
}

}  // namespace

Family mandelbrot_family() {
  const Kernel mandelbrot{
      .name = "mandelbrot", .title = "Mandelbrot set", .rank = 2, .default_n = 128, .timing_n = 2048, .default_block = {16, 16}, .scalars = {{"limit", "48"}}, .arrays = {output("turns")}, .reference = [](auto& cpu) {
        using Number = std::conditional_t<std::remove_reference_t<decltype(cpu)>::checking, double, float>;
        const auto limit = static_cast<int64_t>(cpu.scalar("limit"));
        const int64_t n = cpu.n;
        const auto place = [n](int64_t along) { return 3 * static_cast<Number>(along) / static_cast<Number>(n); };
        cpu.each(
            "turns", [=](int64_t i) { return escape_time<Number>(place(i % n) - 2.1F, place(i / n) - 1.5F, limit); }, std::max<int64_t>(1, limit / 4));
      },
      .lesson =
          "No input at all, and the work differs from pixel to pixel. A warp runs until its slowest lane is done, so warps that "
          "cross the set's edge waste most of their lanes. Compact warps cross it less often than long thin ones.",
      .steps = {{"Long thin warps", {.block = Dim3{32, 8}}, "", "threads"}, {"Compact warps", {.block = Dim3{8, 32}}, "", "threads"}, {"Which block shape is fastest?", {}, "", "shapes"}}};
  return {140, "mandelbrot", "Mandelbrot", {mandelbrot}};
}

}  // namespace warplens
