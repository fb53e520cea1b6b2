#include "catalog/describe.h"

namespace warplens {

Family stencil_family() {
  const Kernel common{.default_n = 12, .default_block = {4}, .arrays = {input("in"), output("out")}, .reference = [](auto& cpu) {
                        const float* in = cpu.floats("in");
                        const int64_t n = cpu.n;
                        cpu.each(
                            "out", [=](int64_t i) { return real<decltype(cpu)>(in[i]) + (i > 0 ? in[i - 1] : 0) + (i < n - 1 ? in[i + 1] : 0); }, 3);
                      }};
  const auto with_tile = [](Kernel& kernel) {
    kernel.shared_bytes_per_thread = sizeof(float);
    kernel.refuses = unless_one_dimensional;
  };
  return {60, "stencil", "1D stencil",
          variants_of(common,
                      {{"stencil", "Stencil",
                        "Each output is the sum of three neighbouring inputs. The result goes to a second array: written in place, "
                        "a thread could read a neighbour that has already changed.",
                        {{"Let the block share its reads", {}, "stencil_shared"}}},
                       {"stencil_shared", "Stencil in shared memory",
                        "Each thread fetches one value into shared memory, and after the barrier reads its neighbours from there. "
                        "The third number of the launch gives the tile's size in bytes.",
                        {{"Give it too little shared memory", {.shared_bytes = 8}}, {"Take the barrier away", {}, "stencil_no_barrier"}},
                        with_tile},
                       {"stencil_no_barrier", "Stencil with no barrier",
                        "Without the barrier a thread may read a cell of the tile before its neighbour has filled it. The numbers "
                        "often come out right all the same, which is why a race is judged apart from the result.",
                        {{"Put the barrier back", {}, "stencil_shared"}},
                        with_tile,
                        true}})};
}

}  // namespace warplens
