// A saved .warplens file: the kernel, the launch, the results and what the window showed.
#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <string>

#include "core/sweep.h"

namespace warplens {

struct Document {
  Experiment experiment;
  std::optional<Measurement> measurement;
  DeviceInfo device;
  std::map<std::string, Sweep> sweeps;  // by the chart that shows them
  std::map<std::string, std::string> view;
};

// Both throw InputError. Arrays that came from files are written into the document.
void save_document(const std::filesystem::path& path, const Document& document);
// Times that were measured come back as recorded, and a remote device as the local one.
Document open_document(const std::filesystem::path& path);
Document parse_document(std::string_view text);

void mark_as_recorded(Sweep& sweep);

}  // namespace warplens
