#include "src/core/model/pod_resources.hpp"

#include <algorithm>
#include <optional>
#include <tuple>

namespace placement {
namespace {

std::optional<Quantity> Lookup(const ResourceList& list, std::string_view resource) {
  const auto found = list.find(resource);
  if (found == list.end()) return std::nullopt;
  return found->second;
}

std::optional<Quantity> RequestOf(const Container& container, std::string_view resource) {
  const std::optional<Quantity> request = Lookup(container.requests, resource);
  return request ? request : Lookup(container.limits, resource);
}

// The most that the containers hold at any one moment.
template <typename AmountOf>
Quantity Peak(const PodSpec& spec, const AmountOf& amount_of) {
  Quantity running;
  Quantity startup;
  for (const Container& init : spec.init_containers) {
    const Quantity amount = amount_of(init);
    startup = std::max(startup, running + amount);
    if (init.sidecar) running += amount;
  }
  for (const Container& container : spec.containers) running += amount_of(container);
  return std::max(running, startup);
}

template <typename Predicate>
bool AnyContainer(const PodSpec& spec, const Predicate& predicate) {
  return std::ranges::any_of(spec.containers, predicate) ||
         std::ranges::any_of(spec.init_containers, predicate);
}

// The pod-level request as the API server defaults it: given only a pod-level limit, it is what
// the containers ask for or, if they are silent, that limit. Huge pages always take the limit.
std::optional<Quantity> PodLevelRequest(const PodSpec& spec, std::string_view resource) {
  if (const std::optional<Quantity> request = Lookup(spec.requests, resource)) return request;
  const std::optional<Quantity> limit = Lookup(spec.limits, resource);
  if (!limit || resource.starts_with("hugepages-")) return limit;
  if (!AnyContainer(spec, [&](const Container& c) { return RequestOf(c, resource).has_value(); })) {
    return limit;
  }
  return Peak(spec,
              [&](const Container& c) { return RequestOf(c, resource).value_or(Quantity{}); });
}

}  // namespace

boost::container::small_vector<std::string_view, 6> ResourceNames(const PodSpec& spec) {
  boost::container::small_vector<std::string_view, 6> names;
  ForEachResourceList(spec, [&](const ResourceList& list) {
    for (const auto& entry : list) names.emplace_back(entry.first);
  });
  std::sort(names.begin(), names.end());
  names.erase(std::unique(names.begin(), names.end()), names.end());
  return names;
}

Quantity EffectiveRequest(const PodSpec& spec, std::string_view resource, Quantity padding) {
  const Quantity overhead = Lookup(spec.overhead, resource).value_or(Quantity{});
  if (const std::optional<Quantity> whole = PodLevelRequest(spec, resource))
    return *whole + overhead;
  return overhead +
         Peak(spec, [&](const Container& c) { return RequestOf(c, resource).value_or(padding); });
}

ResourceList EffectiveRequests(const PodSpec& spec) {
  ResourceList requests;
  for (const std::string_view name : ResourceNames(spec)) {
    requests.emplace(name, EffectiveRequest(spec, name));
  }
  return requests;
}

ResourceList EffectiveLimits(const PodSpec& spec) {
  ResourceList limits;
  for (const std::string_view name : ResourceNames(spec)) {
    const Quantity limit = Lookup(spec.limits, name).value_or(Peak(spec, [&](const Container& c) {
      return Lookup(c.limits, name).value_or(Quantity{});
    }));
    // Overhead does not turn an unlimited pod into a limited one.
    if (limit > Quantity{}) {
      limits.emplace(name, limit + Lookup(spec.overhead, name).value_or(Quantity{}));
    }
  }
  return limits;
}

Labels SharedLabelsOf(Labels labels) {
  std::erase_if(labels, [](const auto& label) {
    return label.first == "statefulset.kubernetes.io/pod-name" ||
           label.first == "apps.kubernetes.io/pod-index" ||
           label.first == "batch.kubernetes.io/job-completion-index";
  });
  return labels;
}

bool AreAlike(const PodSpec& a, const PodSpec& b) {
  const auto rules = [](const PodSpec& it) {
    return std::tie(it.containers, it.init_containers, it.overhead, it.requests, it.limits,
                    it.host_network, it.node_selector, it.required_node_affinity,
                    it.preferred_node_affinity, it.tolerations, it.pod_affinity,
                    it.pod_anti_affinity, it.topology_spread, it.priority, it.priority_class_name,
                    it.may_preempt, it.has_deadline, it.unchecked, it.runtime_class_name,
                    it.claims.volumes, it.claims.disks, it.claims.devices);
  };
  return rules(a) == rules(b) &&
         (a.security == b.security || (a.security && b.security && *a.security == *b.security)) &&
         std::ranges::equal(a.missing_facts, b.missing_facts, {}, &Unchecked::message,
                            &Unchecked::message);
}

std::size_t ImageHashOf(const PodSpec& spec) {
  if (spec.containers.empty() || spec.containers.front().image.empty()) return 0;
  const std::string_view image = spec.containers.front().image;
  return std::hash<std::string_view>()(image.substr(image.rfind('/') + 1));
}

QosClass QosClassOf(const PodSpec& spec) {
  bool asks = false;
  bool guaranteed = true;
  const auto weigh = [&](std::optional<Quantity> request, std::optional<Quantity> limit) {
    asks = asks || request > Quantity{} || limit > Quantity{};
    guaranteed = guaranteed && limit > Quantity{} && request == limit;
  };
  for (const std::string_view resource : {kCpu, kMemory}) {
    if (!spec.requests.empty() || !spec.limits.empty()) {
      weigh(PodLevelRequest(spec, resource), Lookup(spec.limits, resource));
      continue;
    }
    for (const auto* containers : {&spec.containers, &spec.init_containers}) {
      for (const Container& c : *containers)
        weigh(RequestOf(c, resource), Lookup(c.limits, resource));
    }
  }
  if (!asks) return QosClass::kBestEffort;
  return guaranteed ? QosClass::kGuaranteed : QosClass::kBurstable;
}

}  // namespace placement
