#include <fmt/format.h>

#include <algorithm>
#include <boost/container/small_vector.hpp>
#include <string>
#include <utility>

#include "placement/model/request.hpp"
#include "src/core/model/checks.hpp"

namespace placement {
namespace {

using checks::AtMost;
using checks::Each;
using checks::InRange;
using checks::kMaxEntries;
using checks::kMaxNames;
using checks::kMaxReplicas;
using checks::kMaxRules;

// As Each, and every item needs a name of its own, which is its field `key`.
template <typename Item, typename Check>
Status EachNamed(std::string_view field, std::string_view key, const std::vector<Item>& items,
                 const Check& check, std::size_t most = kMaxRules) {
  boost::container::small_vector<std::pair<std::string_view, std::size_t>, 32> names;
  const auto check_named = [&](const Item& item) {
    PLACEMENT_RETURN_IF_ERROR(checks::Named(key, item.name));
    names.emplace_back(item.name, names.size());
    return check(item);
  };
  PLACEMENT_RETURN_IF_ERROR(Each(field, items, check_named, most));
  std::sort(names.begin(), names.end());
  for (std::size_t i = 1; i < names.size(); ++i) {
    const auto& [name, index] = names[i];
    if (name != names[i - 1].first) continue;
    const std::string problem =
        fmt::format("{:?} is used twice; each entry needs its own name", name);
    return checks::At(field, index, Status::Invalid(std::string(key), problem));
  }
  return {};
}

Status CheckField(const Requirement& field) {
  if (field.key != "provider" && field.key != "region" && field.key != "zone") {
    return Status::Invalid(
        "key",
        fmt::format("{:?} is not a cluster field; write provider, region or zone", field.key));
  }
  if (field.op == Operator::kIn || field.op == Operator::kNotIn) {
    return AtMost("values", field.values, kMaxNames);
  }
  return Status::Invalid("operator", "a field is matched by In or NotIn");
}

Status CheckAffinity(const ClusterAffinity& affinity) {
  PLACEMENT_RETURN_IF_ERROR(AtMost("clusterNames", affinity.cluster_names, kMaxNames));
  PLACEMENT_RETURN_IF_ERROR(AtMost("exclude", affinity.exclude, kMaxNames));
  PLACEMENT_RETURN_IF_ERROR(checks::Selector(affinity.label_selector).Under("labelSelector"));
  return Each("fieldSelector.matchExpressions", affinity.field_selector, CheckField);
}

Status CheckGroups(const Placement& placement) {
  const std::vector<AffinityGroup>& groups = placement.cluster_affinities;
  if (placement.cluster_affinity && !groups.empty()) {
    return Status::Invalid("clusterAffinities",
                           "cannot be combined with clusterAffinity; keep one");
  }
  const bool by_room =
      placement.division == Division::kDynamicWeight || placement.division == Division::kAggregated;
  return EachNamed("clusterAffinities", "affinityName", groups, [&](const AffinityGroup& group) {
    PLACEMENT_RETURN_IF_ERROR(CheckAffinity(group.affinity));
    if (!group.overflow.empty() && !by_room) {
      return Status::Invalid("overflowAffinities",
                             "needs replicas divided by dynamicWeight, or Aggregated");
    }
    return EachNamed("overflowAffinities", "affinityName", group.overflow,
                     [](const NamedAffinity& tier) { return CheckAffinity(tier.affinity); });
  });
}

Status CheckSpread(const Placement& placement) {
  const std::vector<SpreadConstraint>& all = placement.spread_constraints;
  PLACEMENT_RETURN_IF_ERROR(AtMost("spreadConstraints", all, checks::kMaxSpreadConstraints));
  return Each("spreadConstraints", all, [&](const SpreadConstraint& constraint) {
    if (constraint.field == SpreadField::kLabel) {
      PLACEMENT_RETURN_IF_ERROR(checks::Named("spreadByLabel", constraint.label));
    } else if (!constraint.label.empty()) {
      return Status::Invalid("spreadByLabel", "cannot be combined with spreadByField; keep one");
    } else if (std::any_of(all.data(), &constraint, [&](const SpreadConstraint& earlier) {
                 return earlier.field == constraint.field;
               })) {
      return Status::Invalid("spreadByField", "this field is used twice; merge the constraints");
    }
    PLACEMENT_RETURN_IF_ERROR(InRange("minGroups", constraint.min_groups, 0, INT32_MAX));
    PLACEMENT_RETURN_IF_ERROR(InRange("maxGroups", constraint.max_groups, 0, INT32_MAX));
    if (constraint.max_groups > 0 && constraint.max_groups < constraint.min_groups) {
      return Status::Invalid("maxGroups",
                             fmt::format("{} is less than minGroups, {}", constraint.max_groups,
                                         constraint.min_groups));
    }
    if (constraint.max_percent == 0) return Status();
    if (placement.division == Division::kDuplicated) {
      return Status::Invalid("maxPercent", "needs Divided replicas, not Duplicated");
    }
    return InRange("maxPercent", constraint.max_percent, 1, 100);
  });
}

Status CheckLimit(const ReplicaLimit& limit) {
  PLACEMENT_RETURN_IF_ERROR(CheckAffinity(limit.target).Under("targetCluster"));
  PLACEMENT_RETURN_IF_ERROR(InRange("min", limit.min, 0, kMaxReplicas));
  return limit.max ? InRange("max", *limit.max, limit.min, INT32_MAX) : Status();
}

Status CheckWeight(const StaticWeight& rule) {
  PLACEMENT_RETURN_IF_ERROR(InRange("weight", rule.weight, 0, INT32_MAX));
  return CheckAffinity(rule.target).Under("targetCluster");
}

Status CheckTemplate(const PodTemplate& pod) {
  PLACEMENT_RETURN_IF_ERROR(AtMost("metadata.labels", pod.labels, kMaxEntries));
  return Validate(pod.spec).Under("spec");
}

Status CheckComponents(const std::vector<Component>& components) {
  std::int64_t total = 0;
  PLACEMENT_RETURN_IF_ERROR(
      EachNamed("spec.components", "name", components, [&](const Component& each) {
        total += each.replicas;
        PLACEMENT_RETURN_IF_ERROR(InRange("replicas", each.replicas, 0, kMaxReplicas));
        return CheckTemplate(each.pod).Under("template");
      }));
  if (total <= kMaxReplicas) return {};
  return Status::Invalid("spec.components", fmt::format("have {} replicas in all; the most is {}",
                                                        total, kMaxReplicas));
}

Status CheckPrevious(const ClusterReplicas& cluster) {
  return InRange("replicas", cluster.replicas, 0, kMaxReplicas);
}

}  // namespace

Status Validate(const Placement& placement) {
  if (placement.cluster_affinity) {
    PLACEMENT_RETURN_IF_ERROR(CheckAffinity(*placement.cluster_affinity).Under("clusterAffinity"));
  }
  if (placement.by_price && placement.division != Division::kAggregated) {
    return Status::Invalid("replicaScheduling", "a division by price must be Aggregated");
  }
  if (placement.by_score && placement.division != Division::kDynamicWeight)
    return Status::Invalid("replicaScheduling", "a division by score must have a dynamic weight");
  PLACEMENT_RETURN_IF_ERROR(CheckGroups(placement));
  PLACEMENT_RETURN_IF_ERROR(CheckSpread(placement));
  PLACEMENT_RETURN_IF_ERROR(AtMost("clusterTolerations", placement.cluster_tolerations, kMaxRules));
  PLACEMENT_RETURN_IF_ERROR(Each("replicaScheduling.weightPreference.staticWeightList",
                                 placement.static_weights, CheckWeight, kMaxEntries));
  if (!placement.replica_limits.empty() && placement.division == Division::kDuplicated) {
    return Status::Invalid("replicaLimits", "needs Divided replicas, not Duplicated");
  }
  return Each("replicaLimits", placement.replica_limits, CheckLimit, kMaxEntries);
}

Status Validate(const Request& request) {
  PLACEMENT_RETURN_IF_ERROR(checks::Named("metadata.name", request.workload.name));
  PLACEMENT_RETURN_IF_ERROR(InRange("spec.replicas", request.replicas, 0, kMaxReplicas));
  PLACEMENT_RETURN_IF_ERROR(
      checks::NotTooLong("metadata.namespace", request.workload.namespace_name));
  PLACEMENT_RETURN_IF_ERROR(AtMost("metadata.labels", request.labels, kMaxEntries));
  if (request.pod) PLACEMENT_RETURN_IF_ERROR(CheckTemplate(*request.pod).Under("spec.template"));
  PLACEMENT_RETURN_IF_ERROR(CheckComponents(request.components));
  if (request.groups) {
    std::int64_t size = 0;
    for (const Component& each : request.components) size += each.replicas;
    if (request.pod || size == 0)
      return Status::Invalid("spec.components",
                             "a group needs components with replicas, in place of a template");
    PLACEMENT_RETURN_IF_ERROR(checks::InRange("the pods of all groups", size * request.replicas, 0,
                                              checks::kMaxReplicas));
  }
  if (request.on_every_node && (request.replicas != 0 || request.components.size() != 1 ||
                                request.components.front().replicas != 0))
    return Status::Invalid(
        "spec.components",
        "a workload that runs on every node must have exactly one component, and no replica count");

  if (request.exclusive && (!request.groups || request.components.front().replicas == 0))
    return Status::Invalid("exclusive", "needs groups whose first component has replicas");
  if (const auto& update = request.rolling_update;
      update && std::min(update->max_surge.value, update->max_unavailable.value) < 0)
    return Status::Invalid("spec.strategy.rollingUpdate", "its amounts must not be negative");
  if (request.selector)
    PLACEMENT_RETURN_IF_ERROR(checks::Selector(*request.selector).Under("spec.selector"));
  if (const std::optional<PodGroup>& group = request.pod_group) {
    PLACEMENT_RETURN_IF_ERROR(checks::Named("podGroup.name", group->name));
    PLACEMENT_RETURN_IF_ERROR(InRange("podGroup.minMember", group->min_member, 1, kMaxReplicas));
    PLACEMENT_RETURN_IF_ERROR(
        InRange("podGroup.scheduleTimeoutSeconds", group->timeout_seconds, 0, INT32_MAX));
  }

  PLACEMENT_RETURN_IF_ERROR(
      EachNamed("spec.clusters", "name", request.previous, CheckPrevious, kMaxNames));
  PLACEMENT_RETURN_IF_ERROR(AtMost("status.aggregatedStatus", request.applied_on, kMaxNames));
  PLACEMENT_RETURN_IF_ERROR(AtMost("spec.gracefulEvictionTasks", request.evicting_from, kMaxNames));
  return Validate(request.placement).Under("spec.placement");
}

}  // namespace placement
