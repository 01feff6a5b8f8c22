#include "src/formats/workloads/descriptions.hpp"

#include <fmt/format.h>
#include <algorithm>
#include "src/formats/kinds/claims.hpp"
#include "src/formats/text/object.hpp"
#include "src/formats/text/yaml_parser.hpp"

namespace placement::io {

namespace {

// The kinds for which paths will do, in the form that users write theirs. The others are in
// operators/.
constexpr std::string_view kBuiltIn = R"(
- apiVersion: v1
  kind: ReplicationController
  divisible: true
  podSets: &one [{replicas: spec.replicas, template: spec.template}]
- {apiVersion: apps.kruise.io/v1alpha1, kind: CloneSet, divisible: true, selector: spec.selector, podSets: *one}
- {apiVersion: apps.kruise.io/v1beta1, kind: StatefulSet, divisible: true, selector: spec.selector, podSets: *one}
- {apiVersion: argoproj.io/v1alpha1, kind: Rollout, divisible: true, selector: spec.selector, podSets: *one}
- {apiVersion: kubeflow.org/v1, kind: Notebook, podSets: [{name: notebook, template: spec.template}]}
- apiVersion: kubeflow.org/v1
  kind: PyTorchJob
  podSets:
    - {name: master, replicas: spec.pytorchReplicaSpecs.Master.replicas, template: spec.pytorchReplicaSpecs.Master.template, optional: true}
    - {name: worker, replicas: spec.pytorchReplicaSpecs.Worker.replicas, template: spec.pytorchReplicaSpecs.Worker.template, optional: true}
- apiVersion: kubeflow.org/v1
  kind: TFJob
  podSets:
    - {name: ps, replicas: spec.tfReplicaSpecs.PS.replicas, template: spec.tfReplicaSpecs.PS.template, optional: true}
    - {name: worker, replicas: spec.tfReplicaSpecs.Worker.replicas, template: spec.tfReplicaSpecs.Worker.template, optional: true}
    - {name: chief, replicas: spec.tfReplicaSpecs.Chief.replicas, template: spec.tfReplicaSpecs.Chief.template, optional: true}
    - {name: master, replicas: spec.tfReplicaSpecs.Master.replicas, template: spec.tfReplicaSpecs.Master.template, optional: true}
    - {name: evaluator, replicas: spec.tfReplicaSpecs.Evaluator.replicas, template: spec.tfReplicaSpecs.Evaluator.template, optional: true}
- apiVersion: kubeflow.org/v2beta1
  kind: MPIJob
  podSets:
    - {name: Launcher, replicas: spec.mpiReplicaSpecs.Launcher.replicas, template: spec.mpiReplicaSpecs.Launcher.template, optional: true}
    - {name: Worker, replicas: spec.mpiReplicaSpecs.Worker.replicas, defaultReplicas: 0, template: spec.mpiReplicaSpecs.Worker.template, optional: true}

# These hold containers, but only as patterns for other objects.
- {apiVersion: v1, kind: PodTemplate}
- {apiVersion: apps/v1, kind: ControllerRevision}
- {apiVersion: argoproj.io/v1alpha1, kind: WorkflowTemplate}
- {apiVersion: argoproj.io/v1alpha1, kind: ClusterWorkflowTemplate}
- {apiVersion: kyverno.io/v1, kind: ClusterPolicy}
- {apiVersion: kyverno.io/v1, kind: Policy}
- {apiVersion: serving.kserve.io/v1alpha1, kind: ServingRuntime}
- {apiVersion: serving.kserve.io/v1alpha1, kind: ClusterServingRuntime}
- {apiVersion: serving.kserve.io/v1alpha2, kind: LLMInferenceServiceConfig}
- {apiVersion: trainer.kubeflow.org/v1alpha1, kind: TrainingRuntime}
- {apiVersion: trainer.kubeflow.org/v1alpha1, kind: ClusterTrainingRuntime}
)";

std::string DecodePath(Value value) {
  const std::string_view path = value.Text();
  if (path.starts_with('.') || path.ends_with('.') || path.find("..") != path.npos ||
      path.find_first_of("/[]$ ") != path.npos)
    value.Fail("is not a path; put dots between the fields, as in spec.workers.template");
  return std::string(path);
}

WorkloadDescription::PodSet DecodePodSet(Value entry) {
  entry.CheckFields(
      {"name", "each", "nameFrom", "replicas", "defaultReplicas", "template", "optional"});
  return {entry["name"].String(),
          DecodePath(entry["each"]),
          DecodePath(entry["nameFrom"]),
          DecodePath(entry["replicas"]),
          DecodeCount(entry["defaultReplicas"], 1),
          DecodePath(entry["template"].Required()),
          entry["optional"].Bool()};
}

// `path` must outlive the result.
Value At(Value value, std::string_view path) {
  for (std::size_t dot = 0; dot != std::string_view::npos; path.remove_prefix(dot + 1)) {
    dot = path.find('.');
    value = value[path.substr(0, dot)];
    if (dot == std::string_view::npos) break;
  }
  return value;
}

void AddPodSet(const WorkloadDescription::PodSet& set, Value from, std::string name,
               Expansion& out) {
  const Value pod = At(from, set.pod_template);
  if (set.optional && !pod.present()) return;
  if (!set.name_from.empty() && !At(from, set.name_from).empty())
    name = At(from, set.name_from).String();
  out.Add(std::move(name),
          set.replicas.empty() ? set.default_replicas
                               : DecodeCount(At(from, set.replicas), set.default_replicas),
          out.Template(pod));
}

}  // namespace

WorkloadDescription DecodeWorkloadDescription(Value entry) {
  entry.CheckFields({"apiVersion", "kind", "podSets", "divisible", "selector"});
  WorkloadDescription description{entry["apiVersion"].Required().String(),
                                  entry["kind"].Required().String(),
                                  entry["podSets"].List(DecodePodSet), entry["divisible"].Bool(),
                                  DecodePath(entry["selector"])};
  if (description.divisible &&
      (description.pod_sets.size() != 1 || !description.pod_sets.front().each.empty()))
    entry["divisible"].Fail(
        "needs exactly one entry in podSets, and that entry must not have the field \"each\"");
  return description;
}

std::span<const WorkloadDescription> BuiltInDescriptions() {
  static const std::vector<WorkloadDescription> kAll = [] {
    Tree tree;
    ParseYaml(kBuiltIn, tree);
    return Value(tree).Strict().List(DecodeWorkloadDescription);
  }();
  return kAll;
}

const WorkloadDescription* FindDescription(std::span<const WorkloadDescription> all,
                                           std::string_view api_version, std::string_view kind) {
  const auto found = std::ranges::find_if(all, [&](const WorkloadDescription& each) {
    return each.kind == kind && GroupOf(each.api_version) == GroupOf(api_version);
  });
  return found != all.end() ? &*found : nullptr;
}

void ExpandAsDescribed(const WorkloadDescription& description, const Object& object,
                       Expansion& out) {
  for (const WorkloadDescription::PodSet& set : description.pod_sets) {
    const std::string name =
        set.name.empty() ? fmt::format("pods-{}", out.pod_sets.size()) : set.name;
    if (set.each.empty()) {
      AddPodSet(set, object.root(), name, out);
      continue;
    }
    const Value entries = At(object.root(), set.each);
    const bool is_map = entries.type() == Type::kObject;
    std::size_t position = 0;
    for (const Value entry : is_map ? entries.Members() : entries.Items())
      AddPodSet(set, entry,
                is_map ? std::string(entry.key()) : fmt::format("{}-{}", name, position++), out);
  }
  if (!description.divisible || out.pod_sets.empty()) return;
  out.form = Expansion::Form::kDivisible;
  if (!description.selector.empty())
    out.selector = DecodeWorkloadSelector(At(object.root(), description.selector));
  AddClaimTemplates(object.spec(),
                    object.kind() == "StatefulSet" ? object.metadata()["name"].Text() : "",
                    out.pod_sets.front().pod.spec);
}

}  // namespace placement::io
