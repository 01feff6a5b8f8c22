#include "src/core/engine/devices.hpp"

#include <algorithm>
#include <map>
#include <optional>
#include <string_view>
#include <utility>

#include "cache/room/node_groups.hpp"

namespace placement {
namespace {

// Goes through one cluster's additions in the order of TakeRoom. The last replica is only asked
// about, so a single one needs no fork.
class DeviceLister {
 public:
  DeviceLister(const detail::ClusterData& cluster, const Interner& interner)
      : base_(cluster), interner_(interner) {}

  void Add(const detail::Addition& added, ClusterDecision& decided) {
    for (const std::size_t group : added.opened) detail::AddUpcoming(Write(), group, interner_);
    for (const auto& [node, victim] : added.victims)
      Write().RemoveResident(node, victim, interner_);
    std::map<std::string_view, std::vector<std::string>*> lists;
    for (NodeDecision& node : decided.nodes) {
      if (node.component == added.replica->component) lists[node.name] = &node.devices;
    }
    const Cow<detail::Resident> replica = detail::ResidentOf(*added.replica);
    for (const Slot node : added.nodes) {
      const detail::ClusterData& cluster = last_ || fork_ ? Write() : base_;
      if (const auto list = lists.find(cluster.row(node).node->name.text()); list != lists.end())
        cluster.ledgers.ListDevices(detail::Access::View(cluster), node, *replica, *list->second);
      last_.emplace(node, replica);
    }
  }

 private:
  detail::ClusterData& Write() {
    detail::ClusterData& fork = fork_ ? *fork_ : fork_.emplace(base_);
    if (const auto last = std::exchange(last_, std::nullopt))
      fork.AddResident(last->first, last->second, interner_);
    return fork;
  }

  const detail::ClusterData& base_;
  const Interner& interner_;
  std::optional<detail::ClusterData> fork_;
  std::optional<std::pair<Slot, Cow<detail::Resident>>> last_;  // It is not on the fork yet.
};

}  // namespace

bool TakesDevices(const Replica& replica) {
  return std::ranges::any_of(replica.pod_class->claims,
                             [](const auto& each) { return each.claim->takes_devices; });
}

void ListDevices(const detail::FleetData& fleet, std::span<const detail::Addition> additions,
                 ClusterDecision& cluster) {
  if (std::ranges::none_of(additions, [](const auto& each) { return TakesDevices(*each.replica); }))
    return;
  for (NodeDecision& node : cluster.nodes) node.devices.clear();
  std::optional<DeviceLister> lister;
  for (const detail::Addition& added : additions) {
    const detail::ClusterData& data = fleet.clusters[added.cluster];
    if (data.name.text() != cluster.name) continue;
    (lister ? *lister : lister.emplace(data, *fleet.symbols)).Add(added, cluster);
  }
  for (NodeDecision& node : cluster.nodes) {
    std::ranges::sort(node.devices);
    node.devices.erase(std::unique(node.devices.begin(), node.devices.end()), node.devices.end());
  }
}

}  // namespace placement
