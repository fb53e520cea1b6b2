#include "gui/threads/flow_layout.h"

#include <algorithm>
#include <cmath>
#include <span>

#include "gui/paint.h"

namespace warplens::gui {
namespace {

constexpr double widest_pitch = 84;
constexpr size_t most_rows_a_side = 4;

// An array that is read and written has a row on each side.
std::vector<FlowLayout::Row> rows_on(FlowLayout::Side side, const Plan& plan) {
  const bool is_output = side == FlowLayout::Side::Output;
  std::vector<FlowLayout::Row> rows;
  for (size_t number = 0; number < plan.arrays.size() && rows.size() < most_rows_a_side; ++number) {
    const ArraySpec& array = plan.arrays[number];
    if (array.role == (is_output ? Role::Input : Role::Output)) continue;
    QString label = qstr(array.name);
    if (array.role == Role::InOut) label += is_output ? " after" : " before";
    rows.push_back({.array = number, .is_output = is_output, .label = label, .structure = array.structure});
  }
  return rows;
}

}  // namespace

CellRun FlowLayout::Row::visible_part(const CellRun& run) const {
  CellRun part = run.between(index_at(area.left()), index_at(area.right() + pitch) - 1);
  const int64_t thinning = 1 + part.count / std::max<int64_t>(1, std::lround(area.width()));
  part.count = (part.count + thinning - 1) / thinning;
  part.stride *= thinning;
  return part;
}

void FlowLayout::arrange(const Plan& plan, const QRectF& whole) {
  launch = plan.launch;
  covering_blocks = plan.full_grid.count();
  rows = rows_on(Side::Input, plan);
  const size_t inputs = rows.size();
  std::ranges::move(rows_on(Side::Output, plan), std::back_inserter(rows));

  double label_width = width_of("threadIdx.x", muted());
  for (const Row& row : rows) label_width = std::max(label_width, width_of(row.label, muted(13, Face::Code)));
  area = whole.adjusted(std::min(label_width, 130.0) + 14, 0, 0, 0);
  overview = {area.left(), whole.bottom() - 12, area.width(), 8};

  constexpr double ruler = 17;
  const double room = whole.height() - 2 * ruler - 18;
  const double band_height = std::clamp(room * 0.27, 36.0, 104.0);
  // On a low screen the gaps give way, before a cell's outline comes to cut its digits.
  constexpr double least_gap = 4;
  const auto row_count = static_cast<double>(std::max<size_t>(1, rows.size()));
  const double least_height = std::clamp((room - band_height - 2 * least_gap) / row_count, 14.0, 22.0);
  const double row_height = std::clamp(room * 0.42 / std::max(3.0, row_count), least_height, 40.0);
  // The boxes of a struct's fields hold a name above the value.
  const auto height_of = [&](const Row& row) {
    return row.structure.empty() ? row_height : std::max(row_height, 34.0);
  };
  double spare = room - band_height;
  for (const Row& row : rows) spare -= height_of(row);
  const double gap = std::clamp(spare / 2, least_gap, 84.0);
  double y = whole.top() + ruler + std::max(0.0, spare / 2 - gap);
  const auto stack = [&](Row& row) {
    row.area = {area.left(), y, area.width(), height_of(row)};
    y += height_of(row);
  };
  for (Row& row : std::span(rows).first(inputs)) stack(row);
  band = {area.left(), y + gap, area.width(), band_height};
  y = band.bottom() + gap;
  for (Row& row : std::span(rows).subspan(inputs)) stack(row);
}

void FlowLayout::place_rulers() {
  constexpr double ruler = 16;
  const auto lie_alike = [](const Row& a, const Row& b) {
    return a.origin == b.origin && a.pitch == b.pitch && a.structure == b.structure;
  };
  const auto lies_as_top = [&](const Row& row) { return !row.is_output || lie_alike(row, rows.front()); };
  const bool needs_no_lower_ruler =
      !rows.empty() && !rows.front().is_output && std::ranges::all_of(rows, lies_as_top);
  for (size_t i = 0; i < rows.size(); ++i) {
    Row& row = rows[i];
    if (row.is_output ? i + 1 == rows.size() : i == 0) {
      row.has_ruler = !row.is_output || !needs_no_lower_ruler;
      continue;
    }
    if (lie_alike(row, rows[row.is_output ? i + 1 : i - 1])) continue;
    row.has_ruler = true;
    // The rows between the ruler and the blocks move towards the blocks.
    for (size_t other = 0; other < rows.size(); ++other) {
      if (rows[other].is_output && row.is_output && other <= i) rows[other].area.translate(0, -ruler);
      if (!rows[other].is_output && !row.is_output && other >= i) rows[other].area.translate(0, ruler);
    }
  }
}

double FlowLayout::fitting_pitch() const {
  return std::min(widest_pitch, (area.width() - 2) / length());
}

void FlowLayout::keep_in_bounds() {
  pitch = std::clamp(pitch, fitting_pitch(), widest_pitch);
  const double spare = length() - area.width() / pitch;
  first = spare <= 0 ? spare / 2 : std::clamp(first, 0.0, spare);
}

uint64_t FlowLayout::block_at(double x) const {
  return static_cast<uint64_t>(
      std::clamp(place_at(x) / block_length(), 0.0, static_cast<double>(launch.grid.count() - 1)));
}

ThreadId FlowLayout::thread_at(double x) const {
  const uint64_t block = block_at(x);
  return {block, static_cast<uint32_t>(
                     std::clamp(place_at(x) - place_of({block, 0}), 0.0, launch.block_threads() - 1.0))};
}

QRectF FlowLayout::thread_box(ThreadId thread) const {
  const double inset = std::min(4.0, pitch * 0.07);
  const double top = band.top() + band.height() * 0.27;
  return {x_of(place_of(thread)) + inset, top, pitch - 2 * inset, band.height() * 0.52};
}

const FlowLayout::Row* FlowLayout::row_of(size_t array, Side side) const {
  const bool is_output = side == Side::Output;
  const Row* found = nullptr;
  for (const Row& row : rows) {
    if (row.array == array && (found == nullptr || row.is_output == is_output)) found = &row;
  }
  return found;
}

}  // namespace warplens::gui
