#include "formats/card_file.h"

#include <toml++/toml.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <map>

#include "core/error.h"
#include "core/numbers.h"
#include "core/text.h"
#include "formats/toml_mistake.h"

namespace warplens {
namespace {

struct CardNumber {
  std::string_view key;
  std::string_view meaning;
  double least = 0;
  double most = 0;
};

// The ranges are wide enough for any GPU, and narrow enough to catch a figure in the wrong unit.
constexpr CardNumber card_capability{
    .key = "compute_capability", .meaning = "a version such as 8.6", .least = 1, .most = 99};
constexpr CardNumber card_multiprocessors{
    .key = "multiprocessors", .meaning = "the number of SMs", .least = 1, .most = 512};
constexpr CardNumber card_clock{
    .key = "clock_mhz", .meaning = "the boost clock in MHz", .least = 100, .most = 10'000};
constexpr CardNumber card_memory{
    .key = "memory_gib", .meaning = "the size of the memory in GiB", .least = 0.25, .most = 1000};
constexpr CardNumber card_bandwidth{
    .key = "memory_gb_per_s", .meaning = "the memory's bandwidth in GB/s", .least = 10, .most = 50'000};
constexpr CardNumber card_l2{
    .key = "l2_mib", .meaning = "the size of the L2 cache in MiB", .least = 0.125, .most = 500};
constexpr CardNumber card_copy{
    .key = "copy_gb_per_s", .meaning = "what a large copy reaches in GB/s", .least = 10, .most = 50'000};

constexpr std::array card_keys{std::string_view("name"),
                               card_capability.key,
                               card_multiprocessors.key,
                               card_clock.key,
                               card_memory.key,
                               card_bandwidth.key,
                               card_l2.key,
                               card_copy.key};

InputError card_mistake(const toml::node& value, const std::string& message) {
  return InputError("Line {}: {}", value.source().begin.line, message);
}

class CardReader {
 public:
  explicit CardReader(const toml::table& table) {
    for (const auto& [given, value] : table) {
      const std::string key = lowercased(given.str());
      if (std::ranges::count(card_keys, key) == 0) {
        throw card_mistake(value, fmt::format("A card has no key \"{}\". Its keys are {}.", given.str(),
                                              listed({card_keys.begin(), card_keys.end()})));
      }
      if (!values_.emplace(key, &value).second) throw card_mistake(value, key + " is given twice.");
    }
  }

  bool has(std::string_view key) const { return values_.contains(key); }

  double number(const CardNumber& wanted) const {
    if (!has(wanted.key)) throw InputError("It lacks {}, which is {}.", wanted.key, wanted.meaning);
    const toml::node& value = at(wanted.key);
    std::optional<double> given = value.value<double>();
    if (const auto* const text = value.as_string()) given = parse_real(text->get());
    if (!given || !(*given >= wanted.least && *given <= wanted.most)) {
      throw card_mistake(
          value, fmt::format("{} is {}, and must be a number from {} to {}.", wanted.key, wanted.meaning,
                             significant(wanted.least), significant(wanted.most)));
    }
    return *given;
  }

  // The number times `factor`, which must be whole.
  int whole(const CardNumber& wanted, double factor = 1) const {
    const double scaled = factor * number(wanted);
    if (std::abs(scaled - std::round(scaled)) > 1e-6) {
      throw card_mistake(at(wanted.key), fmt::format("{} is {}, and cannot be {}.", wanted.key,
                                                     wanted.meaning, number(wanted)));
    }
    return static_cast<int>(std::lround(scaled));
  }

  std::string name() const {
    constexpr size_t most_bytes = 60;
    std::string given(trimmed(at("name").value_or(std::string_view())));
    const bool has_controls = std::ranges::any_of(given, [](unsigned char c) { return c < ' ' || c == 127; });
    if (given.empty() || given.size() > most_bytes || has_controls) {
      throw card_mistake(at("name"),
                         fmt::format("name must be one line of up to {} characters, in quotes.", most_bytes));
    }
    return given;
  }

  const toml::node& at(std::string_view key) const { return *values_.find(key)->second; }

 private:
  std::map<std::string, const toml::node*, std::less<>> values_;
};

toml::table card_table(std::string_view text) {
  if (text.size() > max_card_file_bytes)
    throw InputError("A card's file has at most {}.", bytes_text(max_card_file_bytes));
  try {
    return toml::parse(text);
  } catch (const toml::parse_error& error) {
    throw InputError("Line {}: {}", error.source().begin.line, toml_mistake(error));
  }
}

}  // namespace

DataSheet parse_card(std::string_view text, const std::string& usual_name) {
  const toml::table table = card_table(text);
  const CardReader card(table);
  DataSheet sheet;
  sheet.name = card.has("name") ? card.name() : usual_name;
  sheet.architecture = card.whole(card_capability, 10);
  sheet.multiprocessors = card.whole(card_multiprocessors);
  sheet.clock_mhz = card.number(card_clock);
  sheet.memory_gib = card.number(card_memory);
  sheet.memory_gb_per_s = card.number(card_bandwidth);
  sheet.l2_mib = card.number(card_l2);
  if (card.has(card_copy.key)) sheet.copy_gb_per_s = card.number(card_copy);
  if (sheet.copy_gb_per_s > sheet.memory_gb_per_s)
    throw card_mistake(card.at(card_copy.key), "copy_gb_per_s cannot be more than memory_gb_per_s.");
  return sheet;
}

}  // namespace warplens
