#include "core/process.h"

#include <fmt/core.h>
#include <poll.h>
#include <spawn.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstring>

namespace warplens {

Process::Process(const std::vector<std::string>& command, const std::vector<std::string>& environment,
                 bool inherit_streams) {
  std::vector<char*> arguments;
  std::vector<char*> variables;
  for (const std::string& word : command) arguments.push_back(const_cast<char*>(word.c_str()));
  for (const std::string& entry : environment) variables.push_back(const_cast<char*>(entry.c_str()));
  for (char** entry = environ; *entry != nullptr; ++entry) variables.push_back(*entry);
  arguments.push_back(nullptr);
  variables.push_back(nullptr);

  // Sockets rather than pipes, because writing to a closed one need not raise a signal.
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  std::vector<int> childs_ends;
  for (int stream = 0; stream < 3 && !inherit_streams; ++stream) {
    std::array<int, 2> ends{-1, -1};
    socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data());
    streams_.at(stream) = ends[0];
    posix_spawn_file_actions_adddup2(&actions, childs_ends.emplace_back(ends[1]), stream);
  }
  const int error = posix_spawnp(&id_, arguments[0], &actions, nullptr, arguments.data(), variables.data());
  posix_spawn_file_actions_destroy(&actions);
  for (const int end : childs_ends) close(end);
  if (error == 0) return;
  for (const int stream : streams_) close(stream);
  throw DeviceError(fmt::format("{} cannot be started: {}.", command.front(), std::strerror(error)));
}

Process::~Process() {
  for (const int stream : streams_) close(stream);
  if (id_ == 0) return;
  // Asked first, so that srun gives its place in the queue back.
  kill(id_, SIGTERM);
  constexpr int patience_ms = 500;
  for (int waited = 0; waitpid(id_, nullptr, WNOHANG) == 0; ++waited) {
    if (waited == patience_ms) kill(id_, SIGKILL);
    poll(nullptr, 0, 1);
  }
}

std::optional<std::string> Process::exchange(int milliseconds) {
  if (closes_input_ && unsent_.empty()) close(std::exchange(streams_[0], -1));
  if (streams_[1] < 0 && streams_[2] < 0) return std::nullopt;
  std::array<pollfd, 3> waiting{
      {{unsent_.empty() ? -1 : streams_[0], POLLOUT, 0}, {streams_[1], POLLIN, 0}, {streams_[2], POLLIN, 0}}};
  // A process that shares the error stream, such as ssh's master connection, may outlive the child.
  if (poll(waiting.data(), waiting.size(), milliseconds) == 0 && streams_[1] < 0) return std::nullopt;
  if (waiting[0].revents != 0) {
    const ssize_t count =
        ::send(streams_[0], &unsent_[sent_], unsent_.size() - sent_, MSG_NOSIGNAL | MSG_DONTWAIT);
    sent_ = count >= 0 ? sent_ + count : errno == EAGAIN ? sent_ : unsent_.size();
    if (sent_ == unsent_.size()) unsent_.erase(sent_ = 0);
  }
  std::string output;
  for (const size_t stream : {1, 2}) {
    if (waiting.at(stream).revents == 0) continue;
    std::array<char, 1 << 16> bytes;
    const ssize_t count = read(streams_.at(stream), bytes.data(), bytes.size());
    if (count <= 0) close(std::exchange(streams_.at(stream), -1));
    if (count > 0) (stream == 1 ? output : errors_).append(bytes.data(), count);
  }
  constexpr size_t most_errors = 1 << 20;
  if (errors_.size() > 2 * most_errors) errors_.erase(0, errors_.size() - most_errors);
  return output;
}

int Process::wait() {
  int status = 0;
  while (waitpid(id_, &status, 0) < 0 && errno == EINTR) {
  }
  id_ = 0;
  return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}

Finished run_to_end(const std::vector<std::string>& command, const Control& control) {
  Process process(command);
  process.close_input();
  Finished finished;
  while (const auto output = process.exchange(50)) {
    finished.output += *output + process.take_errors();
    control.throw_if_cancelled();
  }
  finished.status = process.wait();
  return finished;
}

}  // namespace warplens
