#include "core/sample_picture.h"

#include <cmath>

namespace warplens {

std::array<uint8_t, 3> sample_picture(float x, float y) {
  using Colour = std::array<uint8_t, 3>;
  constexpr float horizon = 0.66F;
  const auto blend = [](Colour from, Colour to, float share) {
    for (size_t i = 0; i < from.size(); ++i) {
      from.at(i) = static_cast<uint8_t>(std::lerp<float, float, float>(from.at(i), to.at(i), share));
    }
    return from;
  };

  const bool hull = y > 0.72F && y < 0.8F && std::abs(x - 0.36F) < 0.24F - (y - 0.72F);
  if (hull) return {150, 30, 40};
  const bool mainsail = y < 0.69F && x > 0.37F && x - 0.37F < (y - 0.2F) * 0.42F;
  if (mainsail) return static_cast<int>(y * 14) % 2 == 0 ? Colour{250, 250, 245} : Colour{225, 60, 50};
  const bool jib = y < 0.69F && x < 0.34F && 0.34F - x < (y - 0.3F) * 0.45F;
  if (jib) return {250, 250, 245};

  if (y > horizon) {
    const bool glint = std::abs(x - 0.76F) < 0.1F && static_cast<int>(y * 36) % 2 == 0;
    return glint ? Colour{250, 200, 110} : blend({30, 110, 160}, {10, 40, 90}, (y - horizon) / (1 - horizon));
  }
  const bool sun = (x - 0.76F) * (x - 0.76F) + (y - 0.3F) * (y - 0.3F) < 0.016F;
  if (sun) return {255, 225, 90};
  const bool island = y > horizon - 0.16F + 0.6F * std::abs(x - 0.88F);
  if (island) return {30, 110, 70};
  return blend({60, 110, 200}, {250, 160, 110}, y / horizon);
}

}  // namespace warplens
