// Node groups from files to printed plans.

#include <fmt/format.h>

#include <string>
#include <vector>

#include "placement/report.hpp"
#include "tests/core/engine/growth_helpers.hpp"
#include "tests/formats/helpers.hpp"
#include "tests/support/random.hpp"

namespace placement::testing {
namespace {

using Catch::Matchers::ContainsSubstring;
using Expander = GrowthOptions::Expander;

const std::string kTemplate = "template: {status: {allocatable: {cpu: 4, memory: 16Gi}}}";
const std::string kMaxSize = "cluster.x-k8s.io/cluster-api-autoscaler-node-group-max-size";
const std::string kCapacity = "capacity.cluster-autoscaler.kubernetes.io/";
const std::string kShape = kCapacity + "cpu: '4', " + kCapacity + "memory: 16Gi";

std::string Document(const std::string& version, const std::string& kind,
                     const std::string& metadata, const std::string& rest) {
  return fmt::format("---\n{{apiVersion: {}, kind: {}, metadata: {{{}}}, {}}}\n", version, kind,
                     metadata, rest);
}

std::string Own(const std::string& kind, const std::string& name, const std::string& spec) {
  return Document("placement/v1", kind, "name: " + name, "spec: {" + spec + "}");
}

std::string Group(const std::string& more = "", const std::string& name = "g") {
  return Own("NodeGroup", name, "maxSize: 9, " + kTemplate + ", " + more);
}

std::string Machines(const std::string& kind, const std::string& annotations, int replicas = 0) {
  return Document("cluster.x-k8s.io/v1beta1", kind, "name: md, annotations: {" + annotations + "}",
                  fmt::format("spec: {{clusterName: edge, replicas: {}}}", replicas));
}

std::string Daemons(const std::string& name, const std::string& more = "") {
  return Document(
      "apps/v1", "DaemonSet", "name: " + name,
      "spec: {template: {spec: {containers: [{resources: {requests: {cpu: 2}}}], " + more + "}}}");
}

Decision Decide(const std::vector<Input>& inputs, int replicas, const GrowthOptions& growth = {}) {
  Profile profile = DefaultProfile();
  profile.growth = growth;
  Fixture fleet(profile);
  REQUIRE(ErrorOf(LoadFleet(inputs, fleet.cache())) == "ok");
  return fleet.Decide(TestRequest(replicas));
}

std::string Plan(const std::string& fleet, int replicas) {
  return NewNodes(Decide(Text(fleet), replicas));
}

std::string LoadError(const std::string& fleet) {
  Cache cache({});
  return ErrorOf(LoadFleet(Text(fleet), cache));
}

TEST_CASE("A NodeGroup gives its sizes, price, members and starting pods", "[io][growth]") {
  CHECK(Plan(Group(), 36) == "g:9");
  CHECK(Plan(Group(), 37) == "Unschedulable");
  CHECK(Plan(Group("targetSize: 2"), 9) == "g:1");
  CHECK(Plan(Group("hourlyPrice: 2") + Group("hourlyPrice: 1.5", "h"), 1) == "h:1");
  CHECK(Plan(Group("pods: [{spec: {containers: [{resources: {requests: {cpu: 3}}}]}}]"), 2) ==
        "g:2");
  const std::string member =
      Document("v1", "Node", "name: n, labels: {pool: g}", "status: {allocatable: {pods: 0}}");
  CHECK(Plan(Group("targetSize: 1, nodeSelector: {pool: g}") + member, 1) == "g:1");
}

TEST_CASE("A malformed group is an error that names it", "[io][growth]") {
  const auto row = GENERATE(table<std::string, std::string>({
      {Group("hourlyprice: 1"), R"(NodeGroup g: spec.hourlyprice: unknown field; did you mean)"},
      {Group("hourlyPrice: -1"), "NodeGroup g: spec.hourlyPrice: expected a number from 0"},
      {Group("hourlyPrice: cheap"), "NodeGroup g: spec.hourlyPrice: expected a number"},
      {Group("minSize: 10"), "NodeGroup g: spec.m"},
      {Group() + Group(), "NodeGroup g"},
      {Own("NodeGroup", "g", kTemplate), "NodeGroup g: spec.maxSize: is required"},
      {Own("NodeGroup", "g", "maxSize: 1"), "NodeGroup g: spec.template: is required"},
      {Own("NodeGroup", "g", "maxSize: 1, template: {status: {alocatable: {cpu: 1}}}"),
       R"(did you mean "allocatable")"},
      {Own("NodeGroup", "g",
           "maxSize: 1, nodeSelector: {a: x}, "
           "template: {metadata: {labels: {a: z}}, status: {allocatable: {cpu: 1}}}"),
       "spec.nodeSelector.a: is \"x\", but the template's label is \"z\""},
      {Own("ClusterScaling", "s", "maximums: {cpus: 1}"), "spec.maximums.cpus: is not cpu"},
      {Own("ClusterScaling", "s", "maximums: {cpu: 1500m}"), "must be a whole number"},
      {Machines("MachinePool", kMaxSize + ": many"), kMaxSize},
      {Machines("MachineSet", kMaxSize + ": '3', placement/hourly-price: low, " + kShape),
       "MachineSet md: annotation placement/hourly-price: expected a number"},
      {Group() + Daemons("d", "tolerations: 3"), "DaemonSet d: spec.template.spec.tolerations"},
  }));
  CAPTURE(std::get<0>(row));
  CHECK_THAT(LoadError(std::get<0>(row)), ContainsSubstring(std::get<1>(row)));
}

TEST_CASE("DaemonSets take room on the new nodes that they would run on", "[io][growth]") {
  const auto require = [](const std::string& op) {
    return "affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: "
           "{nodeSelectorTerms: [{matchExpressions: [{key: pool, operator: " +
           op + "}]}]}}}";
  };
  const std::string group = Group("nodeSelector: {pool: g}");
  CHECK(Plan(group + Daemons("d"), 4) == "g:2");
  CHECK(Plan(group + Daemons("d", "nodeSelector: {pool: g}"), 4) == "g:2");
  CHECK(Plan(group + Daemons("d", "nodeSelector: {pool: other}"), 4) == "g:1");
  CHECK(Plan(group + Daemons("d", require("Exists")), 4) == "g:2");
  CHECK(Plan(group + Daemons("d", require("DoesNotExist")), 4) == "g:1");

  const std::string tainted = Own("NodeGroup", "g",
                                  "maxSize: 9, template: {spec: {taints: [{key: t, effect: "
                                  "NoSchedule}]}, status: {allocatable: {cpu: 4}}}");
  for (const bool tolerant : {false, true}) {
    Fixture fleet(DefaultProfile());
    const std::string daemons = Daemons("d", tolerant ? "tolerations: [{operator: Exists}]" : "");
    REQUIRE(LoadFleet(Text(tainted + daemons), fleet.cache()).ok());
    CHECK(NewNodes(fleet.Decide(TestRequest(4).Tolerates({.key = "t"}))) ==
          (tolerant ? "g:2" : "g:1"));
  }
  CHECK(LoadError(Daemons("d", "tolerations: 3")) == "ok");  // No cluster grows.
}

TEST_CASE("Cluster API's objects are groups of the cluster that they name", "[io][growth]") {
  const std::string kind = GENERATE("MachineDeployment", "MachineSet", "MachinePool");
  const std::string annotations = kMaxSize + ": '3', " + kShape;
  const std::string text = Machines(kind, annotations);
  CHECK(Plan(text, 8) == "md:2");
  CHECK(Shares(Decide(Text(text), 8)) == "edge:8");
  CHECK(Shares(Decide({{.path = "in.yaml", .cluster = "named", .text = text}}, 8)) == "named:8");
  const TempFolder folder;
  folder.Write("management/machines.yaml", text);
  CHECK(Shares(Decide({{.path = folder.path()}}, 8)) == "edge:8");
  CHECK(Plan(Machines(kind, kShape), 1) == "NoClusterFit");

  const std::string ours = ", placement/hourly-price: '0.5', placement/reserved: '{cpu: 1}'";
  const Decision decision = Decide(Text(Machines(kind, annotations + ours)), 4);
  CHECK(NewNodes(decision) == "md:2");
  CHECK(decision.hourly_cost == 1.0);
}

TEST_CASE("A MachineDeployment finds its nodes, and copies one if it must", "[io][growth]") {
  const std::string node = Document("v1", "Node",
                                    "name: n, annotations: {cluster.x-k8s.io/owner-name: md-x7, "
                                    "resource.karmada.io/cached-from-cluster: edge}",
                                    "status: {allocatable: {cpu: 2, pods: 9}}");
  const std::string set = Document(
      "cluster.x-k8s.io/v1beta1", "MachineSet",
      "name: md-x7, ownerReferences: [{kind: MachineDeployment, name: md}], annotations: {" +
          kMaxSize + ": '3', " + kShape + "}",
      "spec: {clusterName: edge, replicas: 1}");
  const std::string fleet = Machines("MachineDeployment", kMaxSize + ": '3'", 1) + node;
  for (const std::string& text : {fleet, fleet + set}) {
    CHECK(Plan(text, 6) == "md:2");
    CHECK(Plan(text, 7) == "Unschedulable");
  }
}

TEST_CASE("Limits count a node's physical capacity", "[io][growth]") {
  const auto fleet = [](const std::string& annotations) {
    return Group() + Own("ClusterScaling", "s", "maximums: {cpu: 20}") +
           Document("v1", "Node", "name: n, annotations: {" + annotations + "}",
                    "status: {allocatable: {cpu: 1, pods: 0}, capacity: {cpu: 16}}");
  };
  CHECK(Plan(fleet(""), 4) == "g:1");
  CHECK(Plan(fleet(""), 5) == "Unschedulable");
  CHECK(Plan(fleet("katalyst.kubewharf.io/original_capacity_cpu: '8'"), 12) == "g:3");
  CHECK(Plan(fleet("katalyst.kubewharf.io/original_capacity_cpu: few"), 5) == "Unschedulable");
}

TEST_CASE("A MachineType is offered as a group to create", "[io][growth]") {
  const auto fleet = Text(Own("MachineType", "m4", "maxSize: 2, hourlyPrice: 1, " + kTemplate));
  CHECK_FALSE(Decide(fleet, 5).scheduled());
  CHECK_THAT(ToJson(Decide(fleet, 5, {.create_groups = true})),
             ContainsSubstring(R"("hourlyPrice":2,"targetSize":2,"machineType":"m4")"));
  CHECK_FALSE(Decide(fleet, 9, {.create_groups = true}).scheduled());
}

TEST_CASE("A plan does not depend on the order of the fleet's objects", "[io][growth]") {
  std::vector<std::string> objects = {
      Group("targetSize: 2, nodeSelector: {pool: a}", "a"),
      Group("targetSize: 1", "b"),
      Group("", "c"),
      Daemons("d", "nodeSelector: {pool: a}"),
      Own("ClusterScaling", "s", "maximums: {nodes: 20}, podRates: {perCore: 0.1}"),
      Document("v1", "Node", "name: n, labels: {pool: a}",
               "status: {allocatable: {cpu: 4, pods: 9}}")};
  const auto decide = [&] {
    return ToJson(Decide(Text(fmt::format("{}", fmt::join(objects, ""))), 60));
  };
  const std::string first = decide();
  CHECK_THAT(first, ContainsSubstring("scaleUp"));
  ForEachSeed(10, [&](Random& random) {
    random.Shuffle(objects);
    CHECK(decide() == first);
  });
}

TEST_CASE("Cheapest is Aggregated by price", "[io][growth]") {
  const auto read = [](const std::string& division, const std::string& rules) {
    return ReadRequests(
        Text(Document("placement/v1", "PlacementRequest", "name: web, annotations: {" + rules + "}",
                      "spec: {template: {spec: {containers: [{image: a}]}}, "
                      "placement: {replicaScheduling: {replicaDivisionPreference: " +
                          division + "}}}")));
  };
  const std::string rule = "placement/rules: 'replicaDivisionPreference: Cheapest'";
  for (const auto& loaded : {read("Cheapest", ""), read("Aggregated", rule)}) {
    REQUIRE(ErrorOf(loaded) == "ok");
    CHECK(loaded->requests.at(0).placement.division == Division::kAggregated);
    CHECK(loaded->requests.at(0).placement.by_price);
  }
  CHECK_FALSE(read("Aggregated", "")->requests.at(0).placement.by_price);
  CHECK_THAT(ErrorOf(read("Weighted", rule)),
             ContainsSubstring("replicaDivisionPreference is Aggregated"));
}

TEST_CASE("An EngineConfiguration sets how to grow", "[io][growth]") {
  const auto read = [](const std::string& fields) {
    return ReadConfiguration(Text(Document("placement/v1", "EngineConfiguration", "", fields)));
  };
  const auto config = read(
      "clusterScorers: [{name: ClusterPrice}], growth: {expanders: [priority, least-waste, random],"
      " priorities: {-5: [spot]}, createGroups: true, balanceSimilar: true, balancingIgnores: "
      "[a]}");
  REQUIRE(ErrorOf(config) == "ok");
  const GrowthOptions& growth = config->profile.growth;
  CHECK(growth.expanders == std::vector{Expander::kPriority, Expander::kLeastWaste});
  CHECK(growth.priorities.at(-5) == std::vector<std::string>{"spot"});
  CHECK((growth.enabled && growth.create_groups && growth.balance_similar));
  CHECK(growth.balancing_ignores == std::vector<std::string>{"a"});
  CHECK(config->profile.cluster_scorers.back().name == "ClusterPrice");
  CHECK_FALSE(read("growth: {enabled: false}")->profile.growth.enabled);

  const auto error = [&](const std::string& text) {
    return ErrorOf(read("growth: {" + text + "}"));
  };
  CHECK_THAT(error("expanders: [least-wast]"), ContainsSubstring(R"(did you mean "least-waste")"));
  CHECK_THAT(error("expanders: [price, price]"), ContainsSubstring("is listed twice"));
  CHECK_THAT(error("expanders: [random, price]"), ContainsSubstring("follows random"));
  CHECK_THAT(error("priorities: {high: [a]}"), ContainsSubstring("is not a priority"));
  CHECK_THAT(error("expanders: [priority], priorities: {1: ['(']}"),
             ContainsSubstring("priorities"));
}

TEST_CASE("Plans and prices are printed", "[io][growth]") {
  const Decision decision{
      .request = {.kind = "Job", .name = "j"},
      .clusters = {{.name = "c",
                    .replicas = 9,
                    .basis = Basis::kNodes,
                    .nodes = {{.name = "g/upcoming-1", .replicas = 2, .upcoming = true}},
                    .scale_up = {{"g", 3, 6, 4, 0.1 * 3, ""}, {"m", 1, 1, 1, 0.0416, "m4"}},
                    .hourly_cost = 0.1 * 3 + 0.0416}},
      .hourly_cost = 0.1 * 3 + 0.0416};
  CHECK_THAT(ToJson(decision),
             ContainsSubstring(
                 R"("replicas":2,"upcoming":true}],"scaleUp":[)"
                 R"({"nodeGroup":"g","nodes":3,"replicas":6,"hourlyPrice":0.3,"targetSize":4},)"
                 R"({"nodeGroup":"m","nodes":1,"replicas":1,"hourlyPrice":0.0416,"targetSize":1,)"
                 R"("machineType":"m4"}],"hourlyCost":0.3416}],"hourlyCost":0.3416})"));
  CHECK(io::Report({&decision, 1}) == R"(REQUEST  CLUSTER  REPLICAS  SCORE  BASIS  HOURLY  NODES
Job j    c               9      0  nodes  0.3416  g/upcoming-1 x2; 7 on new nodes
                                                  add 3 nodes to g for 6 replicas, at 0.30 an hour
                                                  add 1 node to m (a new group of m4) for 1 replica, at 0.0416 an hour

Placed 1 of 1 request, with 4 nodes to add at 0.3416 an hour.
)");
}

}  // namespace
}  // namespace placement::testing
