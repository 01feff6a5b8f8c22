#include "src/karmada/estimator/answers.hpp"

#include <algorithm>

#include "src/core/model/totals.hpp"

namespace placement::estimator {
namespace {

// Karmada gives up on all clusters after 3 s.
constexpr std::chrono::seconds kLongestCount(2);

Result<std::int32_t> CountUnschedulable(const Engine& engine, const Snapshot& fleet,
                                        const Query& query, const Request& workload,
                                        std::int64_t now) {
  const Result<std::vector<UnschedulablePod>> pods =
      engine.UnschedulablePodsOf(fleet, workload, query.cluster);
  if (!pods.ok()) return pods.status();
  const std::int64_t threshold = std::chrono::floor<std::chrono::seconds>(query.threshold).count();
  return static_cast<std::int32_t>(std::ranges::count_if(*pods, [&](const UnschedulablePod& pod) {
    return !pod.is_outdated && now - pod.since > threshold;
  }));
}

// Each pod set takes as much of its room as there is.
Status Assume(const Engine& engine, const Query& query, const Deadline& deadline, Fork& fork) {
  std::size_t count = 0;
  for (const AssumedWorkload& workload : query.assumed) {
    for (const Component& each : workload.components) {
      Request request{
          .workload = {.kind = "AssumedWorkload",
                       .namespace_name =
                           workload.namespace_name.empty() ? "default" : workload.namespace_name,
                       .name = std::to_string(++count)},
          .replicas = each.replicas,
          .pod = each.pod,
          .placement = {.cluster_affinity = ClusterAffinity{.cluster_names = {query.cluster}},
                        .cluster_tolerations = {{.any_value = true}}}};
      const Result<ClusterRoom> room =
          engine.CountRoom(fork.GetSnapshot(), request, query.cluster, deadline);
      if (!room.ok()) return room.status();
      request.replicas = std::min(request.replicas, room->count);
      if (request.replicas == 0) continue;
      if (const Decision decision = engine.Place(fork, request, {.deadline = deadline});
          decision.failure)
        return Status::Of(Status::Code::kFailed,
                          "an assumed workload: " + decision.failure->message);
    }
  }
  return {};
}

}  // namespace

Result<std::int32_t> Answer(const Engine& engine, const Snapshot& fleet, const Query& query,
                            const Request& workload, std::int64_t now) {
  const std::optional<ClusterInfo> cluster = fleet.FindCluster(query.cluster);
  if (!cluster || cluster->node_count() == 0) return kNoOpinion;
  if (query.method == Method::kUnschedulable)
    return CountUnschedulable(engine, fleet, query, workload, now);

  const Deadline deadline = Deadline::After(kLongestCount);
  Fork fork(fleet);
  if (const Status status = Assume(engine, query, deadline, fork); !status.ok()) return status;
  const Result<ClusterRoom> room = engine.CountRoom(
      query.assumed.empty() ? fleet : fork.GetSnapshot(), workload, query.cluster, deadline);
  if (!room.ok()) return room.status();
  // Karmada counts some sets of unlike pods as so many like replicas.
  const std::int64_t each =
      query.method == Method::kReplicas ? std::max(ReplicasOfSet(workload), 1) : 1;
  const std::int64_t count = room->count * each;
  return static_cast<std::int32_t>(std::min<std::int64_t>(count, INT32_MAX));
}

}  // namespace placement::estimator
