#include "src/remote/kube/list_turns.hpp"

#include <utility>

namespace placement::kube {

bool ListTurns::Admits(const Claim& claim) const {
  std::size_t of_client = 0;
  std::size_t active = 0;
  std::size_t failed = 0;
  for (const auto& [watch, other] : listing_) {
    of_client += other.client == claim.client ? 1 : 0;
    if (other.slow) continue;
    ++active;
    failed += other.failed_before ? 1 : 0;
  }
  if (4 * of_client >= most_) return false;
  return claim.urgent || (active < most_ && (!claim.failed_before || 2 * failed < most_));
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

void ListTurns::MarkSlow(const void* watch) {
  const std::scoped_lock lock(mutex_);
  const auto found = listing_.find(watch);
  if (found != listing_.end() && !std::exchange(found->second.slow, true)) AdmitWaiting();
}

void ListTurns::Release(const void* watch) {
  const std::scoped_lock lock(mutex_);
  if (listing_.erase(watch) == 0) {
    waiting_.remove_if([&](const auto& entry) { return entry.first == watch; });
    return;
  }
  AdmitWaiting();
}

void ListTurns::AdmitWaiting() {
  const auto is_active = [](const auto& entry) { return !entry.second.slow; };
  auto active = static_cast<std::size_t>(std::ranges::count_if(listing_, is_active));
  for (auto next = waiting_.begin(); next != waiting_.end();) {
    if ((active >= most_ && !next->second.urgent) || !Admits(next->second)) {
      ++next;
      continue;
    }
    ++active;
    listing_.insert(std::move(*next)).first->second.wake();
    next = waiting_.erase(next);
  }
}

}  // namespace placement::kube
