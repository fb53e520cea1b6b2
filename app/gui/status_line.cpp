#include "gui/status_line.h"

#include <QProgressBar>

#include "core/text.h"
#include "gui/widgets.h"
#include "reports/report.h"

namespace warplens::gui {
namespace {

void add_new_fault(std::vector<Finding>& findings, const Finding& finding) {
  const auto is_same = [&](const Finding& other) {
    return other.kind == finding.kind && other.where == finding.where;
  };
  if (finding.severity == Severity::Hint || std::ranges::any_of(findings, is_same)) return;
  findings.push_back(finding);
  sort_findings(findings);
}

}  // namespace

StatusLine::StatusLine(Session& session, Sweeps& sweeps)
    : session_(session),
      text_(make_eliding_label("small")),
      findings_(make_eliding_label("error")),
      stage_(make_label("", "small")),
      progress_(new QProgressBar),
      busy_(make_frame("", line_up<QHBoxLayout>({stage_, progress_,
                                                 make_button(
                                                     "Cancel", [this] { cancel(); }, "quiet")}))) {
  text_->setAccessibleName("Status");
  findings_->setAccessibleName("Found so far");
  stage_->setAccessibleName("Work under way");
  progress_->setAccessibleName("Progress");
  progress_->setTextVisible(false);
  progress_->setFixedWidth(160);
  auto* const row = line_up<QHBoxLayout>({text_, findings_, busy_}, 8, {16, 0, 12, 2});
  for (QLabel* const label : {text_, findings_}) row->setStretchFactor(label, 1);
  row->addStrut(busy_->sizeHint().height());
  setLayout(row);
  show_work();

  // Work that ends before the first tick is never shown.
  constexpr int unnoticed_ms = 200;
  repaint_.setInterval(unnoticed_ms);
  connect(&repaint_, &QTimer::timeout, this, &StatusLine::show_work);
  watch(session.device_thread(), [this] { session_.cancel(); });
  watch(sweeps.estimating_thread(), [&sweeps] { sweeps.cancel_estimate(); });
  watch(session.tracing_thread(), [this] {
    session_.inspection().stop_tracing();
    say("Tracing was cancelled. Run again to see the rest of the picture.");
  });
  watch(session.summary_thread(), [this] { session_.cancel_summary(); });
  connect(&session, &Session::result_changed, this, [this] {
    if (!session_.problem().isEmpty())
      return say(session_.problem() + (session_.result() ? " The picture is the last run's." : ""), "error");
    say(qstr(provenance(*session_.result())));
  });
}

void StatusLine::watch(JobThread& thread, std::function<void()> cancel) {
  Progress& progress = watched_.emplace_back(Watched{&thread, std::move(cancel)}).progress;
  connect(&thread, &JobThread::started, this, [&progress](const QString& job) { progress = {.job = job}; });
  connect(&thread, &JobThread::busy_changed, this, [this, &thread, &progress] {
    if (!thread.busy(progress.job.toStdString())) progress = {};
    follow_work();
  });
  connect(&thread, &JobThread::progressed, this,
          [&progress](const QString& /*job*/, const QString& stage, double fraction) {
            progress.stage = stage;
            progress.fraction = fraction;
            progress.time_left.note(fraction);
          });
  connect(&thread, &JobThread::found, this, [&progress](const QString& /*job*/, const Finding& finding) {
    add_new_fault(progress.findings, finding);
  });
  connect(&thread, &JobThread::failed, this,
          [this](const QString& /*job*/, const QString& message, bool in_background) {
            if (!in_background) say(message, "error");
          });
}

bool StatusLine::busy() const {
  return std::ranges::any_of(
      watched_, [](const Watched& each) { return each.thread && each.thread->busy_on_request(); });
}

void StatusLine::cancel() {
  const bool on_request = busy();
  for (const Watched& each : watched_) {
    if (each.thread && (on_request ? each.thread->busy_on_request() : each.thread->busy())) each.cancel();
  }
}

// What was asked for comes before what fills the window by itself.
const StatusLine::Watched* StatusLine::foremost() const {
  const Watched* in_background = nullptr;
  for (const Watched& each : watched_) {
    if (!each.thread) continue;
    if (each.thread->busy_on_request()) return &each;
    if (each.thread->busy() && in_background == nullptr) in_background = &each;
  }
  return in_background;
}

void StatusLine::follow_work() {
  if (foremost() == nullptr) {
    repaint_.stop();
    show_work();
  } else if (!repaint_.isActive()) {
    repaint_.start();
  }
}

void StatusLine::show_work() {
  constexpr int steps = 1000;
  const Watched* const work = foremost();
  // A chart's marked points are not findings about the launch on screen.
  const bool has_findings =
      work != nullptr && work->thread->busy_on_request() && !work->progress.findings.empty();
  busy_->setVisible(work != nullptr);
  findings_->setVisible(has_findings);
  text_->setVisible(!has_findings);
  if (work == nullptr) return;

  const Progress& progress = work->progress;
  QString stage = progress.stage.isEmpty() ? "Working" : progress.stage;
  if (const std::string left = progress.time_left.text(); !left.empty()) stage += " · " + qstr(left);
  stage_->setText(stage);
  progress_->setMaximum(progress.fraction < 0 ? 0 : steps);
  progress_->setValue(static_cast<int>(progress.fraction * steps));
  if (!has_findings) return;

  QStringList messages;
  for (const Finding& finding : progress.findings) messages << qstr(finding.message);
  findings_->setText(qstr(counted(progress.findings.size(), "finding")) + " so far: " + messages.front());
  findings_->setToolTip(Qt::convertFromPlainText(messages.join('\n'), Qt::WhiteSpaceNormal));
}

void StatusLine::say(const QString& text, const char* kind) {
  text_->setText(text.simplified());
  text_->setToolTip(Qt::convertFromPlainText(text, Qt::WhiteSpaceNormal));
  set_kind(text_, kind);
}

}  // namespace warplens::gui
