#include "gui/charts/chart_panel.h"

#include <QMenu>
#include <QToolButton>

#include "gui/multiprocessors/multiprocessors_view.h"
#include "gui/widgets.h"

namespace warplens::gui {
namespace {

struct NamedChart {
  std::string_view name;
  const char* title;
};

// The first few have tabs of their own. The rest take turns in the last tab.
constexpr size_t fixed_tabs = 5;
constexpr std::array<NamedChart, 15> charts{{{"block-size", "Block size"},
                                             {"array-size", "Array size"},
                                             {"copies", "Copy and compute"},
                                             {"occupancy", "Occupancy"},
                                             {"timing", "This run"},
                                             {"history", "History"},
                                             {"model", "Why this time"},
                                             {"best", "Find the best launch"},
                                             {"family", "Kernel family"},
                                             {"grid-size", "Grid size"},
                                             {"shapes", "Block shapes"},
                                             {"grid-block", "Grid and block"},
                                             {"roofline", "Roofline"},
                                             {"methods", "How you time it"},
                                             {"custom", "Your sweep"}}};

}  // namespace

QStringList ChartPanel::chart_names() {
  QStringList names;
  for (const NamedChart& chart : charts) names << qstr(chart.name);
  return names;
}

ChartPanel::ChartPanel(Session& session, Sweeps& sweeps)
    : session_(session),
      sweeps_(sweeps),
      view_(new ChartView(session, sweeps)),
      tabs_(make_tabs("Charts", {})),
      measure_(make_choice("Measure", {"Time", "GB/s", "GFLOP/s", "Speed-up"}, "quiet")),
      occupancy_by_(
          make_choice("Occupancy against", {"By block", "By registers", "By shared memory"}, "quiet")),
      gpu_(make_gpu_choice(session)),
      sweep_button_(make_button(
          "Sweep", [this] { sweep(); }, "quiet")),
      extra_chart_(fixed_tabs) {
  setObjectName("card");
  for (size_t i = 0; i <= fixed_tabs; ++i) tabs_->addTab(charts.at(i).title);
  auto* const more = new QToolButton;
  more->setText("More ▾");
  more->setAccessibleName("More charts");
  more->setProperty("kind", "quiet");
  more->setPopupMode(QToolButton::InstantPopup);
  more->setMenu(new QMenu(more));
  for (const NamedChart& chart : std::span(charts).subspan(fixed_tabs)) {
    more->menu()->addAction(chart.title, this, [this, &chart] {
      show_chart(std::string(chart.name));
      if (chart.name == "best") sweep();
    });
  }
  setLayout(line_up<QVBoxLayout>(
      {new TabRow(line_up<QHBoxLayout>({tabs_, more, nullptr}, 2),
                  line_up<QHBoxLayout>({nullptr, occupancy_by_, gpu_, measure_, sweep_button_}, 2)),
       view_},
      4, {12, 6, 12, 6}));

  connect(tabs_, &QTabBar::currentChanged, this, [this](int tab) {
    show_chart(std::string(charts.at(std::cmp_less(tab, fixed_tabs) ? tab : extra_chart_).name));
  });
  connect(measure_, &QComboBox::currentIndexChanged, this, &ChartPanel::refresh);
  connect(occupancy_by_, &QComboBox::currentIndexChanged, this, &ChartPanel::refresh);
  connect(&session, &Session::result_changed, this, &ChartPanel::refresh);
  refresh();
}

bool ChartPanel::show_chart(const std::string& name) {
  const auto place = static_cast<size_t>(std::ranges::find(charts, name, &NamedChart::name) - charts.begin());
  if (place == charts.size()) return false;
  if (place >= fixed_tabs) tabs_->setTabText(fixed_tabs, charts.at(extra_chart_ = place).title);
  tabs_->setCurrentIndex(static_cast<int>(std::min(place, fixed_tabs)));
  view_->chart = name;
  refresh();
  return true;
}

void ChartPanel::refresh() {
  const std::string& chart = view_->chart;
  const bool on_gpu = session_.result() && session_.result()->device.is_gpu;
  const bool has_copies = view_->sweep_name() == "copies";
  view_->measure = static_cast<Measure>(measure_->currentIndex());
  view_->occupancy_by = static_cast<OccupancyBy>(occupancy_by_->currentIndex());
  measure_->setVisible(!view_->sweep_name().empty() && !has_copies);
  occupancy_by_->setVisible(chart == "occupancy");
  gpu_->setVisible(chart == "occupancy" || chart == "roofline" || chart == "model");
  sweep_button_->setVisible(!view_->sweep_name().empty() && chart != "custom" && (on_gpu || !has_copies));
  sweep_button_->setText(on_gpu ? "Sweep" : "Estimate");
  view_->update();
}

void ChartPanel::sweep() {
  try {
    sweeps_.start(view_->sweep_name());
    view_->update();
  } catch (const InputError& error) {
    emit refused(error.what());
  }
}

}  // namespace warplens::gui
