// A sweep as the chart that suits what was varied in it.
#pragma once

#include "core/sweep.h"
#include "gui/charts/chart_spec.h"

namespace warplens::gui {

enum class Measure : uint8_t { Time, Bandwidth, Flops, SpeedUp };

struct SweepView {
  Measure measure = Measure::Time;
  std::optional<Dim3> own_block;
  const Sweep* baseline = nullptr;
};

// A point's id is its place in the sweep.
ChartSpec sweep_chart(const Sweep& sweep, const SweepView& view);

Series::Style style_of(TimeSource source);

}  // namespace warplens::gui
