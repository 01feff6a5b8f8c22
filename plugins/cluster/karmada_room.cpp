#include "builtin.hpp"
#include "cluster/needs.hpp"
#include "cluster/summary_room.hpp"
#include "common/node_matcher.hpp"
#include "placement/detail/tally.hpp"
#include "placement/detail/tolerations.hpp"

namespace placement {
namespace {

// What Karmada sees of one replica, or of one set of components.
struct Requirements {
  std::vector<Symbol> resources;  // Keeps those of `demands` alive.
  std::vector<Demand> demands;
  const PodSpec* spec = nullptr;  // Null for a set, of which only the summary is asked.
  std::optional<NodeMatcher> claim;
  bool uses_models = false;
};

Requirements RequirementsOf(const Cycle& cycle) {
  static const PodSpec kNothing;
  const Request& request = cycle.request();
  const Interner& interner = cycle.fleet().interner();
  if (cycle.is_component_set() && KarmadaCountsSets(request))
    return {.demands = DemandsOfUnit(cycle)};
  Requirements out{.demands = {{interner.pods(), 1}},
                   .spec = request.pod ? &request.pod->spec : &kNothing,
                   .uses_models = request.pod.has_value()};
  out.claim.emplace(*out.spec, interner);
  // Karmada knows neither sidecars nor pod-level resources.
  PodSpec plain{.containers = out.spec->containers,
                .init_containers = out.spec->init_containers,
                .overhead = out.spec->overhead};
  for (Container& init : plain.init_containers) init.sidecar = false;
  for (const auto& [name, quantity] : EffectiveRequests(plain)) {
    if (quantity == Quantity() || name == kPods) continue;
    out.demands.push_back(
        {out.resources.emplace_back(interner.Intern(name)), quantity.AmountOf(name)});
  }
  return out;
}

std::int32_t RoomOnClaimedNodes(const ClusterView& cluster, const Requirements& wanted,
                                Tally* limits = nullptr) {
  const std::span<const Toleration> tolerations = wanted.spec->tolerations;
  std::int64_t room = 0;
  for (std::size_t index = 0; index < cluster.block_count(); ++index) {
    const NodeBlock nodes = cluster.block(index);
    RowMask rows = nodes.present() & ~nodes.upcoming() & ~BarredNodes(nodes, tolerations);
    if (!ToleratesCordon(tolerations)) rows &= ~nodes.unschedulable();
    std::vector<Rejection> log;
    Copies copies(wanted.claim ? wanted.claim->Select(nodes, rows) : rows,
                  limits != nullptr ? &log : nullptr);
    for (const Demand& demand : wanted.demands) {
      copies.Fit(nodes.resource(demand.resource), demand.amount, {"", demand.resource.text()});
    }
    room += copies.Total();
    for (const Rejection& limit : log) limits->Add(limit.subject, limit.rows.count());
  }
  return ToCount(room);
}

// Karmada's estimate: the least of what the summary or the models, and the nodes, allow.
class KarmadaRoom final : public RoomEstimator {
 public:
  void Estimate(Cycle& cycle, std::span<Candidate> candidates) const override {
    const FleetView& fleet = cycle.fleet();
    if (cycle.request().replicas == 0 && cycle.request().components.empty()) {
      EstimateFromSummaries(fleet, {}, candidates);
      for (Candidate& each : candidates) each.room = each.cap = kUnlimited;
      return;
    }
    const Requirements& wanted = cycle.state().Put(RequirementsOf(cycle));
    EstimateFromSummaries(fleet, wanted.demands, candidates);
    if (wanted.uses_models) {
      for (Candidate* each :
           CandidatesWith(fleet, candidates, std::mem_fn(&ClusterBlock::Flags::has_models))) {
        each->room = each->cap = RoomInModels(fleet, each->slot, wanted.demands).room;
        each->basis = Basis::kModels;
      }
    }
    if (wanted.spec == nullptr) return;
    ForEachCluster(cycle,
                   CandidatesWith(fleet, candidates, std::mem_fn(&ClusterBlock::Flags::has_nodes)),
                   [&](Candidate& each) {
                     const std::int32_t room = RoomOnClaimedNodes(fleet.cluster(each.slot), wanted);
                     if (room > each.room) return;
                     each.room = each.cap = room;
                     each.basis = Basis::kNodes;
                   });
  }

  [[nodiscard]] Limit LimitOf(const Cycle& cycle, const Candidate& candidate) const override {
    const auto* wanted = cycle.state().Find<Requirements>();
    if (wanted == nullptr) return {};
    if (candidate.basis == Basis::kModels) {
      return {RoomInModels(cycle.fleet(), candidate.slot, wanted->demands).limited_by.text()};
    }
    if (candidate.basis != Basis::kNodes)
      return SummaryLimit(cycle.fleet(), candidate.slot, wanted->demands);
    Tally limits;
    RoomOnClaimedNodes(cycle.fleet().cluster(candidate.slot), *wanted, &limits);
    const std::vector<Tally::Entry> causes = limits.Sorted();
    return {causes.empty() ? "nodeClaim" : causes.front().first};
  }
};

}  // namespace

void RegisterKarmadaRoom(Registry& registry) {
  registry.cluster["KarmadaRoom"] = FactoryOf<KarmadaRoom>();
}

}  // namespace placement
