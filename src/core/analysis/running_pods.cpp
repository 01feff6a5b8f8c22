#include "src/core/analysis/running_pods.hpp"

#include <algorithm>
#include <tuple>

namespace placement::whatif {

using detail::Access;
using detail::Resident;

RunningPods::RunningPods(Snapshot base, std::span<const Request* const> bindings)
    : base_(std::move(base)),
      indexes_(std::make_unique<Index[]>(Access::Data(base_).clusters.slot_count())) {
  for (const Request* binding : bindings) {
    if (binding->IsWorkload())
      workloads_.insert(binding->workload.namespace_name + '/' + binding->workload.name);
  }
}

// Controllers add one part to a pod's name (web-0, web-x7k2p) or two (web-5d4f8c-x7k2p). The
// longest name wins, so that the pods of web-api are not taken for those of web.
const RunningPods::Index& RunningPods::IndexOf(Slot cluster) const {
  Index& index = indexes_[cluster];
  const auto add = [&](Slot node, const Cow<Resident>& pod) {
    std::string key = pod->pod_class->namespace_name.text() + '/' + pod->name;
    for (int parts = 0; parts < 2 && !workloads_.contains(key); ++parts)
      key.resize(std::min(key.size(), key.rfind('-')));
    if (workloads_.contains(key)) index.by_workload[key].push_back({node, pod});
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
