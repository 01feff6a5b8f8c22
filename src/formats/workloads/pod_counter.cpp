#include "src/formats/workloads/pod_counter.hpp"

#include <fmt/format.h>
#include <algorithm>
#include <array>
#include <iterator>
#include <utility>
#include "src/formats/text/object.hpp"
#include "src/formats/workloads/descriptions.hpp"
#include "src/formats/workloads/karmada_figures.hpp"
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
  out.warnings.emplace_back(
      "this object adds containers to other workloads' pods, and those containers were not "
      "counted");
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

void ExpandBuiltIn(const Object& object, const Tree* runtime, Expansion& out) {
  if (object.Is("argoproj.io", "Rollout") && object.spec()["template"].empty() &&
      object.spec()["workloadRef"].present()) {
    out.uncounted =
        "the Rollout takes its pods from its workloadRef; copy that workload's template into the "
        "Rollout's spec.template";
    return;
  }
  if (const WorkloadDescription* known =
          FindDescription(BuiltInDescriptions(), object.api_version(), object.kind()))
    return ExpandAsDescribed(*known, object, out);
  for (const OperatorKind& each : kOperators) {
    if (object.Is(each.group, each.kind)) return each.expand(object, out);
  }
  if (const std::optional<ObjectRef> needed = RuntimeOf(object)) {
    if (runtime != nullptr) return ExpandTrainJob(object, Object{Value(*runtime)}, out);
    out.uncounted = fmt::format("its pods are those of the {} {:?}; give that manifest beside it",
                                needed->kind, needed->name);
  } else if (const std::optional<Value> containers = FindContainers(object.root())) {
    out.uncounted = fmt::format(
        "it has containers at {}, and nothing says how many pods a {} makes; describe the kind "
        "under workloadKinds in an EngineConfiguration, or give its "
        "ResourceInterpreterCustomization",
        containers->Path(), object.kind());
  }
}

void MakeWhole(const Object& object, Expansion& out) {
  if (out.exclusive) {
    out.pod_sets = CopiesApart(out.pod_sets, out.groups, *out.exclusive, Describe(object));
  } else if (out.form == Expansion::Form::kGroups) {
    for (Component& each : std::exchange(out.pod_sets, {}))
      out.Add(each.name, std::int64_t{each.replicas} * out.groups, std::move(each.pod));
  }
  if (out.form != Expansion::Form::kEveryNode) out.form = Expansion::Form::kWhole;
  out.groups = 0;
  out.exclusive.reset();
}

void Adopt(Expansion expansion, Request& request) {
  using enum Expansion::Form;
  std::ranges::move(expansion.warnings, std::back_inserter(request.warnings));
  request.uncounted = std::move(expansion.uncounted);
  request.selector = std::move(expansion.selector);
  request.transient = expansion.transient;
  request.exclusive = std::move(expansion.exclusive);
  if (expansion.form == kDivisible) {
    request.replicas = expansion.pod_sets.front().replicas;
    request.pod = std::move(expansion.pod_sets.front().pod);
    return;
  }
  request.pod.reset();
  request.rolling_update.reset();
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

void PodCounter::Count(const Object& object, DraftRequest& draft) const {
  const bool is_plain = IsPlainWorkload(object.api_version(), object.kind());
  const bool has_script = scripts != nullptr && scripts->counts();
  if (is_plain && !has_script) return;
  Expansion expansion(scheduler_name);
  if (description && !is_plain) {
    ExpandAsDescribed(*description, object, expansion);
  } else if (has_script) {
    const WorkloadDescription* known =
        FindDescription(BuiltInDescriptions(), object.api_version(), object.kind());
    expansion.selector = draft.request.selector;
    ExpandByScripts(*scripts, object,
                    is_plain || (object.group() == "apps.kruise.io" && known != nullptr),
                    expansion);
    draft.script_failed = !expansion.uncounted.empty();
  } else {
    ExpandBuiltIn(object, runtime.get(), expansion);
    if (!expansion.pod_sets.empty()) draft.request.figures = KarmadaFiguresOf(object, expansion);
  }
  if (whole) MakeWhole(object, expansion);
  Adopt(std::move(expansion), draft.request);
}

bool IsBuiltInWorkload(std::string_view api_version, std::string_view kind) {
  if (IsPlainWorkload(api_version, kind)) return true;
  if (const WorkloadDescription* known = FindDescription(BuiltInDescriptions(), api_version, kind))
    return !known->pod_sets.empty();
  const std::string_view group = GroupOf(api_version);
  return (group == kTrainerGroup && kind == "TrainJob") ||
         std::ranges::any_of(kOperators, [&](const OperatorKind& each) {
           return each.kind == kind && each.group == group;
         });
}

std::optional<ObjectRef> RuntimeOf(const Object& object) {
  if (!object.Is(kTrainerGroup, "TrainJob")) return std::nullopt;
  const Value ref = object.spec()["runtimeRef"];
  const bool namespaced = ref["kind"].Text() == "TrainingRuntime";
  return ObjectRef{std::string(object.api_version()),
                   namespaced ? "TrainingRuntime" : "ClusterTrainingRuntime",
                   namespaced ? object.Namespace() : "", ref["name"].Required().String()};
}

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

}  // namespace placement::io
