#include <map>
#include "placement/scheduler.hpp"
#include "placement/testing/builders.hpp"
#include "placement/testing/fixture.hpp"
#include "tests/formats/manifests.hpp"
#include "tests/support/catch.hpp"

namespace placement::testing {

namespace {

using Catch::Matchers::ContainsSubstring;

// Each pod set as "name 2x1500m/896Mi", with its count, its cpu and its memory.
std::string PodsOf(const std::string& manifests, const RequestOptions& options = {}) {
  const Request request = ReadRequests(Text(manifests), options)->requests.at(0);
  std::vector<Component> sets = request.components;
  if (request.pod) sets.push_back({"divided", request.replicas, *request.pod});
  std::vector<std::string> parts;
  if (request.groups) parts.push_back(fmt::format("{} groups", request.replicas));
  for (const Component& each : sets) {
    ResourceList requests = EffectiveRequests(each.pod.spec);
    parts.push_back(fmt::format("{} {}x{}m/{}Mi", each.name, each.replicas,
                                requests["cpu"].millis(), requests["memory"].units() >> 20));
  }
  return fmt::format("{}", fmt::join(parts, ", "));
}

TEST_CASE("A manifest is expanded into the pods that it creates", "[workloads]") {
  struct Row {
    std::string type, spec, pods;
  };
  const Row row = GENERATE(values<Row>({
      {"argoproj.io/v1alpha1 Rollout", "replicas: 3, template: POD", "divided 3x1000m/0Mi"},
      {"apps.kruise.io/v1beta1 StatefulSet", "template: POD", "divided 1x1000m/0Mi"},
      {"apps.kruise.io/v1alpha1 UnitedDeployment",
       "replicas: 4, template: {cloneSetTemplate: {spec: {template: POD}}}", "divided 4x1000m/0Mi"},
      {"batch/v1 CronJob", "jobTemplate: {spec: {parallelism: 5, completions: 2, template: POD}}",
       "job 2x1000m/0Mi"},
      {"apps.kruise.io/v1alpha1 AdvancedCronJob",
       "template: {jobTemplate: {spec: {template: POD}}}", "job 1x1000m/0Mi"},
      {"kubeflow.org/v1 Notebook", "template: POD", "notebook 1x1000m/0Mi"},
      {"kubeflow.org/v1 TFJob",
       "tfReplicaSpecs: {PS: {template: POD}, Worker: {replicas: 3, template: POD}}",
       "ps 1x1000m/0Mi, worker 3x1000m/0Mi"},
      {"kubeflow.org/v2beta1 MPIJob",
       "mpiReplicaSpecs: {Worker: {template: POD}, Launcher: {template: POD}}",
       "Launcher 1x1000m/0Mi, Worker 0x1000m/0Mi"},
      {"batch.volcano.sh/v1alpha1 Job",
       "tasks: [{replicas: 4, template: POD}, {name: b, replicas: 4, minAvailable: 2, template: "
       "POD}]",
       "task-0 4x1000m/0Mi, b 2x1000m/0Mi"},
      {"ray.io/v1 RayCluster",
       "enableInTreeAutoscaling: true, headGroupSpec: {template: POD}, workerGroupSpecs: "
       "[{replicas: 2, minReplicas: 3, maxReplicas: 2147483647, numOfHosts: 2, template: POD}]",
       "ray-head 1x1500m/512Mi, worker-1 6x1000m/0Mi"},
      {"ray.io/v1 RayJob", "rayClusterSpec: {headGroupSpec: {template: POD}}",
       "ray-head 1x1000m/0Mi, submitter 1x500m/200Mi"},
      {"ray.io/v1 RayService",
       "rayClusterConfig: {headGroupSpec: {template: POD}, workerGroupSpecs: [{groupName: gpu, "
       "replicas: 9, maxReplicas: 4, template: POD}]}",
       "ray-head 1x1000m/0Mi, gpu 4x1000m/0Mi"},
      {"flink.apache.org/v1beta1 FlinkDeployment",
       "flinkConfiguration: {taskmanager.numberOfTaskSlots: '2'}, job: {parallelism: 5}, "
       "jobManager: {resource: {cpu: 0.5, memory: 2048m}}, taskManager: {resource: {cpu: 2, "
       "memory: 4g}}",
       "jobmanager 1x500m/2048Mi, taskmanager 3x2000m/4096Mi"},
      {"sparkoperator.k8s.io/v1beta2 SparkApplication",
       "type: Python, driver: {memory: 512m}, executor: {instances: 2, memory: 5g}, "
       "dynamicAllocation: {enabled: true, minExecutors: 3}",
       "driver 1x1000m/896Mi, executor 3x1000m/7168Mi"},
      {"leaderworkerset.x-k8s.io/v1 LeaderWorkerSet",
       "replicas: 3, leaderWorkerTemplate: {size: 4, leaderTemplate: POD, workerTemplate: POD}",
       "3 groups, leader 1x1000m/0Mi, worker 3x1000m/0Mi"},
      {"jobset.x-k8s.io/v1alpha2 JobSet",
       "replicatedJobs: [{name: w, replicas: 3, template: {spec: {parallelism: 2, template: "
       "POD}}}]",
       "w 6x1000m/0Mi"},
      {"serving.kserve.io/v1beta1 InferenceService",
       "predictor: {minReplicas: 2, model: {resources: {requests: {cpu: 3}}}}",
       "predictor 2x3000m/2048Mi"},
      {"serving.kserve.io/v1alpha2 LLMInferenceService",
       "replicas: 2, parallelism: {data: 8, dataLocal: 2}, template: {containers: [{}]}, worker: "
       "{containers: [{}]}",
       "decode 2x0m/0Mi, decode-worker 6x0m/0Mi"},
      {"monitoring.coreos.com/v1 Prometheus",
       "replicas: 2, shards: 2, resources: {requests: {memory: 400Mi}}", "prometheus 4x10m/450Mi"},
      {"monitoring.coreos.com/v1 Alertmanager",
       "replicas: 3, containers: [{name: config-reloader, resources: {requests: {cpu: 5m}}}]",
       "alertmanager 3x5m/250Mi"},
      {"postgresql.cnpg.io/v1 Cluster", "instances: 3, resources: {limits: {cpu: 2}}",
       "instance 3x2000m/0Mi"},
  }));
  std::string spec = row.spec;
  for (std::size_t at = 0; (at = spec.find("POD")) != std::string::npos;)
    spec.replace(at, 3, PodOf());
  CAPTURE(row.type);
  CHECK(PodsOf(YamlOf(row.type, "w", "spec: {" + spec + "}")) == row.pods);
}

TEST_CASE("Other manifests can have a say in a workload's pods", "[workloads]") {
  const std::string job = YamlOf("trainer.kubeflow.org/v1alpha1 TrainJob", "w",
                                 "spec: {runtimeRef: {name: torch}, trainer: {numNodes: 4, "
                                 "resourcesPerNode: {requests: {cpu: 8}}}}");
  const std::string runtime =
      YamlOf("trainer.kubeflow.org/v1alpha1 ClusterTrainingRuntime", "torch",
             "spec: {template: {spec: {replicatedJobs: [{name: node, template: {metadata: "
             "{labels: {trainer.kubeflow.org/trainjob-ancestor-step: trainer}}, "
             "spec: {template: {spec: {containers: [{name: node}]}}}}}]}}}");
  CHECK(PodsOf(job + runtime) == "node 4x8000m/0Mi");
  CHECK(Shares(PlaceManifests({MemberText("a", NodeWithCpus("n", 99))}, job).at(0)) ==
        "UnknownWorkload");

  const std::string scaler =
      YamlOf("autoscaling/v2 HorizontalPodAutoscaler", "h",
             "spec: {scaleTargetRef: {kind: Deployment, name: web}, minReplicas: 5}");
  CHECK(PodsOf(DeploymentOf(2) + scaler) == "divided 5x1000m/0Mi");
  CHECK(PodsOf(DeploymentOf(7) + scaler) == "divided 7x1000m/0Mi");
  CHECK(PodsOf(DeploymentOf(0) + scaler) == "divided 0x1000m/0Mi");
}

TEST_CASE("A kind that holds containers is counted as described, or not placed", "[workloads]") {
  const std::string widget =
      YamlOf("example.com/v1 Widget", "w",
             "spec: {roles: {a: {copies: 2, pod: " + PodOf() + "}, b: {pod: " + PodOf() + "}}}");
  const Decision unknown = PlaceManifests({MemberText("a", NodeWithCpus("n", 99))}, widget).at(0);
  REQUIRE(Shares(unknown) == "UnknownWorkload");
  CHECK_THAT(unknown.failure->message, ContainsSubstring("spec.roles.a.pod.spec.containers") &&
                                           ContainsSubstring("workloadKinds"));

  const auto describe = [](const std::string& fields) {
    return ReadConfiguration(
        Text("{apiVersion: placement/v1, kind: EngineConfiguration, workloadKinds: [{apiVersion: "
             "example.com/v2, kind: Widget, " +
             fields + "}]}"));
  };
  const Cache cache(
      {.workload_kinds = describe("podSets: [{each: spec.roles, replicas: copies, template: pod}]")
                             ->registry.workload_kinds});
  const RequestOptions options{.fleet = cache.GetSnapshot()};
  CHECK(PodsOf(widget, options) == "a 2x1000m/0Mi, b 1x1000m/0Mi");
  CHECK_THAT(
      ErrorOf(ReadRequests(
          Text(YamlOf("example.com/v1 Widget", "w", "spec: {roles: [{copies: 2}]}")), options)),
      ContainsSubstring("Widget w: spec.roles[0].pod: is required"));
  CHECK_THAT(ErrorOf(describe("podSets: [{template: /spec/pod}]")),
             ContainsSubstring("put dots between the fields"));
  CHECK_THAT(ErrorOf(describe("divisible: true")),
             ContainsSubstring("needs exactly one entry in podSets"));
}

TEST_CASE("Without a policy, what cannot be divided goes whole to one cluster", "[workloads]") {
  const std::string job =
      YamlOf("kubeflow.org/v1 PyTorchJob", "w",
             "spec: {pytorchReplicaSpecs: {Worker: {replicas: 3, template: " + PodOf() + "}}}");
  const Input two = MemberText("a", NodeWithCpus("n", 2));
  CHECK(Shares(PlaceManifests({two, MemberText("b", NodeWithCpus("n", 2))}, job).at(0)) ==
        "Unschedulable");
  CHECK(Shares(PlaceManifests({two, MemberText("b", NodeWithCpus("n", 3)),
                               MemberText("c", NodeWithCpus("n", 9))},
                              job)
                   .at(0)) == "c:0");
}

TEST_CASE("A DaemonSet takes room on every node that admits it, and a CronJob takes none",
          "[workloads]") {
  const std::vector<Input> fleet = {MemberText("a", NodeWithCpus("big", 4, "os: linux") +
                                                        NodeWithCpus("other", 1) +
                                                        NodeWithCpus("small", 1, "os: linux"))};
  const std::vector<Decision> decisions = PlaceManifests(
      fleet,
      YamlOf("apps/v1 DaemonSet", "agent",
             "spec: {template: " + PodOf("requests: {cpu: 2}", "nodeSelector: {os: linux}") + "}") +
          YamlOf("batch/v1 CronJob", "report",
                 "spec: {jobTemplate: {spec: {parallelism: 4, template: " + PodOf() + "}}}") +
          DeploymentOf(5));
  CHECK(NodeShares(decisions.at(0)) == "big:1");
  CHECK(
      decisions.at(0).warnings ==
      std::vector<std::string>{"its pod would stay pending on 1 of the nodes of a, such as small"});
  CHECK(decisions.at(1).scheduled());
  CHECK(decisions.at(2).failure.value().shortfall == 1);
}

TEST_CASE("Groups of pods are divided whole", "[workloads]") {
  const std::string leader =
      GENERATE(as<std::string>(), "", "leaderTemplate: " + PodOf("requests: {cpu: 7}") + ", ");
  std::string seven;
  for (int i = 0; i < 7; ++i) seven += NodeWithCpus("n" + std::to_string(i), 8);
  const std::vector<Input> fleet = {
      MemberText("a", seven),
      MemberText("b", seven + NodeWithCpus("n7", 8) + NodeWithCpus("n8", 8))};
  const auto groups = [&](int count, const char* name) {
    return YamlOf(
        "leaderworkerset.x-k8s.io/v1 LeaderWorkerSet", name,
        fmt::format(
            "spec: {{replicas: {}, leaderWorkerTemplate: {{size: 4, {}workerTemplate: {}}}}}",
            count, leader, PodOf("requests: {cpu: 8}")));
  };
  const std::vector<Decision> decisions =
      PlaceManifests(fleet, groups(4, "four") + groups(3, "three") + groups(1, "one"));
  CHECK(Shares(decisions.at(0)) == "Unschedulable");
  CHECK(Shares(decisions.at(1)) == "a:1 b:2");
  CHECK(Shares(decisions.at(2)) == "Unschedulable");
}

TEST_CASE("Pods have the labels that their controller adds", "[workloads]") {
  const std::string nodes = NodeWithCpus("n1", 8) + NodeWithCpus("n2", 8);
  const auto apart = [](std::string_view term) {
    return PodOf(
        "", fmt::format(
                "affinity: {{podAntiAffinity: {{requiredDuringSchedulingIgnoredDuringExecution: "
                "[{{topologyKey: kubernetes.io/hostname, {}}}]}}}}",
                term));
  };
  const std::string job = YamlOf("batch/v1 Job", "w",
                                 "spec: {parallelism: 3, template: " +
                                     apart("labelSelector: {matchLabels: {job-name: w}}") + "}");
  CHECK(PlaceManifests({MemberText("a", nodes)}, job).at(0).failure.value().shortfall == 1);

  const std::string by_revision =
      apart("labelSelector: {matchLabels: {app: web}}, matchLabelKeys: [pod-template-hash]");
  const auto with_old_pod = [&](std::string_view image) {
    return std::vector{
        MemberText("a",
                   nodes + fmt::format("---\n{{apiVersion: v1, kind: Pod, metadata: {{name: old, "
                                       "labels: {{app: web, pod-template-hash: x}}}}, "
                                       "spec: {{nodeName: n1, containers: [{{image: '{}'}}]}}}}\n",
                                       image)),
        Text(YamlOf("work.karmada.io/v1alpha2 ResourceBinding", "web",
                    "spec: {resource: {apiVersion: apps/v1, kind: Deployment, name: web}, "
                    "replicas: 1, clusters: [{name: a, replicas: 1}]}"))
            .front()};
  };
  CHECK(Shares(PlaceManifests(with_old_pod("mirror.example/app:1"), DeploymentOf(3, by_revision))
                   .at(0)) == "Unschedulable");
  // The new revision's pods may share a node with the old one, but not with each other.
  const auto after_old_revision = [&](int replicas) {
    return PlaceManifests(with_old_pod("app:0"), DeploymentOf(replicas, by_revision)).at(0);
  };
  CHECK(Shares(after_old_revision(2)) == "a:2");
  CHECK_THAT(after_old_revision(3).failure.value().message, ContainsSubstring("2 of 3 new pods"));
}

TEST_CASE("A Deployment's pods spread as kube-scheduler spreads them by itself", "[workloads]") {
  const std::vector<Input> fleet = {
      MemberText("a", NodeWithCpus("big", 64) + NodeWithCpus("small", 16))};
  CHECK(NodeShares(PlaceManifests(fleet, DeploymentOf(2)).at(0)) == "big:1 small:1");
  CHECK(NodeShares(PlaceManifests(fleet, YamlOf("placement/v1 PlacementRequest", "web",
                                                "spec: {replicas: 2, template: " + PodOf() + "}"))
                       .at(0)) == "big:2");
}

TEST_CASE("Each group with an exclusive topology gets a domain to itself", "[workloads]") {
  // The racks hold 8, 8 and 2 pods.
  const std::string racks = NodeWithCpus("n1", 4, "rack: x") + NodeWithCpus("n2", 4, "rack: x") +
                            NodeWithCpus("n3", 8, "rack: y") + NodeWithCpus("n4", 2, "rack: z") +
                            NodeWithCpus("n5", 99);
  const auto annotated = [](std::string manifest, std::string_view key) {
    return manifest.insert(manifest.find("name: web"),
                           fmt::format("annotations: {{{}/exclusive-topology: rack}}, ", key));
  };
  const auto groups = [&](int replicas, int size, std::string_view leader = "") {
    return annotated(YamlOf("leaderworkerset.x-k8s.io/v1 LeaderWorkerSet", "web",
                            fmt::format("spec: {{replicas: {}, leaderWorkerTemplate: {{size: {}, "
                                        "workerTemplate: {}, {}}}}}",
                                        replicas, size, PodOf(), leader)),
                     "leaderworkerset.sigs.k8s.io");
  };
  const auto jobs = [&](int replicas, int size) {
    return annotated(
        YamlOf("jobset.x-k8s.io/v1alpha2 JobSet", "web",
               fmt::format("spec: {{replicatedJobs: [{{name: j, replicas: {}, template: {{spec: "
                           "{{parallelism: {}, template: {}}}}}}}]}}",
                           replicas, size, PodOf())),
        "alpha.jobset.sigs.k8s.io");
  };
  const auto place = [&](const std::string& manifest, const std::string& more = "") {
    return PlaceManifests({MemberText("a", racks + more)}, manifest).at(0);
  };

  const Decision two = place(groups(2, 3, "leaderTemplate: " + PodOf("requests: {cpu: 500m}")));
  REQUIRE(Shares(two) == "a:2");
  std::map<bool, int> in_y;
  for (const NodeDecision& node : two.clusters[0].nodes) in_y[node.name == "n3"] += node.replicas;
  CHECK(in_y == std::map<bool, int>{{false, 3}, {true, 3}});
  CHECK(Shares(place(groups(3, 2))) == "a:3");
  CHECK(Shares(PlaceManifests(
                   {MemberText("a", racks)},
                   YamlOf("leaderworkerset.x-k8s.io/v1 LeaderWorkerSet", "web",
                          "spec: {replicas: 9, leaderWorkerTemplate: {size: 3, workerTemplate: " +
                              PodOf() + "}}"))
                   .at(0)) == "a:9");
  CHECK(place(groups(3, 3)).failure.value().limited_by == "exclusive topology");
  std::string member = PodOf();
  member.insert(member.find("app: web"), "leaderworkerset.sigs.k8s.io/group-key: k, ");
  CHECK(Shares(place(groups(3, 2), RunningPod("other-0", "n1", member))) == "Unschedulable");

  CHECK(Shares(place(jobs(3, 2))) == "a:0");
  CHECK(Shares(place(jobs(3, 3))) == "Unschedulable");
}

TEST_CASE("A binding is decided on the pods of its workload, whatever the kind", "[workloads]") {
  const std::string ray = fmt::format(
      "{{headGroupSpec: {{template: {}}}, workerGroupSpecs: [{{groupName: w, replicas: 2, "
      "template: {}}}]}}",
      PodOf(), PodOf("requests: {cpu: 4}"));
  const auto decide = [&](const Profile& profile, std::string_view type, const std::string& spec,
                          std::string_view figures, int cpus) {
    const auto scheduler = *Scheduler::Create({.engine = {.profile = profile}});
    const auto status = [](int room) {
      return SummaryOf(room).insert(
          1,
          "apiEnablements: [{groupVersion: ray.io/v1, resources: [{kind: RayService}, {kind: "
          "RayCluster}]}, "
          "{groupVersion: argoproj.io/v1alpha1, resources: [{kind: Rollout}]}], ");
    };
    const std::string other =
        YamlOf("cluster.karmada.io/v1alpha1 Cluster", "b", "status: " + status(cpus - 1));
    REQUIRE(LoadFleet({ControlPlaneText(
                          other + YamlOf(type, "web", "spec: " + spec) + BindingOf(type, figures),
                          status(cpus))},
                      scheduler->cache())
                .ok());
    const Snapshot fleet = scheduler->cache().GetSnapshot();
    return Shares(scheduler->Schedule(*fleet.Bindings().at(0)).decision);
  };
  // Karmada counts this as 3 replicas, and needs that count back. They only work together.
  const std::string service = "{rayClusterConfig: " + ray + "}";
  const std::string_view three = "replicas: 3, replicaRequirements: {resourceRequest: {cpu: 4}}";
  CHECK(decide(DefaultProfile(), "ray.io/v1 RayService", service, three, 9) == "a:3");
  CHECK(decide(DefaultProfile(), "ray.io/v1 RayService", service, three, 8) == "Unschedulable");
  CHECK(decide(KarmadaProfile(), "ray.io/v1 RayService", service, three, 8) == "a:2 b:1");
  // Karmada counts nothing of these.
  CHECK(decide(DefaultProfile(), "ray.io/v1 RayCluster", ray, "", 9) == "a:0");
  CHECK(decide(KarmadaProfile(), "ray.io/v1 RayCluster", ray, "", 2) == "a:0 b:0");
  const std::string rollout = "{replicas: 5, template: " + PodOf() + "}";
  CHECK(decide(DefaultProfile(), "argoproj.io/v1alpha1 Rollout", rollout, "", 5) == "a:0");
  CHECK(decide(DefaultProfile(), "argoproj.io/v1alpha1 Rollout", rollout, "replicas: 5", 3) ==
        "a:3 b:2");
}

TEST_CASE("A Spark role's template is laid under what Spark asks for", "[workloads]") {
  const std::string sidecar =
      "{spec: {containers: [{name: log, resources: {requests: {cpu: 250m}}}, {name: "
      "spark-kubernetes-driver, resources: {requests: {cpu: 9}}}]}}";
  CHECK(PodsOf(YamlOf("sparkoperator.k8s.io/v1beta2 SparkApplication", "w",
                      "spec: {type: Java, driver: {template: " + sidecar + "}, executor: {}}")) ==
        "driver 1x1250m/1408Mi, executor 1x1000m/1408Mi");
}

}  // namespace

}  // namespace placement::testing
