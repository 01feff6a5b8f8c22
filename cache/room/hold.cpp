#include "cache/room/hold.hpp"

#include <algorithm>

#include "cache/fleet_data.hpp"
#include "cache/room/disruptions.hpp"
#include "cache/room/grades.hpp"
#include "cache/room/hold_evidence.hpp"
#include "cache/room/hold_quotas.hpp"
#include "cache/room/node_groups.hpp"
#include "cache/room/nominations.hpp"

namespace placement::detail {
namespace {

void ChargeSummary(FleetData& fleet, Hold::Share& share, std::int32_t count) {
  ForEachRequest(*share.resident, *fleet.symbols, [&](const Symbol& resource, std::int64_t amount) {
    // The karmada profile may overfill without bound, so a charge is held far below overflow.
    constexpr std::int64_t kDeepestDebt = std::int64_t{1} << 61U;
    const std::int64_t free = fleet.clusters.block(BlockOf(share.cluster))
                                  .resources.Find(resource)
                                  .free[RowOf(share.cluster)];
    const std::int64_t most =
        free > kDeepestDebt ? free : std::max<std::int64_t>(free + kDeepestDebt, 0);
    const std::int64_t taken = amount > most / count ? most : amount * count;
    fleet.clusters.Use(share.cluster, resource, taken);
    share.from_summary.push_back({resource, taken});
  });
}

// Where the cluster's total is to go down, the replicas that have lost their room go first.
void TrimDisplaced(FleetData& fleet, Hold& hold, Hold::Share& share, std::int32_t total) {
  std::int32_t top = 0;
  for (const Hold::Share& each : hold.shares) {
    if (each.cluster == share.cluster) top = std::max(top, each.below + each.count);
  }
  const std::int32_t dropped = std::clamp(top - total, 0, share.displaced);
  for (Hold::Share& each : hold.shares) {
    if (each.cluster == share.cluster && each.below > share.below) each.below -= dropped;
  }
  Shrink(fleet, share, share.count - dropped);
}

}  // namespace

Origin Origin::Of(const Request& request, const Replica& replica, const Interner& interner) {
  Origin origin{.spec = replica.pod->spec};
  if (request.workload.kind == "Pod") {
    origin.pod_name = request.workload.name;
  } else if (request.selector && !request.selector->empty() && replica.component.empty()) {
    origin.selector.emplace(*request.selector, interner);
  } else if (!replica.pod->labels.empty()) {
    origin.selector.emplace(replica.pod->labels, interner);
  }
  return origin;
}

bool Hold::Share::empty() const {
  return count == 0 &&
         std::ranges::none_of(quota_lags, [](const QuotaLag& lag) { return lag.pods > 0; });
}

void Charge(FleetData& fleet, Hold::Share& share) {
  if (share.empty()) return;
  ClusterData& cluster = fleet.clusters.Write(share.cluster);
  // Where no real node is known, those on upcoming ones are beside the summary, not within it.
  std::int32_t count = share.count;
  if (cluster.node_count() == 0) {
    for (const Slot node : share.nodes) count -= cluster.row(node).node->upcoming ? 1 : 0;
  }
  if (count > 0 && cluster.record->object.summary) ChargeSummary(fleet, share, count);
  if (count > 0 && !cluster.record->grades.empty()) {
    ModelUse& use = cluster.model_use.Write();
    if (use.placed.empty()) use.grades = cluster.record->grades;
    use.placed.emplace_back(share.resident, count);
    TakeFromGrades(use.grades, *share.resident, count, *fleet.symbols);
  }
  ChargeQuotas(cluster, share, 1);
}

void Uncharge(FleetData& fleet, Hold::Share& share) {
  ClusterData& cluster = fleet.clusters.Write(share.cluster);
  for (const auto& [resource, amount] : share.from_summary)
    fleet.clusters.Use(share.cluster, resource, -amount);
  share.from_summary.clear();
  ChargeQuotas(cluster, share, -1);
  if (!cluster.model_use) return;
  ModelUse& use = cluster.model_use.Write();
  std::erase_if(use.placed,
                [&](const auto& each) { return each.first.get() == share.resident.get(); });
  use.grades = cluster.record->grades;
  for (const auto& [resident, count] : use.placed)
    TakeFromGrades(use.grades, *resident, count, *fleet.symbols);
}

void Shrink(FleetData& fleet, Hold::Share& share, std::int32_t count) {
  if (count >= share.count) return;
  Uncharge(fleet, share);
  share.count = count;
  for (; std::ssize(share.nodes) > count; share.nodes.pop_back()) {
    fleet.clusters.Write(share.cluster)
        .RemoveResident(share.nodes.back(), share.resident, *fleet.symbols);
  }
  share.displaced =
      std::min(share.displaced, count - static_cast<std::int32_t>(share.nodes.size()));
  Charge(fleet, share);
  SyncUpcoming(fleet.clusters.Write(share.cluster), *fleet.symbols);
}

void Fulfil(FleetData& fleet, Hold::Share& share, std::int32_t count) {
  Shrink(fleet, share, share.count - count);
  share.below += count;
  AddQuotaLag(fleet.clusters.Write(share.cluster), share, count);
}

void PutOnNode(FleetData& fleet, Hold::Share& share, Slot node) {
  fleet.clusters.Write(share.cluster).AddResident(node, share.resident, *fleet.symbols);
  share.nodes.push_back(node);
}

void TakeOffNode(FleetData& fleet, Hold::Share& share, Slot node) {
  fleet.clusters.Write(share.cluster).RemoveResident(node, share.resident, *fleet.symbols);
  share.nodes.erase(std::ranges::find(share.nodes, node));
}

void TakeRoom(FleetData& fleet, const Request& request, std::vector<Addition> additions,
              std::span<const ClusterDecision> clusters, bool follows) {
  const std::string key = WorkloadKey(request.workload);
  Hold& hold = fleet.holds.Write(key).Write();
  hold.pod_group = request.pod_group ? request.pod_group->name : "";
  hold.api_version = request.workload.api_version;
  hold.waiting = hold.rebuilt = false;
  hold.lost.clear();
  hold.shares.reserve(hold.shares.size() + additions.size());
  const Replica* origin_of = nullptr;
  std::shared_ptr<const Origin> origin;
  std::size_t opened = 0;
  bool evicts = false;
  for (Addition& addition : additions) {
    ClusterData& cluster = fleet.clusters.Write(addition.cluster);
    if ((follows || !cluster.quotas.empty() || !cluster.pending.empty()) &&
        std::exchange(origin_of, addition.replica) != addition.replica) {
      origin =
          std::make_shared<const Origin>(Origin::Of(request, *addition.replica, *fleet.symbols));
    }
    Hold::Share& share = hold.shares.emplace_back();
    share.cluster = addition.cluster;
    share.below = addition.below;
    share.count = addition.count;
    share.of_set = !addition.replica->component.empty();
    share.resident = ResidentOf(*addition.replica, key);
    if (origin_of == addition.replica) share.origin = origin;
    share.nodes = std::move(addition.nodes);
    if (follows) share.summary_base = SummaryUse(fleet, share);
    opened += addition.opened.size();
    evicts = evicts || !addition.victims.empty();
    for (const std::size_t group : addition.opened) AddUpcoming(cluster, group, *fleet.symbols);
    for (const auto& [node, victim] : addition.victims)
      Evict(cluster, node, victim, *fleet.symbols);
    for (const Slot node : share.nodes) cluster.AddResident(node, share.resident, *fleet.symbols);
    Charge(fleet, share);
  }
  for (const Addition& addition : additions) {
    if (addition.opened.empty()) continue;
    // Only a victim can leave an earlier node idle.
    SyncUpcoming(fleet.clusters.Write(addition.cluster), *fleet.symbols,
                 evicts ? SIZE_MAX : opened);
  }
  if (!request.affinity_group.empty() || !request.anti_affinity_group.empty()) {
    Request binding = request;
    binding.previous.clear();
    for (const ClusterDecision& each : clusters)
      binding.previous.push_back({each.name, each.replicas});
    fleet.promised.Set(request.workload, Cow(std::move(binding)));
  }
  if (!fleet.nominated_clusters.empty()) Nominate(fleet, request.workload, {}, {});
  ++fleet.version;
}

const Hold* FindHold(const FleetData& fleet, const ObjectRef& workload) {
  const Cow<Hold>* found = fleet.holds.Find(WorkloadKey(workload));
  return found != nullptr ? found->get() : nullptr;
}

void TrimRoom(FleetData& fleet, const ObjectRef& workload, std::span<const ClusterReplicas> kept) {
  const std::string key = WorkloadKey(workload);
  if (fleet.holds.Find(key) == nullptr) return;
  Hold& hold = fleet.holds.Write(key).Write();
  for (Hold::Share& share : hold.shares) {
    const auto total =
        std::ranges::find(kept, fleet.clusters[share.cluster].name.text(), &ClusterReplicas::name);
    if (total == kept.end()) {
      Shrink(fleet, share, 0);
      DropQuotaLags(fleet.clusters.Write(share.cluster), share);
    } else if (!share.of_set) {
      if (share.displaced > 0) TrimDisplaced(fleet, hold, share, total->replicas);
      Shrink(fleet, share, std::max(0, total->replicas - share.below));
    }
  }
  std::erase_if(hold.shares, [](const Hold::Share& share) { return share.empty(); });
  if (hold.shares.empty()) fleet.holds.Erase(key);
}

void ReleaseRoom(FleetData& fleet, const ObjectRef& workload,
                 std::span<const ClusterReplicas> kept) {
  TrimRoom(fleet, workload, kept);
  if (!fleet.promised.empty()) fleet.promised.Set(workload, {});
  SetFederatedEntry(fleet, workload, {});
  ++fleet.version;
}

}  // namespace placement::detail
