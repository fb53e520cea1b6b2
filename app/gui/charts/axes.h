// Ranges, ticks and the look of a chart's axes.
#pragma once

#include "gui/charts/chart_spec.h"

class QCPAxis;

namespace warplens::gui {

// `length` is the axis's in pixels, and `values` are all that must fit on it.
void set_up_axis(QCPAxis& target, const Axis& axis, const std::vector<double>& values, double length,
                 double headroom);
void set_up_categories(QCPAxis& target, const Axis& axis);

}  // namespace warplens::gui
