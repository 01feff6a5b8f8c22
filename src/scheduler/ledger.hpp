#pragma once

#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <set>
#include <string>
#include <utility>

#include "src/scheduler/waiting_room.hpp"

namespace placement {

// Each workload's reservation: its phase, and when it ends. The room itself is in the cache.
class Ledger {
 public:
  struct Line {
    Ticket::Phase phase = Ticket::Phase::kReserved;
    Clock::Time expires;
    std::shared_ptr<Entry> entry;  // Null once it is confirmed.
  };

  explicit Ledger(std::function<void()> wake) : wake_(std::move(wake)) {}

  [[nodiscard]] std::optional<Line> Find(const std::string& key) const {
    const std::scoped_lock lock(mutex_);
    const auto found = lines_.find(key);
    return found != lines_.end() ? std::optional(found->second) : std::nullopt;
  }

  void Set(const std::string& key, std::optional<Line> line) {
    {
      const std::scoped_lock lock(mutex_);
      if (const auto old = lines_.extract(key)) expiries_.erase({old.mapped().expires, key});
      if (!line) return;
      // The end of a wait is the waiting room's to tell.
      if (line->phase != Ticket::Phase::kWaiting) expiries_.emplace(line->expires, key);
      lines_.emplace(key, *line);
      if (line->expires >= promised_tick_) return;
      promised_tick_ = line->expires;
    }
    if (wake_) wake_();
  }

  // The first workload that has expired by `now` and that `claim` accepts.
  std::optional<std::string> FindExpired(
      Clock::Time now, const std::function<bool(const std::string&)>& claim) const {
    const std::scoped_lock lock(mutex_);
    for (const auto& [expires, key] : expiries_) {
      if (expires > now) break;
      if (claim(key)) return key;
    }
    return std::nullopt;
  }

  // The sooner of the next expiry and what `other` gives. Anything sooner from now on calls `wake`.
  std::optional<Clock::Time> PlanTick(const std::function<std::optional<Clock::Time>()>& other) {
    const std::scoped_lock lock(mutex_);
    promised_tick_ = other().value_or(Clock::Time::max());
    if (!expiries_.empty()) promised_tick_ = std::min(promised_tick_, expiries_.begin()->first);
    return promised_tick_ != Clock::Time::max() ? std::optional(promised_tick_) : std::nullopt;
  }

 private:
  std::function<void()> wake_;
  mutable std::mutex mutex_;
  std::map<std::string, Line> lines_;
  std::set<std::pair<Clock::Time, std::string>> expiries_;
  Clock::Time promised_tick_ = Clock::Time::max();
};

}  // namespace placement
