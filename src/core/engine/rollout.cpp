// The decision has checked that the new pods fit once the old ones are gone. But a rolling update
// runs both side by side, and it sticks if no new pod can start while no old one may stop.

#include "src/core/engine/rollout.hpp"

#include <fmt/format.h>
#include <algorithm>
#include <map>
#include <tuple>
#include "cache/alter.hpp"
#include "cache/room/own_pods.hpp"
#include "src/core/engine/attempt.hpp"
#include "src/core/engine/remedies/offers.hpp"
#include "src/core/engine/running.hpp"
#include "src/core/model/template_change.hpp"

namespace placement {

namespace {

using detail::Access;
using detail::PodOnNode;

std::int64_t Resolve(RollingUpdate::Amount amount, std::int64_t replicas, bool round_up) {
  return amount.is_percent ? (amount.value * replicas + (round_up ? 99 : 0)) / 100 : amount.value;
}

// One cluster's rolling update, on a fork.
class Rollout {
 public:
  // `old` is the shape of the `old_count` pods that run. `on_nodes` has them if nodes are known.
  Rollout(const Evaluation& eval, const Snapshot& fleet, Slot cluster, const Replica& old,
          std::int64_t old_count, std::vector<PodOnNode> on_nodes)
      : eval_(eval),
        fork_(fleet),
        cluster_(cluster),
        old_(old),
        old_count_(old_count),
        old_pods_(std::move(on_nodes)) {
    for (const PodOnNode& each : old_pods_) ++own_on_node_[each.node];
  }

  // Follows the Deployment controller: start as many pods as the surge allows, stop as many as may
  // be unavailable, and repeat.
  std::optional<Failure> Play(const RollingUpdate& update, std::int64_t replicas) {
    const std::int64_t surge = Resolve(update.max_surge, replicas, true);
    const std::int64_t unavailable = std::max<std::int64_t>(
        Resolve(update.max_unavailable, replicas, false), surge == 0 ? 1 : 0);
    while (true) {
      StartUpTo(std::min(replicas, replicas + surge - old_count_));
      if (started_ >= replicas) return std::nullopt;
      const std::int64_t stoppable =
          std::min(old_count_, old_count_ + started_ - (replicas - unavailable));
      if (stoppable <= 0) return Blocked(update, replicas, unavailable);
      Stop(stoppable, update.by_ordinal);
    }
  }

 private:
  void StartUpTo(std::int64_t wanted) {
    if (wanted <= started_) return;
    std::vector<NodeAssigner::Pick> picks;
    {
      const Snapshot now = Access::Peek(fork_);
      Evaluation eval(eval_.pipeline, now, eval_.request, eval_.pods, {eval_.splitter});
      wanted = std::min(wanted, RoomBesideNodes(eval, wanted));
      if (wanted <= started_) return;
      if (!FindNodes(eval, static_cast<std::size_t>(wanted - started_), picks))
        wanted = started_ + std::ssize(picks);
    }
    detail::FleetData& fleet = Access::Data(fork_);
    const auto resident = detail::ResidentOf(eval_.pods.In(cluster_).front());
    for (const NodeAssigner::Pick& pick : picks) {
      fleet.clusters.Write(cluster_).AddResident(pick.node, resident, *fleet.symbols);
      ++own_on_node_[pick.node];
    }
    started_ = wanted;
  }

  // How many new pods the quotas allow in all, and the summary where no nodes are known. The pods
  // that have started are charged to neither.
  std::int64_t RoomBesideNodes(Evaluation& eval, std::int64_t wanted) {
    Attempt attempt(eval, nullptr, Attempt::Depth::kClusters);
    CycleState state;
    Context context(attempt, state, Context::Purpose::kDecide, eval.pods.VariantOf(cluster_));
    Candidate candidate{.slot = cluster_};
    const Stage<RoomEstimator>& room = eval.pipeline.room;
    room.Call(&RoomEstimator::Estimate, context, std::span(&candidate, 1));
    if (candidate.basis == Basis::kUnknown || eval.data.clusters[cluster_].has_groups())
      candidate.cap = room.Call(&RoomEstimator::Ceiling, context, candidate);
    if (candidate.cap < wanted) limit_ = room.Call(&RoomEstimator::LimitOf, context, candidate);
    return candidate.cap;
  }

  // Returns whether all `count` pods can start. Those beyond `picks` get new nodes.
  bool FindNodes(Evaluation& eval, std::size_t count, std::vector<NodeAssigner::Pick>& picks) {
    const detail::ClusterData& cluster = eval.data.clusters[cluster_];
    if (cluster.node_count() == 0) return true;
    eval.PlanPods(cluster_);
    NodeAssigner assigner(eval.plan(cluster_, 0), cluster, eval.splitter);
    const bool fit = assigner.PlaceUpTo(count);
    picks = assigner.picks();
    if (fit) return true;
    limit_ = assigner.WhatLimits();
    return eval.pipeline.grows() && cluster.has_groups() &&
           !OffersOf(eval.plan(cluster_, 0), assigner.Finish(), *eval.pipeline.expanders, false)
                .empty();
  }

  void Stop(std::int64_t count, bool by_ordinal) {
    detail::FleetData& fleet = Access::Data(fork_);
    detail::GiveBack(fleet, cluster_, old_, static_cast<std::int32_t>(count));
    old_count_ -= count;
    if (old_pods_.empty()) return;
    // A ReplicaSet stops first the pods that are not ready, then those that share a node with most
    // of their like, then the newest. Among names of one length, the last has the highest ordinal.
    std::ranges::sort(old_pods_, {}, [&](const PodOnNode& each) {
      const detail::Resident& pod = *each.pod;
      return std::tuple(by_ordinal ? std::tuple(false, 0, std::int64_t{0})
                                   : std::tuple(!pod.ready, own_on_node_[each.node], pod.started),
                        pod.name.size(), std::string_view(pod.name));
    });
    for (; std::ssize(old_pods_) > old_count_; old_pods_.pop_back()) {
      const auto& [node, pod] = old_pods_.back();
      fleet.clusters.Write(cluster_).RemoveResident(node, pod, *fleet.symbols);
      --own_on_node_[node];
    }
  }

  [[nodiscard]] Failure Blocked(const RollingUpdate& update, std::int64_t replicas,
                                std::int64_t unavailable) const {
    return {FailureReason::kRolloutBlocked,
            fmt::format(
                "its rolling update would stick in {} with {} of {} new pods running, because the "
                "next has no room ({}) and {}",
                eval_.fleet.cluster(cluster_).name(), started_, replicas, limit_.cause,
                old_count_ == 0 ? "no old pod is left; add room"
                : update.by_ordinal
                    ? "a StatefulSet stops only one pod at a time; add room"
                    : fmt::format("maxUnavailable is {}; raise that, or add room", unavailable)),
            limit_.cause};
  }

  const Evaluation& eval_;
  Fork fork_;
  Slot cluster_;
  const Replica& old_;
  std::int64_t old_count_;
  std::vector<PodOnNode> old_pods_;
  std::map<Slot, int> own_on_node_;
  std::int64_t started_ = 0;
  Limit limit_;  // What last kept a new pod from starting.
};

}  // namespace

std::optional<Failure> FindBlockedRollout(const Evaluation& eval, const Snapshot& given,
                                          const Request& request, const Decision& decision) {
  const Running* running = eval.running;
  if (!request.rolling_update || !request.pod || request.previous.empty() ||
      (running != nullptr && running->change_is_inferred))
    return std::nullopt;
  const Request* earlier = FleetView(given).PlacedAs(request);
  const bool is_known = earlier != nullptr && !HasOnlyFigures(*earlier);
  if (is_known && !MayRoll(*earlier, request)) return std::nullopt;
  const Request before = earlier != nullptr && earlier->pod ? AsPlaced(*earlier, request) : request;
  const PodSets old_pods(before, FleetView(given), eval.pipeline);
  const Snapshot fleet =
      running != nullptr && running->seated ? Access::Peek(*running->seated) : given;
  const Totals reserved = detail::ReservedTotals(Access::Data(given), request.workload);

  for (const ClusterDecision& chosen : decision.clusters) {
    const ClusterReplicas* total = FindTotal(request.previous, chosen.name);
    const std::optional<Slot> slot = eval.fleet.Find(chosen.name);
    if (total == nullptr || !slot || chosen.replicas == 0 || !chosen.preempt.empty()) continue;
    const detail::ClusterData& cluster = Access::Data(fleet).clusters[*slot];
    if (!cluster.record->object.ready) continue;
    const Replica& old = old_pods.In(*slot).front();
    const Replica& next = eval.pods.In(*slot).front();
    std::vector<PodOnNode> on_nodes =
        detail::PodOwner(Access::Data(fleet), request, next).PodsOnNodes(cluster);
    const bool replaced =
        running != nullptr &&
        running->replaced[static_cast<std::size_t>(total - request.previous.data())];
    const auto has_other_image = [&](const PodOnNode& each) {
      return each.pod->pod_class->image != next.pod_class->image && each.pod->pod_class->image != 0;
    };
    const bool rolls = replaced || (is_known ? ImagesChanged(old.pod->spec, next.pod->spec)
                                             : !on_nodes.empty() &&
                                                   std::ranges::all_of(on_nodes, has_other_image));
    if (!rolls) continue;
    const auto& fixed = eval.pods.variant(eval.pods.VariantOf(*slot)).count;
    const std::int64_t old_count = cluster.node_count() > 0
                                       ? std::ssize(on_nodes)
                                       : total->replicas - ReplicasOn(reserved, chosen.name);
    if (old_count <= 0) continue;
    if (auto failure =
            Rollout(eval, fleet, *slot, replaced ? old : next, old_count, std::move(on_nodes))
                .Play(*request.rolling_update, fixed ? fixed->replicas : chosen.replicas))
      return failure;
  }
  return std::nullopt;
}

}  // namespace placement
