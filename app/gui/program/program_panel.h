// A whole program's console, and the timeline of what it asked of the device.
#pragma once

#include <QWidget>

#include "backend/program_run.h"
#include "gui/model/session.h"

class QLabel;
class QLineEdit;
class QListWidget;
class QPlainTextEdit;

namespace warplens::gui {

class ProgramPanel : public QWidget {
  Q_OBJECT

 public:
  explicit ProgramPanel(Session& session);

  // The only way that host code ever runs from the window.
  void run(const std::filesystem::path& path, const std::string& text);
  bool idle() const { return !thread_.busy(); }

 signals:
  void launch_opened(const Experiment& experiment);

 private:
  struct Input;

  void print(const QString& text);
  void show_events(const std::vector<ProgramEvent>& events);
  void open_event(int row);

  Session& session_;
  QListWidget* timeline_;
  QPlainTextEdit* console_;
  QLineEdit* typed_;
  QLabel* state_;
  std::vector<ProgramEvent> events_;
  // Earlier runs stay, because undo can lead back to a launch whose data is in one.
  std::vector<std::shared_ptr<ProgramRun>> runs_;
  std::shared_ptr<Input> input_;
  QTemporaryDir unsaved_;
  JobThread thread_;
};

}  // namespace warplens::gui
