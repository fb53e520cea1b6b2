// One thing that a whole program did, as the stand-in runtime writes it down.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "core/finding.h"

namespace warplens {

constexpr const char* journal_file_name = "journal.jsonl";
constexpr size_t most_program_events = 2000;
constexpr uint64_t most_recorded_bytes = uint64_t{256} << 20;

// Memory as it was just before a launch.
struct Snapshot {
  uint64_t bytes = 0;
  std::string file;         // empty if nothing had been stored there
  uint32_t allocation = 0;  // the bytes run to its end
};

struct RecordedLaunch {
  std::string entry;
  Launch launch;
  std::vector<std::vector<uint8_t>> arguments;
  // By "argument:offset" for a pointer, and by symbol for a variable. Left out once the recording is full.
  std::optional<std::map<std::string, Snapshot>> memory;
};

struct ProgramEvent {
  std::string kind;  // allocate, copy, set, launch, free, finding or end
  std::string text;
  SourceLine where;
  std::optional<RecordedLaunch> launch;
  std::optional<Finding> finding;
};

}  // namespace warplens
