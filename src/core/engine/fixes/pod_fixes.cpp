// The fixes that change the workload's manifest.
#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

#include "cache/node_topology.hpp"
#include "cache/room/node_template.hpp"
#include "placement/detail/tolerations.hpp"
#include "src/core/engine/fixes/fix_search.hpp"
#include "src/core/model/text.hpp"
#include "src/core/model/totals.hpp"

namespace placement {
namespace {

constexpr std::size_t kMostTried = 8;

// Nobody should be told to run on a node that is unwell, or beside the control plane.
bool MayBeTolerated(const Taint& taint) {
  return !detail::IsConditionTaint(taint.key) && taint.key != "CriticalAddonsOnly" &&
         taint.key != "node-role.kubernetes.io/control-plane" &&
         taint.key != "node-role.kubernetes.io/master";
}

// The distinct sets of taints that keep the pods off some node or node group, by their text.
std::map<std::vector<std::string>, std::vector<Taint>> BarringTaints(const FixSearch& search) {
  std::map<std::vector<std::string>, std::vector<Taint>> sets;
  const std::vector<const PodSpec*> pods = search.pods();
  const auto add = [&](const detail::NodeRecord& node) {
    std::vector<std::string> names;
    std::vector<Taint> taints;
    for (const auto& [key, value, effect] : node.taints) {
      const TaintEntry taint{key, value, effect};
      if (std::ranges::any_of(pods, [&](const auto* pod) { return Bars(taint, pod->tolerations); }))
        names.push_back(ToString(taints.emplace_back(Taint{key.text(), value.text(), effect})));
    }
    if (!taints.empty() && std::ranges::all_of(taints, MayBeTolerated))
      sets.try_emplace(std::move(names), std::move(taints));
  };
  for (const Slot slot : search.clusters) {
    const detail::ClusterData& cluster = search.data(slot);
    if (cluster.counts().hard_tainted > 0)
      cluster.ForEachRealNode([&](Slot node) { add(*cluster.row(node).node); });
    for (const auto& group : cluster.groups.OrDefault()) add(group->spec->fresh);
  }
  return sets;
}

// The label's values on the nodes, the commonest first.
std::vector<std::string> CommonValuesOf(const FixSearch& search, const std::string& key) {
  const Symbol symbol = detail::Access::Data(search.fleet).symbols->Intern(key);
  std::map<std::string, std::size_t> counts;
  for (const Slot slot : search.clusters) {
    for (const auto& [value, count] : detail::CountNodesBy(search.data(slot), symbol))
      counts[value] += count;
  }
  std::vector<std::string> values;
  values.reserve(counts.size());
  for (const auto& entry : counts) values.push_back(entry.first);
  std::ranges::stable_sort(values, std::greater<>(),
                           [&](const std::string& value) { return counts[value]; });
  values.resize(std::min(values.size(), kMostTried));
  return values;
}

bool OfferSelector(FixSearch& search, const FixSearch::PodEdit& edit, std::string message) {
  if (!search.FitsWith(edit)) return false;
  search.found.push_back({Fix::Kind::kNodeSelector, std::move(message)});
  return true;
}

// Tries the values that exist, other than `present`.
bool OfferValue(FixSearch& search, const std::string& key, const std::string* present) {
  return std::ranges::any_of(CommonValuesOf(search, key), [&](const std::string& value) {
    if (present != nullptr && value == *present) return false;
    const auto set = [&](PodSpec& pod) {
      if (present == nullptr || pod.node_selector.contains(key)) pod.node_selector[key] = value;
    };
    return OfferSelector(
        search, set,
        present != nullptr
            ? fmt::format("change the nodeSelector {} from {} to {}", key, *present, value)
            : fmt::format("add the nodeSelector {}={}, where all replicas fit", key, value));
  });
}

Quantity RequestOf(const Container& container, const std::string& resource) {
  for (const ResourceList* amounts : {&container.requests, &container.limits}) {
    if (const auto found = amounts->find(resource); found != amounts->end()) return found->second;
  }
  return {};
}

}  // namespace

void FindToleration(FixSearch& search) {
  const auto sets = BarringTaints(search);
  std::vector<const decltype(sets)::value_type*> smallest;
  smallest.reserve(sets.size());
  for (const auto& each : sets) smallest.push_back(&each);
  std::ranges::stable_sort(smallest, {}, [](const auto* each) { return each->first.size(); });
  for (const auto* set : std::span(smallest).first(std::min(smallest.size(), kMostTried))) {
    const auto tolerate = [&](PodSpec& pod) {
      for (const Taint& each : set->second)
        pod.tolerations.push_back({each.key, each.value, false, each.effect});
    };
    if (!search.FitsWith(tolerate)) continue;
    return search.found.push_back(
        {Fix::Kind::kToleration,
         fmt::format("tolerate the taint{} {}", set->first.size() > 1 ? "s" : "",
                     fmt::join(set->first, " and "))});
  }
}

void FindNodeSelector(FixSearch& search) {
  Labels selected;
  std::set<std::string> near;  // The topology keys of the pods' affinity.
  bool has_affinity = false;
  for (const PodSpec* pod : search.pods()) {
    selected.insert(pod->node_selector.begin(), pod->node_selector.end());
    for (const PodAffinityTerm& term : pod->pod_affinity.required) near.insert(term.topology_key);
    has_affinity = has_affinity || pod->required_node_affinity;
  }
  // The member's scheduler puts the first replica on its best node, and the rest must follow.
  for (const std::string& key : near) {
    if (!selected.contains(key) && OfferValue(search, key, nullptr)) return;
  }
  std::size_t tried = 0;
  for (const auto& label : selected) {
    const auto remove = [&](PodSpec& pod) { pod.node_selector.erase(label.first); };
    if (++tried > kMostTried) break;
    if (OfferValue(search, label.first, &label.second) ||
        OfferSelector(search, remove,
                      fmt::format("remove the nodeSelector {}={}", label.first, label.second)))
      return;
  }
  if (has_affinity) {
    OfferSelector(
        search, [](PodSpec& pod) { pod.required_node_affinity.reset(); },
        "remove the required node affinity");
  }
}

void FindSmallerRequests(FixSearch& search) {
  if (!search.request.pod) return;
  std::string resource = search.failure.limited_by;
  for (const std::string_view prefix : {"quota ", "requests."}) {
    if (resource.starts_with(prefix)) resource.erase(0, prefix.size());
  }
  const PodSpec& written = search.request.pod->spec;
  const auto largest = std::ranges::max_element(
      written.containers, {}, [&](const Container& each) { return RequestOf(each, resource); });
  if (largest == written.containers.end()) return;
  const std::int64_t asked = RequestOf(*largest, resource).AmountOf(resource);
  const std::int64_t step = resource == kMemory || resource == kEphemeralStorage ? 1 << 20 : 1;
  const auto index = static_cast<std::size_t>(largest - written.containers.begin());
  const auto fits = [&](std::int64_t steps) {
    return search.FitsWith([&](PodSpec& pod) {
      if (index >= pod.containers.size()) return;
      const Quantity amount = Quantity::Of(resource, steps * step);
      pod.containers[index].requests[resource] = amount;
      // An extended resource's limit must equal its request.
      if (resource.find('/') != std::string::npos) pod.containers[index].limits[resource] = amount;
    });
  };
  // A quarter of what was asked for is another workload, not a fix.
  const auto steps =
      GreatestThatFits(std::max<std::int64_t>(asked / step / 4, 1), (asked - 1) / step, fits);
  if (!steps) return;
  search.found.push_back(
      {Fix::Kind::kRequests,
       fmt::format("lower the {} request{} from {} to {}", resource,
                   written.containers.size() > 1 ? " of the container " + largest->name : "",
                   Quantity::Of(resource, asked).ToString(resource),
                   Quantity::Of(resource, *steps * step).ToString(resource))});
}

void FindFewerReplicas(FixSearch& search) {
  const Request& request = search.request;
  // After an outage, that would only be a way to accept the loss.
  if (IsComponentSet(request) || (request.observed && request.placed_as == nullptr)) return;
  Request fewer = request;
  const auto fits = [&](std::int64_t replicas) {
    fewer.replicas = static_cast<std::int32_t>(replicas);
    return search.test(search.fleet, fewer).has_value();
  };
  const std::int64_t most = request.replicas - std::max<std::int64_t>(search.failure.shortfall, 1);
  const auto count = most > 0 && fits(most) ? most : GreatestThatFits(1, most - 1, fits);
  // Scaling down always succeeds, but mends no rule that is broken.
  if (!count || (search.failure.shortfall == 0 && *count <= SumOf(request.previous))) return;
  search.found.push_back(
      {Fix::Kind::kReplicas,
       fmt::format("run {} in place of {}", Counted(*count, request.groups ? "group" : "replica"),
                   request.replicas)});
}

}  // namespace placement
