// The card with the timing charts and their controls.
#pragma once

#include <QFrame>

#include "gui/charts/chart_view.h"

class QComboBox;
class QPushButton;
class QTabBar;

namespace warplens::gui {

class ChartPanel : public QFrame {
  Q_OBJECT

 public:
  ChartPanel(Session& session, Sweeps& sweeps);

  static QStringList chart_names();
  // False if there is no such chart.
  bool show_chart(const std::string& name);
  void sweep();
  ChartView& view() const { return *view_; }

 signals:
  void refused(const QString& why);

 private:
  void refresh();

  Session& session_;
  Sweeps& sweeps_;
  ChartView* view_;
  QTabBar* tabs_;
  QComboBox* measure_;
  QComboBox* occupancy_by_;
  QWidget* gpu_;
  QPushButton* sweep_button_;
  size_t extra_chart_;
};

}  // namespace warplens::gui
