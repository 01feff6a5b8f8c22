#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "placement/model/fleet.hpp"
#include "placement/model/request.hpp"
#include "src/model/checks.hpp"

namespace placement {
namespace {

using checks::Amounts;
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
  PLACEMENT_RETURN_IF_ERROR(checks::Taints(cluster.taints));
  if (!cluster.summary) return {};
  return CheckSummary(*cluster.summary).Under("status.resourceSummary");
}

Status Validate(const Node& node) {
  PLACEMENT_RETURN_IF_ERROR(CheckNames(node));
  PLACEMENT_RETURN_IF_ERROR(checks::Taints(node.taints));
  PLACEMENT_RETURN_IF_ERROR(Amounts("status.allocatable", node.allocatable));
  return checks::Each("status.images", node.images, [](const NodeImage& image) {
    return checks::InRange("sizeBytes", image.size_bytes, 0, INT64_MAX);
  });
}

Status Validate(const CustomNodeResource& resource) { return CheckNames(resource); }

Status Validate(const Pod& pod) {
  PLACEMENT_RETURN_IF_ERROR(CheckNames(pod));
  PLACEMENT_RETURN_IF_ERROR(Named("metadata.namespace", pod.namespace_name));
  return Validate(pod.spec).Under("spec");
}

Status Validate(const Namespace& space) { return CheckNames(space); }

Status Validate(const PodDisruptionBudget& budget) {
  PLACEMENT_RETURN_IF_ERROR(CheckNames(budget));
  PLACEMENT_RETURN_IF_ERROR(Named("metadata.namespace", budget.namespace_name));
  PLACEMENT_RETURN_IF_ERROR(
      checks::InRange("status.disruptionsAllowed", budget.disruptions_allowed, 0, INT32_MAX));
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
