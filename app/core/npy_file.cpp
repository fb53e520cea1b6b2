// NumPy's format: a magic string, a version, a Python dictionary as the header, then the raw cells.
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <ostream>

#include "core/data_file.h"
#include "core/error.h"
#include "core/launch.h"
#include "core/numbers.h"
#include "core/text.h"

namespace warplens {
namespace {

constexpr std::string_view npy_magic = "\x93NUMPY";
// In the order of ScalarType.
constexpr std::array<std::string_view, 12> npy_codes{"i1", "u1", "i2", "u2", "i4", "u4",
                                                     "i8", "u8", "f4", "f8", "i1", "b1"};

// The text of a header entry from after its colon up to the first of `ends`.
std::string_view header_entry(std::string_view header, std::string_view key, std::string_view ends) {
  const size_t colon = header.find(':', std::min(header.size(), header.find(key)));
  if (colon == std::string_view::npos) throw InputError("the header has no \"{}\".", key);
  const std::string_view rest = trimmed(header.substr(colon + 1));
  return rest.substr(0, rest.find_first_of(ends, 1));
}

Shape header_shape(std::string_view header) {
  const std::string_view tuple = header_entry(header, "shape", ")");
  if (!tuple.starts_with('(')) throw InputError("the header's shape is not a tuple.");
  Shape shape;
  for (const std::string_view part : split(tuple.substr(1), ",")) {
    if (!trimmed(part).empty()) shape.push_back(parse_count(part, "An extent"));
  }
  if (shape.empty()) shape.push_back(1);
  if (shape.size() > 4) throw InputError("the array has {} dimensions, and the limit is 4.", shape.size());
  if (count_of(shape) == 0) throw InputError("the array is empty.");
  return shape;
}

uint64_t column_major_index(uint64_t index, const Shape& shape) {
  uint64_t place = 0;
  for (size_t axis = shape.size(); axis-- > 0;) {
    place = place * shape[axis] + index % shape[axis];
    index /= shape[axis];
  }
  return place;
}

}  // namespace

ArrayData parse_npy(std::string_view bytes, ScalarType type) {
  if (!bytes.starts_with(npy_magic) || bytes.size() < 12) throw InputError("this is not a NumPy .npy file.");
  const size_t length_bytes = bytes[6] == 1 ? 2 : 4;
  uint32_t header_length = 0;
  std::memcpy(&header_length, &bytes[8], length_bytes);
  bytes.remove_prefix(8 + length_bytes);
  if (header_length > bytes.size()) throw InputError("the file ends inside its header.");
  const std::string_view header = bytes.substr(0, header_length);
  bytes.remove_prefix(header_length);

  const std::string_view description = header_entry(header, "descr", "'\"");
  const auto* const code =
      std::ranges::find(npy_codes, description.substr(std::min<size_t>(2, description.size())));
  if (code == npy_codes.end()) {
    throw InputError(
        "the element type {}' is not a plain integer, float32 or float64. Convert it with astype().",
        description);
  }
  const auto stored = static_cast<ScalarType>(code - npy_codes.begin());
  const bool big_endian = description[1] == '>';
  const bool column_major = header_entry(header, "fortran_order", ",}").starts_with("True");

  ArrayData data{header_shape(header)};
  const uint64_t count = count_of(data.shape);
  const uint32_t size = size_of(stored);
  if (bytes.size() / size < count) {
    throw InputError("the file is cut short: it holds {} of {} values.", grouped(bytes.size() / size),
                     grouped(count));
  }
  const auto* const cells = reinterpret_cast<const std::byte*>(bytes.data());
  if (stored == type && !big_endian && !column_major) {
    data.bytes.assign(cells, cells + count * size);
    return data;
  }
  data.bytes.reserve(count * size_of(type));
  for (uint64_t i = 0; i < count; ++i) {
    Scalar value =
        Scalar::load(stored, cells + size * (column_major ? column_major_index(i, data.shape) : i));
    if (big_endian) value.bits = __builtin_bswap64(value.bits) >> (64 - 8 * size);
    data.append(converted(value, type));
  }
  return data;
}

void write_npy(std::ostream& stream, const ArraySpec& array, std::span<const std::byte> cells) {
  std::string header = fmt::format(
      "{{'descr': '{}{}', 'fortran_order': False, 'shape': ({},), }}", size_of(array.type) == 1 ? '|' : '<',
      npy_codes.at(static_cast<size_t>(array.type)), fmt::join(array.shape, ", "));
  constexpr size_t preamble = 10;
  header.resize(round_up(preamble + header.size() + 1, 64) - preamble, ' ');
  header.back() = '\n';
  stream << npy_magic << '\1' << '\0' << static_cast<char>(header.size())
         << static_cast<char>(header.size() >> 8) << header;
  stream.write(reinterpret_cast<const char*>(cells.data()), static_cast<std::streamsize>(cells.size()));
}

}  // namespace warplens
