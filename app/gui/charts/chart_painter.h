// Draws a ChartSpec with QCustomPlot, and letters it so that nothing overlaps.
#pragma once

#include <memory>

#include "gui/charts/chart_spec.h"
#include "gui/paint.h"

class QCustomPlot;
class QCPPainter;

namespace warplens::gui {

class ChartPainter {
 public:
  ChartPainter();
  ChartPainter(const ChartPainter&) = delete;
  ChartPainter& operator=(const ChartPainter&) = delete;
  ~ChartPainter();

  void paint(QCPPainter& painter, const QRectF& area, ChartSpec chart);
  const ChartSpec& chart() const { return chart_; }
  const ChartPoint* point_near(QPointF at) const;
  QPointF place_of(const ChartPoint& point) const;

 private:
  std::vector<LegendItem> legend(QCPPainter& painter) const;
  double draw_heading(QPainter& painter, const QRectF& area) const;
  void plot_lines(QSizeF size);
  void plot_bars(QSizeF size);
  void plot_heat();
  QPointF pixel_of(double x, double y) const;
  void letter_lines(QPainter& painter, const QRectF& inside);
  void letter_bars(QPainter& painter, const QRectF& inside);
  void letter_heat(QPainter& painter);
  void place_label(QPainter& painter, const QRectF& inside, const std::vector<QPointF>& centres,
                   const QString& text, const Lettering& lettering);

  std::unique_ptr<QCustomPlot> plot_;
  ChartSpec chart_;
  QPointF origin_;
  std::vector<std::pair<QRectF, const ChartPoint*>> targets_;
  std::vector<QRectF> occupied_;
  std::pair<double, double> heat_range_;
};

}  // namespace warplens::gui
