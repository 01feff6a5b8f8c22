#pragma once

#include <functional>
#include <memory>
#include <mutex>
#include <span>
#include <string>
#include <vector>

#include "cache/fleet_writer.hpp"
#include "placement/cache.hpp"

namespace placement {

class Cache::Impl {
 public:
  explicit Impl(CacheOptions options);

  Status Apply(std::span<const Change> changes);
  [[nodiscard]] Snapshot Latest() const;
  std::shared_ptr<void> Subscribe(Listener listener);

  // With other writers held off, publishes the fork that `edit` makes of the latest snapshot. It
  // may change nominations, and the holds of `workloads`, which are distinct WorkloadKeys.
  void Transact(std::span<const std::string> workloads,
                const std::function<Fork(const Snapshot&)>& edit);

  // Has the last word on each batch, before it is published. It may move what holds have taken
  // within a cluster, and must not throw. Set it before the cache is in use.
  std::function<void(std::span<const Change>, const Snapshot& before, Fork& next)> finish_batch;

 private:
  // The old version is freed outside the lock that readers take.
  void Publish(Snapshot next);

  std::mutex write_mutex_;
  detail::FleetWriter writer_;
  std::vector<std::weak_ptr<Listener>> listeners_;
  mutable std::mutex latest_mutex_;
  Snapshot latest_;
};

}  // namespace placement
