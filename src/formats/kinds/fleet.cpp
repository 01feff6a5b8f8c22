#include "src/formats/kinds/fleet.hpp"

#include <map>
#include <utility>
#include <vector>

#include <algorithm>
#include "placement/document.hpp"
#include "placement/kinds.hpp"
#include "src/formats/kinds/autoscalers.hpp"
#include "src/formats/kinds/customization.hpp"
#include "src/formats/kinds/devices.hpp"
#include "src/formats/kinds/member_pod.hpp"
#include "src/formats/kinds/override_policy.hpp"
#include "src/formats/kinds/pod.hpp"
#include "src/formats/kinds/storage.hpp"
#include "src/formats/kinds/values.hpp"

namespace placement::io {
namespace {

// A cluster written by hand has no conditions, and is meant to be used.
bool IsReady(Value conditions) {
  for (const Value condition : conditions.Items()) {
    if (condition["type"].Text() == "Ready") return IsTrue(condition);
  }
  return conditions.empty();
}

std::vector<ApiResource> DecodeApis(Value enablements) {
  std::vector<ApiResource> apis;
  for (const Value group : enablements.Items()) {
    const std::string version = group["groupVersion"].String();
    for (const Value resource : group["resources"].Items()) {
      apis.push_back({.api_version = version, .kind = resource["kind"].String()});
    }
  }
  return apis;
}

std::vector<ResourceGrade> DecodeGrades(Value models, Value modelings) {
  if (models.empty() || modelings.empty()) return {};
  std::map<std::int64_t, std::int64_t> counts;
  for (const Value modeling : modelings.Items()) {
    counts[modeling["grade"].Int64()] += modeling["count"].Int32();
  }
  return models.List([&](Value model) {
    ResourceGrade grade{.count = counts[model["grade"].Int64()]};
    for (const Value range : model["ranges"].Items()) {
      grade.least[range["name"].Required().String()] = DecodeQuantity(range["min"]);
    }
    return grade;
  });
}

// Katalyst scales a node's capacity, and keeps the physical amounts in annotations.
void RestorePhysicalCapacity(Node& node) {
  constexpr std::string_view kPrefix = "katalyst.kubewharf.io/original_capacity_";
  for (auto it = node.annotations.lower_bound(kPrefix);
       it != node.annotations.end() && it->first.starts_with(kPrefix); ++it) {
    // The scaled amount errs on the safe side of a limit, so a bad annotation is no error.
    const Result<Quantity> amount = Quantity::Parse(it->second);
    if (amount.ok()) node.capacity[it->first.substr(kPrefix.size())] = *amount;
  }
}

Node DecodeNode(const Object& object) {
  return DecodeNodeParts(object.metadata(), object.spec(), object.status());
}

Namespace DecodeNamespace(const Object& object) {
  return {.labels = DecodeLabels(object.metadata()["labels"])};
}

CustomNodeResource DecodeCustomNodeResource(const Object& object) {
  return {.annotations = DecodeAnnotations(object.metadata())};
}

ResourceQuota DecodeQuota(const Object& object) {
  const Value spec = object.spec();
  const Value enforced = object.status()["hard"];
  ResourceQuota quota{.namespace_name = object.Namespace(),
                      .hard = DecodeResources(enforced.empty() ? spec["hard"] : enforced),
                      .used = DecodeResources(object.status()["used"])};
  for (const Value scope : spec["scopeSelector"]["matchExpressions"].Items()) {
    quota.scopes.push_back({.key = scope["scopeName"].Required().String(),
                            .op = DecodeOperator(scope["operator"]),
                            .values = scope["values"].Strings()});
  }
  for (const Value scope : spec["scopes"].Items()) {
    quota.scopes.push_back({.key = scope.String(), .op = Operator::kExists});
  }
  return quota;
}

PodDisruptionBudget DecodeBudget(const Object& object) {
  const Value status = object.status();
  PodDisruptionBudget budget{.selector = DecodeSelector(object.spec()["selector"]),
                             .disruptions_allowed = status["disruptionsAllowed"].Int32()};
  // In policy/v1beta1 an empty selector matched nothing.
  budget.selects_all = object.spec()["selector"].present() && budget.selector.empty() &&
                       object.api_version() != "policy/v1beta1";
  for (const Value pod : status["disruptedPods"].Members())
    budget.disrupted_pods.emplace_back(pod.key());
  return budget;
}

LimitRange DecodeLimitRange(const Object& object) {
  LimitRange range;
  for (const Value item : object.spec()["limits"].Items()) {
    const std::string_view type = item["type"].Required().Text();
    using enum LimitRange::Item::Of;
    if (type != "Container" && type != "Pod" && type != "PersistentVolumeClaim") continue;
    LimitRange::Item& added = range.items.emplace_back(LimitRange::Item{
        type == "Container" ? kContainer
        : type == "Pod"     ? kPod
                            : kClaim,
        DecodeResources(item["min"]), DecodeResources(item["max"]),
        DecodeResources(item["maxLimitRequestRatio"]), DecodeResources(item["default"]),
        DecodeResources(item["defaultRequest"])});
    // The API server's defaults, which a manifest that it has not seen yet lacks.
    added.default_limits.insert(added.max.begin(), added.max.end());
    added.default_requests.insert(added.default_limits.begin(), added.default_limits.end());
    added.default_requests.insert(added.min.begin(), added.min.end());
  }
  return range;
}

RuntimeClass DecodeRuntimeClass(const Object& object) {
  const Value scheduling = object.root()["scheduling"];
  return {.overhead = DecodeResources(object.root()["overhead"]["podFixed"]),
          .node_selector = DecodeLabels(scheduling["nodeSelector"]),
          .tolerations = scheduling["tolerations"].List(DecodeToleration)};
}

FederatedResourceQuota DecodeFederatedQuota(const Object& object) {
  FederatedResourceQuota quota{.overall = DecodeResources(object.spec()["overall"]),
                               .overall_used = DecodeResources(object.status()["overallUsed"])};
  for (const Value each : object.spec()["staticAssignments"].Items())
    quota.assignments.push_back(
        {each["clusterName"].Required().String(), DecodeResources(each["hard"])});
  for (const Value each : object.status()["aggregatedStatus"].Items()) {
    const auto found = std::ranges::find(quota.assignments, each["clusterName"].Text(),
                                         &FederatedResourceQuota::Assignment::cluster);
    if (found != quota.assignments.end()) found->used = DecodeResources(each["used"]);
  }
  return quota;
}

Customization DecodeCustomization(const Object& object) {
  const Value target = object.spec()["target"].Required();
  const Value all = object.spec()["customizations"];
  all.CheckSpelling({"replicaResource", "componentResource", "replicaRevision"});
  return {.api_version = target["apiVersion"].Required().String(),
          .kind = target["kind"].Required().String(),
          .get_replicas = all["replicaResource"]["luaScript"].String(),
          .get_components = all["componentResource"]["luaScript"].String(),
          .revise_replica = all["replicaRevision"]["luaScript"].String()};
}

// For the kinds that the cache keeps in columns of its own.
template <auto DecodeRest>
void DecodeMember(const Object& object, std::string_view cluster, ChangeBatch& changes) {
  auto member = DecodeRest(object);
  member.cluster = cluster;
  member.name = object.Name();
  ThrowIfError(Validate(member));
  changes.emplace_back(std::move(member));
}

}  // namespace

Labels DecodeAnnotations(Value metadata) {
  Labels annotations;
  for (const Value member : metadata["annotations"].Members()) {
    // The second is a copy of the whole object, environment and all.
    if (member.key() == kOwnerAnnotation || member.key() == kFormatAnnotation ||
        member.key() == "kubectl.kubernetes.io/last-applied-configuration")
      continue;
    annotations.insert_or_assign(std::string(member.key()), member.Text());
  }
  return annotations;
}

Node DecodeNodeParts(Value metadata, Value spec, Value status) {
  Node node{.labels = DecodeLabels(metadata["labels"]),
            .annotations = DecodeAnnotations(metadata),
            .taints = spec["taints"].List(DecodeTaint),
            .unschedulable = spec["unschedulable"].Bool(),
            .allocatable = DecodeResources(status["allocatable"]),
            .capacity = DecodeResources(status["capacity"])};
  RestorePhysicalCapacity(node);
  for (const Value image : status["images"].Items()) {
    image.CheckFields({"names", "sizeBytes"});
    const std::int64_t size = image["sizeBytes"].Int64();
    for (const Value name : image["names"].Items()) {
      node.images.push_back({.name = name.String(), .size_bytes = size});
    }
  }
  return node;
}

Cluster DecodeCluster(const Object& object) {
  const Value spec = object.spec();
  const Value status = object.status();
  Cluster cluster{.name = object.Name(),
                  .labels = DecodeLabels(object.metadata()["labels"]),
                  .provider = spec["provider"].String(),
                  .region = spec["region"].String(),
                  .zones = spec["zones"].Strings(),
                  .taints = spec["taints"].List(DecodeTaint),
                  .ready = IsReady(status["conditions"]),
                  .deleting = object.metadata()["deletionTimestamp"].present(),
                  .apis = DecodeApis(status["apiEnablements"]),
                  .warning = object.metadata()["annotations"][kWarningAnnotation].String()};
  cluster.annotations = DecodeAnnotations(object.metadata());
  cluster.annotations.erase(std::string(kWarningAnnotation));
  cluster.autoscaling = DecodeAutoscaling(object.metadata()["annotations"]);
  if (cluster.zones.empty() && !spec["zone"].empty()) cluster.zones = {spec["zone"].String()};
  if (const Value summary = status["resourceSummary"]; summary.present()) {
    cluster.summary = {
        .allocatable = DecodeResources(summary["allocatable"]),
        .allocated = DecodeResources(summary["allocated"]),
        .allocating = DecodeResources(summary["allocating"]),
        .grades = DecodeGrades(spec["resourceModels"], summary["allocatableModelings"])};
  }
  ThrowIfError(Validate(cluster));
  return cluster;
}

std::vector<KindDefinition> BuiltInKinds() {
  std::vector<KindDefinition> kinds = {
      // What an export keeps of pods and nodes is in trim.cpp, beside the workloads that share it.
      {ObjectKind::kPod, "v1", "pods", "", DecodeMember<DecodeMemberPod>},
      {ObjectKind::kNode, "v1", "nodes", "", DecodeMember<DecodeNode>},
      {ObjectKind::kNamespace, "v1", "namespaces", "{metadata: {labels}}",
       DecodeMember<DecodeNamespace>},
      {ObjectKind::kResourceQuota, "v1", "resourcequotas",
       "{spec: {hard, scopes, scopeSelector}, status: {hard, used}}", DecodeMember<DecodeQuota>},
      DefineKind<PodDisruptionBudget>(
          "policy/v1", "poddisruptionbudgets",
          "{spec: {selector}, status: {disruptionsAllowed, disruptedPods}}", DecodeBudget),
      DefineKind<LimitRange>("v1", "limitranges", "{spec: {limits}}", DecodeLimitRange),
      DefineKind<RuntimeClass>("node.k8s.io/v1", "runtimeclasses", "{overhead, scheduling}",
                               DecodeRuntimeClass),
      DefineKind<PriorityClass>("scheduling.k8s.io/v1", "priorityclasses",
                                "{value, globalDefault, preemptionPolicy}", DecodePriorityClass),
      {ObjectKind::kCustomNodeResource, "node.katalyst.kubewharf.io/v1alpha1",
       "customnoderesources", "{annotations: {'katalyst.kubewharf.io/*'}}",
       DecodeMember<DecodeCustomNodeResource>},
      DefineKind<FederatedResourceQuota>(
          "policy.karmada.io/v1alpha1", "federatedresourcequotas",
          "{spec: {overall, staticAssignments}, status: {overallUsed, aggregatedStatus}}",
          DecodeFederatedQuota),
      // What an export keeps of the two kinds of override policy is in abridge.cpp.
      DefineKind<OverridePolicy>("policy.karmada.io/v1alpha1", "overridepolicies", "",
                                 DecodeOverridePolicy),
      DefineKind<ClusterOverridePolicy>(
          "policy.karmada.io/v1alpha1", "clusteroverridepolicies", "",
          [](const Object& object) { return ClusterOverridePolicy{DecodeOverridePolicy(object)}; }),
      DefineKind<Customization>(
          "config.karmada.io/v1alpha1", "resourceinterpretercustomizations",
          "{spec: {target, customizations: {replicaResource, componentResource, replicaRevision}}}",
          DecodeCustomization),
  };
  for (const std::vector<KindDefinition>& more : {StorageKinds(), DeviceKinds(), AutoscalerKinds()})
    kinds.insert(kinds.end(), more.begin(), more.end());
  return kinds;
}

PriorityClass DecodePriorityClass(const Object& object) {
  return {.name = object.Name(),
          .value = object.root()["value"].Int32(),
          .global_default = object.root()["globalDefault"].Bool(),
          .may_preempt = DecodeMayPreempt(object.root()["preemptionPolicy"])};
}

}  // namespace placement::io
