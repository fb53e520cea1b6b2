#include "emulator/vector_code.h"

#include <cstdlib>
#include <string_view>

namespace warplens::emulator {

Isa best_isa() {
  static const Isa best = [] {
#ifdef __x86_64__
    const char* const setting = std::getenv("WARPLENS_ISA");
    const std::string_view most = setting != nullptr ? setting : "";
    if (most == "baseline" || !__builtin_cpu_supports("avx2") || !__builtin_cpu_supports("fma") ||
        !__builtin_cpu_supports("bmi2")) {
      return Isa::Baseline;
    }
    const bool wide = __builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512dq") &&
                      __builtin_cpu_supports("avx512vl");
    return wide && most != "avx2" ? Isa::Avx512 : Isa::Avx2;
#else
    return Isa::Baseline;
#endif
  }();
  return best;
}

}  // namespace warplens::emulator
