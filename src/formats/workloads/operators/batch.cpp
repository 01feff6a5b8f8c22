// Volcano, JobSet, Kubeflow Trainer, KubeRay and Argo Workflows.

#include <fmt/format.h>
#include <algorithm>
#include <utility>
#include "src/formats/kinds/pod.hpp"
#include "src/formats/kinds/values.hpp"
#include "src/formats/text/object.hpp"
#include "src/formats/workloads/operators/operators.hpp"

namespace placement::io {

namespace {

constexpr std::string_view kExclusiveJobs = "alpha.jobset.sigs.k8s.io/exclusive-topology";

Container ContainerWithLimits(std::int64_t millicores, std::int64_t mebibytes) {
  const ResourceList amounts = {{std::string(kCpu), Quantity::FromMillis(millicores)},
                                {std::string(kMemory), Quantity::FromUnits(mebibytes << 20U)}};
  return {.requests = amounts, .limits = amounts};
}

// `jobset` has the metadata and the spec of a JobSet. All of its Jobs count at once.
void AddReplicatedJobs(Value jobset, Expansion& out) {
  for (const Value each : jobset["spec"]["replicatedJobs"].Items()) {
    const Value job = each["template"].Required();
    out.Add(each["name"].Required().String(),
            std::int64_t{DecodeCount(each["replicas"], 1)} * PodsOfJob(job["spec"]),
            out.Template(job["spec"]["template"]));
  }
}

// Splits the pod sets that AddReplicatedJobs has added, where each Job needs a domain to itself.
void KeepJobsApart(Value jobset, std::string_view name, Expansion& out) {
  std::vector<Component> given = std::exchange(out.pod_sets, {});
  auto set = given.begin();
  for (const Value each : jobset["spec"]["replicatedJobs"].Items()) {
    Component& own = *set++;
    Value key = each["template"]["metadata"]["annotations"][kExclusiveJobs];
    if (key.empty()) key = jobset["metadata"]["annotations"][kExclusiveJobs];
    const std::int32_t jobs = DecodeCount(each["replicas"], 1);
    if (key.empty() || jobs == 0) {
      out.pod_sets.push_back(std::move(own));
      continue;
    }
    own.replicas /= jobs;
    for (Component& job : CopiesApart({&own, 1}, jobs, {key.String(), "jobset.sigs.k8s.io/job-key"},
                                      fmt::format("{}/{}", name, own.name))) {
      job.pod.spec.pod_anti_affinity.required.back().namespace_selector.emplace();
      out.pod_sets.push_back(std::move(job));
    }
  }
}

void AddRayCluster(Value spec, Expansion& out) {
  PodTemplate head = out.Template(spec["headGroupSpec"]["template"]);
  if (spec["enableInTreeAutoscaling"].Bool()) {
    const Value resources = spec["autoscalerOptions"]["resources"];
    head.spec.containers.push_back(resources.present() ? ContainerOf(resources)
                                                       : ContainerWithLimits(500, 512));
  }
  out.Add("ray-head", 1, std::move(head));
  int position = 0;
  for (const Value group : spec["workerGroupSpecs"].Items()) {
    // KubeRay's default maximum is 2^31 - 1, so it is not read as a count.
    const std::int64_t wanted = std::min<std::int64_t>(
        std::max(DecodeCount(group["replicas"], 0), DecodeCount(group["minReplicas"], 0)),
        group["maxReplicas"].Int32(INT32_MAX));
    ++position;
    out.Add(group["groupName"].empty() ? fmt::format("worker-{}", position)
                                       : group["groupName"].String(),
            group["suspend"].Bool() ? 0 : wanted * DecodeCount(group["numOfHosts"], 1),
            out.Template(group["template"]));
  }
}

}  // namespace

void ExpandVolcanoJob(const Object& object, Expansion& out) {
  for (const Value task : object.spec()["tasks"].Items()) {
    const std::string name =
        task["name"].empty() ? fmt::format("task-{}", out.pod_sets.size()) : task["name"].String();
    const std::int32_t replicas = DecodeCount(task["replicas"], 0);
    const std::int32_t needed = std::min(replicas, DecodeCount(task["minAvailable"], replicas));
    if (needed < replicas)
      out.warnings.push_back(
          fmt::format("of the {} pods of {}, only the {} of its minAvailable were placed", replicas,
                      name, needed));
    out.Add(name, needed, out.Template(task["template"]));
  }
}

void ExpandJobSet(const Object& object, Expansion& out) {
  AddReplicatedJobs(object.root(), out);
  KeepJobsApart(object.root(), Describe(object), out);
}

void ExpandTrainJob(const Object& object, const Object& runtime, Expansion& out) {
  const Value trainer = object.spec()["trainer"];
  const Value jobset = runtime.spec()["template"].Required();
  AddReplicatedJobs(jobset, out);
  auto set = out.pod_sets.begin();
  for (const Value each : jobset["spec"]["replicatedJobs"].Items()) {
    Component& own = *set++;
    if (each["template"]["metadata"]["labels"]["trainer.kubeflow.org/trainjob-ancestor-step"]
            .Text() != "trainer")
      continue;
    own.replicas =
        DecodeCount(trainer["numNodes"], DecodeCount(runtime.spec()["mlPolicy"]["numNodes"], 1));
    auto container = own.pod.spec.containers.begin();
    for (const Value written : each["template"]["spec"]["template"]["spec"]["containers"].Items()) {
      Container& node = *container++;
      if (written["name"].Text() != "node") continue;
      const Container given = ContainerOf(trainer["resourcesPerNode"]);
      for (const auto& [resource, amount] : given.requests) node.requests[resource] = amount;
      for (const auto& [resource, amount] : given.limits) node.limits[resource] = amount;
    }
    if (runtime.spec()["mlPolicy"]["mpi"].present())
      own.pod.spec.unchecked.emplace_back("the launcher and the nodes of an MPI runtime");
    if (!object.spec()["runtimePatches"].empty())
      own.pod.spec.unchecked.emplace_back("its runtimePatches");
  }
  KeepJobsApart(jobset, Describe(object), out);
}

void ExpandRay(const Object& object, Expansion& out) {
  const Value spec = object.spec();
  if (object.kind() == "RayCluster") return AddRayCluster(spec, out);
  if (object.kind() == "RayService") return AddRayCluster(spec["rayClusterConfig"].Required(), out);
  if (spec["rayClusterSpec"].present()) AddRayCluster(spec["rayClusterSpec"], out);
  if (!spec["submissionMode"].empty() && spec["submissionMode"].Text() != "K8sJobMode") return;
  if (spec["submitterPodTemplate"].present())
    return out.Add("submitter", 1, out.Template(spec["submitterPodTemplate"]));
  PodTemplate submitter = out.TemplateFrom(spec, {});
  submitter.spec.containers = {ContainerWithLimits(1000, 1024)};
  submitter.spec.containers.front().requests = ContainerWithLimits(500, 200).requests;
  out.Add("submitter", 1, std::move(submitter));
}

void ExpandWorkflow(const Object& object, Expansion& out) {
  PodTemplate pod = out.TemplateFrom(object.spec(), {"affinity", "nodeSelector", "tolerations"});
  pod.spec.unchecked.emplace_back("what the workflow's steps request");
  out.form = Expansion::Form::kDivisible;
  out.Add("steps", DecodeCount(object.spec()["parallelism"], 1), std::move(pod));
}

}  // namespace placement::io
