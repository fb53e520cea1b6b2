#include "compile/pasted_source.h"

#include <fmt/format.h>

#include <QFile>
#include <algorithm>
#include <array>
#include <cctype>
#include <set>

#include "compile/host_launches.h"
#include "compile/source_scan.h"
#include "core/error.h"
#include "core/text.h"
#include "platform/toolkit.h"
#include "ptx/file_names.h"

namespace warplens {
namespace {

// What kernels expect of the C and C++ headers that are left out.
constexpr std::string_view prelude = R"(
typedef signed char int8_t; typedef short int16_t; typedef int int32_t; typedef long long int64_t; typedef long long intptr_t;
typedef unsigned char uint8_t; typedef unsigned short uint16_t; typedef unsigned uint32_t; typedef unsigned long long uint64_t;
typedef unsigned long long uintptr_t; typedef unsigned uint; typedef unsigned short ushort; typedef unsigned long ulong;
namespace std {
using ::size_t; using ::ptrdiff_t; using ::int8_t; using ::int16_t; using ::int32_t; using ::int64_t; using ::uint8_t;
using ::uint16_t; using ::uint32_t; using ::uint64_t; using ::min; using ::max; using ::abs; using ::fabs; using ::sqrt;
using ::exp; using ::log; using ::pow; using ::sin; using ::cos; using ::tanh; using ::floor; using ::ceil; using ::fmin;
using ::fmax; using ::printf;
}
#ifndef NULL
#define NULL 0
#endif
__forceinline__ void* alloca(size_t bytes) {
  size_t local;
  asm volatile("alloca.u64 %0, %1, 16;" : "=l"(local) : "l"(bytes));
  return __cvta_local_to_generic(local);
}
#define M_PI 3.14159265358979323846
#define M_E 2.7182818284590452354
#define M_SQRT2 1.41421356237309504880
#define INFINITY __int_as_float(0x7f800000)
#define NAN __int_as_float(0x7fffffff)
#define FLT_MAX 3.402823466e+38f
#define FLT_MIN 1.175494351e-38f
#define FLT_EPSILON 1.192092896e-7f
#define DBL_MAX 1.7976931348623157e+308
#define DBL_EPSILON 2.2204460492503131e-16
#define INT_MAX 0x7fffffff
#define INT_MIN (-INT_MAX - 1)
#define UINT_MAX 0xffffffff
#define RAND_MAX 0x7fffffff
)";

// The whole of CUB holds host code too.
constexpr std::string_view cub_for_kernels = R"(
#include <cub/block/block_load.cuh>
#include <cub/block/block_radix_sort.cuh>
#include <cub/block/block_reduce.cuh>
#include <cub/block/block_scan.cuh>
#include <cub/block/block_store.cuh>
#include <cub/warp/warp_reduce.cuh>
#include <cub/warp/warp_scan.cuh>
)";

// Text to put into a source, by its place there.
using Insertions = std::map<size_t, std::string>;

std::string with_insertions(std::string_view source, const Insertions& insertions) {
  std::string whole;
  size_t copied = 0;
  for (const auto& [place, text] : insertions) {
    whole += source.substr(copied, place - copied);
    whole += text;
    copied = place;
  }
  whole += source.substr(copied);
  return whole;
}

int line_at(std::string_view text, size_t place) {
  return 1 + static_cast<int>(std::ranges::count(text.substr(0, place), '\n'));
}

// A carriage return alone ends a line too, as on old Macs.
std::string with_line_feeds(std::string text) {
  for (size_t at = text.find('\r'); at != std::string::npos; at = text.find('\r', at + 1)) {
    if (text[at + 1] != '\n' && text[at + 1] != '\r') text[at] = '\n';
  }
  return text;
}

bool starts_with_any(const std::string& name, std::initializer_list<std::string_view> starts) {
  return std::ranges::any_of(starts, [&](std::string_view start) { return name.starts_with(start); });
}

bool stays_in_its_folder(const std::string& header) {
  return !header.starts_with('/') && header.find_first_of(">\\:") == std::string::npos &&
         header.find("..") == std::string::npos;
}

bool is_library_for_nvrtc(const std::string& header) {
  return starts_with_any(
      header, {"cub/cub.cuh", "curand_kernel", "cuda_fp16", "cuda_bf16", "cooperative_groups", "cuda/",
               "cub/block", "cub/warp", "math_constants", "cuComplex", "mma.h"});
}

bool is_library_for_host(const std::string& header) {
  return starts_with_any(header, {"cuda", "cutil", "cublas", "helper_", "device_", "std", "math.h",
                                  "string.h", "time.h", "assert.h"});
}

// Whether NVRTC can take this header of the toolkit's, or must be left to say that it is missing.
bool is_kept_for_nvrtc(const IncludeTarget& header) {
  return is_library_for_nvrtc(header.name) || (header.quoted && !is_library_for_host(header.name));
}

// cuRAND is a package of its own, which the fetched compiler and some toolkits are without.
bool is_of_absent_curand(const std::string& header) {
  if (header != "curand_kernel.h") return false;
  const std::optional<NvrtcFiles> nvrtc = look_for_nvrtc();
  std::error_code unknown;
  return nvrtc && !exists(nvrtc->headers / header, unknown);
}

bool is_installed(const std::string& header) {
  if (!stays_in_its_folder(header) || is_of_absent_curand(header)) return false;
  std::error_code unknown;
  return is_library_for_nvrtc(header) || std::filesystem::exists("/usr/include/" + header, unknown) ||
         starts_with_any(header, {"cuda.h", "cuda_runtime", "cublas", "cub/", "thrust/"});
}

bool names_host_type_or_call(std::string_view declaration) {
  return has_any_word(declaration, {"vector",
                                    "string",
                                    "chrono",
                                    "cout",
                                    "cerr",
                                    "cin",
                                    "endl",
                                    "mt19937",
                                    "thrust",
                                    "FILE",
                                    "timeval",
                                    "cudaMalloc",
                                    "cudaMallocManaged",
                                    "cudaFree",
                                    "cudaMemcpy",
                                    "cudaError_t",
                                    "cudaEvent_t",
                                    "cudaStream_t",
                                    "cudaDeviceProp",
                                    "cublasHandle_t"});
}

// Their headers are left out, and need not even be installed.
bool names_host_library(std::string_view declaration) {
  const bool names_a_namespace =
      has_word(declaration, "namespace") || declaration.find("::") != std::string_view::npos;
  return names_a_namespace && has_any_word(declaration, {"cv", "sf", "torch", "pybind11", "boost"});
}

std::string guessed_instance(const KernelTemplate& kernel, const std::string& guessed_type) {
  // A template's later numbers usually divide its first ones, as a thread's share does a block's tile.
  constexpr std::array<const char*, 4> usual_numbers{"32", "32", "8", "4"};
  size_t numbers = 0;
  std::vector<std::string> arguments;
  for (const KernelTemplate::Parameter& parameter : kernel.parameters) {
    switch (parameter.takes) {
      case KernelTemplate::Takes::Type: arguments.push_back(guessed_type); break;
      case KernelTemplate::Takes::Bool: arguments.emplace_back("true"); break;
      case KernelTemplate::Takes::Number:
        arguments.emplace_back(usual_numbers.at(std::min(numbers, usual_numbers.size() - 1)));
        ++numbers;
        break;
    }
  }
  return fmt::format("{}<{}>", kernel.name, fmt::join(arguments, ", "));
}

class Preparation {
 public:
  enum class Keep : uint8_t { DeviceCode, Everything };

  Preparation(const SourceFile& source, Keep keep) : source_(source), keep_(keep), local_headers_(source) {
    prepared_.request.name = source.name;
    prepared_.request.source = prepared_text(source.text, source.name, 0);
    prepared_.headers = local_headers_.search();
  }

  const PreparedSource& prepared() const { return prepared_; }

  // With no host code, nothing launches a template, so the compiler must be told which instances to make.
  void choose_instances(const std::string& wanted, const std::string& guessed_type) {
    if (templates_.empty()) return;
    const SourceScan whole(source_.text);
    const SourceScan kept(prepared_.request.source);
    const HostLaunches launches(source_.text, prepared_.headers.found);
    for (const KernelTemplate& kernel : templates_) {
      const bool is_wanted = wanted.starts_with(kernel.name + "<");
      std::vector<std::string> instances;
      if (is_wanted) instances.push_back(wanted);
      for (const std::string& launched : launched_instances(kernel.name, whole, kept, launches)) {
        const std::string_view arguments = std::string_view(launched).substr(kernel.name.size());
        if (!arguments.empty() && names_are_known(arguments, kept)) {
          instances.push_back(launched);
        } else if (!is_wanted) {
          prepared_.misses_an_instance = true;
        }
      }
      if (instances.empty() && !guessed_type.empty())
        instances.push_back(guessed_instance(kernel, guessed_type));
      for (const std::string& instance : instances)
        prepared_.request.instantiations.push_back(kernel.scope + instance);
    }
  }

 private:
  // As they are spelt, so that they follow a constant that is set anew, unless that needs the host code.
  std::vector<std::string> launched_instances(const std::string& name, const SourceScan& whole,
                                              const SourceScan& kept, const HostLaunches& launches) const {
    std::vector<std::string> spelt = whole.launched_instances(name);
    const auto is_usable = [&](std::string_view instance) {
      return names_are_known(instance.substr(name.size()), kept);
    };
    if (std::ranges::all_of(spelt, is_usable)) return spelt;
    return launches.instances_of(name).value_or(spelt);
  }

  // An instance may be spelt with a constant or a parameter of host code, which is gone.
  bool names_are_known(std::string_view arguments, const SourceScan& kept) const {
    const auto is_known = [&](std::string_view word) {
      if (word.empty() || std::isdigit(static_cast<unsigned char>(word.front())) != 0) return true;
      const bool is_built_in =
          word.ends_with("_t") || has_any_word(word, {"int", "float", "double", "unsigned", "long", "short",
                                                      "char", "true", "false"});
      if (is_built_in || definitions_.contains(std::string(word))) return true;
      return has_word(kept.code(), word) && !template_parameters_.contains(std::string(word));
    };
    return std::ranges::all_of(split(arguments, "<>,*+-/ \t\r\n"), is_known);
  }

  std::string prepared_text(const std::string& written, const std::string& file, int depth) {
    const std::string original = with_line_feeds(written);
    const SourceScan scan(original);
    Insertions includes;
    for (const Directive& directive : scan.directives()) {
      if (directive.keyword == "define") note_definition(directive.rest);
      if (directive.keyword == "include")
        includes[directive.range.first] = rewritten_include(
            directive.rest, {.file = file, .line = line_at(original, directive.range.first)}, depth);
    }
    std::string text = original;
    if (keep_ == Keep::DeviceCode) leave_host_code_out(scan, text);
    // A directive holds for the rest of the file, even if it stood within a host function.
    for (const Directive& directive : scan.directives()) {
      const auto [first, end] = directive.range;
      text.replace(first, end - first, original, first, end - first);
      if (directive.keyword == "include") blank_out(text, directive.range);
    }
    for (const IncludeTest& test : scan.include_tests()) {
      const bool is_local =
          local_headers_.find_readable(test.header.name, file).kind == LocalHeaders::Match::Kind::Found;
      // The compiler answers for its own folders, and is told nothing of any other.
      if (!is_local && !test.header.quoted && stays_in_its_folder(test.header.name)) continue;
      blank_out(text, test.range);
      text[test.range.first] = is_local ? '1' : '0';
    }
    // The includes that were understood are blank now. Misspelt, any other is a compile error and opens
    // nothing.
    for (const size_t keyword : possible_includes(text)) text[keyword] = '_';

    Insertions insertions = keep_ == Keep::DeviceCode ? type_witnesses(scan, text) : Insertions();
    for (const auto& [place, include] : includes) insertions[place] += include;
    std::string whole = with_insertions(text, insertions);
    if (keep_ == Keep::DeviceCode) return whole;
    return fmt::format("#line 1 \"{}\"\n{}", ptx::escaped_path(file), whole);
  }

  void leave_host_code_out(const SourceScan& scan, std::string& text) {
    for (const Declaration& declaration : scan.declarations()) {
      if (!is_host_only(declaration)) continue;
      blank_out(text, declaration.range);
      prepared_.is_partial = true;
    }
    for (const KernelTemplate& kernel : scan.kernel_templates()) {
      templates_.push_back(kernel);
      for (const KernelTemplate::Parameter& parameter : kernel.parameters)
        template_parameters_.insert(parameter.name);
    }
  }

  bool has_device_mark(std::string_view text) const {
    return std::ranges::any_of(device_marks_, [&](const std::string& mark) { return has_word(text, mark); });
  }

  bool is_host_only(const Declaration& declaration) const {
    const std::string& heading = declaration.heading;
    if (has_device_mark(heading) || has_word(heading, "constexpr")) return false;
    return declaration.is_function || is_prototype(heading) || names_host_type_or_call(heading) ||
           names_host_library(heading);
  }

  // NVRTC's debug information leaves out a function's shared variables, so each gets a pointer to its type
  // beside it.
  static Insertions type_witnesses(const SourceScan& scan, std::string_view text) {
    Insertions witnesses;
    for (const SharedDeclarator& shared : scan.shared_declarators()) {
      const bool was_left_out = text[shared.semicolon] != ';';
      if (was_left_out) continue;
      witnesses[shared.semicolon + 1] +=
          fmt::format(" [[maybe_unused]] decltype({1})* {0}{1};", type_witness_prefix, shared.name);
    }
    return witnesses;
  }

  void note_definition(std::string_view definition) {
    const std::string name(split(definition, " \t(").front());
    if (name.empty()) return;
    if (has_device_mark(definition)) device_marks_.push_back(name);
    definitions_[name] = trimmed(definition.substr(name.size()));
  }

  LocalHeaders::Match find_header(const IncludeTarget& header, const std::string& file) {
    LocalHeaders::Match match = header.quoted ? local_headers_.find(header.name, file)
                                              : local_headers_.find_readable(header.name, file);
    if (match.kind != LocalHeaders::Match::Kind::Missing || !source_.forgives_lost_headers ||
        is_installed(header.name))
      return match;
    return local_headers_.find_in_project(header.name, file);
  }

  // Kernels seldom need what a course's header has for its host code.
  bool is_forgiven(const IncludeTarget& header) const {
    return source_.forgives_lost_headers && keep_ == Keep::DeviceCode && is_kept_for_nvrtc(header) &&
           !is_installed(header.name);
  }

  // Empty where the header is left out.
  std::string rewritten_include(const std::string& target, const SourceLine& where, int depth) {
    constexpr int deepest_include = 64;
    const std::string& file = where.file;
    const auto macro = definitions_.find(target);
    const std::optional<IncludeTarget> header =
        IncludeTarget::of(macro != definitions_.end() ? macro->second : target);
    if (!header) return "#error Warplens cannot tell which file this includes. Give its name in quotes.";

    const LocalHeaders::Match match = find_header(*header, file);
    if (match.kind == LocalHeaders::Match::Kind::Missing) {
      if (!is_forgiven(*header)) return installed_include(*header);
      prepared_.lost_headers.push_back({.name = header->name, .where = where});
      return "";
    }
    if (match.kind == LocalHeaders::Match::Kind::Withheld)
      return fmt::format("#error \"{}\" was not read, because it is no source file of this project.",
                         header->name);
    if (depth == deepest_include) throw InputError("{} nests its headers more than {} deep.", file, depth);

    // The name is entered first, since a header may come to include itself.
    const std::string given_name =
        keep_ == Keep::DeviceCode ? match.name : fmt::format("header_{}.h", given_names_.size());
    const auto [known, is_new] = given_names_.try_emplace(match.name, given_name);
    if (is_new) {
      std::string text = prepared_text(local_headers_.search().found.at(match.name), match.name, depth + 1);
      prepared_.request.headers[given_name] = std::move(text);
    }
    return fmt::format("#include \"{}\"", known->second);
  }

  // Angle brackets keep the compiler to the toolkit's and the system's folders.
  std::string installed_include(const IncludeTarget& header) {
    const std::string& name = header.name;
    if (keep_ == Keep::DeviceCode && !is_kept_for_nvrtc(header)) {
      prepared_.is_partial = true;
      return "";
    }
    if (!stays_in_its_folder(name)) return fmt::format("#error cannot open source file \"{}\"", name);
    if (keep_ == Keep::DeviceCode && is_of_absent_curand(name))
      return "#error This compiler came without cuRAND. Install the CUDA Toolkit, which has curand_kernel.h.";
    if (keep_ == Keep::DeviceCode && name == "cub/cub.cuh") {
      prepared_.request.headers[name] = cub_for_kernels;
      prepared_.is_partial = true;
    }
    return fmt::format("#include <{}>", name);
  }

  const SourceFile& source_;
  Keep keep_;
  LocalHeaders local_headers_;
  PreparedSource prepared_;
  std::map<std::string, std::string> given_names_;  // what the compiler is told that each header is called
  std::map<std::string, std::string> definitions_;
  std::vector<std::string> device_marks_{"__global__", "__device__", "__constant__", "__shared__"};
  std::vector<KernelTemplate> templates_;
  std::set<std::string> template_parameters_;
};

}  // namespace

PreparedSource prepare_source(const SourceFile& source, const std::string& wanted,
                              const std::string& guessed_type) {
  Preparation preparation(source, Preparation::Keep::DeviceCode);
  preparation.choose_instances(wanted, guessed_type);
  PreparedSource prepared = preparation.prepared();
  QFile old_shuffles(":/include/__nv_old_shuffles.h");
  old_shuffles.open(QFile::ReadOnly);
  prepared.request.headers[prelude_header] = std::string(prelude) + old_shuffles.readAll().toStdString();
  return prepared;
}

PreparedSource prepare_whole_source(const SourceFile& source) {
  return Preparation(source, Preparation::Keep::Everything).prepared();
}

}  // namespace warplens
