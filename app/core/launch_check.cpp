#include "core/launch_check.h"

#include <fmt/core.h>

#include "core/text.h"

namespace warplens {
namespace {

Finding refused(std::string message) {
  return {.kind = FindingKind::InvalidLaunch, .message = std::move(message)};
}

std::optional<Finding> check_axes(std::string_view what, Dim3 dim, Dim3 limit) {
  for (int axis = 0; axis < 3; ++axis) {
    const char name = "xyz"[axis];
    if (dim[axis] > limit[axis]) {
      return refused(fmt::format("The {}'s {} dimension is {}, but the limit is {}.", what, name, dim[axis],
                                 limit[axis]));
    }
  }
  return std::nullopt;
}

LaunchFix fix_with_block(Dim3 block) {
  return {.label = fmt::format("Use a block of {} and cover n", dim_text(block)), .block = block};
}

}  // namespace

std::optional<Finding> check_limits(const Launch& launch, uint64_t static_shared_bytes,
                                    const DeviceProfile& device) {
  if (launch.block.count() == 0)
    return refused("The block has no threads: each of its dimensions must be at least 1.");
  if (launch.block.count() > device.max_threads_per_block) {
    const std::string total = launch.block.rank() > 1 ? fmt::format(" = {}", launch.block.count()) : "";
    return refused(fmt::format("A block of {}{} threads is over the limit of {} threads per block.",
                               dim_text(launch.block), total, device.max_threads_per_block));
  }
  if (auto finding = check_axes("block", launch.block, device.max_block)) return finding;
  if (launch.grid.count() == 0) {
    return refused(
        "The grid has no blocks: each of its dimensions must be at least 1. n / block rounds down to 0 "
        "for a small n; (n + block - 1) / block rounds up.");
  }
  if (auto finding = check_axes("grid", launch.grid, device.max_grid)) return finding;
  const uint64_t limit = device.max_shared_bytes_per_block;
  if (launch.shared_bytes > limit || launch.shared_bytes + static_shared_bytes > limit) {
    const std::string fixed =
        static_shared_bytes > 0 ? fmt::format(" on top of {} static", static_shared_bytes) : "";
    return refused(
        fmt::format("{} bytes of dynamic shared memory{} are over the limit of {} bytes per block. Shared "
                    "memory is sized for one block, not for the whole array.",
                    launch.shared_bytes, fixed, limit));
  }
  return std::nullopt;
}

std::optional<Finding> check_resources(const Plan& plan, const KernelResources& resources) {
  if (plan.launch.block.count() <= resources.max_threads) return std::nullopt;
  Finding finding = refused(fmt::format(
      "A block of {} is over this kernel's limit of {} threads, which its {} registers a thread or "
      "its __launch_bounds__ set.",
      dim_text(plan.launch.block), resources.max_threads, resources.registers));
  finding.fix = fix_with_block(resources.max_threads >= 256 ? ordinary_block(*plan.kernel)
                                                            : Dim3{resources.max_threads});
  return finding;
}

Dim3 ordinary_block(const Kernel& kernel) {
  const Dim3 block = kernel.rank == 1 ? Dim3{256} : kernel.rank == 2 ? Dim3{16, 16} : Dim3{8, 8, 4};
  const auto refusal = kernel.refuses ? kernel.refuses({.block = block}) : std::nullopt;
  return refusal ? refusal->block : block;
}

std::optional<Finding> check_launch(const Plan& plan, const DeviceProfile& device) {
  const Kernel& kernel = *plan.kernel;
  const Launch& launch = plan.launch;
  const KernelResources resources = kernel.code.resources_for(device.architecture());
  if (auto finding = check_limits(launch, resources.static_shared_bytes, device)) {
    const Launch covering{plan.full_grid, launch.block};
    finding->fix = fix_with_block(check_limits(covering, 0, device) ? ordinary_block(kernel) : launch.block);
    return finding;
  }
  if (const auto refusal = kernel.refuses ? kernel.refuses(launch) : std::nullopt) {
    Finding finding =
        refused(fmt::format("{} cannot run as {} of {}: {}", kernel.name, counted(launch.grid, "block"),
                            dim_text(launch.block), refusal->reason));
    finding.fix = fix_with_block(refusal->block);
    return finding;
  }
  return std::nullopt;
}

}  // namespace warplens
