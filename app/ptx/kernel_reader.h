// Reads a kernel's code, signature and resources out of what the compiler made.
#pragma once

#include <string>
#include <vector>

#include "core/compiled_file.h"
#include "core/kernel.h"

namespace warplens::ptx {

// The file's kernels as the source names them, such as "scale<float>", in their order.
std::vector<std::string> kernel_names(const CompiledFile& file);

// Sets the code and the parameters of the kernel called `kernel.name`. Throws InputError.
void read_kernel(const CompiledFile& file, Kernel& kernel);

}  // namespace warplens::ptx
