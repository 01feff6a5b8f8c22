#pragma once

#include <array>
#include <chrono>
#include <condition_variable>
#include <cstddef>
#include <mutex>
#include <stop_token>
#include <thread>
#include <vector>
#include "src/remote/net/server/connection.hpp"

namespace placement::service {

// Counts the calls in flight. Heavy calls have a limit of their own, so that they never take the
// place of a decision. A thread of its own stops the calls whose clients have hung up. Safe from
// any thread.
class Gate {
 public:
  class Pass {
   public:
    // Throws HttpError if the gate is full or closed. `connection` must outlive the pass.
    Pass(Gate& gate, bool heavy, const net::Connection& connection);
    Pass(const Pass&) = delete;
    Pass& operator=(const Pass&) = delete;
    ~Pass();

    [[nodiscard]] std::stop_token stop_token() const { return stop_.get_token(); }

   private:
    friend class Gate;

    Gate& gate_;
    bool heavy_;
    const net::Connection& connection_;
    std::stop_source stop_;
  };

  Gate(std::size_t max_calls, std::size_t max_heavy_calls)
      : limits_{max_calls, max_heavy_calls},
        watcher_([this](const std::stop_token& stop) { WatchClients(stop); }) {}

  void Close();
  void StopCalls();
  [[nodiscard]] bool closed() const;
  [[nodiscard]] std::size_t in_flight() const;
  // Returns whether the last call left in time.
  bool AwaitEmpty(std::chrono::seconds patience);

 private:
  void WatchClients(const std::stop_token& stop);

  const std::array<std::size_t, 2> limits_;
  mutable std::mutex mutex_;
  std::condition_variable left_;
  std::array<std::size_t, 2> counts_{};
  bool closed_ = false;
  std::vector<Pass*> passes_;
  std::jthread watcher_;
};

}  // namespace placement::service
