#include "analysis/shadow.h"

#include <algorithm>
#include <bit>
#include <cstring>

namespace warplens::analysis {

namespace {

// The first cell from `cell` on that differs in whether it was written.
uint64_t end_of_stretch(const Shadow& shadow, uint64_t cell, bool written) {
  while (cell <= shadow.last_written) {
    const uint64_t stamp = shadow.runs.as<RunStamps>()[cell / RunStamps::cells].write;
    const bool is_split = stamp == RunStamps::split;
    if (((is_split ? shadow.writes.as<uint64_t>()[cell] : stamp) != 0) != written) break;
    cell = is_split ? cell + 1 : round_up(cell + 1, RunStamps::cells);
  }
  return cell;
}

}  // namespace

StampFormat::StampFormat(const emulator::Program& program, const Launch& launch)
    : moment_shift(site_shift + static_cast<int>(std::bit_width(program.access_sites.size()))),
      time_bits(
          std::clamp(64 - moment_shift - static_cast<int>(std::bit_width(launch.grid.count() - 1)), 2, 26)) {}

Shadow::Shadow(const emulator::Region& region, emulator::PointerUse use, Pages::Use density)
    : cell_shift(std::countr_zero(use.smallest_access)),
      may_be_written(use.written),
      writes(round_up((region.size >> cell_shift) + 1, RunStamps::cells) * sizeof(uint64_t), density),
      reads(writes.size(), density),
      other_reads(writes.size(), Pages::Use::Sparse),
      runs(region.space == ptx::Space::Shared
               ? 0
               : writes.size() / sizeof(uint64_t) / RunStamps::cells * sizeof(RunStamps),
           density) {}

void Shadow::spread_stamps(uint64_t run) const {
  RunStamps& shared = runs.as<RunStamps>()[run];
  for (uint64_t lane = 0; lane < RunStamps::cells; ++lane) {
    const uint64_t thread = lane << StampFormat::thread_shift;
    if (shared.write != 0)
      writes.as<uint64_t>()[run * RunStamps::cells + lane] = (shared.write + thread) | shared.hashes[lane];
    if (shared.read != 0) reads.as<uint64_t>()[run * RunStamps::cells + lane] = shared.read + thread;
  }
  shared.write = RunStamps::split;
}

emulator::PointerUse use_of(const emulator::Region& region, emulator::GridState& grid) {
  emulator::PointerUse use = grid.program.unknown_use;
  for (const auto& [address, through] : grid.program.variable_uses) {
    if (grid.memory.find(address) == &region) use.include(through);
  }
  for (const auto& [offset, through] : grid.program.parameter_uses) {
    uint64_t pointer = 0;
    std::memcpy(&pointer, &grid.parameters[offset], sizeof pointer);
    if (grid.memory.find(pointer) == &region) use.include(through);
  }
  return use;
}

GlobalShadows::GlobalShadows(emulator::GridState& grid, bool whole_grid)
    : format(grid.program, grid.launch), grid_(grid), whole_grid_(whole_grid) {}

Shadow& GlobalShadows::of(const emulator::Region& region) {
  const std::scoped_lock lock(mutex_);
  if (const auto known = shadows_.find(region.number); known != shadows_.end()) return known->second;
  const bool dense = whole_grid_ && grid_.launch.threads() >= region.size / 256;
  return shadows_
      .try_emplace(region.number, region, use_of(region, grid_),
                   dense ? Pages::Use::Dense : Pages::Use::Sparse)
      .first->second;
}

void GlobalShadows::note_writes(Shadow& shadow, uint64_t first, uint64_t last, bool plainly) {
  const std::scoped_lock lock(mutex_);
  shadow.first_written = std::min(shadow.first_written, first);
  shadow.last_written = std::max(shadow.last_written, last);
  shadow.stored_plainly = shadow.stored_plainly || plainly;
}

std::map<std::string, std::shared_ptr<const BitSet>> GlobalShadows::finish() {
  std::map<std::string, std::shared_ptr<const BitSet>> written;
  for (const auto& [number, shadow] : shadows_) {
    emulator::Region& region = grid_.memory.region(number);
    const bool listed = region.element_bytes > 0 && shadow.stored_plainly;
    if (!whole_grid_ || region.freed || shadow.first_written > shadow.last_written ||
        (!listed && region.initialized.all()))
      continue;
    const auto elements = std::make_shared<BitSet>(listed ? region.size / region.element_bytes : 0);
    for (uint64_t at = shadow.first_written; at <= shadow.last_written;) {
      const uint64_t stretch_end = end_of_stretch(shadow, at, true);
      const uint64_t first = at << shadow.cell_shift;
      const uint64_t past = std::min(region.size, stretch_end << shadow.cell_shift);
      region.initialized.add(first, past - first, region.size);
      if (listed)
        elements->set(first / region.element_bytes,
                      ceil_div(past, region.element_bytes) - first / region.element_bytes);
      at = end_of_stretch(shadow, stretch_end, false);
    }
    if (listed) written[region.name] = elements;
  }
  return written;
}

}  // namespace warplens::analysis
