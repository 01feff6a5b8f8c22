#include "src/formats/workloads/workloads.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <memory>
#include <utility>

#include "placement/document.hpp"
#include "src/core/model/template_change.hpp"
#include "src/formats/text/wording.hpp"

namespace placement::io {
namespace {

constexpr std::string_view kUnreadWorkload =
    "its workload was not read, so only the binding's replicaRequirements count: ";

// Each member's API server makes these anew from the uid of its own copy.
void DropGeneratedSelector(Workload& job) {
  job.selector.reset();
  job.pod.labels.erase("controller-uid");
  job.pod.labels.erase("batch.kubernetes.io/controller-uid");
}

// Whether a binding's replicaRequirements were made from another template than `pod`. Karmada's
// versions differ in how they add up sidecars, overhead and pod-level resources, so for such a pod
// a different sum proves nothing.
bool IsStale(const PodTemplate& requirements, const PodTemplate& pod) {
  const PodSpec& spec = pod.spec;
  const bool plain = spec.overhead.empty() && spec.requests.empty() && spec.limits.empty() &&
                     std::ranges::none_of(spec.init_containers, &Container::sidecar);
  return plain && EffectiveRequests(requirements.spec) != EffectiveRequests(spec) &&
         TemplateChanged(requirements, pod);
}

bool SaysUnread(const std::string& warning) { return warning.starts_with(kUnreadWorkload); }

void WarnOfWorkload(std::string_view problem, Request& binding) {
  // An exported binding remembers the real cause.
  if (binding.IsWorkload() && std::ranges::none_of(binding.warnings, SaysUnread))
    binding.warnings.push_back(fmt::format("{}{}", kUnreadWorkload, problem));
}

}  // namespace

const WorkloadKind* FindWorkloadKind(std::string_view api_version, std::string_view kind) {
  static constexpr std::array<WorkloadKind, 5> kKinds = {{
      {"apps/v1", "Deployment", "deployments"},
      {"apps/v1", "StatefulSet", "statefulsets"},
      {"apps/v1", "ReplicaSet", "replicasets"},
      {"batch/v1", "Job", "jobs"},
      {"v1", "Pod", "pods"},
  }};
  for (const WorkloadKind& each : kKinds) {
    if (each.kind == kind && (api_version.empty() || each.api_version == api_version)) return &each;
  }
  return nullptr;
}

bool IsControlPlaneWorkload(const Object& object) {
  if (FindWorkloadKind(object.api_version(), object.kind()) == nullptr) return false;
  const Value metadata = object.metadata();
  if (metadata["name"].empty() || metadata["annotations"]["work.karmada.io/name"].present())
    return false;
  return object.kind() != "Pod" || object.spec()["nodeName"].empty() ||
         metadata["labels"]["propagationpolicy.karmada.io/permanent-id"].present() ||
         metadata["labels"]["clusterpropagationpolicy.karmada.io/permanent-id"].present();
}

const Workload* FindWorkload(const Snapshot& fleet, const ObjectRef& ref) {
  const auto* stored = fleet.objects().Find<StoredWorkload>(
      ref.namespace_name, StoredWorkload::NameOf(ref.kind, ref.name));
  return stored != nullptr ? &stored->workload : nullptr;
}

Workload WorkloadOf(const DraftRequest& manifest) {
  const Request& request = manifest.request;
  return {.pod = request.pod.value_or(PodTemplate()),
          .selector = request.selector,
          .labels = request.labels,
          .annotations = request.annotations,
          .pod_has_priority = manifest.pod_has_priority,
          .finished = request.finished};
}

Workload DecodeWorkload(const Object& object) try {
  const DraftRequest draft = DecodeRequest(object, "");
  Workload workload = WorkloadOf(draft);
  if (object.kind() == "Job" && !object.spec()["manualSelector"].Bool())
    DropGeneratedSelector(workload);
  ThrowIfError(Validate(Request{
      .workload = draft.request.workload, .pod = workload.pod, .selector = workload.selector}));
  return workload;
} catch (const InputError& error) {
  return {.problem = error.status().ToString()};
}

void JoinWorkload(const Workload& workload, DraftRequest& binding) {
  Request& request = binding.request;
  const ObjectRef& ref = request.workload;
  if (FindWorkloadKind(ref.api_version, ref.kind) == nullptr) {
    return WarnOfWorkload(
        fmt::format("the pods of a {} of {} are not known", ref.kind, Quote(ref.api_version)),
        request);
  }
  if (!workload.problem.empty()) return WarnOfWorkload(workload.problem, request);
  if (request.components.size() > 1)
    return WarnOfWorkload("the binding has several components", request);

  if (request.components.empty()) {
    if (request.pod && request.previous_pod == nullptr && IsStale(*request.pod, workload.pod))
      request.previous_pod = std::make_shared<const PodTemplate>(*std::move(request.pod));
    request.pod = workload.pod;
  } else {
    request.components.front().pod = workload.pod;
  }
  std::erase_if(request.warnings, SaysUnread);
  request.selector = workload.selector;
  request.finished = request.finished || workload.finished;
  request.labels = workload.labels;
  request.annotations = workload.annotations;
  binding.pod_has_priority = workload.pod_has_priority;
  if (const auto group = workload.pod.labels.find(PodGroup::kLabel);
      group != workload.pod.labels.end()) {
    std::string apart =
        fmt::format("it is decided apart from the rest of its PodGroup {}", Quote(group->second));
    if (std::ranges::count(request.warnings, apart) == 0)
      request.warnings.push_back(std::move(apart));
  }
}

void JoinManifest(const DraftRequest& manifest, DraftRequest& binding) {
  const Request& own = manifest.request;
  Request& request = binding.request;
  if (FindWorkloadKind(request.workload.api_version, request.workload.kind) != nullptr)
    return JoinWorkload(WorkloadOf(manifest), binding);
  if (!own.uncounted.empty()) {
    // A binding without figures of its own has nothing to fall back on.
    if (!request.IsWorkload()) request.uncounted = own.uncounted;
    return WarnOfWorkload(own.uncounted, request);
  }
  const bool has_count = request.replicas > 0 && request.components.size() <= 1;
  if (has_count && !own.pod && !own.groups)
    return WarnOfWorkload(
        "the binding counts as like replicas what the manifest has as a set of components",
        request);
  request.pod = own.pod;
  request.components = own.components;
  request.groups = own.groups;
  request.on_every_node = own.on_every_node;
  request.transient = own.transient;
  request.selector = own.selector;
  request.labels = own.labels;
  request.annotations = own.annotations;
  request.warnings.insert(request.warnings.end(), own.warnings.begin(), own.warnings.end());
  if (has_count) return;
  // Karmada can write no share of it, so each cluster gets the whole manifest.
  if (request.pod) request.components = {{"pods", 1, *std::exchange(request.pod, std::nullopt)}};
  const std::int64_t copies = own.pod || own.groups ? own.replicas : 1;
  for (Component& each : request.components)
    each.replicas =
        static_cast<std::int32_t>(std::min<std::int64_t>(each.replicas * copies, INT32_MAX));
  request.groups = false;
  request.replicas = 0;
}

}  // namespace placement::io
