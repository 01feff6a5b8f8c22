#include "src/formats/kinds/placement.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "placement/document.hpp"
#include "src/core/model/checks.hpp"
#include "src/formats/kinds/values.hpp"
#include "src/formats/text/wording.hpp"
#include "src/formats/text/yaml_parser.hpp"

namespace placement::io {
namespace {

const std::initializer_list<std::string_view> kPlacementFields = {
    "clusterAffinity",   "clusterAffinities", "clusterTolerations", "spreadConstraints",
    "replicaScheduling", "replicaLimits",     "workloadAffinity"};

// The fields that an affinity shares with the named forms that embed it.
ClusterAffinity DecodeAffinityParts(Value value) {
  const Value fields = value["fieldSelector"];
  fields.CheckFields({"matchExpressions"});
  return {.cluster_names = value["clusterNames"].Strings(),
          .exclude = value["exclude"].Strings(),
          .label_selector = DecodeSelector(value["labelSelector"]),
          .field_selector = fields["matchExpressions"].List(DecodeRequirement)};
}

NamedAffinity DecodeOverflow(Value value) {
  value.CheckFields({"affinityName", "clusterNames", "exclude", "labelSelector", "fieldSelector"});
  return {.name = value["affinityName"].String(), .affinity = DecodeAffinityParts(value)};
}

AffinityGroup DecodeGroup(Value value) {
  value.CheckFields({"affinityName", "clusterNames", "exclude", "labelSelector", "fieldSelector",
                     "overflowAffinities"});
  return {.name = value["affinityName"].String(),
          .affinity = DecodeAffinityParts(value),
          .overflow = value["overflowAffinities"].List(DecodeOverflow)};
}

SpreadConstraint DecodeSpread(Value value) {
  value.CheckFields({"spreadByField", "spreadByLabel", "minGroups", "maxGroups", "maxPercent"});
  SpreadConstraint constraint{
      .field = value["spreadByField"].OneOf<SpreadField>({{"cluster", SpreadField::kCluster},
                                                          {"region", SpreadField::kRegion},
                                                          {"zone", SpreadField::kZone},
                                                          {"provider", SpreadField::kProvider}},
                                                         SpreadField::kCluster),
      .label = value["spreadByLabel"].String(),
      .min_groups = value["minGroups"].Int32(),
      .max_groups = value["maxGroups"].Int32()};
  if (!constraint.label.empty()) {
    if (!value["spreadByField"].empty()) {
      value["spreadByLabel"].Fail("cannot be combined with spreadByField; write two constraints");
    }
    constraint.field = SpreadField::kLabel;
  }
  if (constraint.min_groups == 0) constraint.min_groups = 1;  // Karmada cannot tell 0 from absent.
  if (const Value percent = value["maxPercent"]; percent.present()) {
    constraint.max_percent = static_cast<std::int32_t>(percent.IntBetween(1, 100));
  }
  return constraint;
}

StaticWeight DecodeStaticWeight(Value value) {
  value.CheckFields({"targetCluster", "weight"});
  return {.target = DecodeClusterAffinity(value["targetCluster"]),
          .weight = value["weight"].Required().Int64()};
}

ReplicaLimit DecodeLimit(Value value) {
  value.CheckFields({"targetCluster", "min", "max"});
  ReplicaLimit limit{.target = DecodeClusterAffinity(value["targetCluster"]),
                     .min = value["min"].Int32()};
  if (value["max"].present()) limit.max = value["max"].Int32();
  return limit;
}

void DecodeDivision(Value scheduling, PropagationPolicy& policy) {
  scheduling.CheckFields(
      {"replicaSchedulingType", "replicaDivisionPreference", "weightPreference"});
  const Value preference = scheduling["weightPreference"];
  preference.CheckFields({"staticWeightList", "dynamicWeight"});
  const bool divided = scheduling["replicaSchedulingType"].OneOf<bool>(
      {{"Divided", true}, {"Duplicated", false}}, scheduling.present());
  const Value division = scheduling["replicaDivisionPreference"];
  const bool aggregated =
      division.OneOf<bool>({{"Weighted", false}, {"Aggregated", true}, {"Cheapest", true}}, false);
  const bool dynamic = preference["dynamicWeight"].OneOf<bool>(
      {{"AvailableReplicas", true}, {"Score", true}}, false);
  std::vector<StaticWeight> weights = preference["staticWeightList"].List(DecodeStaticWeight);

  Placement& placement = policy.placement;
  if (divided && !aggregated && !dynamic) {
    placement.division = Division::kStaticWeight;
    placement.static_weights = std::move(weights);
    return;
  }
  placement.division = aggregated ? Division::kAggregated : Division::kDynamicWeight;
  if (!divided) placement.division = Division::kDuplicated;
  placement.by_price = divided && division.Text() == "Cheapest";
  placement.by_score = placement.division == Division::kDynamicWeight &&
                       preference["dynamicWeight"].Text() == "Score";
  if (!weights.empty()) {
    policy.warnings.emplace_back(
        "staticWeightList has no effect: it needs Divided and Weighted, without dynamicWeight");
  }
}

std::string DecodeGroupKey(Value term) {
  if (!term.present()) return "";
  term.CheckFields({"groupByLabelKey"});
  return term["groupByLabelKey"].Required().String();
}

// A share joins the constraint that spreads by the same thing, or else becomes one.
void AddRules(Value rules, Placement& placement) {
  rules.CheckFields(
      {"replicaLimits", "spreadConstraints", "replicaDivisionPreference", "dynamicWeight"});
  if (const Value weight = rules["dynamicWeight"]; weight.present()) {
    placement.by_score = weight.OneOf<bool>({{"Score", true}});
    if (placement.division != Division::kDynamicWeight)
      weight.Fail(
          "works only if the placement's own dynamicWeight is AvailableReplicas; set that too");
  }
  if (const Value division = rules["replicaDivisionPreference"]; division.present()) {
    placement.by_price = division.OneOf<bool>({{"Cheapest", true}});
    if (placement.division != Division::kAggregated) {
      division.Fail(
          "works only if the placement's own replicaDivisionPreference is Aggregated; set that "
          "too");
    }
  }
  for (const Value limit : rules["replicaLimits"].Items()) {
    placement.replica_limits.push_back(DecodeLimit(limit));
  }
  ThrowIfError(Validate(placement));
  for (const Value value : rules["spreadConstraints"].Items()) {
    value.CheckFields({"spreadByField", "spreadByLabel", "maxPercent"});
    const SpreadConstraint share = DecodeSpread(value);
    if (share.max_percent == 0) value["maxPercent"].Fail("is required");
    const auto same = std::ranges::find_if(placement.spread_constraints, [&](const auto& other) {
      return other.field == share.field && other.label == share.label;
    });
    if (same == placement.spread_constraints.end()) {
      placement.spread_constraints.push_back(share);
    } else if (std::exchange(same->max_percent, share.max_percent) != 0) {
      value["maxPercent"].Fail("is already set for this constraint; keep one");
    }
    ThrowIfError(Validate(placement));  // Each time, as its cap on constraints bounds this loop.
  }
}

void AddAnnotatedRules(Value annotations, Placement& placement) {
  annotations.CheckSpelling({kRulesAnnotation});
  const Value annotation = annotations[kRulesAnnotation];
  if (!annotation.present()) return;
  const std::string_view text = annotation.Text();
  try {
    Tree tree;
    ParseYaml(text, tree);
    AddRules(Value(tree).Strict(), placement);
  } catch (const InputError& error) {
    throw InputError(error.status().In(fmt::format("annotation {}", kRulesAnnotation)));
  }
}

}  // namespace

ResourceSelector DecodeResourceSelector(Value value) {
  // A slip here would select far more than was meant.
  value.CheckSpelling({"apiVersion", "kind", "namespace", "name", "labelSelector"});
  ResourceSelector selector{
      .api_version = value["apiVersion"].Required().String(),
      .kind = value["kind"].Required().String(),
      .namespace_name = value["namespace"].String(),
      .name = value["name"].String(),
      .label_selector = DecodeOptionalSelector(value["labelSelector"].Strict())};
  if (selector.label_selector) {
    value["labelSelector"].Check(checks::Selector(*selector.label_selector));
  }
  return selector;
}

ClusterAffinity DecodeClusterAffinity(Value value) {
  value.CheckFields({"clusterNames", "exclude", "labelSelector", "fieldSelector"});
  return DecodeAffinityParts(value);
}

namespace {

PropagationPolicy DecodeRules(Value value, const Object& object, Division if_absent) {
  value.CheckFields(kPlacementFields);

  PropagationPolicy policy;
  Placement& placement = policy.placement;
  if (const Value affinity = value["clusterAffinity"]; affinity.present()) {
    placement.cluster_affinity = DecodeClusterAffinity(affinity);
  }
  placement.cluster_affinities = value["clusterAffinities"].List(DecodeGroup);
  placement.cluster_tolerations = value["clusterTolerations"].List(DecodeToleration);
  placement.spread_constraints = value["spreadConstraints"].List(DecodeSpread);
  placement.replica_limits = value["replicaLimits"].List(DecodeLimit);
  DecodeDivision(value["replicaScheduling"], policy);
  if (!value.present()) placement.division = if_absent;
  value.Check(Validate(placement));
  AddAnnotatedRules(object.metadata()["annotations"], placement);

  const Value groups = value["workloadAffinity"];
  groups.CheckFields({"affinity", "antiAffinity"});
  policy.affinity_label_key = DecodeGroupKey(groups["affinity"]);
  policy.anti_affinity_label_key = DecodeGroupKey(groups["antiAffinity"]);
  return policy;
}

// An API server has checked the fields of what it stores, so there an unknown one is no typing slip
// but a rule of a newer Karmada. It must fail the workloads that it applies to, and no others.
PropagationPolicy DecodeStoredOrTyped(const Object& object, Division if_absent) {
  const Value placement = object.spec()["placement"];
  if (object.metadata()["resourceVersion"].empty())
    return DecodeRules(placement.Strict(), object, if_absent);
  try {
    return DecodeRules(placement.StrictIfSet(), object, if_absent);
  } catch (const InputError& error) {
    PropagationPolicy policy = DecodeRules(placement, object, if_absent);
    const std::string fault = error.status().ToString();
    policy.placement.unknown_rule = fault.substr(0, fault.find(": unknown field"));
    return policy;
  }
}

}  // namespace

PropagationPolicy DecodePlacementOf(const Object& object, Division if_absent) {
  const Value spec = object.spec();
  spec.CheckSpelling({"placement"});
  for (const std::string_view field : kPlacementFields) {
    if (spec[field].present()) spec[field].Fail("belongs under spec.placement");
  }
  PropagationPolicy policy = DecodeStoredOrTyped(object, if_absent);
  if (const Value name = spec["schedulerName"];
      !name.empty() && name.Text() != "default-scheduler" && name.Text() != "placement") {
    policy.warnings.push_back(
        fmt::format("meant for the scheduler {}, whose rules are not known", Quote(name.Text())));
  }
  return policy;
}

bool IsPolicy(const Object& object) {
  return object.Is("policy.karmada.io", "PropagationPolicy") ||
         object.Is("policy.karmada.io", "ClusterPropagationPolicy");
}

PropagationPolicy DecodePolicy(const Object& object) {
  const Value spec = object.spec();
  spec.CheckSpelling({"resourceSelectors", "priority"});
  PropagationPolicy policy = DecodePlacementOf(object, Division::kDuplicated);
  if (object.kind() == "PropagationPolicy") policy.namespace_name = object.Namespace();
  policy.name = object.Name();
  policy.priority = spec["priority"].Int32();
  policy.propagates_dependencies = spec["propagateDeps"].Bool();
  policy.resource_selectors = spec["resourceSelectors"].List(DecodeResourceSelector);
  spec.Check(checks::AtMost("resourceSelectors", policy.resource_selectors, checks::kMaxEntries));
  if (policy.resource_selectors.empty()) {
    spec["resourceSelectors"].Fail("is required; list the apiVersion and kind of what to place");
  }
  if (spec["schedulePriority"].present()) {
    policy.warnings.emplace_back(
        "the policy's schedulePriority is not applied; workloads are placed in the order of their "
        "pods' priority");
  }
  return policy;
}

}  // namespace placement::io
