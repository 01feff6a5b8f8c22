// Bad input is refused with the path of its field, and a word on what is wrong.

#include <string>
#include <vector>

#include "placement/engine.hpp"
#include "placement/io.hpp"
#include "placement/model/fleet.hpp"
#include "placement/model/request.hpp"
#include "placement/testing/builders.hpp"
#include "tests/support/catch.hpp"

namespace placement::testing {
namespace {

using Catch::Matchers::ContainsSubstring;
using Catch::Matchers::StartsWith;
using enum Operator;
using enum SpreadField;

constexpr Quantity kNegative = Quantity::FromMillis(-1);

template <typename Object>
struct Row {
  std::string name;
  Object object;
  std::string field, mentions;
};

void CheckRefusal(const Status& status, const std::string& field, const std::string& mentions) {
  CHECK_FALSE(status.ok());
  CHECK_THAT(status.ToString(), StartsWith(field + ": ") && ContainsSubstring(mentions));
}

template <typename Object>
void CheckRefusals(const std::vector<Row<Object>>& rows) {
  for (const Row<Object>& row : rows) {
    CAPTURE(row.name);
    CheckRefusal(Validate(row.object), row.field, row.mentions);
  }
}

Placement Requiring(Requirement label) {
  return {.cluster_affinity = ClusterAffinity{.label_selector = {{}, {std::move(label)}}}};
}

Placement RequiringField(Requirement field) {
  return {.cluster_affinity = ClusterAffinity{.field_selector = {std::move(field)}}};
}

PodSpec RequiringNodes(NodeSelectorTerm term) {
  return {.required_node_affinity = std::vector{std::move(term)}};
}

TEST_CASE("A status says where and what", "[model]") {
  const Status error = Status::Invalid("cpu", "is negative");
  CHECK(error.ToString() == "cpu: is negative");
  CHECK(error.Under("requests").Under("spec").In("Pod web").In("a.json").ToString() ==
        "a.json: Pod web: spec.requests.cpu: is negative");
  CHECK(Status().Under("spec").In("a.json").ToString() == "ok");
}

TEST_CASE("Sound objects are valid", "[model]") {
  CHECK(Validate(TestCluster("a").Room(3).Build()).ToString() == "ok");
  CHECK(Validate(TestNode("a", "n").Tainted({"spot"}).Build()).ToString() == "ok");
  CHECK(Validate(TestPod("a", "unbound").Build()).ToString() == "ok");
  CHECK(Validate(TestRequest(0).Spread(kRegion, 2, 0).Spread(kCluster, 2, 2).Build()).ToString() ==
        "ok");
}

TEST_CASE("A bad placement names its field", "[model]") {
  const std::string label = "clusterAffinity.labelSelector.matchExpressions[0].";
  const std::string field = "clusterAffinity.fieldSelector.matchExpressions[0].";
  const AffinityGroup overflowing{.name = "main", .overflow = {{.name = "spare"}}};
  CheckRefusals<Placement>({
      {"both kinds of affinity",
       {.cluster_affinity = ClusterAffinity{}, .cluster_affinities = {{.name = "main"}}},
       "clusterAffinities",
       "clusterAffinity;"},
      {"a repeated group",
       {.cluster_affinities = {{.name = "main"}, {.name = "main"}}},
       "clusterAffinities[1].affinityName",
       "\"main\""},
      {"overflow with Duplicated",
       {.cluster_affinities = {overflowing}, .division = Division::kDuplicated},
       "clusterAffinities[0].overflowAffinities",
       "Aggregated"},
      {"overflow with static weights",
       {.cluster_affinities = {overflowing}, .division = Division::kStaticWeight},
       "clusterAffinities[0].overflowAffinities",
       "dynamicWeight"},
      {"In without values", Requiring({"env", kIn}), label + "values", "at least one"},
      {"Exists with values", Requiring({"env", kExists, {"x"}}), label + "values", "no values"},
      {"Gt on a cluster", Requiring({"size", kGt, {"1"}}), label + "operator", "NotIn"},
      {"an unknown field", RequiringField({"rack", kIn, {"r"}}), field + "key", "\"rack\""},
      {"Exists on a field", RequiringField({"zone", kExists}), field + "operator", "NotIn"},
      {"a negative minimum",
       {.spread_constraints = {{.min_groups = -1}}},
       "spreadConstraints[0].minGroups",
       "-1"},
      {"a negative maximum",
       {.spread_constraints = {{.max_groups = -2}}},
       "spreadConstraints[0].maxGroups",
       "-2"},
      {"a maximum below the minimum",
       {.spread_constraints = {{.min_groups = 3, .max_groups = 2}}},
       "spreadConstraints[0].maxGroups",
       "minGroups"},
      {"a field and a label",
       {.spread_constraints = {{kRegion, "rack"}}},
       "spreadConstraints[0].spreadByLabel",
       "spreadByField"},
      {"one field twice",
       {.spread_constraints = {{kZone}, {kCluster}, {kZone}}},
       "spreadConstraints[2].spreadByField",
       "twice"},
      {"a share above the whole",
       {.spread_constraints = {{.max_percent = 101}}},
       "spreadConstraints[0].maxPercent",
       "101"},
      {"a share with Duplicated",
       {.spread_constraints = {{.max_percent = 50}}, .division = Division::kDuplicated},
       "spreadConstraints[0].maxPercent",
       "Duplicated"},
      {"a negative weight",
       {.division = Division::kStaticWeight, .static_weights = {{.weight = -1}}},
       "replicaScheduling.weightPreference.staticWeightList[0].weight",
       "-1"},
      {"limits with Duplicated",
       {.division = Division::kDuplicated, .replica_limits = {{.min = 1}}},
       "replicaLimits",
       "Duplicated"},
      {"a cap below its floor",
       {.replica_limits = {{.min = 3, .max = 2}}},
       "replicaLimits[0].max",
       "3"},
  });
}

TEST_CASE("A bad pod names its field", "[model]") {
  const std::string term =
      "affinity.nodeAffinity.requiredDuringSchedulingIgnoredDuringExecution.nodeSelectorTerms[0].";
  const Container negative{.requests = {{"cpu", kNegative}}};
  CheckRefusals<PodSpec>({
      {"a negative request",
       {.containers = {Container{}, negative}},
       "containers[1].resources.requests.cpu",
       "negative"},
      {"a port out of range",
       {.init_containers = {{.ports = {{.host_port = 65'536}}}}},
       "initContainers[0].ports[0].hostPort",
       "65536"},
      {"a GPU for the whole pod",
       {.requests = Resources({{"gpu", "1"}})},
       "resources.requests.gpu",
       "container"},
      {"Gt with a word", RequiringNodes({.match_expressions = {{"cores", kGt, {"many"}}}}),
       term + "matchExpressions[0].values", "whole number"},
      {"an unknown node field", RequiringNodes({.match_fields = {{"spec.id", kIn, {"x"}}}}),
       term + "matchFields[0].key", "metadata.name"},
      {"a preference without weight",
       {.preferred_node_affinity = {{.weight = 0}}},
       "affinity.nodeAffinity.preferredDuringSchedulingIgnoredDuringExecution[0].weight",
       "1 to 100"},
      {"anti-affinity without a topology",
       {.pod_anti_affinity = {.required = {PodAffinityTerm{}}}},
       "affinity.podAntiAffinity.requiredDuringSchedulingIgnoredDuringExecution[0].topologyKey",
       "missing"},
      {"no skew allowed",
       {.topology_spread = {{.topology_key = "zone", .max_skew = 0}}},
       "topologySpreadConstraints[0].maxSkew",
       "0 is"},
  });
}

TEST_CASE("A bad request names its field", "[model]") {
  CheckRefusals<Request>({
      {"no name", TestRequest(1).Named(""), "metadata.name", "missing"},
      {"negative replicas", TestRequest(-3), "spec.replicas", "-3"},
      {"more cpu than millicores can count", TestRequest(1).Requests({{"cpu", "1E"}}),
       "spec.template.spec.containers[0].resources.requests.cpu", "too large"},
      {"a cluster listed twice", TestRequest(2).Previous({{"a", 1}, {"a", 1}}),
       "spec.clusters[1].name", "\"a\""},
      {"negative previous replicas", TestRequest(2).Previous({{"a", -1}}),
       "spec.clusters[0].replicas", "-1"},
      {"a component listed twice", TestRequest(0).AddComponent("c", 1, {}).AddComponent("c", 1, {}),
       "spec.components[1].name", "\"c\""},
      {"a bad placement", TestRequest(1).Spread(kCluster, 2, 1),
       "spec.placement.spreadConstraints[0].maxGroups", "minGroups"},
  });
}

TEST_CASE("The engine and the cache keep the limits of files", "[model]") {
  const Engine engine = *Engine::Create({.threads = 1});
  Cache cache(engine.cache_options());
  Request tolerant = TestRequest(1).Requests({{"cpu", "1"}});
  tolerant.pod->spec.tolerations.resize(1'001);
  Request hungry = TestRequest(1).Requests({{"memory", "7Ei"}});
  hungry.pod->spec.containers.push_back(hungry.pod->spec.containers.front());
  const std::vector<Row<Request>> rows = {
      {"replicas", TestRequest(1'000'001), "spec.replicas", "0 to 1000000"},
      {"rules", tolerant, "spec.template.spec.tolerations", "the most is 1000"},
      {"a sum", hungry, "spec.template.spec.containers", "add up to more than"}};
  for (const Row<Request>& row : rows) {
    CAPTURE(row.name);
    CheckRefusal(engine.Validate(row.object), row.field, row.mentions);
    CHECK_THAT(ToJson(engine.Decide(cache.GetSnapshot(), row.object)),
               ContainsSubstring("InvalidRequest"));
    CHECK_THAT(cache.Apply(row.object).ToString(), ContainsSubstring(row.mentions));
  }
  const Node node{.cluster = "a", .name = "n", .images = std::vector<NodeImage>(10'001)};
  CHECK_THAT(cache.Apply(node).ToString(), ContainsSubstring("status.images: has 10001 entries"));
}

TEST_CASE("A bad object of the fleet names its field", "[model]") {
  CheckRefusals<Cluster>({
      {"no name", TestCluster(""), "metadata.name", "missing"},
      {"a taint without an effect", TestCluster("a").Tainted({"key", "", TaintEffect::kAny}),
       "spec.taints[0].effect", "NoSchedule"},
      {"a negative count of nodes", TestCluster("a").Grade(-1, {}),
       "status.resourceSummary.allocatableModelings[0].count", "-1"},
  });
  CheckRefusals<Node>({
      {"no cluster", TestNode("", "n"), "cluster", "missing"},
      {"a taint without a key", TestNode("a", "n").Tainted({}), "spec.taints[0].key", "missing"},
      {"negative memory",
       {.cluster = "a", .name = "n", .allocatable = {{"memory", kNegative}}},
       "status.allocatable.memory",
       "negative"},
  });
  CheckRefusal(Validate(TestPod("a", "p").InNamespace("").Build()), "metadata.namespace",
               "missing");
  CheckRefusal(Validate(Namespace{.cluster = "a"}), "metadata.name", "missing");
  CheckRefusal(Validate(ResourceQuota{.cluster = "a", .name = "q", .scopes = {{"Cheap", kExists}}}),
               "spec.scopeSelector.matchExpressions[0].scopeName", "BestEffort");
}

}  // namespace
}  // namespace placement::testing
