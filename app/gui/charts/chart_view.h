// Whichever timing chart is chosen, for the session's kernel.
#pragma once

#include "gui/charts/chart_painter.h"
#include "gui/charts/run_charts.h"
#include "gui/charts/sweep_chart.h"
#include "gui/figure.h"
#include "gui/model/sweeps.h"

namespace warplens::gui {

// A chart that is given rather than worked out.
class FixedChart : public Figure {
 public:
  explicit FixedChart(ChartSpec chart) : Figure(chart.title), chart_(std::move(chart)) {
    describe(chart_.caption);
  }

 protected:
  void draw(QCPPainter& painter, const QRectF& area) override { painter_.paint(painter, area, chart_); }

 private:
  ChartSpec chart_;
  ChartPainter painter_;
};

class ChartView : public Figure {
 public:
  ChartView(Session& session, Sweeps& sweeps);

  // The sweep that the chart is made from, by name; empty for a chart of single runs.
  std::string sweep_name() const;
  const ChartPainter& painter() const { return main_; }

  std::string chart = "block-size";
  Measure measure = Measure::Time;
  OccupancyBy occupancy_by = OccupancyBy::Block;

 protected:
  void draw(QCPPainter& painter, const QRectF& area) override;
  void clicked(QPointF at) override;
  bool pressed_key(int key) override;
  QString tip_at(QPointF at) override;

 private:
  ChartSpec spec();
  ChartSpec spec_of_sweep();
  void load(int id);

  Session& session_;
  Sweeps& sweeps_;
  ChartPainter main_;
  ChartPainter side_;
};

}  // namespace warplens::gui
