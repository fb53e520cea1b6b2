// Sets of the lanes of a warp and of the threads of a block.
#pragma once

#include <array>
#include <bit>
#include <cstdint>

#include "core/launch.h"

namespace warplens {

constexpr uint32_t all_lanes = ~uint32_t{0};
constexpr uint32_t half_warp = warp_size / 2;
constexpr uint32_t most_block_warps = 32;

// The positions of the set bits, for a range-based for.
class Bits {
 public:
  explicit constexpr Bits(uint32_t mask) : mask_(mask) {}

  constexpr Bits begin() const { return *this; }
  static constexpr Bits end() { return Bits(0); }
  constexpr uint32_t operator*() const { return std::countr_zero(mask_); }
  constexpr void operator++() { mask_ &= mask_ - 1; }
  constexpr bool operator==(const Bits&) const = default;

 private:
  uint32_t mask_;
};

struct ThreadSet {
  std::array<uint32_t, most_block_warps> masks{};
  uint32_t warps = 0;  // those with any lane in the set

  static ThreadSet first(uint32_t threads) {
    ThreadSet set;
    for (uint32_t warp = 0; warp * warp_size < threads; ++warp) {
      set.add(warp, all_lanes >> (warp_size - std::min(warp_size, threads - warp * warp_size)));
    }
    return set;
  }

  bool empty() const { return warps == 0; }
  bool contains(uint32_t thread) const {
    return (masks[thread / warp_size] >> (thread % warp_size) & 1) != 0;
  }
  uint32_t lowest() const { return *Bits(warps) * warp_size + *Bits(masks[*Bits(warps)]); }
  uint32_t count() const {
    uint32_t total = 0;
    for (const uint32_t warp : Bits(warps))
      total += masks[warp] == all_lanes ? warp_size : std::popcount(masks[warp]);
    return total;
  }

  void add(uint32_t warp, uint32_t lanes) {
    masks[warp] |= lanes;
    warps |= (lanes != 0 ? 1U : 0U) << warp;
  }
  void add(const ThreadSet& other) {
    for (uint32_t warp = 0; warp < most_block_warps; ++warp) masks[warp] |= other.masks[warp];
    warps |= other.warps;
  }
  void remove(const ThreadSet& other) {
    uint32_t emptied = 0;
    for (const uint32_t warp : Bits(warps & other.warps))
      emptied |= ((masks[warp] &= ~other.masks[warp]) == 0 ? 1U : 0U) << warp;
    warps &= ~emptied;
  }

  template <class Visitor>
  void for_each(Visitor visit) const {
    for (const uint32_t warp : Bits(warps)) {
      for (const uint32_t lane : Bits(masks[warp])) visit(warp * warp_size + lane);
    }
  }

  bool operator==(const ThreadSet&) const = default;
};

}  // namespace warplens
