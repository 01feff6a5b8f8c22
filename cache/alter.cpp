#include "cache/alter.hpp"

#include <algorithm>

#include "cache/room/grades.hpp"
#include "placement/plugin/quota.hpp"

namespace placement::detail {
namespace {

// Returns what `spent` did not have.
Quantity Deduct(ResourceList& spent, const std::string& resource, Quantity amount) {
  const auto found = spent.find(resource);
  if (found == spent.end()) return amount;
  const Quantity deducted = std::min(found->second, amount);
  found->second = found->second - deducted;
  return amount - deducted;
}

// Models do not say which nodes the replicas were on, so each leaves a node of just its own size.
void AddToGrades(std::vector<ResourceGrade>& grades, const ResourceList& requests,
                 std::int32_t count) {
  ResourceList least;
  for (const auto& entry : grades.front().least) {
    const auto requested = requests.find(entry.first);
    least[entry.first] = requested == requests.end() ? Quantity() : requested->second;
  }
  const auto same = std::ranges::find(grades, least, &ResourceGrade::least);
  (same != grades.end() ? *same : grades.emplace_back(ResourceGrade{least})).count += count;
}

void GiveBackToSummary(FleetData& fleet, Slot slot, const PodSpec& spec, std::int32_t count) {
  Cluster object = fleet.clusters[slot].record->object;
  if (!object.summary) return;
  ResourceList requests = EffectiveRequests(spec);
  requests[std::string(kPods)] = Quantity::FromUnits(1);
  for (const auto& [resource, amount] : requests) {
    Deduct(object.summary->allocating, resource,
           Deduct(object.summary->allocated, resource, amount * count));
  }
  if (!object.summary->grades.empty()) AddToGrades(object.summary->grades, requests, count);
  fleet.clusters.SetCluster(slot, object, *fleet.symbols);

  ClusterData& cluster = fleet.clusters.Write(slot);
  if (!cluster.model_use) return;
  ModelUse& use = cluster.model_use.Write();
  use.grades = cluster.record->grades;
  for (const auto& [resident, placed] : use.placed)
    TakeFromGrades(use.grades, *resident, placed, *fleet.symbols);
}

}  // namespace

void DropCluster(FleetData& fleet, Slot cluster) {
  const auto is_here = [&](const Hold::Share& share) { return share.cluster == cluster; };
  std::vector<std::string> holders;
  fleet.holds.ForEach([&](const std::string& key, const Cow<Hold>& hold) {
    if (std::ranges::any_of(hold->shares, is_here)) holders.push_back(key);
  });
  for (const std::string& key : holders)
    std::erase_if(fleet.holds.Write(key).Write().shares, is_here);
  fleet.clusters.Close(cluster);
}

void DisableNode(ClusterData& cluster, Slot node, const Interner& interner) {
  NodeRecord record = *cluster.row(node).node;
  record.unschedulable = true;
  record.allocatable.clear();
  record.taints.push_back({interner.Intern("node.kubernetes.io/unreachable"), interner.Intern("")});
  cluster.SetNode(node, std::move(record), true);
}

void GiveBack(FleetData& fleet, Slot cluster, const Replica& replica, std::int32_t count) {
  const PodSpec& spec = replica.pod->spec;
  GiveBackToSummary(fleet, cluster, spec, count);
  const std::string& space = replica.pod_class->namespace_name.text();
  if (fleet.clusters[cluster].quotas.Find(space) == nullptr) return;
  for (Cow<QuotaRecord>& stored : fleet.clusters.Write(cluster).quotas.Write(space)) {
    if (!QuotaCovers(stored->object, spec)) continue;
    QuotaRecord& quota = stored.Write();
    for (const auto& entry : quota.object.hard) {
      // What has been placed since is in `used` alone, and stays.
      const Quantity charge = QuotaCharge(entry.first, spec) * count;
      Deduct(quota.used, entry.first, charge - Deduct(quota.object.used, entry.first, charge));
    }
  }
}

}  // namespace placement::detail
