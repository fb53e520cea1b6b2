// One warp's memory requests, and the lanes that are active in its block over time.
#include "analysis/tracers.h"

namespace warplens::analysis {
namespace {

class WarpTracer : public emulator::Observer {
 public:
  WarpTracer(const Sandbox& sandbox, WarpTrace& trace) : sandbox_(sandbox), trace_(trace) {}

  void access(const emulator::BlockState& /*block*/, const emulator::Access& access) override {
    // The first few requests of a statement show its pattern, however long its loop runs.
    constexpr uint32_t most_for_a_statement = 16;
    const auto array = sandbox_.number_of(&access.region);
    if (access.warp != trace_.warp || !array || access.region.space == ptx::Space::Const ||
        ++counts_[&access.site] > most_for_a_statement)
      return;
    const emulator::Site& site = access.site;
    trace_.requests.push_back({site.where.line, site.statement->ptx_line, site.access, *array, access.lanes,
                               site.bytes, access.region.bank_offset, access.offsets, traffic_of(access)});
  }

  void segment_ran(const emulator::BlockState& block, uint32_t segment) override {
    constexpr size_t most_activity = 400;
    const emulator::Segment& code = block.program.segments[segment];
    auto& activity = trace_.activity;
    for (uint32_t site = code.first_site; site < code.end_site && !full_; ++site) {
      const int line = block.program.sites[site].where.line;
      const bool goes_on = !activity.empty() && (activity.back().line == line || line == 0) &&
                           activity.back().threads == block.active && !activity.back().passes_barrier;
      full_ = !goes_on && activity.size() == most_activity;
      if (!goes_on && !full_) activity.push_back({line, 0, block.active});
      if (!full_) ++activity.back().instructions;
    }
  }

  void barrier_passed(const emulator::BlockState& /*block*/) override {
    if (!full_ && !trace_.activity.empty()) trace_.activity.back().passes_barrier = true;
  }

  bool full() const { return full_; }

 private:
  const Sandbox& sandbox_;
  WarpTrace& trace_;
  std::map<const emulator::Site*, uint32_t> counts_;
  bool full_ = false;
};

}  // namespace

WarpTrace trace_warp(Sandbox& sandbox, uint64_t block, uint32_t warp, const Control& control) {
  WarpTrace trace{.block = block, .warp = warp, .arrays = sandbox.arrays()};
  WarpTracer tracer(sandbox, trace);
  trace.complete = sandbox.trace({block}, tracer, control) && !tracer.full();
  return trace;
}

}  // namespace warplens::analysis
