#pragma once

#include <cstddef>
#include <deque>
#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "src/frontends/session/session.hpp"

namespace placement::frontend {

// Replies by idempotency key, the oldest of which go once they take 64 MiB. Safe from any thread.
class RecentReplies {
 public:
  // What a call reserved. Phases change, so a retry looks them up anew.
  struct Made {
    struct Item {
      std::string decision;  // In JSON.
      ReservationId id = ReservationId::kNone;
      Ticket::Phase phase = Ticket::Phase::kFailed;
      ObjectRef workload;
    };
    std::vector<Item> items;
    std::vector<std::string> notes;
    bool ran_out_of_time = false;  // And holds nothing, so a retry should decide anew.
  };

  // Calls `answer` unless the key has been answered, or is about to be, and `replay` otherwise. An
  // error is not remembered.
  Reply Once(const std::string& key, std::size_t fingerprint, Clock::Time now,
             const std::function<Reply(Made&)>& answer,
             const std::function<Reply(const Made&)>& replay);

  void ForgetBefore(Clock::Time time);

 private:
  struct Entry {
    std::string key;
    Clock::Time since;
    std::size_t bytes = 0;  // Counted in bytes_, and 0 once it is forgotten.

    std::mutex answering;  // Guards the rest.
    std::size_t fingerprint = 0;
    std::optional<Made> made;
  };

  void ForgetOldest();

  std::mutex mutex_;
  std::unordered_map<std::string_view, std::shared_ptr<Entry>> by_key_;
  std::deque<std::shared_ptr<Entry>> by_age_;
  std::size_t bytes_ = 0;
};

}  // namespace placement::frontend
