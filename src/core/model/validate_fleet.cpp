#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "placement/model/fleet.hpp"
#include "placement/model/node_group.hpp"
#include "placement/model/request.hpp"
#include "src/core/model/checks.hpp"

namespace placement {
namespace {

using checks::Amounts;
using checks::AtMost;
using checks::kMaxEntries;
using checks::Named;

template <typename Member>
Status CheckNames(const Member& member) {
  PLACEMENT_RETURN_IF_ERROR(Named("metadata.name", member.name));
  return Named("cluster", member.cluster);
}

Status CheckSummary(const ResourceSummary& summary) {
  PLACEMENT_RETURN_IF_ERROR(Amounts("allocatable", summary.allocatable));
  PLACEMENT_RETURN_IF_ERROR(Amounts("allocated", summary.allocated));
  PLACEMENT_RETURN_IF_ERROR(Amounts("allocating", summary.allocating));
  return checks::Each("allocatableModelings", summary.grades, [](const ResourceGrade& grade) {
    PLACEMENT_RETURN_IF_ERROR(checks::InRange("count", grade.count, 0, INT32_MAX));
    return Amounts("min", grade.least);
  });
}

Status CheckImage(const NodeImage& image) {
  return checks::InRange("sizeBytes", image.size_bytes, 0, INT64_MAX);
}

Status CheckScope(const Requirement& scope) {
  static constexpr std::array<std::string_view, 7> kScopes = {
      "Terminating",          "NotTerminating", "BestEffort",
      "NotBestEffort",        "PriorityClass",  "CrossNamespacePodAffinity",
      "VolumeAttributesClass"};
  if (std::ranges::find(kScopes, scope.key) != kScopes.end()) return {};
  return Status::Invalid("scopeName", fmt::format("{:?} is not a quota scope; write one of {}",
                                                  scope.key, fmt::join(kScopes, ", ")));
}

}  // namespace

Status Validate(const Cluster& cluster) {
  PLACEMENT_RETURN_IF_ERROR(Named("metadata.name", cluster.name));
  PLACEMENT_RETURN_IF_ERROR(AtMost("metadata.labels", cluster.labels, kMaxEntries));
  PLACEMENT_RETURN_IF_ERROR(AtMost("spec.zones", cluster.zones, checks::kMaxRules));
  PLACEMENT_RETURN_IF_ERROR(AtMost("status.apiEnablements", cluster.apis, checks::kMaxNames));
  PLACEMENT_RETURN_IF_ERROR(checks::Taints(cluster.taints));
  if (!cluster.summary) return {};
  return CheckSummary(*cluster.summary).Under("status.resourceSummary");
}

Status Validate(const Node& node) {
  PLACEMENT_RETURN_IF_ERROR(CheckNames(node));
  PLACEMENT_RETURN_IF_ERROR(AtMost("metadata.labels", node.labels, kMaxEntries));
  PLACEMENT_RETURN_IF_ERROR(checks::Taints(node.taints));
  PLACEMENT_RETURN_IF_ERROR(Amounts("status.allocatable", node.allocatable));
  PLACEMENT_RETURN_IF_ERROR(Amounts("status.capacity", node.capacity));
  return checks::Each("status.images", node.images, CheckImage, kMaxEntries);
}

Status Validate(const NodeGroupInfo& group) {
  PLACEMENT_RETURN_IF_ERROR(CheckNames(group));
  PLACEMENT_RETURN_IF_ERROR(checks::InRange("spec.minSize", group.min_size, 0, INT32_MAX));
  PLACEMENT_RETURN_IF_ERROR(
      checks::InRange("spec.maxSize", group.max_size, group.min_size, INT32_MAX));
  PLACEMENT_RETURN_IF_ERROR(
      checks::InRange("spec.targetSize", group.target_size, 0, checks::kMaxGroupNodes));
  if (group.hourly_price && !(*group.hourly_price >= 0 && *group.hourly_price < 1e15)) {
    return Status::Invalid("spec.hourlyPrice", "must be a number, 0 or more");
  }
  Node node = group.fresh.node;
  node.cluster = group.cluster;
  node.name = group.name;
  PLACEMENT_RETURN_IF_ERROR(Validate(node).Under("spec.template"));
  return checks::Each("spec.pods", group.fresh.pods,
                      [](const PodTemplate& pod) { return Validate(pod.spec).Under("spec"); });
}

Status Validate(const ScalingInfo& scaling) {
  PLACEMENT_RETURN_IF_ERROR(Named("cluster", scaling.cluster));
  for (const auto& [name, most] : scaling.maximums) {
    PLACEMENT_RETURN_IF_ERROR(checks::InRange(name, most, 0, INT64_MAX).Under("spec.maximums"));
  }
  const ScalingInfo::PodRates rates = scaling.pod_rates.value_or(ScalingInfo::PodRates());
  for (const double rate : {rates.base, rates.per_core, rates.per_gibibyte, rates.per_gpu}) {
    if (!(std::abs(rate) < 1e15)) return Status::Invalid("spec.podRates", "must be numbers");
  }
  return {};
}

Status Validate(const CustomNodeResource& resource) { return CheckNames(resource); }

Status Validate(const Pod& pod) {
  PLACEMENT_RETURN_IF_ERROR(CheckNames(pod));
  PLACEMENT_RETURN_IF_ERROR(Named("metadata.namespace", pod.namespace_name));
  PLACEMENT_RETURN_IF_ERROR(AtMost("metadata.labels", pod.labels, kMaxEntries));
  return Validate(pod.spec).Under("spec");
}

Status Validate(const Namespace& space) {
  PLACEMENT_RETURN_IF_ERROR(CheckNames(space));
  return AtMost("metadata.labels", space.labels, kMaxEntries);
}

Status Validate(const PodDisruptionBudget& budget) {
  PLACEMENT_RETURN_IF_ERROR(CheckNames(budget));
  PLACEMENT_RETURN_IF_ERROR(Named("metadata.namespace", budget.namespace_name));
  PLACEMENT_RETURN_IF_ERROR(
      checks::InRange("status.disruptionsAllowed", budget.disruptions_allowed, 0, INT32_MAX));
  PLACEMENT_RETURN_IF_ERROR(
      AtMost("status.disruptedPods", budget.disrupted_pods, checks::kMaxNames));
  return checks::Selector(budget.selector).Under("spec.selector");
}

Status Validate(const ResourceQuota& quota) {
  PLACEMENT_RETURN_IF_ERROR(CheckNames(quota));
  PLACEMENT_RETURN_IF_ERROR(Named("metadata.namespace", quota.namespace_name));
  PLACEMENT_RETURN_IF_ERROR(Amounts("spec.hard", quota.hard));
  PLACEMENT_RETURN_IF_ERROR(Amounts("status.used", quota.used));
  return checks::Each("spec.scopeSelector.matchExpressions", quota.scopes, CheckScope);
}

}  // namespace placement
