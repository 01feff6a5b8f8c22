#include "src/formats/workloads/request.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <optional>
#include <string>
#include <utility>

#include <charconv>
#include "placement/document.hpp"
#include "src/core/model/limits.hpp"
#include "src/core/model/policy.hpp"
#include "src/formats/kinds/claims.hpp"
#include "src/formats/kinds/fleet.hpp"
#include "src/formats/kinds/mistyped.hpp"
#include "src/formats/kinds/placement.hpp"
#include "src/formats/kinds/pod.hpp"
#include "src/formats/kinds/priority_classes.hpp"
#include "src/formats/kinds/values.hpp"
#include "src/formats/text/wording.hpp"
#include "src/formats/workloads/expansion.hpp"

namespace placement::io {
namespace {

constexpr std::string_view kUnreadWorkload =
    "its workload was not read, so only the binding's replicaRequirements count: ";

bool IsLater(Value time, Value other) {
  return time.present() && other.present() && DecodeTime(time) > DecodeTime(other);
}

ClusterReplicas DecodeClusterReplicas(Value value) {
  value.CheckFields({"name", "replicas"});
  return {.name = value["name"].Required().String(), .replicas = value["replicas"].Int32()};
}

std::vector<std::string> DecodeAppliedOn(Value statuses) {
  std::vector<std::string> clusters;
  for (const Value each : statuses.Items()) {
    if (each["applied"].Bool()) clusters.push_back(each["clusterName"].String());
  }
  return clusters;
}

// `status` is a Job's own, or what a binding reports of it.
bool JobHasEnded(Value status) {
  for (const Value condition : status["conditions"].Items()) {
    const std::string_view type = condition["type"].Text();
    if ((type == "Complete" || type == "Failed") && IsTrue(condition)) return true;
  }
  return false;
}

// A member's status has a known form only for Kubernetes' own kinds. It leaves out counts of 0.
std::vector<MemberStatus> DecodeMemberStatuses(Value items, const ObjectRef& workload) {
  const bool is_job = workload.kind == "Job" && workload.api_version == "batch/v1";
  const bool counts = workload.api_version == "apps/v1" && workload.kind != "DaemonSet";
  std::vector<MemberStatus> statuses;
  for (const Value item : items.Items()) {
    MemberStatus member{.cluster = item["clusterName"].String()};
    const Value status = item["status"];
    if (is_job) {
      member.finished = JobHasEnded(status);
    } else if (counts && status.present()) {
      member.replicas = status["replicas"].Int32();
      member.ready = status["readyReplicas"].Int32();
    } else if (item["health"].Text() == "Unhealthy") {
      member.ready = 0;
    }
    if (member.finished || member.ready) statuses.push_back(std::move(member));
  }
  return statuses;
}

bool FinishedEverywhere(const Request& binding) {
  const auto finished = [&](const ClusterReplicas& cluster) {
    const auto found = std::ranges::find(binding.statuses, cluster.name, &MemberStatus::cluster);
    return found != binding.statuses.end() && found->finished;
  };
  return !binding.previous.empty() && std::ranges::all_of(binding.previous, finished);
}

Component DecodeComponent(Value value) {
  return {.name = value["name"].String(),
          .replicas = value["replicas"].Int32(),
          .pod = DecodeReplicaRequirements(value["replicaRequirements"])};
}

// Without the API server's discovery: the built-in kinds, and the custom of naming the others.
bool IsClusterScoped(const Object& object) {
  constexpr std::array<std::string_view, 16> kKinds = {"APIService",
                                                       "CSIDriver",
                                                       "CustomResourceDefinition",
                                                       "DeviceClass",
                                                       "GatewayClass",
                                                       "IngressClass",
                                                       "MutatingWebhookConfiguration",
                                                       "Namespace",
                                                       "Node",
                                                       "PersistentVolume",
                                                       "PriorityClass",
                                                       "RuntimeClass",
                                                       "StorageClass",
                                                       "ValidatingAdmissionPolicy",
                                                       "ValidatingAdmissionPolicyBinding",
                                                       "ValidatingWebhookConfiguration"};
  return std::ranges::find(kKinds, object.kind()) != kKinds.end() ||
         (object.kind().starts_with("Cluster") && object.group() != "postgresql.cnpg.io" &&
          object.metadata()["namespace"].empty());
}

// What a manifest and a PlacementRequest share.
DraftRequest DecodeIdentity(const Object& object) {
  const Value metadata = object.metadata();
  const bool generated = metadata["name"].empty() && !metadata["generateName"].empty();
  return {.request = {
              .workload = {.kind = std::string(object.kind()),
                           .namespace_name = IsClusterScoped(object) ? "" : object.Namespace(),
                           .name = generated ? metadata["generateName"].String() : object.Name()},
              .uid = metadata["uid"].String(),
              .labels = DecodeLabels(metadata["labels"]),
              .annotations = DecodeAnnotations(metadata)}};
}

void SetPod(Value pod, std::string_view scheduler_name, DraftRequest& draft) {
  draft.request.pod = DecodePodTemplate(pod, scheduler_name);
  draft.pod_has_priority = pod["spec"]["priority"].present();
  // A PlacementRequest may give a bare number, since it never meets an API server.
  draft.request.pod->spec.states_priority = draft.pod_has_priority && draft.is_manifest;
}

RollingUpdate::Amount DecodeAmount(Value value) {
  if (!value.present()) return {};
  const std::string_view text = value.Text();
  RollingUpdate::Amount amount{.is_percent = text.ends_with('%')};
  const char* end = text.data() + text.size() - (amount.is_percent ? 1 : 0);
  const auto [stop, error] = std::from_chars(text.data(), end, amount.value);
  if (error != std::errc() || stop != end || amount.value < 0)
    value.Fail("must be a number of pods or a percentage, such as 1 or 25%");
  return amount;
}

std::optional<RollingUpdate> DecodeRollingUpdate(const Object& object) {
  if (object.kind() == "StatefulSet" &&
      object.spec()["updateStrategy"]["type"].Text() != "OnDelete")
    return RollingUpdate{{0, false}, {1, false}, /*by_ordinal=*/true};
  const Value strategy = object.spec()["strategy"];
  if (object.kind() != "Deployment" || strategy["type"].Text() == "Recreate" ||
      object.spec()["paused"].Bool())
    return std::nullopt;
  return RollingUpdate{DecodeAmount(strategy["rollingUpdate"]["maxSurge"]),
                       DecodeAmount(strategy["rollingUpdate"]["maxUnavailable"])};
}

DraftRequest DecodePlacementRequest(const Object& object, std::string_view scheduler_name) {
  object.root().Strict().CheckFields({"apiVersion", "kind", "metadata", "spec", "status"});
  const Value spec = object.spec().Strict();
  const PropagationPolicy rules = DecodePlacementOf(object, Division::kDynamicWeight);
  spec.CheckFields({"replicas", "template", "clusters", "placement"});

  DraftRequest draft = DecodeIdentity(object);
  draft.request.replicas = DecodeCount(spec["replicas"], 1);
  draft.request.previous = spec["clusters"].List(DecodeClusterReplicas);
  if (const Value pod = spec["template"]; pod.present()) {
    pod.CheckFields({"metadata", "spec"});
    SetPod(pod.Lenient(), scheduler_name, draft);
  }
  ApplyPolicy(rules, draft.request);
  return draft;
}

DraftRequest DecodeManifest(const Object& object, std::string_view scheduler_name) {
  CheckNotMistyped(object);
  DraftRequest draft = DecodeIdentity(object);
  draft.is_manifest = true;
  Request& request = draft.request;
  request.workload.api_version = object.api_version();

  const Value spec = object.spec();
  if (object.Is("", "Pod")) {
    request.replicas = 1;
    SetPod(object.root(), scheduler_name, draft);
  } else if (object.Is("batch", "Job")) {
    request.replicas = PodsOfJob(spec);
    request.finished = JobHasEnded(object.status());
    request.selector = DecodeWorkloadSelector(spec["selector"]);
    SetPod(spec["template"].Required(), scheduler_name, draft);
    if (!spec["manualSelector"].Bool() && !object.metadata()["name"].empty()) {
      for (const char* key : {"job-name", "batch.kubernetes.io/job-name"})
        request.pod->labels.emplace(key, request.workload.name);
    }
  } else if (object.Is("apps", "Deployment") || object.Is("apps", "ReplicaSet") ||
             object.Is("apps", "StatefulSet")) {
    request.replicas = DecodeCount(spec["replicas"], 1);
    request.selector = DecodeWorkloadSelector(spec["selector"]);
    SetPod(spec["template"].Required(), scheduler_name, draft);
    AddClaimTemplates(spec, request.workload.name, request.pod->spec);
    request.rolling_update = DecodeRollingUpdate(object);
  }
  if (object.metadata()["annotations"][kRulesAnnotation].present()) {
    request.warnings.push_back(fmt::format(
        "the annotation {} has no effect on a manifest; move it to the policy", kRulesAnnotation));
  }
  return draft;
}

// Each member's admission has the last word. A class that nobody knows counts as 0 until then.
void ResolveClass(const PriorityClasses& classes, PodSpec& spec) {
  if (spec.priority_class_name.empty() || spec.class_is_default) {
    spec.priority_class_name = classes.global_default;
    spec.class_is_default = !classes.global_default.empty();
  }
  if (!spec.priority_class_name.empty())
    spec.priority = FindPriority(classes, spec.priority_class_name).value_or(0);
}

}  // namespace

bool IsBinding(const Object& object) {
  return object.Is("work.karmada.io", "ResourceBinding") ||
         object.Is("work.karmada.io", "ClusterResourceBinding");
}

DraftRequest DecodeBinding(const Object& object) {
  const Value spec = object.spec();
  const Value status = object.status();
  const Value resource = spec["resource"].Required();
  const Value priority = spec["schedulePriority"];
  const Value groups = spec["workloadAffinityGroups"];
  const bool namespaced = object.kind() == "ResourceBinding";
  const std::string space = namespaced ? object.Namespace() : "";
  PropagationPolicy rules = DecodePlacementOf(object, Division::kDuplicated);

  Request request{
      .workload = {.api_version = resource["apiVersion"].String(),
                   .kind = resource["kind"].Required().String(),
                   .namespace_name =
                       resource["namespace"].empty() ? space : resource["namespace"].String(),
                   .name = resource["name"].Required().String()},
      .uid = resource["uid"].String(),
      .binding = ObjectRef{.api_version = std::string(object.api_version()),
                           .kind = std::string(object.kind()),
                           .namespace_name = space,
                           .name = object.Name()},
      .replicas = DecodeCount(spec["replicas"], 0),
      .components = spec["components"].List(DecodeComponent),
      .placement = std::move(rules.placement),
      .priority = priority["priority"].Int32(),
      .previous = spec["clusters"].List(DecodeClusterReplicas),
      .applied_on = DecodeAppliedOn(status["aggregatedStatus"]),
      .fresh = IsLater(spec["rescheduleTriggeredAt"], status["lastScheduledTime"]),
      .observed_affinity = status["schedulerObservingAffinityName"].String(),
      .evicting_from = spec["gracefulEvictionTasks"].List(
          [](Value task) { return task["fromCluster"].String(); }),
      .affinity_group = groups["affinityGroup"].String(),
      .anti_affinity_group = groups["antiAffinityGroup"].String(),
      .warnings = std::move(rules.warnings)};
  if (const Value requirements = spec["replicaRequirements"]; requirements.present()) {
    request.pod = DecodeReplicaRequirements(requirements);
  }
  const Value annotations = object.metadata()["annotations"];
  request.policy = annotations["propagationpolicy.karmada.io/name"].Text();
  if (request.policy.empty()) {
    request.policy = annotations["clusterpropagationpolicy.karmada.io/name"].Text();
  }
  if (const std::string_view warning = annotations[kWarningAnnotation].Text();
      warning.starts_with(kUnreadWorkload)) {
    NoteUnreadWorkload(warning.substr(kUnreadWorkload.size()), request);
  } else if (!warning.empty()) {
    request.warnings.emplace_back(warning);
  }
  request.statuses = DecodeMemberStatuses(status["aggregatedStatus"], request.workload);
  request.suspended = spec["suspension"]["scheduling"].Bool();
  request.finished = FinishedEverywhere(request);
  request.propagates_dependencies = spec["propagateDeps"].Bool();
  request.follows = !spec["requiredBy"].empty() && !spec["placement"].present();
  ThrowIfError(Validate(request));
  return {.request = std::move(request), .has_priority = priority.present()};
}

DraftRequest DecodeRequest(const Object& object, std::string_view scheduler_name) {
  if (IsBinding(object)) return DecodeBinding(object);
  if (object.Is(kOwnGroup, "PlacementRequest")) {
    return DecodePlacementRequest(object, scheduler_name);
  }
  return DecodeManifest(object, scheduler_name);
}

bool IsPlainWorkload(std::string_view api_version, std::string_view kind) {
  const auto is_in = [&](std::string_view group) {
    return api_version.empty() || GroupOf(api_version) == group;
  };
  if (kind == "Deployment" || kind == "StatefulSet" || kind == "ReplicaSet") return is_in("apps");
  return kind == "Job" ? is_in("batch") : kind == "Pod" && is_in("");
}

void NoteUnreadWorkload(std::string_view problem, Request& binding) {
  // An exported binding remembers the real cause.
  if (std::ranges::count(binding.missing_facts, "workload", &Unchecked::what) > 0) return;
  binding.warnings.push_back(fmt::format("{}{}", kUnreadWorkload, problem));
  binding.missing_facts.push_back(
      {.what = "workload",
       .message = fmt::format("the pods' own rules are not known: {}", problem)});
}

void ClearUnreadWorkload(Request& binding) {
  std::erase_if(binding.warnings,
                [](const std::string& each) { return each.starts_with(kUnreadWorkload); });
  std::erase_if(binding.missing_facts,
                [](const Unchecked& each) { return each.what == "workload"; });
}

void ResolvePriority(const PriorityClasses& classes, DraftRequest& draft) {
  Request& request = draft.request;
  std::optional<std::int32_t> highest;
  const auto resolve = [&](PodSpec& spec) {
    if (!draft.pod_has_priority && !spec.states_priority) ResolveClass(classes, spec);
    if (!spec.states_preemption_policy &&
        classes.never_preempting.contains(spec.priority_class_name))
      spec.may_preempt = false;
    highest = std::max(highest.value_or(spec.priority), spec.priority);
  };
  if (request.pod) resolve(request.pod->spec);
  for (Component& component : request.components) resolve(component.pod.spec);
  if (!draft.has_priority) request.priority = highest.value_or(0);
}

}  // namespace placement::io
