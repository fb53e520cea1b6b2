#include "cuda/nvrtc.h"

#include <fmt/core.h>
#include <nvrtc.h>

#include <future>

#include "core/error.h"
#include "cuda/renamed_files.h"
#include "platform/nvrtc_names.h"
#include "platform/shared_library.h"
#include "platform/toolkit.h"
#include "ptx/file_names.h"
#include "ptx/module.h"

namespace warplens::cuda {
namespace {

class Nvrtc {
 public:
  Nvrtc() : files_(find_nvrtc()), library_(files_.library) {
    if (!library_.is_open())
      throw DeviceUnavailable(fmt::format("NVRTC cannot be loaded: {}", library_.error()));
    files_.headers = folder_for_nvrtc(files_.headers);
    // NVRTC asks for this library by its bare name, which works outside the search path only if it is already
    // loaded.
    for (const auto& entry : std::filesystem::directory_iterator(files_.library.parent_path())) {
      if (entry.path().filename().string().starts_with(nvrtc_builtins_prefix))
        builtins_.emplace_back(entry.path());
    }
  }

  const std::filesystem::path& include_folder() const { return files_.headers; }

  struct Made {
    std::string ptx;  // empty after an error
    std::string log;
    std::string machine_code;
  };

  Made compile(const CompileRequest& request, std::vector<const char*> options) const {
    const std::string headers_option = "-I" + files_.headers.generic_string();
    const std::string libraries_option = headers_option + "/cccl";
    options.insert(options.end(), {"-std=c++17", "-default-device"});
    if (!files_.headers.empty())
      options.insert(options.end(), {headers_option.c_str(), libraries_option.c_str()});
    std::vector<const char*> names;
    std::vector<const char*> texts;
    for (const auto& [name, text] : request.headers) {
      names.push_back(name.c_str());
      texts.push_back(text.c_str());
    }
    if (request.headers.contains(prelude_header)) options.insert(options.end(), {"-include", prelude_header});

#define WARPLENS_NVRTC(name) library_.find<decltype(name)>(#name)
    nvrtcProgram program = nullptr;
    if (WARPLENS_NVRTC(nvrtcCreateProgram)(&program, request.source.c_str(), request.name.c_str(),
                                           static_cast<int>(names.size()), texts.data(),
                                           names.data()) != NVRTC_SUCCESS) {
      throw DeviceError("NVRTC refused the program.");
    }
    for (const std::string& name : request.instantiations)
      WARPLENS_NVRTC(nvrtcAddNameExpression)(program, name.c_str());
    const nvrtcResult result =
        WARPLENS_NVRTC(nvrtcCompileProgram)(program, static_cast<int>(options.size()), options.data());
    const auto bytes_from = [&](auto get_size, auto get) {
      size_t size = 0;
      if (get_size(program, &size) != NVRTC_SUCCESS || size == 0) return std::string();
      std::string bytes(size, '\0');
      get(program, bytes.data());
      return bytes;
    };
    const auto text_from = [&](auto get_size, auto get) {
      std::string text = bytes_from(get_size, get);
      if (!text.empty()) text.pop_back();
      return text;
    };
    Made made{.log = text_from(WARPLENS_NVRTC(nvrtcGetProgramLogSize), WARPLENS_NVRTC(nvrtcGetProgramLog))};
    if (result == NVRTC_SUCCESS) {
      made.ptx = text_from(WARPLENS_NVRTC(nvrtcGetPTXSize), WARPLENS_NVRTC(nvrtcGetPTX));
      if (sizeof(long) == sizeof(int32_t)) made.ptx += ptx::narrow_long_mark;
      if (request.wants_machine_code)
        made.machine_code = bytes_from(WARPLENS_NVRTC(nvrtcGetCUBINSize), WARPLENS_NVRTC(nvrtcGetCUBIN));
    }
    WARPLENS_NVRTC(nvrtcDestroyProgram)(&program);
#undef WARPLENS_NVRTC
    return made;
  }

 private:
  NvrtcFiles files_;
  SharedLibrary library_;
  std::vector<SharedLibrary> builtins_;
};

// NVRTC writes the working folder into its output. That output is saved in handouts, which must tell nothing
// of this computer.
class InRootFolder {
 public:
  InRootFolder() {
    std::error_code ignored;
    before_ = std::filesystem::current_path(ignored);
    std::filesystem::current_path("/");
  }
  InRootFolder(const InRootFolder&) = delete;
  InRootFolder& operator=(const InRootFolder&) = delete;
  ~InRootFolder() {
    std::error_code ignored;
    std::filesystem::current_path(before_, ignored);
  }

 private:
  std::filesystem::path before_;
};

std::string with_requested_names(const std::string& ptx, const CompileRequest& request,
                                 const std::filesystem::path& toolkit_headers) {
  const std::string headers = toolkit_headers.generic_string();
  return ptx::with_files_renamed(ptx, [&](const std::string& path) {
    const std::filesystem::path file(path);
    std::string relative = file.relative_path().generic_string();
    if (relative == request.name || request.headers.contains(relative)) return relative;
    if (!headers.empty() && file.generic_string().starts_with(headers))
      return std::string(ptx::toolkit_folder) + file.generic_string().substr(headers.size());
    return path;
  });
}

CompileReply compile_as_named(const CompileRequest& request) {
  static const Nvrtc nvrtc;
  const InRootFolder in_root;
  const std::string virtual_target = fmt::format("-arch=compute_{}", request.architecture);
  const std::string real_target = fmt::format("-arch=sm_{}", request.architecture);
  auto debug = std::async(std::launch::async, [&] {
    return nvrtc.compile(request, {virtual_target.c_str(), "-G"});
  });
  // A real target also runs the assembler, which reports registers and shared memory. Its PTX is the same.
  Nvrtc::Made plain = nvrtc.compile(request, {real_target.c_str(), "-lineinfo", "--ptxas-options=-v"});
  const Nvrtc::Made debugged = debug.get();
  if (!plain.ptx.empty() && debugged.ptx.empty()) plain.log += debugged.log;
  return {.succeeded = !plain.ptx.empty() && !debugged.ptx.empty(),
          .log = plain.log,
          .ptx = with_requested_names(plain.ptx, request, nvrtc.include_folder()),
          .debug_ptx = with_requested_names(debugged.ptx, request, nvrtc.include_folder()),
          .machine_code = plain.machine_code};
}

}  // namespace

CompileReply compile(const CompileRequest& request) {
  const RenamedFiles renamed(request);
  return renamed.with_own_names(compile_as_named(renamed.request()));
}

}  // namespace warplens::cuda
