#include <fmt/format.h>

#include "builtin.hpp"
#include "volumes/volume_filter.hpp"

namespace placement {
namespace {

// Refuses nodes that a bound volume does not reach, and those where a claim that is not bound can
// neither match a volume nor have one provisioned.
class VolumeBinding final : public VolumeFilter {
 public:
  void Filter(const NodeCycle& cycle, const NodeBlock& nodes, Selection& selection) const override {
    Judge(cycle, nodes, selection.offered(), nullptr,
          [&](const RowMask& rows, const Reason& reason) { selection.Drop(rows, reason); });
  }

  bool CountCopies(const NodeCycle& cycle, const NodeBlock& nodes, Copies& copies) const override {
    const bool counts = copies.enough() > 1 && cycle.state.Get<State>().is_rationed;
    RowValues most;  // NOLINT(*-member-init): filled if it is used.
    if (counts) most.fill(INT32_MAX);
    Judge(cycle, nodes, copies.rows(), counts ? &most : nullptr,
          [&](const RowMask& rows, const Reason& reason) {
            if (!rows.empty()) copies.Lower(rows, {}, reason);
          });
    if (counts)
      copies.Lower(copies.rows(), most,
                   cycle.state.Get<State>().has_pools ? kNoStorage : kNoVolume);
    return true;
  }

 private:
  static constexpr Reason kNoVolume{"node(s) didn't find available ", "persistent volumes to bind",
                                    false};
  static constexpr Reason kNoStorage{"node(s) did not have enough ", "free storage", false};

  struct State {
    const StorageSupply* supply;
    std::string refusal;
    std::vector<NodeMatcher> settled;
    std::vector<StorageSupply::Want> wants;
    bool is_rationed = false;
    bool has_pools = false;
  };

  std::optional<Reach> Prepare(NodeCycle& cycle, const Next& next) const override {
    State state{&next.ledger->supply()};
    if (const Limit& refusal = next.volumes.findings.refusal; !refusal.cause.empty())
      state.refusal = fmt::format("{}: {}", refusal.cause, refusal.detail);
    bool is_local = true;
    for (const auto& [claim, plan] : next.volumes.entries) {
      if (claim.volume != nullptr) {
        state.settled.emplace_back(Labels(), claim.volume->node_affinity, cycle.interner);
      } else if (plan != nullptr) {
        state.settled.emplace_back(plan->topology, std::nullopt, cycle.interner);
      } else {
        const auto& want = state.wants.emplace_back(state.supply->Prepare(claim, next.catalog));
        if (want.is_met_anywhere) {
          state.wants.pop_back();
          continue;
        }
        for (const TopologyIndex* index : {want.volumes, want.pools})
          is_local = is_local && (index == nullptr || index->IsNodeLocal(cycle.cluster));
        state.has_pools = state.has_pools || want.pools != nullptr;
        state.is_rationed =
            state.has_pools || state.is_rationed || want.volumes != nullptr || !want.others.empty();
      }
      is_local = is_local && plan == nullptr;
    }
    // A volume that is propagated too, or promised to a replica, is in no index.
    is_local = is_local && next.catalog.claims().propagated == nullptr &&
               next.catalog.claims().set_name.empty();
    cycle.state.Put(std::move(state));
    return is_local ? Reach::kNode : Reach::kCluster;
  }

  static void Judge(const NodeCycle& cycle, const NodeBlock& nodes, const RowMask& rows,
                    RowValues* most, const auto& refuse) {
    const auto& state = cycle.state.Get<State>();
    if (!state.refusal.empty()) return refuse(rows, Reason{state.refusal, "", false});
    RowMask reached = rows;
    for (const NodeMatcher& each : state.settled) reached = each.Select(nodes, reached);
    refuse(rows & ~reached,
           Reason{"node(s) didn't match ", "PersistentVolume's node affinity", false});
    if (state.wants.empty()) return;
    const StorageSupply::Service service = state.supply->Serve(state.wants, nodes, rows, most);
    refuse(service.no_volume, kNoVolume);
    refuse(service.no_storage, kNoStorage);
  }
};

}  // namespace

void RegisterVolumeBinding(Registry& registry) {
  registry.node["VolumeBinding"] = FactoryOf<VolumeBinding>();
}

}  // namespace placement
