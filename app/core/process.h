// A child process that is talked to through its standard streams. No shell is involved. Specific to POSIX.
#pragma once

#include <sys/types.h>

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "core/control.h"

namespace warplens {

class Process {
 public:
  // With `inherit_streams` the child uses this process's own, and nothing can be sent or received.
  // `environment` holds NAME=VALUE entries to add. Throws DeviceError if it cannot start.
  explicit Process(const std::vector<std::string>& command, const std::vector<std::string>& environment = {},
                   bool inherit_streams = false);
  Process(const Process&) = delete;
  Process& operator=(const Process&) = delete;
  // Kills a child that is still running.
  ~Process();

  void send(std::string_view bytes) { unsent_ += bytes; }
  void close_input() { closes_input_ = true; }
  // Moves bytes both ways for up to `milliseconds`, and returns the output that came. Nothing once it has
  // ended.
  std::optional<std::string> exchange(int milliseconds);
  // The latest of what it wrote to standard error.
  std::string take_errors() { return std::exchange(errors_, {}); }
  // Its exit status, or 128 and the signal that ended it.
  int wait();

 private:
  pid_t id_ = 0;
  std::array<int, 3> streams_{-1, -1, -1};
  std::string unsent_;
  size_t sent_ = 0;
  bool closes_input_ = false;
  std::string errors_;
};

struct Finished {
  int status = 0;
  std::string output;  // both streams
};

Finished run_to_end(const std::vector<std::string>& command, const Control& control = {});

}  // namespace warplens
