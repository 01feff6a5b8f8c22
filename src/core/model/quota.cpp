#include "placement/plugin/quota.hpp"

#include <algorithm>

#include "src/core/model/pod_resources.hpp"
#include "src/core/model/selector.hpp"

namespace placement {
namespace {

bool CrossesNamespaces(const PodSpec& spec) {
  const auto crosses = [](const PodAffinityTerm& term) {
    return !term.namespaces.empty() || term.namespace_selector.has_value();
  };
  return std::ranges::any_of(spec.pod_affinity.required, crosses) ||
         std::ranges::any_of(spec.pod_affinity.preferred, crosses) ||
         std::ranges::any_of(spec.pod_anti_affinity.required, crosses) ||
         std::ranges::any_of(spec.pod_anti_affinity.preferred, crosses);
}

bool InScope(const Requirement& scope, const PodSpec& spec) {
  if (scope.key == "PriorityClass") {
    if (spec.priority_class_name.empty()) return Holds(scope, std::nullopt);
    return Holds(scope, spec.priority_class_name);
  }
  if (scope.key == "Terminating") return spec.has_deadline;
  if (scope.key == "NotTerminating") return !spec.has_deadline;
  if (scope.key == "BestEffort") return QosClassOf(spec) == QosClass::kBestEffort;
  if (scope.key == "NotBestEffort") return QosClassOf(spec) != QosClass::kBestEffort;
  return scope.key == "CrossNamespacePodAffinity" && CrossesNamespaces(spec);
}

}  // namespace

bool QuotaCovers(const ResourceQuota& quota, const PodSpec& spec) {
  return std::ranges::all_of(quota.scopes,
                             [&](const Requirement& scope) { return InScope(scope, spec); });
}

Quantity QuotaCharge(std::string_view key, const PodSpec& spec) {
  constexpr std::string_view kRequests = "requests.";
  constexpr std::string_view kLimits = "limits.";
  if (key == kPods || key == "count/pods") return Quantity::FromUnits(1);
  if (key.starts_with(kRequests)) return EffectiveRequest(spec, key.substr(kRequests.size()));
  if (key.starts_with(kLimits)) {
    const ResourceList limits = EffectiveLimits(spec);
    const auto found = limits.find(key.substr(kLimits.size()));
    return found == limits.end() ? Quantity{} : found->second;
  }
  if (key == kCpu || key == kMemory || key == kEphemeralStorage || key.starts_with("hugepages-")) {
    return EffectiveRequest(spec, key);
  }
  return {};
}

}  // namespace placement
