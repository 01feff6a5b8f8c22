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

// What Engine::Create needs: the profile, and the plugins that the profile may name.
struct EngineOptions {
  Profile profile = DefaultProfile();
  Registry registry = BuiltInPlugins();
  int threads = 0;  // The most threads that one call uses; 0 for all cores.
};

// What a call that decides may do, and how much its decisions report.
struct DecideOptions {
  bool explain = false;  // Say how every cluster and node fared.
  int top = 0;           // List this many alternative clusters, and nodes for each cluster.
  bool preempt = false;  // Where nothing else helps, propose pods of lower priority as victims.
  // In a call that takes room, a request that does not fit whole still takes the room of its
  // Decision::partial.
  bool reserve_partial = false;
  // A request that is not decided by then fails with kDeadlineExceeded and takes no room. One
  // deadline covers all the requests of a call.
  Deadline deadline;
  // A time limit for each request by itself, so that one slow request does not fail those after it.
  std::optional<std::chrono::nanoseconds> timeout_each;
  // Fail with kUnchecked, rather than place a request for which some check could not be made.
  bool strict = false;
  // For a request that fails, look for small changes that make it fit. That takes some dozens of
  // further decisions, so one call does it only for its first kMostFixed failures. The calls of a
  // Scheduler that reserve ignore this option.
  bool fixes = false;
  static constexpr std::size_t kMostFixed = 100;
};

// How Engine::Run treats the requests of one call.
struct RunOptions {
  DecideOptions decide;
  bool independent = false;  // Decide the requests in parallel, each as if the others took no room.
  // Put all the replicas of all the requests into a single cluster, or place nothing. This
  // overrules `independent`.
  bool together = false;
};

// What Engine::Run decided.
struct RunResult {
  std::vector<Decision> decisions;                  // In the order of the requests.
  std::vector<std::chrono::nanoseconds> durations;  // How long each took.
  // The fleet with the decisions' room taken. An independent run leaves the fleet as it was.
  Snapshot after;
  // The time spent looking for fixes, which `durations` leave out.
  std::chrono::nanoseconds fix_duration{0};
};

// A pod that its cluster's scheduler has called unschedulable.
struct UnschedulablePod {
  std::string cluster;
  std::string namespace_name;
  std::string name;
  bool may_get_node = false;  // Its cluster has nodes on order, or its nodes are not known.
  // When the pod became unschedulable, in seconds since 1970, or 0 if the pod does not say.
  std::int64_t since = 0;
  // Whether the pod belongs to a ReplicaSet that a newer one is replacing. Only
  // Engine::UnschedulablePodsOf sets this.
  bool is_outdated = false;
};

// How much more of one workload a cluster can take.
struct ClusterRoom {
  std::int32_t count = 0;  // Replicas, groups, or whole sets of components.
  Basis basis = Basis::kUnknown;
};

// Lists the pods, in all clusters, that their cluster's scheduler has called unschedulable.
[[nodiscard]] std::vector<UnschedulablePod> ListUnschedulablePods(const Snapshot& snapshot);

// Decides where replicas go. It holds no state of the fleet, is cheap to copy and is safe to call
// from any thread. The same snapshot and request give the same decision at any thread count, unless
// a deadline passes or an extender answers differently.
class Engine {
 public:
  // Fails if the profile names an unknown plugin or gives one bad arguments.
  static Result<Engine> Create(const EngineOptions& options = {});

  // Returns the options with which to construct the Cache whose snapshots this engine will read.
  [[nodiscard]] CacheOptions cache_options() const;

  // Checks that the request is well formed for this profile. If it is not, deciding it fails with
  // kInvalidRequest.
  Status Validate(const Request& request) const;

  // Decides where the request's replicas go, and takes no room. The snapshot must come from a cache
  // that was made with cache_options(), or else the request fails with kInvalidRequest.
  [[nodiscard]] Decision Decide(const Snapshot& snapshot, const Request& request,
                                const DecideOptions& options = {}) const;

  // Filters and scores each node of the cluster for the request's first replica. The best node
  // comes first, and the rejected nodes come last.
  [[nodiscard]] Result<std::vector<Assessment>> AssessNodes(const Snapshot& snapshot,
                                                            const Request& request,
                                                            std::string_view cluster) const;

  // Checks a change from request.previous to `placement`, within the affinity group
  // `affinity_name`. Returns a sentence for each filter or rule that the change breaks and for each
  // cluster that lacks the room, such as "its spread by region is 1, below minGroups 2". The result
  // is empty if nothing is wrong. Replicas are not tried on nodes.
  [[nodiscard]] std::vector<std::string> Judge(const Snapshot& snapshot, const Request& request,
                                               std::span<const ClusterReplicas> placement,
                                               std::string_view affinity_name = {}) const;

  // Counts how many more replicas of the request the cluster can take, beside all that it runs.
  // Overrides, the member's admission, quotas and the node filters apply, but request.placement
  // does not. Up to request.replicas replicas are tried on the nodes, or up to 100 sets of
  // components. If all of those fit, a higher count is an estimate.
  [[nodiscard]] Result<ClusterRoom> CountRoom(const Snapshot& snapshot, Request request,
                                              std::string_view cluster,
                                              const Deadline& deadline = {}) const;

  // The workload's pods that the cluster's scheduler has called unschedulable.
  [[nodiscard]] Result<std::vector<UnschedulablePod>> UnschedulablePodsOf(
      const Snapshot& snapshot, const Request& request, std::string_view cluster) const;

  // Decides on `fork` and, on success, takes the room in it, so that later requests see less. The
  // decision's victims are removed from the fork for good. The room that an earlier Place took for
  // the same workload is given back first, but stays taken if this call fails.
  Decision Place(Fork& fork, const Request& request, const DecideOptions& options = {}) const;

  // Takes room in `fork` for the replicas that `binding.previous` lists but whose pods the fleet
  // does not show yet. This replaces any room that was taken for the workload before. Returns the
  // number of such pods in each cluster.
  Result<std::vector<ClusterReplicas>> HoldMissing(Fork& fork, const Request& binding) const;

  // Gives back what Place took for the workload. An unknown workload changes nothing.
  void Release(Fork& fork, const ObjectRef& workload) const;

  // Places `requests` on a private fork, highest priority first and otherwise in input order. The
  // members of a PodGroup are placed at the turn of its first member, together or not at all. Every
  // Decision::snapshot is the version of `snapshot` and not of the fork, so adding a request leaves
  // the decisions that it has no effect on exactly as they were.
  [[nodiscard]] RunResult Run(const Snapshot& snapshot, std::span<const Request> requests,
                              const RunOptions& options = {}) const;

 private:
  friend struct detail::Access;
  struct Impl;
  explicit Engine(std::shared_ptr<const Impl> impl);

  std::shared_ptr<const Impl> impl_;
};

}  // namespace placement
