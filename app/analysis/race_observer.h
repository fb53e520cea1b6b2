// Finds races, and reads of memory that nothing has written, by comparing each access with the shadow's
// stamps.
#pragma once

#include "analysis/incidents.h"
#include "analysis/shadow.h"

namespace warplens::analysis {

class RaceObserver : public emulator::Observer {
 public:
  RaceObserver(GlobalShadows& globals, Incidents& incidents, const emulator::GridState& grid);

  void block_started(const emulator::BlockState& block) override;
  void access(const emulator::BlockState& block, const emulator::Access& access) override;
  void barrier_passed(const emulator::BlockState& /*block*/) override { order_.pass_barrier(); }
  void warp_synchronized(const emulator::BlockState& /*block*/, uint32_t warp, uint32_t lanes) override {
    order_.synchronize_warp(warp, lanes);
  }
  void fenced(const emulator::BlockState& /*block*/) override { fenced_ = true; }
  // Call once the launch is over.
  void finish();

 private:
  struct Check;
  struct Known {
    Shadow* shadow = nullptr;
    uint64_t first_written = UINT64_MAX;
    uint64_t last_written = 0;
    bool stored_plainly = false;
  };

  Known& known(const emulator::Region& region);
  void check_lanes(const Check& check);
  void read(const Check& check, uint32_t lane, uint64_t cell);
  void write(const Check& check, uint32_t lane, uint64_t cell);
  void compare(const Check& check, uint32_t lane, uint64_t cell, uint64_t earlier);
  void signal(const emulator::BlockState& block, const emulator::Access& access, bool acquiring);

  GlobalShadows& globals_;
  Incidents& incidents_;
  HappensBefore order_;
  std::vector<Known> global_;  // by region
  std::vector<Shadow> shared_;
  uint64_t shared_epoch_ = 0;  // stamps in shared memory up to this moment are an earlier block's
  bool fenced_ = false;
};

}  // namespace warplens::analysis
