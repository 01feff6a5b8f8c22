#include "cache/hold_keeper.hpp"

#include <algorithm>

namespace placement::detail {
namespace {

using Share = Hold::Share;

constexpr auto kAll = [](const Share& /*share*/) { return true; };

bool FollowsPods(const FleetData& fleet, const Share& share) {
  return share.origin != nullptr && share.origin->knows_pods() &&
         fleet.clusters[share.cluster].node_count() > 0;
}

bool SameClusters(const std::vector<ClusterReplicas>& a, const std::vector<ClusterReplicas>& b) {
  return std::ranges::is_permutation(a, b);
}

}  // namespace

void HoldKeeper::Track(const std::string& key, const Hold* before, const Hold* after) {
  if (before != nullptr) {
    for (const Share& share : before->shares) holders_[share.cluster].erase(key);
  }
  if (after != nullptr) {
    for (const Share& share : after->shares) holders_[share.cluster].insert(key);
  }
}

template <typename Test, typename Edit>
void HoldKeeper::EditShares(FleetData& fleet, Slot cluster, const Test& test, const Edit& edit) {
  const auto holders = holders_.find(cluster);
  if (holders == holders_.end()) return;
  const auto is_here = [&](const Share& share) { return share.cluster == cluster; };
  const auto is_wanted = [&](const Share& share) { return is_here(share) && test(share); };
  std::erase_if(holders->second, [&](const std::string& key) {
    if (std::ranges::none_of((*fleet.holds.Find(key))->shares, is_wanted)) return false;
    std::vector<Share>& shares = fleet.holds.Write(key).Write().shares;
    for (Share& share : shares) {
      if (is_wanted(share)) edit(share);
    }
    std::erase_if(shares, [](const Share& share) { return share.count == 0; });
    return std::ranges::none_of(shares, is_here);
  });
}

std::optional<Slot> HoldKeeper::PodBound(FleetData& fleet, Slot cluster, Slot node,
                                         const Resident& pod) {
  bool done = false;
  std::optional<Slot> freed;
  const auto owns = [&](const Share& share) {
    return !done && share.resident->pod_class->namespace_name == pod.pod_class->namespace_name &&
           FollowsPods(fleet, share) && share.origin->Owns(pod);
  };
  EditShares(fleet, cluster, owns, [&](Share& share) {
    done = true;
    // The pod stands in for the replica on its own node or, failing that, for the last.
    const auto own = std::ranges::find(share.nodes, node);
    if (own != share.nodes.end()) std::rotate(own, own + 1, share.nodes.end());
    if (!share.nodes.empty() && std::ssize(share.nodes) == share.count) freed = share.nodes.back();
    Shrink(fleet, share, share.count - 1);
    ++share.below;
  });
  return freed;
}

void HoldKeeper::BindingSeen(FleetData& fleet, const Request& binding) {
  if (const Cow<Request> promised = fleet.promised.Find(binding.workload);
      promised && SameClusters(promised->previous, binding.previous)) {
    fleet.promised.Set(binding.workload, {});
  }
  if (binding.applied_on.empty() || FindHold(fleet, binding.workload) == nullptr) return;
  for (Share& share : fleet.holds.Write(WorkloadKey(binding.workload)).Write().shares) {
    const std::string& name = fleet.clusters[share.cluster].name.text();
    const auto total = std::ranges::find(binding.previous, name, &ClusterReplicas::name);
    // A binding from before the decision is applied too, but does not have its replicas.
    share.applied =
        share.applied ||
        (std::ranges::count(binding.applied_on, name) > 0 && total != binding.previous.end() &&
         (share.of_set || total->replicas >= share.below + share.count));
  }
}

void HoldKeeper::SummarySeen(FleetData& fleet, Slot cluster) {
  EditShares(
      fleet, cluster,
      [&](const Share& share) { return share.applied && !FollowsPods(fleet, share); },
      [&](Share& share) { Shrink(fleet, share, 0); });
}

void HoldKeeper::ClusterDeleted(FleetData& fleet, Slot cluster) {
  fleet.clusters.Write(cluster).model_use = {};
  for (const std::string& key : holders_[cluster]) {
    Hold& hold = fleet.holds.Write(key).Write();
    for (const Share& share : hold.shares) {
      if (share.cluster == cluster)
        hold.lost.push_back({fleet.clusters[cluster].name.text(), share.count});
    }
  }
  EditShares(fleet, cluster, kAll, [&](Share& share) { Shrink(fleet, share, 0); });
}

void HoldKeeper::Recharge(FleetData& fleet, Slot cluster, const std::function<void()>& change) {
  fleet.clusters.Write(cluster).model_use = {};
  EditShares(fleet, cluster, kAll, [&](Share& share) { Uncharge(fleet, share); });
  change();
  EditShares(fleet, cluster, kAll, [&](Share& share) { Charge(fleet, share); });
}

}  // namespace placement::detail
