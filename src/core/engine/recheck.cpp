// Checks an earlier decision against a later fleet: the cluster stages run as ever, the repairer
// judges the decision as it would a proposal, and its replicas are put on its nodes again under the
// filters. Nothing is scanned or scored at the node level, and extenders are not asked again.
#include <algorithm>

#include "src/core/engine/attempt.hpp"

namespace placement {
namespace {

// The decision lists nodes by first choice, not replica by replica, so this goes round them until
// all are placed or none will go.
bool ReplayOnNodes(const PodPlan& plan, const ClusterDecision& decided, bool more_follow,
                   detail::ClusterData& fork, std::vector<Slot>& placed) {
  const Replica& replica = plan.cycle.replica;
  std::vector<std::pair<Slot, std::int32_t>> left;
  std::int64_t count = 0;
  for (const NodeDecision& node : decided.nodes) {
    if (node.component != replica.component || node.replicas <= 0) continue;
    const std::optional<Slot> slot = fork.FindNode(node.name);
    if (!slot) return false;
    left.emplace_back(*slot, node.replicas);
    count += node.replicas;
  }
  NodeFilters filters(plan, detail::Access::View(fork), PodPlan::Depth::kNominees);
  const auto resident = detail::ResidentOf(replica);
  while (count > 0) {
    const std::int64_t before = count;
    for (auto& [slot, replicas] : left) {
      if (replicas == 0 || !filters.Accepts(slot)) continue;
      placed.push_back(slot);
      --replicas;
      if (--count == 0 && !more_follow) break;
      fork.AddResident(slot, resident, plan.cycle.fleet.interner());
      filters.AddReplica(slot);
    }
    if (count == before) return false;
  }
  return true;
}

}  // namespace

bool Attempt::Adopt(const Decision& decision) {
  for (const ClusterDecision& cluster : decision.clusters) {
    const std::optional<Slot> slot = job_.fleet.Find(cluster.name);
    if (!slot || !cluster.preempt.empty() || cluster.replicas < 0) return false;
    const auto found = std::ranges::lower_bound(candidates_, *slot, {}, &Candidate::slot);
    if (found == candidates_.end() || found->slot != *slot ||
        std::ranges::count(chosen_.clusters, &*found) > 0)
      return false;
    chosen_.clusters.emplace_back(&*found)->replicas = cluster.replicas;
  }
  const Stage<PlacementRepairer>& repairer = job_.pipeline.repairer;
  // A workload of no replicas lists no cluster, and has nothing to check.
  if (chosen_.clusters.empty() && job_.request.replicas == 0 && !job_.is_set)
    return !guards_running() || job_.current.empty();
  if (repairer.plugin == nullptr) {
    // A division that ignores room is merely made again.
    return std::ranges::all_of(chosen_.clusters,
                               [&](const Candidate* each) { return AddedTo(*each) <= each->cap; });
  }
  const std::vector<Candidate*> decided = chosen_.clusters;
  Chosen judged = chosen_;
  proposing_ = true;
  if (repairer.Call(&PlacementRepairer::Repair, *this, std::span(candidates_), true, judged))
    return false;
  return std::ranges::is_permutation(judged.clusters, decided) &&
         std::ranges::equal(decided, decision.clusters, {}, &Candidate::replicas,
                            &ClusterDecision::replicas);
}

bool Attempt::Recheck(const Decision& decision, std::vector<detail::Addition>& additions) {
  GatherCandidates(filters_.Run());
  if (candidates_.empty()) return false;
  nodes_unlimited_ = true;
  EstimateRoom();
  if (!Adopt(decision)) return false;
  for (std::size_t i = 0; i < decision.clusters.size(); ++i) {
    const Candidate& cluster = *chosen_.clusters[i];
    if (AddedTo(cluster) == 0) continue;
    // A plan depends on every group of the cluster, so it is made again.
    if (!decision.clusters[i].scale_up.empty() ||
        (HasGroups(cluster.slot) && !HasRealNodes(cluster.slot)))
      return false;
    std::optional<detail::ClusterData> fork;
    if (HasNodes(cluster.slot)) fork = job_.data.clusters[cluster.slot];
    std::int64_t without_node = 0;
    for (std::size_t shape = 0; shape < job_.replicas.size(); ++shape) {
      detail::Addition added = AdditionTo(cluster, shape);
      if (fork && !ReplayOnNodes(job_.plan(shape), decision.clusters[i],
                                 shape + 1 < job_.replicas.size(), *fork, added.nodes)) {
        return false;
      }
      if (std::ssize(added.nodes) > added.count) return false;
      without_node += added.count - std::ssize(added.nodes);
      if (added.count > 0) additions.push_back(std::move(added));
    }
    if (fork ? without_node != decision.clusters[i].unplaced : !decision.clusters[i].nodes.empty())
      return false;
  }
  return true;
}

}  // namespace placement
