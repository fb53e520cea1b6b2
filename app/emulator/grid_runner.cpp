#include "emulator/grid_runner.h"

#include <atomic>
#include <cstring>
#include <memory>
#include <mutex>

#include "core/parallel.h"
#include "core/system.h"
#include "emulator/block_runner.h"

namespace warplens::emulator {
namespace {

class GridRunner {
 public:
  GridRunner(GridState& grid, const GridOptions& options, const Control& control)
      : grid_(grid),
        options_(options),
        control_(control),
        count_(options.only_blocks ? options.only_blocks->size() : grid.launch.grid.count()) {}

  std::optional<Finding> run() {
    // Small launches stay on one core, where even racing threads give the same result every time.
    constexpr uint64_t fewest_parallel_threads = 8192;
    grid_.parallel = !options_.one_core && !grid_.program.needs_one_core && core_count() > 1 && count_ > 1 &&
                     count_ * grid_.launch.block_warps() * warp_size >= fewest_parallel_threads;
    if (grid_.parallel) {
      parallel_for(core_count(), 1, [this](uint64_t, uint64_t) { guarded([this] { run_share(); }); });
    } else {
      guarded([this] { run_in_turns(); });
    }
    return stopped_by_;
  }

 private:
  using RunnerPtr = std::unique_ptr<BlockRunner>;

  template <class Work>
  void guarded(Work work) {
    try {
      work();
    } catch (const LaunchStopped& stopped) {
      next_ = count_;
      const std::scoped_lock lock(mutex_);
      if (!stopped_by_ || stopped.finding.evidence[0].thread < stopped_by_->evidence[0].thread)
        stopped_by_ = stopped.finding;
    }
  }

  RunnerPtr make_runner() {
    const std::scoped_lock lock(mutex_);
    return std::make_unique<BlockRunner>(
        grid_, options_.make_observers ? options_.make_observers() : std::vector<Observer*>());
  }

  uint64_t block_at(uint64_t place) const {
    return options_.only_blocks ? (*options_.only_blocks)[place] : place;
  }

  void report(uint64_t place) {
    constexpr double interval_us = 30'000;
    control_.throw_if_cancelled();
    const std::unique_lock lock(mutex_, std::try_to_lock);
    if (!lock || since_report_.microseconds() < interval_us) return;
    since_report_ = {};
    control_.report("Running on the emulator", static_cast<double>(place) / static_cast<double>(count_));
  }

  // Cores that mostly wait for each other, as over the bins of a histogram, are slower than one alone.
  static bool is_crowded(double contended_us, const Stopwatch& watch) {
    constexpr double long_enough_us = 2000;
    return contended_us > long_enough_us &&
           contended_us > watch.microseconds() * std::max(0.5, 1 - 3.0 / core_count());
  }

  void run_share() {
    const RunnerPtr runner = make_runner();
    const uint64_t piece =
        std::clamp<uint64_t>(count_ / core_count() / 16, 1, 2048 / grid_.launch.block_warps());
    const Stopwatch watch;
    std::unique_lock alone(crowd_mutex_, std::defer_lock);
    double contended_us = 0;
    for (uint64_t first = 0; (first = next_.fetch_add(piece)) < count_;) {
      report(first);
      for (uint64_t place = first; place < std::min(count_, first + piece); ++place) {
        control_.throw_if_cancelled();
        runner->start(block_at(place));
        runner->resume(control_);
        if (runner->contended_us() > contended_us && is_crowded(runner->contended_us(), watch))
          crowded_ = true;
        contended_us = runner->contended_us();
        if (crowded_ && !alone) alone.lock();
      }
    }
  }

  // Blocks that wait are set aside while others start, up to as many as a large GPU holds at once.
  void run_in_turns() {
    const uint64_t most_resident = multiprocessors * std::min<uint64_t>(32, 64 / grid_.launch.block_warps());
    std::vector<RunnerPtr> waiting;
    std::vector<RunnerPtr> idle;
    int stuck_rounds = 0;
    for (uint64_t place = 0; place < count_ || !waiting.empty();) {
      bool progress = false;
      const auto take_turn = [&](RunnerPtr runner) {
        const BlockRunner::Status status = runner->resume(control_);
        progress = progress || status != BlockRunner::Status::Stuck;
        (status == BlockRunner::Status::Finished ? idle : waiting).push_back(std::move(runner));
      };
      control_.throw_if_cancelled();
      if (place % 64 == 0) report(place);
      for (RunnerPtr& runner : std::exchange(waiting, {})) take_turn(std::move(runner));
      const size_t wanted =
          progress && !waiting.empty() && !idle.empty() ? 0 : std::max<size_t>(1, waiting.size());
      for (size_t started = 0; started < wanted && place < count_ && waiting.size() < most_resident;
           ++started) {
        if (idle.empty()) idle.push_back(make_runner());
        RunnerPtr runner = std::move(idle.back());
        idle.pop_back();
        runner->start(block_at(place++));
        take_turn(std::move(runner));
        progress = true;
      }
      stuck_rounds = progress ? 0 : stuck_rounds + 1;
      if (stuck_rounds > 2) waiting.front()->stop_as_deadlocked();
    }
  }

  GridState& grid_;
  const GridOptions& options_;
  const Control& control_;
  const uint64_t count_;
  std::atomic<uint64_t> next_ = 0;
  std::mutex mutex_;
  std::atomic<bool> crowded_ = false;
  std::mutex crowd_mutex_;
  Stopwatch since_report_;
  std::optional<Finding> stopped_by_;
};

}  // namespace

std::optional<Finding> run_grid(GridState& grid, const GridOptions& options, const Control& control) {
  return GridRunner(grid, options, control).run();
}

std::vector<std::byte> pack_parameters(const Program& program,
                                       const std::vector<std::vector<std::byte>>& arguments) {
  const FunctionLayout& kernel = program.kernel();
  std::vector<std::byte> packed(program.parameter_bytes);
  for (size_t i = 0; i < std::min<size_t>(arguments.size(), kernel.source->parameter_count); ++i) {
    std::copy_n(arguments[i].begin(), std::min(arguments[i].size(), kernel.source->parameter(i).size),
                packed.begin() + kernel.variable_offsets[kernel.source->result_count + i]);
  }
  return packed;
}

}  // namespace warplens::emulator
