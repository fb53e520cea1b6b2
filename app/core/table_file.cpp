// Numbers in rows and columns, as spreadsheets and people write them.
#include <csv.h>
#include <fmt/format.h>

#include <algorithm>
#include <ostream>

#include "core/data_file.h"
#include "core/error.h"
#include "core/numbers.h"
#include "core/text.h"

namespace warplens {
namespace {

using Row = std::vector<std::string>;

Row split_fields(std::string_view line, char separator) {
  Row fields;
  if (separator == ' ') {
    for (const std::string_view word : split(line, " \t")) {
      if (!word.empty()) fields.emplace_back(word);
    }
    return fields;
  }
  csv_parser parser{};
  csv_init(&parser, 0);
  csv_set_delim(&parser, static_cast<unsigned char>(separator));
  csv_set_space_func(&parser, [](unsigned char c) { return c == ' ' ? 1 : 0; });
  const auto keep = [](void* text, size_t length, void* row) {
    static_cast<Row*>(row)->emplace_back(trimmed({static_cast<const char*>(text), length}));
  };
  csv_parse(&parser, line.data(), line.size(), keep, nullptr, &fields);
  csv_fini(&parser, keep, nullptr, &fields);
  csv_free(&parser);
  while (!fields.empty() && fields.back().empty()) fields.pop_back();
  return fields;
}

// The last line of numbers decides, because titles and headers may hold any punctuation.
char find_separator(std::string_view line) {
  std::string unquoted;
  bool quoted = false;
  for (const char c : trimmed(line)) {
    quoted = quoted != (c == '"');
    if (!quoted) unquoted += c;
  }
  for (const char separator : {';', '|', '\t', ','}) {
    if (unquoted.find(separator) != std::string::npos) return separator;
  }
  // With one value on this line, a comma on another could as well part two columns, and is reported if it
  // does.
  return line.find('"') != std::string_view::npos || unquoted.find(' ') == std::string::npos ? ',' : ' ';
}

// A comma inside a field is a decimal comma, unless it could as well be grouping thousands.
std::string plain_number(std::string field) {
  if (field.starts_with("−")) field.replace(0, std::string_view("−").size(), "-");
  const size_t comma = field.find(',');
  if (comma == std::string::npos) return field;
  const size_t point = field.find('.');
  const bool several = field.find(',', comma + 1) != std::string::npos;
  if (point < comma) {
    std::erase(field, '.');
  } else if (point != std::string::npos || several) {
    std::erase(field, ',');
  } else if (const size_t lead = field.find_first_not_of("+-");
             field.size() - comma == 4 && comma - lead <= 3 && field[lead] != '0') {
    return field;
  }
  std::ranges::replace(field, ',', '.');
  return field;
}

bool looks_numeric(std::string field) {
  std::erase(field, ',');
  const std::string word = lowercased(field);
  return parse_real(plain_number(field)) || word == "true" || word == "false";
}

// What spreadsheets and people write where a number is missing. It is never a title or a comment.
bool marks_a_gap(const std::string& field) {
  constexpr std::array marks{"#div/0!", "#n/a",    "#name?", "#null!", "#num!",
                             "#ref!",   "#value!", "n/a",    "null",   "none"};
  return std::ranges::count(marks, lowercased(field)) > 0;
}

bool starts_like_numbers(std::string_view line) {
  const size_t first = line.find_first_not_of(" \t,;|\"");
  return first != std::string_view::npos &&
         looks_numeric(std::string(line.substr(first, line.find_first_of(" \t,;|\"", first) - first)));
}

class TableReader {
 public:
  TableReader(ScalarType type, char separator) : type_(type), separator_(separator) {}

  void read(std::string_view line, size_t number) {
    Row row = split_fields(line, separator_);
    if (row.empty()) return;
    const bool has_gap = marks_a_gap(row.front());
    if (!has_gap && (trimmed(line).starts_with('#') || line.starts_with("```"))) return;
    if (rows_ == 0) {
      // Titles and column names stand above the numbers.
      if (!has_gap && !starts_like_numbers(line) &&
          (row.size() == 1 || !looks_numeric(row.back()) || !looks_numeric(row[1])))
        return;
      margin_ =
          std::ranges::find_if(row, [](const std::string& field) { return !field.empty(); }) - row.begin();
      columns_ = row.size();
      first_line_ = number;
    }
    if (row.size() != columns_) {
      throw InputError("line {} has {}, but line {} has {}.", number, counted(row.size(), "field"),
                       first_line_, columns_);
    }
    for (size_t column = 0; column < row.size(); ++column) {
      if (column >= margin_ || !row[column].empty()) append(row[column], number, column);
    }
    ++rows_;
  }

  ArrayData finish() {
    if (rows_ == 0) throw InputError("it holds no numbers.");
    const uint64_t columns = columns_ - margin_;
    data_.shape = rows_ == 1 || columns == 1 ? Shape{rows_ * columns} : Shape{rows_, columns};
    return std::move(data_);
  }

 private:
  void append(const std::string& field, size_t line, size_t column) {
    try {
      if (field.empty()) throw InputError("the cell is empty");
      if (column < margin_) throw InputError("\"{}\" stands left of the table", field);
      const std::string plain = plain_number(field);
      if (plain.find(',') != std::string::npos && looks_numeric(plain)) {
        throw InputError(
            "\"{}\" could be a decimal or grouped thousands. Write it with a point, or without the comma",
            field);
      }
      data_.append(Scalar::parse(type_, plain, "the value"));
    } catch (const InputError& error) {
      const std::string_view cause = error.what();
      throw InputError("line {}, column {}: {}{}", line, column + 1, cause, cause.ends_with('.') ? "" : ".");
    }
  }

  ScalarType type_;
  char separator_;
  ArrayData data_;
  uint64_t rows_ = 0;
  size_t columns_ = 0;
  size_t margin_ = 0;
  size_t first_line_ = 0;
};

}  // namespace

ArrayData parse_table(std::string_view text, ScalarType type) {
  if (text.find('\0') != std::string_view::npos) throw InputError("this is not a text, .npy or image file.");
  const auto lines = split(text, text.find('\n') == std::string_view::npos ? "\r" : "\n");
  const auto last = std::find_if(lines.rbegin(), lines.rend(),
                                 [](std::string_view line) { return starts_like_numbers(trimmed(line)); });
  TableReader reader(type, last == lines.rend() ? ',' : find_separator(*last));
  for (size_t i = 0; i < lines.size(); ++i) reader.read(lines[i].substr(0, lines[i].find('\r')), i + 1);
  return reader.finish();
}

void write_table(std::ostream& stream, const ArraySpec& array, std::span<const std::byte> cells,
                 char separator) {
  const uint64_t columns = (array.rank() > 1 ? array.extent(0) : 1) * array.channels;
  const uint32_t size = size_of(array.type);
  for (uint64_t i = 0; i < array.count() && stream; ++i) {
    stream << Scalar::load(array.type, &cells[i * size]).exact_text()
           << ((i + 1) % columns == 0 ? '\n' : separator);
  }
}

}  // namespace warplens
