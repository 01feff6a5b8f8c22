#include <fmt/format.h>

#include <string>
#include <vector>

#include "placement/engine.hpp"
#include "tests/formats/helpers.hpp"
#include "tests/support/catch.hpp"

// Budgets, priorities, pod groups and the rest of what reservations and preemption read.
namespace placement::testing {
namespace {

using Catch::Matchers::ContainsSubstring;
using Strings = std::vector<std::string>;

std::string Object(const std::string& version, const std::string& kind, const std::string& metadata,
                   const std::string& rest) {
  return fmt::format("---\n{{apiVersion: {}, kind: {}, metadata: {{{}}}, {}}}\n", version, kind,
                     metadata, rest);
}

std::string Class(const std::string& name, const std::string& rest) {
  return Object("scheduling.k8s.io/v1", "PriorityClass", "name: " + name, rest);
}

std::string PodGroupYaml(const std::string& spec, const std::string& metadata = "name: ring") {
  return Object("scheduling.x-k8s.io/v1alpha1", "PodGroup", metadata, "spec: {" + spec + "}");
}

std::string Budget(const std::string& status) {
  return Object("policy/v1", "PodDisruptionBudget", "name: keep",
                "spec: {selector: {matchLabels: {app: a}}}, status: {" + status + "}");
}

// A node with room for one pod, and that pod, both called `name`.
std::string FullNode(const std::string& name, const std::string& spec = "",
                     const std::string& status = "") {
  return Object("v1", "Node", "name: " + name, "status: {allocatable: {pods: 1}}") +
         Object("v1", "Pod", fmt::format("name: {0}, labels: {{app: {0}}}", name),
                fmt::format("spec: {{nodeName: {}, {}}}, status: {{{}}}", name, spec, status));
}

Request RequestOf(const std::string& text, const RequestOptions& options = {}) {
  const Result<LoadedRequests> loaded = ReadRequests(Text(text), options);
  REQUIRE(ErrorOf(loaded) == "ok");
  return loaded->requests.at(0);
}

TEST_CASE("The fleet's objects decide who is evicted", "[io]") {
  const std::string two = FullNode("a") + FullNode("b");
  struct Row {
    std::string name, fleet, outcome;
  };
  const std::vector<Row> rows = {
      {"a spent budget shields its pods", two + Budget("disruptionsAllowed: 0"), "b"},
      {"one with room does not", two + Budget("disruptionsAllowed: 1"), "a"},
      {"nor one that has counted the pod",
       two + Budget("disruptedPods: {a: '2026-01-01T00:00:00Z'}"), "a"},
      {"the younger pod goes",
       FullNode("a", "", "startTime: '2026-01-01T01:30:00+01:00'") +
           FullNode("b", "", "startTime: '2026-01-01T01:00:00Z'"),
       "b"},
      {"a class gives the priority, even if it comes later",
       FullNode("a", "priorityClassName: five") + FullNode("b", "priority: 4") +
           Class("five", "value: 5"),
       "b"},
      {"a pod of a low class is a victim",
       FullNode("a", "priorityClassName: five") + Class("five", "value: 5"), "a"},
      {"a number beats the class", FullNode("a", "priorityClassName: lost, priority: 1"), "a"},
      {"a pod of an unknown class stays", FullNode("a", "priorityClassName: lost"),
       "1 pod with an unknown PriorityClass and no spec.priority will not be preempted"},
  };
  const Engine engine = *Engine::Create();
  const Request request = RequestOf(Object("placement/v1", "PlacementRequest", "name: new",
                                           "spec: {template: {spec: {priority: 10}}}"));
  for (const Row& row : rows) {
    CAPTURE(row.name);
    Cache cache(engine.cache_options());
    const auto loaded = LoadFleet({{.path = "in.yaml", .cluster = "eu", .text = row.fleet}}, cache);
    REQUIRE(ErrorOf(loaded) == "ok");
    const Decision decision = engine.Decide(cache.GetSnapshot(), request, {.preempt = true});
    Strings outcome = loaded->notes;
    for (const ClusterDecision& cluster : decision.clusters) {
      outcome.push_back(cluster.preempt.at(0).victims.at(0).name);
    }
    CHECK(outcome == Strings{row.outcome});
  }
}

TEST_CASE("A bad budget, time or group is refused with its field", "[io]") {
  const auto [fleet, error] = GENERATE(table<std::string, std::string>({
      {Budget("disruptionsAllowed: -1"), "status.disruptionsAllowed: "},
      {Budget("") + Budget(""), "PodDisruptionBudget default/keep of cluster default: is defined"},
      {FullNode("a", "", "startTime: noon"), "status.startTime: \"noon\" is not a time"},
      {Class("c", "preemptionPolicy: never"), "preemptionPolicy: "},
      {PodGroupYaml("minMember: 0"), "PodGroup ring: spec.minMember: "},
      {PodGroupYaml("minMembers: 2"), "did you mean \"minMember\"?"},
  }));
  Cache cache({});
  CHECK_THAT(ErrorOf(LoadFleet(Text(fleet), cache)), ContainsSubstring(error));
}

TEST_CASE("A pod or its class can forgo preemption", "[io]") {
  const auto may_preempt = [](const std::string& spec, const std::string& classes = "") {
    return RequestOf(Object("v1", "Pod", "name: p", "spec: {" + spec + "}") + classes)
        .pod->spec.may_preempt;
  };
  const std::string meek = Class("meek", "value: 9, preemptionPolicy: Never");
  CHECK(may_preempt("", meek));
  CHECK_FALSE(may_preempt("preemptionPolicy: Never"));
  CHECK_FALSE(may_preempt("priorityClassName: meek", meek));
  CHECK_FALSE(may_preempt("priorityClassName: meek, priority: 9", meek));
  CHECK_FALSE(may_preempt("", Class("all", "globalDefault: true, preemptionPolicy: Never")));
}

TEST_CASE("A workload's selector is kept unless it is empty", "[io]") {
  const auto [version, kind] =
      GENERATE(table<std::string, std::string>({{"apps/v1", "Deployment"}, {"batch/v1", "Job"}}));
  const std::string head = "spec: {template: {metadata: {labels: {app: web, v: '2'}}}, selector: ";
  CHECK(RequestOf(Object(version, kind, "name: w", head + "{matchLabels: {app: web}}}")).selector ==
        LabelSelector{.match_labels = {{"app", "web"}}});
  CHECK_FALSE(RequestOf(Object(version, kind, "name: w", head + "{}}")).selector.has_value());
}

TEST_CASE("A binding says where it has been applied", "[io]") {
  const std::string binding = Object("work.karmada.io/v1alpha2", "ResourceBinding", "name: b", R"(
    spec: {resource: {apiVersion: v1, kind: Pod, name: web}},
    status: {aggregatedStatus: [{clusterName: a}, {clusterName: b, applied: true},
                                {clusterName: c, applied: false}]})");
  CHECK(RequestOf(binding).applied_on == Strings{"b"});
  Cache cache({});
  REQUIRE(ErrorOf(LoadFleet(Text(binding), cache)) == "ok");
  CHECK(
      RequestOf(Object("v1", "Pod", "name: web", ""), {.fleet = cache.GetSnapshot()}).applied_on ==
      Strings{"b"});
}

TEST_CASE("A request joins the PodGroup that its pods' label names", "[io]") {
  const std::string member =
      Object("batch/v1", "Job", "name: worker",
             "spec: {template: {metadata: {labels: {scheduling.x-k8s.io/pod-group: ring}}}}");
  Cache cache({});
  const auto fleet =
      LoadFleet({{.path = "a.yaml",
                  .cluster = "a",
                  .text = PodGroupYaml("minMember: 5, scheduleTimeoutSeconds: 7")},
                 {.path = "b.yaml", .cluster = "b", .text = PodGroupYaml("minMember: 4")}},
                cache);
  REQUIRE(ErrorOf(fleet) == "ok");
  CHECK(fleet->notes.empty());
  const RequestOptions options{.pod_groups = fleet->pod_groups};

  const PodGroup group = RequestOf(member, options).pod_group.value();
  CHECK(group.name == "ring");
  CHECK(group.min_member == 5);
  CHECK(group.timeout_seconds == 7);

  const auto own = ReadRequests(Text(member + PodGroupYaml("minMember: 2")), options);
  REQUIRE(ErrorOf(own) == "ok");
  REQUIRE(own->requests.size() == 1);
  CHECK(own->requests[0].pod_group.value().min_member == 2);
  CHECK(own->notes.empty());

  CHECK_THAT(
      ErrorOf(ReadRequests(Text(member + PodGroupYaml("", "name: ring, namespace: other")))),
      ContainsSubstring("in.yaml:2: Job worker: the label scheduling.x-k8s.io/pod-group "
                        "names the PodGroup \"ring\", which the namespace \"default\" lacks"));
}

}  // namespace
}  // namespace placement::testing
