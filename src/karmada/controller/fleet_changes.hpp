#pragma once

#include <atomic>
#include <functional>
#include <memory>
#include <mutex>
#include <set>
#include <string>

#include "placement/cache.hpp"

namespace placement::controller {

// What has happened to a fleet that bindings care about. For one thread.
class FleetChanges {
 public:
  // `wake` is called from any thread when TakeAnyChange has become true.
  FleetChanges(Cache& cache, std::function<void()> wake);

  // Each says what has happened since it was last called.
  bool TakeAnyChange() { return changed_.exchange(false); }
  // Use does not count, since it changes every few seconds.
  bool TakeClusterChange();

  // A cluster that was never seen does not count: the watch of the Clusters may only be behind.
  [[nodiscard]] bool IsGoing(const std::string& cluster) const;

 private:
  Cache& cache_;
  std::atomic<bool> changed_ = false;
  Snapshot clusters_;
  mutable std::mutex mutex_;
  std::set<std::string> deleted_;
  std::shared_ptr<void> subscription_;
};

}  // namespace placement::controller
