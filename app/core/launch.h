// The execution configuration: what stands between <<< and >>>.
#pragma once

#include <algorithm>
#include <compare>
#include <cstdint>
#include <limits>

namespace warplens {

constexpr uint32_t warp_size = 32;

constexpr uint64_t ceil_div(uint64_t value, uint64_t divisor) {
  return value / divisor + (value % divisor != 0 ? 1 : 0);
}

constexpr uint64_t round_up(uint64_t value, uint64_t multiple) {
  return ceil_div(value, multiple) * multiple;
}

constexpr uint64_t saturating_product(uint64_t a, uint64_t b) {
  constexpr uint64_t most = std::numeric_limits<uint64_t>::max();
  return b != 0 && a > most / b ? most : a * b;
}

struct Dim3 {
  uint32_t x = 1;
  uint32_t y = 1;
  uint32_t z = 1;

  constexpr uint64_t count() const { return saturating_product(uint64_t{x} * y, z); }
  constexpr int rank() const { return z != 1 ? 3 : y != 1 ? 2 : 1; }
  constexpr uint32_t operator[](int axis) const { return axis == 0 ? x : axis == 1 ? y : z; }
  constexpr uint32_t& operator[](int axis) { return axis == 0 ? x : axis == 1 ? y : z; }

  // CUDA's order: x varies fastest.
  constexpr Dim3 index_of(uint64_t linear) const {
    if (linear < x) return {static_cast<uint32_t>(linear), 0, 0};
    return {static_cast<uint32_t>(linear % x), static_cast<uint32_t>(linear / x % y),
            static_cast<uint32_t>(linear / x / y)};
  }
  constexpr uint64_t linear_of(Dim3 index) const { return (uint64_t{index.z} * y + index.y) * x + index.x; }

  auto operator<=>(const Dim3&) const = default;
};

// A thread by the linear numbers of its block in the grid and of itself in the block.
struct ThreadId {
  uint64_t block = 0;
  uint32_t thread = 0;

  uint32_t warp() const { return thread / warp_size; }
  uint32_t lane() const { return thread % warp_size; }
  auto operator<=>(const ThreadId&) const = default;
};

struct Launch {
  Dim3 grid;
  Dim3 block;
  uint64_t shared_bytes = 0;

  uint32_t block_threads() const { return static_cast<uint32_t>(block.count()); }
  uint32_t block_warps() const { return static_cast<uint32_t>(ceil_div(block.count(), warp_size)); }
  uint64_t threads() const { return saturating_product(grid.count(), block.count()); }
  int rank() const { return std::max(grid.rank(), block.rank()); }
  uint64_t number_of(ThreadId id) const { return id.block * block.count() + id.thread; }
  ThreadId thread_at(uint64_t number) const {
    return {number / block.count(), static_cast<uint32_t>(number % block.count())};
  }

  auto operator<=>(const Launch&) const = default;
};

}  // namespace warplens
