// Carries out plans on one device. Arrays stay there between calls, so the same inputs are made and copied
// once.
#pragma once

#include "core/result.h"

namespace warplens {

enum class Depth : uint8_t {
  Observe,  // one launch and its arrays, with no timing beyond it
  Point,    // the kernel's time and whether its result is right
  Run,      // also the host's phases and a summary of each array
  Compare,  // also pinned copies, a plain CPU loop and other ways of timing
};

class Runner {
 public:
  Runner() = default;
  Runner(const Runner&) = delete;
  Runner& operator=(const Runner&) = delete;
  virtual ~Runner() = default;

  // All of these throw InputError, DeviceError or Cancelled.
  virtual const DeviceInfo& info(const Control& control) = 0;
  virtual Measurement measure(const Plan& plan, Depth depth, const Control& control) = 0;
  // Cells after one launch of the plan, which runs again if the device has moved on to another.
  virtual Cells read(const Plan& plan, const Slice& slice, const Control& control) = 0;
};

}  // namespace warplens
