// warplens-worker: serves one device on its standard streams, and ends the moment that its input does.
#include <fcntl.h>
#include <oneapi/tbb/concurrent_queue.h>
#include <unistd.h>

#include <array>
#include <cstdio>
#include <mutex>
#include <thread>

#include "worker/server.h"

namespace {

using warplens::Message;

struct Request {
  Message message;
  std::stop_token stop;
};

void listen(tbb::concurrent_bounded_queue<Request>& requests) {
  warplens::MessageReader reader;
  std::stop_source latest;
  std::array<char, 1 << 16> bytes;
  try {
    for (ssize_t count = 0; (count = read(STDIN_FILENO, bytes.data(), bytes.size())) > 0;) {
      reader.feed({bytes.data(), static_cast<size_t>(count)});
      while (auto message = reader.next()) {
        if (message->body.contains("cancel")) {
          latest.request_stop();
        } else {
          requests.push({std::move(*message), (latest = {}).get_token()});
        }
      }
    }
  } catch (const std::exception& error) {
    std::fprintf(stderr, "warplens-worker cannot read a message: %s\n", error.what());
    _exit(2);
  }
  // Ending the process is the only way to stop a kernel that is still running.
  _exit(0);
}

}  // namespace

int main() {
  // A kernel's printf goes to standard output, where it would corrupt the replies.
  std::FILE* const replies = fdopen(dup(STDOUT_FILENO), "w");
  dup2(open("/dev/null", O_WRONLY), STDOUT_FILENO);
  std::mutex mutex;
  const auto send = [&](Message message) {
    const std::string bytes = encoded(std::move(message));
    const std::scoped_lock lock(mutex);
    if (std::fwrite(bytes.data(), 1, bytes.size(), replies) != bytes.size() || std::fflush(replies) != 0)
      _exit(1);
  };
  const auto report = [&](std::string_view stage, double fraction) {
    send({{{"progress", stage}, {"fraction", fraction}}});
  };

  tbb::concurrent_bounded_queue<Request> requests;
  std::thread(listen, std::ref(requests)).detach();
  send({{{"done", {{"protocol", warplens::protocol_version}, {"version", WARPLENS_VERSION}}}}});
  warplens::worker::Server server;
  for (Request request;;) {
    requests.pop(request);
    send(server.answer(request.message, {request.stop, report}));
  }
}
