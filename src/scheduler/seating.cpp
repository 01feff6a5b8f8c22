#include "src/scheduler/seating.hpp"

#include <algorithm>
#include <set>
#include <string>
#include <string_view>

#include "cache/fleet_data.hpp"
#include "src/engine/cycle.hpp"
#include "src/engine/job.hpp"
#include "src/engine/node_assigner.hpp"

namespace placement {
namespace {

std::set<std::string_view> ClustersWithFirstNodes(std::span<const Change> changes,
                                                  const Snapshot& before) {
  std::set<std::string_view> clusters;
  for (const Change& change : changes) {
    const Node* node = std::get_if<Node>(&change);
    if (node == nullptr || clusters.contains(node->cluster)) continue;
    const std::optional<ClusterInfo> was = before.FindCluster(node->cluster);
    if (was && was->node_count() == 0) clusters.insert(node->cluster);
  }
  return clusters;
}

// Nodes for those of the share's replicas that have none.
std::vector<Slot> FindSeats(const Pipeline& pipeline, const Snapshot& snapshot,
                            const std::string& key, const detail::Hold::Share& share) try {
  Request request{.workload = detail::WorkloadOf(key),
                  .replicas = share.count - static_cast<std::int32_t>(share.nodes.size())};
  PodTemplate& pod = request.pod.emplace(PodTemplate{.spec = share.origin->spec});
  for (const auto& [name, value] : share.resident->pod_class->labels.all())
    pod.labels.emplace(name.text(), value.text());
  const detail::FleetData& fleet = detail::Access::Data(snapshot);
  const std::vector<Replica> replicas = Job::DigestReplicas(request, fleet);
  Job job(pipeline, snapshot, request, replicas, WorkSplitter(nullptr), false);
  job.PlanPods();
  NodeAssigner assigner(job.plan(0), fleet.clusters[share.cluster], job.splitter);
  assigner.PlaceUpTo(static_cast<std::size_t>(request.replicas));
  std::vector<Slot> seats;
  for (const NodeAssigner::Pick& pick : assigner.picks()) seats.push_back(pick.node);
  return seats;
} catch (const PluginError&) {
  return {};  // A plugin's fault fails the decisions that meet it, and never a change to the fleet.
}

}  // namespace

void SeatReservations(const Pipeline& pipeline, std::span<const Change> changes,
                      const Snapshot& before, Fork& next) {
  detail::FleetData& fleet = detail::Access::Data(next);
  if (fleet.holds.empty()) return;
  const std::set<std::string_view> clusters = ClustersWithFirstNodes(changes, before);
  if (clusters.empty()) return;

  std::set<std::pair<std::string, std::size_t>> unseated;  // Sorted, so that names decide.
  fleet.holds.ForEach([&](const std::string& key, const detail::Cow<detail::Hold>& hold) {
    for (std::size_t i = 0; i < hold->shares.size(); ++i) {
      const detail::Hold::Share& share = hold->shares[i];
      if (share.origin != nullptr && std::ssize(share.nodes) < share.count &&
          clusters.contains(fleet.clusters[share.cluster].name.text())) {
        unseated.emplace(key, i);
      }
    }
  });
  for (const auto& [key, index] : unseated) {
    detail::Hold::Share& share = fleet.holds.Write(key).Write().shares[index];
    for (const Slot node : FindSeats(pipeline, detail::Access::Peek(next), key, share)) {
      fleet.clusters.Write(share.cluster).AddResident(node, share.resident, *fleet.symbols);
      share.nodes.push_back(node);
    }
  }
}

}  // namespace placement
