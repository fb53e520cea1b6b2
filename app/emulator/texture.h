// A texture or surface object: how the elements of a region are addressed, filtered and converted.
#pragma once

#include <array>
#include <cstdint>

namespace warplens::emulator {

struct Texture {
  // In the order of the runtime's own enumerations.
  enum class Edge : uint8_t { Wrap, Clamp, Mirror, Border };
  enum class Format : uint8_t { Signed, Unsigned, Float };

  uint64_t address = 0;
  std::array<int64_t, 3> size{1, 1, 1};
  uint64_t row_bytes = 0;
  Format format = Format::Float;
  uint32_t channels = 1;
  uint32_t channel_bytes = 4;
  std::array<Edge, 3> edges{};
  std::array<float, 4> border{};
  bool normalized_coordinates = false;
  bool normalized_values = false;
  bool linear = false;
};

}  // namespace warplens::emulator
