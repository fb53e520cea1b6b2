// Words for what the TOML parser refuses, in a sheet or in a card's file.
#pragma once

#include <fmt/core.h>
#include <toml++/toml.h>

#include <string>

namespace warplens {

inline std::string toml_mistake(const toml::parse_error& error) {
  // The file does not say which older encoding it is in, so its letters cannot be known.
  if (error.description().find("utf-8") != std::string_view::npos)
    return "A letter here is in an older encoding, such as Notepad's ANSI. Save the file as UTF-8.";
  return fmt::format("This is not valid TOML. {}.", error.description());
}

}  // namespace warplens
