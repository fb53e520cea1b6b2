// Whole files in and out. Failures throw InputError with the path and the cause.
#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <ostream>
#include <string>
#include <string_view>

namespace warplens {

std::string read_file(const std::filesystem::path& path, uint64_t most_bytes);

// The file is replaced only once all of it has been written.
void write_file(const std::filesystem::path& path, const std::function<void(std::ostream&)>& write);
void write_file(const std::filesystem::path& path, std::string_view content);

// Lower case, with the dot.
std::string extension_of(const std::filesystem::path& path);

// UTF-8 from UTF-8 or UTF-16, without the byte order mark.
std::string decoded_text(std::string bytes);

}  // namespace warplens
