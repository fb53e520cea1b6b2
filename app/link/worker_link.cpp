#include "link/worker_link.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstdlib>
#include <iomanip>
#include <sstream>

#include "core/numbers.h"
#include "core/text.h"

namespace warplens {
namespace {

std::string setting(const char* name, const char* otherwise) {
  const char* const value = std::getenv(name);
  return value != nullptr ? value : otherwise;
}

// A worker that is busy sends a sign of life several times in a second, so silence is never long work.
double silence_limit_seconds() {
  const std::string text = setting("WARPLENS_LINK_TIMEOUT", "30");
  const std::optional<double> seconds = parse_real(text);
  if (!seconds || !(*seconds >= 1))
    throw InputError("WARPLENS_LINK_TIMEOUT is \"{}\", and must be a number of seconds, 1 or more.", text);
  return *seconds;
}

std::vector<std::string> command_for(const DeviceName& device) {
  if (!device.is_remote())
    return {setting("WARPLENS_WORKER", (executable_folder() / "warplens-worker").string().c_str())};
  std::vector<std::string> command;
  const auto add_words = [&](const std::string& text) {
    // A backslash is part of a path on Windows, so it escapes nothing.
    constexpr char no_escape = '\0';
    std::istringstream words(text);
    for (std::string word; words >> std::quoted(word, '"', no_escape);) command.push_back(word);
  };
  if (device.kind() == DeviceName::Kind::Ssh) {
    add_words("ssh -T " + setting("WARPLENS_SSH_OPTIONS", "") +
              " -o BatchMode=yes -o ConnectTimeout=15 -o ServerAliveInterval=5 --");
    command.push_back(device.destination());
  } else {
    add_words("srun --job-name=warplens --ntasks=1 " + setting("WARPLENS_SRUN_OPTIONS", "--gres=gpu:1"));
    if (!device.destination().empty()) command.push_back("--partition=" + device.destination());
  }
  command.push_back(setting("WARPLENS_REMOTE_WORKER", "warplens-worker"));
  return command;
}

const char* advice_on_starting(const DeviceName& device) {
  switch (device.kind()) {
    case DeviceName::Kind::Ssh:
      return " Check that you can log in with no password, and that warplens-worker is on the PATH there.";
    case DeviceName::Kind::Slurm:
      return " Check that warplens-worker is on the PATH. WARPLENS_SRUN_OPTIONS sets what srun asks for.";
    default: return "";
  }
}

}  // namespace

Message WorkerLink::call(Message request, const Control& control) {
  control.throw_if_cancelled();
  if (!process_) start(control);
  if (limits_)
    request.body["limits"] = {{"cpu_seconds", limits_->cpu_seconds}, {"memory_bytes", limits_->memory_bytes}};
  if (process_) process_->send(encoded(std::move(request)));
  return await_reply(control, false);
}

void WorkerLink::start(const Control& control) {
  if (device_.kind() == DeviceName::Kind::Ssh) control.report("Connecting to " + device_.destination());
  if (device_.kind() == DeviceName::Kind::Slurm) control.report("Waiting in Slurm's queue");
  reader_ = {};
  unwanted_replies_ = 0;
  // A bad setting is refused before there is a process to leave half started.
  silence_limit_seconds();
  process_.emplace(command_for(device_), std::vector<std::string>(),
                   device_.is_remote() ? ChildRole::Link : ChildRole::Piped);
  const Json greeting = await_reply(control, true).body;
  if (greeting == Json{{"protocol", protocol_version}, {"version", WARPLENS_VERSION}}) return;
  process_.reset();
  throw DeviceError(fmt::format(
      "The worker for {} is another version ({}), and this is Warplens {}. Install the same version on both.",
      device_.text(), json_text(greeting).substr(0, 80), WARPLENS_VERSION));
}

Message WorkerLink::await_reply(const Control& control, bool starting) {
  since_cancel_.reset();
  for (;;) {
    Message message = await_message(control, starting);
    const Json& body = message.body;
    const bool is_reply = body.contains("done") || body.contains("error");
    if (unwanted_replies_ > 0) {
      if (is_reply) --unwanted_replies_;
      const std::string error = body.value("error", "cancelled");
      if (error != "cancelled" && error != "input") fail_as_lost(false);
      continue;
    }
    if (body.contains("done")) return {body["done"], std::move(message.attached)};
    if (body.contains("error")) fail_as_told(body);
    if (body.contains("progress") && control.on_progress)
      control.on_progress(body["progress"].get<std::string>(), body.value("fraction", -1.0));
    if (body.contains("finding") && control.on_finding) control.on_finding(body["finding"].get<Finding>());
  }
}

Message WorkerLink::await_message(const Control& control, bool starting) {
  constexpr int poll_ms = 10;
  // Time for which this process was itself suspended is not held against the worker.
  constexpr double longest_counted_us = 200'000;
  const bool may_be_queued = starting && device_.kind() == DeviceName::Kind::Slurm;
  const double limit_us = silence_limit_seconds() * 1e6;
  double silent_us = 0;
  for (;;) {
    heed_cancel(control, starting);
    if (std::optional<Message> message = next_message(starting)) return std::move(*message);
    if (silent_us > limit_us && !may_be_queued) fail_as_silent(starting);
    const Stopwatch waited;
    const auto bytes = process_->exchange(poll_ms);
    if (!bytes) fail_as_lost(starting);
    reader_.feed(*bytes);
    silent_us += std::min(waited.microseconds(), longest_counted_us);
    // What a login prints is no sign of a worker.
    if (!bytes->empty() && !starting) silent_us = 0;
  }
}

std::optional<Message> WorkerLink::next_message(bool starting) {
  // A login may print anything before the worker's greeting, with or without a newline.
  if (starting && !reader_.skip_to("{\"done\"")) return std::nullopt;
  try {
    return reader_.next();
  } catch (const InputError& error) {
    process_.reset();
    throw DeviceError(fmt::format("The worker for {} sent a message that cannot be read: {}", device_.text(),
                                  error.what()));
  }
}

void WorkerLink::heed_cancel(const Control& control, bool starting) {
  // A worker gets this long to stop by itself, which keeps its arrays and spares a restart.
  constexpr double grace_us = 150'000;
  if (!control.stop.stop_requested()) return;
  if (!since_cancel_) {
    since_cancel_.emplace();
    process_->send(encoded({{{"cancel", true}}}));
  }
  if (!starting && since_cancel_->microseconds() < grace_us) return;
  // A login or a place in a queue is too dear to give up. That worker ends itself if it cannot stop.
  if (device_.is_remote() && !starting && process_->has_sent_all()) {
    ++unwanted_replies_;
  } else {
    process_.reset();
  }
  throw Cancelled();
}

void WorkerLink::fail_as_told(const Json& reply) {
  const std::string text = reply.value("message", "");
  if (reply["error"] == "cancelled") throw Cancelled();
  if (reply["error"] == "input") throw InputError("{}", text);
  process_.reset();
  if (reply["error"] == "fault") throw KernelFault(text);
  if (reply["error"] == "limit") throw LimitPassed(text);
  if (reply["error"] == "unavailable") throw DeviceUnavailable(text);
  throw DeviceError(text);
}

// Returns a sentence with the last of what the process wrote to standard error, if it wrote anything.
std::string WorkerLink::stop_and_quote() {
  constexpr size_t most_quoted = 400;
  std::string said(trimmed(process_->take_errors()));
  process_.reset();
  if (said.size() > most_quoted) said.erase(0, said.size() - most_quoted);
  return said.empty() ? "" : fmt::format(" It said: \"{}\".", said);
}

void WorkerLink::fail_as_silent(bool starting) {
  const std::string said = stop_and_quote();
  const bool may_be_login = starting && device_.is_remote();
  throw DeviceError(fmt::format(
      "The link to {} timed out: its worker has not answered for {:g} s.{}{} WARPLENS_LINK_TIMEOUT sets the "
      "seconds to wait.",
      device_.text(), silence_limit_seconds(), said,
      may_be_login ? " Check that logging in there does not wait for input." : ""));
}

void WorkerLink::fail_as_lost(bool starting) {
  const std::string said = stop_and_quote();
  if (!starting)
    throw WorkerLost(
        fmt::format("The link to the worker for {} was lost.{} It starts again with the next run.",
                    device_.text(), said));
  throw DeviceError(
      fmt::format("The worker for {} did not start.{}{}", device_.text(), said, advice_on_starting(device_)));
}

}  // namespace warplens
