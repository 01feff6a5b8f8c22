#include "builtin.hpp"
#include "placement/plugin/cluster_plugin.hpp"

namespace placement {
namespace {

using Group = FleetView::Group;

// Keeps a workload on the clusters that all others of its affinity group are on, or off those that
// any other of its anti-affinity group is on. Current clusters are exempt.
template <Group kGroup>
class WorkloadGroup final : public ClusterFilter {
 public:
  bool PreFilter(Cycle& cycle) const override {
    if (GroupOf(cycle.request()).empty()) return false;
    const FleetView& fleet = cycle.fleet();
    std::vector<RowMask>& barred =
        cycle.state().Put(Barred{std::vector<RowMask>(fleet.block_count())}).rows;
    fleet.ForEachInGroup(cycle.request(), kGroup, [&](const Request& other) {
      if (other.previous.empty()) return;
      std::vector<RowMask> used(barred.size());
      for (const ClusterReplicas& cluster : other.previous) {
        if (const std::optional<Slot> slot = fleet.Find(cluster.name))
          used[BlockOf(*slot)].Set(RowOf(*slot));
      }
      for (std::size_t block = 0; block < barred.size(); ++block)
        barred[block] |= kTogether ? ~used[block] : used[block];
    });
    return true;
  }

  void Filter(const Cycle& cycle, const ClusterBlock& clusters,
              Selection& selection) const override {
    const std::size_t block = clusters.index();
    selection.Drop(
        cycle.state().Get<Barred>().rows[block] & ~cycle.current(block),
        {kTogether ? "apart from the affinity group " : "used by the anti-affinity group ",
         GroupOf(cycle.request())});
  }

 private:
  static constexpr bool kTogether = kGroup == Group::kAffinity;

  struct Barred {
    std::vector<RowMask> rows;
  };

  static const std::string& GroupOf(const Request& request) {
    return kTogether ? request.affinity_group : request.anti_affinity_group;
  }
};

}  // namespace

void RegisterWorkloadAffinity(Registry& registry) {
  registry.cluster["WorkloadAffinity"] = FactoryOf<WorkloadGroup<Group::kAffinity>>();
  registry.cluster["WorkloadAntiAffinity"] = FactoryOf<WorkloadGroup<Group::kAntiAffinity>>();
}

}  // namespace placement
