#include "documents/saved_data.h"

#include <QByteArray>
#include <filesystem>

#include "core/argument_values.h"
#include "core/sheet_arguments.h"
#include "core/text.h"
#include "formats/loaded_data.h"

namespace warplens {
namespace {

constexpr uint64_t most_saved_data_bytes = uint64_t{256} << 20;

struct SavedArguments {
  Arguments Setup::*member;
  const char* key;
  const char* data_key;  // for the contents of their files
};
constexpr std::array<SavedArguments, 2> saved_arguments{
    {{.member = &Setup::arguments, .key = "arguments", .data_key = "data"},
     {.member = &Setup::expected, .key = "expected", .data_key = "expected_data"}}};

std::string without_folder(const Argument& argument) {
  return "@" + std::filesystem::path(argument.file()).filename().string();
}

Json data_json(const ArraySpec& array) {
  const std::vector<std::byte>& cells = *array.fill.values;
  const auto raw = QByteArray::fromRawData(reinterpret_cast<const char*>(cells.data()), std::ssize(cells));
  Json json = array;
  for (const char* const unused : {"fill", "role", "symbol"}) json.erase(unused);
  if (array.structure.empty()) json.erase("structure");
  json["base64"] = raw.toBase64().toStdString();
  return json;
}

ArraySpec read_saved_array(const std::string& name, const Json& saved) {
  constexpr size_t most_dimensions = 6;
  ArraySpec array = saved;
  const auto& text = saved.at("base64").get_ref<const std::string&>();
  const auto decoded = QByteArray::fromBase64Encoding(QByteArray::fromRawData(text.data(), std::ssize(text)),
                                                      QByteArray::AbortOnBase64DecodingErrors);
  const Structure& structure = array.structure;
  const bool has_shape = array.channels > 0 && array.rank() > 0 && array.shape.size() <= most_dimensions &&
                         array.count() > 0 && (array.channels == 1 || array.shape.back() == array.channels);
  const bool has_layout = structure.empty() || (structure.is_sound() && structure.cell_type == array.type);
  if (!decoded || !has_shape || !has_layout || std::cmp_not_equal(decoded.decoded.size(), array.bytes()))
    throw InputError("the data of {} is damaged.", name);
  const auto cells = std::as_bytes(std::span(decoded.decoded.constData(), array.bytes()));
  array.fill = Fill::of_values({cells.begin(), cells.end()});
  return array;
}

bool is_16_bit_real(ScalarType type) {
  return type == ScalarType::F16 || type == ScalarType::BF16;
}

// "15872" for a __half is "1.5".
std::string bits_as_real(std::string_view text, const Parameter& parameter) {
  return Scalar{parameter.type, Scalar::parse(ScalarType::U16, text, parameter.name).bits}.exact_text();
}

void upgrade_scalar(const Parameter& parameter, Arguments& arguments) {
  if (!is_16_bit_real(parameter.type)) return;
  // The bits were a member of the argument.
  if (const auto bits = arguments.extract(parameter.name + ".__x"))
    arguments[parameter.name] = bits_as_real(bits.mapped().text(), parameter);
}

void upgrade_array(const Parameter& parameter, Experiment& experiment) {
  // A longer list came from a file, and parsing it for every launch would hold up the window.
  constexpr size_t longest_typed_list = 30'000;
  const auto given = experiment.setup.arguments.find(parameter.name);
  if (given == experiment.setup.arguments.end()) return;
  Argument& argument = given->second;
  if (is_16_bit_real(parameter.type) && argument.word().find_first_of("0123456789") == 0) {
    const std::string shape = argument.shape() ? ":" + *argument.shape() : "";
    argument = bits_as_real(argument.word(), parameter) + shape;
  }
  if (argument.form() != Argument::Form::List) return;

  ArraySpec array = blank_array(*experiment.kernel, parameter);
  ArraySpec stored{.name = array.name, .type = array.type};
  if (is_16_bit_real(array.type)) stored.type = ScalarType::U16;
  if (!array.structure.empty())
    stored.type = array.structure.bytes % 4 == 0 ? ScalarType::U32 : ScalarType::U8;
  if (stored.type == array.type && array.structure.empty() && argument.text().size() <= longest_typed_list)
    return;
  stored.channels = array.channels * size_of(array.type) / size_of(stored.type);
  apply_array_argument(argument, stored);
  array.fill = stored.fill;
  array.shape = stored.shape;
  if (stored.channels > 1) array.shape.pop_back();
  if (array.channels > 1) array.shape.push_back(array.channels);
  argument = Argument("@" + parameter.name).with_contents(std::move(array));
}

}  // namespace

Json save_setup(const Experiment& experiment) {
  Experiment loaded = experiment;
  for (const SheetArray& array : experiment.kernel->sheet.arrays) {
    if (array.fill && array.fill->contents()) loaded.setup.arguments.try_emplace(array.name, *array.fill);
  }
  load_missing_data(loaded);

  Json json = loaded.setup;
  uint64_t bytes = 0;
  for (const SavedArguments& kind : saved_arguments) {
    for (const auto& [name, argument] : loaded.setup.*kind.member) {
      if (argument.form() != Argument::Form::File) continue;
      const auto& data = argument.contents();
      if (!data)
        throw InputError("{} is no array of {}, so it cannot come from a file.", name,
                         experiment.kernel->name);
      bytes += data->bytes();
      if (bytes > most_saved_data_bytes) {
        throw InputError("With {} the loaded data takes {}, and a saved file holds at most {}.", name,
                         bytes_text(bytes), bytes_text(most_saved_data_bytes));
      }
      json[kind.key][name] = without_folder(argument);
      json[kind.data_key][name] = data_json(*data);
    }
  }
  return json;
}

Setup read_setup(const Json& saved) {
  Setup setup = saved;
  for (const SavedArguments& kind : saved_arguments) {
    for (auto& [name, argument] : setup.*kind.member) {
      if (argument.form() != Argument::Form::File) continue;
      if (!saved.contains(kind.data_key) || !saved[kind.data_key].contains(name))
        throw InputError("it names another file for {}, and a saved file holds its own data.", name);
      argument = argument.with_contents(read_saved_array(name, saved[kind.data_key][name]));
    }
  }
  return setup;
}

void upgrade_first_format(Experiment& experiment) {
  for (const Parameter& parameter : experiment.kernel->parameters) {
    if (parameter.is_array) {
      upgrade_array(parameter, experiment);
    } else {
      upgrade_scalar(parameter, experiment.setup.arguments);
    }
  }
}

}  // namespace warplens
