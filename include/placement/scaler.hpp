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

struct ScalerOptions {
  std::string cluster;
  std::shared_ptr<CloudProvider> provider;
  std::shared_ptr<const Clock> clock;  // Null for the system's steady clock.
  // Hears ScaledUpGroup, FailedToScaleUpGroup, ScaleUpTimedOut, ScaleDown and ScaleDownFailed. May
  // be null.
  std::shared_ptr<EventRecorder> events;

  // Publish a group that does not exist yet for each machine type that has no created group with
  // room. Decisions use them if GrowthOptions::create_groups is set.
  bool offer_machine_types = false;
  NodeGroupOptions group_defaults;

  // A failure backs a group off for twice as long as the one before, unless that was long ago.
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
  // With `atomic`: refuse, rather than order plainly, if the group has no atomic increase.
  bool require_atomic = false;
};

// What was done about one group of a plan.
struct GroupOrder {
  std::string node_group;  // As the provider names it, which for a created group may be new.
  Status status;
  bool created = false;
  std::int32_t nodes = 0;  // Ordered by this call. 0 if the target was high enough already.
  std::int32_t target_size = 0;
  bool atomic = false;  // The provider secured all of `nodes` at once.
};

struct ApplyReport {
  Status status;                   // The first error. No group after it is tried.
  std::vector<GroupOrder> orders;  // By the groups' names in the plan.
};

struct RemovalReport {
  Status status;                     // The first error. No group after it is tried.
  std::vector<std::string> removed;  // The nodes that this call has deleted.
};

// Joins one cluster's provider to a cache. Safe to call from any thread; calls take turns, so the
// provider, the event recorder and the cache's listeners must not call back. It starts no thread.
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
  // The same with one order for each group, such as for the members of a gang.
  ApplyReport Apply(std::span<const Decision> decisions, const ApplyOptions& options = {});

  // Orders this cluster's new nodes of a plan, as Apply does. After a failure, call it again: it
  // orders only what is still missing, even once some of the plan's nodes have been removed.
  ApplyReport AddNodes(const RightsizePlan& plan);
  // Deletes this cluster's nodes that the plan removes, group by group. Cordon and drain them
  // first. Unless the cache shows that of every one, it deletes none and answers kConflict. Nodes
  // that are gone already are passed over, so it can be called again after a failure.
  RemovalReport RemoveNodes(const RightsizePlan& plan);

  // Absent unless the group is backing off. The first Refresh from then on tells the cache.
  [[nodiscard]] std::optional<Clock::Time> BackoffUntil(std::string_view group) const;

 private:
  class Impl;
  explicit Scaler(std::unique_ptr<Impl> impl);

  std::unique_ptr<Impl> impl_;
};

}  // namespace placement
