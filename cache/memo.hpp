#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <mutex>
#include <string>
#include <unordered_map>
#include <utility>

namespace placement::detail {

// Results that the snapshots which share it can all use. Safe to call from any thread.
class Memo {
 public:
  using Result = std::shared_ptr<const void>;

  // Two threads may both compute a missing result, so that neither waits for the other.
  Result Get(const std::string& key, const std::function<Result()>& compute) {
    constexpr std::size_t kMostResults = 1024;
    std::unique_lock lock(mutex_);
    if (const auto found = results_.find(key); found != results_.end()) return found->second;
    lock.unlock();
    Result result = compute();
    lock.lock();
    if (results_.size() >= kMostResults) results_.clear();
    return results_.emplace(key, std::move(result)).first->second;
  }

 private:
  std::mutex mutex_;
  std::unordered_map<std::string, Result> results_;
};

}  // namespace placement::detail
