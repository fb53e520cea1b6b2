// The functions that a GPU has in hardware. The rest of the maths library is PTX built from these.
#include "emulator/instructions/real.h"
#include "emulator/instructions/table.h"

namespace warplens::emulator {
namespace {

template <class Function>
void decode_function(Decoder& d) {
  real_instruction(d, 1, 1, [&]<class T>(T, const RealOperands& v) {
    return d.slow([](T a) { return canonical(Function()(a)); }, v[0]);
  });
}

using ReciprocalRoot = decltype([](auto a) {
  return static_cast<decltype(a)>(1 / std::sqrt(static_cast<double>(a)));
});
using Sine = decltype([](auto a) { return std::sin(a); });
using Cosine = decltype([](auto a) { return std::cos(a); });
using Logarithm = decltype([](auto a) { return std::log2(a); });
using Exponential = decltype([](auto a) { return std::exp2(a); });
using HyperbolicTangent = decltype([](auto a) { return std::tanh(a); });

void decode_reciprocal(Decoder& d) {
  real_instruction(d, 1, 1, [&]<class T>(T, const RealOperands& v) {
    return d.fast([](T a) { return canonical(1 / a); }, v[0]);
  });
}

void decode_square_root(Decoder& d) {
  real_instruction(d, 1, 1, [&]<class T>(T, const RealOperands& v) {
    return d.fast([](T a) { return canonical(std::sqrt(a)); }, v[0]);
  });
}

void decode_copy_sign(Decoder& d) {
  with_real(d.take_type(),
            [&]<class T>(T) { d.result(d.fast([](T sign, T size) { return std::copysign(size, sign); })); });
}

}  // namespace

InstructionFamily maths_instructions() {
  return {"Maths",
          {{"rcp", "Reciprocal", decode_reciprocal},
           {"sqrt", "Square root", decode_square_root},
           {"rsqrt", "Reciprocal square root", decode_function<ReciprocalRoot>},
           {"sin", "Sine", decode_function<Sine>},
           {"cos", "Cosine", decode_function<Cosine>},
           {"lg2", "Logarithm to base 2", decode_function<Logarithm>},
           {"ex2", "Power of 2", decode_function<Exponential>},
           {"tanh", "Hyperbolic tangent", decode_function<HyperbolicTangent>},
           {"copysign", "One value's sign on another", decode_copy_sign}}};
}

}  // namespace warplens::emulator
