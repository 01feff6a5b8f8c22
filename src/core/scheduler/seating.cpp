// Keeps reserved replicas on nodes that can hold them. The cache calls this within each batch, for
// the nodes that have shrunk, changed or gone. A replica that no longer fits moves to another node
// of its cluster, or else counts as displaced. The cache's write lock is held, so no extender is
// asked.

#include "src/core/scheduler/seating.hpp"

#include <algorithm>
#include <set>
#include <string>
#include <tuple>
#include <vector>

#include "cache/fleet_data.hpp"
#include "src/core/engine/cycle.hpp"
#include "src/core/engine/node_assigner.hpp"
#include "src/core/engine/pod_sets.hpp"

namespace placement {
namespace {

using HeldShare = detail::Hold::Share;

// A request for one of the share's replicas.
Request RequestOfShare(const HeldShare& share) {
  Request request{.workload = detail::WorkloadOf(share.resident->name), .replicas = 1};
  PodTemplate& pod = request.pod.emplace(PodTemplate{.spec = share.origin->spec});
  for (const auto& [name, value] : share.resident->pod_class->labels.all())
    pod.labels.emplace(name.text(), value.text());
  return request;
}

class Seater {
 public:
  Seater(const Pipeline& pipeline, detail::HoldReview& review, Fork& next)
      : pipeline_(pipeline), review_(review), next_(next), fleet_(detail::Access::Data(next)) {}

  // All that can move do so first, since that may leave room for one that cannot.
  void Relieve(Slot cluster, Slot node) {
    const std::vector<HeldShare*> shares = SharesOn(cluster, node);
    bool stuck = false;
    for (HeldShare* share : shares) stuck = !MoveOff(*share, node) || stuck;
    if (!stuck) return;
    for (HeldShare* share : shares) DisplaceFrom(*share, node);
  }

  void SeatNodeless(const std::string& key) {
    for (HeldShare& share : fleet_.holds.Write(key).Write().shares) {
      if (share.origin == nullptr || fleet_.clusters[share.cluster].node_count() == 0) continue;
      for (const Slot node : FindSeats(share, Nodeless(share))) PutOnNode(fleet_, share, node);
      if (review_.first_nodes.contains(share.cluster) && Nodeless(share) > share.displaced) {
        share.displaced = Nodeless(share);
        review_.displaced.insert(key);
      }
      share.displaced = std::min(share.displaced, Nodeless(share));
    }
  }

 private:
  static std::int32_t Nodeless(const HeldShare& share) {
    return share.count - static_cast<std::int32_t>(share.nodes.size());
  }

  // The shares that have a replica on the node: the lowest priority first, and then by name.
  std::vector<HeldShare*> SharesOn(Slot cluster, Slot node) {
    std::set<std::pair<std::int32_t, std::string>> holders;
    for (const Cow<detail::Resident>& each : fleet_.clusters[cluster].row(node).residents) {
      if (!each->is_pod && !each->name.empty())
        holders.emplace(each->pod_class->priority, each->name);
    }
    std::vector<HeldShare*> shares;
    for (const auto& [priority, key] : holders) {
      for (HeldShare& share : fleet_.holds.Write(key).Write().shares) {
        if (share.cluster == cluster && share.origin != nullptr && IsOn(share, node) &&
            share.resident->pod_class->priority == priority) {
          shares.push_back(&share);
        }
      }
    }
    return shares;
  }

  static bool IsOn(const HeldShare& share, Slot node) {
    return std::ranges::find(share.nodes, node) != share.nodes.end();
  }

  // Moves those of the share's replicas that do not fit on the node. Returns whether all could.
  bool MoveOff(HeldShare& share, Slot node) {
    const std::int32_t unfit = TakeOffUnfit(share, node, RequestOfShare(share));
    std::vector<Slot> seats = FindSeats(share, unfit);
    const bool moved_all = std::ssize(seats) == unfit;
    seats.resize(static_cast<std::size_t>(unfit), node);
    for (const Slot seat : seats) PutOnNode(fleet_, share, seat);
    return moved_all;
  }

  void DisplaceFrom(HeldShare& share, Slot node) {
    Request request = RequestOfShare(share);
    // A node that was ordered for these replicas is tainted while it starts, and is worth the wait.
    if (fleet_.clusters[share.cluster].has_groups())
      request.pod->spec.tolerations.push_back({.any_value = true});
    const std::int32_t unfit = TakeOffUnfit(share, node, request);
    share.displaced += unfit;
    if (unfit > 0) review_.displaced.insert(share.resident->name);
  }

  // Takes the share's replicas off the node until the rest fit. Returns how many it took.
  std::int32_t TakeOffUnfit(HeldShare& share, Slot node, const Request& request) {
    std::int32_t unfit = 0;
    for (; IsOn(share, node); ++unfit) {
      TakeOffNode(fleet_, share, node);
      if (!Accepts(share.cluster, node, request)) continue;
      PutOnNode(fleet_, share, node);
      break;
    }
    return unfit;
  }

  // A plugin's fault fails the decisions that meet it, and never a change to the fleet. So in these
  // two it leaves a replica where it is.
  [[nodiscard]] bool Accepts(Slot cluster, Slot node, const Request& request) const try {
    if (!fleet_.clusters[cluster].is_present(node)) return false;
    const Snapshot snapshot = detail::Access::Peek(next_);
    const PodSets pods(request, fleet_);
    const PodPlan plan(pipeline_, request, pods.as_written().front(), FleetView(snapshot),
                       PodPlan::Depth::kNominees);
    const ClusterView view = detail::Access::View(fleet_.clusters[cluster]);
    return NodeFilters(plan, view, PodPlan::Depth::kNominees).Accepts(node);
  } catch (const PluginError&) {
    return true;
  }

  [[nodiscard]] std::vector<Slot> FindSeats(const HeldShare& share, std::int32_t count) const try {
    if (count == 0) return {};
    Request request = RequestOfShare(share);
    request.replicas = count;
    const Snapshot snapshot = detail::Access::Peek(next_);
    const PodSets pods(request, fleet_);
    const PodPlan plan(pipeline_, request, pods.as_written().front(), FleetView(snapshot),
                       PodPlan::Depth::kNominees);
    NodeAssigner assigner(plan, fleet_.clusters[share.cluster], WorkSplitter(nullptr));
    assigner.PlaceUpTo(static_cast<std::size_t>(count));
    std::vector<Slot> seats;
    for (const NodeAssigner::Pick& pick : assigner.picks()) seats.push_back(pick.node);
    return seats;
  } catch (const PluginError&) {
    return {};
  }

  const Pipeline& pipeline_;
  detail::HoldReview& review_;
  Fork& next_;
  detail::FleetData& fleet_;
};

}  // namespace

void SeatReservations(const Pipeline& pipeline, detail::HoldReview& review, Fork& next) {
  if (review.nodes.empty() && review.nodeless.empty()) return;
  const detail::FleetData& fleet = detail::Access::Data(next);
  // By name, since slots depend on the order of loading. Without nodes, the summary is charged.
  std::set<std::tuple<std::string, Slot, Slot>> nodes;
  for (const auto& [cluster, node] : review.nodes) {
    const detail::ClusterData& data = fleet.clusters[cluster];
    if (data.record && data.node_count() > 0)
      nodes.emplace(data.row(node).node->name.text(), cluster, node);
  }
  Seater seater(pipeline, review, next);
  for (const auto& [name, cluster, node] : nodes) seater.Relieve(cluster, node);
  for (const std::string& key : review.nodeless) seater.SeatNodeless(key);
}

}  // namespace placement
