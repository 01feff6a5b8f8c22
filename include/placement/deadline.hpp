#pragma once

#include <chrono>
#include <stdexcept>
#include <stop_token>
#include "placement/status.hpp"

namespace placement {

// When a call should give up: at a time, when another thread asks it to, or whichever comes first.
// The default never does. The time is real time, whatever Clock a Scheduler has.
struct Deadline {
  using Time = std::chrono::steady_clock::time_point;

  [[nodiscard]] static Deadline After(std::chrono::nanoseconds timeout, std::stop_token stop = {});

  Time time = Time::max();
  std::stop_token stop;

  [[nodiscard]] bool can_pass() const { return time != Time::max() || stop.stop_possible(); }
  [[nodiscard]] bool passed() const {
    return stop.stop_requested() ||
           (time != Time::max() && std::chrono::steady_clock::now() >= time);
  }
  // Returns ok until the deadline has passed. It then returns kCancelled if a stop was requested,
  // and otherwise kDeadlineExceeded.
  Status status() const;
  // Throws DeadlineExceeded if the deadline has passed. A plugin calls this in a long loop.
  void Check() const;
};

// Ends the work on a request, which then fails with FailureReason::kDeadlineExceeded.
class DeadlineExceeded : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

}  // namespace placement
