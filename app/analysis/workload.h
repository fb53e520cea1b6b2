// What a launch asks of a GPU, counted on a sample of its blocks and scaled to the grid.
#pragma once

#include "analysis/instruction_cost.h"
#include "core/control.h"
#include "core/experiment.h"

namespace warplens::analysis {

struct Workload {
  SegmentCost
      work;  // its cycles and round trips are those of a block's slowest warp; the rest is for the whole grid
  double longest_block_cycles = 0;
  double missed_round_trips = 0;  // those of a block's slowest warp that go beyond the L1 cache
  double l1_passes = 0;
  double l2_read_bytes = 0;
  double l2_write_bytes = 0;
  double footprint_bytes = 0;  // distinct memory
  double dram_bytes = 0;       // if none of it is in the cache
  double hottest_line_atomics = 0;
  bool real_atomics = false;
};

// Nothing if the emulator cannot run the sampled blocks to their end.
std::optional<Workload> measure_workload(const Plan& plan, const Control& control);

}  // namespace warplens::analysis
