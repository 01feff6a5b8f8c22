#include "src/core/analysis/running_pods.hpp"

#include <algorithm>
#include <tuple>

namespace placement::whatif {

using detail::Access;
using detail::Resident;

RunningPods::RunningPods(Snapshot base, std::span<const Request* const> bindings)
    : base_(std::move(base)),
      workloads_(bindings, *Access::Data(base_).symbols),
      indexes_(std::make_unique<Index[]>(Access::Data(base_).clusters.slot_count())) {}

const RunningPods::Index& RunningPods::IndexOf(Slot cluster) const {
  Index& index = indexes_[cluster];
  const auto add = [&](Slot node, const Cow<Resident>& pod) {
    if (const Request* named = workloads_.FindByName(*pod))
      index.by_workload[named->workload.namespace_name + '/' + named->workload.name].push_back(
          {node, pod});
  };
  std::call_once(index.built, [&] {
    const detail::ClusterData& data = Access::Data(base_).clusters[cluster];
    for (std::size_t block = 0; block < data.block_count(); ++block) {
      data.block(block).present.ForEach([&](std::size_t row) {
        for (const Cow<Resident>& pod : data.block(block).row(row).residents) {
          if (pod->is_pod && !pod->pod_class->terminating) add(SlotAt(block, row), pod);
        }
      });
    }
  });
  return index;
}

std::vector<RunningPods::Found> RunningPods::Find(const detail::FleetData& fleet, Slot cluster,
                                                  const Request& workload,
                                                  const Replica& replica) const {
  const detail::ClusterData& data = fleet.clusters[cluster];
  const Symbol& space = replica.pod_class->namespace_name;
  const detail::Origin origin = detail::Origin::Of(workload, replica, *fleet.symbols);
  std::vector<Found> found;
  if (origin.selector) found = detail::OwnPods(data, origin, space);
  if (found.empty()) {
    const auto& by_workload = IndexOf(cluster).by_workload;
    const auto named = by_workload.find(space.text() + '/' + workload.workload.name);
    if (named == by_workload.end()) return found;
    std::ranges::copy_if(named->second, std::back_inserter(found), [&](const Found& each) {
      return std::ranges::count(data.row(each.node).residents, each.pod.get(),
                                &Cow<Resident>::get) > 0;
    });
  }
  detail::SortInOrderOfLeaving(replica, found);
  return found;
}

}  // namespace placement::whatif
