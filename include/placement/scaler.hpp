#pragma once

#include <chrono>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "placement/cache.hpp"
#include "placement/cloud_provider.hpp"
#include "placement/decision.hpp"
#include "placement/host.hpp"
#include "placement/rightsize.hpp"

namespace placement {

// What Scaler::Create needs: the cluster, its provider, and how to treat failures.
struct ScalerOptions {
  std::string cluster;
  std::shared_ptr<CloudProvider> provider;
  std::shared_ptr<const Clock> clock;  // Null for the system's steady clock.
  // Receives the events ScaledUpGroup, FailedToScaleUpGroup, ScaleUpTimedOut, ScaleDown and
  // ScaleDownFailed. May be null.
  std::shared_ptr<EventRecorder> events;

  // For each machine type, tell the cache of a group that could be created, unless a group that was
  // created from that type can still grow. Decisions use such groups if
  // GrowthOptions::create_groups is set.
  bool offer_machine_types = false;
  NodeGroupOptions group_defaults;

  // After a failure, a group gets no orders for `first_backoff`. Each further failure doubles that
  // time, up to `longest_backoff`. After `backoff_reset` without a failure, the doubling starts
  // over.
  Clock::Duration first_backoff = std::chrono::minutes(5);
  Clock::Duration longest_backoff = std::chrono::minutes(30);
  Clock::Duration backoff_reset = std::chrono::hours(3);
};

struct RefreshReport {
  std::vector<std::string> warnings;  // What was passed over or given up, and why.
};

struct ApplyOptions {
  // For a gang: order every node or none. The plans must name a single group in this cluster.
  bool atomic = false;
  // With `atomic`: if the group lacks AtomicIncreaseSize, fail rather than use IncreaseSize.
  bool require_atomic = false;
};

// What was done about one group of a plan.
struct GroupOrder {
  std::string node_group;  // As the provider names it, which for a created group may be new.
  Status status;
  bool created = false;
  std::int32_t nodes = 0;  // The nodes that this call ordered. 0 if the target was high enough.
  std::int32_t target_size = 0;
  bool atomic = false;  // The provider secured all of `nodes` at once.
};

// What Scaler::Apply or Scaler::AddNodes did.
struct ApplyReport {
  Status status;                   // The first error. No group after it is tried.
  std::vector<GroupOrder> orders;  // By the groups' names in the plan.
};

// What Scaler::RemoveNodes did.
struct RemovalReport {
  Status status;                     // The first error. No group after it is tried.
  std::vector<std::string> removed;  // The nodes that this call has deleted.
};

// Keeps a cache informed of one cluster's node groups, and orders the nodes that decisions plan.
// Safe to call from any thread. Calls run one at a time under a lock, so the provider, the event
// recorder and the cache's listeners must not call the Scaler. It starts no thread.
class Scaler {
 public:
  // `cache` must outlive the result.
  static Result<std::unique_ptr<Scaler>> Create(Cache& cache, ScalerOptions options);
  Scaler(const Scaler&) = delete;
  Scaler& operator=(const Scaler&) = delete;
  ~Scaler();

  // Brings the provider's groups, prices and limits into the cache as one batch. On the way it
  // gives up machines that failed or are overdue, and backs their groups off. If the groups or the
  // limits cannot be listed, nothing changes. Call it every few seconds.
  Result<RefreshReport> Refresh();

  // Carries out this cluster's `scale_up`: creates the groups that do not exist, raises each to its
  // ScaleUp::target_size, and tells the cache. Applying a plan again orders nothing more. A group
  // whose call fails is backed off, and one that is backing off is refused.
  ApplyReport Apply(const Decision& decision, const ApplyOptions& options = {});
  // Carries out several decisions, such as those of a gang, with one order for each group.
  ApplyReport Apply(std::span<const Decision> decisions, const ApplyOptions& options = {});

  // Orders this cluster's new nodes of a plan, as Apply does. After a failure, call it again: it
  // orders only what is still missing, even once some of the plan's nodes have been removed.
  ApplyReport AddNodes(const RightsizePlan& plan);
  // Deletes this cluster's nodes that the plan removes, group by group. Cordon and drain them
  // first. Unless the cache shows every one of them as cordoned and drained, it deletes none and
  // answers kConflict. Nodes that are gone already are skipped, so it can be called again after a
  // failure.
  RemovalReport RemoveNodes(const RightsizePlan& plan);

  // Returns when the group's backoff ends, or nothing if it is not backing off. The cache learns
  // that the backoff is over at the first Refresh from that time on.
  [[nodiscard]] std::optional<Clock::Time> BackoffUntil(std::string_view group) const;

 private:
  class Impl;
  explicit Scaler(std::unique_ptr<Impl> impl);

  std::unique_ptr<Impl> impl_;
};

}  // namespace placement
