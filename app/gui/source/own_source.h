// The source that a person is editing: compiled after a pause, followed on disk, and kept safe from a crash.
#pragma once

#include <QFileSystemWatcher>

#include "backend/own_kernel.h"
#include "gui/model/session.h"

namespace warplens::gui {

constexpr int typing_pause_ms = 300;

class OwnSource : public QObject {
  Q_OBJECT

 public:
  explicit OwnSource(Session& session);

  // Throws InputError.
  void open(const std::filesystem::path& path);
  void save(const std::filesystem::path& path);
  // An edit of a built-in kernel starts a copy of it.
  void edit(const std::string& text);
  // Takes up what an earlier window left unsaved. False if there is nothing.
  bool recover();

  // Counts a kernel that was compiled elsewhere as this source's.
  void adopt(const KernelPtr& kernel);
  bool unsaved() const { return unsaved_; }
  bool idle() const { return !pause_.isActive() && !thread_.busy(); }
  const std::string& text() const { return text_; }
  const std::filesystem::path& path() const { return path_; }  // empty for a copy that was never saved
  const std::string& name() const { return name_; }
  const std::vector<KernelPtr>& kernels() const { return kernels_; }
  const std::vector<Diagnostic>& diagnostics() const { return diagnostics_; }
  const QString& problem() const { return problem_; }
  // Whether the editor is showing this source rather than a built-in kernel's.
  bool is_shown() const { return shown_; }

 signals:
  void replaced();
  void compiled();

 private:
  void compile();
  void accept(const Compilation& compilation);
  void follow_file();
  void keep_draft();

  Session& session_;
  std::filesystem::path path_;
  std::string name_;
  std::string text_;
  bool unsaved_ = false;
  bool shown_ = false;
  bool warm_ = false;
  KernelPtr original_;
  std::vector<KernelPtr> kernels_;
  std::vector<Diagnostic> diagnostics_;
  QString problem_;
  QString draft_;
  QTimer pause_;
  QFileSystemWatcher watcher_;
  Compiler compiler_;
  JobThread thread_;
};

}  // namespace warplens::gui
