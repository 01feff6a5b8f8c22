// Checks an earlier decision against a later fleet. The cluster filters and the room estimator run
// as ever, except that nodes are not scanned. The decision's victims are then taken off a fork of
// each cluster, its new nodes are added, and its replicas are put on its nodes again under the
// filters.

#include "src/core/engine/recheck.hpp"

#include <algorithm>
#include <optional>
#include <utility>
#include "cache/room/disruptions.hpp"
#include "cache/room/node_groups.hpp"
#include "src/core/engine/arrangement/search.hpp"
#include "src/core/engine/attempt.hpp"
#include "src/core/engine/remedies/victims.hpp"
#include "src/core/engine/running.hpp"
#include "src/core/framework/node_filters.hpp"
#include "src/core/model/totals.hpp"

namespace placement {

namespace {

// Puts one cluster's part of a decision on a fork of that cluster.
class ClusterReplay {
 public:
  ClusterReplay(const Evaluation& eval, Slot cluster, const ClusterDecision& decided)
      : eval_(eval), cluster_(cluster), decided_(decided), fork_(eval.data.clusters[cluster]) {}

  // These two come first, and note what they did in `added`.
  bool RemoveVictims(detail::Addition& added) {
    for (const Preemption& preemption : decided_.preempt) {
      const std::optional<Slot> node = fork_.FindNode(preemption.node);
      if (!node) return false;
      std::size_t pods = 0;
      for (const auto& resident : std::vector(fork_.row(*node).residents)) {
        const std::vector<ObjectRef>& named =
            resident->is_pod ? preemption.victims : preemption.waiting;
        if (std::ranges::count(named, NameOf(*resident, eval_)) == 0) continue;
        if (!resident->is_pod && !(*eval_.data.holds.Find(resident->name))->waiting) return false;
        pods += resident->is_pod ? 1 : 0;
        detail::Evict(fork_, *node, resident, eval_.fleet.interner());
        added.victims.emplace_back(*node, resident);
      }
      if (pods != preemption.victims.size()) return false;
    }
    return true;
  }

  // A group that another decision has grown meanwhile may have spare room, so the plan is void.
  bool AddNodes(detail::Addition& added) {
    for (const ScaleUp& plan : decided_.scale_up) {
      const auto& groups = eval_.data.clusters[cluster_].groups.OrDefault();
      const auto group = std::ranges::find_if(
          groups, [&](const auto& each) { return each->spec->object.name == plan.node_group; });
      const auto index = static_cast<std::size_t>(group - groups.begin());
      if (group == groups.end() ||
          detail::PlannedSize(fork_, **group) + plan.nodes != plan.target_size ||
          detail::Headrooms(fork_)[index] < plan.nodes)
        return false;
      if (plan.nodes > 0) left_for_new_nodes_ += plan.replicas;
      for (std::int32_t i = 0; i < plan.nodes; ++i) {
        new_nodes_.push_back(detail::AddUpcoming(fork_, index, eval_.fleet.interner()));
        added.opened.push_back(index);
      }
    }
    return true;
  }

  // The decision lists nodes by first choice, not replica by replica, so this goes round them until
  // all are placed or none will go.
  bool PlaceReplicas(std::size_t shape, detail::Addition& added) {
    const PodPlan& plan = eval_.plan(cluster_, shape);
    std::vector<std::pair<Slot, std::int32_t>> listed;
    std::int64_t count = 0;
    for (const NodeDecision& node : decided_.nodes) {
      if (node.component != plan.cycle.replica.component || node.replicas <= 0) continue;
      const std::optional<Slot> slot = fork_.FindNode(node.name);
      if (!slot) return false;
      listed.emplace_back(*slot, node.replicas);
      count += node.replicas;
    }
    if (count > added.count) return false;
    auto on_new_nodes =
        static_cast<std::int32_t>(std::min(left_for_new_nodes_, added.count - count));
    left_for_new_nodes_ -= on_new_nodes;
    count += on_new_nodes;

    if (eval_.chooses_nodes && on_new_nodes == 0 && count > 1 &&
        !plan.cycle.replica.pod->spec.topology_spread.empty())
      FindOrder(plan, listed);
    NodeFilters filters(plan, detail::Access::View(fork_), PodPlan::Depth::kNominees);
    const auto resident = detail::ResidentOf(plan.cycle.replica);
    const auto take = [&](Slot node, std::int32_t& left) {
      if (left == 0 || !filters.Accepts(node)) return;
      added.nodes.push_back(node);
      --left;
      if (--count == 0 && shape + 1 == eval_.pods.size()) return;
      fork_.AddResident(node, resident, eval_.fleet.interner());
      filters.AddReplica(node);
    };
    while (count > 0) {
      const std::int64_t before = count;
      for (auto& [node, left] : listed) take(node, left);
      for (const Slot node : new_nodes_) take(node, on_new_nodes);
      if (count == before) return false;
    }
    return true;
  }

 private:
  // Under crossing spreads, an arrangement that a search has found may be reached in few orders.
  // This lists the nodes replica by replica in one of them, if it finds one quickly.
  void FindOrder(const PodPlan& plan, std::vector<std::pair<Slot, std::int32_t>>& listed) const {
    if (!arrangement::OrderMatters(plan.cycle.replica, fork_)) return;
    arrangement::Problem problem{{&fork_}, {{{{&plan}}}}};
    for (const auto& [node, replicas] : listed) problem.pods.front().count += replicas;
    arrangement::Survey survey(problem, PodPlan::Depth::kNominees);
    arrangement::Seats nodes;
    for (const auto& [node, replicas] : listed)
      survey.LimitCopies(nodes.emplace_back(arrangement::Seat{0, node}), 0, replicas);
    Budget budget = eval_.BudgetFor(survey.pod_count());
    const arrangement::Seats seats =
        SearchAmong(survey, nodes, static_cast<std::size_t>(survey.pod_count() - 1), budget);
    if (!seats.empty()) listed.clear();
    for (const arrangement::Seat seat : seats) listed.emplace_back(seat.node, 1);
  }

  const Evaluation& eval_;
  Slot cluster_;
  const ClusterDecision& decided_;
  detail::ClusterData fork_;
  std::vector<Slot> new_nodes_;
  std::int64_t left_for_new_nodes_ = 0;
};

// Whether what the decision adds to the cluster fits on the nodes that it names.
bool FitsOnNodes(const Attempt& attempt, const Candidate& cluster, const ClusterDecision& decided,
                 std::vector<detail::Addition>& additions) {
  const Evaluation& eval = attempt.eval;
  std::optional<ClusterReplay> replay;
  if (attempt.HasNodes(cluster.slot)) replay.emplace(eval, cluster.slot, decided);
  bool is_first = true;
  std::int64_t without_node = 0;
  for (std::size_t shape = 0; shape < eval.pods.size(); ++shape) {
    detail::Addition added = attempt.AdditionTo(cluster, shape);
    if (eval.request.on_every_node) added.count = static_cast<std::int32_t>(decided.nodes.size());
    if (added.count == 0) continue;
    if (replay && std::exchange(is_first, false) &&
        !(replay->RemoveVictims(added) && replay->AddNodes(added)))
      return false;
    if (replay && !replay->PlaceReplicas(shape, added)) return false;
    without_node += added.count - std::ssize(added.nodes);
    additions.push_back(std::move(added));
  }
  if (!replay) return decided.nodes.empty() && decided.scale_up.empty();
  if (attempt.HasRealNodes(cluster.slot)) return without_node == decided.unplaced;
  // Beside node groups, the rest goes to nodes that only the summary knows.
  const std::int32_t unseen =
      detail::SeesAllNodes(eval.data.clusters[cluster.slot]) ? 0 : cluster.cap;
  return (eval.is_set ? std::min<std::int64_t>(without_node, 1) : without_node) <= unseen;
}

// The most that the decision may add to the cluster, before its nodes are looked at.
std::int32_t MostFor(const Attempt& attempt, const Candidate& cluster, const Decision& decision) {
  const Evaluation& eval = attempt.eval;
  const Division division = eval.request.placement.division;
  // Karmada's other divisions ignore room.
  if (!eval.pipeline.repairs() &&
      (division == Division::kDuplicated || division == Division::kStaticWeight || eval.is_set))
    return kUnlimited;
  if (attempt.HasGroups(cluster.slot)) return attempt.CeilingOf(cluster);
  const std::string& name = eval.fleet.cluster(cluster.slot).name();
  const bool vouched_for = eval.pipeline.guards_running && cluster.basis == Basis::kModels &&
                           std::ranges::count(decision.unchecked, name, &Unchecked::cluster) == 0;
  return vouched_for ? std::min(cluster.room, cluster.cap) : cluster.cap;
}

// Whether the decision only leaves replicas in the cluster, and finds no room for any. A partial
// placement also leaves the old pods of a changed template where the new ones do not fit.
bool OnlyLeaves(const Attempt& attempt, const Candidate* cluster, const ClusterDecision& decided,
                bool partial) {
  const Evaluation& eval = attempt.eval;
  const ClusterReplicas* before = FindTotal(
      eval.running != nullptr ? eval.running->staying : eval.request.previous, decided.name);
  if (before == nullptr || decided.replicas > before->replicas) return false;
  if (cluster == nullptr || attempt.AddedTo(*cluster) == 0) return true;
  return partial && decided.nodes.empty() && decided.scale_up.empty() &&
         (attempt.HasRealNodes(cluster->slot) || attempt.AddedTo(*cluster) > cluster->cap);
}

}  // namespace

bool StillFits(Evaluation& eval, const Decision& decision,
               std::vector<detail::Addition>& additions) {
  Attempt attempt(eval, GroupNamed(eval.request, decision.affinity_name),
                  Attempt::Depth::kClusters);
  if (attempt.Filter()) attempt.EstimateRoom();
  bool adds = false;
  for (const ClusterDecision& decided : *decision.placement()) {
    const std::optional<Slot> slot = eval.fleet.Find(decided.name);
    Candidate* cluster = slot ? attempt.Find(*slot) : nullptr;
    if (cluster != nullptr)
      attempt.chosen.clusters.emplace_back(cluster)->replicas = decided.replicas;
    if (OnlyLeaves(attempt, cluster, decided, !decision.scheduled())) continue;
    adds = true;
    if (cluster == nullptr || attempt.AddedTo(*cluster) > MostFor(attempt, *cluster, decision))
      return false;
    if (attempt.AddedTo(*cluster) > 0 && !FitsOnNodes(attempt, *cluster, decided, additions))
      return false;
  }
  // A scale-down and a partial placement keep the rules only as far as they can.
  if (!adds || !decision.scheduled() || !eval.pipeline.repairs()) return true;
  Context context = attempt.ContextFor(Context::Purpose::kPropose);
  return eval.pipeline.repairer
      .Call(&PlacementRepairer::Faults, context, std::span(attempt.candidates),
            attempt.chosen.clusters)
      .empty();
}

bool IsStillRight(Evaluation& eval, const Decision& decision,
                  std::vector<detail::Addition>& additions) {
  const AffinityGroup* group = GroupNamed(eval.request, decision.affinity_name);
  if (!decision.scheduled() || (group != nullptr && group->name != decision.affinity_name))
    return false;
  Attempt attempt(eval, group, Attempt::Depth::kClusters);
  if (!attempt.Filter()) return false;
  attempt.EstimateRoom();
  std::vector<Candidate*> used;
  for (const ClusterDecision& decided : decision.clusters) {
    const std::optional<Slot> slot = eval.fleet.Find(decided.name);
    Candidate* cluster = slot ? attempt.Find(*slot) : nullptr;
    if (cluster == nullptr || !decided.preempt.empty() || !decided.scale_up.empty() ||
        decided.replicas < 0 || std::ranges::count(used, cluster) > 0)
      return false;
    used.emplace_back(cluster)->replicas = decided.replicas;
    if (attempt.AddedTo(*cluster) == 0) continue;
    if (attempt.AddedTo(*cluster) > cluster->cap ||
        !FitsOnNodes(attempt, *cluster, decided, additions))
      return false;
  }
  // A workload of no replicas lists no cluster, and has nothing to check.
  if (used.empty() && eval.units() == 0)
    return !eval.pipeline.guards_running || eval.current.empty();
  if (!eval.pipeline.repairs()) return true;
  attempt.chosen.clusters = used;
  Context context = attempt.ContextFor(Context::Purpose::kPropose);
  if (eval.pipeline.repairer.Call(&PlacementRepairer::Repair, context,
                                  std::span(attempt.candidates), true, attempt.chosen))
    return false;
  return std::ranges::is_permutation(attempt.chosen.clusters, used) &&
         std::ranges::equal(used, decision.clusters, {}, &Candidate::replicas,
                            &ClusterDecision::replicas);
}

}  // namespace placement
