// From a sheet's TOML to plain values. Whether they fit the kernels is judged when a plan is made.
#include <fmt/format.h>

#include <algorithm>

#include "core/numbers.h"
#include "core/text.h"
#include "formats/sheet_toml.h"
#include "formats/toml_mistake.h"

namespace warplens {
namespace {

using Entry = std::pair<std::string, const toml::node*>;

// toml++ sorts its keys, and a sheet's fields keep the order in which they were written.
std::vector<Entry> in_written_order(const toml::table& table) {
  std::vector<Entry> entries;
  for (const auto& [key, value] : table) entries.emplace_back(key.str(), &value);
  std::ranges::sort(entries, [](const Entry& a, const Entry& b) {
    return a.second->source().begin < b.second->source().begin;
  });
  return entries;
}

bool is_made_of_words(std::string_view text) {
  const auto is_plain = [](char c) {
    return std::isalnum(static_cast<unsigned char>(c)) != 0 || c == '_' || c == ' ';
  };
  return !text.empty() && std::ranges::all_of(text, is_plain) &&
         std::isdigit(static_cast<unsigned char>(text[0])) == 0;
}

// [height, width, 3] is a colour picture, whose pixels have three channels.
void take_channels_from_shape(SheetArray& array) {
  if (array.shape.size() != 3 || array.channels != 1) return;
  const std::string& last = array.shape.back().text();
  const std::string rows = lowercased(array.shape.front().text());
  const bool is_picture = rows == "height" || rows == "h" || (array.fill && array.fill->text() == "picture");
  if (!is_picture || (last != "3" && last != "4")) return;
  array.channels = last == "3" ? 3 : 4;
  array.shape.pop_back();
}

class SheetReader {
 public:
  explicit SheetReader(int first_line) : first_line_(first_line) {}

  Sheet read(const toml::table& top) {
    allow_keys(
        top, "A sheet",
        {"title", "sizes", "defines", "arrays", "launch", "copy", "repeat", "reference", "cpu_reference",
         "tune", "lesson", "step", "family", "place", "faulty", "task", "case", "require", "exercise"});
    sheet_ = {.title = text_in(top, "title"),
              .family = text_in(top, "family"),
              .place = whole_in(top, "place").value_or(0),
              .faulty = flag_in(top, "faulty").value_or(false),
              .repeat = expression_in(top, "repeat"),
              .cpu_reference = text_in(top, "cpu_reference"),
              .lesson = text_in(top, "lesson"),
              .task = text_in(top, "task"),
              .is_written = true,
              .line = first_line_};

    for (const auto& [name, node] : entries_in(top, "sizes"))
      sheet_.sizes.push_back(read_size(name, *node, false));
    for (const auto& [name, node] : entries_in(top, "defines"))
      sheet_.defines.push_back(read_size(name, *node, true));
    tell_macros_from_names();
    for (const auto& [name, node] : entries_in(top, "arrays"))
      sheet_.arrays.push_back(read_array(name, *node));
    for (const toml::table* table : tables_in(top, "launch")) sheet_.launches.push_back(read_launch(*table));
    for (const toml::table* table : tables_in(top, "reference"))
      sheet_.references.push_back(read_launch(*table));
    for (const toml::table* table : tables_in(top, "copy")) sheet_.copies.push_back(read_copy(*table));
    if (sheet_.launches.empty()) throw SheetError(first_line_, "A sheet needs at least one [[launch]].");

    for (const auto& [name, node] : entries_in(top, "tune")) read_tuning(name, *node);
    for (const toml::table* table : tables_in(top, "step")) sheet_.steps.push_back(read_step(*table));
    for (const toml::table* table : tables_in(top, "case"))
      sheet_.cases.push_back({.settings = read_settings(*table), .line = line_of(*table)});
    for (const auto& [name, node] : entries_in(top, "require"))
      sheet_.requirements.push_back({.name = name, .value = expression_of(*node), .line = line_of(*node)});
    for (const auto& [name, node] : entries_in(top, "exercise")) sheet_.exercise[name] = typed_text_of(*node);
    return std::move(sheet_);
  }

 private:
  int line_of(const toml::node& node) const {
    return first_line_ + std::max(1, static_cast<int>(node.source().begin.line)) - 1;
  }

  [[noreturn]] void fail(const toml::node& node, const std::string& message) const {
    throw SheetError(line_of(node), message);
  }

  template <class Read>
  auto at(const toml::node& node, const Read& read) const {
    try {
      return read();
    } catch (const SheetError&) {
      throw;
    } catch (const InputError& error) {
      fail(node, error.what());
    }
  }

  void allow_keys(const toml::table& table, std::string_view owner,
                  const std::vector<std::string>& keys) const {
    for (const auto& [key, node] : in_written_order(table)) {
      if (std::ranges::count(keys, key) == 0)
        fail(*node, fmt::format("{} has no key \"{}\". Its keys are {}.", owner, key, listed(keys)));
    }
  }

  template <class Value>
  std::optional<Value> value_in(const toml::table& table, std::string_view key, std::string_view kind) const {
    const toml::node* const node = table.get(key);
    if (node == nullptr) return std::nullopt;
    std::optional<Value> value = node->value<Value>();
    if (!value) fail(*node, fmt::format("{} must be {}.", key, kind));
    return value;
  }
  std::string text_in(const toml::table& table, std::string_view key) const {
    return std::string(trimmed(value_in<std::string>(table, key, "text in quotes").value_or("")));
  }
  std::optional<bool> flag_in(const toml::table& table, std::string_view key) const {
    return value_in<bool>(table, key, "true or false");
  }
  std::optional<int64_t> whole_in(const toml::table& table, std::string_view key) const {
    const Expression value = expression_in(table, key);
    if (value.empty()) return std::nullopt;
    return whole_at(line_of(*table.get(key)), value, {});
  }

  std::vector<Entry> entries_in(const toml::table& table, std::string_view key) const {
    const toml::node* const node = table.get(key);
    if (node == nullptr) return {};
    if (!node->is_table())
      fail(*node, fmt::format("{0} must be a table, such as [{0}] or {{ x = 1 }}.", key));
    return in_written_order(*node->as_table());
  }

  std::vector<const toml::table*> tables_in(const toml::table& table, std::string_view key) const {
    const toml::node* const node = table.get(key);
    if (node == nullptr) return {};
    if (node->is_table()) return {node->as_table()};
    if (!node->is_array_of_tables()) fail(*node, fmt::format("Start each {0} with [[{0}]].", key));
    std::vector<const toml::table*> tables;
    for (const toml::node& item : *node->as_array()) tables.push_back(item.as_table());
    return tables;
  }

  // The value as it would be typed after --arg.
  std::string typed_text_of(const toml::node& node) const {
    if (const auto* const text = node.as_string()) return text->get();
    if (const auto* const whole = node.as_integer()) return std::to_string(whole->get());
    if (const auto* const flag = node.as_boolean()) return flag->get() ? "1" : "0";
    if (const auto* const real = node.as_floating_point()) return real_text(real->get());
    if (!node.is_array()) fail(node, "This must be a number, text in quotes, or a list of those.");
    std::vector<std::string> items;
    for (const toml::node& item : *node.as_array()) items.push_back(typed_text_of(item));
    return fmt::format("[{}]", fmt::join(items, ","));
  }

  Expression expression_of(const toml::node& node) const {
    const std::string text = typed_text_of(node);
    if (node.is_array() || trimmed(text).empty())
      fail(node, "This must be a number, or an expression in quotes.");
    return at(node, [&] { return Expression(text); });
  }
  Expression expression_in(const toml::table& table, std::string_view key) const {
    return table.contains(key) ? expression_of(*table.get(key)) : Expression();
  }

  std::vector<Expression> extents_in(const toml::table& table, std::string_view key, size_t most) const {
    const toml::node* const node = table.get(key);
    if (node == nullptr) return {};
    if (!node->is_array()) return {expression_of(*node)};
    std::vector<Expression> extents;
    for (const toml::node& item : *node->as_array()) extents.push_back(expression_of(item));
    if (extents.empty() || extents.size() > most)
      fail(*node, fmt::format("{} takes 1 to {} values, not {}.", key, most, extents.size()));
    return extents;
  }

  void check_new_name(const std::string& name, const toml::node& node) const {
    if (sheet_.find_size(name) != nullptr)
      fail(node, fmt::format("{} is already the name of a size or a define.", name));
  }

  SheetSize read_size(const std::string& name, const toml::node& node, bool is_define) const {
    check_new_name(name, node);
    std::string plain_name = name;
    // A member of a structure that is passed by value can be a size.
    if (!is_define) std::ranges::replace(plain_name, '.', '_');
    if (!is_made_of_words(plain_name) || name.find(' ') != std::string::npos)
      fail(node, fmt::format("\"{}\" cannot be a name. Use letters, digits and _, as in C.", name));

    SheetSize size{.name = name, .line = line_of(node)};
    const toml::node* value = &node;
    if (const toml::table* const table = node.as_table()) {
      allow_keys(*table, is_define ? "A define" : "A size", {"value", "min", "max", "timing"});
      value = table->get("value");
      if (value == nullptr) fail(node, name + " needs a value.");
      size.least = whole_in(*table, "min");
      size.most = whole_in(*table, "max");
      size.timing = whole_in(*table, "timing");
      if (size.timing && *size.timing < 1) fail(node, "timing must be at least 1.");
    }
    const std::string text = typed_text_of(*value);
    const bool is_float_literal = text.ends_with('f') && parse_real(text.substr(0, text.size() - 1));
    if (is_define && (is_made_of_words(text) || is_float_literal)) {
      size.macro = at(node, [&] { return text_of(parse_setting(text, name)); });
    } else {
      size.value = expression_of(*value);
    }
    return size;
  }

  // One word is another size if there is one of that name, and otherwise C++, such as a type.
  void tell_macros_from_names() {
    for (SheetSize& define : sheet_.defines) {
      if (sheet_.find_size(define.macro) != nullptr) define.value = std::exchange(define.macro, "");
    }
  }

  SheetArray read_array(const std::string& name, const toml::node& node) const {
    constexpr size_t most_extents = 4;
    constexpr int64_t most_channels = 4;
    check_new_name(name, node);
    const toml::table* const table = node.as_table();
    if (table == nullptr) fail(node, fmt::format("Write an array as {} = {{ shape = [\"n\"] }}.", name));
    allow_keys(*table, "An array", {"shape", "fill", "channels", "tolerance", "check"});

    const int64_t channels = whole_in(*table, "channels").value_or(1);
    if (channels < 1 || channels > most_channels) fail(node, "channels must be 1, 2, 3 or 4.");
    SheetArray array{.name = name,
                     .shape = extents_in(*table, "shape", most_extents),
                     .channels = static_cast<uint32_t>(channels),
                     .tolerance = value_in<double>(*table, "tolerance", "a number, such as 1e-4"),
                     .checked = flag_in(*table, "check").value_or(true),
                     .line = line_of(node)};
    if (array.tolerance && !(*array.tolerance >= 0 && *array.tolerance < 1))
      fail(node, "tolerance is a share of the expected value, from 0 up to 1.");
    if (table->contains("fill")) array.fill = typed_text_of(*table->get("fill"));
    take_channels_from_shape(array);
    return array;
  }

  std::vector<SheetArgument> read_arguments(const toml::table& launch) const {
    const toml::node* const node = launch.get("args");
    std::vector<SheetArgument> arguments;
    if (node != nullptr && node->is_array()) {
      for (const toml::node& item : *node->as_array()) arguments.push_back({.value = typed_text_of(item)});
    } else if (node != nullptr && !node->is_table()) {
      fail(*node, "args must be a list, such as [\"in\", \"out\", \"n\"].");
    } else {
      for (const auto& [name, value] : entries_in(launch, "args"))
        arguments.push_back({.parameter = name, .value = typed_text_of(*value)});
    }
    return arguments;
  }

  void read_swaps(const toml::node& node, SheetLaunch& launch) const {
    const toml::array* const list = node.as_array();
    if (list != nullptr && list->is_homogeneous(toml::node_type::array)) {
      for (const toml::node& pair : *list) read_swaps(pair, launch);
    } else if (list != nullptr && list->size() == 2 && list->is_homogeneous(toml::node_type::string)) {
      launch.swaps.emplace_back(typed_text_of((*list)[0]), typed_text_of((*list)[1]));
    } else {
      fail(node, "swap names two arrays, as in [\"current\", \"next\"], or lists such pairs.");
    }
  }

  BlockRule read_block_rule(const toml::table& launch) const {
    if (!launch.contains("block_must_be")) return BlockRule::Any;
    const auto* const rule = std::ranges::find(block_rule_names, text_in(launch, "block_must_be"));
    if (rule == block_rule_names.end()) {
      fail(*launch.get("block_must_be"),
           fmt::format("block_must_be is one of \"{}\".", fmt::join(block_rule_names, "\", \"")));
    }
    return static_cast<BlockRule>(rule - block_rule_names.begin());
  }

  SheetQueueing read_queueing(const toml::table& table) const {
    constexpr size_t most_waits = 16;
    return {.stream = expression_in(table, "stream"), .after = extents_in(table, "after", most_waits)};
  }

  SheetCopy read_copy(const toml::table& table) const {
    allow_keys(table, "A copy", {"to_device", "to_host", "count", "stream", "after"});
    if (table.contains("to_device") == table.contains("to_host"))
      fail(table, "A copy names its array in either to_device or to_host, as in to_device = \"x\".");
    SheetCopy copy{.to_device = table.contains("to_device"), .line = line_of(table)};
    copy.start = text_in(table, copy.to_device ? "to_device" : "to_host");
    copy.count = expression_in(table, "count");
    copy.queueing = read_queueing(table);
    copy.launches_before = std::ranges::count_if(
        sheet_.launches, [&](const SheetLaunch& launch) { return launch.line < copy.line; });
    return copy;
  }

  SheetLaunch read_launch(const toml::table& table) const {
    allow_keys(table, "A launch",
               {"kernel", "block", "cover", "grid", "shared", "args", "repeat", "swap", "stream", "after",
                "block_must_be", "because"});
    SheetLaunch launch{.kernel = text_in(table, "kernel"),
                       .block = extents_in(table, "block", 3),
                       .cover = extents_in(table, "cover", 3),
                       .grid = extents_in(table, "grid", 3),
                       .shared = expression_in(table, "shared"),
                       .args = read_arguments(table),
                       .repeat = expression_in(table, "repeat"),
                       .block_rule = read_block_rule(table),
                       .block_reason = text_in(table, "because"),
                       .line = line_of(table)};
    for (const auto& [key, node] : table) launch.key_lines[std::string(key.str())] = line_of(node);
    launch.queueing = read_queueing(table);
    if (table.contains("swap")) read_swaps(*table.get("swap"), launch);

    if (launch.block.empty()) fail(table, "A launch needs a block, such as block = [256].");
    if (launch.cover.empty() && launch.grid.empty())
      fail(table, "A launch needs the threads to cover, such as cover = [\"n\"], or a grid.");
    if (!launch.cover.empty() && !launch.grid.empty())
      fail(*table.get("grid"), "A launch has either cover or grid, and not both.");
    return launch;
  }

  void read_tuning(const std::string& name, const toml::node& node) {
    std::vector<const toml::node*> items{&node};
    if (const toml::array* const list = node.as_array()) {
      items.clear();
      for (const toml::node& item : *list) items.push_back(&item);
    }
    if (name == "where") {
      for (const toml::node* const item : items) sheet_.tuning.conditions.push_back(read_condition(*item));
      return;
    }

    const bool is_shape = name == "block" || name == "grid";
    if (!is_shape && sheet_.find_size(name) == nullptr)
      fail(node,
           fmt::format("There is no size or define \"{}\". [tune] also takes block, grid and where.", name));
    std::vector<std::string> values;
    for (const toml::node* const item : items) {
      std::string value = typed_text_of(*item);
      // [16, 8] is the shape 16x8.
      if (is_shape && item->is_array()) {
        value = value.substr(1, value.size() - 2);
        std::ranges::replace(value, ',', 'x');
      }
      values.push_back(value);
    }
    const std::string text = fmt::format("{}", fmt::join(values, ","));
    at(node, [&] { return is_shape ? parse_dims(text, name).size() : parse_settings(text, name).size(); });
    sheet_.tuning.knobs.emplace_back(name, text);
  }

  Expression read_condition(const toml::node& node) const {
    Expression condition = expression_of(node);
    for (const std::string& name : condition.names()) {
      const bool is_dim = name.starts_with("blockDim.") || name.starts_with("gridDim.");
      if (!is_dim && sheet_.find_size(name) == nullptr)
        fail(node, fmt::format("There is no size or define \"{}\".", name));
    }
    return condition;
  }

  Settings read_settings(const toml::table& table) const {
    Settings settings;
    for (const Entry& entry : in_written_order(table)) {
      const std::string& name = entry.first;
      const toml::node& node = *entry.second;
      if (sheet_.find_size(name) == nullptr)
        fail(node, fmt::format("There is no size or define \"{}\".", name));
      settings[name] = at(node, [&] { return parse_setting(typed_text_of(node), name); });
    }
    return settings;
  }

  LessonStep read_step(const toml::table& table) const {
    allow_keys(table, "A step",
               {"text", "set", "block", "grid", "shared", "args", "launch", "kernel", "view", "preset"});
    LessonStep step{.text = text_in(table, "text"),
                    .kernel = text_in(table, "kernel"),
                    .view = text_in(table, "view"),
                    .preset = text_in(table, "preset")};
    if (step.text.empty()) fail(table, "A step needs a text.");

    const int line = line_of(table);
    Setup& setup = step.setup;
    for (const Entry& entry : entries_in(table, "set")) {
      const toml::node& node = *entry.second;
      at(node, [&] { setup.set(entry.first, parse_setting(typed_text_of(node), entry.first)); });
    }
    for (const auto& [name, node] : entries_in(table, "args")) setup.arguments[name] = typed_text_of(*node);
    if (table.contains("block")) setup.block = dim_at(line, extents_in(table, "block", 3), {});
    if (table.contains("grid")) setup.grid = dim_at(line, extents_in(table, "grid", 3), {});
    if (table.contains("shared")) setup.shared_bytes = count_at(line, expression_in(table, "shared"), {});
    if (const std::optional<int64_t> number = whole_in(table, "launch")) {
      if (*number < 1 || *number > UINT32_MAX) fail(*table.get("launch"), "Launches are counted from 1.");
      setup.launch = static_cast<uint32_t>(*number - 1);
    }
    return step;
  }

  int first_line_;
  Sheet sheet_;
};

}  // namespace

toml::table parse_sheet_toml(std::string_view source, const SheetPlace& place) {
  if (!source.substr(place.first_of_toml, place.end - place.first_of_toml).ends_with("*/"))
    throw SheetError(place.first_line, "The sheet's comment is never closed with */.");
  std::string text(place.toml_in(source));
  if (text.size() > max_sheet_bytes) {
    throw SheetError(place.first_line, fmt::format("A sheet has at most {}. Put long data into a file.",
                                                   bytes_text(max_sheet_bytes)));
  }
  for (size_t at = 0; at < text.size(); ++at) {
    if (text[at] == '\r' && text[at + 1] != '\n') text[at] = '\n';
  }

  try {
    return toml::parse(text);
  } catch (const toml::parse_error& error) {
    const int line = place.first_line + static_cast<int>(error.source().begin.line) - 1;
    throw SheetError(std::clamp(line, place.first_line, place.last_line), toml_mistake(error));
  }
}

std::optional<Sheet> read_sheet(std::string_view source) {
  const std::optional<SheetPlace> place = find_sheet(source);
  if (!place) return std::nullopt;
  if (const std::optional<SheetPlace> second = find_sheet(source.substr(place->end)))
    throw SheetError(place->last_line + second->first_line - 1,
                     "A file has only one sheet, and this is a second.");
  return SheetReader(place->first_line).read(parse_sheet_toml(source, *place));
}

}  // namespace warplens
