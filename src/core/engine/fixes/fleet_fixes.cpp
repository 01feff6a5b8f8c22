// The fixes that leave the workload as it is: other clusters, and more nodes.
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <map>
#include <set>

#include "cache/room/node_groups.hpp"
#include "cache/room/node_template.hpp"
#include "placement/detail/tolerations.hpp"
#include "src/core/engine/fixes/fix_search.hpp"
#include "src/core/engine/pod_sets.hpp"
#include "src/core/model/text.hpp"

namespace placement {
namespace {

// A change to the placement, and its message. "{}" there stands for the clusters that it opens.
struct Loosening {
  std::string message;
  std::function<void(Request&)> apply;
};

std::string SpreadNameOf(const SpreadConstraint& constraint) {
  constexpr std::array kFields = {"cluster", "region", "zone", "provider", "label"};
  return kFields.at(static_cast<std::size_t>(constraint.field));
}

std::vector<Loosening> LooseningsOf(const Request& request, const Failure& failure) {
  const Placement& placement = request.placement;
  if (request.lacks_policy)
    return {{"add a PropagationPolicy that selects it", [](auto& it) { it.lacks_policy = false; }}};
  if (request.observed) {
    return {{"run it in {} too", [](Request& it) {
               it.only_in.clear();
               it.placement.spread_constraints.clear();
             }}};
  }
  std::vector<Loosening> all;
  if (failure.reason == FailureReason::kWouldMoveReplicas)
    all.push_back({"trigger a reschedule", [](Request& it) { it.fresh = true; }});
  if (placement.cluster_affinity || !placement.cluster_affinities.empty()) {
    all.push_back({"let the policy's cluster affinity allow {}", [](Request& it) {
                     it.placement.cluster_affinity.reset();
                     it.placement.cluster_affinities.clear();
                   }});
  }
  all.push_back({"let the policy's clusterTolerations tolerate the taints of {}", [](Request& it) {
                   it.placement.cluster_tolerations.push_back({.any_value = true});
                 }});
  for (std::size_t i = 0; i < placement.spread_constraints.size(); ++i) {
    all.push_back(
        {"remove the spread constraint by " + SpreadNameOf(placement.spread_constraints[i]),
         [i](Request& it) {
           auto& rules = it.placement.spread_constraints;
           rules.erase(rules.begin() + static_cast<std::ptrdiff_t>(i));
         }});
  }
  if (!placement.replica_limits.empty())
    all.push_back({"remove replicaLimits", [](auto& it) { it.placement.replica_limits.clear(); }});
  if (placement.division == Division::kStaticWeight) {
    all.push_back({"divide the replicas by dynamicWeight in place of static weights", [](auto& it) {
                     it.placement.division = Division::kDynamicWeight;
                     it.placement.static_weights.clear();
                   }});
  }
  return all;
}

// Of `used`, the clusters that the search has not found to be allowed.
std::string NameOpened(const FixSearch& search, const std::vector<ClusterDecision>& used) {
  constexpr std::size_t kMostNamed = 3;
  std::set<std::string> names;
  for (const ClusterDecision& each : used) names.insert(each.name);
  std::set<std::string> opened = names;
  for (const Slot slot : search.clusters) opened.erase(search.data(slot).name.text());
  if (!opened.empty()) names = opened;
  const std::size_t more = names.size() - std::min(names.size(), kMostNamed);
  names.erase(std::prev(names.end(), static_cast<std::ptrdiff_t>(more)), names.end());
  return fmt::format("{}{}", fmt::join(names, ", "),
                     more > 0 ? fmt::format(" and {} more", more) : "");
}

// Whether a new node like this one might take the pod. The trial has the last word.
bool MightHold(const detail::NodeRecord& node, const Replica& pod, const Selector& selector) {
  const auto has = [&](const Demand& demand) {
    return std::ranges::any_of(node.allocatable, [&](const PodClass::Amount& each) {
      return each.resource == demand.resource && each.amount >= demand.amount;
    });
  };
  const auto bars = [&](const detail::TaintRecord& taint) {
    return !detail::IsConditionTaint(taint.key.text()) &&
           Bars({taint.key, taint.value, taint.effect}, pod.pod->spec.tolerations);
  };
  return std::ranges::all_of(pod.demands, has) && std::ranges::none_of(node.taints, bars) &&
         selector.Matches(node.labels);
}

// The first node by name of each size and zone that might hold one of the pods, the smallest first.
std::vector<Slot> ModelNodesIn(const detail::ClusterData& cluster, const PodSets& pods,
                               const Interner& interner) {
  constexpr std::size_t kMostOfEachPod = 6;
  const Symbol zone = interner.Intern(kZoneLabel);
  std::vector<Slot> models;
  for (const Replica& pod : pods.as_written()) {
    const PodSpec& spec = pod.pod->spec;
    Selector selector(spec.node_selector, interner);
    if (spec.required_node_affinity && spec.required_node_affinity->size() == 1) {
      for (const Requirement& each : spec.required_node_affinity->front().match_expressions)
        selector.Add(each, interner);
    }
    using Shape = std::tuple<std::size_t, std::int64_t, std::int64_t, std::string_view>;
    std::map<Shape, Slot> shapes;
    cluster.ForEachRealNode([&](Slot slot) {
      const detail::NodeRecord& node = *cluster.row(slot).node;
      if (!MightHold(node, pod, selector)) return;
      const SymbolId value = node.labels.Find(zone);
      const Shape shape(node.allocatable.size(), node.cpu_capacity, node.memory_capacity >> 30U,
                        value ? std::string_view(value.text()) : "");
      Slot& first = shapes.try_emplace(shape, slot).first->second;
      if (node.name.text() < cluster.row(first).node->name.text()) first = slot;
    });
    // The largest may be the only one that holds the pod beside its DaemonSets.
    while (shapes.size() > kMostOfEachPod) shapes.erase(std::prev(shapes.end(), 2));
    for (const auto& entry : shapes) models.push_back(entry.second);
  }
  return models;
}

// Offers the new nodes of the answer on `grown`, if there is one. `describe` words one group's.
bool OfferNodes(FixSearch& search, const Fork& grown, const auto& describe) {
  const auto clusters = search.test(detail::Access::Peek(grown), search.request);
  if (!clusters) return false;
  Fix fix{Fix::Kind::kNodes};
  std::vector<std::string> steps;
  for (const ClusterDecision& cluster : *clusters) {
    for (const ScaleUp& plan : cluster.scale_up) {
      if (plan.nodes > 0) steps.push_back(describe(cluster.name, plan));
      fix.nodes += plan.nodes;
    }
  }
  if (steps.empty()) return false;
  fix.message = fmt::format("{}", fmt::join(steps, ", and "));
  search.found.push_back(std::move(fix));
  return true;
}

}  // namespace

void FindLooserPolicy(FixSearch& search) {
  for (Loosening& each : LooseningsOf(search.request, search.failure)) {
    Request looser = search.request;
    each.apply(looser);
    const auto used = search.test(search.fleet, looser);
    if (!used) continue;
    if (const std::size_t gap = each.message.find("{}"); gap != std::string::npos)
      each.message.replace(gap, 2, NameOpened(search, *used));
    search.found.push_back({Fix::Kind::kPolicy, std::move(each.message)});
  }
}

// First the node groups may grow further, and then each cluster may also have more of its nodes.
void FindNodesToAdd(FixSearch& search) {
  constexpr std::int32_t kMostAdded = 1'000;
  // No group's name has a space.
  constexpr std::string_view kLike = "like ";
  if (!search.pipeline.grows() || search.pods().empty()) return;
  const detail::FleetData& given = detail::Access::Data(search.fleet);
  const auto describe = [&](const std::string& cluster, const ScaleUp& plan) {
    if (plan.node_group.starts_with(kLike))
      return fmt::format("add {} {} to {}", Counted(plan.nodes, "node"), plan.node_group, cluster);
    return fmt::format(
        "let {} in {} grow to {}{}", plan.node_group, cluster, Counted(plan.target_size, "node"),
        plan.hourly_price ? fmt::format(", for {:.2f} an hour", *plan.hourly_price) : "");
  };
  Fork grown(search.fleet);
  detail::FleetData& fleet = detail::Access::Data(grown);
  bool has_groups = false;
  for (const Slot slot : search.clusters) {
    for (std::size_t i = 0; i < search.data(slot).groups.OrDefault().size(); ++i) {
      NodeGroupInfo& group =
          fleet.clusters.Write(slot).groups.Write()[i].Write().spec.Write().object;
      group.max_size = std::min(group.max_size, INT32_MAX - kMostAdded) + kMostAdded;
      group.by_hand = false;
      group.pool.maximums.clear();
      has_groups = true;
    }
  }
  if (has_groups && OfferNodes(search, grown, describe)) return;

  const PodSets pods(search.request, given);
  bool has_models = false;
  for (const Slot slot : search.clusters) {
    const detail::ClusterData& cluster = search.data(slot);
    for (const Slot node : ModelNodesIn(cluster, pods, *given.symbols)) {
      detail::PutGroup(fleet, slot,
                       {.cluster = cluster.name.text(),
                        .name = std::string(kLike) + cluster.row(node).node->name.text(),
                        .max_size = kMostAdded,
                        .fresh = detail::TemplateLike(cluster, node, *given.symbols)});
      has_models = true;
    }
    fleet.clusters.RefreshFlags(slot);
  }
  if (has_models) OfferNodes(search, grown, describe);
}

}  // namespace placement
