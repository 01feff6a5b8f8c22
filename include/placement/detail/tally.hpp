#pragma once

#include <algorithm>
#include <cstddef>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace placement {

// Counts causes for a message.
class Tally {
 public:
  using Entry = std::pair<std::string, std::size_t>;

  void Add(std::string_view cause, std::size_t count) {
    if (count == 0) return;
    const auto found = std::ranges::lower_bound(entries_, cause, std::less<>(), &Entry::first);
    if (found != entries_.end() && found->first == cause) {
      found->second += count;
    } else {
      entries_.emplace(found, cause, count);
    }
  }

  // The commonest first, then by name.
  [[nodiscard]] std::vector<Entry> Sorted() const {
    std::vector<Entry> sorted = entries_;
    std::ranges::sort(sorted, [](const Entry& a, const Entry& b) {
      return a.second != b.second ? a.second > b.second : a.first < b.first;
    });
    return sorted;
  }

  // "7 cpu, 5 memory, 2 for other reasons", naming at most `most` causes.
  [[nodiscard]] std::string Describe(std::size_t most) const {
    std::string text;
    std::size_t others = 0;
    for (const auto& [cause, count] : Sorted()) {
      if (most == 0) {
        others += count;
        continue;
      }
      --most;
      text.append(text.empty() ? "" : ", ").append(std::to_string(count)).append(" ").append(cause);
    }
    if (others > 0) text.append(", ").append(std::to_string(others)).append(" for other reasons");
    return text;
  }

 private:
  std::vector<Entry> entries_;  // By cause.
};

}  // namespace placement
