#pragma once

#include <chrono>
#include <memory>

#include "placement/host.hpp"

namespace placement::scaling {

// `clock`, or the system's steady clock in place of null.
inline std::shared_ptr<const Clock> OrSystemClock(std::shared_ptr<const Clock> clock) {
  struct Steady final : Clock {
    [[nodiscard]] Time Now() const override { return std::chrono::steady_clock::now(); }
  };
  if (clock == nullptr) clock = std::make_shared<Steady>();
  return clock;
}

}  // namespace placement::scaling
