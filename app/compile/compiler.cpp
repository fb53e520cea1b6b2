#include "compile/compiler.h"

#include <fmt/format.h>

#include <QRegularExpression>
#include <QTemporaryDir>
#include <algorithm>
#include <charconv>

#include "compile/faulty_host_code.h"
#include "compile/own_kernel.h"
#include "compile/pasted_source.h"
#include "compile/program_build.h"
#include "compile/sheet_source.h"
#include "compile/variant_cache.h"
#include "core/text.h"
#include "platform/files.h"
#include "ptx/file_names.h"
#include "ptx/kernel_reader.h"

namespace warplens {
namespace {

// Both compilers write "file(line): error: message".
std::vector<Diagnostic> read_diagnostics(std::string_view log) {
  std::vector<Diagnostic> diagnostics;
  for (const std::string_view text : split(log, "\n")) {
    const size_t close = text.find("): ");
    const size_t open = text.rfind('(', close);
    const size_t colon = text.find(": ", close + 3);
    if (close == std::string_view::npos || open == std::string_view::npos || colon == std::string_view::npos)
      continue;
    const std::string_view kind = text.substr(close, colon - close);
    Diagnostic diagnostic{std::string(text.substr(0, open)), 0, kind.find("error") != std::string_view::npos,
                          std::string(text.substr(colon + 2))};
    // Warplens's own messages about headers come this way.
    constexpr std::string_view error_directive = "#error directive: ";
    if (diagnostic.message.starts_with(error_directive)) diagnostic.message.erase(0, error_directive.size());
    std::from_chars(&text[open + 1], &text[close], diagnostic.line);
    if (diagnostic.line > 0 && (diagnostic.is_error || kind.find("warning") != std::string_view::npos))
      diagnostics.push_back(diagnostic);
  }
  return diagnostics;
}

// The compiler quotes lines as it got them, with what was added to learn the types of shared arrays.
std::string without_witnesses(const std::string& log) {
  static const QRegularExpression witness(QString::fromStdString(
      fmt::format(R"( \[\[maybe_unused\]\] decltype\(\w+\)\* {}\w+;)", type_witness_prefix)));
  return QString::fromStdString(log).remove(witness).toStdString();
}

bool has_compile_error(const Compilation& compilation) {
  return std::ranges::any_of(compilation.diagnostics, &Diagnostic::is_error);
}

// nvcc takes the names that #line gives as relative to the working folder.
std::string with_given_names(const std::string& ptx) {
  const std::string working_folder = std::filesystem::current_path().string();
  const std::string prefix = working_folder + '/';
  const std::string renamed = ptx::with_files_renamed(ptx, [&](const std::string& path) {
    return path.starts_with(prefix) ? path.substr(prefix.size()) : path;
  });
  return ptx::without_folder(renamed, working_folder);
}

CompileReply with_nvcc(const SourceFile& source, const std::string& wanted, const Control& control) {
  control.report("Compiling " + source.name + " with nvcc");
  CompileRequest request = prepare_whole_source(source).request;
  follow_sheet(source, request);
  if (wanted.ends_with('>')) request.instantiations.push_back(wanted);
  for (size_t i = 0; i < request.instantiations.size(); ++i)
    request.source += fmt::format("\nauto __nv_wanted_instance_{} = &{};\n", i, request.instantiations[i]);
  const QTemporaryDir scratch;
  if (!scratch.isValid())
    throw InputError("There is no room for a temporary folder: {}.", scratch.errorString().toStdString());
  const std::filesystem::path folder = scratch.path().toStdString();
  const std::filesystem::path file = folder / "source.cu";
  write_file(file, request.source);
  for (const auto& [name, text] : request.headers) write_file(folder / name, text);
  try {
    const DeviceCode code = compile_device_code({.files = {file}, .target = source.target}, file, control);
    return {.succeeded = true,
            .log = code.assembler_report,
            .ptx = with_given_names(code.ptx),
            .debug_ptx = with_given_names(code.debug_ptx)};
  } catch (const CompileFailure& failure) {
    return {.log = failure.log};
  }
}

void add_sheet_mistake(Compilation& compilation, const std::string& file, const SheetError& error) {
  compilation.diagnostics.push_back({.file = file, .line = error.line, .message = error.message});
  compilation.log = fmt::format("{}:{}: error: in the sheet: {}", file, error.line, error.message);
  compilation.has_sheet_mistake = true;
}

void note_omission(Compilation& compilation, const SourceLine& where, const std::string& message) {
  const Diagnostic warning{.file = where.file, .line = where.line, .is_error = false, .message = message};
  compilation.diagnostics.push_back(warning);
  compilation.omissions.push_back(warning);
}

// False after a mistake in the sheet. Whoever edits a built-in kernel beyond what its sheet can launch has
// made none, and gets a guess.
bool add_sheet_kernels(Compilation& compilation, const SourceFile& source, const CompiledFile& file) {
  try {
    for (Kernel& kernel : kernels_of_sheet(source, file, compilation.headers.found))
      compilation.kernels.push_back(std::make_shared<const Kernel>(std::move(kernel)));
  } catch (const SheetError& error) {
    if (!has_built_in_sheet(source.text)) {
      add_sheet_mistake(compilation, source.name, error);
      return false;
    }
    compilation.diagnostics.push_back(
        {.file = source.name,
         .line = error.line,
         .is_error = false,
         .message = "The sheet no longer fits, so the launch is guessed. " + error.message});
  }
  return true;
}

// One whose signature cannot be read is left out, and the log says why.
Compilation with_bare_kernels(Compilation compilation, const SourceFile& source, const CompiledFile& file) {
  for (const std::string& name : ptx::kernel_names(file)) {
    auto kernel = std::make_shared<Kernel>(Kernel{.name = name, .defines = source.settings});
    try {
      ptx::read_kernel(file, *kernel);
      compilation.kernels.push_back(kernel);
    } catch (const InputError& error) {
      compilation.log = error.what();
    }
  }
  return compilation;
}

// A kernel that only a reference launches is listed if it is asked for.
bool is_left_to_sheet(const Compilation& compilation, const std::string& name, const std::string& wanted) {
  if (compilation.kernels.empty() || !compilation.kernels.front()->sheet.is_written) return false;
  if (std::ranges::count(compilation.kernels, name, &Kernel::name) > 0) return true;
  const auto has_name = [&](const auto& other) { return other.second->name == name; };
  return name != wanted && std::ranges::any_of(compilation.kernels.front()->others, has_name);
}

// Guessing takes time, so the other kernels are left out where the file has the one that is wanted.
std::vector<std::string> names_to_guess(const std::vector<std::string>& names, const std::string& wanted) {
  std::vector<std::string> matching;
  std::ranges::copy_if(names, std::back_inserter(matching), [&](const std::string& name) {
    return name.substr(0, name.find('<')) == wanted.substr(0, wanted.find('<'));
  });
  return matching.empty() ? names : matching;
}

Compilation read_reply(const CompileReply& reply, const SourceFile& source, const std::string& wanted,
                       const HeaderSearch& headers, const Control& control) {
  Compilation compilation{
      .diagnostics = read_diagnostics(reply.log), .log = without_witnesses(reply.log), .headers = headers};
  if (!reply.succeeded) return compilation;
  const CompiledFile file{.name = source.name,
                          .source = source.text,
                          .ptx = reply.ptx,
                          .debug_ptx = reply.debug_ptx,
                          .assembler_report = reply.log,
                          .machine_code = reply.machine_code};
  compilation.log = source.name + " has no __global__ function.";
  if (source.wants_code_only) return with_bare_kernels(std::move(compilation), source, file);
  const std::vector<std::string> names = ptx::kernel_names(file);
  if (names.empty() || !add_sheet_kernels(compilation, source, file)) return compilation;
  for (const std::string& name : names_to_guess(names, wanted)) {
    if (is_left_to_sheet(compilation, name, wanted)) continue;
    auto kernel =
        std::make_shared<Kernel>(Kernel{.name = name, .defines = source.settings, .headers = headers.found});
    try {
      ptx::read_kernel(file, *kernel);
      guess_sheet(*kernel, control);
      if (!wanted.ends_with('>')) doubt_unwritten_instance(*kernel);
      compilation.kernels.push_back(kernel);
    } catch (const InputError& error) {
      if (name == wanted) throw;
      compilation.log = error.what();
    }
  }
  return compilation;
}

}  // namespace

KernelPtr Compilation::choose(const std::string& name) const {
  if (kernels.empty()) throw InputError("{}", trimmed(log));
  std::vector<std::string> names;
  const auto without_spaces = [](std::string text) {
    std::erase(text, ' ');
    return text;
  };
  for (const KernelPtr& kernel : kernels) {
    if (without_spaces(kernel->name) == without_spaces(name) ||
        (name.empty() && (kernels.size() == 1 || kernel->sheet.is_written)))
      return kernel;
    names.push_back(kernel->name);
  }
  for (const KernelPtr& kernel : kernels) {
    if (kernel->name.starts_with(name.substr(0, name.find('<')) + "<")) return kernel;
  }
  const std::string& file = kernels.front()->code.file;
  if (name.empty())
    throw InputError("{} has several kernels: {}. Choose one, as in {}:{}.", file, listed(names), file,
                     names.front());
  throw InputError("{} has no kernel \"{}\". It has {}.", file, name, listed(names));
}

CompileReply Compiler::call_worker(const CompileRequest& request, const Control& control) {
  if (request == last_request_) return last_reply_;
  std::optional<CompileReply> kept = keeps_on_disk_ ? find_variant(request) : std::nullopt;
  if (kept) return std::move(*kept);

  const Message message{{{"do", "compile"}, {"request", request}}};
  const bool was_running = link_.running();
  Message answer;
  try {
    answer = link_.call(message, control);
  } catch (const WorkerLost&) {
    // A worker that ended while it was idle says nothing about this source.
    if (!was_running) throw;
    answer = link_.call(message, control);
  }
  last_reply_ = answer.body;
  last_reply_.machine_code = std::move(answer.attached);
  last_request_ = request;
  if (keeps_on_disk_ && last_reply_.succeeded) keep_variant(request, last_reply_);
  return last_reply_;
}

CompileReply Compiler::with_nvrtc(CompileRequest request, const SourceFile& source, const Control& control) {
  follow_sheet(source, request);
  request.architecture = source.target.value_or(usual_target).architecture;
  request.wants_machine_code = source.wants_machine_code;
  CompileReply reply = call_worker(request, control);
  if (reply.succeeded || source.target || !may_need_newer_target(reply.log)) return reply;
  request.architecture = newer_target.architecture;
  return call_worker(request, control);
}

// A wrong guess at a template's arguments is no mistake in the source.
CompileReply Compiler::with_other_guesses(const SourceFile& source, const std::string& wanted,
                                          const CompileRequest& failed, const Control& control) {
  std::vector<std::string> tried = failed.instantiations;
  for (const char* const type : {"int", ""}) {
    const CompileRequest other = prepare_source(source, wanted, type).request;
    if (other.instantiations == tried) continue;
    tried = other.instantiations;
    CompileReply reply = with_nvrtc(other, source, control);
    if (reply.succeeded && reply.ptx.find(".entry") != std::string::npos) return reply;
  }
  return {};
}

Compilation Compiler::compile(const SourceFile& source, const std::string& wanted, const Control& control,
                              const EarlyErrors& early_errors) {
  control.report("Compiling " + source.name);
  const PreparedSource prepared = prepare_source(source, wanted);
  SourceFile settled;
  try {
    settled = with_sheet_settled(source, prepared.request);
  } catch (const SheetError& error) {
    Compilation refused{.headers = prepared.headers};
    add_sheet_mistake(refused, source.name, error);
    return refused;
  }

  // A file with no sheet may leave a constant for the command line to define.
  if (!settled.sheet && settled.settings.size() < source.settings.size()) {
    const std::string log = with_nvrtc(prepared.request, settled, control).log;
    for (const auto& [name, value] : source.settings) {
      if (log.find(fmt::format("identifier \"{}\" is undefined", name)) != std::string::npos)
        settled.settings[name] = value;
    }
  }
  Compilation compilation = compile_settled(settled, prepared, wanted, control, early_errors);
  const bool may_be_the_hosts_fault =
      compilation.kernels.empty() && !compilation.has_sheet_mistake && prepared.headers.withheld.empty();
  if (!may_be_the_hosts_fault || source.wants_code_only) return compilation;
  return compile_forgivingly(settled, std::move(compilation), wanted, control);
}

Compilation Compiler::compile_forgivingly(SourceFile source, Compilation failed, const std::string& wanted,
                                          const Control& control) {
  source.forgives_lost_headers = true;
  const PreparedSource prepared = prepare_source(source, wanted);
  const bool has_found_more = prepared.headers.found.size() > failed.headers.found.size();
  Compilation compilation = failed;
  if (has_found_more || !prepared.lost_headers.empty())
    compilation = compile_settled(source, prepared, wanted, control, {});
  if (compilation.kernels.empty() && prepared.is_partial)
    compilation = without_faulty_host_code(source, prepared, std::move(compilation), wanted, control);
  if (compilation.kernels.empty() && !has_found_more) return failed;

  for (const LostHeader& lost : prepared.lost_headers)
    note_omission(compilation, lost.where,
                  lost.name + " cannot be found, so it is left out. nvcc would stop here.");
  return compilation;
}

Compilation Compiler::without_faulty_host_code(const SourceFile& source, const PreparedSource& prepared,
                                               Compilation failed, const std::string& wanted,
                                               const Control& control) {
  // Each round may uncover the users of what the last one left out.
  constexpr int most_rounds = 8;
  const auto error = std::ranges::find_if(failed.diagnostics, &Diagnostic::is_error);
  if (error == failed.diagnostics.end()) return failed;

  CompileRequest request = prepared.request;
  CompileReply reply = with_nvrtc(request, source, control);
  for (int round = 0; round < most_rounds && !reply.succeeded; ++round) {
    if (!leave_out_faulty_host_code(request, read_diagnostics(reply.log))) return failed;
    reply = with_nvrtc(request, source, control);
  }
  Compilation compilation = read_reply(reply, source, wanted, prepared.headers, control);
  if (compilation.kernels.empty()) return failed;
  // NVRTC refuses sound host code too, so only nvcc can find fault with it.
  if (lacks_nvcc_) return compilation;
  note_omission(compilation, {.file = error->file, .line = error->line},
                "The whole file does not compile, so only what its kernels need is used. The first error: " +
                    error->message);
  return compilation;
}

Compilation Compiler::compile_settled(const SourceFile& source, const PreparedSource& prepared,
                                      const std::string& wanted, const Control& control,
                                      const EarlyErrors& early_errors) {
  const std::vector<std::string>& instances = prepared.request.instantiations;
  CompileReply reply = with_nvrtc(prepared.request, source, control);
  if (!reply.succeeded && !instances.empty() && !source.sheet) {
    CompileReply other = with_other_guesses(source, wanted, prepared.request, control);
    if (other.succeeded) {
      reply = std::move(other);
    } else {
      reply.log += fmt::format(
          "Templates were compiled as {}. To choose, give FILE.cu:name<arguments>, or put such a launch in "
          "the file.",
          listed(instances));
    }
  }
  Compilation compilation = read_reply(reply, source, wanted, prepared.headers, control);
  const bool awaits_permission = !reply.succeeded && !prepared.headers.withheld.empty();
  const bool has_failed = compilation.kernels.empty();
  const bool needs_nvcc =
      (prepared.misses_an_instance && !source.sheet) || (has_failed && prepared.is_partial);
  if (!needs_nvcc || awaits_permission || compilation.has_sheet_mistake) return compilation;

  if (has_failed && early_errors && !needing_nvcc_.contains(source.name)) early_errors(compilation);
  try {
    Compilation whole =
        read_reply(with_nvcc(source, wanted, control), source, wanted, prepared.headers, control);
    if (!whole.kernels.empty()) needing_nvcc_.insert(source.name);
    // nvcc may stop at a missing header of the host's, which says nothing about the kernels.
    if (!whole.kernels.empty() || (has_failed && has_compile_error(whole))) return whole;
  } catch (const DeviceUnavailable&) {
    // With no nvcc, NVRTC's word stands.
    lacks_nvcc_ = true;
  }
  return compilation;
}

}  // namespace warplens
