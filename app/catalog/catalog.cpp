#include "catalog/catalog.h"

#include <algorithm>
#include <map>
#include <mutex>

#include "ptx/kernel_reader.h"

namespace warplens {

std::span<const Family> kernel_families() {
  static const std::vector<Family> families = [] {
    std::vector<Family> all = described_families();
    std::ranges::sort(all, {}, &Family::place);
    for (Family& family : all) {
      for (Kernel& kernel : family.kernels) {
        kernel.family = family.name;
        kernel.built_in = true;
      }
    }
    return all;
  }();
  return families;
}

KernelPtr find_built_in(std::string_view name) {
  static std::mutex mutex;
  static std::map<std::string, KernelPtr, std::less<>> completed;
  const std::scoped_lock lock(mutex);
  if (const auto known = completed.find(name); known != completed.end()) return known->second;
  for (const Family& family : kernel_families()) {
    const auto described = std::ranges::find(family.kernels, name, &Kernel::name);
    if (described == family.kernels.end()) continue;
    for (const CompiledFile* file : compiled_kernels()) {
      if (file->name != described->name + ".cu") continue;
      auto kernel = std::make_shared<Kernel>(*described);
      ptx::read_kernel(*file, *kernel);
      return completed[kernel->name] = kernel;
    }
  }
  return nullptr;
}

}  // namespace warplens
