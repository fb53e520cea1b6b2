// Shadow memory: for every cell, a stamp of its last write and of up to two reads.
#pragma once

#include <oneapi/tbb/spin_mutex.h>

#include <map>
#include <mutex>

#include "analysis/happens_before.h"
#include "core/bit_set.h"
#include "emulator/block_state.h"

namespace warplens::analysis {

// From the low bits up: a hash of the stored value, whether the access is atomic, the thread, the statement,
// and the moment. In global memory the moment is the block and its time; in shared memory it is a time that
// only grows.
struct StampFormat {
  static constexpr uint64_t value_mask = 0xff;
  static constexpr uint64_t has_second_read = 1;  // in place of the hash, in the stamp of a read
  static constexpr uint64_t strong = 0x100;
  static constexpr int thread_shift = 9;
  static constexpr uint64_t thread_mask = uint64_t{1023} << thread_shift;
  static constexpr uint64_t warp_mask = uint64_t{1023 - 31} << thread_shift;
  static constexpr int site_shift = thread_shift + 10;

  StampFormat(const emulator::Program& program, const Launch& launch);

  int moment_shift;
  int time_bits;
};

// All that is needed to tell that a stamp cannot race with the access at hand.
struct Horizon {
  uint64_t floor;  // stamps from here up to `floor + span` lie before the last barrier
  uint64_t span;
  uint64_t own_floor;  // the same for all stamps of this block
  uint64_t own_span;
  uint64_t stamp;  // this access's, for lane 0

  uint64_t stamp_of(uint32_t lane) const { return stamp + (uint64_t{lane} << StampFormat::thread_shift); }
  bool of_this_block(uint64_t earlier) const { return earlier - own_floor <= own_span; }
  bool harmless(uint64_t earlier, uint32_t lane) const {
    const bool own = static_cast<int>(of_this_block(earlier)) &
                     static_cast<int>(((earlier ^ stamp_of(lane)) & StampFormat::thread_mask) == 0);
    return static_cast<int>(earlier == 0) | static_cast<int>(earlier - floor < span) | static_cast<int>(own);
  }
};

// In global memory, sixteen cells share their stamps for as long as only half a warp at a time has accessed
// them, each lane its own cell. The stamps are those of the first lane.
struct RunStamps {
  static constexpr uint32_t cells = warp_size / 2;
  static constexpr uint64_t split = UINT64_MAX;  // in place of `write`, once each cell has stamps of its own

  uint64_t write;
  uint64_t read;
  std::array<uint8_t, cells> hashes;
};

struct Shadow {
  Shadow(const emulator::Region& region, emulator::PointerUse use, Pages::Use density);

  // Gives the cell and its neighbours stamps of their own.
  void split_run(uint64_t cell) const {
    if (runs.size() > 0 && runs.as<RunStamps>()[cell / RunStamps::cells].write != RunStamps::split)
      spread_stamps(cell / RunStamps::cells);
  }
  void spread_stamps(uint64_t run) const;

  uint32_t cell_shift;
  bool may_be_written;  // if not, reads need no stamps
  bool stored_plainly = false;
  uint64_t first_written = UINT64_MAX;
  uint64_t last_written = 0;
  Pages writes;
  Pages reads;
  Pages other_reads;
  Pages runs;
};

// The shadows of global memory, which all cores share.
class GlobalShadows {
 public:
  GlobalShadows(emulator::GridState& grid, bool whole_grid);

  Shadow& of(const emulator::Region& region);
  // Neighbouring cells share a lock.
  static constexpr int lock_shift = 10;
  tbb::spin_mutex& lock_for(uint64_t cell) { return locks_[(cell >> lock_shift) % locks_.size()].mutex; }
  void note_writes(Shadow& shadow, uint64_t first, uint64_t last, bool plainly);

  // Marks what was written as initialized. Returns the written elements of each typed array that had plain
  // stores.
  std::map<std::string, std::shared_ptr<const BitSet>> finish();

  const StampFormat format;
  Releases releases;

 private:
  struct alignas(64) Lock {
    tbb::spin_mutex mutex;
  };

  emulator::GridState& grid_;
  bool whole_grid_;
  std::mutex mutex_;
  std::map<uint32_t, Shadow> shadows_;  // by region
  std::vector<Lock> locks_{256};
};

// What the kernel may do to a region, given the pointers that this launch passes.
emulator::PointerUse use_of(const emulator::Region& region, emulator::GridState& grid);

}  // namespace warplens::analysis
