#include "placement/testing/fake_waiting_placement.hpp"

#include <utility>

namespace placement::testing {

FakeWaitingPlacement::FakeWaitingPlacement(Request request, std::vector<std::string> pending,
                                           Decision decision)
    : request_(std::move(request)), decision_(std::move(decision)), pending_(std::move(pending)) {}

std::vector<std::string> FakeWaitingPlacement::PendingPlugins() const {
  const std::scoped_lock lock(mutex_);
  return pending_;
}

void FakeWaitingPlacement::Allow(std::string_view plugin) {
  const std::scoped_lock lock(mutex_);
  std::erase(pending_, plugin);
}

void FakeWaitingPlacement::Reject(std::string_view plugin, std::string_view message) {
  const std::scoped_lock lock(mutex_);
  if (pending_.empty()) return;  // It has its verdict.
  pending_.clear();
  rejected_ = {std::string(plugin), std::string(message)};
}

bool FakeWaitingPlacement::allowed() const {
  const std::scoped_lock lock(mutex_);
  return pending_.empty() && !rejected_;
}

std::optional<FakeWaitingPlacement::Rejected> FakeWaitingPlacement::rejected() const {
  const std::scoped_lock lock(mutex_);
  return rejected_;
}

}  // namespace placement::testing
