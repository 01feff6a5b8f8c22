#include <fmt/format.h>

#include <string>
#include <vector>

#include "tests/formats/helpers.hpp"
#include "tests/support/catch.hpp"

namespace placement::testing {
namespace {

using Catch::Matchers::ContainsSubstring;
using Strings = std::vector<std::string>;

std::string Manifest(const std::string& version, const std::string& kind, const std::string& spec,
                     const std::string& metadata = "name: web") {
  return fmt::format("---\n{{apiVersion: {}, kind: {}, metadata: {{{}}}, spec: {{{}}}}}\n", version,
                     kind, metadata, spec);
}

std::string PodWith(const std::string& spec) { return Manifest("v1", "Pod", spec); }

std::string RequestWith(const std::string& spec) {
  return Manifest("placement/v1", "PlacementRequest", spec);
}

std::string PolicyFor(const std::string& kind, const std::string& spec = "",
                      const std::string& rules = "") {
  return Manifest("policy.karmada.io/v1alpha1", "PropagationPolicy",
                  fmt::format("resourceSelectors: [{{apiVersion: v1, kind: {}}}], {}", kind, spec),
                  fmt::format("name: rules, annotations: {{placement/rules: '{}'}}", rules));
}

const char* const kBinding = R"(
apiVersion: work.karmada.io/v1alpha2
kind: ResourceBinding
metadata: {name: web-pod, annotations: {propagationpolicy.karmada.io/name: front}}
spec:
  resource: {apiVersion: v1, kind: Pod, name: web, uid: u1}
  replicas: 3
  replicaRequirements:
    resourceRequest: {cpu: 250m}
    nodeClaim: {nodeSelector: {disk: ssd}, tolerations: [{key: spot, operator: Exists}]}
  components: [{name: worker, replicas: 2, replicaRequirements: {resourceRequest: {cpu: 1}}}]
  clusters: [{name: a, replicas: 2}]
  gracefulEvictionTasks: [{fromCluster: b}]
  workloadAffinityGroups: {affinityGroup: app=x, antiAffinityGroup: app=y}
  schedulePriority: {priority: 7}
  rescheduleTriggeredAt: "2026-03-01T11:30:00.5Z"
status: {lastScheduledTime: "2026-03-01T12:00:00+01:00", schedulerObservingAffinityName: backup}
)";

Request Only(const std::vector<Input>& inputs, const RequestOptions& options = {}) {
  const Result<LoadedRequests> loaded = ReadRequests(inputs, options);
  REQUIRE(ErrorOf(loaded) == "ok");
  REQUIRE(loaded->requests.size() == 1);
  return loaded->requests[0];
}

Request Only(const std::string& yaml, const RequestOptions& options = {}) {
  return Only(Text(yaml), options);
}

TEST_CASE("Each kind of workload has its own count of replicas", "[io]") {
  struct Row {
    std::string version, kind, spec;
    int replicas;
  };
  const auto row = GENERATE(values<Row>({
      {"apps/v1", "Deployment", "", 1},
      {"apps/v1", "StatefulSet", "replicas: 0", 0},
      {"apps/v1", "ReplicaSet", "replicas: 4.0", 4},
      {"batch/v1", "Job", "completions: 9", 1},
      {"batch/v1", "Job", "parallelism: 5", 5},
      {"batch/v1", "Job", "parallelism: 5, completions: 3", 3},
      {"v1", "Pod", "", 1},
      {"placement/v1", "PlacementRequest", "", 1},
  }));
  CAPTURE(row.kind, row.spec);
  const Request request = Only(Manifest(row.version, row.kind, "template: {}, " + row.spec));
  CHECK(request.replicas == row.replicas);
  CHECK(request.placement.division == Division::kDynamicWeight);
  CHECK(request.workload ==
        ObjectRef{row.version == "placement/v1" ? "" : row.version, row.kind, "default", "web"});
}

TEST_CASE("Unquoted quantities are exact", "[io]") {
  const std::string file = GENERATE("in.json", "in.yaml");
  const Request request = Only(Text(R"({"apiVersion":"v1","kind":"Pod","metadata":{"name":"p"},
    "spec":{"overhead":{"cpu":0.1,"memory":1e9,"a":1.0000000000000000001,"b":9007199254740993}}})",
                                    file));
  const ResourceList& amounts = request.pod->spec.overhead;
  CHECK(amounts.at("cpu").millis() == 100);
  CHECK(amounts.at("memory").units() == 1'000'000'000);
  CHECK(amounts.at("a").millis() == 1001);
  CHECK(amounts.at("b").units() == 9'007'199'254'740'993);
}

TEST_CASE("A placement takes Karmada's defaults", "[io]") {
  struct Row {
    std::string scheduling;
    Division division;
    std::size_t warnings;
  };
  const auto row = GENERATE(values<Row>({
      {"null", Division::kDuplicated, 0},
      {"{}", Division::kStaticWeight, 0},
      {"{replicaSchedulingType: Duplicated}", Division::kDuplicated, 0},
      {"{replicaDivisionPreference: Aggregated}", Division::kAggregated, 0},
      {"{weightPreference: {dynamicWeight: AvailableReplicas}}", Division::kDynamicWeight, 0},
      {"{weightPreference: {dynamicWeight: AvailableReplicas, staticWeightList: [{weight: 1}]}}",
       Division::kDynamicWeight, 1},
  }));
  CAPTURE(row.scheduling);
  const Request request = Only(RequestWith(
      "placement: {spreadConstraints: [{}], replicaScheduling: " + row.scheduling + "}"));
  CHECK(request.placement.division == row.division);
  CHECK(request.warnings.size() == row.warnings);
  CHECK(request.placement.spread_constraints.at(0).field == SpreadField::kCluster);
  CHECK(request.placement.spread_constraints.at(0).min_groups == 1);
}

TEST_CASE("A bad request says where, what was found and what would work", "[io]") {
  struct Row {
    std::string name, text, error;
  };
  const std::vector<Row> rows = {
      {"a slip in a placement", RequestWith("placement: {clusterAffinity: {clustrNames: [a]}}"),
       "in.yaml:2: PlacementRequest web: spec.placement.clusterAffinity.clustrNames: "
       "unknown field; did you mean \"clusterNames\"?"},
      {"a slip in our own kind", RequestWith("replica: 2"), "did you mean \"replicas\"?"},
      {"no near name", RequestWith("size: 2"), "use replicas, template, clusters or placement"},
      {"a slip in our kind's name", Manifest("placement/v1", "PlacmentRequest", ""),
       "did you mean \"PlacementRequest\"?"},
      {"a slip in a workload's kind", Manifest("apps/v1", "deployment", ""),
       "did you mean \"Deployment\"?"},
      {"a slip that loses a whole placement", PolicyFor("Pod", "placment: {}"),
       "PropagationPolicy rules: spec.placment: unknown field; did you mean \"placement\"?"},
      {"one level too shallow", PolicyFor("Pod", "replicaScheduling: {}"),
       "spec.replicaScheduling: belongs under spec.placement"},
      {"field and label",
       RequestWith("placement: {spreadConstraints: [{spreadByField: zone, spreadByLabel: a}]}"),
       "spreadConstraints[0].spreadByLabel: cannot be combined with spreadByField"},
      {"what the model refuses",
       PolicyFor("Pod", "placement: {spreadConstraints: [{minGroups: 3, maxGroups: 2}]}"),
       "PropagationPolicy rules: spec.placement.spreadConstraints[0].maxGroups: "},
      {"a quoted count", RequestWith("replicas: '3'"),
       "spec.replicas: expected a whole number, found the text \"3\""},
      {"a fraction", RequestWith("replicas: 2.5"), "expected a whole number in plain digits"},
      {"an overflow", RequestWith("replicas: 4294967297"), "from 0 to 1000000, found 4294967297"},
      {"a negative count", Manifest("batch/v1", "Job", "completions: -1"), "spec.completions: "},
      {"no template", Manifest("apps/v1", "Deployment", ""), "spec.template: is required"},
      {"a pod's own field", PodWith("topologySpreadConstraints: [{maxSkew: 0, topologyKey: k}]"),
       "Pod web: spec.topologySpreadConstraints[0].maxSkew: "},
      {"a slip in the annotation", PolicyFor("Pod", "", "replicaLimit: []"),
       "annotation placement/rules: replicaLimit: unknown field; did you mean \"replicaLimits\"?"},
      {"limits on Duplicated", PolicyFor("Pod", "", "replicaLimits: [{min: 1}]"),
       "annotation placement/rules: replicaLimits: needs Divided"},
      {"one object twice", PodWith("") + PodWith(""), "in.yaml:4: Pod web: is defined twice"},
  };
  for (const Row& row : rows) {
    CAPTURE(row.name);
    CHECK_THAT(ErrorOf(ReadRequests(Text(row.text))), ContainsSubstring(row.error));
  }
}

TEST_CASE("Policies decide what becomes of each manifest", "[io]") {
  const Result<LoadedRequests> loaded =
      ReadRequests(Text(PodWith("") + Manifest("v1", "ConfigMap", "") +
                        Manifest("v1", "Service", "") + RequestWith("") + PolicyFor("ConfigMap")));
  REQUIRE(ErrorOf(loaded) == "ok");
  REQUIRE(loaded->requests.size() == 3);
  CHECK(loaded->requests[0].lacks_policy);
  CHECK(loaded->requests[1].policy == "rules");
  CHECK_FALSE(loaded->requests[1].IsWorkload());
  CHECK_FALSE(loaded->requests[2].lacks_policy);
  CHECK(loaded->origins[2] == "in.yaml:8: PlacementRequest web");
  CHECK(loaded->notes == Strings{"skipped 1 object that no policy selects: 1 Service"});
}

TEST_CASE("Only another scheduler's name is warned of", "[io]") {
  const auto warnings = [](const std::string& name) {
    return ReadRequests(Text(PodWith("") + PolicyFor("Pod", "schedulerName: " + name)))
        ->requests.at(0)
        .warnings;
  };
  CHECK(warnings("placement").empty());
  CHECK(warnings("other").size() == 1);
}

TEST_CASE("An unknown field of a stored policy is no typing slip", "[io]") {
  const auto read = [](const std::string& metadata) {
    return ReadRequests(Text(
        PodWith("") +
        Manifest("policy.karmada.io/v1alpha1", "PropagationPolicy",
                 "resourceSelectors: [{apiVersion: v1, kind: Pod}], placement: {tiers: [gold]}",
                 metadata)));
  };
  CHECK_THAT(ErrorOf(read("name: typed")), ContainsSubstring("tiers: unknown field"));
  CHECK(read("name: stored, resourceVersion: '7'")->requests.at(0).placement.unknown_rule ==
        "spec.placement.tiers");
}

TEST_CASE("A claim that goes with its workloads is not called skipped", "[io]") {
  const std::string claim =
      Manifest("v1", "PersistentVolumeClaim", "resources: {requests: {storage: 1Gi}}");
  CHECK(ReadRequests(Text(claim))->notes.empty());
  CHECK(ReadRequests(Text(claim + PolicyFor("ConfigMap")))->notes ==
        Strings{"skipped 1 object that no policy selects: 1 PersistentVolumeClaim"});
}

TEST_CASE("The annotation adds limits and shares to a policy", "[io]") {
  const Placement placement =
      Only(PodWith("") +
           PolicyFor("Pod",
                     "placement: {replicaScheduling: {}, "
                     "spreadConstraints: [{spreadByField: region, minGroups: 2}]}",
                     R"({"replicaLimits": [{"min": 1, "max": 5}], "spreadConstraints": [
                          {"spreadByLabel": "rack", "maxPercent": 30},
                          {"spreadByField": "region", "maxPercent": 60}]})"))
          .placement;
  CHECK(placement.replica_limits.at(0).min == 1);
  CHECK(placement.replica_limits.at(0).max == 5);
  REQUIRE(placement.spread_constraints.size() == 2);
  CHECK(placement.spread_constraints[0].min_groups == 2);
  CHECK(placement.spread_constraints[0].max_percent == 60);
  CHECK(placement.spread_constraints[1].label == "rack");
  CHECK(placement.spread_constraints[1].max_percent == 30);
}

TEST_CASE("A binding is a request with its history", "[io]") {
  const Request request = Only(kBinding);
  CHECK(request.workload == ObjectRef{"v1", "Pod", "default", "web"});
  CHECK(request.binding->name == "web-pod");
  CHECK(request.policy == "front");
  CHECK(request.replicas == 3);
  CHECK(request.pod->spec.containers.at(0).requests.at("cpu").millis() == 250);
  CHECK(request.pod->spec.node_selector == Labels{{"disk", "ssd"}});
  CHECK(request.pod->spec.tolerations.at(0).any_value);
  CHECK(request.components.at(0).pod.spec.containers.at(0).requests.at("cpu").millis() == 1000);
  CHECK(request.affinity_group == "app=x");
  CHECK(request.anti_affinity_group == "app=y");
  CHECK(request.priority == 7);
  CHECK(request.fresh);  // 12:00+01:00 is the earlier time.
}

TEST_CASE("A manifest continues from its binding in the fleet", "[io]") {
  Cache cache({});
  REQUIRE(ErrorOf(LoadFleet(Text(kBinding), cache)) == "ok");
  const Request request = Only(PodWith(""), {.fleet = cache.GetSnapshot()});
  CHECK(request.previous.at(0).name == "a");
  CHECK(request.previous.at(0).replicas == 2);
  CHECK(request.observed_affinity == "backup");
  CHECK(request.evicting_from == Strings{"b"});
  CHECK(request.uid == "u1");
  CHECK(request.replicas == 1);
}

TEST_CASE("Priority comes from the pod, else from its class", "[io]") {
  struct Row {
    std::string name, text;
    int priority;
  };
  const auto row = GENERATE(values<Row>({
      {"a number beats the class", PodWith("priority: 0, priorityClassName: high"), 0},
      {"a class of the fleet", PodWith("priorityClassName: high"), 9},
      {"the global default", PodWith(""), 2},
      {"a built-in class", PodWith("priorityClassName: system-node-critical"), 2'000'001'000},
      {"a class among the manifests beats the fleet's",
       PodWith("priorityClassName: high") +
           "---\n{apiVersion: scheduling.k8s.io/v1, "
           "kind: PriorityClass, metadata: {name: high}, value: 5}",
       5},
  }));
  CAPTURE(row.name);
  const Request request = Only(row.text, {.priority_classes = {{{"high", 9}, {"low", 2}}, "low"}});
  CHECK(request.priority == row.priority);
  CHECK(request.pod->spec.priority == row.priority);
}

TEST_CASE("A rule that cannot be checked is never dropped in silence", "[io]") {
  struct Row {
    std::string text;
    Strings unchecked;
  };
  const auto row = GENERATE(values<Row>({
      {PodWith("volumes: [{name: a, configMap: {}}, {name: b, emptyDir: {}}], novelty: 1"), {}},
      {PodWith("volumes: [{name: a, persistentVolumeClaim: {}}, {name: b, ephemeral: {}}]"),
       {"lacks claims", "lacks claims"}},
      {Manifest("apps/v1", "StatefulSet",
                "template: {}, volumeClaimTemplates: [{metadata: {name: a}}]"),
       {"lacks claims"}},
      {PodWith("resourceClaims: [{name: a}]"), {"lacks claims"}},
      {PodWith("schedulingGates: [{name: a}]"), {"lacks scheduling gate"}},

      {PodWith("schedulerName: volcano"), {"lacks schedulerName"}},
      {PodWith("schedulerName: configured"), {}},
      {PodWith("tolerations: [{key: sla, operator: Gt}]"), {"toleration \"sla\" (operator Gt)"}},
  }));
  CAPTURE(row.text);
  PodSpec pod = Only(row.text, {.scheduler_name = "configured"}).pod.value().spec;
  for (const Unchecked& each : pod.missing_facts) pod.unchecked.push_back("lacks " + each.what);
  CHECK(pod.unchecked == row.unchecked);
}

TEST_CASE("A pod's scheduling rules are decoded", "[io]") {
  const PodSpec spec = Only(PodWith(R"(
    hostNetwork: true, resources: {limits: {cpu: 2}},
    initContainers: [{restartPolicy: Always, ports: [{containerPort: 53, protocol: UDP}]}],
    topologySpreadConstraints: [{topologyKey: zone, maxSkew: 2, whenUnsatisfiable: ScheduleAnyway,
                                 nodeAffinityPolicy: Ignore, nodeTaintsPolicy: Honor}],
    affinity: {
      nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {}},
      podAntiAffinity: {preferredDuringSchedulingIgnoredDuringExecution:
        [{weight: 4, podAffinityTerm: {topologyKey: zone, labelSelector: {}}}]}})"))
                           .pod->spec;
  CHECK(spec.host_network);
  CHECK(spec.limits.at("cpu").units() == 2);
  CHECK(spec.init_containers.at(0).sidecar);
  CHECK(spec.init_containers.at(0).ports.at(0).protocol == Protocol::kUdp);
  const TopologySpreadConstraint& spread = spec.topology_spread.at(0);
  CHECK((!spread.hard && !spread.honor_node_affinity && spread.honor_node_taints));
  CHECK_FALSE(spread.selector.has_value());
  CHECK(spec.required_node_affinity.value().empty());
  CHECK(spec.pod_anti_affinity.preferred.at(0).weight == 4);
  CHECK(spec.pod_anti_affinity.preferred.at(0).selector == LabelSelector{});
}

}  // namespace
}  // namespace placement::testing
