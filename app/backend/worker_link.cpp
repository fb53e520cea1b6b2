#include "backend/worker_link.h"

#include <fmt/core.h>

#include <cstdlib>

#include "core/system.h"
#include "core/text.h"

namespace warplens {
namespace {

std::string setting(const char* name, const char* otherwise) {
  const char* const value = std::getenv(name);
  return value != nullptr ? value : otherwise;
}

std::string after_colon(const std::string& device) {
  const size_t colon = device.find(':');
  return colon == std::string::npos ? "" : device.substr(colon + 1);
}

std::vector<std::string> command_for(const std::string& device) {
  if (!is_remote(device))
    return {setting("WARPLENS_WORKER", (executable_folder() / "warplens-worker").c_str())};
  std::vector<std::string> command;
  const auto add_words = [&](const std::string& text) {
    for (const std::string_view word : split(text, " ")) {
      if (!word.empty()) command.emplace_back(word);
    }
  };
  if (device.starts_with("ssh:")) {
    add_words("ssh -T " + setting("WARPLENS_SSH_OPTIONS", "") +
              " -o BatchMode=yes -o ConnectTimeout=15 -o ServerAliveInterval=5 --");
    command.push_back(after_colon(device));
  } else {
    add_words("srun --job-name=warplens --ntasks=1 " + setting("WARPLENS_SRUN_OPTIONS", "--gres=gpu:1"));
    if (!after_colon(device).empty()) command.push_back("--partition=" + after_colon(device));
  }
  command.push_back(setting("WARPLENS_REMOTE_WORKER", "warplens-worker"));
  return command;
}

}  // namespace

bool is_remote(std::string_view device) {
  return device.starts_with("ssh:") || device == "slurm" || device.starts_with("slurm:");
}

void check_device_name(const std::string& device) {
  if (device == "auto" || device == "emulator" || device == "gpu" || device == "slurm") return;
  const std::string name = after_colon(device);
  if (device.starts_with("gpu:") && !name.empty() && name.size() < 4 &&
      name.find_first_not_of("0123456789") == std::string::npos)
    return;
  if (!is_remote(device))
    throw InputError("\"{}\" is no device. Use auto, emulator, gpu, gpu:1, ssh:HOST or slurm[:PARTITION].",
                     device);
  const bool plain =
      lowercased(name).find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789._-@:") == std::string::npos;
  if (name.empty() || !plain || name.starts_with('-') || name.find("@-") != std::string::npos) {
    throw InputError(
        "\"{}\" is no name of a host or partition. Use letters, digits and . _ - @ : and do not start with a "
        "dash.",
        name);
  }
}

Message WorkerLink::call(Message request, const Control& control) {
  if (!process_) start(control);
  if (process_) process_->send(encoded(std::move(request)));
  return await_reply(control, false);
}

void WorkerLink::start(const Control& control) {
  check_device_name(device_);
  if (is_remote(device_))
    control.report(device_.starts_with("ssh:") ? "Connecting to " + after_colon(device_)
                                               : "Waiting in Slurm's queue");
  reader_ = {};
  process_.emplace(command_for(device_));
  const Json greeting = await_reply(control, true).body;
  if (greeting == Json{{"protocol", protocol_version}, {"version", WARPLENS_VERSION}}) return;
  process_.reset();
  throw DeviceError(fmt::format(
      "The worker for {} is another version ({}), and this is Warplens {}. Install the same version on both.",
      device_, json_text(greeting).substr(0, 80), WARPLENS_VERSION));
}

Message WorkerLink::await_reply(const Control& control, bool starting) {
  // A worker gets this long to stop by itself, which keeps its arrays and spares a restart.
  const double grace_us = starting ? 0 : is_remote(device_) ? 2e6 : 3e5;
  std::optional<Stopwatch> since_cancel;
  while (process_) {
    std::optional<Message> message;
    try {
      message = reader_.next();
    } catch (const InputError& error) {
      process_.reset();
      throw DeviceError(
          fmt::format("The worker for {} sent a message that cannot be read: {}", device_, error.what()));
    }
    if (!message) {
      if (control.stop.stop_requested() && !since_cancel) {
        since_cancel.emplace();
        process_->send(encoded({{{"cancel", true}}}));
      }
      if (since_cancel && since_cancel->microseconds() > grace_us) break;
      const auto bytes = process_->exchange(10);
      if (!bytes) fail_as_lost(starting);
      reader_.feed(*bytes);
      continue;
    }
    const Json& body = message->body;
    if (body.contains("done")) return {body["done"], std::move(message->attached)};
    if (body.contains("progress") && control.on_progress)
      control.on_progress(body["progress"].get<std::string>(), body.value("fraction", -1.0));
    if (!body.contains("error")) continue;
    const std::string text = body.value("message", "");
    if (body["error"] == "cancelled") throw Cancelled();
    if (body["error"] == "input") throw InputError("{}", text);
    process_.reset();
    if (body["error"] == "fault") throw KernelFault(text);
    if (body["error"] == "unavailable") throw DeviceUnavailable(text);
    throw DeviceError(text);
  }
  process_.reset();
  throw Cancelled();
}

void WorkerLink::fail_as_lost(bool starting) {
  constexpr size_t most_quoted = 400;
  std::string said = process_ ? std::string(trimmed(process_->take_errors())) : "";
  if (said.size() > most_quoted) said.erase(0, said.size() - most_quoted);
  if (!said.empty()) said = fmt::format(" It said: \"{}\".", said);
  process_.reset();
  if (!starting)
    throw WorkerLost(fmt::format(
        "The link to the worker for {} was lost.{} It starts again with the next run.", device_, said));
  throw DeviceError(fmt::format(
      "The worker for {} did not start.{}{}", device_, said,
      device_.starts_with("ssh:")
          ? " Check that you can log in with no password, and that warplens-worker is on the PATH there."
      : is_remote(device_)
          ? " Check that warplens-worker is on the PATH. WARPLENS_SRUN_OPTIONS sets what srun asks for."
          : ""));
}

}  // namespace warplens
