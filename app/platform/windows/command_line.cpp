#include "platform/windows/command_line.h"

#include <cstdlib>
#include <map>

#include "platform/windows/win32.h"

namespace warplens::win32 {
namespace {

// Backslashes are doubled only where a quote follows them.
std::string in_quotes(const std::string& word) {
  if (!word.empty() && word.find_first_of(" \t\n\"*?") == std::string::npos) return word;
  std::string text = "\"";
  size_t backslashes = 0;
  for (const char character : word) {
    if (character == '"') text.append(backslashes + 1, '\\');
    text += character;
    backslashes = character == '\\' ? backslashes + 1 : 0;
  }
  return text.append(backslashes, '\\') + '"';
}

}  // namespace

std::wstring program_file(const std::string& name) {
  constexpr DWORD longest_path = 32'768;
  const wchar_t* const folders = _wgetenv(L"PATH");
  std::wstring file(longest_path, L'\0');
  file.resize(SearchPathW(folders, wide(name).c_str(), L".exe", longest_path, file.data(), nullptr));
  return file;
}

std::wstring command_line(const std::vector<std::string>& words) {
  std::string line;
  for (const std::string& word : words) {
    if (!line.empty()) line += ' ';
    line += in_quotes(word);
  }
  return wide(line);
}

std::wstring environment_block(const std::vector<std::string>& added) {
  // Names are the same in either case, and must be in order. Some start with "=".
  std::map<std::wstring, std::wstring> entries;
  const auto add = [&](const std::wstring& entry) {
    std::wstring name = entry.substr(0, entry.find(L'=', 1));
    CharUpperW(name.data());
    entries[name] = entry;
  };
  wchar_t* const own = GetEnvironmentStringsW();
  for (const wchar_t* entry = own; *entry != L'\0'; entry += std::wcslen(entry) + 1) add(entry);
  FreeEnvironmentStringsW(own);
  for (const std::string& entry : added) add(wide(entry));

  std::wstring block;
  for (const auto& [name, entry] : entries) block += entry + L'\0';
  return block;
}

}  // namespace warplens::win32
