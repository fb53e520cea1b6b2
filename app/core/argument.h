// The value that is given to one kernel parameter, such as 2.5, iota, random:64x48, [3,1,4], "text",
// @data.csv or in + 4. It is taken apart once, here. What its parts mean for a parameter is in
// argument_values.h.
#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>

namespace warplens {

struct ArraySpec;

class Argument {
 public:
  enum class Form : uint8_t {
    Word,  // a number, a fill, an expression, or the name of another argument
    List,
    Text,
    File,
  };

  Argument() = default;
  Argument(std::string typed);
  Argument(const char* typed) : Argument(std::string(typed)) {}

  // As it was typed, which is also how it is shown and saved.
  const std::string& text() const { return text_; }
  Form form() const { return form_; }

  // For a word: what stands before and after the colon of "random:64x48".
  const std::string& word() const { return word_; }
  const std::optional<std::string>& shape() const { return shape_; }
  // For a word that names another argument: what stands before and after the plus of "in + 4".
  const std::string& target() const { return target_; }
  const std::string& offset() const { return offset_; }
  // Whether it says how many elements its array has, so that the array cannot follow n.
  bool brings_size() const { return form_ != Form::Word || shape_.has_value(); }

  // For a file: its path, and what it held when it was chosen. Runs, sweeps and saved files all use those
  // same contents, which are null until the file has been read.
  std::string file() const;
  const std::shared_ptr<const ArraySpec>& contents() const { return contents_; }
  Argument with_contents(ArraySpec contents) const;

  bool operator==(const Argument& other) const {
    return text_ == other.text_ && contents_ == other.contents_;
  }

 private:
  std::string text_;
  Form form_ = Form::Word;
  std::string word_;
  std::optional<std::string> shape_;
  std::string target_;
  std::string offset_ = "0";
  std::shared_ptr<const ArraySpec> contents_;
};

// By the parameter's name.
using Arguments = std::map<std::string, Argument>;

}  // namespace warplens
