#include "emulator/block_runner.h"

#include <fmt/core.h>

#include <algorithm>
#include <string_view>

#include "core/text.h"
#include "emulator/calls.h"

namespace warplens::emulator {

// The most turns after which an endless loop is seen to repeat itself.
constexpr uint64_t longest_period = 16;

BlockRunner::BlockRunner(GridState& grid, std::vector<Observer*> observers)
    : state_(grid, std::move(observers)), whole_block_(ThreadSet::first(grid.launch.block_threads())) {
  for (const auto& [target, bits] : state_.program.constants) {
    for (uint32_t lane = 0; lane < warp_size; ++lane) state_.write(target, lane, bits);
  }
  activate(ThreadSet::first(warp_size));
  run_all(state_.program.launch_prologue);
  activate(whole_block_);
  run_all(state_.program.thread_prologue);
}

template <Isa Set>
void BlockRunner::activate(const ThreadSet& threads) {
  state_.active = threads;
  alignas(64) Lanes<uint32_t> full;
  for (uint32_t warp = 0; warp < most_block_warps; ++warp)
    full[warp] = to_stored(threads.masks[warp] == all_lanes);
  state_.full_warps = lanes_where<Set>(full.data());
}

void BlockRunner::run_all(const std::vector<Instruction>& instructions) {
  for (const Instruction& instruction : instructions) instruction.run(instruction, state_);
}

void BlockRunner::start(uint64_t number) {
  state_.number = number;
  state_.index = state_.grid.launch.grid.index_of(number);
  state_.instructions = 0;
  state_.live = whole_block_;
  state_.active.masks[0] = all_lanes;
  state_.active.warps = state_.full_warps = 1;
  run_all(state_.program.block_prologue);
  for (ThreadStack& stack : state_.stacks) {
    stack.frame = 0;
    stack.top = state_.program.kernel().frame_bytes;
    stack.saved.clear();
  }
  // What an earlier block left behind would make results depend on the number of cores.
  std::ranges::fill(state_.shared_memory.bytes(), unset_byte);
  if (!state_.meeting.due.empty()) state_.meeting.due = {};
  if (state_.program.synchronizes) state_.counted_barriers = {};
  loop_turns_ = 0;
  ready_.push_back({state_.program.kernel().entry, whole_block_});
  for (Observer* observer : state_.observers) observer->block_started(state_);
}

void BlockRunner::join(Paths& paths, uint32_t segment, const ThreadSet& threads) {
  if (threads.empty()) return;
  auto place = paths.end();
  while (place != paths.begin() && (place - 1)->segment < segment) --place;
  if (place != paths.begin() && (place - 1)->segment == segment) {
    (place - 1)->threads.add(threads);
  } else {
    paths.insert(place, {segment, threads});
  }
}

// Sets of threads are wide, so scheduling gains from vector code too.
struct BlockRunner::Resume {
  template <Isa Set>
  static Status run(BlockRunner& runner, const Control& control) {
    return runner.run_paths<Set>(control);
  }
};

BlockRunner::Status BlockRunner::resume(const Control& control) {
  static const auto fastest = vectorized<Resume>();
  return fastest(*this, control);
}

template <Isa Set>
BlockRunner::Status BlockRunner::run_paths(const Control& control) {
  constexpr int turns_before_other_blocks = 256;
  for (int turns = 0;;) {
    while (!ready_.empty()) {
      activate<Set>(ready_.back().threads);
      const uint32_t at = ready_.back().segment;
      ready_.pop_back();
      run_path(at, control);
    }
    if (!yielded_.empty()) {
      ready_.swap(yielded_);
      const uint64_t now = digest();
      const bool stuck = std::exchange(yield_digest_, now) == now;
      if (stuck && at_warp_sync_.empty()) return turns == 0 ? Status::Stuck : Status::Waiting;
      if (!stuck && ++turns == turns_before_other_blocks) return Status::Waiting;
      if (!stuck) continue;
    }
    if (!at_warp_sync_.empty()) {
      release_warp_syncs();
    } else if (!at_barrier_.empty()) {
      release_barrier();
    } else {
      for (Observer* observer : state_.observers) observer->block_finished(state_);
      return Status::Finished;
    }
  }
}

void BlockRunner::run_path(uint32_t at, const Control& control) {
  ThreadSet& active = state_.active;
  for (;;) {
    const Segment& segment = state_.program.segments[at];
    if (!at_warp_sync_.empty()) {
      if (const auto parked = std::ranges::find(at_warp_sync_, at, &Path::segment);
          parked != at_warp_sync_.end()) {
        parked->threads.add(active);
        activate(parked->threads);
        at_warp_sync_.erase(parked);
      }
    }
    if (!at_barrier_.empty()) note_stores_past_barrier(segment);
    run_all(segment.instructions);
    state_.instructions += uint64_t{segment.end_site - segment.first_site} * std::popcount(active.warps);
    for (Observer* observer : state_.observers) observer->segment_ran(state_, at);

    uint32_t next = segment.next;
    switch (segment.ending) {
      case Ending::Jump: break;
      case Ending::Call: next = segment.taken; break;
      case Ending::Branch:
        if (state_.taken.empty()) break;
        if (state_.taken.warps == active.warps && state_.split_warps == 0) {
          next = segment.taken;
        } else {
          drop_taken();
          join(ready_, segment.taken, state_.taken);
        }
        break;
      case Ending::Loop:
        if (++loop_turns_ >= 256 && loop_turns_ % 256 <= longest_period) watch_loop(segment, control);
        // Threads that poll step aside now and then for those that they wait for.
        if (segment.polls && loop_turns_ % 8 == 0) return join(yielded_, next, active);
        break;
      case Ending::WarpSync:
        if (state_.taken.empty()) break;
        join(at_warp_sync_, at, state_.taken);
        drop_taken();
        if (active.empty()) return;
        break;
      case Ending::Barrier:
        if (!ready_.empty() || !yielded_.empty() || !at_warp_sync_.empty() || !at_barrier_.empty())
          return join(at_barrier_, at, active);
        // Nobody else is left to wait for.
        pass_barrier();
        break;
      case Ending::Return:
        for (const auto& [continuation, threads] : return_from_call(state_))
          join(ready_, continuation, threads);
        return;
      case Ending::Exit: return state_.live.remove(active);
    }
    if (!ready_.empty() && ready_.back().segment <= next) return join(ready_, next, active);
    at = next;
  }
}

void BlockRunner::drop_taken() {
  for (uint32_t warp = 0; warp < most_block_warps; ++warp)
    state_.active.masks[warp] &= ~state_.taken.masks[warp];
  state_.active.warps &= ~state_.taken.warps | state_.split_warps;
  state_.full_warps &= ~state_.taken.warps;
}

// A loop is endless if the block's whole state comes back. Comparing states is slow, so it is done ever more
// rarely.
[[gnu::noinline]] void BlockRunner::watch_loop(const Segment& latch, const Control& control) {
  constexpr uint64_t first_suspicion = 1U << 14;
  const auto stop = [&](std::string_view what) {
    const uint32_t thread = state_.active.lowest();
    state_.stop(FindingKind::Hang, latch.ending_site, thread,
                fmt::format("{} {} Check that the loop's condition can become false for every thread.",
                            capitalized(thread_text({state_.number, thread}, state_.grid.launch)), what));
  };
  if (loop_turns_ % 256 == 0) {
    control.throw_if_cancelled();
    if (state_.instructions > state_.grid.instruction_limit) {
      state_.grid.reached_limit = true;
      stop(fmt::format(
          "is still in this loop after its block ran {} warp instructions, which is the emulator's limit.",
          grouped(state_.grid.instruction_limit)));
    }
  }
  const uint64_t since = loop_turns_ - std::bit_floor(loop_turns_);
  if (loop_turns_ < first_suspicion || since > longest_period || latch.polls || state_.program.reads_clock)
    return;
  const uint64_t now = digest() + state_.stores + latch.next;
  if (since == 0) {
    loop_digest_ = now;
  } else if (now == loop_digest_) {
    stop("never leaves this loop: nothing changes from one turn to the next.");
  }
}

// Leaving before a barrier is allowed. Going on to work that comes after it, while others wait, is not.
void BlockRunner::note_stores_past_barrier(const Segment& segment) {
  const Segment& barrier = state_.program.segments[at_barrier_.back().segment];
  if (barrier.function == segment.function &&
      segment.last_store_line > state_.program.sites[barrier.ending_site].where.line) {
    past_barrier_.add(state_.active);
  }
}

// The lanes that these wait for have exited, or wait at another statement.
[[gnu::noinline]] void BlockRunner::release_warp_syncs() {
  Meeting& meeting = state_.meeting;
  meeting.members = {};
  meeting.values.resize(size_t{most_block_warps} * warp_size);
  for (const Path& path : at_warp_sync_) {
    const Segment& segment = state_.program.segments[path.segment];
    const Instruction& wait = segment.instructions.back();
    path.threads.for_each([&](uint32_t thread) {
      meeting.values[thread] = state_.read({wait.rows[1], static_cast<uint32_t>(wait.immediate)}, thread);
    });
    meeting.members.add(path.threads);
    join(ready_, segment.next, path.threads);
  }
  meeting.due = meeting.members;
  at_warp_sync_.clear();
}

void BlockRunner::release_barrier() {
  const Program& program = state_.program;
  const Path& first = at_barrier_.back();
  const Segment& barrier = program.segments[first.segment];
  if (barrier.aligned && (at_barrier_.size() > 1 || !past_barrier_.empty())) {
    ThreadSet missing = state_.live;
    missing.add(past_barrier_);
    missing.remove(first.threads);
    for (Observer* observer : state_.fault_observers) {
      if (!missing.empty())
        observer->barrier_missed(state_, program.sites[barrier.ending_site], first.threads, missing);
    }
  }
  past_barrier_ = {};
  for (const Path& path : at_barrier_) join(ready_, program.segments[path.segment].next, path.threads);
  at_barrier_.clear();
  pass_barrier();
}

void BlockRunner::pass_barrier() {
  state_.finished_vote = std::exchange(state_.gathering_vote, {});
  for (Observer* observer : state_.observers) observer->barrier_passed(state_);
}

uint64_t BlockRunner::digest() const {
  const auto hash = [](std::span<const std::byte> bytes) {
    return std::hash<std::string_view>()({reinterpret_cast<const char*>(bytes.data()), bytes.size()});
  };
  return hash(state_.register_file.bytes()) + 3 * hash(state_.shared_memory.bytes()) +
         5 * hash(std::as_bytes(std::span(ready_))) + state_.number;
}

void BlockRunner::stop_as_deadlocked() const {
  const Path& path = ready_.back();
  const uint32_t thread = path.threads.lowest();
  state_.stop(
      FindingKind::Hang, state_.program.segments[path.segment].ending_site, thread,
      fmt::format("{} waits here for a value that no running thread will write. A block cannot wait for "
                  "one that has not started, and a lock must be released on every path.",
                  capitalized(thread_text({state_.number, thread}, state_.grid.launch))));
}

}  // namespace warplens::emulator
