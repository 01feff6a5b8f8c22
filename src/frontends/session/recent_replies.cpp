#include "src/frontends/session/recent_replies.hpp"

#include <utility>

namespace placement::frontend {

Reply RecentReplies::Once(const std::string& key, std::size_t fingerprint, Clock::Time now,
                          const std::function<Reply(Made&)>& answer,
                          const std::function<Reply(const Made&)>& replay) {
  constexpr std::size_t kMostBytes = std::size_t{64} << 20U;
  std::unique_lock table(mutex_);
  while (bytes_ > kMostBytes) ForgetOldest();
  if (!by_key_.contains(key)) {
    const auto added = by_age_.emplace_back(std::make_shared<Entry>());
    added->key = key;
    added->since = now;
    bytes_ += added->bytes = sizeof(Entry) + key.size();
    by_key_.emplace(added->key, added);
  }
  const std::shared_ptr<Entry> entry = by_key_.at(key);
  table.unlock();

  const std::scoped_lock answering(entry->answering);
  if (entry->made) {
    if (entry->fingerprint == fingerprint) return replay(*entry->made);
    return Reply::Error(Reply::Code::kConflict,
                        "the idempotency key was used for another request; use a new key for each");
  }
  Made made;
  Reply reply = answer(made);
  if (!reply.ok() || made.ran_out_of_time) return reply;
  entry->fingerprint = fingerprint;
  const std::size_t bytes = reply.json.size() + made.items.size() * sizeof(Made::Item);
  entry->made = std::move(made);
  table.lock();
  if (entry->bytes > 0) {
    entry->bytes += bytes;
    bytes_ += bytes;
  }
  return reply;
}

void RecentReplies::ForgetBefore(Clock::Time time) {
  const std::scoped_lock lock(mutex_);
  while (!by_age_.empty() && by_age_.front()->since < time) ForgetOldest();
}

void RecentReplies::ForgetOldest() {
  Entry& oldest = *by_age_.front();
  bytes_ -= std::exchange(oldest.bytes, 0);
  by_key_.erase(oldest.key);
  by_age_.pop_front();
}

}  // namespace placement::frontend
