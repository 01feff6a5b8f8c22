#include "src/formats/kinds/fleet.hpp"

#include <fmt/format.h>

#include <string>
#include <vector>

#include "placement/fleet_updater.hpp"
#include "src/formats/kinds/kind_table.hpp"
#include "src/formats/text/yaml_parser.hpp"
#include "tests/formats/helpers.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/errors.hpp"
#include "tests/support/random.hpp"

namespace placement::testing {
namespace {

using Catch::Matchers::ContainsSubstring;
using testing::ForEachSeed;
using testing::Random;

std::string ClusterText(const std::string& name, const std::string& rest = "") {
  return fmt::format(
      "---\napiVersion: cluster.karmada.io/v1alpha1\nkind: Cluster\nmetadata: {{name: {}}}\n{}\n",
      name, rest);
}

std::string NodeText(const std::string& name, const std::string& owner = "") {
  return fmt::format(
      "---\n{{apiVersion: v1, kind: Node, metadata: {{name: {}, annotations: {{{}: '{}'}}}},"
      " status: {{allocatable: {{pods: 1}}}}}}\n",
      name, io::kOwnerAnnotation, owner);
}

// Each cluster's count of nodes, as "a:2 b:0 ", or the error.
std::string NodeCounts(const std::vector<Input>& inputs) {
  Cache cache({});
  const Result<LoadedFleet> loaded = LoadFleet(inputs, cache);
  if (!loaded.ok()) return ErrorOf(loaded);
  const Snapshot snapshot = cache.GetSnapshot();
  std::string counts;
  for (const ClusterInfo& cluster : snapshot.Clusters()) {
    counts += fmt::format("{}:{} ", cluster.name(), cluster.node_count());
  }
  return counts;
}

Cluster ClusterWith(const std::string& yaml) {
  io::Tree tree;
  io::ParseYaml(ClusterText("a", yaml), tree);
  return io::DecodeCluster(io::Object(io::Value(tree)));
}

template <typename Member>
Member MemberOf(const std::string& yaml) {
  io::Tree tree;
  io::ParseYaml(yaml, tree);
  const io::Object object{io::Value(tree)};
  ChangeBatch changes;
  io::KindTable::BuiltIn().Find(object)->decode(object, "a", changes);
  return std::get<Member>(changes.at(0));
}

TEST_CASE("A member belongs to the first cluster that is named for it", "[io]") {
  struct Row {
    std::string name, flag, text, counts;
  };
  const auto row = GENERATE(values<Row>({
      {"the annotation beats the flag", "b", NodeText("n", "a"), "a:1 b:0 "},
      {"the flag beats the only cluster", "b", ClusterText("a") + NodeText("n"), "a:0 b:1 "},
      {"the only cluster, even if it comes last", "", NodeText("n") + ClusterText("a"), "a:1 "},
      {"default, without any cluster", "", NodeText("n") + NodeText("n", "a"), "a:1 default:1 "},
      {"an empty fleet has no default", "", "", ""},
      {"another group's kinds are not ours", "",
       "{apiVersion: cluster.x-k8s.io/v1beta1, kind: Cluster, metadata: {name: a}}\n---\n"
       "{apiVersion: longhorn.io/v1beta2, kind: Node, metadata: {name: n}}",
       ""},
  }));
  CAPTURE(row.name);
  CHECK(NodeCounts({{.path = "in.yaml", .cluster = row.flag, .text = row.text}}) == row.counts);
}

TEST_CASE("A sub-folder names the cluster of all that lies below it", "[io]") {
  const TempFolder folder;
  folder.Write("a/nodes.yaml", NodeText("n"));
  folder.Write("a/more/nodes.yaml", NodeText("m"));
  folder.Write("clusters/b.yaml", ClusterText("b"));
  CHECK(NodeCounts({{.path = folder.path()}}) == "a:2 b:0 ");
  CHECK(NodeCounts({{.path = folder.path(), .cluster = "c"}}) == "b:0 c:2 ");
}

TEST_CASE("A bad fleet is refused with file, object and field", "[io]") {
  const std::string node = "apiVersion: v1\nkind: Node\nmetadata: {name: n}\n";
  const std::string binding =
      "apiVersion: work.karmada.io/v1alpha2\nkind: ResourceBinding\n"
      "spec: {resource: {kind: Job, name: j}}\n";
  struct Row {
    std::string name, text, error;
  };
  const std::vector<Row> rows = {
      {"no owner", NodeText("n") + ClusterText("a") + ClusterText("b"),
       "in.yaml:2: Node n: could belong to any of 2 clusters"},
      {"a node twice", NodeText("n", "a") + NodeText("n", "a"),
       "in.yaml:4: Node n of cluster a: is defined twice, also at in.yaml:2"},
      {"twice, once by implication", NodeText("n") + ClusterText("a") + NodeText("n", "a"),
       "Node n of cluster a: is defined twice"},
      {"a cluster twice", ClusterText("a") + ClusterText("a"), "Cluster a: is defined twice"},
      {"two bindings of one workload",
       binding + "metadata: {name: a}\n---\n" + binding + "metadata: {name: b}",
       "the binding of Job default/j: is defined twice"},
      {"a unit that is none", node + "status: {allocatable: {memory: 2GB}}",
       "in.yaml:1: Node n: status.allocatable.memory: \"2GB\" is not a quantity"},
      {"a negative amount", node + "status: {allocatable: {cpu: -1}}", "status.allocatable.cpu: "},
      {"a misspelt effect", node + "spec: {taints: [{key: k, effect: NoShedule}]}",
       R"(spec.taints[0].effect: "NoShedule" is not known here; did you mean "NoSchedule"?)"},
      {"a wrong type", node + "spec: {taints: {key: k}}",
       "spec.taints: expected a list, found an object"},
      {"no name", "{apiVersion: v1, kind: Node, metadata: {}}",
       "in.yaml:1: Node: metadata.name: is required"},
      {"what the model refuses",
       "{apiVersion: v1, kind: Pod, metadata: {name: p},"
       " spec: {containers: [{ports: [{hostPort: 70000}]}]}}",
       "Pod p: spec.containers[0].ports[0].hostPort: "},
  };
  for (const Row& row : rows) {
    CAPTURE(row.name);
    CHECK_THAT(NodeCounts(Text(row.text)), ContainsSubstring(row.error));
  }
}

TEST_CASE("The snapshot's version depends on neither order nor threads", "[io]") {
  std::vector<std::string> objects = {ClusterText("a")};
  for (int i = 0; i < 900; ++i) {
    objects.push_back(NodeText(fmt::format("n{}", i),
                               std::vector{"", "a", "b"}[static_cast<std::size_t>(i % 3)]));
  }
  ForEachSeed(4, [&](Random& random) {
    random.Shuffle(objects);
    Cache cache({});
    const std::string text = fmt::format("{}", fmt::join(objects, ""));
    REQUIRE(ErrorOf(LoadFleet(Text(text), cache, {.threads = random.Between(1, 4)})) == "ok");
    const Snapshot snapshot = cache.GetSnapshot();
    CHECK(snapshot.version() == 902);
    CHECK(snapshot.FindCluster("a")->node_count() == 600);
    CHECK(snapshot.FindCluster("b")->node_count() == 300);
  });
}

TEST_CASE("What a fleet holds besides is counted or kept aside", "[io]") {
  Cache cache({});
  const Result<LoadedFleet> loaded = LoadFleet(Text(R"(
- {apiVersion: v1, kind: Service}
- {apiVersion: v1, kind: Service}
- {apiVersion: apps/v1, kind: DaemonSet}
- {apiVersion: v1, kind: Node, metadata: {name: bare}}
- &class {apiVersion: scheduling.k8s.io/v1, kind: PriorityClass, metadata: {name: high}, value: 9, globalDefault: true}
- {<<: *class, metadata: {name: low}, value: 1}
- {<<: *class, metadata: {name: low, annotations: {resource.karmada.io/cached-from-cluster: b}}, value: 2}
)"),
                                               cache);
  REQUIRE(ErrorOf(loaded) == "ok");
  CHECK(loaded->notes == std::vector<std::string>{
                             "skipped 3 objects of the fleet that placement does not read",
                             "no pod fits on 1 node without status.allocatable.pods",
                             "the nodes of default have no pods at all, so they count as empty; "
                             R"(add the output of "kubectl get pods -A -o json")"});
  CHECK(loaded->priority_classes.values.at("low") == 2);
  CHECK(loaded->priority_classes.global_default == "low");
}

TEST_CASE("A cluster is ready unless its conditions say otherwise", "[io]") {
  struct Row {
    std::string conditions;
    bool ready;
  };
  const auto row = GENERATE(values<Row>({
      {"null", true},
      {"[]", true},
      {"[{type: Ready, status: 'True'}]", true},
      {"[{type: Ready, status: True}]", true},
      {"[{type: Ready, status: Unknown}]", false},
      {"[{type: CompleteAPIEnablements, status: 'True'}]", false},
  }));
  CAPTURE(row.conditions);
  CHECK(ClusterWith("status: {conditions: " + row.conditions + "}").ready == row.ready);
}

TEST_CASE("A cluster's zone, APIs and grades are decoded", "[io]") {
  const Cluster cluster = ClusterWith(R"(
spec:
  zone: z
  resourceModels:
    - {grade: 0, ranges: [{name: cpu, min: 0, max: 2}]}
    - {grade: 1, ranges: [{name: cpu, min: 2, max: 4}]}
status:
  apiEnablements: [{groupVersion: apps/v1, resources: [{name: deployments, kind: Deployment}]}]
  resourceSummary: {allocatableModelings: [{grade: 1, count: 5}]})");
  CHECK(cluster.zones == std::vector<std::string>{"z"});
  CHECK(cluster.apis.at(0).api_version == "apps/v1");
  CHECK(cluster.apis.at(0).kind == "Deployment");
  CHECK(cluster.summary->grades.at(0).count == 0);
  CHECK(cluster.summary->grades.at(1).count == 5);
  CHECK(cluster.summary->grades.at(1).least.at("cpu").millis() == 2000);
  CHECK(ClusterWith("spec: {resourceModels: [{}]}\nstatus: {resourceSummary: {}}")
            .summary->grades.empty());
}

TEST_CASE("Members are decoded as kubectl prints them", "[io]") {
  const Node node = MemberOf<Node>(R"(
apiVersion: v1
kind: Node
metadata:
  name: n
  labels: {version: 1.10, gpu: true}
  annotations: {ratio: "2"}
  managedFields: [{fieldsV1: {"f:spec": {".": {}}}}]
spec: {unschedulable: true, taints: null}
status: {images: [{names: [a, b], sizeBytes: 7}, {names: null, sizeBytes: 1}]})");
  CHECK(node.labels == Labels{{"gpu", "true"}, {"version", "1.10"}});
  CHECK(node.annotations == Labels{{"ratio", "2"}});
  CHECK(node.unschedulable);
  REQUIRE(node.images.size() == 2);
  CHECK(node.images[1].size_bytes == 7);

  const Pod pod = MemberOf<Pod>(R"(
{apiVersion: v1, kind: Pod, metadata: {name: p, deletionTimestamp: "2026-01-01T00:00:00Z"},
 spec: {nodeName: n, tolerations: [{operator: FromTheFuture}]}, status: {phase: Failed}})");
  CHECK(pod.namespace_name == "default");
  CHECK(pod.spec.node_name == "n");
  CHECK(pod.finished);
  CHECK(pod.terminating);

  const auto quota = MemberOf<ResourceQuota>(R"(
{apiVersion: v1, kind: ResourceQuota, metadata: {name: q}, status: {hard: {pods: 3}},
 spec: {hard: {pods: 9}, scopes: [BestEffort], scopeSelector: {matchExpressions:
   [{scopeName: PriorityClass, operator: In, values: [high]}]}}})");
  CHECK(quota.hard.at("pods").units() == 3);
  CHECK(quota.scopes == std::vector<Requirement>{{"PriorityClass", Operator::kIn, {"high"}},
                                                 {"BestEffort", Operator::kExists, {}}});
}

TEST_CASE("An update neither resets a cluster nor creates one", "[io]") {
  Cache cache({});
  REQUIRE(LoadFleet(Text(ClusterText("a", "spec: {region: eu}") + ClusterText("b")), cache).ok());
  FleetUpdater updater(cache);
  const bool by_loading = GENERATE(true, false);
  const auto apply = [&](const Input& input) {
    return by_loading ? ErrorOf(LoadFleet({input}, cache)) : ErrorOf(updater.Apply(input));
  };
  CHECK(apply({.path = "in", .text = NodeText("n1", "a")}) == "ok");
  CHECK(cache.GetSnapshot().FindCluster("a")->object().region == "eu");
  CHECK(cache.GetSnapshot().FindCluster("a")->node_count() == 1);

  REQUIRE(updater.Delete({.text = ClusterText("b")}).ok());
  const std::uint64_t version = cache.GetSnapshot().version();
  for (const std::string cluster : {"b", "never-seen"}) {
    CHECK_THAT(apply({.path = "in", .text = NodeText("n2", "a") + NodeText("n1", cluster)}),
               ContainsSubstring('"' + cluster + "\" is unknown or has been deleted"));
    CHECK(apply({.path = "in", .cluster = cluster, .text = NodeText("n1")}) != "ok");
    CHECK_THAT(Described(updater.Replace("Node", {.cluster = cluster, .text = NodeText("n1")})),
               Catch::Matchers::ContainsSubstring("is unknown or has been deleted"));
  }
  CHECK(cache.GetSnapshot().version() == version);
  CHECK(apply({.path = "in", .text = NodeText("n1", "b") + ClusterText("b")}) == "ok");
}

TEST_CASE("Without Cluster objects, naming a cluster creates it until one is deleted", "[io]") {
  Cache cache({});
  FleetUpdater updater(cache);
  for (const char* cluster : {"a", "b"})
    REQUIRE(updater.Apply({.cluster = cluster, .text = NodeText("n1")}).ok());
  REQUIRE(updater.Delete({.text = ClusterText("b")}).ok());
  CHECK_THAT(Described(updater.Apply({.cluster = "b", .text = NodeText("n1")})),
             Catch::Matchers::ContainsSubstring("is unknown or has been deleted"));
  CHECK(cache.GetSnapshot().ClusterNames() == std::vector<std::string>{"a"});
}

TEST_CASE("A list replaces a cluster's objects of its kind", "[io]") {
  Cache cache({});
  FleetUpdater updater(cache);
  REQUIRE(updater.Apply({.cluster = "a", .text = NodeText("n1") + NodeText("n2")}).ok());
  const auto replace = [&](const char* kind, const std::string& text) {
    return updater.Replace(kind, {.cluster = "a", .text = text});
  };
  CHECK_THAT(ErrorOf(replace("Nodes", "[]")), ContainsSubstring("give one of Pod, Node"));
  CHECK_THAT(ErrorOf(replace("Node", "\n")), ContainsSubstring("it is blank"));
  CHECK_THAT(ErrorOf(replace("Pod", NodeText("n1"))), ContainsSubstring("not a Pod"));
  CHECK_THAT(ErrorOf(replace("Node", "{apiVersion: v1, kind: Secret, metadata: {name: s}}")),
             ContainsSubstring("not of kind Node"));
  CHECK_THAT(ErrorOf(updater.Replace("Node", {.text = "[]"})),
             ContainsSubstring("name the cluster"));
  CHECK(cache.GetSnapshot().FindCluster("a")->node_count() == 2);

  CHECK(replace("Node", NodeText("n2") + NodeText("n3") + NodeText("n4"))->deleted == 1);
  CHECK(replace("Node", "[]")->deleted == 3);
  CHECK(cache.GetSnapshot().FindCluster("a")->node_count() == 0);
}

}  // namespace
}  // namespace placement::testing
