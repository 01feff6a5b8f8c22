#include "src/kube/list_turns.hpp"

namespace placement::kube {

bool ListTurns::Admits(const Claim& claim) const {
  std::size_t of_client = 0;
  std::size_t failed = 0;
  for (const auto& [watch, other] : listing_) {
    of_client += other.client == claim.client ? 1 : 0;
    failed += other.failed_before ? 1 : 0;
  }
  return listing_.size() < most_ && 4 * of_client < most_ &&
         (!claim.failed_before || 2 * failed < most_);
}

bool ListTurns::Take(const void* watch, Claim claim) {
  const std::scoped_lock lock(mutex_);
  if (listing_.contains(watch)) return true;
  if (std::ranges::any_of(waiting_, [&](const auto& entry) { return entry.first == watch; })) {
    return false;
  }
  if (Admits(claim)) return listing_.emplace(watch, std::move(claim)).second;
  waiting_.emplace_back(watch, std::move(claim));
  return false;
}

void ListTurns::Release(const void* watch) {
  const std::scoped_lock lock(mutex_);
  if (listing_.erase(watch) == 0) {
    waiting_.remove_if([&](const auto& entry) { return entry.first == watch; });
    return;
  }
  for (auto next = waiting_.begin(); next != waiting_.end() && listing_.size() < most_;) {
    if (!Admits(next->second)) {
      ++next;
      continue;
    }
    listing_.insert(std::move(*next)).first->second.wake();
    next = waiting_.erase(next);
  }
}

}  // namespace placement::kube
