#include "cli/commands.h"

#include <fmt/format.h>

#include "backend/recordings.h"
#include "backend/report.h"
#include "backend/standard_sweeps.h"
#include "catalog/catalog.h"
#include "core/data_file.h"
#include "core/files.h"
#include "core/serial.h"
#include "core/text.h"
#include "emulator/instructions/table.h"
#include "gui/figure_file.h"

namespace warplens::cli {

int list_kernels(bool json) {
  Json list = Json::array();
  for (const Family& family : kernel_families()) {
    if (!json) fmt::print("{}\n", family.title);
    for (const Kernel& kernel : family.kernels) {
      list.push_back({{"name", kernel.name},
                      {"family", kernel.family},
                      {"faulty", kernel.faulty},
                      {"title", kernel.title},
                      {"dimensions", kernel.rank}});
      if (!json)
        fmt::print("  {:<22}{}{}\n", kernel.name, kernel.title, kernel.faulty ? " (faulty on purpose)" : "");
    }
  }
  if (json) fmt::print("{}\n", json_text(list, 2));
  return Fine;
}

int list_devices(bool json) {
  const DeviceList found = Lab::list_devices({});
  Json list = Json::array();
  for (const DeviceInfo& device : found.devices) {
    const DeviceProfile& profile = device.profile;
    list.push_back({{"id", device.id}, {"name", profile.name}, {"is_gpu", device.is_gpu}});
    if (device.is_gpu) list.back()["profile"] = profile;
    if (!device.is_gpu && !found.no_gpu_because.empty()) list.back()["notice"] = found.no_gpu_because;
    const std::string details =
        device.is_gpu
            ? fmt::format("{}, compute capability {}.{}, {} multiprocessors, {}", profile.name, profile.major,
                          profile.minor, profile.multiprocessors, bytes_text(profile.memory_bytes))
            : "Runs the same PTX on this computer's CPU. " + found.no_gpu_because;
    if (!json) fmt::print("{:<10}{}\n", device.id, trimmed(details));
  }
  if (json) fmt::print("{}\n", json_text(list, 2));
  return Fine;
}

int list_instructions() {
  fmt::print("| Family | Instructions | What they do |\n|---|---|---|\n");
  for (const emulator::InstructionFamily& family : emulator::instruction_families()) {
    for (const emulator::InstructionForm& form : family.forms) {
      fmt::print("| {} | `{}` | {} |\n", &form == family.forms.data() ? family.name : "",
                 fmt::join(split(form.mnemonics, " "), "` `"), form.summary);
    }
  }
  return Fine;
}

int run(const LaunchOptions& launch, const RunOptions& options) {
  const Experiment experiment = launch.experiment();
  std::vector<std::pair<std::string, std::string>> saves;
  for (const std::string& save : options.saves) {
    const size_t equals = save.find('=');
    if (equals == std::string::npos) throw InputError("--save takes ARRAY=FILE, and \"{}\" has no =.", save);
    const auto& [name, path] = saves.emplace_back(save.substr(0, equals), save.substr(equals + 1));
    const Plan plan = make_plan(experiment);
    if (plan.find_array(name) == nullptr)
      throw InputError("{} has no array \"{}\" to save.", experiment.kernel->name, name);
    check_data_file(path, *plan.find_array(name));
  }
  Lab lab;
  const ResultPtr result = lab.run(experiment, {});
  fmt::print("{}", options.json ? result_json(*result) : result_text(*result));
  for (const auto& [name, path] : saves) {
    if (result->ran) lab.save_array(*result, name, path, {});
  }
  return result->failed() ? Faulty : Fine;
}

int sweep(const LaunchOptions& launch, const SweepOptions& options, const FigureOptions& figure) {
  if (!options.chart.empty()) gui::check_figure_file(options.chart);
  SweepRequest request = launch.sweep_request();
  request.with_copies = options.copies;
  if (!options.estimate.empty()) {
    if (request.base.cache == Cache::Cold || options.copies)
      throw InputError("The model estimates the warm kernel alone, so leave out --cache cold and --copies.");
    request.estimate_for = calibrated_profile(options.estimate);
  }
  Lab lab;
  // A kernel's default size is one to look at, and too small to time on a GPU.
  Setup& setup = request.base.setup;
  if (request.sizes.empty() && !setup.n &&
      (request.estimate_for || lab.info(request.devices.front(), {}).is_gpu)) {
    setup.n = standard_sweep("block-size", request.base).base.setup.n;
  }

  // What was measured before a link dropped is still worth having.
  Sweep done;
  std::exception_ptr failure;
  try {
    lab.sweep(request, [&](const Sweep& so_far) { append_latest(done, so_far); }, {});
  } catch (const DeviceError&) {
    if (done.points.empty()) throw;
    failure = std::current_exception();
  }
  fmt::print("{}", options.json ? sweep_json(done) : sweep_text(done));
  if (!options.csv.empty()) write_file(options.csv, sweep_csv(done));
  if (!options.chart.empty()) save_chart(done, options.chart, figure);
  if (failure) std::rethrow_exception(failure);
  return std::ranges::all_of(done.points, &SweepPoint::valid) ? Fine : Faulty;
}

int record(const std::string& device, const std::string& output, bool only_calibrate) {
  Lab lab;
  const Recording recording =
      warplens::record(lab, device, only_calibrate,
                       {{}, [](std::string_view stage, double) { fmt::print(stderr, "{}\n", stage); }});
  if (output.empty()) create_directories(recordings_folder());
  const std::filesystem::path path =
      output.empty()
          ? recordings_folder() / (recording.device.id + (only_calibrate ? "-calibration.json" : ".json"))
          : std::filesystem::path(output);
  save_recording(path, recording);
  fmt::print("Saved the calibration of the {} and {} in {}\n", recording.device.name,
             counted(recording.sweeps.size(), "sweep"), path.string());
  return Fine;
}

}  // namespace warplens::cli
