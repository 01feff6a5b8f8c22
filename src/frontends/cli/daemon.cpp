#include "src/frontends/cli/daemon.hpp"

#include <csignal>
#include <cstdlib>
#include <thread>
#include <utility>

#include "src/frontends/cli/command.hpp"

namespace placement::cli {

void WatchSignals(std::function<bool()> drain) {
  std::signal(SIGPIPE, SIG_IGN);
  sigset_t signals;
  sigemptyset(&signals);
  sigaddset(&signals, SIGTERM);
  sigaddset(&signals, SIGINT);
  pthread_sigmask(SIG_BLOCK, &signals, nullptr);
  std::thread([drain = std::move(drain), signals] {
    int received = 0;
    sigwait(&signals, &received);
    if (drain()) sigwait(&signals, &received);
    std::_Exit(kInterrupted);
  }).detach();
}

MessageSink MessageSinkOf(const net::Log& log) {
  using Level = net::Log::Level;
  return [&log](std::string_view label, const std::vector<std::string>& texts) {
    for (const std::string& text : texts)
      log.Write(label == "warning" ? Level::kWarning : Level::kInfo, text);
  };
}

}  // namespace placement::cli
