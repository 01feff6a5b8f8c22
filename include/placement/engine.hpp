#pragma once

#include <chrono>
#include <memory>
#include <span>
#include <string_view>
#include <vector>

#include <optional>
#include "placement/cache.hpp"
#include "placement/deadline.hpp"
#include "placement/decision.hpp"
#include "placement/model/request.hpp"
#include "placement/profile.hpp"
#include "placement/registry.hpp"
#include "placement/snapshot.hpp"
#include "placement/status.hpp"

namespace placement {

struct EngineOptions {
  Profile profile = DefaultProfile();
  Registry registry = BuiltInPlugins();
  int threads = 0;  // The most that one call uses; 0 for all of the machine's.
};

struct DecideOptions {
  bool explain = false;  // Say how every cluster and node fared.
  int top = 0;           // List this many alternative clusters, and nodes for each cluster.
  bool preempt = false;  // Where nothing else helps, propose pods of lower priority as victims.
  // Where a call takes room, a failure takes that of its Decision::partial.
  bool reserve_partial = false;
  // A request that is not decided by then fails with kDeadlineExceeded and takes no room. One
  // deadline covers all the requests of a call.
  Deadline deadline;
  // The same for each request by itself, so that one slow request does not fail those after it.
  std::optional<std::chrono::nanoseconds> timeout_each;
  // Fail with kUnchecked, rather than place a request of which something could not be checked.
  bool strict = false;
  // For a request that fails, look for small changes that make it fit. That takes some dozens of
  // further decisions, so one call does it for its first kMostFixed failures. Reserving ignores it.
  bool fixes = false;
  static constexpr std::size_t kMostFixed = 100;
};

struct RunOptions {
  DecideOptions decide;
  bool independent = false;  // Every request sees the snapshot as it is; they run in parallel.
  // Every request goes whole into one and the same cluster, or none is placed. It overrules
  // `independent`.
  bool together = false;
};

struct RunResult {
  std::vector<Decision> decisions;                  // In the order of the requests.
  std::vector<std::chrono::nanoseconds> durations;  // How long each took.
  Snapshot after;  // With the room taken; if the run was independent, as it was.
  std::chrono::nanoseconds fix_duration{0};  // Spent on fixes, which `durations` leave out.
};

// A pod that its cluster's scheduler has called unschedulable.
struct UnschedulablePod {
  std::string cluster;
  std::string namespace_name;
  std::string name;
  bool may_get_node = false;  // Its cluster has nodes on order, or its nodes are not known.
  std::int64_t since = 0;     // In seconds since 1970, or 0 if the pod does not say.
  // Only UnschedulablePodsOf sets this. The pod is of a ReplicaSet that a newer one is replacing.
  bool is_outdated = false;
};

// How much more of one workload a cluster takes.
struct ClusterRoom {
  std::int32_t count = 0;  // Replicas, groups, or whole sets of components.
  Basis basis = Basis::kUnknown;
};

[[nodiscard]] std::vector<UnschedulablePod> ListUnschedulablePods(const Snapshot& snapshot);

// Decides where replicas go. It holds no state of the fleet, is cheap to copy and is safe to call
// from any thread. The same snapshot and request give the same decision at any thread count.
class Engine {
 public:
  // Fails if the profile names an unknown plugin or gives one bad arguments.
  static Result<Engine> Create(const EngineOptions& options = {});

  // For the Cache whose snapshots this engine will read.
  [[nodiscard]] CacheOptions cache_options() const;

  // Deciding a request that this refuses fails with kInvalidRequest.
  Status Validate(const Request& request) const;

  // Takes no room. The snapshot must come from a cache that was made with cache_options(), or
  // else the request fails with kInvalidRequest.
  [[nodiscard]] Decision Decide(const Snapshot& snapshot, const Request& request,
                                const DecideOptions& options = {}) const;

  // How each node of the cluster looks to the request's first replica: best first, then the
  // refused.
  [[nodiscard]] Result<std::vector<Assessment>> AssessNodes(const Snapshot& snapshot,
                                                            const Request& request,
                                                            std::string_view cluster) const;

  // What would be wrong with going from request.previous to `placement`, within the affinity group
  // of that name: a sentence for each filter, rule or room that it breaks, such as "its spread by
  // region is 1, below minGroups 2". Empty if nothing is. Replicas are not tried on nodes.
  [[nodiscard]] std::vector<std::string> Judge(const Snapshot& snapshot, const Request& request,
                                               std::span<const ClusterReplicas> placement,
                                               std::string_view affinity_name = {}) const;

  // How many more replicas of the request the cluster takes, beside all that it has. Overrides, the
  // member's admission, quotas and the node filters count, but the request's placement does not.
  // Up to request.replicas are tried on the nodes, or up to 100 sets of components. If all of those
  // fit, a higher count is an estimate.
  [[nodiscard]] Result<ClusterRoom> CountRoom(const Snapshot& snapshot, Request request,
                                              std::string_view cluster,
                                              const Deadline& deadline = {}) const;

  // The workload's pods that the cluster's scheduler has called unschedulable.
  [[nodiscard]] Result<std::vector<UnschedulablePod>> UnschedulablePodsOf(
      const Snapshot& snapshot, const Request& request, std::string_view cluster) const;

  // Decides on `fork` and, on success, takes the room in it, so that later requests see less.
  // Victims leave the fork for good. What an earlier Place took for the same workload is given back
  // first, unless this one fails.
  Decision Place(Fork& fork, const Request& request, const DecideOptions& options = {}) const;

  // Takes room in `fork` for the replicas that `binding.previous` has and the fleet does not show
  // yet, in place of what the workload held. Returns how many pods that is in each cluster.
  Result<std::vector<ClusterReplicas>> HoldMissing(Fork& fork, const Request& binding) const;

  // Gives back what Place took for the workload. An unknown workload changes nothing.
  void Release(Fork& fork, const ObjectRef& workload) const;

  // Places `requests` on a private fork, highest priority first and then in order. A PodGroup's
  // members go when its first does, together or not at all. Each decision has the version of
  // `snapshot`, so adding a request does not change the decisions that it has no effect on.
  [[nodiscard]] RunResult Run(const Snapshot& snapshot, std::span<const Request> requests,
                              const RunOptions& options = {}) const;

 private:
  friend struct detail::Access;
  struct Impl;
  explicit Engine(std::shared_ptr<const Impl> impl);

  std::shared_ptr<const Impl> impl_;
};

}  // namespace placement
