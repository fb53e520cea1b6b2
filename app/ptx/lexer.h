// Splits PTX text into tokens, one at a time. Tokens point into the text, which must outlive them.
#pragma once

#include <cstdint>
#include <string_view>

namespace warplens::ptx {

struct Token {
  // A word is an identifier, an opcode with its modifiers, or a directive with its dot.
  enum class Kind : uint8_t { End, Word, Number, String, Punctuation };

  Kind kind = Kind::End;
  std::string_view text;
  int line = 1;
};

class Lexer {
 public:
  explicit Lexer(std::string_view text);

  const Token& peek() const { return next_; }
  bool at(std::string_view text) const { return next_.kind != Token::Kind::String && next_.text == text; }
  bool at_directive() const { return next_.kind == Token::Kind::Word && next_.text.starts_with('.'); }
  // The remaining calls throw InputError when the text does not go on as required.
  Token take();
  bool accept(std::string_view text);
  void expect(std::string_view text);
  std::string_view take_word();
  uint64_t take_integer();
  [[noreturn]] void fail(std::string_view problem) const;

 private:
  void advance();
  void skip_blanks_and_comments();

  std::string_view rest_;
  int line_ = 1;
  Token next_;
};

}  // namespace warplens::ptx
