#include "src/core/engine/rebuild.hpp"

#include <algorithm>

#include "cache/room/own_pods.hpp"
#include "src/core/engine/evaluation.hpp"
#include "src/core/engine/node_assigner.hpp"
#include "src/core/engine/prepare.hpp"

namespace placement {
namespace {

std::int64_t CountPods(const detail::ClusterData& cluster, const detail::Origin& origin,
                       const Replica& replica) {
  // Components may share their labels, and a small pod does not stand for a large one.
  return std::ranges::count_if(
      detail::OwnPods(cluster, origin, replica.pod_class->namespace_name),
      [&](const detail::PodOnNode& each) {
        return replica.component.empty() ||
               (each.pod->cpu >= replica.cpu && each.pod->memory >= replica.memory);
      });
}

void AddMissing(Evaluation& eval, const Evaluation::Current& current,
                std::vector<detail::Addition>& additions) {
  const ClusterReplicas& placed = eval.request.previous[static_cast<std::size_t>(current.position)];
  const std::vector<MemberStatus>& statuses = eval.request.statuses;
  const auto status = std::ranges::find(statuses, placed.name, &MemberStatus::cluster);
  if (status != statuses.end() && status->finished) return;
  detail::ClusterData cluster = eval.data.clusters[current.slot];
  for (std::size_t shape = 0; shape < eval.pods.size(); ++shape) {
    const Replica& replica = eval.pods.In(current.slot)[shape];
    const detail::Origin origin = detail::Origin::Of(eval.request, replica, eval.fleet.interner());
    const std::int32_t wanted = (eval.is_set ? 1 : placed.replicas) * replica.count;
    std::int64_t there = std::ranges::count(eval.request.applied_on, placed.name) > 0 ? wanted : 0;
    // `applied` stays true while a scale-up is on its way, so the member's own count outranks it.
    if (status != statuses.end() && status->replicas && replica.component.empty())
      there = std::max(0, *status->replicas);
    if (origin.knows_pods() && cluster.node_count() > 0)
      there = CountPods(cluster, origin, replica);
    if (there >= wanted) continue;
    const auto below = static_cast<std::int32_t>(there);
    detail::Addition& added =
        additions.emplace_back(detail::Addition{current.slot, &replica, wanted - below, below});
    if (cluster.node_count() == 0) continue;
    eval.PlanPods(current.slot);
    NodeAssigner assigner(eval.plan(current.slot, shape), cluster, eval.splitter);
    assigner.PlaceUpTo(static_cast<std::size_t>(added.count));
    for (const NodeAssigner::Pick& pick : assigner.picks()) added.nodes.push_back(pick.node);
    cluster = detail::ClusterData(assigner.Finish());
  }
}

}  // namespace

bool HoldWhatIsMissing(const Pipeline& pipeline, Fork& fork, const Request& binding) {
  if (binding.finished || binding.follows || binding.previous.empty()) return false;
  Prepared prepared;
  std::vector<detail::Addition> additions;
  {
    const Snapshot snapshot = detail::Access::Peek(fork);
    if (Prepare(pipeline, snapshot, binding, prepared)) return false;
    Evaluation eval(pipeline, snapshot, prepared.RequestFor(binding), prepared.pods, {});
    for (const Evaluation::Current& current : eval.current) AddMissing(eval, current, additions);
  }
  if (additions.empty()) return false;
  detail::FleetData& fleet = detail::Access::Data(fork);
  detail::TakeRoom(fleet, prepared.RequestFor(binding), std::move(additions), {}, true);
  fleet.holds.Write(detail::WorkloadKey(binding.workload)).Write().rebuilt = true;
  // The binding itself already says where the workload is.
  fleet.promised.Set(binding.workload, {});
  return true;
}

}  // namespace placement
