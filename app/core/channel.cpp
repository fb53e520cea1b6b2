#include "core/channel.h"

#include "core/text.h"

namespace warplens {

std::string encoded(Message message) {
  if (message.attached.empty()) return json_text(message.body) + '\n';
  message.body["attached"] = message.attached.size();
  return json_text(message.body) + '\n' + message.attached + '\n';
}

std::optional<Message> MessageReader::next() {
  constexpr uint64_t longest_line = uint64_t{256} << 20;
  constexpr uint64_t most_attached = uint64_t{16} << 30;
  while (!heading_) {
    const size_t end = buffer_.find('\n', searched_);
    searched_ = end == std::string::npos ? buffer_.size() : 0;
    if (searched_ > longest_line) throw InputError("it is longer than {}.", bytes_text(longest_line));
    if (end == std::string::npos) return std::nullopt;
    const std::string line = buffer_.substr(0, end);
    buffer_.erase(0, end + 1);
    if (line.starts_with("{\"")) heading_ = parse_json(line);
  }
  const Json length = heading_->value("attached", Json(0U));
  if (!length.is_number_unsigned() || length > most_attached)
    throw InputError("its attachment is larger than {}.", bytes_text(most_attached));
  if (buffer_.size() < length) return std::nullopt;
  Message message{*std::exchange(heading_, std::nullopt), buffer_.substr(0, length)};
  buffer_.erase(0, message.attached.size());
  return message;
}

}  // namespace warplens
