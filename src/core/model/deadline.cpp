#include "placement/deadline.hpp"

#include <algorithm>
#include <utility>

namespace placement {

Deadline Deadline::After(std::chrono::nanoseconds timeout, std::stop_token stop) {
  const Time now = std::chrono::steady_clock::now();
  return {now + std::min(timeout, Time::max() - now), std::move(stop)};
}

Status Deadline::status() const {
  if (!passed()) return {};
  if (stop.stop_requested())
    return Status::Of(Status::Code::kCancelled,
                      "the caller asked to stop before there was an answer");
  return Status::Of(
      Status::Code::kDeadlineExceeded,
      "the time ran out before there was an answer; allow more time, or ask for less");
}

void Deadline::Check() const {
  if (passed()) throw DeadlineExceeded(status().ToString());
}

}  // namespace placement
