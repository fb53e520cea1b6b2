#include "gui/program/program_panel.h"

#include <QListWidget>
#include <QPlainTextEdit>
#include <QStringDecoder>

#include "backend/pasted_source.h"
#include "core/files.h"
#include "core/process.h"
#include "core/system.h"
#include "core/text.h"
#include "gui/widgets.h"

namespace warplens::gui {

struct ProgramPanel::Input {
  std::mutex mutex;
  std::string typed;
};

ProgramPanel::ProgramPanel(Session& session)
    : session_(session),
      timeline_(new QListWidget),
      console_(new QPlainTextEdit),
      typed_(make_field("Program input", "Type the program's input, then Enter")),
      state_(make_label("", "muted")),
      input_(std::make_shared<Input>()) {
  setAccessibleName("Program");
  timeline_->setAccessibleName("Timeline");
  timeline_->setWordWrap(true);
  timeline_->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
  console_->setAccessibleName("Console");
  console_->setReadOnly(true);
  console_->setMaximumBlockCount(10'000);
  state_->setAccessibleName("Program state");
  QPushButton* const stop = make_button(
      "Stop",
      [this] {
        thread_.cancel_all();
        state_->setText("Stopped");
        show_events(runs_.back()->events());
      },
      "quiet");
  stop->hide();
  setLayout(line_up<QHBoxLayout>(
      {line_up<QVBoxLayout>(
           {line_up<QHBoxLayout>({make_label("Timeline", "heading"),
                                  make_label("Choose a launch to open it", "small"), nullptr}),
            timeline_}),
       line_up<QVBoxLayout>({line_up<QHBoxLayout>({make_label("Console", "heading"), state_, nullptr, stop}),
                             console_, typed_})},
      12, {4, 4, 4, 4}));

  connect(typed_, &QLineEdit::returnPressed, this, [this] {
    const std::scoped_lock lock(input_->mutex);
    input_->typed += typed_->text().toStdString() + '\n';
    print(typed_->text() + '\n');
    typed_->clear();
  });
  for (const auto chosen : {&QListWidget::itemClicked, &QListWidget::itemActivated}) {
    connect(timeline_, chosen, this, [this](QListWidgetItem* item) { open_event(timeline_->row(item)); });
  }
  connect(&thread_, &JobThread::busy_changed, this, [this, stop] { stop->setVisible(thread_.busy()); });
  connect(&thread_, &JobThread::progressed, this,
          [this](const QString&, const QString& stage) { state_->setText(stage + "…"); });
  connect(&thread_, &JobThread::failed, this, [this](const QString&, const QString& message) {
    state_->clear();
    print(message + '\n');
  });
}

void ProgramPanel::print(const QString& text) {
  console_->moveCursor(QTextCursor::End);
  console_->insertPlainText(text);
}

void ProgramPanel::run(const std::filesystem::path& path, const std::string& text) {
  constexpr size_t most_runs = 4;
  constexpr double refresh_us = 100'000;
  constexpr size_t most_shown_at_once = 20'000;
  ProgramSources sources{{path}};
  if (!exists(path) || decoded_text(read_file(path, max_source_bytes)) != text) {
    sources = {{unsaved_.filePath(qstr(path.filename().string())).toStdString()},
               {absolute(path).parent_path()}};
    write_file(sources.files.front(), text);
  }
  thread_.cancel_all();
  console_->clear();
  show_events({});
  if (runs_.size() == most_runs) runs_.erase(runs_.begin());
  const auto run = runs_.emplace_back(std::make_shared<ProgramRun>(sources));
  thread_.submit("program", [this, sources, run, input = input_](const Control& control,
                                                                 const JobThread::Deliver& deliver) {
    const BuiltProgram built = build_program(sources, control);
    std::string output;
    for (const std::string& note : built.notes) output += note + '\n';
    control.report("Running on the emulator");
    // Unbuffered, so that a prompt shows before the program waits for its answer.
    Process program({"stdbuf", "-o0", built.executable}, run->environment(true));
    QStringDecoder decoder(QStringDecoder::Utf8);
    const auto show = [&] {
      if (output.size() > most_shown_at_once) output.replace(0, output.size() - most_shown_at_once, "…\n");
      deliver(
          [this, text = QString(decoder(QByteArrayView(std::exchange(output, {})))), events = run->events()] {
            print(text);
            show_events(events);
          });
    };
    for (Stopwatch since_shown; const auto more = program.exchange(20);) {
      control.throw_if_cancelled();
      output += *more + program.take_errors();
      if (since_shown.microseconds() < refresh_us) continue;
      show();
      since_shown = {};
      const std::scoped_lock lock(input->mutex);
      program.send(std::exchange(input->typed, {}));
    }
    const int status = program.wait();
    show();
    deliver([this, status] { state_->setText(QString("Ended with status %1").arg(status)); });
  });
}

void ProgramPanel::show_events(const std::vector<ProgramEvent>& events) {
  if (events.size() < events_.size()) timeline_->clear();
  events_ = events;
  for (const ProgramEvent& event : std::span(events).subspan(timeline_->count())) {
    const int line = (event.finding ? event.finding->where : event.where).line;
    const bool is_error = event.finding && event.finding->severity == Severity::Error;
    std::string text = event.finding ? (is_error ? "✗ " : "! ") + event.finding->message
                                     : (event.launch ? "▶ " : "") + event.text;
    std::erase(text, '`');
    auto* const item =
        new QListWidgetItem(qstr(line > 0 ? fmt::format("Line {}   {}", line, text) : text), timeline_);
    item->setForeground(is_error        ? theme().bad
                        : event.finding ? theme().warning
                        : event.launch  ? theme().accent
                                        : theme().ink);
  }
}

void ProgramPanel::open_event(int row) {
  const ProgramEvent& event = events_.at(row);
  session_.select_line((event.finding ? event.finding->where : event.where).line);
  if (!event.launch) return;
  thread_.submit(
      "open",
      [run = runs_.back(), launch = *event.launch](const Control& control) {
        return run->experiment_of(launch, control);
      },
      [this](const Experiment& experiment) {
        state_->clear();
        emit launch_opened(experiment);
      });
}

}  // namespace warplens::gui
