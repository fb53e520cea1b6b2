#include "core/kernel.h"

#include <algorithm>
#include <bit>
#include <cstdlib>

#include "core/text.h"

namespace warplens {
namespace {

std::optional<Refusal> unless_one_dimensional(const Launch& launch) {
  if (launch.rank() == 1) return std::nullopt;
  return Refusal{
      "it numbers its threads along x only, so threads that differ in y or z would repeat each other's work.",
      Dim3{launch.block_threads()}};
}

}  // namespace

KernelResources KernelCode::resources_for(int architecture) const {
  // A saved file may hold any int, so the difference needs more bits.
  const auto distance = [&](const KernelResources& each) {
    return std::abs(int64_t{each.architecture} - architecture);
  };
  const auto nearest = std::ranges::min_element(resources, {}, distance);
  return nearest == resources.end() ? KernelResources{} : *nearest;
}

const SheetLaunch& Kernel::usual_launch() const {
  static const SheetLaunch undescribed{.block = {"32"}, .grid = {"1"}};
  return sheet.launches.empty() ? undescribed : sheet.entry(first_entry);
}

uint64_t Kernel::default_n() const {
  return main_value(sheet, sheet.settle()).value_or(1);
}

uint64_t Kernel::timing_n() const {
  const SheetSize* const size = sheet.main_size();
  return size != nullptr && size->timing ? static_cast<uint64_t>(*size->timing) : default_n();
}

Dim3 Kernel::default_block() const {
  Settings settings = sheet.settle(defines);
  settings.insert({{"turn", int64_t{0}}, {"round", int64_t{0}}});
  return dim_at(usual_launch().line_of("block"), usual_launch().block, settings);
}

std::optional<Refusal> Kernel::refusal_of(const Launch& launch) const {
  const SheetLaunch& usual = usual_launch();
  const auto refuse = [&](const std::string& rule, Dim3 working_block) {
    const std::string cause = usual.block_reason.empty() ? "" : usual.block_reason + ", so ";
    return Refusal{fmt::format("{}the block must be {}.", cause, rule), working_block};
  };

  const Dim3 block = launch.block;
  switch (usual.block_rule) {
    case BlockRule::Any: return std::nullopt;
    case BlockRule::OneDimensional: return unless_one_dimensional(launch);
    case BlockRule::PowerOfTwo:
      if (launch.rank() > 1 || std::has_single_bit(block.x)) return unless_one_dimensional(launch);
      return refuse("a power of two", Dim3{std::bit_ceil(std::min(block.x, 1024U))});
    case BlockRule::WholeWarps:
      if (launch.rank() > 1 || block.x % warp_size == 0) return unless_one_dimensional(launch);
      return refuse("a multiple of 32", Dim3{static_cast<uint32_t>(round_up(block.x, warp_size))});
    case BlockRule::Square:
      if (block.x == block.y && launch.rank() < 3) return std::nullopt;
      return refuse("square", {16, 16});
    case BlockRule::Fixed: break;
  }
  const bool has_spare_layers = launch.grid.z > 1 && rank() < 3;
  if (block == default_block() && !has_spare_layers) return std::nullopt;
  return refuse(dim_text(default_block()) + (has_spare_layers ? ", in a flat grid" : ""), default_block());
}

}  // namespace warplens
