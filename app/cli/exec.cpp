// warplens exec: builds a whole program and runs it on the emulator, or on a GPU.
#include <fmt/core.h>

#include <csignal>
#include <cstring>

#include "backend/lab.h"
#include "backend/program_run.h"
#include "backend/report.h"
#include "backend/worker_link.h"
#include "cli/commands.h"
#include "core/files.h"

namespace warplens::cli {

int exec(const ExecOptions& options) {
  check_device_name(options.device);
  if (is_remote(options.device))
    throw InputError("A whole program runs on this machine. Use --device emulator or gpu.");
  const DeviceList devices = options.device == "emulator" ? DeviceList{} : Lab::list_devices({});
  const bool on_gpu = devices.devices.size() > 1;
  if (options.device.starts_with("gpu") && !on_gpu) throw InputError("{}", devices.no_gpu_because);

  const ProgramSources sources{
      {options.files.begin(), options.files.end()}, options.include_folders, options.definitions, on_gpu};
  const BuiltProgram built = build_program(sources, {});
  for (const std::string& note : built.notes) fmt::print(stderr, "{}\n", note);
  if (on_gpu)
    fmt::print(stderr,
               "warplens: note: the program runs on the GPU, where nothing is checked. Use --device emulator "
               "for findings.\n");
  const ProgramRun run(sources);
  std::vector<std::string> command{built.executable};
  command.insert(command.end(), options.arguments.begin(), options.arguments.end());
  std::vector<std::string> environment =
      run.environment(false, options.checks == "all" ? Checks::All : Checks::Bounds);
  if (options.device.starts_with("gpu:"))
    environment.push_back("CUDA_VISIBLE_DEVICES=" + options.device.substr(4));
  Process program(command, environment, true);
  // Ctrl+C ends the program, and the report is still written.
  std::signal(SIGINT, SIG_IGN);
  const int status = program.wait();
  if (status == 128 + SIGSEGV || status == 128 + SIGFPE)
    fmt::print(stderr, "warplens: the program crashed: {}.\n", strsignal(status - 128));

  std::vector<Finding> findings;
  for (const ProgramEvent& event : run.events()) {
    if (event.finding) findings.push_back(*event.finding);
  }
  if (!options.report.empty()) write_file(options.report, findings_json(findings));
  return status != 0 ? status : has_error(findings) ? Faulty : Fine;
}

}  // namespace warplens::cli
