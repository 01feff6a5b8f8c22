#pragma once

#include <condition_variable>
#include <cstdint>
#include <deque>
#include <functional>
#include <map>
#include <mutex>
#include <string>
#include <thread>
#include <vector>

#include "placement/controller.hpp"
#include "src/karmada/controller/events.hpp"

namespace placement::controller {

// Threads that perform writes, the highest priority first and within a rate. Events go out only
// while no write waits, and are dropped when too many do.
class Writers {
 public:
  // All are called from the writers' threads, and the last from AddEvent too.
  struct Hooks {
    Send send;
    std::function<void(const Write&, const Written&)> on_written;
    std::function<void(const std::string& why)> on_lost_event;
  };

  Writers(const ControllerOptions& options, Hooks hooks);
  ~Writers();

  void Add(std::vector<Write> writes);
  void AddEvent(const Event& event);
  // Drops the writes that have not begun. Returns whether the others had ended by the deadline,
  // until which events go on too.
  bool Drain(Time deadline);

 private:
  void Work(const std::stop_token& stop);
  void Carry(const Write& write, const Send& send);
  void AwaitTurn(const std::stop_token& stop);

  const Hooks hooks_;
  const Duration pause_;  // Between two calls.

  std::mutex mutex_;
  std::condition_variable_any work_;
  std::condition_variable idle_;
  std::map<std::pair<std::int64_t, std::uint64_t>, Write> writes_;
  std::deque<kube::Call> events_;
  std::chrono::system_clock::time_point last_event_at_;
  int writing_ = 0;
  bool telling_ = false;  // One thread at a time sends events.
  Time turn_;
  std::vector<std::jthread> threads_;
};

}  // namespace placement::controller
