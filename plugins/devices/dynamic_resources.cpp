#include <fmt/format.h>

#include "builtin.hpp"
#include "common/normalize.hpp"
#include "devices/fits.hpp"
#include "placement/detail/tolerations.hpp"

namespace placement {
namespace {

// Refuses nodes on which the pod's device claims cannot be allocated, and prefers those that give
// it the earlier alternatives of firstAvailable.
class DynamicResources final : public NodeFilter, public NodeScorer {
 public:
  void ExtendCache(CacheOptions& options) const override { AddDeviceLedger(options); }

  Verdict PreFilter(PodCycle& cycle) const override {
    if (!cycle.replica.pod->spec.claims.has_devices()) return Verdict::kSkip;
    cycle.state.Put(cycle.deadline);
    return Verdict::kRun;
  }

  Verdict PreFilterCluster(NodeCycle& cycle) const override {
    Prepare(cycle);
    return Verdict::kRunCoupled;
  }

  Reach AddReplica(NodeCycle& cycle, Slot /*node*/) const override {
    return Prepare(cycle).reach();
  }

  [[nodiscard]] std::optional<Reach> ReachOf(const NodeCycle& cycle,
                                             const PodClass& pod) const override {
    return pod.claims.empty() ? std::nullopt : std::optional(cycle.state.Get<State>().reach());
  }

  void Filter(const NodeCycle& cycle, const NodeBlock& nodes, Selection& selection) const override {
    Judge(cycle.state.Get<State>(), nodes, selection.offered(),
          [&](const RowMask& rows, const Reason& reason) { selection.Drop(rows, reason); });
  }

  bool CountCopies(const NodeCycle& cycle, const NodeBlock& nodes, Copies& copies) const override {
    const auto& state = cycle.state.Get<State>();
    Judge(state, nodes, copies.rows(), [&](const RowMask& rows, const Reason& reason) {
      if (!rows.empty()) copies.Lower(rows, {}, reason);
    });
    if (copies.enough() <= 1 || !state.refusal.empty()) return true;
    RowValues most = (*CopiesOf(*state.next.known, *state.ledger, cycle.cluster,
                                cycle.state.Get<Deadline>()))[nodes.index()];
    for (std::int32_t& count : most) count = std::min(count, state.next.most_pods);
    copies.Lower(copies.rows(), most, kNoRoom);
    return true;
  }

  bool PreScore(PodCycle& cycle) const override {
    return cycle.replica.pod->spec.claims.has_devices();
  }

  Plan PreScoreCluster(NodeCycle& cycle) const override {
    const auto* state = cycle.state.Find<State>();
    if (state == nullptr || !state->next.known->demand.is_scored) return {.skip = true};
    return {.normalize = true, .coupled = true};
  }

  void Score(const NodeCycle& cycle, const NodeBlock& nodes, const RowMask& rows,
             RowValues& scores) const override {
    const DeviceFits& fits = (*cycle.state.Get<State>().fits)[nodes.index()];
    rows.ForEach([&](std::size_t row) { scores[row] = fits.rows[row].score; });
  }

  void NormalizeScore(const ScoreRange& range, const RowMask& rows,
                      RowValues& scores) const override {
    if (range.most > 0) ScaleScores(range, 0, 1, range.most, rows, scores);
  }

 private:
  static constexpr Reason kNoRoom{"cannot allocate all ", "claims"};

  struct State {
    std::unique_ptr<DeviceLedger> blank;  // For a cluster that has never had a device.
    const DeviceLedger* ledger = nullptr;
    ReplicaDevices next;
    std::string refusal;
    std::vector<NodeMatcher> allocated;
    Cow<ByBlock<DeviceFits>> fits;

    [[nodiscard]] Reach reach() const {
      const bool is_local =
          refusal.empty() && next.allocated.empty() && !ledger->inventory().has_shared_pools();
      return is_local ? Reach::kNode : Reach::kCluster;
    }
  };

  static const State& Prepare(NodeCycle& cycle) {
    // This lets go of the last table, so that it can be brought up to date in place.
    State& state = cycle.state.Put(State{.ledger = cycle.cluster.ledger<DeviceLedger>()});
    if (state.ledger == nullptr)
      state.ledger = (state.blank = std::make_unique<DeviceLedger>(cycle.interner, nullptr)).get();
    state.next =
        state.ledger->NextReplica(cycle.replica.pod_class->namespace_name.text(),
                                  Catalog(cycle.cluster.objects(), cycle.replica.pod->spec.claims));
    state.fits =
        FitsOf(*state.next.known, *state.ledger, cycle.cluster, cycle.state.Get<Deadline>());
    for (const auto& each : state.next.allocated)
      state.allocated.emplace_back(Labels(), each.second->nodes, cycle.interner);
    if (const Limit& refusal = state.next.findings.refusal; !refusal.cause.empty()) {
      state.refusal = fmt::format("{}: {}", refusal.cause, refusal.detail);
    } else if (const std::optional<Slot> node = FindFailure(cycle, *state.fits)) {
      state.refusal = DescribeFailure(*state.next.known, *state.ledger, cycle.cluster, *node);
    }
    return state;
  }

  // A selector that fails on one node fails the pod on all. But kube-scheduler evaluates none on a
  // node that the pod may not use.
  static std::optional<Slot> FindFailure(const NodeCycle& cycle, const ByBlock<DeviceFits>& fits) {
    const PodSpec& pod = cycle.replica.pod->spec;
    std::optional<std::pair<std::string_view, Slot>> first;
    for (std::size_t index = 0; index < cycle.cluster.block_count(); ++index) {
      if (fits[index].failed.empty()) continue;
      const NodeBlock nodes = cycle.cluster.block(index);
      RowMask rows = fits[index].failed & ~BarredNodes(nodes, pod.tolerations);
      if (!ToleratesCordon(pod.tolerations)) rows &= ~nodes.unschedulable();
      NodeMatcher(pod, cycle.interner).Select(nodes, rows).ForEach([&](std::size_t row) {
        if (!first || nodes.name(row) < first->first)
          first.emplace(nodes.name(row), SlotAt(index, row));
      });
    }
    return first ? std::optional(first->second) : std::nullopt;
  }

  static void Judge(const State& state, const NodeBlock& nodes, const RowMask& rows,
                    const auto& refuse) {
    if (!state.refusal.empty()) return refuse(rows, Reason{state.refusal, "", false});
    if (state.next.most_pods == 0)
      return refuse(rows, Reason{"a ResourceClaim serves 256 pods already"});
    RowMask reached = rows;
    for (const NodeMatcher& each : state.allocated) reached = each.Select(nodes, reached);
    refuse(rows & ~reached, Reason{"resourceclaim not available on the node", "", false});
    const DeviceFits& fits = (*state.fits)[nodes.index()];
    refuse(reached & fits.gave_up, Reason{"the search for devices ran out of steps"});
    refuse(reached & ~fits.found & ~fits.gave_up, kNoRoom);
  }
};

}  // namespace

void RegisterDynamicResources(Registry& registry) {
  registry.node["DynamicResources"] = FactoryOf<DynamicResources>();
}

}  // namespace placement
