#include "core/argument.h"

#include <algorithm>
#include <array>

#include "core/data_file.h"
#include "core/error.h"
#include "core/numbers.h"
#include "core/text.h"

namespace warplens {
namespace {

struct NamedFill {
  std::string_view name;
  Fill::Kind kind;
  double constant;
};
constexpr std::array<NamedFill, 6> named_fills{{{"iota", Fill::Kind::Iota, 0},
                                                {"random", Fill::Kind::Random, 0},
                                                {"zeros", Fill::Kind::Constant, 0},
                                                {"ones", Fill::Kind::Constant, 1},
                                                {"picture", Fill::Kind::Picture, 0},
                                                {"unset", Fill::Kind::Unset, 0}}};

// Arrays differ from each other, and stay the same from run to run and machine to machine.
uint64_t seed_for(std::string_view name) {
  uint64_t seed = 0;
  for (const char c : name) seed = seed * 131 + static_cast<unsigned char>(c);
  return seed << 32;
}

bool is_bracketed(std::string_view text) {
  return text.starts_with('[') || text.starts_with('{');
}

// "[3, 1, 4]" or "[[1, 2], [3, 4]]", with braces as good as brackets.
ArrayData parse_values(std::string_view text, ScalarType type, std::string_view name) {
  ArrayData data;
  std::array<uint64_t, 4> items{};
  std::array<uint64_t, 4> extents{};
  size_t depth = 0;
  size_t rank = 0;
  const auto uneven = [&] { return InputError("{}: every row needs the same number of values.", name); };
  for (size_t at = 0; at < text.size(); ++at) {
    if (is_bracketed(text.substr(at))) {
      if (depth == 0 && at > 0) throw InputError("{}: put one pair of brackets around all the rows.", name);
      ++items.at(depth);
      if (++depth == items.size()) throw InputError("{}: values nest at most three deep.", name);
      items.at(depth) = 0;
    } else if (text[at] == ']' || text[at] == '}') {
      if (depth == 0) throw InputError("{}: a bracket closes that was never opened.", name);
      if (items.at(depth) == 0) throw InputError("{}: the list of values is empty.", name);
      if (extents.at(depth) != 0 && extents.at(depth) != items.at(depth)) throw uneven();
      extents.at(depth) = items.at(depth);
      --depth;
    } else if (std::string_view(",; \t\r\n").find(text[at]) == std::string_view::npos) {
      const size_t end = std::min(text.size(), text.find_first_of(",; \t\r\n[]{}", at));
      if (depth == 0) throw InputError("{}: \"{}\" stands outside the brackets.", name, text.substr(at));
      if (rank != 0 && rank != depth) throw uneven();
      rank = depth;
      ++items.at(depth);
      data.append(Scalar::parse(type, text.substr(at, end - at), fmt::format("A value of {}", name)));
      at = end - 1;
    }
  }
  if (depth != 0) throw InputError("{}: a closing bracket is missing.", name);
  data.shape.assign(extents.begin() + 1, extents.begin() + 1 + static_cast<ptrdiff_t>(rank));
  return data;
}

ArrayData parse_string(std::string_view text, const ArraySpec& array) {
  if (size_of(array.type) != 1)
    throw InputError("{} holds {} values, not text.", array.name, c_name_of(array.type));
  if (text.size() < 3 || !text.ends_with('"'))
    throw InputError("{}: put the text between two quotes.", array.name);
  const auto bytes = std::as_bytes(std::span(text.substr(1, text.size() - 2)));
  return {{bytes.size()}, {bytes.begin(), bytes.end()}};
}

void adopt(ArrayData data, ArraySpec& array) {
  array.shape = data.shape;
  if (array.channels > 1 && (array.shape.size() == 1 || array.shape.back() != array.channels)) {
    if (array.shape.back() % array.channels != 0) {
      throw InputError("{} has {} values in each element, so it cannot hold {}.", array.name, array.channels,
                       shape_text(data.shape));
    }
    array.shape.back() /= array.channels;
    array.shape.push_back(array.channels);
  }
  array.fill = {.kind = Fill::Kind::Values,
                .values = std::make_shared<const std::vector<std::byte>>(std::move(data.bytes))};
}

}  // namespace

bool is_fill_name(std::string_view word) {
  return std::ranges::count(named_fills, word, &NamedFill::name) > 0;
}

void apply_array_argument(std::string_view text, ArraySpec& array) {
  text = trimmed(text);
  if (is_bracketed(text)) return adopt(parse_values(text, array.type, array.name), array);
  if (text.starts_with('"')) return adopt(parse_string(text, array), array);
  if (text.starts_with('@')) return adopt(read_data_file(text.substr(1), array.type, array.channels), array);

  const size_t colon = text.find(':');
  const std::string word = lowercased(trimmed(text.substr(0, colon)));
  if (const auto* const named = std::ranges::find(named_fills, word, &NamedFill::name);
      named != named_fills.end()) {
    array.fill = {.kind = named->kind, .constant = named->constant, .seed = seed_for(array.name)};
  } else if (parse_real(word)) {
    array.fill = {.kind = Fill::Kind::Constant,
                  .constant = Scalar::parse(array.type, word, array.name).number()};
  } else {
    throw InputError(
        "{} is an array, and \"{}\" is no way to fill one. Use iota, random, zeros, ones, picture, unset, "
        "a number, values such as [3,1,4], @file, or another array's name.",
        array.name, text);
  }
  if (colon == std::string_view::npos) return;
  array.shape = parse_shape(text.substr(colon + 1), fmt::format("The shape of {}", array.name));
  if (array.count() == 0) throw InputError("{} needs at least one element.", array.name);
  if (array.channels > 1) array.shape.push_back(array.channels);
}

std::vector<Scalar> parse_scalar_argument(std::string_view text, const Parameter& parameter) {
  text = trimmed(text);
  if (!is_bracketed(text)) {
    std::vector<Scalar> repeated(parameter.channels, Scalar::parse(parameter.type, text, parameter.name));
    return repeated;
  }
  const ArrayData data = parse_values(text, parameter.type, parameter.name);
  if (count_of(data.shape) != parameter.channels) {
    throw InputError("{} takes {}, not {}.", parameter.name, counted(parameter.channels, "value"),
                     count_of(data.shape));
  }
  std::vector<Scalar> values;
  for (size_t at = 0; at < data.bytes.size(); at += size_of(parameter.type)) {
    values.push_back(Scalar::load(parameter.type, &data.bytes[at]));
  }
  return values;
}

}  // namespace warplens
