// The ways an operation fails. Mistakes inside a kernel are not errors: they are findings.
#pragma once

#include <fmt/core.h>

#include <stdexcept>
#include <utility>

namespace warplens {

// Something a person typed or opened cannot be used. The message names the cause.
class InputError : public std::runtime_error {
 public:
  template <class... Args>
  explicit InputError(fmt::format_string<Args...> format, Args&&... args)
      : std::runtime_error(fmt::format(format, std::forward<Args>(args)...)) {}
};

// A device, its driver or the link to it failed.
class DeviceError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// The device cannot run Warplens's PTX at all, so the emulator has to stand in.
class DeviceUnavailable : public DeviceError {
 public:
  using DeviceError::DeviceError;
};

class Cancelled : public std::runtime_error {
 public:
  Cancelled() : std::runtime_error("Cancelled.") {}
};

}  // namespace warplens
