#include <fmt/format.h>

#include "placement/model/request.hpp"
#include "src/core/model/checks.hpp"
#include "src/core/model/pod_resources.hpp"

namespace placement {
namespace {

using checks::Amounts;
using checks::AtMost;
using checks::Each;
using checks::InRange;
using checks::kMaxRules;

constexpr std::int32_t kMaxPort = 65'535;
constexpr std::int32_t kMaxSkew = 1'000'000;
static_assert(kMaxSkew * kMaxRules <= INT32_MAX, "the raw score of all constraints has 32 bits");

Status CheckPorts(const Container& container) {
  return Each("ports", container.ports, [](const ContainerPort& port) {
    PLACEMENT_RETURN_IF_ERROR(InRange("containerPort", port.container_port, 0, kMaxPort));
    return InRange("hostPort", port.host_port, 0, kMaxPort);
  });
}

Status CheckResources(const Container& container) {
  PLACEMENT_RETURN_IF_ERROR(Amounts("resources.requests", container.requests));
  return Amounts("resources.limits", container.limits);
}

Status CheckPodLevel(std::string_view field, const ResourceList& list) {
  for (const auto& entry : list) {
    const std::string& name = entry.first;
    if (name != kCpu && name != kMemory && !name.starts_with("hugepages-")) {
      return Status::Invalid(name,
                             "only cpu, memory and huge pages can be set for a whole pod; "
                             "move it to a container")
          .Under(field);
    }
  }
  return {};
}

// Whether all of a pod's amounts together, of whatever resource, are few and small, and none is
// negative. Nearly every pod's are, and then CheckAmounts has nothing to find.
bool IsModest(const PodSpec& spec) {
  std::size_t count = 0;
  Quantity total;
  bool negative = false;
  ForEachResourceList(spec, [&](const ResourceList& list) {
    count += list.size();
    for (const auto& entry : list) {
      total += entry.second;
      negative = negative || entry.second < Quantity{};
    }
  });
  return !negative && count <= kMaxRules && total <= Quantity::FromMillis(INT64_MAX);
}

Status CheckAmounts(const PodSpec& spec) {
  PLACEMENT_RETURN_IF_ERROR(Each("containers", spec.containers, CheckResources));
  PLACEMENT_RETURN_IF_ERROR(Each("initContainers", spec.init_containers, CheckResources));
  PLACEMENT_RETURN_IF_ERROR(Amounts("overhead", spec.overhead));
  PLACEMENT_RETURN_IF_ERROR(Amounts("resources.requests", spec.requests));
  PLACEMENT_RETURN_IF_ERROR(Amounts("resources.limits", spec.limits));
  const auto names = ResourceNames(spec);
  if (names.size() > kMaxRules) {
    return Status::Invalid(
        "containers", fmt::format("name {} resources; the most is {}", names.size(), kMaxRules));
  }
  for (const std::string_view name : names) {
    if (checks::Amount(name, EffectiveRequest(spec, name)).ok()) continue;
    return Status::Invalid("containers",
                           fmt::format("their requests for {:?} add up to more than {}{}", name,
                                       INT64_MAX, name == kCpu ? "m" : ""));
  }
  return {};
}

Status CheckTerm(const PodAffinityTerm& term) {
  PLACEMENT_RETURN_IF_ERROR(checks::Named("topologyKey", term.topology_key));
  PLACEMENT_RETURN_IF_ERROR(AtMost("namespaces", term.namespaces, checks::kMaxNames));
  PLACEMENT_RETURN_IF_ERROR(AtMost("matchLabelKeys", term.match_label_keys, kMaxRules));
  PLACEMENT_RETURN_IF_ERROR(AtMost("mismatchLabelKeys", term.mismatch_label_keys, kMaxRules));
  if (term.selector) {
    PLACEMENT_RETURN_IF_ERROR(checks::Selector(*term.selector).Under("labelSelector"));
  }
  if (!term.namespace_selector) return {};
  return checks::Selector(*term.namespace_selector).Under("namespaceSelector");
}

Status CheckPodAffinity(const PodAffinity& affinity) {
  PLACEMENT_RETURN_IF_ERROR(
      Each("requiredDuringSchedulingIgnoredDuringExecution", affinity.required, CheckTerm));
  return Each("preferredDuringSchedulingIgnoredDuringExecution", affinity.preferred,
              [](const PodAffinityTerm& term) {
                PLACEMENT_RETURN_IF_ERROR(InRange("weight", term.weight, 1, 100));
                return CheckTerm(term).Under("podAffinityTerm");
              });
}

Status CheckNodeAffinity(const PodSpec& spec) {
  if (spec.required_node_affinity) {
    PLACEMENT_RETURN_IF_ERROR(
        Each("requiredDuringSchedulingIgnoredDuringExecution.nodeSelectorTerms",
             *spec.required_node_affinity, checks::Term));
  }
  return Each("preferredDuringSchedulingIgnoredDuringExecution", spec.preferred_node_affinity,
              [](const PreferredNodeTerm& term) {
                PLACEMENT_RETURN_IF_ERROR(InRange("weight", term.weight, 1, 100));
                return checks::Term(term.preference).Under("preference");
              });
}

Status CheckTopologySpread(const TopologySpreadConstraint& constraint) {
  PLACEMENT_RETURN_IF_ERROR(checks::Named("topologyKey", constraint.topology_key));
  PLACEMENT_RETURN_IF_ERROR(InRange("maxSkew", constraint.max_skew, 1, kMaxSkew));
  PLACEMENT_RETURN_IF_ERROR(InRange("minDomains", constraint.min_domains, 1, INT32_MAX));
  PLACEMENT_RETURN_IF_ERROR(AtMost("matchLabelKeys", constraint.match_label_keys, kMaxRules));
  if (!constraint.selector) return {};
  return checks::Selector(*constraint.selector).Under("labelSelector");
}

}  // namespace

Status Validate(const PodSpec& spec) {
  PLACEMENT_RETURN_IF_ERROR(Each("containers", spec.containers, CheckPorts));
  PLACEMENT_RETURN_IF_ERROR(Each("initContainers", spec.init_containers, CheckPorts));
  PLACEMENT_RETURN_IF_ERROR(CheckPodLevel("resources.requests", spec.requests));
  PLACEMENT_RETURN_IF_ERROR(CheckPodLevel("resources.limits", spec.limits));
  if (!IsModest(spec)) PLACEMENT_RETURN_IF_ERROR(CheckAmounts(spec));
  PLACEMENT_RETURN_IF_ERROR(AtMost("nodeSelector", spec.node_selector, kMaxRules));
  PLACEMENT_RETURN_IF_ERROR(AtMost("tolerations", spec.tolerations, kMaxRules));
  PLACEMENT_RETURN_IF_ERROR(AtMost("tolerations", spec.unchecked, kMaxRules));
  PLACEMENT_RETURN_IF_ERROR(AtMost("volumes", spec.claims.volumes, kMaxRules));
  PLACEMENT_RETURN_IF_ERROR(AtMost("volumes", spec.claims.disks, kMaxRules));
  PLACEMENT_RETURN_IF_ERROR(
      AtMost("resourceClaims", spec.claims.devices, checks::kMaxDeviceClaims));
  PLACEMENT_RETURN_IF_ERROR(CheckNodeAffinity(spec).Under("affinity.nodeAffinity"));
  PLACEMENT_RETURN_IF_ERROR(CheckPodAffinity(spec.pod_affinity).Under("affinity.podAffinity"));
  PLACEMENT_RETURN_IF_ERROR(
      CheckPodAffinity(spec.pod_anti_affinity).Under("affinity.podAntiAffinity"));
  return Each("topologySpreadConstraints", spec.topology_spread, CheckTopologySpread);
}

}  // namespace placement
