#include "gui/model/sweeps.h"

#include "backend/recordings.h"
#include "backend/standard_sweeps.h"
#include "catalog/catalog.h"

namespace warplens::gui {

Sweeps::Sweeps(Session& session) : session_(session) {
  const auto note = [this](const std::string& chart, const QString& message) {
    entries_[chart].problem = message;
    emit changed();
  };
  connect(&session.device_thread(), &JobThread::failed, this,
          [this, note](const QString& kind, const QString& message) {
            if (kind == "sweep") note(running_, message);
          });
  connect(&estimating_thread_, &JobThread::failed, this,
          [note](const QString& chart, const QString& message) { note(chart.toStdString(), message); });
}

Sweeps::Shown Sweeps::shown(const std::string& chart) {
  const ResultPtr& result = session_.result();
  const auto entry = entries_.find(chart);
  const auto as_shown = [](const Entry& found) -> Shown {
    return {found.sweep.points.empty() ? nullptr : &found.sweep,
            found.problem.isEmpty() ? "Sweeping…" : found.problem};
  };
  if (!is_standard_sweep(chart))
    return entry == entries_.end() ? Shown{nullptr, "Choose Sweep… above to set up a sweep of your own."}
                                   : as_shown(entry->second);
  if (!result) return {};
  try {
    SweepRequest request = standard_sweep(chart, session_.experiment());
    const DeviceProfile device = session_.modelled_device();
    if (entry != entries_.end() && entry->second.experiments == request.experiments() &&
        (entry->second.estimated_for.empty() || entry->second.estimated_for == device.name)) {
      return as_shown(entry->second);
    }
    for (const Recording& recording : known_recordings()) {
      if (const Sweep* const recorded =
              recording.device.name == device.name ? recording.find(request) : nullptr)
        return {recorded};
    }
    if (result->device.is_gpu) return {nullptr, "Choose Sweep to measure this on the GPU."};
    if (request.with_copies)
      return {nullptr,
              "Copies can only be timed on a GPU, and there is no recording of this kernel with these "
              "arguments."};
    start(chart);
    return as_shown(entries_[chart]);
  } catch (const InputError& error) {
    return {nullptr, error.what()};
  }
}

void Sweeps::start(const std::string& chart) {
  if (!session_.result() || !is_standard_sweep(chart)) return;
  SweepRequest request = standard_sweep(chart, session_.experiment());
  if (!session_.result()->device.is_gpu) {
    request.estimate_for = session_.modelled_device();
    if (request.with_copies) throw InputError("Copies can only be timed on a GPU.");
    if (!request.estimate_for->rates)
      throw InputError("The {} has not been calibrated, so there is no estimate for it.",
                       request.estimate_for->name);
  }
  start(chart, request);
}

void Sweeps::start(const std::string& chart, const SweepRequest& request) {
  const bool estimating = request.estimate_for.has_value();
  entries_[chart] = {request.experiments(), estimating ? request.estimate_for->name : ""};
  estimating_thread_.cancel(chart);
  if (running_ == chart) session_.device_thread().cancel("sweep");
  if (!estimating) running_ = chart;
  Lab& lab = estimating ? estimating_lab_ : session_.lab();
  (estimating ? estimating_thread_ : session_.device_thread())
      .submit(estimating ? chart : "sweep", [this, chart, request, &lab](const Control& control,
                                                                         const JobThread::Deliver& deliver) {
        lab.sweep(
            request,
            [&](const Sweep& so_far) {
              deliver([this, chart,
                       latest = Sweep{so_far.title, so_far.device, so_far.planned, {so_far.points.back()}}] {
                append_latest(entries_[chart].sweep, latest);
                emit changed();
              });
            },
            control);
      });
}

void Sweeps::load(const std::string& chart, const SweepPoint& point) {
  Experiment experiment = session_.experiment();
  const auto entry = entries_.find(chart);
  if (entry != entries_.end() && !is_standard_sweep(chart)) {
    const auto own = std::ranges::find(entry->second.experiments, point.kernel,
                                       [](const Experiment& each) { return each.kernel->name; });
    if (own != entry->second.experiments.end()) experiment = *own;
  }
  if (const KernelPtr other = experiment.kernel->name == point.kernel ? nullptr : find_built_in(point.kernel))
    experiment = {other, {}, experiment.device};
  experiment.checks = session_.experiment().checks;
  experiment.setup = {point.n, point.launch.block,
                      point.covering ? std::nullopt : std::optional(point.launch.grid), std::nullopt,
                      experiment.setup.arguments};
  session_.set_experiment(experiment);
}

std::map<std::string, Sweep> Sweeps::finished() const {
  std::map<std::string, Sweep> all;
  for (const auto& [chart, entry] : entries_) {
    const bool current =
        !is_standard_sweep(chart) ||
        (!entry.experiments.empty() &&
         std::ranges::count(entry.experiments, session_.experiment().kernel, &Experiment::kernel) > 0);
    if (current && !entry.sweep.points.empty()) all[chart] = entry.sweep;
  }
  return all;
}

void Sweeps::adopt(const std::map<std::string, Sweep>& saved) {
  estimating_thread_.cancel_all();
  for (const auto& [chart, sweep] : saved) {
    try {
      entries_[chart] = {is_standard_sweep(chart) ? standard_sweep(chart, session_.experiment()).experiments()
                                                  : std::vector<Experiment>(),
                         "", sweep};
    } catch (const InputError&) {
      entries_["custom"] = {{}, "", sweep};
    }
  }
  emit changed();
}

void Sweeps::set_baseline(Baseline baseline) {
  baseline_ = std::move(baseline);
  emit changed();
}

}  // namespace warplens::gui
