// Makes a whole program acceptable to the run-time compiler, which takes device code only. Line numbers are
// kept.
#pragma once

#include <filesystem>
#include <string>

#include "core/compilation.h"

namespace warplens {

constexpr uint64_t max_source_bytes = uint64_t{4} << 20;

// Local headers are read from beside `path`. `wanted` may name a template's instance, such as "scale<float>".
// A template that the source never launches gets `guessed_type`, or is left out if that is empty.
CompileRequest prepare_source(const std::filesystem::path& path, const std::string& source,
                              const std::string& wanted = "", const std::string& guessed_type = "float");

bool has_main(const std::string& source);

}  // namespace warplens
