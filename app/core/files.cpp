#include "core/files.h"

#include <iconv.h>
#include <unistd.h>

#include <cerrno>
#include <fstream>
#include <system_error>

#include "core/error.h"
#include "core/text.h"

namespace warplens {

std::string read_file(const std::filesystem::path& path, uint64_t most_bytes) {
  std::error_code error;
  const uint64_t size = std::filesystem::file_size(path, error);
  if (error) throw InputError("Cannot read {}: {}.", path.string(), error.message());
  if (size > most_bytes) {
    throw InputError("{} is {}, over the limit of {}.", path.string(), bytes_text(size),
                     bytes_text(most_bytes));
  }
  std::string content(size, '\0');
  if (!std::ifstream(path, std::ios::binary).read(content.data(), static_cast<std::streamsize>(size))) {
    throw InputError("Cannot read {}: {}.", path.string(), std::generic_category().message(errno));
  }
  return content;
}

void write_file(const std::filesystem::path& path, const std::function<void(std::ostream&)>& write) {
  namespace fs = std::filesystem;
  std::error_code error;
  // A device or a pipe cannot be replaced, and a link is followed rather than replaced.
  const bool in_place = fs::is_other(fs::status(path, error));
  const fs::path target = in_place || !fs::exists(path, error) ? path : fs::canonical(path, error);
  const fs::path draft = in_place ? target : fs::path(fmt::format("{}.{}.part", target.string(), getpid()));
  try {
    std::ofstream stream(draft, std::ios::binary);
    if (stream) write(stream);
    stream.close();
    error = stream ? std::error_code() : std::error_code(errno, std::generic_category());
    if (!error && !in_place) fs::rename(draft, target, error);
    if (error) throw InputError("Cannot write {}: {}.", path.string(), error.message());
  } catch (...) {
    if (!in_place) fs::remove(draft, error);
    throw;
  }
}

void write_file(const std::filesystem::path& path, std::string_view content) {
  write_file(path, [&](std::ostream& stream) { stream << content; });
}

std::string extension_of(const std::filesystem::path& path) {
  return lowercased(path.extension().string());
}

std::string decoded_text(std::string bytes) {
  if (bytes.starts_with("\xef\xbb\xbf")) return bytes.substr(3);
  if (!bytes.starts_with("\xff\xfe") && !bytes.starts_with("\xfe\xff")) return bytes;
  std::string text(bytes.size() * 2, '\0');
  char* from = bytes.data();
  char* to = text.data();
  size_t unread = bytes.size();
  size_t room = text.size();
  iconv_t converter = iconv_open("UTF-8", "UTF-16");
  iconv(converter, &from, &unread, &to, &room);
  iconv_close(converter);
  if (unread > 0) throw InputError("The file starts as UTF-16 text but does not go on as such.");
  text.resize(text.size() - room);
  return text;
}

}  // namespace warplens
