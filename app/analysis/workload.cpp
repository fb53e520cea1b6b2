#include "analysis/workload.h"

#include <cmath>
#include <set>
#include <unordered_map>
#include <unordered_set>

#include "analysis/sandbox.h"
#include "core/system.h"

namespace warplens::analysis {
namespace {

constexpr uint64_t line_bytes = 128;

class WorkloadObserver : public emulator::Observer {
 public:
  explicit WorkloadObserver(const emulator::Program& program) {
    for (const emulator::Segment& segment : program.segments) costs_.push_back(cost_of(program, segment));
  }

  uint64_t blocks() const { return blocks_; }

  void block_started(const emulator::BlockState& /*block*/) override {
    cached_.clear();
    warps_ = {};
  }

  void access(const emulator::BlockState& block, const emulator::Access& access) override {
    const bool atomic = access.site.access == AccessKind::Atomic;
    if (access.region.space != ptx::Space::Global) {
      const double passes = access.region.space == ptx::Space::Shared ? traffic_of(access).actual : 0;
      sum_.l1_passes += atomic ? std::max(passes, most_on_one_cell(access)) : passes;
      return;
    }
    emulator::LaneOffsets sectors = access.offsets;
    for (uint64_t& sector : sectors) sector = (access.region.base + sector) / sector_bytes;
    if (!access.contiguous) std::ranges::sort(sectors);
    const std::span distinct(sectors.begin(), std::unique(sectors.begin(), sectors.end()));
    ArrayUse& use = arrays_[&access.region];
    const bool loads = access.site.access == AccessKind::Load;
    uint64_t last_line = 0;
    bool missed = false;
    for (const uint64_t sector : distinct) {
      const uint64_t line = sector * sector_bytes / line_bytes;
      const bool new_line = std::exchange(last_line, line) != line;
      sum_.l1_passes += new_line ? 1 : 0;
      if (atomic) {
        sum_.real_atomics = access.site.fp32_operations + access.site.fp64_operations > 0;
        Line& tally = atomic_lines_[line];
        if (new_line) tally.turns += most_on_one_cell(access);
        tally.blocks += std::exchange(tally.last_block, block.number) != block.number ? 1 : 0;
      }
      if (!loads) sum_.l2_write_bytes += sector_bytes;
      // The L1 cache is taken to keep all that a block has read.
      if (!cached_.insert(2 * sector + (loads ? 0 : 1)).second) continue;
      (loads ? use.read_bytes : use.written_bytes) += sector_bytes;
      // Memory is read two sectors at a time.
      if (loads && !cached_.contains(2 * (sector ^ 1))) use.fetched_bytes += 2 * sector_bytes;
      missed = missed || loads;
    }
    warps_[access.warp].misses += missed ? 1 : 0;
  }

  void segment_ran(const emulator::BlockState& block, uint32_t segment) override {
    const SegmentCost& cost = costs_[segment];
    const int count = std::popcount(block.active.warps);
    sum_.work.issued += count * cost.issued;
    sum_.work.integer += count * cost.integer;
    sum_.work.fp64 += count * cost.fp64;
    sum_.work.special += count * cost.special;
    sum_.l1_passes += count * cost.shuffles;
    for (const uint32_t number : Bits(block.active.warps)) {
      Warp& warp = warps_[number];
      warp.cycles += cost.cycles;
      warp.round_trips += std::min(std::exchange(warp.misses, 0), cost.round_trips);
    }
  }

  void barrier_passed(const emulator::BlockState& /*block*/) override { warps_.fill(slowest()); }

  void block_finished(const emulator::BlockState& /*block*/) override {
    const Warp warp = slowest();
    sum_.work.cycles += warp.cycles;
    sum_.missed_round_trips += warp.round_trips;
    sum_.longest_block_cycles = std::max(sum_.longest_block_cycles, warp.cycles);
    ++blocks_;
  }

  Workload scaled_to(uint64_t grid_blocks) const {
    const double scale = static_cast<double>(grid_blocks) / static_cast<double>(blocks_);
    Workload all = sum_;
    for (double* const total : {&all.work.issued, &all.work.integer, &all.work.fp64, &all.work.special,
                                &all.l1_passes, &all.l2_write_bytes}) {
      *total *= scale;
    }
    all.work.cycles /= static_cast<double>(blocks_);
    all.missed_round_trips /= static_cast<double>(blocks_);
    for (const auto& [region, use] : arrays_) {
      const auto size = static_cast<double>(region->size);
      const double read = std::min(size, use.fetched_bytes * scale);
      const double written = std::min(size, use.written_bytes * scale);
      all.l2_read_bytes += use.read_bytes * scale;
      all.footprint_bytes += std::max(read, written);
      all.dram_bytes += read + written;
    }
    for (const auto& [line, tally] : atomic_lines_) {
      const bool common = tally.blocks > 1 && 2 * tally.blocks > blocks_;
      all.hottest_line_atomics = std::max(all.hottest_line_atomics, tally.turns * (common ? scale : 1));
    }
    return all;
  }

 private:
  struct Warp {
    double cycles = 0;
    double round_trips = 0;
    double misses = 0;
  };
  struct ArrayUse {
    double read_bytes = 0;
    double fetched_bytes = 0;
    double written_bytes = 0;
  };
  struct Line {
    double turns = 0;
    uint64_t blocks = 0;
    uint64_t last_block = UINT64_MAX;
  };

  // The assembler joins a warp's integer atomics on one cell into a single one.
  static double most_on_one_cell(const emulator::Access& access) {
    std::map<uint64_t, int> counts;
    int most = 0;
    for (const uint32_t lane : Bits(access.lanes)) most = std::max(most, ++counts[access.offsets[lane]]);
    const bool is_real = access.site.fp32_operations + access.site.fp64_operations > 0;
    return !is_real && (counts.size() == 1 || access.region.space == ptx::Space::Shared) ? 1 : most;
  }

  Warp slowest() const {
    return {std::ranges::max(warps_, {}, &Warp::cycles).cycles,
            std::ranges::max(warps_, {}, &Warp::round_trips).round_trips};
  }

  std::vector<SegmentCost> costs_;
  Workload sum_;
  uint64_t blocks_ = 0;
  std::array<Warp, most_block_warps> warps_;
  std::unordered_set<uint64_t> cached_;
  std::map<const emulator::Region*, ArrayUse> arrays_;
  std::unordered_map<uint64_t, Line> atomic_lines_;
};

}  // namespace

std::optional<Workload> measure_workload(const Plan& plan, const Control& control) {
  constexpr double instruction_budget = 150'000;
  constexpr uint64_t most_blocks = 48;
  Sandbox sandbox(plan, emulator::Purpose::Run);
  const uint64_t blocks = plan.launch.grid.count();
  WorkloadObserver probe(sandbox.program());
  if (!sandbox.trace({blocks / 2}, probe, control)) return std::nullopt;
  const Workload one = probe.scaled_to(1);
  const auto count =
      std::min({blocks, most_blocks,
                static_cast<uint64_t>(instruction_budget / (1 + one.work.issued + 8 * one.l1_passes))});
  if (count < 2) return probe.scaled_to(blocks);

  WorkloadObserver observer(sandbox.program());
  if (!sandbox.trace(spread_blocks(blocks, count), observer, control)) return std::nullopt;
  return observer.scaled_to(blocks);
}

}  // namespace warplens::analysis
