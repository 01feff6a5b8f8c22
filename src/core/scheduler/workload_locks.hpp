#pragma once

#include <algorithm>
#include <condition_variable>
#include <mutex>
#include <optional>
#include <set>
#include <string>
#include <utility>
#include <vector>
#include "placement/deadline.hpp"

namespace placement {

// Lets one thread at a time work on a workload. A thread takes all of its workloads at once, so two
// can never wait for each other.
class WorkloadLocks {
 public:
  class Guard {
   public:
    Guard(Guard&& other) noexcept : locks_(other.locks_), keys_(std::exchange(other.keys_, {})) {}
    Guard& operator=(Guard&&) = delete;
    ~Guard() {
      if (keys_.empty()) return;
      const std::scoped_lock lock(locks_.mutex_);
      for (const std::string& key : keys_) locks_.busy_.erase(key);
      locks_.freed_.notify_all();
    }

    [[nodiscard]] const std::vector<std::string>& keys() const { return keys_; }  // Distinct.

   private:
    friend class WorkloadLocks;
    Guard(WorkloadLocks& locks, std::vector<std::string> keys)
        : locks_(locks), keys_(std::move(keys)) {
      std::erase_if(keys_, [&](const std::string& key) { return !locks.busy_.insert(key).second; });
    }

    WorkloadLocks& locks_;
    std::vector<std::string> keys_;
  };

  Guard Lock(std::vector<std::string> keys) {
    std::unique_lock lock(mutex_);
    freed_.wait(lock, [&] { return AreFree(keys); });
    return {*this, std::move(keys)};
  }

  // Gives nothing if the deadline passes while it waits.
  std::optional<Guard> Lock(std::vector<std::string> keys, const Deadline& deadline) {
    constexpr std::chrono::milliseconds kLookEvery(10);  // Nothing wakes this on a stop request.
    std::unique_lock lock(mutex_);
    while (!freed_.wait_for(lock, kLookEvery, [&] { return AreFree(keys); })) {
      if (deadline.passed()) return std::nullopt;
    }
    return Guard(*this, std::move(keys));
  }

  std::optional<Guard> TryLock(std::vector<std::string> keys) {
    const std::scoped_lock lock(mutex_);
    if (!AreFree(keys)) return std::nullopt;
    return Guard(*this, std::move(keys));
  }

 private:
  [[nodiscard]] bool AreFree(const std::vector<std::string>& keys) const {
    return std::ranges::none_of(keys, [&](const std::string& key) { return busy_.contains(key); });
  }

  std::mutex mutex_;
  std::condition_variable freed_;
  std::set<std::string> busy_;
};

}  // namespace placement
