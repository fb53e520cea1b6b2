// Arrays in files: CSV or TSV, NumPy's .npy, and images. Failures throw InputError.
#pragma once

#include <filesystem>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/array.h"

namespace warplens {

constexpr uint64_t max_data_file_bytes = uint64_t{2} << 30;

struct ArrayData {
  Shape shape;
  std::vector<std::byte> bytes;

  void append(Scalar value) {
    const auto* const first = reinterpret_cast<const std::byte*>(&value.bits);
    bytes.insert(bytes.end(), first, first + size_of(value.type));
  }
};

// The values are converted to `type`; one that it cannot hold is refused.
ArrayData read_data_file(const std::filesystem::path& path, ScalarType type, uint32_t channels);
// Throws before any work is done if the name or the shape does not suit the format.
void check_data_file(const std::filesystem::path& path, const ArraySpec& array);
void write_data_file(const std::filesystem::path& path, const ArraySpec& array,
                     std::span<const std::byte> cells);

ArrayData parse_raw(std::string_view bytes, ScalarType type, uint32_t channels);
ArrayData parse_table(std::string_view text, ScalarType type);
void write_table(std::ostream& stream, const ArraySpec& array, std::span<const std::byte> cells,
                 char separator);

ArrayData parse_npy(std::string_view bytes, ScalarType type);
void write_npy(std::ostream& stream, const ArraySpec& array, std::span<const std::byte> cells);

ArrayData parse_image(std::string_view bytes, ScalarType type, uint32_t channels);
void write_image(std::ostream& stream, const ArraySpec& array, std::span<const std::byte> cells,
                 std::string_view extension);

// Converts exactly, or throws naming the value.
Scalar converted(Scalar value, ScalarType type);

}  // namespace warplens
