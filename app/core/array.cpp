#include "core/array.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "core/launch.h"
#include "core/sample_picture.h"

namespace warplens {
namespace {

constexpr uint64_t scrambled(uint64_t value) {
  value = (value ^ (value >> 31)) * 0x9e3779b97f4a7c15;
  value = (value ^ (value >> 29)) * 0xd6e8feb86659fd93;
  return value ^ (value >> 32);
}

// Random cells are dealt from a deck of 1 to 97, so they are short to read and neighbours always differ.
constexpr uint32_t deck_size = 97;
constexpr auto deck = [] {
  std::array<uint8_t, deck_size> cards{};
  for (uint32_t i = 0; i < deck_size; ++i) {
    cards[i] = static_cast<uint8_t>(i + 1);
    std::swap(cards[i], cards[scrambled(i + 1) % (i + 1)]);
  }
  return cards;
}();

template <class T>
void deal(uint64_t seed, uint64_t first, std::span<T> cells) {
  for (uint64_t done = 0; done < cells.size();) {
    const uint64_t hand = scrambled(seed + (first + done) / deck_size);
    const uint64_t place = (first + done) % deck_size;
    // The deck's size is prime, so every step visits every card.
    const auto step = static_cast<uint32_t>(1 + hand % (deck_size - 1));
    auto card = static_cast<uint32_t>(((hand >> 32) + place * step) % deck_size);
    for (const uint64_t end = std::min<uint64_t>(cells.size(), done + deck_size - place); done < end;
         ++done) {
      cells[done] = static_cast<T>(deck[card]);
      card = std::min(card + step, card + step - deck_size);
    }
  }
}

template <class T>
void paint(const ArraySpec& array, uint64_t first, std::span<T> cells) {
  const uint64_t width = array.extent(0);
  const uint64_t height = array.extent(1);
  for (uint64_t i = 0; i < cells.size(); ++i) {
    const uint64_t pixel = (first + i) / array.channels;
    const uint64_t row = pixel / width % height;
    const auto [red, green, blue] =
        sample_picture((static_cast<float>(pixel % width) + 0.5F) / static_cast<float>(width),
                       (static_cast<float>(row) + 0.5F) / static_cast<float>(height));
    const std::array<int, 4> colour{red, green, blue, 255};
    cells[i] = static_cast<T>(array.channels >= 3 ? colour.at((first + i) % array.channels % 4)
                                                  : (3 * red + 6 * green + blue) / 10);
  }
}

}  // namespace

uint64_t count_of(const Shape& shape) {
  uint64_t count = 1;
  for (const uint64_t extent : shape) count = saturating_product(count, extent);
  return count;
}

std::string shape_text(const Shape& shape) {
  return fmt::format("{}", fmt::join(shape, "×"));
}

bool Fill::operator==(const Fill& other) const {
  const bool same_values = values == other.values || (values && other.values && *values == *other.values);
  return kind == other.kind && constant == other.constant && seed == other.seed && same_values;
}

uint64_t ArraySpec::bytes() const {
  return saturating_product(count(), size_of(type));
}

std::string ArraySpec::cell_name(int64_t index) const {
  return fmt::format("{}[{}]", name, index);
}

void ArraySpec::generate(uint64_t first, std::span<std::byte> cells) const {
  visit_type(type, [&]<class T>(T) {
    const std::span typed(reinterpret_cast<T*>(cells.data()), cells.size() / sizeof(T));
    switch (fill.kind) {
      case Fill::Kind::Unset: std::ranges::fill(cells, unset_byte); break;
      case Fill::Kind::Constant: std::ranges::fill(typed, Scalar::from(type, fill.constant).as<T>()); break;
      case Fill::Kind::Iota:
        for (uint64_t i = 0; i < typed.size(); ++i)
          typed[i] = static_cast<T>(static_cast<int64_t>(first + i));
        break;
      case Fill::Kind::Random: deal(fill.seed, first, typed); break;
      case Fill::Kind::Picture: paint(*this, first, typed); break;
      case Fill::Kind::Values:
        std::memcpy(cells.data(), fill.values->data() + first * sizeof(T), cells.size());
    }
    if (type == ScalarType::Bool && fill.kind != Fill::Kind::Unset) {
      for (std::byte& cell : cells) cell &= std::byte{1};
    }
  });
}

Scalar ArraySpec::initial(uint64_t index) const {
  alignas(8) std::array<std::byte, 8> cell{};
  generate(index, std::span(cell).first(size_of(type)));
  return Scalar::load(type, cell.data());
}

}  // namespace warplens
