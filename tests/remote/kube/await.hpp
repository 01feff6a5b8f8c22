#pragma once

#include <chrono>
#include <functional>
#include <thread>

namespace placement::testing {

// Polls until `condition` holds. False if it has not within `patience`.
[[nodiscard]] inline bool Await(const std::function<bool()>& condition,
                                std::chrono::milliseconds patience = std::chrono::seconds(60)) {
  const auto deadline = std::chrono::steady_clock::now() + patience;
  while (!condition()) {
    if (std::chrono::steady_clock::now() > deadline) return false;
    std::this_thread::sleep_for(std::chrono::milliseconds(20));
  }
  return true;
}

}  // namespace placement::testing
