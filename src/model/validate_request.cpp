#include <fmt/format.h>

#include <algorithm>
#include <boost/container/flat_set.hpp>
#include <boost/container/small_vector.hpp>
#include <string>
#include <utility>

#include "placement/model/request.hpp"
#include "src/model/checks.hpp"

namespace placement {
namespace {

using checks::Each;
using checks::InRange;
using checks::kMaxReplicas;

constexpr std::size_t kMaxSpreadConstraints = 16;
constexpr std::size_t kMaxGroups = 1'000;  // Of affinities, overflow tiers and components.

// Refuses the second use of a name.
class UniqueNames {
 public:
  Status Add(std::string_view field, std::string_view name) {
    PLACEMENT_RETURN_IF_ERROR(checks::Named(field, name));
    if (names_.insert(name).second) return {};
    return Status::Invalid(std::string(field),
                           fmt::format("{:?} is used twice; each entry needs its own name", name));
  }

 private:
  boost::container::small_flat_set<std::string_view, 8> names_;
};

Status CheckField(const Requirement& field) {
  if (field.key != "provider" && field.key != "region" && field.key != "zone") {
    return Status::Invalid(
        "key",
        fmt::format("{:?} is not a cluster field; write provider, region or zone", field.key));
  }
  if (field.op == Operator::kIn || field.op == Operator::kNotIn) return {};
  return Status::Invalid("operator", "a field is matched by In or NotIn");
}

Status CheckAffinity(const ClusterAffinity& affinity) {
  PLACEMENT_RETURN_IF_ERROR(checks::Selector(affinity.label_selector).Under("labelSelector"));
  return Each("fieldSelector.matchExpressions", affinity.field_selector, CheckField);
}

Status CheckGroups(const Placement& placement) {
  const std::vector<AffinityGroup>& groups = placement.cluster_affinities;
  if (placement.cluster_affinity && !groups.empty()) {
    return Status::Invalid("clusterAffinities",
                           "cannot be combined with clusterAffinity; keep one");
  }
  PLACEMENT_RETURN_IF_ERROR(checks::AtMost("clusterAffinities", groups.size(), kMaxGroups));
  const bool by_room =
      placement.division == Division::kDynamicWeight || placement.division == Division::kAggregated;
  UniqueNames names;
  return Each("clusterAffinities", groups, [&](const AffinityGroup& group) {
    PLACEMENT_RETURN_IF_ERROR(names.Add("affinityName", group.name));
    PLACEMENT_RETURN_IF_ERROR(CheckAffinity(group.affinity));
    if (!group.overflow.empty() && !by_room) {
      return Status::Invalid("overflowAffinities",
                             "needs replicas divided by dynamicWeight, or Aggregated");
    }
    PLACEMENT_RETURN_IF_ERROR(
        checks::AtMost("overflowAffinities", group.overflow.size(), kMaxGroups));
    UniqueNames tier_names;
    return Each("overflowAffinities", group.overflow, [&](const NamedAffinity& tier) {
      PLACEMENT_RETURN_IF_ERROR(tier_names.Add("affinityName", tier.name));
      return CheckAffinity(tier.affinity);
    });
  });
}

Status CheckSpread(const Placement& placement) {
  const std::vector<SpreadConstraint>& all = placement.spread_constraints;
  PLACEMENT_RETURN_IF_ERROR(checks::AtMost("spreadConstraints", all.size(), kMaxSpreadConstraints));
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

}  // namespace

Status Validate(const Placement& placement) {
  if (placement.cluster_affinity) {
    PLACEMENT_RETURN_IF_ERROR(CheckAffinity(*placement.cluster_affinity).Under("clusterAffinity"));
  }
  if (placement.by_price && placement.division != Division::kAggregated) {
    return Status::Invalid("replicaScheduling", "a division by price must be Aggregated");
  }
  PLACEMENT_RETURN_IF_ERROR(CheckGroups(placement));
  PLACEMENT_RETURN_IF_ERROR(CheckSpread(placement));
  PLACEMENT_RETURN_IF_ERROR(checks::AtMost(
      "clusterTolerations", placement.cluster_tolerations.size(), checks::kMaxRules));
  PLACEMENT_RETURN_IF_ERROR(Each("replicaScheduling.weightPreference.staticWeightList",
                                 placement.static_weights, [](const StaticWeight& rule) {
                                   PLACEMENT_RETURN_IF_ERROR(
                                       InRange("weight", rule.weight, 0, INT32_MAX));
                                   return CheckAffinity(rule.target).Under("targetCluster");
                                 }));
  if (!placement.replica_limits.empty() && placement.division == Division::kDuplicated) {
    return Status::Invalid("replicaLimits", "needs Divided replicas, not Duplicated");
  }
  return Each("replicaLimits", placement.replica_limits, CheckLimit);
}

Status Validate(const Request& request) {
  PLACEMENT_RETURN_IF_ERROR(checks::Named("metadata.name", request.workload.name));
  PLACEMENT_RETURN_IF_ERROR(InRange("spec.replicas", request.replicas, 0, kMaxReplicas));
  if (request.pod)
    PLACEMENT_RETURN_IF_ERROR(Validate(request.pod->spec).Under("spec.template.spec"));

  PLACEMENT_RETURN_IF_ERROR(
      checks::AtMost("spec.components", request.components.size(), kMaxGroups));
  UniqueNames components;
  PLACEMENT_RETURN_IF_ERROR(Each("spec.components", request.components, [&](const Component& each) {
    PLACEMENT_RETURN_IF_ERROR(components.Add("name", each.name));
    PLACEMENT_RETURN_IF_ERROR(InRange("replicas", each.replicas, 0, kMaxReplicas));
    return Validate(each.pod.spec).Under("template.spec");
  }));

  if (request.selector)
    PLACEMENT_RETURN_IF_ERROR(checks::Selector(*request.selector).Under("spec.selector"));
  if (const std::optional<PodGroup>& group = request.pod_group) {
    PLACEMENT_RETURN_IF_ERROR(checks::Named("podGroup.name", group->name));
    PLACEMENT_RETURN_IF_ERROR(InRange("podGroup.minMember", group->min_member, 1, kMaxReplicas));
    PLACEMENT_RETURN_IF_ERROR(
        InRange("podGroup.scheduleTimeoutSeconds", group->timeout_seconds, 0, INT32_MAX));
  }

  UniqueNames clusters;
  PLACEMENT_RETURN_IF_ERROR(
      Each("spec.clusters", request.previous, [&](const ClusterReplicas& each) {
        PLACEMENT_RETURN_IF_ERROR(clusters.Add("name", each.name));
        return InRange("replicas", each.replicas, 0, kMaxReplicas);
      }));
  return Validate(request.placement).Under("spec.placement");
}

}  // namespace placement
