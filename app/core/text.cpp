#include "core/text.h"

#include <cxxabi.h>
#include <fmt/core.h>

#include <array>
#include <bit>
#include <cctype>
#include <cmath>
#include <cstdlib>
#include <memory>

namespace warplens {

std::string grouped(uint64_t value) {
  std::string digits = std::to_string(value);
  for (size_t at = digits.size(); at > 3; at -= 3) digits.insert(at - 3, ",");
  return digits;
}

std::string counted(uint64_t count, std::string_view noun) {
  return fmt::format("{} {}{}", grouped(count), noun, count == 1 ? "" : "s");
}

std::string significant(double value, int digits) {
  const double size = std::abs(value);
  if (!std::isfinite(value) || size >= 1e15 || size < 1e-4) return fmt::format("{:.{}g}", value, digits);
  if (size < std::pow(10, digits) - 0.5) return fmt::format("{:.{}g}", value, digits);
  return (value < 0 ? "-" : "") + grouped(std::llround(size));
}

std::string duration_text(double microseconds) {
  if (microseconds >= 999'500) return significant(microseconds / 1e6) + " s";
  if (microseconds >= 999.5) return significant(microseconds / 1e3) + " ms";
  if (microseconds > 0 && microseconds < 0.9995) return significant(microseconds * 1e3) + " ns";
  return significant(microseconds) + " µs";
}

std::string bytes_text(uint64_t bytes) {
  constexpr std::array units{"B", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB"};
  auto value = static_cast<double>(bytes);
  size_t unit = 0;
  for (; value >= 1024; ++unit) value /= 1024;
  return fmt::format("{} {}", significant(value), units.at(unit));
}

std::string size_text(uint64_t n) {
  return n >= (1U << 16) && std::has_single_bit(n) ? fmt::format("2^{}", std::countr_zero(n)) : grouped(n);
}

std::string counted(Dim3 count, std::string_view noun) {
  return count.rank() == 1 ? counted(count.x, noun) : fmt::format("{} {}s", dim_text(count), noun);
}

std::string dim_text(Dim3 dim, std::string_view separator) {
  std::string text = std::to_string(dim.x);
  for (int axis = 1; axis < dim.rank(); ++axis) text += fmt::format("{}{}", separator, dim[axis]);
  return text;
}

std::string index_text(Dim3 index, int rank) {
  if (rank == 1) return grouped(index.x);
  if (rank == 2) return fmt::format("({}, {})", index.x, index.y);
  return fmt::format("({}, {}, {})", index.x, index.y, index.z);
}

std::string listed(const std::vector<std::string>& items) {
  std::string text;
  for (size_t i = 0; i < items.size(); ++i) {
    if (i > 0) text += i + 1 == items.size() ? " and " : ", ";
    text += items[i];
  }
  return text;
}

std::string thread_text(ThreadId id, const Launch& launch) {
  return fmt::format("thread {} of block {}",
                     index_text(launch.block.index_of(id.thread), launch.block.rank()),
                     index_text(launch.grid.index_of(id.block), launch.grid.rank()));
}

std::string capitalized(std::string text) {
  if (!text.empty()) text[0] = static_cast<char>(std::toupper(static_cast<unsigned char>(text[0])));
  return text;
}

std::string lowercased(std::string_view text) {
  std::string lower(text);
  for (char& c : lower) c = static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
  return lower;
}

std::string demangled(const std::string& symbol) {
  if (!symbol.starts_with("_Z")) return symbol;
  const std::unique_ptr<char, void (*)(void*)> name(
      abi::__cxa_demangle(symbol.c_str(), nullptr, nullptr, nullptr), std::free);
  return name ? name.get() : symbol;
}

std::string_view trimmed(std::string_view text) {
  constexpr std::string_view blanks = " \t\r\n";
  const size_t first = text.find_first_not_of(blanks);
  if (first == std::string_view::npos) return {};
  return text.substr(first, text.find_last_not_of(blanks) - first + 1);
}

std::vector<std::string_view> split(std::string_view text, std::string_view separators) {
  std::vector<std::string_view> parts;
  for (size_t start = 0;;) {
    const size_t end = text.find_first_of(separators, start);
    parts.push_back(text.substr(start, end - start));
    if (end == std::string_view::npos) return parts;
    start = end + 1;
  }
}

}  // namespace warplens
