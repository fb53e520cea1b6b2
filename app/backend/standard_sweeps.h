// The sweeps that one click starts.
#pragma once

#include <string_view>

#include "core/sweep.h"

namespace warplens {

// `chart` is block-size, array-size, grid-size, shapes, grid-block, family, copies or best. The size is the
// experiment's, unless that is too small to keep a GPU busy.
SweepRequest standard_sweep(std::string_view chart, Experiment experiment);
bool is_standard_sweep(std::string_view chart);

}  // namespace warplens
