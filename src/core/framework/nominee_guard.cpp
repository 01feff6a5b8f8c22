#include "src/core/framework/nominee_guard.hpp"

#include <map>

#include "cache/fleet_data.hpp"
#include "src/core/framework/node_filters.hpp"

namespace placement {
namespace {

struct Ahead {
  std::multimap<Slot, Cow<detail::Resident>> nominees;
};

// Calls visit(row, filters) for each of `rows` that has nominees, with the plugins prepared on a
// fork where they have arrived.
template <typename Visit>
void ForEachNominated(const NodeCycle& cycle, std::size_t block, const RowMask& rows,
                      const Visit& visit) {
  const auto& nominees = cycle.state.Get<Ahead>().nominees;
  for (auto next = nominees.lower_bound(SlotAt(block, 0));
       next != nominees.end() && BlockOf(next->first) == block;) {
    const Slot node = next->first;
    const auto end = nominees.upper_bound(node);
    if (rows.Test(RowOf(node))) {
      detail::ClusterData fork = detail::Access::Data(cycle.cluster);
      for (; next != end; ++next) fork.AddResident(node, next->second, cycle.interner);
      visit(RowOf(node), NodeFilters(*cycle.state.Get<NomineeContext>().plan,
                                     detail::Access::View(fork), PodPlan::Depth::kPlugins));
    }
    next = end;
  }
}

class Guard final : public NodeFilter {
 public:
  Verdict PreFilterCluster(NodeCycle& cycle) const override {
    Ahead ahead;
    for (const detail::Nominee& each : detail::Access::Data(cycle.cluster).nominees.OrDefault()) {
      if (each.resident->pod_class->priority >= cycle.replica.pod_class->priority &&
          each.resident->name != cycle.state.Get<NomineeContext>().own_key) {
        ahead.nominees.emplace(each.node, each.resident);
      }
    }
    if (ahead.nominees.empty()) return Verdict::kSkip;
    cycle.state.Put(std::move(ahead));
    return Verdict::kRunCoupled;
  }

  void Filter(const NodeCycle& cycle, const NodeBlock& nodes, Selection& selection) const override {
    ForEachNominated(cycle, nodes.index(), selection.live(),
                     [&](std::size_t row, const NodeFilters& filters) {
                       if (!filters.Accepts(SlotAt(nodes.index(), row)))
                         selection.Drop(RowMask::Of(row), kReason);
                     });
  }

  bool CountCopies(const NodeCycle& cycle, const NodeBlock& nodes, Copies& copies) const override {
    RowValues most{};
    RowMask nominated;
    ForEachNominated(
        cycle, nodes.index(), copies.rows(), [&](std::size_t row, const NodeFilters& filters) {
          nominated.Set(row);
          most[row] =
              static_cast<std::int32_t>(filters.RoomIn(nodes.index(), RowMask::Of(row)).cap);
        });
    copies.Lower(nominated, most, kReason);
    return true;
  }

  bool RemovePod(NodeCycle& /*cycle*/, const PodClass& /*pod*/, Slot /*node*/) const override {
    return true;
  }
  bool AddPod(NodeCycle& /*cycle*/, const PodClass& /*pod*/, Slot /*node*/) const override {
    return true;
  }

 private:
  static constexpr Reason kReason{"node(s) hold room for ", "nominated pods"};
};

}  // namespace

const Stage<NodeFilter>& NomineeGuard() {
  static const Guard kGuard;
  static const Stage<NodeFilter> kStage{"NominatedPods", &kGuard};
  return kStage;
}

}  // namespace placement
