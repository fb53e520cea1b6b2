#include "gui/source/own_source.h"

#include <QDateTime>
#include <QDir>
#include <QStandardPaths>

#include "backend/pasted_source.h"
#include "core/files.h"
#include "core/serial.h"
#include "gui/paint.h"

namespace warplens::gui {
namespace {

QDir drafts_folder() {
  return {QStandardPaths::writableLocation(QStandardPaths::GenericDataLocation) + "/warplens/drafts"};
}

bool same_parameters(const Kernel& a, const Kernel& b) {
  return std::ranges::equal(a.parameters, b.parameters, [](const Parameter& x, const Parameter& y) {
    return x.name == y.name && x.type == y.type && x.is_array == y.is_array && x.channels == y.channels &&
           x.symbol_shape == y.symbol_shape;
  });
}

// An edited copy keeps its original's sizes and fills. The reference does not carry over, since the edit may
// mean to change the result.
KernelPtr like_original(const KernelPtr& compiled, const KernelPtr& original) {
  if (!original || !same_parameters(*compiled, *original) || compiled->rank != original->rank)
    return compiled;
  auto kernel = std::make_shared<Kernel>(*compiled);
  kernel->default_n = original->default_n;
  kernel->timing_n = original->timing_n;
  kernel->default_block = original->default_block;
  kernel->threads_needed = original->threads_needed;
  kernel->scalars = original->scalars;
  for (ArrayDefault& array : kernel->arrays) {
    const auto known = std::ranges::find(original->arrays, array.name, &ArrayDefault::name);
    if (known != original->arrays.end())
      array = {array.name, array.role, known->role == Role::Output ? array.fill : known->fill, known->shape,
               known->channels};
  }
  return kernel;
}

}  // namespace

OwnSource::OwnSource(Session& session) : session_(session) {
  pause_.setSingleShot(true);
  connect(&pause_, &QTimer::timeout, this, [this] {
    compile();
    keep_draft();
  });
  connect(&watcher_, &QFileSystemWatcher::fileChanged, this, &OwnSource::follow_file);
  connect(&watcher_, &QFileSystemWatcher::directoryChanged, this, &OwnSource::follow_file);
  connect(&thread_, &JobThread::failed, this, [this](const QString& kind, const QString& message) {
    if (kind != "compile") return;
    problem_ = message;
    emit compiled();
  });
  connect(&session, &Session::experiment_changed, this, [this, last = KernelPtr()]() mutable {
    const KernelPtr& kernel = session_.experiment().kernel;
    if (std::exchange(last, kernel) == kernel) return;
    shown_ = std::ranges::count(kernels_, kernel) > 0;
    if (!shown_) thread_.cancel("compile");
    if (!shown_ && pause_.isActive()) keep_draft();
    if (!shown_) pause_.stop();
  });
}

void OwnSource::open(const std::filesystem::path& path) {
  text_ = decoded_text(read_file(path, max_source_bytes));
  path_ = absolute(path);
  name_ = path.filename();
  unsaved_ = false;
  shown_ = true;
  original_.reset();
  kernels_.clear();
  draft_.clear();
  if (!watcher_.directories().isEmpty()) watcher_.removePaths(watcher_.files() + watcher_.directories());
  watcher_.addPaths({qstr(path_.string()), qstr(path_.parent_path().string())});
  emit replaced();
  compile();
}

// Many editors save by replacing the file, which ends the watch on it.
void OwnSource::follow_file() {
  if (unsaved_ || !std::filesystem::exists(path_)) return;
  if (watcher_.files().isEmpty()) watcher_.addPath(qstr(path_.string()));
  try {
    std::string text = decoded_text(read_file(path_, max_source_bytes));
    if (text == text_ || text.empty()) return;
    text_ = std::move(text);
    shown_ = true;
    emit replaced();
    compile();
  } catch (const InputError& error) {
    problem_ = error.what();
    emit compiled();
  }
}

void OwnSource::save(const std::filesystem::path& path) {
  write_file(path, shown_ ? text_ : session_.experiment().kernel->code.source);
  if (shown_) QFile::remove(draft_);
  const KernelPtr original = shown_ ? original_ : session_.experiment().kernel;
  open(path);
  original_ = original;
}

void OwnSource::edit(const std::string& text) {
  if (!std::exchange(shown_, true)) {
    original_ = session_.experiment().kernel;
    name_ = original_->built_in ? "my_" + original_->code.file : original_->code.file;
    path_.clear();
    kernels_.clear();
    draft_.clear();
  }
  text_ = text;
  unsaved_ = true;
  // The compiler is slow the first time, so it warms up while the typing goes on.
  if (!std::exchange(warm_, true)) {
    thread_.submit("warm up", [this](const Control& control, const JobThread::Deliver&) {
      compiler_.compile("empty.cu", "", "", control);
    });
  }
  pause_.start(typing_pause_ms);
}

void OwnSource::adopt(const KernelPtr& kernel) {
  const auto same = std::ranges::find(kernels_, kernel->name, &Kernel::name);
  (same != kernels_.end() ? *same : kernels_.emplace_back()) = kernel;
  emit compiled();
}

void OwnSource::compile() {
  const std::filesystem::path path =
      path_.empty() ? drafts_folder().filePath(qstr(name_)).toStdString() : path_.string();
  thread_.submit(
      "compile",
      [this, path, text = text_](const Control& control) {
        return compiler_.compile(path, text, "", control);
      },
      [this](const Compilation& compilation) { accept(compilation); });
}

void OwnSource::accept(const Compilation& compilation) {
  diagnostics_ = compilation.diagnostics;
  problem_.clear();
  if (compilation.kernels.empty()) {
    const auto error = std::ranges::find(diagnostics_, true, &Diagnostic::is_error);
    problem_ = qstr(error == diagnostics_.end()
                        ? compilation.log
                        : fmt::format("{}, line {}: {}", error->file, error->line, error->message));
    emit compiled();
    return;
  }
  const Experiment before = session_.experiment();
  const bool goes_on = std::ranges::count(kernels_, before.kernel) > 0 || before.kernel == original_;
  kernels_.clear();
  for (const KernelPtr& kernel : compilation.kernels) kernels_.push_back(like_original(kernel, original_));
  const auto same = std::ranges::find(kernels_, before.kernel ? before.kernel->name : "", &Kernel::name);
  const KernelPtr chosen = same != kernels_.end() ? *same : kernels_.front();
  Setup setup = goes_on && before.kernel && before.kernel->rank == chosen->rank ? before.setup : Setup{};
  std::erase_if(setup.arguments, [&](const auto& argument) {
    return std::ranges::count(chosen->parameters, argument.first, &Parameter::name) == 0;
  });
  session_.set_kernel(chosen, setup);
  emit compiled();
}

void OwnSource::keep_draft() {
  if (draft_.isEmpty())
    draft_ = drafts_folder().filePath(QDateTime::currentDateTime().toString("yyyyMMdd-HHmmss-zzz") + ".json");
  drafts_folder().mkpath(".");
  try {
    write_file(draft_.toStdString(), json_text({{"name", name_}, {"path", path_.string()}, {"text", text_}}));
  } catch (const InputError& error) {
    problem_ = QString("Unsaved work cannot be kept safe: ") + error.what();
    emit compiled();
  }
}

bool OwnSource::recover() {
  const QStringList drafts = drafts_folder().entryList({"*.json"}, QDir::Files, QDir::Name);
  if (drafts.isEmpty()) return false;
  draft_ = drafts_folder().filePath(drafts.back());
  const Json draft = parse_json(read_file(draft_.toStdString(), 8 * max_source_bytes));
  name_ = draft.value("name", "recovered.cu");
  path_ = draft.value("path", "");
  text_ = draft.value("text", "");
  unsaved_ = shown_ = true;
  original_.reset();
  kernels_.clear();
  emit replaced();
  compile();
  return true;
}

}  // namespace warplens::gui
