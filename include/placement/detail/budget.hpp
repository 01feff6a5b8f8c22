#pragma once

#include <cstddef>
#include <cstdint>
#include <utility>

#include "placement/deadline.hpp"

namespace placement {

// Counts steps of work, each about one look at one cluster or node, so that a search that gives up
// does so at the same point on every machine.
class Budget {
 public:
  // `deadline` may be null.
  explicit Budget(std::int64_t steps, const Deadline* deadline = nullptr)
      : left_(steps), deadline_(deadline) {}

  // Returns whether there was enough. Throws DeadlineExceeded.
  bool Spend(std::size_t steps) {
    constexpr unsigned kCheckEvery = 14;  // As a power of two.
    const std::int64_t before = std::exchange(left_, left_ - static_cast<std::int64_t>(steps));
    if (deadline_ != nullptr && before >> kCheckEvery != left_ >> kCheckEvery) deadline_->Check();
    return left_ >= 0;
  }
  [[nodiscard]] bool spent() const { return left_ < 0; }

 private:
  std::int64_t left_;
  const Deadline* deadline_;
};

}  // namespace placement
