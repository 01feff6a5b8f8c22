#pragma once

#include <condition_variable>
#include <functional>
#include <mutex>
#include <optional>
#include <thread>

#include "placement/host.hpp"

namespace placement {

// A thread for hosts that call Scheduler::Tick.
class Ticker {
 public:
  // `tick` returns how long to wait. It is called at least once a second, until the Ticker ends.
  void Start(std::function<std::optional<Clock::Duration>()> tick);
  // For SchedulerOptions::wake.
  void Wake();

 private:
  std::mutex mutex_;
  std::condition_variable_any changed_;
  bool woken_ = false;
  std::jthread thread_;
};

}  // namespace placement
