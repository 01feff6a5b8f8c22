#include "src/frontends/session/ticker.hpp"

#include <algorithm>
#include <utility>

namespace placement {

void Ticker::Start(std::function<std::optional<Clock::Duration>()> tick) {
  thread_ = std::jthread([this, tick = std::move(tick)](const std::stop_token& stop) {
    constexpr Clock::Duration kLongest = std::chrono::seconds(1);
    while (!stop.stop_requested()) {
      const Clock::Duration pause = std::min(tick().value_or(kLongest), kLongest);
      std::unique_lock lock(mutex_);
      changed_.wait_for(lock, stop, pause, [&] { return std::exchange(woken_, false); });
    }
  });
}

void Ticker::Wake() {
  const std::scoped_lock lock(mutex_);
  woken_ = true;
  changed_.notify_one();
}

}  // namespace placement
