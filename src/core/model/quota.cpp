#include "placement/plugin/quota.hpp"

#include <algorithm>

#include <optional>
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

// Nothing unless the key is about claims, as "fast.storageclass.storage.k8s.io/requests.storage"
// is.
std::optional<Quantity> ChargeOfVolumeClaim(std::string_view key, const VolumeClaimSpec& claim) {
  constexpr std::string_view kOfClass = ".storageclass.storage.k8s.io/";
  const std::size_t mark = key.find(kOfClass);
  const std::string_view what = mark == key.npos ? key : key.substr(mark + kOfClass.size());
  if (what != "requests.storage" && what != "persistentvolumeclaims" &&
      key != "count/persistentvolumeclaims")
    return std::nullopt;
  if (mark != key.npos && claim.storage_class != key.substr(0, mark)) return Quantity();
  return what == "requests.storage" ? claim.size : Quantity::FromUnits(1);
}

std::optional<Quantity> ChargeOfClaims(std::string_view key, const PodClaims& claims) {
  constexpr std::string_view kOfDevices = ".deviceclass.resource.k8s.io/devices";
  if (key.ends_with(kOfDevices)) {
    const auto found = claims.device_counts.find(key.substr(0, key.size() - kOfDevices.size()));
    return Quantity::FromUnits(found != claims.device_counts.end() ? found->second : 0);
  }
  if (key == "count/resourceclaims.resource.k8s.io")
    return Quantity::FromUnits(std::ranges::count(claims.devices, "", &PodDeviceClaim::claim_name));
  std::optional<Quantity> sum;
  for (const PodVolume& volume : claims.volumes) {
    if (!volume.claim_template) continue;
    if (const auto charge = ChargeOfVolumeClaim(key, *volume.claim_template))
      sum = sum.value_or(Quantity()) + *charge;
  }
  return sum;
}

}  // namespace

bool QuotaCovers(const ResourceQuota& quota, const PodSpec& spec) {
  return std::ranges::all_of(quota.scopes,
                             [&](const Requirement& scope) { return InScope(scope, spec); });
}

Quantity SharedQuotaCharge(std::string_view key, const PodSpec& spec) {
  Quantity charge;
  for (const VolumeClaimSpec& claim : spec.claims.new_shared)
    charge += ChargeOfVolumeClaim(key, claim).value_or(Quantity());
  for (const PodVolume& volume : spec.claims.volumes) {
    if (!volume.by_ordinal || !volume.claim_template) continue;
    charge = charge - ChargeOfVolumeClaim(key, *volume.claim_template).value_or(Quantity()) *
                          spec.claims.replicas_with_claims;
  }
  return charge;
}

Quantity QuotaCharge(std::string_view key, const PodSpec& spec) {
  constexpr std::string_view kRequests = "requests.";
  constexpr std::string_view kLimits = "limits.";
  if (key == kPods || key == "count/pods") return Quantity::FromUnits(1);
  if (const auto charge = spec.claims.empty() ? std::nullopt : ChargeOfClaims(key, spec.claims))
    return *charge;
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
