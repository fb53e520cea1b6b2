// The compile service for a person's own kernels. NVRTC, in a worker, is quick but takes device code only.
// Where it cannot take what was pasted, nvcc compiles the whole file to PTX. Neither runs any of the source's
// code. program_build.h has the other half of the service, which links whole programs.
#pragma once

#include <functional>

#include "compile/local_headers.h"
#include "compile/pasted_source.h"
#include "core/compilation.h"
#include "link/worker_link.h"

namespace warplens {

struct Diagnostic {
  std::string file;
  int line = 0;
  bool is_error = true;
  std::string message;
};

struct Compilation {
  std::vector<Diagnostic> diagnostics;
  std::string log;
  std::vector<KernelPtr> kernels;  // none after an error
  HeaderSearch headers;
  std::vector<Diagnostic> omissions;  // those of the warnings that say what was left out to get this far
  bool has_sheet_mistake = false;

  // The only kernel, the sheet's first, or the one that is named. Throws InputError with the compiler's
  // messages or the choice of names.
  KernelPtr choose(const std::string& name) const;
};

// Used by one thread at a time.
class Compiler {
 public:
  // Gets NVRTC's errors at once, while nvcc is still to be asked whether they are the source's own.
  using EarlyErrors = std::function<void(const Compilation&)>;

  // Throws DeviceUnavailable if NVRTC is not installed.
  Compilation compile(const SourceFile& source, const std::string& wanted, const Control& control,
                      const EarlyErrors& early_errors = {});
  // They bound NVRTC's worker. nvcc heeds only the control.
  void set_limits(WorkerLimits limits) { link_.set_limits(limits); }
  // From now on, what NVRTC makes is also kept for later processes.
  void keep_on_disk() { keeps_on_disk_ = true; }

 private:
  // Both return `failed` unless they get further than it did.
  Compilation compile_forgivingly(SourceFile source, Compilation failed, const std::string& wanted,
                                  const Control& control);
  Compilation without_faulty_host_code(const SourceFile& source, const PreparedSource& prepared,
                                       Compilation failed, const std::string& wanted, const Control& control);
  Compilation compile_settled(const SourceFile& source, const PreparedSource& prepared,
                              const std::string& wanted, const Control& control,
                              const EarlyErrors& early_errors);
  CompileReply call_worker(const CompileRequest& request, const Control& control);
  CompileReply with_nvrtc(CompileRequest request, const SourceFile& source, const Control& control);
  CompileReply with_other_guesses(const SourceFile& source, const std::string& wanted,
                                  const CompileRequest& failed, const Control& control);

  WorkerLink link_{"emulator"};
  bool keeps_on_disk_ = false;
  std::optional<CompileRequest> last_request_;
  CompileReply last_reply_;
  std::set<std::string> needing_nvcc_;  // by name; NVRTC's errors are not theirs
  bool lacks_nvcc_ = false;
};

}  // namespace warplens
