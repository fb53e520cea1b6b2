#include "gui/arrays/arrays_view.h"

#include <qcustomplot.h>

#include <QToolTip>

#include "backend/report.h"
#include "core/numbers.h"
#include "core/text.h"
#include "gui/widgets.h"

namespace warplens::gui {
namespace {

constexpr double row_height = 23;

}  // namespace

ArraysView::ArraysView(Session& session) : View("Arrays", session), matrices_(session) {}

size_t ArraysView::array_number() const {
  const auto& arrays = plan().arrays;
  auto found = std::ranges::find(arrays, chosen_, &ArraySpec::name);
  if (found == arrays.end()) found = std::ranges::find_if(arrays, &ArraySpec::writable);
  return found == arrays.end() ? 0 : found - arrays.begin();
}

std::optional<int64_t> ArraysView::selected_index() const {
  const auto& cell = session().selection().cell;
  return cell && cell->array == shown_array().name ? std::optional(cell->index) : std::nullopt;
}

QWidget* ArraysView::make_controls() {
  QComboBox* const arrays = make_choice("Array", {}, "quiet");
  QPushButton* const form = make_button(
      "Table",
      [this] {
        as_table_ = !as_table_;
        emit session().changed();
      },
      "quiet");
  QPushButton* const mismatch = make_button(
      "Next wrong cell", [this] { go_to_next_mismatch(); }, "quiet");
  QLineEdit* const index = make_field("Go to index", "Go to index");
  set_kind(index, "jump");
  connect(arrays, &QComboBox::textActivated, this, [this](const QString& name) {
    chosen_ = name.toStdString();
    emit session().changed();
  });
  connect(&session(), &Session::changed, arrays, [=, this] {
    if (!has_result() || plan().arrays.empty()) return;
    QStringList names;
    for (const ArraySpec& array : plan().arrays) names << qstr(array.name);
    if (arrays->property("names") != names) {
      arrays->setProperty("names", names);
      arrays->clear();
      arrays->addItems(names);
    }
    arrays->setCurrentIndex(static_cast<int>(array_number()));
    mismatch->setVisible(result().check == Check::Mismatch);
    form->setVisible(shown_array().rank() > 1);
    form->setText(as_table_ ? "Matrix" : "Table");
  });
  connect(index, &QLineEdit::returnPressed, this, [this, index] {
    try {
      if (!has_result() || plan().arrays.empty()) return;
      const uint64_t wanted = parse_count(index->text().toStdString(), "The index");
      if (wanted >= shown_array().count())
        throw InputError("{} has {}, numbered from 0.", shown_array().name,
                         counted(shown_array().count(), "cell"));
      go_to(static_cast<int64_t>(wanted));
    } catch (const InputError& error) {
      QToolTip::showText(index->mapToGlobal(QPoint()), Qt::convertFromPlainText(error.what()), index);
    }
  });
  return make_frame("", line_up<QHBoxLayout>({mismatch, form, arrays, index}, 4));
}

void ArraysView::go_to(int64_t index) {
  if (index < 0 || std::cmp_greater_equal(index, shown_array().count())) return;
  const auto row = static_cast<double>(index);
  if (row < first_row_ || row >= first_row_ + std::floor(rows_.height() / row_height))
    first_row_ = row - std::floor(rows_.height() / row_height / 2);
  matrices_.reveal(analysis::position_of(shown_array(), index));
  session().select_cell({shown_array().name, index}, false);
}

void ArraysView::go_to_next_mismatch() {
  constexpr int64_t nearby = 1024;
  if (!has_result()) return;
  const auto is_wrong = [](const auto& entry) { return entry.second.mismatches > 0; };
  const auto wrong = std::ranges::find_if(result().arrays, is_wrong);
  if (wrong == result().arrays.end()) return;
  if (result().arrays.at(shown_array().name).mismatches == 0) chosen_ = wrong->first;
  const int64_t from = selected_index().value_or(-1) + 1;
  for (int64_t index = from; index < from + nearby && std::cmp_less(index, shown_array().count()); ++index) {
    if (session().inspection().expected_value(array_number(), index)) return go_to(index);
  }
  const auto& marks = result().arrays.at(shown_array().name).mismatch_marks;
  const auto next = std::ranges::lower_bound(marks, static_cast<uint64_t>(from));
  go_to(static_cast<int64_t>(next != marks.end() ? *next : marks.front()));
}

QString ArraysView::summary() {
  const ArraySpec& array = shown_array();
  std::string text = fmt::format("{} {}[{}]", c_name_of(array.type), array.name, shape_text(array.shape));
  const auto found = result().arrays.find(array.name);
  if (found == result().arrays.end()) return qstr(text);
  const ArraySummary& after = found->second;
  if (array.type == ScalarType::Char) text += " = \"" + text_of(after.head).substr(0, 80) + '"';
  if (after.mismatches > 0) text += fmt::format(" · {} wrong", counted(after.mismatches, "cell"));
  if (after.checked > 0 && after.checked < array.count())
    text += fmt::format(" · {} checked", counted(after.checked, "cell"));
  return qstr(text);
}

void ArraysView::draw_result(QCPPainter& painter, const QRectF& area) {
  if (plan().arrays.empty()) return draw_notice(painter, area, "This kernel takes no arrays.");
  const QRectF body = area.adjusted(0, 30, 0, 0);
  if (as_matrix()) {
    draw_matrices(painter, body, area.adjusted(-20, -20, 20, 40));
  } else {
    const double table_width =
        std::min(area.width() * 0.5, result().check == Check::Mismatch ? 440.0 : 350.0);
    draw_table(painter, {body.topLeft(), QSizeF(table_width, body.height())});
    chart_.paint(painter, body.adjusted(table_width + 16, 0, 0, 0), plot());
  }
  const QString heading = summary();
  draw_text(painter, {area.topLeft(), QSizeF(area.width(), 26)}, heading, {Face::Code, 15});
  describe(heading);
}

void ArraysView::draw_matrices(QPainter& painter, const QRectF& area, const QRectF& whole) {
  using enum LegendItem::Mark;
  const ArraySpec& array = shown_array();
  const size_t number = array_number();
  std::vector<MatrixPanels::Panel> panels;
  for (size_t other = 0; other < plan().arrays.size() && array.role == Role::Output && panels.size() < 2;
       ++other) {
    if (plan().arrays[other].role == Role::Input && plan().arrays[other].rank() > 1)
      panels.push_back({other, false, qstr(plan().arrays[other].name)});
  }
  if (array.role != Role::Output)
    panels.push_back({number, false, qstr(array.name) + (array.writable() ? " before" : "")});
  if (array.writable()) panels.push_back({number, true, qstr(array.name) + " after"});
  const auto [lowest, highest] = value_range(result(), number);
  std::vector<LegendItem> legend{
      {Ramp, {}, qstr(fmt::format("{} to {} in {}", significant(lowest), significant(highest), array.name))}};
  if (is_picture(plan(), number)) legend = {{None, {}, "Shown as a picture, from 0 to 255"}};
  if (has_kind(result().findings, FindingKind::Unwritten))
    legend.push_back({Hatched, theme().warning, "never written"});
  if (result().check == Check::Mismatch) legend.push_back({Crossed, {}, "wrong"});
  const double footer = legend_height(legend, area.width());

  matrices_.arrange(std::move(panels), area.adjusted(0, 0, 0, -footer));
  for (const MatrixPanels::Panel& panel : matrices_.panels()) {
    painter.save();
    painter.setClipRect(panel.area, Qt::IntersectClip);
    matrices_.draw_values(painter, panel, {});
    const auto summary = result().arrays.find(array.name);
    if (panel.after && panel.pitch < 8 && summary != result().arrays.end()) {
      for (const uint64_t index : summary->second.mismatch_marks) {
        const QRectF mark(
            panel.box_of(analysis::position_of(array, static_cast<int64_t>(index))).center() - QPointF(2, 2),
            QSizeF(4, 4));
        if (panel.area.contains(mark)) painter.fillRect(mark, theme().bad);
      }
    }
    if (const auto index = panel.array == number ? selected_index() : std::nullopt) {
      draw_box(painter, panel.box_of(analysis::position_of(array, *index)), Qt::transparent,
               {theme().selected, 3}, 2);
    }
    painter.restore();
  }
  matrices_.draw_frames(painter, whole);
  draw_legend(painter, {area.left(), area.bottom() - footer, area.width(), footer}, legend);
}

void ArraysView::draw_table(QPainter& painter, const QRectF& area) {
  const ArraySpec& array = shown_array();
  const size_t number = array_number();
  QStringList headings{"index", "before", session().selection().step ? "now" : "after"};
  if (result().check == Check::Mismatch) headings << "should be";
  const double width = (area.width() - 12) / static_cast<double>(headings.size());
  const auto cell = [&](double y, qsizetype column, const QString& text, const Lettering& lettering) {
    draw_text(painter, {area.left() + static_cast<double>(column) * width, y, width - 8, row_height}, text,
              lettering, Qt::AlignRight);
  };
  for (qsizetype column = 0; column < headings.size(); ++column)
    cell(area.top(), column, headings[column], muted());
  rows_ = area.adjusted(0, row_height, -12, 0);
  const double shown = std::floor(rows_.height() / row_height);
  const auto count = static_cast<double>(array.count());
  first_row_ = std::clamp(first_row_, 0.0, std::max(0.0, count - shown));
  const auto first = static_cast<int64_t>(first_row_);
  for (int64_t index = first; index < static_cast<int64_t>(std::min(count, std::floor(first_row_) + shown));
       ++index) {
    const QRectF row(rows_.left(), rows_.top() + static_cast<double>(index - first) * row_height,
                     rows_.width(), row_height);
    const auto expected =
        session().selection().step ? std::nullopt : session().inspection().expected_value(number, index);
    draw_box(painter, row,
             expected         ? theme().tint(theme().bad, 0.1)
             : index % 2 == 0 ? theme().cell
                              : theme().card);
    if (selected_index() == index)
      draw_box(painter, row.adjusted(1, 1, -1, -1), Qt::transparent, {theme().selected, 2});
    const bool unset = array.fill.kind == Fill::Kind::Unset;
    const auto value = session().value_now(number, index);
    const bool kept = !array.writable() || !session().written_by_now(number, index);
    cell(row.top(), 0, qstr(grouped(index)), muted(12, Face::Code));
    cell(row.top(), 1, unset ? "unset" : qstr(array.initial(index).text(7)),
         unset ? muted() : Lettering{Face::Code});
    cell(row.top(), 2,
         kept && unset ? "unwritten"
         : value       ? qstr(value->text(7))
                       : "…",
         kept ? muted(unset ? 12 : 13, unset ? Face::Text : Face::Code) : Lettering{Face::Code});
    if (expected)
      cell(row.top(), 3, "≠ " + qstr(Scalar::from(array.type, *expected).text(7)),
           {Face::Code, 13, theme().bad});
  }
  if (count <= shown) return;
  const double thumb = std::max(18.0, rows_.height() * shown / count);
  draw_box(
      painter,
      {area.right() - 7, rows_.top() + (rows_.height() - thumb) * first_row_ / (count - shown), 6, thumb},
      theme().faint, theme().faint);
}

ChartSpec ArraysView::plot() {
  constexpr uint64_t most_points = 512;
  const ArraySpec& array = shown_array();
  // An odd step does not fall into step with rows or warps.
  const uint64_t step = array.count() <= most_points ? 1 : ceil_div(array.count(), most_points) | 1;
  const Slice slice{array.name, 0, ceil_div(array.count(), step), step};
  const Cells* const sampled = step > 1 && array.writable() ? session().inspection().cells(slice) : nullptr;
  ChartSpec chart{.x = {step > 1 ? qstr("index, one cell in " + grouped(step)) : "index", Unit::Count},
                  .y = {"", Unit::Plain}};
  const Series::Style style = slice.columns > 64 ? Series::Style::Dots : Series::Style::Solid;
  Series before{"before", theme().faint, style};
  Series after{"after", theme().accent, style};
  for (uint64_t place = 0; place < slice.columns; ++place) {
    const uint64_t index = slice.index_of(place);
    const auto value = step == 1            ? session().value_now(array_number(), index)
                       : sampled != nullptr ? std::optional(Scalar{array.type, sampled->bits[place]})
                                            : std::nullopt;
    const bool unset = array.fill.kind == Fill::Kind::Unset;
    if (!unset) before.points.push_back({static_cast<double>(index), array.initial(index).number()});
    if (!value || !array.writable() || (unset && value == array.initial(index) && size_of(array.type) > 1))
      continue;
    after.points.push_back(
        {.x = static_cast<double>(index),
         .y = value->number(),
         .bad = step == 1 && session().inspection().expected_value(array_number(), index)});
  }
  for (const Series& series : {before, after}) {
    if (!series.points.empty()) chart.series.push_back(series);
  }
  chart.empty = "There are no values to plot yet.";
  return chart;
}

void ArraysView::clicked(QPointF at) {
  if (!has_result() || plan().arrays.empty()) return;
  if (!as_matrix()) {
    if (rows_.contains(at))
      return go_to(static_cast<int64_t>(std::floor(first_row_) + (at.y() - rows_.top()) / row_height));
    if (const ChartPoint* const point = chart_.point_near(at)) go_to(static_cast<int64_t>(point->x));
  } else if (const MatrixPanels::Panel* const panel = matrices_.panel_at(at);
             panel != nullptr && panel->plane.contains(panel->cell_at(at))) {
    session().select_cell({plan().arrays[panel->array].name, panel->plane.index_of(panel->cell_at(at))},
                          !panel->after);
  }
}

QString ArraysView::tip_at(QPointF at) {
  const MatrixPanels::Panel* const panel =
      has_result() && !plan().arrays.empty() && as_matrix() ? matrices_.panel_at(at) : nullptr;
  if (panel == nullptr || panel->array >= plan().arrays.size() || !panel->plane.contains(panel->cell_at(at)))
    return {};
  const ArraySpec& array = plan().arrays[panel->array];
  const int64_t index = panel->plane.index_of(panel->cell_at(at));
  const auto value = std::cmp_greater_equal(index, array.count()) ? std::nullopt
                     : panel->after                               ? session().value_now(panel->array, index)
                                                                  : array.initial(index);
  return qstr(array.cell_name(index) + (value ? " = " + value->text() : ""));
}

void ArraysView::dragged(QPointF from, QPointF to) {
  if (!has_result() || plan().arrays.empty()) return;
  if (as_matrix()) return matrices_.drag(to - from);
  const bool on_thumb = std::abs(from.x() - rows_.right() - 8) < 14;
  first_row_ += (to.y() - from.y()) *
                (on_thumb ? static_cast<double>(shown_array().count()) / rows_.height() : -1 / row_height);
}

void ArraysView::zoomed(QPointF at, double factor) {
  if (!has_result() || plan().arrays.empty()) return;
  as_matrix() ? matrices_.zoom(at, factor) : void(first_row_ -= 10 * std::log(factor));
}

bool ArraysView::pressed_key(int key) {
  if (!has_result() || plan().arrays.empty()) return false;
  const ArraySpec& array = shown_array();
  const int64_t across = as_matrix() ? array.channels : 1;
  const auto down = static_cast<int64_t>(as_matrix() ? array.extent(0) * array.channels : 1);
  const int64_t step = key == Qt::Key_Left    ? -across
                       : key == Qt::Key_Right ? across
                       : key == Qt::Key_Up    ? -down
                       : key == Qt::Key_Down  ? down
                                              : 0;
  if (step != 0) go_to(selected_index() ? *selected_index() + step : 0);
  if (key == Qt::Key_End) go_to(static_cast<int64_t>(array.count()) - 1);
  if (key == Qt::Key_Home) as_matrix() ? matrices_.show_all() : go_to(0);
  return step != 0 || key == Qt::Key_End || key == Qt::Key_Home;
}

}  // namespace warplens::gui
