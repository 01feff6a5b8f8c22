#pragma once

#include <chrono>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <thread>
#include <vector>

#include "src/remote/kube/descriptor.hpp"
#include "src/remote/kube/endpoint.hpp"
#include "src/remote/kube/exchange.hpp"

namespace placement::kube {

// Runs any number of exchanges on one thread, at a cost that does not grow with the idle ones.
// Safe to call from any thread.
class Multiplexer {
 public:
  // Called on that thread, once the exchange is its owner's again.
  using Done = std::function<void(Status outcome)>;

  Multiplexer();
  Multiplexer(const Multiplexer&) = delete;
  Multiplexer& operator=(const Multiplexer&) = delete;
  ~Multiplexer();

  void Start(std::shared_ptr<Exchange> exchange, Done done);
  // These two do nothing to an exchange that has ended.
  void Resume(std::shared_ptr<Exchange> exchange);
  void Cancel(std::shared_ptr<Exchange> exchange);

 private:
  struct Running {
    std::shared_ptr<Exchange> exchange;
    Done done;
  };

  static int OnSocket(CURL* handle, curl_socket_t socket, int what, void* self, void* unused);
  static int OnTimer(CURLM* multi, long milliseconds, void* self);
  void Post(std::function<void()> command);
  void Loop();
  void RunCommands();
  void End(CURL* handle, CURLcode code);

  const Descriptor epoll_;
  const Descriptor bell_;
  std::mutex mutex_;
  std::vector<std::function<void()>> commands_;

  // The thread's own.
  std::optional<std::chrono::steady_clock::time_point> timer_;
  std::map<CURL*, Running> running_;
  bool stopping_ = false;
  MultiHandle multi_{nullptr, curl_multi_cleanup};
  std::jthread thread_;
};

}  // namespace placement::kube
