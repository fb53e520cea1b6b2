#include "analysis/observe.h"

#include <cmath>
#include <deque>

#include "analysis/count_observer.h"
#include "analysis/footprint_observer.h"
#include "analysis/race_observer.h"

namespace warplens::analysis {
namespace {

// The observers of one block runner.
struct alignas(128) Team {
  Incidents incidents;
  FaultObserver faults{incidents};
  std::optional<RaceObserver> races;
  std::optional<CountObserver> counts;
  std::optional<FootprintObserver> footprints;
};

void scale_up(Observations& seen, uint64_t blocks) {
  const double factor = static_cast<double>(blocks) / static_cast<double>(seen.blocks_seen);
  const auto scale = [&](uint64_t& count) { count = std::llround(static_cast<double>(count) * factor); };
  scale(seen.working_threads);
  for (auto& [line, counted] : seen.lines) {
    scale(counted.threads);
    for (uint64_t& count : counted.counters.values) scale(count);
  }
}

// With bounds checks alone nobody knows which cells were written, so none may be called uninitialized later.
void assume_written(emulator::GridState& grid) {
  for (size_t number = 0; number < grid.memory.region_count(); ++number) {
    emulator::Region& region = grid.memory.region(number);
    if (!region.freed && !region.initialized.all() && use_of(region, grid).written)
      region.initialized.add(0, region.size, region.size);
  }
}

}  // namespace

Observations observe(emulator::GridState& grid, const Watch& watch, const Control& control) {
  constexpr uint64_t most_groups = 4096;
  const uint64_t blocks = grid.launch.grid.count();
  Observations seen{.blocks_seen = watch.sample ? watch.sample->size() : blocks,
                    .checked = watch.checks == Checks::All,
                    .reads_clock = grid.program.reads_clock};
  seen.sampled = seen.blocks_seen < blocks;
  seen.sums_reals_atomically = std::ranges::any_of(grid.program.sites, [](const emulator::Site& site) {
    return site.access == emulator::AccessKind::Atomic && site.fp32_operations + site.fp64_operations > 0;
  });
  if (watch.counts) {
    seen.footprints.blocks_per_group = ceil_div(blocks, most_groups);
    seen.footprints.groups.resize(ceil_div(blocks, seen.footprints.blocks_per_group));
  }

  GlobalShadows shadows(grid, !seen.sampled);
  std::mutex footprints_mutex;
  std::deque<Team> teams;
  const auto make_observers = [&] {
    Team& team = teams.emplace_back();
    std::vector<emulator::Observer*> observers;
    if (watch.first != nullptr) observers.push_back(watch.first);
    observers.push_back(&team.faults);
    if (seen.checked) observers.push_back(&team.races.emplace(shadows, team.incidents, grid));
    if (watch.counts) observers.push_back(&team.counts.emplace(grid.program));
    if (watch.counts) observers.push_back(&team.footprints.emplace(seen.footprints, footprints_mutex));
    return observers;
  };
  const auto stopped_by =
      emulator::run_grid(grid, {make_observers, watch.sample, watch.first != nullptr}, control);

  Incidents incidents;
  for (Team& team : teams) {
    incidents.merge(team.incidents);
    if (team.races) team.races->finish();
    if (team.counts) team.counts->add_to(seen.lines);
    if (team.footprints) team.footprints->flush();
  }
  seen.findings = explain(incidents, grid.program, grid.launch);
  seen.stopped = stopped_by.has_value();
  // A sample has a small budget, and its blocks may wait for one that was left out.
  const bool cut_short = watch.sample && stopped_by && stopped_by->kind == FindingKind::Hang &&
                         (grid.reached_limit || (seen.sampled && grid.program.needs_one_core));
  if (stopped_by && !cut_short) seen.findings.push_back(*stopped_by);
  seen.written = shadows.finish(watch.wrote);
  if (!seen.checked) assume_written(grid);
  seen.printed = std::move(grid.printed);

  for (const Footprints::Group& group : seen.footprints.groups) seen.working_threads += group.working_threads;
  if (seen.sampled) scale_up(seen, blocks);
  for (const auto& [line, counted] : seen.lines) seen.counters += counted.counters;
  return seen;
}

}  // namespace warplens::analysis
