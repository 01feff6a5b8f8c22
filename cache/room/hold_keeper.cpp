#include "cache/room/hold_keeper.hpp"

#include <algorithm>
#include <vector>

#include "cache/room/hold_evidence.hpp"
#include "cache/room/hold_quotas.hpp"

namespace placement::detail {
namespace {

using Share = Hold::Share;

// Calls visit(key, share) for these workloads' shares in the cluster, until it returns false.
template <typename Visit>
void VisitShares(const FleetData& fleet, Slot cluster, const HolderIndex::Keys& keys,
                 const Visit& visit) {
  for (const std::string_view each : keys) {
    const std::string key(each);
    for (const Share& share : (*fleet.holds.Find(key))->shares) {
      if (share.cluster == cluster && !visit(key, share)) return;
    }
  }
}

bool SameClusters(const std::vector<ClusterReplicas>& a, const std::vector<ClusterReplicas>& b) {
  return std::ranges::is_permutation(a, b);
}

}  // namespace

void HoldKeeper::Track(const std::string& key, const Hold* before, const Hold* after) {
  if (before != nullptr) {
    for (const Share& share : before->shares) holders_[share.cluster].Remove(key);
  }
  if (after != nullptr) {
    for (const Share& share : after->shares) holders_[share.cluster].Add(key, share);
  }
}

const HolderIndex& HoldKeeper::HoldersIn(Slot cluster) const {
  static const HolderIndex kNone;
  const auto found = holders_.find(cluster);
  return found != holders_.end() ? found->second : kNone;
}

template <typename Edit>
void HoldKeeper::EditShares(FleetData& fleet, Slot cluster, const Keys& keys, const Edit& edit) {
  for (const std::string_view key : keys) {
    std::vector<Share>& shares = fleet.holds.Write(std::string(key)).Write().shares;
    for (Share& share : shares) {
      if (share.cluster == cluster) edit(share);
    }
    std::erase_if(shares, [](const Share& share) { return share.empty(); });
    if (std::ranges::count(shares, cluster, &Share::cluster) == 0) holders_[cluster].Remove(key);
  }
}

std::optional<Slot> HoldKeeper::PodBound(FleetData& fleet, Slot cluster, Slot node,
                                         const Resident& pod) {
  PodMatch best = PodMatch::kNone;
  std::string owner;
  const Resident* replica = nullptr;
  if (fleet.clusters[cluster].node_count() == 0 || HoldersIn(cluster).empty()) return std::nullopt;
  VisitShares(fleet, cluster, HoldersIn(cluster).ThatMayOwn(pod),
              [&](const std::string& key, const Share& share) {
                if (const PodMatch match = MatchPod(share, pod); match > best) {
                  best = match;
                  owner = key;
                  replica = share.resident.get();
                }
                return best != PodMatch::kLabelsAndSize;
              });
  if (replica == nullptr) {
    Recheck(fleet, cluster, node);
    return std::nullopt;
  }
  std::vector<Share>& shares = fleet.holds.Write(owner).Write().shares;
  const auto share =
      std::ranges::find(shares, replica, [](const Share& each) { return each.resident.get(); });
  // The pod stands in for the replica on its own node, else for one without, else for the last.
  std::optional<Slot> freed;
  if (std::ranges::count(share->nodes, node) > 0) {
    freed = node;
  } else if (std::ssize(share->nodes) == share->count) {
    freed = share->nodes.back();
  }
  if (freed) TakeOffNode(fleet, *share, *freed);
  if (freed != node || !TakesNoMore(pod, *share)) Recheck(fleet, cluster, node);
  Fulfil(fleet, *share, 1);
  if (share->empty()) shares.erase(share);
  if (std::ranges::count(shares, cluster, &Share::cluster) == 0) holders_[cluster].Remove(owner);
  return freed;
}

void HoldKeeper::Recheck(const FleetData& fleet, Slot cluster, Slot node) {
  if (HoldersIn(cluster).empty()) return;
  if (!std::ranges::all_of(fleet.clusters[cluster].row(node).residents,
                           [](const Cow<Resident>& each) { return each->is_pod; })) {
    review_.nodes.emplace(cluster, node);
  }
}

void HoldKeeper::NodeOffered(const FleetData& fleet, Slot cluster, bool is_first) {
  if (HoldersIn(cluster).empty()) return;
  offering_.insert(cluster);
  if (!is_first) return;
  review_.first_nodes.insert(cluster);
  // Replicas stay on the rows of a cluster's last nodes, which need not be those that come back.
  VisitShares(fleet, cluster, HoldersIn(cluster).All(),
              [&](const std::string& /*key*/, const Share& share) {
                for (const Slot node : share.nodes) {
                  if (!fleet.clusters[cluster].is_present(node))
                    review_.nodes.emplace(cluster, node);
                }
                return true;
              });
}

HoldReview HoldKeeper::TakeReview(const FleetData& fleet) {
  for (const Slot cluster : std::exchange(offering_, {})) {
    VisitShares(fleet, cluster, HoldersIn(cluster).All(),
                [&](const std::string& key, const Share& share) {
                  if (std::ssize(share.nodes) < share.count) review_.nodeless.insert(key);
                  return true;
                });
  }
  // A row may have been freed since it was listed.
  std::erase_if(review_.nodes, [&](const std::pair<Slot, Slot>& each) {
    const auto [cluster, node] = each;
    return !(*fleet.clusters[cluster].block(BlockOf(node)).rows)[RowOf(node)];
  });
  return std::exchange(review_, {});
}

void HoldKeeper::BindingSeen(FleetData& fleet, const Request& binding) {
  if (const Cow<Request> promised = fleet.promised.Find(binding.workload);
      promised && SameClusters(promised->previous, binding.previous)) {
    fleet.promised.Set(binding.workload, {});
  }
  if (const FederatedLedger::Entry* entry = FindFederatedEntry(fleet, binding.workload);
      entry != nullptr && std::ranges::is_permutation(entry->clusters, binding.previous))
    SetFederatedEntry(fleet, binding.workload, {});
  if (binding.applied_on.empty() || FindHold(fleet, binding.workload) == nullptr) return;
  for (Share& share : fleet.holds.Write(WorkloadKey(binding.workload)).Write().shares)
    ReadBinding(binding, fleet.clusters[share.cluster].name.text(), share);
}

void HoldKeeper::SummarySeen(FleetData& fleet, Slot cluster) {
  std::vector<Share> ended;
  const auto rebase = [&](Share& share) {
    for (const Share& each : ended) RaiseSummaryBase(fleet, each, share);
  };
  EditShares(fleet, cluster, [&](Share& share) {
    // Other pods may have left, which lowers what this share's add to.
    share.summary_base = std::min(share.summary_base, SummaryUse(fleet, share));
    rebase(share);
    if (!SummaryShows(fleet, share)) return;
    ended.push_back(share);
    Fulfil(fleet, share, share.count);
  });
  if (!ended.empty()) EditShares(fleet, cluster, rebase);
}

void HoldKeeper::ClusterDeleted(FleetData& fleet, Slot cluster) {
  fleet.clusters.Write(cluster).model_use = {};
  EditShares(fleet, cluster, [&](Share& share) {
    const std::string& key = share.resident->name;
    if (share.count > 0) {
      fleet.holds.Write(key).Write().lost.push_back(
          {fleet.clusters[cluster].name.text(), share.count});
      review_.displaced.insert(key);
    }
    Shrink(fleet, share, 0);
    share.quota_lags.clear();
  });
  std::erase_if(review_.nodes, [&](const auto& each) { return each.first == cluster; });
  review_.first_nodes.erase(cluster);
}

void HoldKeeper::QuotaSeen(FleetData& fleet, Slot cluster, const ResourceQuota& quota,
                           const std::function<void()>& store) {
  QuotaGrowth growth(fleet.clusters[cluster], quota);
  const auto edit = [&](const auto& each) {
    EditShares(fleet, cluster, HoldersIn(cluster).InNamespace(quota.namespace_name), each);
  };
  edit([&](Share& share) { ChargeQuotas(fleet.clusters.Write(cluster), share, -1); });
  for (const bool ahead : {false, true}) edit([&](Share& share) { growth.Credit(share, ahead); });
  store();
  edit([&](Share& share) { ChargeQuotas(fleet.clusters.Write(cluster), share, 1); });
}

void HoldKeeper::Recharge(FleetData& fleet, Slot cluster, const std::function<void()>& change) {
  fleet.clusters.Write(cluster).model_use = {};
  EditShares(fleet, cluster, [&](Share& share) { Uncharge(fleet, share); });
  change();
  EditShares(fleet, cluster, [&](Share& share) { Charge(fleet, share); });
}

}  // namespace placement::detail
