// The built-in kernels. Their sources and descriptions are under kernels/.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/compiled_file.h"
#include "core/kernel.h"

namespace warplens {

struct Family {
  int place = 0;  // in a course
  std::string name;
  std::string title;
  std::vector<Kernel> kernels;  // described, but without their code
};

std::span<const Family> kernel_families();
// Null if there is no such kernel.
KernelPtr find_built_in(std::string_view name);

// The build writes these two from what it finds under kernels/.
std::vector<Family> described_families();
std::vector<const CompiledFile*> compiled_kernels();

}  // namespace warplens
