#include "core/kernel.h"

#include <algorithm>
#include <cstdlib>

namespace warplens {

KernelResources KernelCode::resources_for(int architecture) const {
  const auto nearest = std::ranges::min_element(
      resources, {}, [&](const KernelResources& each) { return std::abs(each.architecture - architecture); });
  return nearest == resources.end() ? KernelResources{} : *nearest;
}

}  // namespace warplens
