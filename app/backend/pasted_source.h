// Makes a whole program acceptable to the run-time compiler, which takes device code only. Line numbers are
// kept.
#pragma once

#include <filesystem>
#include <string>

#include "core/compilation.h"

namespace warplens {

constexpr uint64_t max_source_bytes = uint64_t{4} << 20;

// Local headers are read from beside `path`. `wanted` may name a template's instance, such as "scale<float>".
CompileRequest prepare_source(const std::filesystem::path& path, const std::string& source,
                              const std::string& wanted = "");

bool has_main(const std::string& source);

}  // namespace warplens
