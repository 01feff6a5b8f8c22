#include "placement/fleet_updater.hpp"
#include "placement/testing/builders.hpp"
#include "placement/testing/fixture.hpp"
#include "tests/formats/manifests.hpp"
#include "tests/support/catch.hpp"

namespace placement::testing {

namespace {

using Catch::Matchers::ContainsSubstring;

std::string RangeOf(std::string_view item) {
  return YamlOf("v1 LimitRange", "limits", fmt::format("spec: {{limits: [{{{}}}]}}", item));
}

std::string Enforcing(std::string_view level) {
  return fmt::format(
      "---\n{{apiVersion: v1, kind: Namespace, metadata: {{name: default, labels: "
      "{{pod-security.kubernetes.io/enforce: {}}}}}}}\n",
      level);
}

const std::string kSandbox =
    YamlOf("node.k8s.io/v1 RuntimeClass", "sandbox",
           "overhead: {podFixed: {cpu: 250m}}, scheduling: {nodeSelector: {kind: safe}}");
const std::string kHigh = YamlOf("scheduling.k8s.io/v1 PriorityClass", "high", "value: 100");

TEST_CASE("A member's admission changes or refuses the pod", "[admission]") {
  struct Row {
    const char* name;
    std::string objects, pod, outcome;
  };
  const std::string at_most_two = RangeOf("type: Container, max: {cpu: 2}");
  const std::string sandboxed = "runtimeClassName: sandbox";
  const std::string quota = YamlOf("v1 ResourceQuota", "team", "spec: {hard: {limits.cpu: 100}}");
  const std::string restricted =
      "{spec: {securityContext: {runAsNonRoot: true, seccompProfile: {type: RuntimeDefault}}, "
      "containers: [{name: main, "
      "resources: {requests: {cpu: 1}}, securityContext: {allowPrivilegeEscalation: false, "
      "capabilities: {drop: [ALL]}}}]}}";
  const Row row = GENERATE_COPY(values<Row>({
      {"a maximum is the default, and overhead comes on top", at_most_two + kSandbox,
       PodOf("", sandboxed), "a 4 (cpu"},
      {"a limit is the request before any default", at_most_two + kSandbox,
       PodOf("limits: {cpu: 500m}", sandboxed), "a 12 (cpu"},
      {"a request above the default limit", at_most_two, PodOf("requests: {cpu: 3}"),
       "a 0 (LimitRange limits; with its defaults, a container would request more cpu than its "
       "limit of 2)"},
      {"below the minimum", RangeOf("type: Container, min: {cpu: 1500m}"), PodOf(),
       "a container must request at least 1500m cpu"},
      {"a ratio", RangeOf("type: Container, maxLimitRequestRatio: {cpu: 2}"),
       PodOf("requests: {cpu: 1}, limits: {cpu: 3}"), "at most 2 times its request"},
      {"a pod's maximum fills nothing", RangeOf("type: Pod, max: {cpu: 4}"), PodOf(),
       "a pod must have a limit of at most 4 cpu"},
      {"an unknown RuntimeClass", kSandbox, PodOf("", "runtimeClassName: other"),
       "a 0 (RuntimeClass other; the cluster has no such class)"},
      {"a RuntimeClass against the nodeSelector", kSandbox,
       PodOf("", sandboxed + ", nodeSelector: {kind: fast}"), "selects nodes with kind=safe"},
      {"an unknown PriorityClass", kHigh, PodOf("", "priorityClassName: higher"),
       "a 0 (PriorityClass higher; "},
      {"a priority of its own", kHigh, PodOf("", "priorityClassName: high, priority: 5"),
       "sets spec.priority to 5, but admission would give it 100"},
      {"a quota demands a limit", quota, PodOf(),
       "a 0 (ResourceQuota team; every container must state limits.cpu)"},
      {"which a LimitRange can supply", quota + at_most_two, PodOf(), "a 9 (cpu"},
      {"the baseline", Enforcing("baseline"), PodOf("", "hostPID: true"),
       "a 0 (Pod Security baseline; hostPID is true)"},
      {"a plain pod keeps the baseline", Enforcing("baseline"), PodOf(), "a 9 (cpu"},
      {"but is not restricted", Enforcing("restricted"), PodOf(),
       R"(in container "main", runAsNonRoot is not true)"},
      {"a restricted pod", Enforcing("restricted"), restricted, "a 9 (cpu"},
  }));
  CAPTURE(row.name);
  const Decision decision =
      PlaceManifests({MemberText("a", NodeWithCpus("n", 9, "kind: safe") + row.objects)},
                     DeploymentOf(100, row.pod))
          .at(0);
  REQUIRE(decision.failure);
  CHECK_THAT(decision.failure->message, ContainsSubstring(row.outcome));
}

TEST_CASE("A missing class refuses a pod only where its kind is known", "[admission]") {
  const std::string node = NodeWithCpus("n", 4, "kind: safe");
  const std::string none = GENERATE(
      as<std::string>(), "---\n{apiVersion: node.k8s.io/v1, kind: RuntimeClassList, items: []}\n",
      "---\napiVersion: node.k8s.io/v1\nitems: []\nkind: RuntimeClassList\n");
  const std::vector<Input> fleet = {MemberText("has", node + kSandbox),
                                    MemberText("lacks", node + none), MemberText("unknown", node)};
  const auto place = [&](int replicas, bool strict) {
    return PlaceManifests(
               fleet,
               DeploymentOf(replicas, PodOf("requests: {cpu: 1}", "runtimeClassName: sandbox")),
               {.strict = strict})
        .at(0);
  };
  CHECK(Shares(place(3, true)) == "has:3");
  const Decision doubtful = place(5, false);
  CHECK(Shares(doubtful) == "has:3 unknown:2");
  REQUIRE(doubtful.unchecked.size() == 1);
  CHECK(doubtful.unchecked.front().cluster == "unknown");
  CHECK_THAT(doubtful.unchecked.front().message, ContainsSubstring("kubectl get runtimeclasses"));
  CHECK(Shares(place(5, true)) == "Unchecked");
  CHECK(Shares(place(8, false)) == "Unschedulable");
}

TEST_CASE("Each member has its own PriorityClasses", "[admission]") {
  const std::string full =
      NodeWithCpus("n", 1) +
      YamlOf("v1 Pod", "old",
             "spec: {nodeName: n, priority: 50, containers: [{resources: {requests: {cpu: 1}}}]}");
  const auto member = [&](const std::string& name, std::string_view fields) {
    return MemberText(name, full + YamlOf("scheduling.k8s.io/v1 PriorityClass", "own-" + name,
                                          fmt::format("globalDefault: true, {}", fields)));
  };
  const std::vector<Input> fleet = {member("high", "value: 100"), member("low", "value: 10"),
                                    member("polite", "value: 200, preemptionPolicy: Never")};
  CHECK(Shares(PlaceManifests(fleet, DeploymentOf(1), {.preempt = true}).at(0)) == "high:1");
  CHECK(Shares(PlaceManifests(fleet, DeploymentOf(2), {.preempt = true}).at(0)) == "Unschedulable");
}

TEST_CASE("An export of version 1 does not say how its workloads stand with Pod Security",
          "[admission]") {
  const std::string binding =
      YamlOf("work.karmada.io/v1alpha2 ResourceBinding", "web",
             "spec: {resource: {apiVersion: apps/v1, kind: Deployment, name: web}, replicas: 1}");
  const std::string workload =
      R"({"apiVersion": "apps/v1", "kind": "Deployment", "metadata": {"name": "web"}, )"
      R"("spec": {"template": {"spec": {"containers": [{"name": "main"}]}}}})";
  const auto place = [&](const std::string& file) {
    return PlaceManifests({MemberText("a", NodeWithCpus("n", 4) + Enforcing("restricted")),
                           Text(workload, file).front()},
                          binding)
        .at(0);
  };
  CHECK(Shares(place("manifests.yaml")) == "Unschedulable");
  const Decision old = place("workloads.jsonl");
  CHECK(Shares(old) == "a:1");
  CHECK(old.unchecked.at(0).what == "Pod Security");
}

TEST_CASE("Quotas and LimitRanges count the claims that are made for each pod", "[admission]") {
  const std::string fast =
      "---\n{apiVersion: storage.k8s.io/v1, kind: StorageClass, metadata: {name: fast, "
      "annotations: {storageclass.kubernetes.io/is-default-class: 'true'}}, provisioner: disk}\n" +
      YamlOf("storage.k8s.io/v1 StorageClass", "slow", "provisioner: disk");
  const auto place = [&](const std::string& rule, std::string_view storage_class = "") {
    return Shares(
        PlaceManifests(
            {MemberText("a", NodeWithCpus("n", 8) + fast + rule)},
            YamlOf(
                "apps/v1 StatefulSet", "db",
                fmt::format(
                    "spec: {{replicas: 3, template: {}, volumeClaimTemplates: [{{metadata: {{name: "
                    "data}}, spec: {{resources: {{requests: {{storage: 10Gi}}}}, {}}}}}]}}",
                    PodOf(), storage_class)))
            .at(0));
  };
  const auto quota = [](const std::string& hard) {
    return YamlOf("v1 ResourceQuota", "q", "spec: {hard: {" + hard + "}}");
  };
  CHECK(place(quota("requests.storage: 30Gi")) == "a:3");
  CHECK(place(quota("requests.storage: 29Gi")) == "Unschedulable");
  CHECK(place(quota("fast.storageclass.storage.k8s.io/persistentvolumeclaims: 2")) ==
        "Unschedulable");
  CHECK(place(quota("fast.storageclass.storage.k8s.io/persistentvolumeclaims: 2"),
              "storageClassName: slow") == "a:3");
  CHECK(place(YamlOf("v1 LimitRange", "r",
                     "spec: {limits: [{type: PersistentVolumeClaim, max: {storage: 9Gi}}]}")) ==
        "Unschedulable");
}

TEST_CASE("Admission follows the objects that come and go, for a new node's pods too",
          "[admission]") {
  Fixture fixture(DefaultProfile());
  FleetUpdater updater(fixture.cache());
  const std::string group = YamlOf(
      "placement/v1 NodeGroup", "g",
      "spec: {maxSize: 1, template: {status: {allocatable: {cpu: 8, memory: 8Gi, pods: 99}}}}");
  REQUIRE(updater
              .Apply(MemberText("a", group + YamlOf("apps/v1 DaemonSet", "agent",
                                                    "spec: {template: " + PodOf("") + "}")))
              .ok());
  const auto fits = [&](int replicas, std::string_view resources) {
    return fixture.engine()
        .Decide(fixture.GetSnapshot(),
                ReadRequests(Text(DeploymentOf(replicas, PodOf(resources))))->requests.at(0))
        .scheduled();
  };
  const auto range = [](int cpus) {
    return MemberText(
        "a",
        YamlOf("v1 LimitRange", "r",
               fmt::format("spec: {{limits: [{{type: Container, defaultRequest: {{cpu: {}}}}}]}}",
                           cpus)));
  };
  CHECK((fits(8, "requests: {cpu: 1}") && fits(50, "")));
  REQUIRE(updater.Apply(range(2)).ok());
  CHECK((fits(6, "requests: {cpu: 1}") && !fits(7, "requests: {cpu: 1}") && fits(3, "") &&
         !fits(4, "")));
  REQUIRE(updater.Delete(range(2)).ok());
  CHECK((fits(8, "requests: {cpu: 1}") && fits(50, "")));
}

TEST_CASE("What is known of a fleet's admission is never reused for another fleet", "[admission]") {
  Fixture fixture(DefaultProfile());
  FleetUpdater updater(fixture.cache());
  const std::string limit =
      YamlOf("v1 LimitRange", "r", "spec: {limits: [{type: Container, max: {cpu: 500m}}]}");
  const Request request = ReadRequests(Text(DeploymentOf(1)))->requests.at(0);
  REQUIRE(updater.Apply(MemberText("a", NodeWithCpus("n", 8) + limit)).ok());
  REQUIRE(updater.Apply(MemberText("b", NodeWithCpus("n", 8))).ok());
  const Snapshot before = fixture.GetSnapshot();
  CHECK(Shares(fixture.engine().Decide(before, request)) == "b:1");
  REQUIRE(updater.Apply(MemberText("b", limit)).ok());
  CHECK(Shares(fixture.engine().Decide(fixture.GetSnapshot(), request)) == "Unschedulable");
  CHECK(Shares(fixture.engine().Decide(before, request)) == "b:1");
}

}  // namespace

}  // namespace placement::testing
