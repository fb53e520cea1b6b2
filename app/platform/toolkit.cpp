#include "platform/toolkit.h"

#include <fmt/core.h>

#include <array>
#include <cstdlib>
#include <vector>

#include "core/error.h"

namespace warplens {
namespace {

// Empty if the variable is not set.
std::filesystem::path folder_in(const char* variable, std::string_view below = "") {
  const char* const value = std::getenv(variable);
  if (value == nullptr || *value == 0) return {};
  return std::filesystem::path(value) / below;
}

#ifdef _WIN32

constexpr std::array nvrtc_names{"nvrtc64_130_0.dll", "nvrtc64_120_0.dll"};
// As NVIDIA's wheels, CUDA 13, and CUDA 12 and conda have them.
constexpr std::array library_folders{"bin/x86_64", "bin/x64", "bin"};
constexpr const char* target_folder = "targets/x64";

std::vector<std::filesystem::path> system_toolkits() {
  return {folder_in("CONDA_PREFIX", "Library")};
}

std::filesystem::path user_data_folder() {
  return folder_in("LOCALAPPDATA");
}

#else

constexpr std::array nvrtc_names{"libnvrtc.so.13", "libnvrtc.so.12"};
// The last library folder is Debian's and Ubuntu's. Only conda has its headers in the target's folder alone.
#ifdef __aarch64__
constexpr std::array library_folders{"lib", "lib64", "lib/aarch64-linux-gnu"};
constexpr const char* target_folder = "targets/sbsa-linux";
#else
constexpr std::array library_folders{"lib", "lib64", "lib/x86_64-linux-gnu"};
constexpr const char* target_folder = "targets/x86_64-linux";
#endif

std::vector<std::filesystem::path> system_toolkits() {
  return {WARPLENS_BUILD_TOOLKIT, "/usr/local/cuda", "/opt/cuda", folder_in("CONDA_PREFIX"), "/usr"};
}

std::filesystem::path user_data_folder() {
  std::filesystem::path chosen = folder_in("XDG_DATA_HOME");
  if (chosen.is_absolute()) return chosen;
  return folder_in("HOME", ".local/share");
}

#endif

std::vector<std::filesystem::path> toolkit_roots() {
  if (const char* const only = std::getenv("WARPLENS_TOOLKIT")) return {only};
  std::vector<std::filesystem::path> roots = system_toolkits();
  roots.insert(roots.begin(), {folder_in("CUDA_HOME"), folder_in("CUDA_PATH")});
  std::erase(roots, std::filesystem::path());
  return roots;
}

std::optional<std::filesystem::path> file_in(const std::filesystem::path& root,
                                             const std::filesystem::path& file) {
  for (const std::filesystem::path& path : {root / file, root / target_folder / file}) {
    if (std::error_code ignored; exists(path, ignored)) return path;
  }
  return std::nullopt;
}

std::optional<NvrtcFiles> nvrtc_in(const std::filesystem::path& root) {
  for (const char* const name : nvrtc_names) {
    for (const std::filesystem::path folder : library_folders) {
      const auto library = file_in(root, folder / name);
      if (!library) continue;
      NvrtcFiles files{.library = absolute(*library)};
      if (const auto header = file_in(root, "include/cuda_fp16.h"))
        files.headers = absolute(*header).parent_path();
      return files;
    }
  }
  return std::nullopt;
}

DeviceUnavailable no_compiler_for(std::string_view purpose, std::string_view remedy) {
  return DeviceUnavailable{fmt::format(
      "{} needs NVIDIA's compiler, which is not installed. {} The built-in kernels work without it.", purpose,
      remedy)};
}

}  // namespace

std::filesystem::path find_in_toolkit(std::initializer_list<std::string_view> files,
                                      std::string_view purpose) {
  for (const auto& root : toolkit_roots()) {
    for (const std::string_view file : files) {
      if (const auto found = file_in(root, file)) return *found;
    }
  }
  throw no_compiler_for(purpose,
                        "The CUDA Toolkit has it, and so do NVIDIA's wheels: run `pip install --target DIR "
                        "\"cuda-toolkit[nvcc,nvrtc,cccl]==13.0.*\"` and set CUDA_HOME to DIR/nvidia/cu13.");
}

std::optional<NvrtcFiles> look_for_nvrtc() {
  std::vector<std::filesystem::path> roots = toolkit_roots();
  if (!fetched_compiler_folder().empty()) roots.push_back(fetched_compiler_folder());

  // Python packages such as PyTorch bring the library alone.
  std::optional<NvrtcFiles> without_headers;
  for (const auto& root : roots) {
    std::optional<NvrtcFiles> found = nvrtc_in(root);
    if (found && !found->headers.empty()) return found;
    if (!without_headers) without_headers = found;
  }
  return without_headers;
}

NvrtcFiles find_nvrtc() {
  if (const auto found = look_for_nvrtc()) return *found;
  throw no_compiler_for(
      "Compiling your own kernel",
      "Download it from the window's menu, or with the command: warplens compiler --fetch.");
}

std::filesystem::path fetched_compiler_folder() {
  const std::filesystem::path data = user_data_folder();
  if (data.empty()) return {};
  return data / "warplens" / "compiler";
}

}  // namespace warplens
