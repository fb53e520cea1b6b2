#include "runtime/journal.h"

#include <dlfcn.h>
#include <execinfo.h>
#include <fmt/core.h>

#include <cstdlib>

#include "core/files.h"
#include "core/process.h"
#include "core/serial.h"
#include "core/text.h"
#include "ptx/module.h"

namespace warplens::runtime {

CallStack CallStack::here() {
  CallStack stack{std::vector<void*>(32)};
  stack.returns.resize(backtrace(stack.returns.data(), static_cast<int>(stack.returns.size())));
  return stack;
}

SourceLine CallStack::line() const {
  static auto& known = *new std::map<std::vector<void*>, SourceLine>;
  if (const auto found = known.find(returns); found != known.end()) return found->second;
  SourceLine& own = known[returns];
  const std::filesystem::path program = std::filesystem::read_symlink("/proc/self/exe");
  std::vector<std::string> command{"addr2line", "--inlines", "--exe=" + program.string()};
  for (void* const address : returns) {
    Dl_info library{};
    std::error_code ignored;
    if (dladdr(address, &library) == 0 || !equivalent(program, library.dli_fname, ignored)) continue;
    command.push_back(
        fmt::format("{:#x}", static_cast<char*>(address) - static_cast<char*>(library.dli_fbase) - 1));
  }
  const std::string places = run_to_end(command).output;
  for (const std::string_view place : split(places, "\n")) {
    const std::string file(place.substr(0, place.rfind(':')));
    const int line = std::atoi(std::string(place.substr(place.rfind(':') + 1)).c_str());
    if (line > 0 && !ptx::is_toolkit_file(file) && file.find(".cudafe1.") == std::string::npos)
      return own = {file, line};
  }
  return own;
}

Journal::Journal() : recording_(std::getenv("WARPLENS_RECORD") != nullptr) {
  const char* const folder = std::getenv("WARPLENS_JOURNAL");
  if (folder != nullptr) file_.open((folder_ = folder) / journal_file_name, std::ios::app);
}

void Journal::report(const Finding& finding) {
  constexpr size_t most_findings = 200;
  // Findings about different arrays on one line differ after their numbers are taken out.
  std::string wording = finding.message;
  std::erase_if(wording, [](char c) { return std::isdigit(static_cast<unsigned char>(c)) != 0; });
  if (reported_.size() == most_findings || !reported_.emplace(finding.kind, finding.where, wording).second)
    return;
  Finding shown = finding;
  if (!shown.where.file.empty()) shown.where.file = proximate(std::filesystem::path(shown.where.file));
  if (shown.where.file.starts_with("../..")) shown.where.file = finding.where.file;
  std::fflush(stdout);
  fmt::print(stderr, "{}\n", report_line(shown));
  file_ << json_text(ProgramEvent{.kind = "finding", .finding = shown}) << std::endl;
}

void Journal::abandon(const Finding& finding) {
  report(finding);
  std::fflush(nullptr);
  std::_Exit(1);
}

void Journal::record(ProgramEvent event, const CallStack& stack) {
  if (!recording()) return;
  if (++events_ == most_program_events)
    event = {.kind = "end",
             .text = "The recording ends here, at its limit of " + counted(most_program_events, "event")};
  event.where = stack.returns.empty() ? caller() : stack.line();
  file_ << json_text(event) << std::endl;
}

std::string Journal::keep(std::span<const std::byte> bytes) {
  const std::filesystem::path path = folder_ / fmt::format("{}.bin", ++files_);
  write_file(path, {reinterpret_cast<const char*>(bytes.data()), bytes.size()});
  kept_bytes_ += bytes.size();
  return path;
}

}  // namespace warplens::runtime
