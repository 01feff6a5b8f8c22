#include "src/core/engine/gang/shared_victims.hpp"

#include <algorithm>
#include <map>
#include <string>
#include <tuple>
#include <utility>
#include <vector>

#include "cache/fleet_data.hpp"
#include "src/core/engine/remedies/reprieve.hpp"

namespace placement {
namespace {

using NodeOfCluster = std::pair<std::string, std::string>;

// Gives all of the node's victims but `spared` to the first decision that has any there, since that
// one is carried out first.
std::vector<Decision> Without(std::vector<Decision> decisions, const NodeOfCluster& where,
                              const ObjectRef& spared) {
  std::vector<ObjectRef>* first = nullptr;
  for (Decision& decision : decisions) {
    for (ClusterDecision& cluster : decision.clusters) {
      const auto own = std::ranges::find(cluster.preempt, where.second, &Preemption::node);
      if (cluster.name != where.first || own == cluster.preempt.end()) continue;
      const std::vector<ObjectRef> victims = std::exchange(own->victims, {});
      if (first == nullptr) {
        first = &own->victims;
      } else if (own->waiting.empty()) {
        cluster.preempt.erase(own);
      }
      std::ranges::remove_copy(victims, std::back_inserter(*first), spared);
      std::ranges::sort(*first, {}, [](const ObjectRef& each) {
        return std::tie(each.namespace_name, each.name);
      });
    }
  }
  return decisions;
}

}  // namespace

void SpareSharedVictims(const Snapshot& fleet, std::span<const Decision> decisions,
                        const std::function<bool(std::span<const Decision>)>& adopt) {
  std::map<NodeOfCluster, std::pair<int, std::vector<ObjectRef>>> named;  // With by how many.
  for (const Decision& decision : decisions) {
    for (const ClusterDecision& cluster : decision.clusters) {
      for (const Preemption& each : cluster.preempt) {
        auto& [count, victims] = named[{cluster.name, each.node}];
        ++count;
        victims.insert(victims.end(), each.victims.begin(), each.victims.end());
      }
    }
  }
  std::erase_if(named, [](const auto& each) { return each.second.first < 2; });
  if (named.empty()) return;

  std::vector<Decision> best(decisions.begin(), decisions.end());
  const detail::ClusterTable& clusters = detail::Access::Data(fleet).clusters;
  for (const auto& [where, entry] : named) {
    const detail::ClusterData& cluster = clusters[clusters.Find(where.first).value_or(0)];
    std::vector<Victim> pods = cluster.row(cluster.FindNode(where.second).value_or(0)).residents;
    std::ranges::sort(pods, MoreImportant);
    for (const Victim& pod : pods) {
      const ObjectRef name{"v1", "Pod", pod->pod_class->namespace_name.text(), pod->name};
      if (std::ranges::count(entry.second, name) == 0) continue;
      if (std::vector<Decision> fewer = Without(best, where, name); adopt(fewer))
        best = std::move(fewer);
    }
  }
}

}  // namespace placement
