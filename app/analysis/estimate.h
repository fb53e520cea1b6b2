// A small model of a launch's time on a calibrated GPU. docs/estimates.md explains it and gives its error.
#pragma once

#include <string_view>
#include <vector>

#include "core/sweep.h"

namespace warplens::analysis {

// The band that charts draw around an estimate.
constexpr double estimate_error = 0.25;

struct Estimate {
  // The time that one resource would need if nothing else mattered.
  struct Part {
    std::string_view name;
    std::string_view bound;  // "limited by ..."
    double us = 0;
  };

  std::vector<Part> parts;  // the largest first
  double total_us = 0;
};

// Nothing if the device has no calibration, or the emulator cannot run the launch.
std::optional<Estimate> estimate(const Plan& plan, const DeviceProfile& device, const Control& control);
SweepPoint estimate_point(const Plan& plan, const DeviceProfile& device, const Control& control);

// Floating-point operations, counted on a sample of blocks.
double count_flops(Plan plan, const Control& control);

}  // namespace warplens::analysis
