#include "core/argument.h"

#include "core/array.h"
#include "core/text.h"

namespace warplens {
namespace {

Argument::Form form_of(const std::string& text) {
  if (text.starts_with('[') || text.starts_with('{')) return Argument::Form::List;
  if (text.starts_with('"')) return Argument::Form::Text;
  if (text.starts_with('@')) return Argument::Form::File;
  return Argument::Form::Word;
}

}  // namespace

Argument::Argument(std::string typed) : text_(std::move(typed)) {
  text_ = std::string(trimmed(text_));
  form_ = form_of(text_);
  if (form_ != Form::Word) return;
  const std::string_view text = text_;
  const size_t colon = text.find(':');
  word_ = trimmed(text.substr(0, colon));
  if (colon != std::string_view::npos) shape_ = text.substr(colon + 1);
  const size_t plus = text.find('+');
  target_ = trimmed(text.substr(0, plus));
  if (plus != std::string_view::npos) offset_ = trimmed(text.substr(plus + 1));
}

std::string Argument::file() const {
  const std::string path = text_.substr(1);
  // Windows puts a copied path in quotes.
  const bool is_quoted = path.size() > 1 && path.starts_with('"') && path.ends_with('"');
  return is_quoted ? path.substr(1, path.size() - 2) : path;
}

Argument Argument::with_contents(ArraySpec contents) const {
  Argument loaded = *this;
  loaded.contents_ = std::make_shared<const ArraySpec>(std::move(contents));
  return loaded;
}

}  // namespace warplens
