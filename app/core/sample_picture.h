// The picture that image kernels start from: a sailing boat at sunset, drawn at any resolution.
#pragma once

#include <array>
#include <cstdint>

namespace warplens {

// Red, green and blue at a point; x and y run from 0 to 1, y downwards.
std::array<uint8_t, 3> sample_picture(float x, float y);

}  // namespace warplens
