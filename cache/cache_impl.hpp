#pragma once

#include <atomic>
#include <functional>
#include <memory>
#include <mutex>
#include <set>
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
  Result<std::size_t> Replace(const std::string& cluster, Deletion::Kind kind, ChangeBatch objects);
  // Adds a ready, empty Cluster for each of these names that has none, as a fleet without Cluster
  // objects needs.
  Status ImplyClusters(std::span<const std::string> names);
  // Whether a Cluster object has ever been applied or deleted, which ImplyClusters does not count
  // as.
  [[nodiscard]] bool has_cluster_objects() const { return has_cluster_objects_; }
  [[nodiscard]] Snapshot Latest() const;
  std::shared_ptr<void> Subscribe(Listener listener);

  // With other writers held off, publishes the fork that `edit` makes of the latest snapshot. It
  // may change nominations, and the holds of `workloads`, which are distinct WorkloadKeys.
  void Transact(std::span<const std::string> workloads,
                const std::function<Fork(const Snapshot&)>& edit);

  // Set these two before the cache is in use. Neither may throw.
  // Has the last word on each batch, before it is published. It may move what holds have taken
  // within a cluster, and adds to the review's `displaced`.
  std::function<void(detail::HoldReview&, Fork& next)> settle_holds;
  // Is given those WorkloadKeys once the batch is published, with no lock held.
  std::function<void(const std::set<std::string>&)> on_displaced;

 private:
  // REQUIRES: `changes` are valid, and `writing` holds the write mutex.
  Status Write(std::span<const Change> changes, std::unique_lock<std::mutex> writing);
  // The old version is freed outside the lock that readers take.
  void Publish(Snapshot next);

  std::atomic<bool> has_cluster_objects_ = false;
  std::mutex write_mutex_;
  detail::FleetWriter writer_;
  std::vector<std::weak_ptr<Listener>> listeners_;
  mutable std::mutex latest_mutex_;
  Snapshot latest_;
};

}  // namespace placement
