#include <stb/stb_image.h>
#include <stb/stb_image_write.h>

#include <algorithm>
#include <cmath>
#include <memory>
#include <ostream>

#include "core/data_file.h"
#include "core/error.h"

namespace warplens {

ArrayData parse_image(std::string_view bytes, ScalarType type, uint32_t channels) {
  constexpr int64_t most_pixels = int64_t{1} << 28;
  const auto* const start = reinterpret_cast<const stbi_uc*>(bytes.data());
  const auto length = static_cast<int>(std::min<size_t>(bytes.size(), std::numeric_limits<int>::max()));
  int width = 0;
  int height = 0;
  int stored_channels = 0;
  if (channels > 4) throw InputError("an image has at most 4 channels, and this array needs {}.", channels);
  if (stbi_info_from_memory(start, length, &width, &height, &stored_channels) != 0 &&
      int64_t{width} * height > most_pixels) {
    throw InputError("the image has {}×{} pixels, and the limit is 2^28.", width, height);
  }
  const std::unique_ptr<stbi_uc, void (*)(void*)> pixels(
      stbi_load_from_memory(start, length, &width, &height, &stored_channels, static_cast<int>(channels)),
      stbi_image_free);
  if (!pixels) throw InputError("the image cannot be decoded ({}).", stbi_failure_reason());

  ArrayData data{{static_cast<uint64_t>(height), static_cast<uint64_t>(width)}};
  if (channels > 1) data.shape.push_back(channels);
  data.bytes.reserve(count_of(data.shape) * size_of(type));
  for (const stbi_uc value : std::span(pixels.get(), count_of(data.shape)))
    data.append(Scalar::from(type, value));
  return data;
}

void write_image(std::ostream& stream, const ArraySpec& array, std::span<const std::byte> cells,
                 std::string_view extension) {
  const uint32_t size = size_of(array.type);
  const auto value = [&](uint64_t i) {
    const Scalar cell = Scalar::load(array.type, &cells[i * size]);
    const double number = size == 1 ? static_cast<double>(cell.bits) : cell.number();
    return std::isfinite(number) ? number : 0;
  };
  // Values that already are pixel levels stay as they are; any others are stretched over the levels.
  double lowest = 0;
  double highest = 0;
  for (uint64_t i = 0; i < array.count(); ++i) {
    lowest = std::min(lowest, value(i));
    highest = std::max(highest, value(i));
  }
  const bool levels = lowest == 0 && highest <= 255 && (highest > 1 || !is_real(array.type));
  const double scale = levels || highest == lowest ? 1 : 255 / (highest - lowest);
  std::vector<uint8_t> pixels(array.count());
  for (uint64_t i = 0; i < pixels.size(); ++i)
    pixels[i] = static_cast<uint8_t>(std::lround((value(i) - lowest) * scale));

  const auto sink = [](void* to, void* data, int length) {
    static_cast<std::ostream*>(to)->write(static_cast<const char*>(data), length);
  };
  const auto width = static_cast<int>(array.extent(0));
  const auto height = static_cast<int>(array.extent(1));
  const auto channels = static_cast<int>(array.channels);
  constexpr int jpeg_quality = 95;
  const int written =
      extension == ".png" ? stbi_write_png_to_func(sink, &stream, width, height, channels, pixels.data(), 0)
      : extension == ".bmp"
          ? stbi_write_bmp_to_func(sink, &stream, width, height, channels, pixels.data())
          : stbi_write_jpg_to_func(sink, &stream, width, height, channels, pixels.data(), jpeg_quality);
  if (written == 0) throw InputError("{} cannot be encoded as {}.", array.name, extension);
}

}  // namespace warplens
