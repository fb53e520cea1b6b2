#include "gui/findings/findings_panel.h"

#include "backend/pasted_source.h"
#include "core/text.h"
#include "gui/widgets.h"

namespace warplens::gui {

FindingsPanel::FindingsPanel(Session& session) : session_(session), rows_(line_up<QVBoxLayout>({}, 1)) {
  setAccessibleName("Findings");
  setLayout(
      line_up<QVBoxLayout>({make_label("Findings", "heading"), make_scrolling(rows_)}, 4, {0, 2, 0, 0}));
  connect(&session, &Session::result_changed, this, &FindingsPanel::show_result);
}

QSize FindingsPanel::sizeHint() const {
  const int wanted =
      rows_->heightForWidth(std::max(240, width() - 10)) + static_cast<int>(30 * theme().scale);
  return {240, std::min(wanted, std::max(90, parentWidget()->height() * 42 / 100))};
}

void FindingsPanel::add(const Finding& finding) {
  const std::array<std::pair<const char*, const char*>, 3> looks{
      {{"✗", "error"}, {"!", "warning"}, {"i", "warning"}}};
  const auto& [mark, kind] = looks.at(static_cast<size_t>(finding.severity));
  const bool names_its_line =
      finding.where.line == 0 || lowercased(finding.message).find("line ") != std::string::npos;
  const QString text = (names_its_line ? "" : QString("Line %1: ").arg(finding.where.line)) +
                       qstr(finding.message).remove('`');
  rows_->addWidget(new ClickableRow(mark, text, kind, [this, finding] { session_.select_finding(finding); }));
  if (!finding.fix) return;
  rows_->addLayout(line_up<QHBoxLayout>(
      {make_button(qstr(finding.fix->label), [this, fix = *finding.fix] { session_.apply(fix); }), nullptr},
      0, {20, 2, 0, 3}));
}

void FindingsPanel::show_result() {
  constexpr size_t most_printed = 2000;
  clear_layout(rows_);
  const ResultPtr& result = session_.result();
  if (!session_.problem().isEmpty()) rows_->addWidget(new ClickableRow("✗", session_.problem(), "error", {}));
  if (result && session_.problem().isEmpty()) {
    const Observations* const seen = result->observations.get();
    if (result->check == Check::Match)
      rows_->addWidget(new ClickableRow("✓", "Output matches the CPU reference", "good", {}));
    for (const auto& [name, summary] : result->arrays) {
      if (summary.mismatches == 0) continue;
      const CellId cell{name, static_cast<int64_t>(summary.mismatch_marks.front())};
      const std::string text = fmt::format("Output is wrong in {} of {}, first at {}[{}]",
                                           counted(summary.mismatches, "cell"), name, name, cell.index);
      rows_->addWidget(
          new ClickableRow("✗", qstr(text), "error", [this, cell] { session_.select_cell(cell, false); }));
    }
    const bool clean =
        seen != nullptr && !seen->stopped && std::ranges::all_of(result->findings, [](const Finding& each) {
          return each.severity == Severity::Hint;
        });
    if (clean) {
      const std::string text = !seen->checked  ? "No access out of bounds"
                               : seen->sampled ? "No bad access or race"
                                               : "No bad access, race or unwritten cell";
      rows_->addWidget(new ClickableRow(
          "✓", qstr(text + (seen->sampled ? " in a sample of " + counted(seen->blocks_seen, "block") : "")),
          "good", {}));
    }
    const bool guessed = result->experiment.setup.arguments.empty() && !result->plan.arrays.empty();
    if (!clean && guessed && has_main(result->plan.kernel->code.source)) {
      rows_->addWidget(new ClickableRow(
          "i",
          "These arrays are guessed from the signature. Run program checks the launch with its own data.",
          "muted", {}));
    }
    for (const Finding& finding : result->findings) add(finding);
    if (seen != nullptr && !seen->printed.empty()) {
      rows_->addWidget(make_label("Printed on the emulator:\n" +
                                      qstr(trimmed(seen->printed).substr(0, most_printed)) +
                                      (seen->printed.size() > most_printed ? "\n…" : ""),
                                  "code", true));
    }
  }
  rows_->addStretch(1);
  for (QWidget* const row : findChildren<QWidget*>()) {
    if (!row->testAttribute(Qt::WA_WState_ExplicitShowHide) && row->parentWidget() == rows_->parentWidget())
      row->show();
  }
  updateGeometry();
}

}  // namespace warplens::gui
