// Where NVIDIA's compiler is on this machine.
#pragma once

#include <filesystem>
#include <string_view>

namespace warplens {

// The first toolkit folder that has `file`, a path such as "bin/nvcc", joined with it. Throws
// DeviceUnavailable with the way to get one.
std::filesystem::path find_in_toolkit(std::initializer_list<std::string_view> files,
                                      std::string_view purpose);

// The oldest architecture that has what the source calls, as in "75". Older ones keep libraries to the
// instructions that the emulator has, and run on more GPUs.
std::string architecture_for(std::string_view source);

}  // namespace warplens
