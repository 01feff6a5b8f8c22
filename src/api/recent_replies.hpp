#pragma once

#include <cstddef>
#include <deque>
#include <functional>
#include <memory>
#include <mutex>
#include <string>
#include <unordered_map>

#include "src/api/session.hpp"

namespace placement::api {

// Replies by idempotency key, the oldest of which go once they take 64 MiB. Safe from any thread.
class RecentReplies {
 public:
  // Calls `answer` unless the key has a reply, or is about to. An error is not remembered.
  Reply Once(const std::string& key, std::size_t fingerprint, Clock::Time now,
             const std::function<Reply()>& answer);

  void ForgetBefore(Clock::Time time);

 private:
  struct Entry {
    std::string key;
    Clock::Time since;
    std::size_t bytes = 0;  // Counted in bytes_, and 0 once it is forgotten.

    std::mutex answering;  // Guards the rest.
    std::size_t fingerprint = 0;
    std::string json;
  };

  void ForgetOldest();

  std::mutex mutex_;
  std::unordered_map<std::string_view, std::shared_ptr<Entry>> by_key_;
  std::deque<std::shared_ptr<Entry>> by_age_;
  std::size_t bytes_ = 0;
};

}  // namespace placement::api
