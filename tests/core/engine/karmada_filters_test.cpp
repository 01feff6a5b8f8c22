// The karmada profile's seven cluster filters.

#include <string>
#include <vector>

#include "placement/testing/builders.hpp"
#include "placement/testing/fixture.hpp"
#include "tests/support/catch.hpp"

namespace placement::testing {
namespace {

using enum Operator;
using enum SpreadField;
using enum TaintEffect;

TestCluster Eu() {
  return TestCluster("a")
      .Label("env", "prod")
      .Provider("aws")
      .Region("eu")
      .Zones({"eu-1", "eu-2"})
      .Room(10);
}

TestRequest OneCopy() { return TestRequest(1).Divide(Division::kDuplicated); }

TestRequest InGroups(const std::string& name, const std::string& with, const std::string& against) {
  return OneCopy().Named(name).With([&](Request& request) {
    request.affinity_group = with;
    request.anti_affinity_group = against;
  });
}

ClusterAffinity Labelled(Requirement requirement) {
  return {.label_selector = {.match_expressions = {std::move(requirement)}}};
}

ClusterAffinity WithField(Requirement requirement) {
  return {.field_selector = {std::move(requirement)}};
}

// The filter that refuses the fleet's only cluster, "a", or nothing.
std::string Rejection(const ChangeBatch& changes, const Request& request) {
  const Decision decision = Fixture(KarmadaProfile(), changes).Explain(request);
  const Assessment& cluster = ExplanationOf(decision, "a").cluster;
  CHECK(Shares(decision) == (cluster.rejected_by.empty() ? "a:1" : "NoClusterFit"));
  CHECK(cluster.reasons.empty() == cluster.rejected_by.empty());
  return cluster.rejected_by;
}

TEST_CASE("Each Karmada filter refuses, and some exempt current clusters", "[karmada]") {
  struct Row {
    std::string filter;
    ChangeBatch fleet;
    Request request;
    bool exempts_current;
  };
  const auto evicting = [](Request& request) { request.evicting_from = {"b", "a"}; };
  const std::vector<Row> rows = {
      {"APIEnablement",
       {Eu().With([](Cluster& c) { c.apis[0].kind = "DaemonSet"; })},
       OneCopy(),
       true},
      {"TaintToleration", {Eu().Tainted({"maintenance"})}, OneCopy(), true},
      {"ClusterAffinity", {Eu()}, OneCopy().Affinity(Names({"b"})), false},
      {"SpreadConstraint",
       {Eu().Region("")},
       OneCopy().Spread(kRegion, 1, 1).Spread(kCluster, 1, 1),
       false},
      {"ClusterEviction", {Eu()}, OneCopy().With(evicting), false},
      {"WorkloadAffinity",
       {Eu(), InGroups("db", "g", "").Previous({{"b", 1}})},
       InGroups("web", "g", ""),
       true},
      {"WorkloadAntiAffinity",
       {Eu(), InGroups("db", "", "g").Previous({{"a", 1}})},
       InGroups("web", "", "g"),
       true},
  };
  for (Row row : rows) {
    CAPTURE(row.filter);
    CHECK(Rejection(row.fleet, row.request) == row.filter);
    row.request.previous = {{"a", 1}};
    CHECK(Rejection(row.fleet, row.request) == (row.exempts_current ? "" : row.filter));
  }
}

TEST_CASE("Karmada's filters look at just what they are defined on", "[karmada]") {
  struct Row {
    std::string name;
    ChangeBatch fleet;
    Request request;
    std::string filter;
  };
  const Cluster no_apis = Eu().With([](Cluster& cluster) { cluster.apis.clear(); });
  const Request together = InGroups("web", "g", "");
  const Request apart = InGroups("web", "", "g");
  const std::vector<Row> rows = {
      {"readiness is not looked at", {Eu().NotReady()}, OneCopy(), ""},
      {"a cluster that lists no API serves none", {no_apis}, OneCopy(), "APIEnablement"},
      {"another version is another API",
       {Eu().With([](Cluster& c) { c.apis[0].api_version = "apps/v2"; })},
       OneCopy(),
       "APIEnablement"},
      {"a request without an API needs none",
       {no_apis},
       OneCopy().With([](Request& r) { r.workload.api_version = ""; }),
       ""},
      {"spread by provider needs one",
       {Eu().Provider("")},
       OneCopy().Spread(kProvider, 1, 1).Spread(kCluster, 1, 1),
       "SpreadConstraint"},
      {"spread by zone needs one",
       {Eu().Zones({})},
       OneCopy().Spread(kZone, 1, 1).Spread(kCluster, 1, 1),
       "SpreadConstraint"},
      {"too few zones do not matter",
       {Eu()},
       OneCopy().Spread(kZone, 5, 5).Spread(kCluster, 1, 1),
       ""},
      {"the first of a group goes anywhere", {Eu()}, together, ""},
      {"an unplaced partner does not count", {Eu(), InGroups("db", "g", "")}, together, ""},
      {"a partner is there",
       {Eu(), InGroups("db", "g", "").Previous({{"b", 1}, {"a", 1}})},
       together,
       ""},
      {"only one of two partners is there",
       {Eu(), InGroups("db", "g", "").Previous({{"a", 1}}),
        InGroups("log", "g", "").Previous({{"b", 1}})},
       together,
       "WorkloadAffinity"},
      {"a workload is not its own partner",
       {Eu(), InGroups("web", "g", "").Previous({{"b", 1}})},
       together,
       ""},
      {"nor its own rival", {Eu(), InGroups("web", "", "g").Previous({{"a", 1}})}, apart, ""},
      {"a rival is elsewhere", {Eu(), InGroups("db", "", "g").Previous({{"b", 1}})}, apart, ""},
      {"another group is there", {Eu(), InGroups("db", "g", "h").Previous({{"a", 1}})}, apart, ""},
      {"groups end at the namespace",
       {Eu(), InGroups("db", "", "g").InNamespace("other").Previous({{"a", 1}})},
       apart,
       ""},
      {"a rival has left the group",
       {Eu(), InGroups("db", "", "g").Previous({{"a", 1}}),
        InGroups("db", "", "").Previous({{"a", 1}})},
       apart,
       ""},
  };
  for (const Row& row : rows) {
    CAPTURE(row.name);
    CHECK(Rejection(row.fleet, row.request) == row.filter);
  }
}

TEST_CASE("Cluster taints are tolerated by Kubernetes' rules", "[karmada]") {
  struct Row {
    std::string name;
    TaintEffect effect;
    Toleration toleration;
    bool passes;
  };
  const auto row = GENERATE(values<Row>({
      {"key and value are equal", kNoSchedule, {"gpu", "a100"}, true},
      {"the value differs", kNoSchedule, {"gpu", "t4"}, false},
      {"the key differs", kNoExecute, {.key = "spot", .any_value = true}, false},
      {"Exists takes any value", kNoExecute, {.key = "gpu", .any_value = true}, true},
      {"an empty key takes any key", kNoSchedule, {.any_value = true}, true},
      {"the effect is equal", kNoExecute, {"gpu", "a100", false, kNoExecute}, true},
      {"the effect differs", kNoExecute, {"gpu", "a100", false, kNoSchedule}, false},
      {"a preference needs no toleration", kPreferNoSchedule, {"spot"}, true},
  }));
  CAPTURE(row.name);
  CHECK(Rejection({Eu().Tainted({"gpu", "a100", row.effect})},
                  OneCopy().ToleratesCluster(row.toleration)) ==
        (row.passes ? "" : "TaintToleration"));
}

TEST_CASE("A cluster affinity holds when all of its parts do", "[karmada]") {
  struct Row {
    std::string name;
    ClusterAffinity affinity;
    std::string shares;
  };
  const auto row = GENERATE(values<Row>({
      {"an empty one", {}, "a:1 bare:1"},
      {"names, known or not", Names({"bare", "x"}), "bare:1"},
      {"exclusion", {.exclude = {"bare", "x"}}, "a:1"},
      {"exclusion beats a name", {.cluster_names = {"a"}, .exclude = {"a"}}, "NoClusterFit"},
      {"a label", {.label_selector = {{{"env", "prod"}}}}, "a:1"},
      {"a label and another's name", {{"bare"}, {}, {{{"env", "prod"}}}}, "NoClusterFit"},
      {"a value that no cluster has", Labelled({"env", kIn, {"x"}}), "NoClusterFit"},
      {"NotIn passes a missing label", Labelled({"env", kNotIn, {"prod"}}), "bare:1"},
      {"a key that no cluster has", Labelled({"x", kDoesNotExist}), "a:1 bare:1"},
      {"a provider", WithField({"provider", kIn, {"gcp", "aws"}}), "a:1"},
      {"NotIn passes a missing field", WithField({"region", kNotIn, {"eu"}}), "bare:1"},
      {"In needs one zone", WithField({"zone", kIn, {"eu-2", "us-1"}}), "a:1"},
      {"NotIn allows none", WithField({"zone", kNotIn, {"eu-2"}}), "bare:1"},
      {"NotIn with other zones", WithField({"zone", kNotIn, {"us-1"}}), "a:1 bare:1"},
  }));
  CAPTURE(row.name);
  const Fixture fleet(KarmadaProfile(), {Eu(), TestCluster("bare")});
  CHECK(Shares(fleet.Decide(OneCopy().Affinity(row.affinity))) == row.shares);
}

TEST_CASE("A cluster that is being deleted is left out, even if current", "[karmada]") {
  const Fixture fleet(KarmadaProfile(),
                      {Eu().With([](Cluster& c) { c.deleting = true; }), TestCluster("b")});
  CHECK(Shares(fleet.Decide(OneCopy().Previous({{"a", 1}}))) == "b:1");
}

}  // namespace
}  // namespace placement::testing
