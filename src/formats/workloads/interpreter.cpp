#include "src/formats/workloads/interpreter.hpp"

#include <fmt/format.h>
#include <algorithm>
#include <array>
#include "src/formats/text/object.hpp"
#include "src/formats/workloads/descriptions.hpp"
#include "src/formats/workloads/operators/operators.hpp"

namespace placement::io {

namespace {

constexpr std::string_view kTrainerGroup = "trainer.kubeflow.org";

struct OperatorKind {
  std::string_view group;
  std::string_view kind;
  void (*expand)(const Object&, Expansion&);
};

void WarnOfSidecars(const Object& /*object*/, Expansion& out) {
  out.warnings.emplace_back("it adds containers to other workloads' pods, which were not counted");
}

constexpr auto kOperators = std::to_array<OperatorKind>({
    {"batch", "CronJob", ExpandCronJob},
    {"apps", "DaemonSet", ExpandDaemonSet},
    {"apps.kruise.io", "AdvancedCronJob", ExpandCronJob},
    {"apps.kruise.io", "BroadcastJob", ExpandBroadcastJob},
    {"apps.kruise.io", "DaemonSet", ExpandDaemonSet},
    {"apps.kruise.io", "SidecarSet", WarnOfSidecars},
    {"apps.kruise.io", "UnitedDeployment", ExpandUnitedDeployment},
    {"argoproj.io", "Workflow", ExpandWorkflow},
    {"batch.volcano.sh", "Job", ExpandVolcanoJob},
    {"flink.apache.org", "FlinkDeployment", ExpandFlinkDeployment},
    {"jobset.x-k8s.io", "JobSet", ExpandJobSet},
    {"leaderworkerset.x-k8s.io", "LeaderWorkerSet", ExpandLeaderWorkerSet},
    {"monitoring.coreos.com", "Alertmanager", ExpandPrometheus},
    {"monitoring.coreos.com", "Prometheus", ExpandPrometheus},
    {"postgresql.cnpg.io", "Cluster", ExpandPostgresCluster},
    {"ray.io", "RayCluster", ExpandRay},
    {"ray.io", "RayJob", ExpandRay},
    {"ray.io", "RayService", ExpandRay},
    {"serving.kserve.io", "InferenceService", ExpandInferenceService},
    {"serving.kserve.io", "LLMInferenceService", ExpandLlmInferenceService},
    {"sparkoperator.k8s.io", "SparkApplication", ExpandSparkApplication},
});

// The first list of containers in or below `value`.
std::optional<Value> FindContainers(Value value) {
  if (value.type() < Type::kArray) return std::nullopt;
  for (const Value child : value.type() == Type::kArray ? value.Items() : value.Members()) {
    if (child.key() == "containers" && child.type() == Type::kArray && !child.empty() &&
        (*child.Items().begin()).type() == Type::kObject)
      return child;
    if (const std::optional<Value> found = FindContainers(child)) return found;
  }
  return std::nullopt;
}

void Adopt(Expansion expansion, Request& request) {
  using enum Expansion::Form;
  std::ranges::move(expansion.warnings, std::back_inserter(request.warnings));
  request.uncounted = std::move(expansion.uncounted);
  request.selector = std::move(expansion.selector);
  request.transient = expansion.transient;
  if (expansion.form == kDivisible) {
    request.replicas = expansion.pod_sets.front().replicas;
    request.pod = std::move(expansion.pod_sets.front().pod);
    return;
  }
  request.components = std::move(expansion.pod_sets);
  request.replicas = expansion.groups;
  request.groups = expansion.form == kGroups;
  request.on_every_node = expansion.form == kEveryNode;
  // What follows stands only if no policy selects the manifest.
  if (expansion.form == kEveryNode) request.placement.division = Division::kDuplicated;
  if (expansion.form == kWhole && !request.components.empty())
    request.placement.spread_constraints = {
        {.field = SpreadField::kCluster, .min_groups = 1, .max_groups = 1}};
}

}  // namespace

void Interpreter::Learn(const DraftRequest& draft) {
  if (draft.unexpanded == nullptr) return;
  const Object object{Value(*draft.unexpanded)};
  const ObjectRef& ref = draft.request.workload;
  if (object.group() == kTrainerGroup && object.kind().ends_with("TrainingRuntime")) {
    runtimes_[{ref.kind, ref.namespace_name, ref.name}] = draft.unexpanded;
  } else if (object.Is("autoscaling", "HorizontalPodAutoscaler") ||
             object.Is("autoscaling.karmada.io", "FederatedHPA")) {
    const Value target = object.spec()["scaleTargetRef"];
    std::int32_t& least =
        least_replicas_[{target["kind"].String(), ref.namespace_name, target["name"].String()}];
    least = std::max(least, DecodeCount(object.spec()["minReplicas"], 1));
  }
}

void Interpreter::Expand(DraftRequest& draft) const {
  Request& request = draft.request;
  if (const std::shared_ptr<const Tree> tree = std::exchange(draft.unexpanded, nullptr)) {
    Expansion expansion(scheduler_name_);
    ExpandObject(Object{Value(*tree)}, expansion);
    Adopt(std::move(expansion), request);
  }
  // An autoscaler leaves a workload alone that has been scaled to zero.
  if (!draft.is_manifest || request.replicas == 0 || least_replicas_.empty()) return;
  const auto least = least_replicas_.find(
      {request.workload.kind, request.workload.namespace_name, request.workload.name});
  if (least != least_replicas_.end()) request.replicas = std::max(request.replicas, least->second);
}

void Interpreter::ExpandObject(const Object& object, Expansion& out) const {
  if (const WorkloadDescription* own = FindDescription(own_kinds_, object))
    return ExpandAsDescribed(*own, object, out);
  if (object.Is("argoproj.io", "Rollout") && object.spec()["template"].empty() &&
      object.spec()["workloadRef"].present()) {
    out.uncounted =
        "its pods are those of its workloadRef; give it that workload's template as its own";
    return;
  }
  if (const WorkloadDescription* known = FindDescription(BuiltInDescriptions(), object))
    return ExpandAsDescribed(*known, object, out);
  for (const OperatorKind& each : kOperators) {
    if (object.Is(each.group, each.kind)) return each.expand(object, out);
  }
  if (object.Is(kTrainerGroup, "TrainJob")) {
    const Value ref = object.spec()["runtimeRef"];
    const bool namespaced = ref["kind"].Text() == "TrainingRuntime";
    const std::string kind = namespaced ? "TrainingRuntime" : "ClusterTrainingRuntime";
    const auto runtime = runtimes_.find(
        {kind, namespaced ? object.Namespace() : "", ref["name"].Required().String()});
    if (runtime != runtimes_.end())
      return ExpandTrainJob(object, Object{Value(*runtime->second)}, out);
    out.uncounted = fmt::format("its pods are those of the {} {:?}; give that manifest beside it",
                                kind, ref["name"].Text());
  } else if (const std::optional<Value> containers = FindContainers(object.root())) {
    out.uncounted = fmt::format(
        "it has containers at {}, and nothing says how many pods a {} makes; describe the kind "
        "under workloadKinds in an EngineConfiguration",
        containers->Path(), object.kind());
  }
}

}  // namespace placement::io
