// What a family's description under kernels/ is written with.
#pragma once

#include <bit>

#include "catalog/catalog.h"
#include "core/text.h"

namespace warplens {

inline ArrayDefault input(std::string name, std::string fill = "random") {
  return {std::move(name), Role::Input, std::move(fill)};
}

inline ArrayDefault output(std::string name) {
  return {std::move(name), Role::Output, "unset"};
}

inline ArrayDefault updated(std::string name, std::string fill = "random") {
  return {std::move(name), Role::InOut, std::move(fill)};
}

inline ArrayDefault sized(ArrayDefault array, uint64_t cells) {
  array.shape = [cells](const Problem&) { return Shape{cells}; };
  return array;
}

inline ArrayDefault shaped(ArrayDefault array, std::function<Shape(const Problem&)> shape) {
  array.shape = std::move(shape);
  return array;
}

// What differs between the kernels of a family.
struct Variant {
  std::string name;
  std::string title;
  std::string lesson;
  std::vector<LessonStep> steps;
  std::function<void(Kernel&)> adjust;
  bool faulty = false;
};

inline std::vector<Kernel> variants_of(const Kernel& common, const std::vector<Variant>& variants) {
  std::vector<Kernel> kernels;
  for (const Variant& variant : variants) {
    Kernel& kernel = kernels.emplace_back(common);
    kernel.name = variant.name;
    kernel.title = variant.title;
    kernel.lesson = variant.lesson;
    kernel.steps = variant.steps;
    kernel.faulty = variant.faulty;
    if (variant.adjust) variant.adjust(kernel);
  }
  return kernels;
}

inline std::optional<Refusal> unless_one_dimensional(const Launch& launch) {
  if (launch.rank() == 1) return std::nullopt;
  return Refusal{
      "it numbers its threads along x only, so threads that differ in y or z would repeat each other's work.",
      Dim3{launch.block_threads()}};
}

inline std::optional<Refusal> unless_power_of_two(const Launch& launch) {
  if (launch.rank() > 1 || std::has_single_bit(launch.block.x)) return unless_one_dimensional(launch);
  return Refusal{"it halves the block at every step, so the block must be a power of two.",
                 Dim3{std::bit_ceil(launch.block.x)}};
}

inline std::optional<Refusal> unless_whole_warps(const Launch& launch) {
  if (launch.rank() > 1 || launch.block.x % warp_size == 0) return unless_one_dimensional(launch);
  return Refusal{"it works on whole warps, so the block must be a multiple of 32.",
                 Dim3{static_cast<uint32_t>(round_up(launch.block.x, warp_size))}};
}

inline std::optional<Refusal> unless_square(const Launch& launch) {
  if (launch.block.x == launch.block.y && launch.rank() < 3) return std::nullopt;
  return Refusal{"its tile in shared memory is the block's own shape, which must be square.", {16, 16}};
}

inline void set_dimensions(Kernel& kernel, int rank, uint64_t default_n, uint64_t timing_n,
                           Dim3 default_block) {
  kernel.rank = rank;
  kernel.default_n = default_n;
  kernel.timing_n = timing_n;
  kernel.default_block = default_block;
}

// For a kernel that is written for one shape of block, which handles a square tile.
inline void fix_block(Kernel& kernel, Dim3 block, uint32_t tile) {
  kernel.default_block = block;
  kernel.threads_needed = [tile](uint64_t n, Dim3 given) {
    const auto tiles = static_cast<uint32_t>(ceil_div(n, tile));
    return Dim3{tiles * given.x, tiles * given.y};
  };
  kernel.refuses = [block](const Launch& launch) -> std::optional<Refusal> {
    if (launch.block == block && launch.grid.z == 1) return std::nullopt;
    return Refusal{"its tiles are laid out for a flat grid of " + dim_text(block) + " blocks.", block};
  };
}

// For a kernel in which each thread handles `elements` of them.
inline auto one_thread_for(uint64_t elements) {
  return [elements](uint64_t n, Dim3) { return Dim3{static_cast<uint32_t>(ceil_div(n, elements))}; };
}

}  // namespace warplens
