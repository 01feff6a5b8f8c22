#pragma once

#include <algorithm>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>

#include "placement/scaler.hpp"

namespace placement::scaling {

// Until when each group that has failed is left alone.
class Backoff {
 public:
  explicit Backoff(const ScalerOptions& options)
      : first_(options.first_backoff),
        longest_(options.longest_backoff),
        reset_(options.backoff_reset) {}

  void Fail(const std::string& group, Clock::Time now) {
    std::erase_if(entries_, [&](const auto& each) {
      return now - each.second.failed >= std::max(reset_, each.second.length);
    });
    const auto [entry, first] = entries_.try_emplace(group, Entry{now, first_});
    Entry& last = entry->second;
    // Orders that were made together fail together, which is one failure.
    if (!first && now - last.failed >= last.length) {
      last.length = last.length > longest_ / 2 ? longest_ : 2 * last.length;
    }
    last.failed = now;
  }

  [[nodiscard]] std::optional<Clock::Time> Until(std::string_view group, Clock::Time now) const {
    const auto entry = entries_.find(group);
    if (entry == entries_.end() || now - entry->second.failed >= entry->second.length) {
      return std::nullopt;
    }
    return entry->second.failed + entry->second.length;
  }

 private:
  struct Entry {
    Clock::Time failed;
    Clock::Duration length;
  };

  Clock::Duration first_, longest_, reset_;
  std::map<std::string, Entry, std::less<>> entries_;
};

}  // namespace placement::scaling
