#include <string>

#include "builtin.hpp"
#include "cluster/summary_room.hpp"
#include "placement/plugin/quota.hpp"

namespace placement {
namespace {

struct QuotaRoom {
  std::int32_t room = kUnlimited;
  std::string_view limited_by;
  const ResourceQuota* demanding = nullptr;  // It refuses the pod for not stating `limited_by`.
  std::string_view unstated;  // A key that pods must state, and that is not known of this one.
};

bool MustBeStated(std::string_view key) {
  return key == kCpu || key == kMemory || key == "requests.cpu" || key == "requests.memory" ||
         key == "limits.cpu" || key == "limits.memory";
}

// Whether every container has the value that a quota on `key` needs in order to count it.
bool States(const PodSpec& pod, std::string_view key) {
  const bool is_limit = key.starts_with("limits.");
  const std::string_view resource = key.substr(key.find('.') + 1);
  const auto states = [&](const Container& each) {
    return each.limits.contains(resource) || (!is_limit && each.requests.contains(resource));
  };
  return !pod.requests.empty() || !pod.limits.empty() ||
         (std::ranges::all_of(pod.containers, states) &&
          std::ranges::all_of(pod.init_containers, states));
}

QuotaRoom RoomUnderQuotas(const Cycle& cycle, Slot cluster) {
  QuotaRoom out;
  const std::string& space = cycle.replicas().front().pod_class->namespace_name.text();
  for (const auto& [quota, used] : cycle.fleet().cluster(cluster).quotas(space)) {
    for (const auto& [key, hard] : quota->hard) {
      Quantity charge;
      Quantity shared;
      for (const Replica& replica : cycle.replicas()) {
        const PodSpec& spec = replica.pod->spec;
        if (!QuotaCovers(*quota, spec)) continue;
        const Quantity each = QuotaCharge(key, spec);
        if (MustBeStated(key) && replica.count > 0 &&
            (spec.containers.empty() || !States(spec, key))) {
          // A binding's requirements and a request without a template say nothing of containers.
          if (!spec.is_summary && !spec.containers.empty()) return {0, key, quota};
          out.unstated = key;
        }
        charge += each * replica.count;
        shared += SharedQuotaCharge(key, spec);
      }
      if (charge == Quantity() && shared == Quantity()) continue;
      const auto spent = used->find(key);
      const Quantity left =
          std::max(spent == used->end() ? hard : hard - spent->second, Quantity()) - shared;
      const std::int32_t room = left < Quantity()      ? 0
                                : charge == Quantity() ? kUnlimited
                                                       : left.FloorDivide(charge);
      if (room < out.room) out = {room, key, nullptr, out.unstated};
    }
  }
  return out;
}

// Whether pods that are placed before this one may open nodes to it.
bool LeansOnOtherPods(const PodSpec& spec) {
  return !spec.pod_affinity.required.empty() ||
         std::ranges::any_of(spec.topology_spread, &TopologySpreadConstraint::hard);
}

// For a set, no more fit than its scarcest component allows. Returns that component.
std::size_t EstimateFromNodes(const Cycle& cycle, Candidate& candidate) {
  std::size_t scarcest = 0;
  candidate.room = candidate.cap = kUnlimited;
  candidate.basis = Basis::kNodes;
  bool follows_others = false;
  for (std::size_t i = 0; i < cycle.replicas().size(); ++i) {
    const std::int32_t count = cycle.replicas()[i].count;
    if (count == 0) continue;
    // Only the trial can tell where such a component fits, once the earlier ones are there.
    if (follows_others && LeansOnOtherPods(cycle.replicas()[i].pod->spec)) continue;
    follows_others = true;
    const Cycle::NodeRoom nodes = cycle.RoomOnNodes(candidate.slot, i, {});
    if (nodes.cap / count < candidate.cap) scarcest = i;
    candidate.room = std::min(candidate.room, ToCount(nodes.room / count));
    candidate.cap = std::min(candidate.cap, ToCount(nodes.cap / count));
  }
  return scarcest;
}

// Each cluster by the best that is known of it: its nodes under every node filter, else its models,
// else its summary. The namespace's quotas cap all three.
class Room final : public RoomEstimator {
 public:
  void Estimate(Cycle& cycle, std::span<Candidate> candidates) const override {
    using Flags = ClusterBlock::Flags;
    const FleetView& fleet = cycle.fleet();
    const std::vector<Candidate*> with_nodes =
        CandidatesWith(fleet, candidates, std::mem_fn(&Flags::has_nodes));
    if (cycle.request().replicas == 0 && !cycle.is_component_set()) {
      EstimateFromSummaries(fleet, {}, candidates);
      for (Candidate& each : candidates) each.room = each.cap = kUnlimited;
      for (Candidate* each : with_nodes) each->basis = Basis::kNodes;
      return;
    }
    if (with_nodes.size() < candidates.size()) EstimateWithoutNodes(cycle, candidates);
    ForEachCluster(cycle, with_nodes, [&](Candidate& each) { EstimateFromNodes(cycle, each); });

    for (Candidate* each : CandidatesWith(fleet, candidates, std::mem_fn(&Flags::has_quotas))) {
      const QuotaRoom quota = RoomUnderQuotas(cycle, each->slot);
      each->room = std::min(each->room, quota.room);
      each->cap = std::min(each->cap, quota.room);
      if (quota.unstated.empty()) continue;
      cycle.NoteUnchecked(each->slot,
                          {.what = "ResourceQuota",
                           .message = "a quota on " + std::string(quota.unstated) +
                                      " needs a value from every container, and the pod's "
                                      "containers are not known; give the workload's manifest"});
    }
    if (!cycle.is_component_set()) return;
    for (Candidate& each : candidates) each.held = each.current() ? 1 : 0;
  }

  [[nodiscard]] std::int32_t Ceiling(const Cycle& cycle,
                                     const Candidate& candidate) const override {
    return cycle.replicas().empty() ? kUnlimited : RoomUnderQuotas(cycle, candidate.slot).room;
  }

  [[nodiscard]] Limit LimitOf(const Cycle& cycle, const Candidate& candidate) const override {
    if (cycle.replicas().empty()) return {};
    const QuotaRoom quota = RoomUnderQuotas(cycle, candidate.slot);
    if (quota.demanding != nullptr)
      return {"ResourceQuota " + quota.demanding->name,
              "every container must state " + std::string(quota.limited_by)};
    if (!quota.limited_by.empty() && quota.room <= candidate.cap)
      return {"quota " + std::string(quota.limited_by)};
    if (candidate.basis == Basis::kNodes) {
      Candidate copy = candidate;
      return cycle.LimitOnNodes(candidate.slot,
                                cycle.replicas().size() > 1 ? EstimateFromNodes(cycle, copy) : 0);
    }
    if (candidate.basis == Basis::kModels && candidate.cap <= candidate.room) {
      return {RoomInModels(cycle.fleet(), candidate.slot, DemandsOfUnit(cycle)).limited_by.text()};
    }
    return SummaryLimit(cycle.fleet(), candidate.slot, DemandsOfUnit(cycle));
  }

 private:
  static void EstimateWithoutNodes(const Cycle& cycle, std::span<Candidate> candidates) {
    using Flags = ClusterBlock::Flags;
    const FleetView& fleet = cycle.fleet();
    const std::vector<Demand> demands = DemandsOfUnit(cycle);
    EstimateFromSummaries(fleet, demands, candidates);
    if (!cycle.is_component_set() && cycle.request().pod) {
      for (Candidate* each : CandidatesWith(fleet, candidates, [](const Flags& flags) {
             return flags.has_models & ~flags.has_nodes;
           })) {
        const ModelRoom models = RoomInModels(fleet, each->slot, demands);
        if (!models.names_all) continue;
        // A grade is the least that its nodes have free, so the summary's room may be there too.
        each->room = models.room;
        each->cap = std::max(each->cap, models.room);
        each->basis = Basis::kModels;
      }
    }
    // These two divisions do not go by room, so a cluster of which nothing is known may take a
    // share.
    const Division division = cycle.request().placement.division;
    if (division != Division::kDuplicated && division != Division::kStaticWeight) return;
    for (Candidate* each : CandidatesWith(fleet, candidates, [](const Flags& flags) {
           return flags.present & ~flags.has_summary;
         })) {
      each->cap = kUnlimited;
    }
  }
};

}  // namespace

void RegisterRoom(Registry& registry) { registry.cluster["Room"] = FactoryOf<Room>(); }

}  // namespace placement
