// What the default profile decides, a rule at a time.
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "placement/plugin_args.hpp"
#include "placement/testing/builders.hpp"
#include "placement/testing/fixture.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/keys.hpp"

namespace placement::testing {
namespace {

struct Row {
  std::string name;
  Request request;
  std::string shares;
};

void CheckRows(const ChangeBatch& fleet, const std::vector<Row>& rows,
               const Profile& profile = DefaultProfile()) {
  const Fixture fixture(profile, fleet);
  for (const Row& row : rows) {
    CAPTURE(row.name);
    CHECK(Shares(fixture.Decide(row.request)) == row.shares);
  }
}

TestRequest Copies(std::int32_t replicas) {
  return TestRequest(replicas).Divide(Division::kDuplicated);
}
TestRequest Packed(std::int32_t replicas) {
  return TestRequest(replicas).Divide(Division::kAggregated);
}
TestRequest Even(std::int32_t replicas) {
  return TestRequest(replicas).Divide(Division::kStaticWeight);
}

// Edits for TestRequest::With.
auto Limit(const ClusterAffinity& target, std::int32_t min, std::optional<std::int32_t> max = {}) {
  return [=](Request& request) { request.placement.replica_limits.push_back({target, min, max}); };
}
auto Spread(const SpreadConstraint& constraint) {
  return [=](Request& request) { request.placement.spread_constraints.push_back(constraint); };
}
auto Percent(SpreadField field, std::int32_t percent) {
  return Spread({.field = field, .max_percent = percent});
}
void OnePerNode(Request& request) {
  request.pod->labels["app"] = "web";
  request.pod->spec.pod_anti_affinity.required = {{kHost, LabelSelector{request.pod->labels}}};
}
void NoReplicas(Request& request) { request.pod.reset(); }

ChangeBatch FourClusters() {
  return {
      TestCluster("a").Room(12).Region("eu").Provider("aws").Zones({"z1"}).Label("tier", "gold"),
      TestCluster("b")
          .Room(8)
          .Region("eu")
          .Provider("aws")
          .Zones({"z1", "z2"})
          .Label("tier", "gold"),
      TestCluster("c").Room(4).Region("us").Provider("aws").Zones({"z3"}).Label("tier", "iron"),
      TestCluster("d").Room(1).Region("us").Provider("gcp").Zones({"z3"})};
}

TEST_CASE("Room comes from the best that is known of each cluster", "[default]") {
  const Fixture fleet(DefaultProfile(),
                      {TestCluster("nodes").Room(1), TestNode("nodes", "n1"),
                       TestNode("nodes", "n2"), TestNode("nodes", "n3").Cordoned(),
                       TestPod("nodes", "p").On("n1").Requests({{"cpu", "1500m"}}),
                       TestCluster("models").Room(50).Grade(3, {{"cpu", "2500m"}}),
                       TestCluster("summary").Room(9), TestCluster("unknown")});
  const Decision decision = fleet.Explain(TestRequest(21));
  CHECK(Shares(decision) == "models:6 nodes:6 summary:9");
  CHECK(RoomOf(decision, "unknown") == 0);
  for (const ClusterDecision& cluster : decision.clusters)
    CHECK(ToString(cluster.basis) == cluster.name);

  SECTION("the summary stands in if the models lack a resource") {
    CHECK(RoomOf(fleet.Explain(TestRequest(1).Requests({{"cpu", "1"}, {"memory", "1Gi"}})),
                 "models") == 50);
  }
  SECTION("every node filter counts") {
    CHECK(RoomOf(fleet.Explain(TestRequest(1).NodeSelector(kHost, "n1")), "nodes") == 2);
    CHECK(RoomOf(fleet.Explain(TestRequest(1).Tolerates({.any_value = true})), "nodes") == 10);
  }
}

TEST_CASE("Quotas of the namespace cap room", "[default]") {
  struct QuotaRow {
    std::string name;
    Amounts hard, used;
    std::vector<Requirement> scopes;
    std::int64_t room;
  };
  const Amounts two_pods = {{"pods", "2"}};
  const auto scope = [](const char* name) { return Requirement{name, Operator::kExists}; };
  const auto row = GENERATE_COPY(values<QuotaRow>({
      {"requests, less what is used", {{"requests.cpu", "5"}}, {{"requests.cpu", "1500m"}}, {}, 3},
      {"a bare name means requests", {{"memory", "4Gi"}}, {}, {}, 4},
      {"limits", {{"limits.cpu", "5"}}, {}, {}, 2},
      {"an object count", {{"count/pods", "6"}}, {{"count/pods", "1"}}, {}, 5},
      {"the tightest key", {{"pods", "7"}, {"cpu", "9"}}, {}, {}, 7},
      {"overdrawn", two_pods, {{"pods", "3"}}, {}, 0},
      {"keys that the pod does not use",
       {{"services", "0"}, {"requests.nvidia.com/gpu", "0"}},
       {},
       {},
       20},
      {"BestEffort", two_pods, {}, {scope("BestEffort")}, 20},
      {"NotBestEffort", two_pods, {}, {scope("NotBestEffort")}, 2},
      {"Terminating", two_pods, {}, {scope("Terminating")}, 20},
      {"NotTerminating", two_pods, {}, {scope("NotTerminating")}, 2},
      {"CrossNamespacePodAffinity", two_pods, {}, {scope("CrossNamespacePodAffinity")}, 20},
      {"its priority class", two_pods, {}, {{"PriorityClass", Operator::kIn, {"high"}}}, 2},
      {"another priority class", two_pods, {}, {{"PriorityClass", Operator::kNotIn, {"high"}}}, 20},
      {"all scopes must hold", two_pods, {}, {scope("NotBestEffort"), scope("Terminating")}, 20},
  }));
  CAPTURE(row.name);
  const Fixture fleet(DefaultProfile(), {TestCluster("a").Room(20),
                                         ResourceQuota{"a", "default", "q", Resources(row.hard),
                                                       Resources(row.used), row.scopes}});
  TestRequest request(1);
  request.Requests({{"cpu", "1"}, {"memory", "1Gi"}}).With([](Request& each) {
    each.pod->spec.containers[0].limits = Resources({{"cpu", "2"}});
    each.pod->spec.priority_class_name = "high";
  });
  CHECK(RoomOf(fleet.Explain(request), "a") == row.room);
  CHECK(RoomOf(fleet.Explain(request.InNamespace("other")), "a") == 20);
}

TEST_CASE("Replicas that exclude each other are tried on the nodes", "[default]") {
  const auto across_hosts = [](Request& request) {
    request.pod->labels["app"] = "web";
    request.pod->spec.topology_spread = {
        {.topology_key = kHost, .selector = LabelSelector{request.pod->labels}}};
  };
  CheckRows({TestNode("a", "a1").Allocatable({{"cpu", "64"}}), TestCluster("a"), TestCluster("b"),
             TestNode("b", "b1"), TestNode("b", "b2"), TestNode("b", "b3")},
            {{"room is the weight", TestRequest(4), "a:3 b:1"},
             {"what the trial takes becomes the cap", TestRequest(4).With(OnePerNode), "a:1 b:3"},
             {"one more than there are nodes", TestRequest(5).With(OnePerNode), "Unschedulable"},
             {"a copy that fails its trial is left out", Copies(2).With(OnePerNode), "b:2"}});
  CheckRows({TestCluster("a"), TestNode("a", "a1"), TestNode("a", "a2"),
             TestPod("a", "p").On("a1").Label("app", "web")},
            {{"the weight is no cap: replicas open further nodes",
              TestRequest(7).With(across_hosts), "a:7"}});
}

TEST_CASE("Clusters of which little is known", "[default]") {
  CheckRows({Cluster{.name = "bare"}, TestCluster("known").Room(2)},
            {{"no room under dynamic weight", TestRequest(3), "Unschedulable"},
             {"no room under Aggregated", Packed(2), "known:2"},
             {"any copy, and every API", Copies(50), "bare:50"},
             {"any static share", Even(50), "bare:48 known:2"}});
}

TEST_CASE("A cluster that is not ready counts as tainted", "[default]") {
  CheckRows(
      {TestCluster("down").Room(4).NotReady(), TestCluster("up").Room(4)},
      {{"it is left out", TestRequest(2), "up:2"},
       {"unless that is tolerated",
        TestRequest(2).ToleratesCluster({"cluster.karmada.io/not-ready", "", true}), "down:1 up:1"},
       {"tolerating NoExecute is not enough",
        TestRequest(2).ToleratesCluster({"", "", true, TaintEffect::kNoExecute}), "up:2"},
       {"or the workload is there", TestRequest(2).Previous({{"down", 2}}), "down:2"}});
}

TEST_CASE("Static weights respect room and spread", "[default]") {
  CheckRows(
      FourClusters(),
      {{"the weights, where they fit", TestRequest(8).Weight("a", 1).Weight("b", 3), "a:2 b:6"},
       {"a full cluster is passed over", TestRequest(10).Weight("a", 1).Weight("c", 9), "a:6 c:4"},
       {"what it holds counts as room",
        TestRequest(10).Weight("a", 1).Weight("c", 9).Previous({{"c", 2}}), "a:4 c:6"},
       {"no weight, no replicas", TestRequest(5).Weight("c", 1), "Unschedulable"},
       {"minGroups",
        TestRequest(3).Weight("a", 99).Weight("c", 1).Spread(SpreadField::kRegion, 2, 0),
        "a:2 c:1"},
       {"maxGroups keeps the heavier",
        TestRequest(6).Weight("a", 1).Weight("b", 2).Weight("c", 4).Spread(SpreadField::kCluster, 1,
                                                                           2),
        "b:2 c:4"},
       {"no weight, no replicas even for spread",
        TestRequest(4).Weight("a", 1).Weight("b", 1).Spread(SpreadField::kRegion, 2, 0),
        "Unschedulable"}});
}

TEST_CASE("Duplicated goes only where all replicas fit", "[default]") {
  CheckRows(
      FourClusters(),
      {{"short clusters are left out", Copies(5), "a:5 b:5"},
       {"all are short", Copies(13), "Unschedulable"},
       {"the next group is tried",
        Copies(5).Group({"small", Names({"c", "d"})}).Group({"large", Names({"b"})}), "b:5"},
       {"a current cluster needs room for the difference", Copies(6).Previous({{"c", 2}}),
        "a:6 b:6 c:6"},
       {"a current cluster is not dropped", Copies(7).Previous({{"c", 2}}), "WouldMoveReplicas"},
       {"nor left for the next group",
        Copies(7)
            .Previous({{"c", 2}})
            .Group({"small", Names({"c"})})
            .Group({"large", Names({"b"})}),
        "WouldMoveReplicas"},
       {"unless the request is fresh", Copies(7).Previous({{"c", 2}}).Fresh(), "a:7 b:7"},
       {"spread counts those that are left", Copies(5).Spread(SpreadField::kRegion, 2, 0),
        "Unschedulable"}});
}

TEST_CASE("Spread is true of the final counts", "[default]") {
  CheckRows(FourClusters(),
            {{"by cluster", TestRequest(4).Spread(SpreadField::kCluster, 4, 0), "a:1 b:1 c:1 d:1"},
             {"more groups than replicas", TestRequest(3).Spread(SpreadField::kCluster, 4, 0),
              "Unschedulable"},
             {"by region", Packed(5).Spread(SpreadField::kRegion, 2, 0), "a:4 c:1"},
             {"by provider", Packed(5).Spread(SpreadField::kProvider, 2, 0), "a:4 d:1"},
             {"a cluster covers each of its zones", TestRequest(1).Spread(SpreadField::kZone, 2, 0),
              "b:1"},
             {"which also counts against maxGroups",
              TestRequest(13).Spread(SpreadField::kZone, 1, 1), "Unschedulable"},
             {"by label", Packed(5).With(Spread({SpreadField::kLabel, "tier", 2})), "a:4 c:1"},
             {"a cluster without the label is left out",
              TestRequest(25).With(Spread({SpreadField::kLabel, "tier"})), "Unschedulable"},
             {"no maxGroups is no limit", TestRequest(25).Spread(SpreadField::kCluster, 1, 0),
              "a:12 b:8 c:4 d:1"},
             {"together",
              TestRequest(6)
                  .Spread(SpreadField::kCluster, 2, 2)
                  .Spread(SpreadField::kProvider, 2, 0)
                  .Spread(SpreadField::kZone, 3, 0),
              "b:5 d:1"}});
}

TEST_CASE("Floors, caps and shares", "[default]") {
  CheckRows(
      FourClusters(),
      {{"a floor forces a cluster into use", Packed(6).With(Limit(Names({"c"}), 2)), "a:4 c:2"},
       {"a cap holds for each matching cluster", TestRequest(11).With(Limit({}, 0, 3)),
        "Unschedulable"},
       {"the rest goes to the others", TestRequest(10).With(Limit({}, 0, 3)), "a:3 b:3 c:3 d:1"},
       {"a floor above the room", TestRequest(6).With(Limit(Names({"d"}), 2)), "Unschedulable"},
       {"floors above the replicas", TestRequest(3).With(Limit({}, 1)), "Unschedulable"},
       {"no floor for a cluster that is filtered out",
        TestRequest(3).Affinity(Names({"a"})).With(Limit({}, 1)), "a:3"},
       {"a share is rounded up", Packed(7).With(Percent(SpreadField::kRegion, 50)), "a:4 c:3"},
       {"a cluster counts fully in each zone",
        TestRequest(11).With(Percent(SpreadField::kZone, 45)), "Unschedulable"},
       {"no share with Duplicated", Copies(1).With(Percent(SpreadField::kRegion, 50)),
        "InvalidRequest"},
       {"no limit with Duplicated", Copies(1).With(Limit({}, 1)), "InvalidRequest"}});
  CheckRows({TestCluster("a").Room(9).Region("eu").Provider("aws"),
             TestCluster("b").Room(5).Region("eu").Provider("gcp"),
             TestCluster("c").Room(5).Region("us").Provider("aws")},
            {{"shares that cut across each other leave the roomiest out",
              TestRequest(10)
                  .With(Percent(SpreadField::kRegion, 50))
                  .With(Percent(SpreadField::kProvider, 50)),
              "b:5 c:5"}});
}

TEST_CASE("Growing moves no running replica", "[default]") {
  const auto one_cluster = [](std::int32_t replicas) {
    return TestRequest(replicas).Spread(SpreadField::kCluster, 1, 1).Previous({{"c", 2}});
  };
  CheckRows(FourClusters(),
            {{"it only adds", TestRequest(5).Previous({{"d", 3}}), "a:1 b:1 d:3"},
             {"it grows in place", one_cluster(6), "c:6"},
             {"only moving would do", one_cluster(7), "WouldMoveReplicas"},
             {"a fresh request may move", one_cluster(7).Fresh(), "a:7"},
             {"moving would not do either", one_cluster(13), "Unschedulable"},
             {"a placement that breaks a rule is mended",
              TestRequest(2).Spread(SpreadField::kRegion, 2, 0).Previous({{"a", 2}}), "a:1 c:1"},
             {"shrinking adds nowhere",
              TestRequest(2).Spread(SpreadField::kRegion, 2, 0).Previous({{"b", 9}, {"d", 1}}),
              "b:1 d:1"},
             {"a later group does not take them",
              TestRequest(7)
                  .Previous({{"c", 2}})
                  .Group({"own", Names({"c"})})
                  .Group({"next", Names({"a"})}),
              "WouldMoveReplicas"},
             {"but it may add to them",
              TestRequest(7)
                  .Previous({{"d", 2}})
                  .Group({"own", Names({"d"})})
                  .Group({"next", Names({"a", "d"})}),
              "a:5 d:2"}});
}

TEST_CASE("WouldMoveReplicas is said only of a move that fits on the nodes", "[default]") {
  CheckRows(
      {TestCluster("old").Room(0), TestCluster("new"), TestNode("new", "n1")},
      {{"one node takes one",
        TestRequest(3).With(OnePerNode).Spread(SpreadField::kCluster, 1, 1).Previous({{"old", 1}}),
        "Unschedulable"}});
}

TEST_CASE("A later group keeps running replicas if it can, although they break its rules",
          "[default]") {
  const AffinityGroup next{"next", Names({"a"}), {{"back", Names({"d"})}}};
  CheckRows(FourClusters(), {{"its floor is not met yet",
                              TestRequest(7)
                                  .Previous({{"d", 2}})
                                  .Group({"own", Names({"d"})})
                                  .Group(next)
                                  .With(Limit(Names({"a"}), 1)),
                              "a:5 d:2"}});
}

TEST_CASE("An overflow tier is opened only when it is needed", "[default]") {
  const AffinityGroup group{
      "main", Names({"c"}), {{"spare", Names({"d"})}, {"last", Names({"a"})}}};
  CheckRows(
      FourClusters(),
      {{"the first tier suffices", TestRequest(4).Group(group), "c:4"},
       {"tier by tier", TestRequest(7).Group(group), "a:2 c:4 d:1"},
       {"for a cap", TestRequest(3).Group(group).With(Limit(Names({"c"}), 0, 2)), "c:2 d:1"},
       {"for spread", TestRequest(3).Group(group).Spread(SpreadField::kProvider, 2, 0), "c:2 d:1"},
       {"running replicas are not called back", TestRequest(3).Group(group).Previous({{"a", 2}}),
        "a:2 c:1"}});
}

TEST_CASE("Without replicas to divide, spread counts the selected clusters", "[default]") {
  const auto set = [] {
    return TestRequest(0)
        .AddComponent("head", 1, {{"cpu", "1"}})
        .AddComponent("worker", 2, {{"cpu", "2"}});
  };
  CheckRows(FourClusters(),
            {{"an object that is no workload",
              Copies(0).With(NoReplicas).Spread(SpreadField::kZone, 1, 1), "c:0 d:0"},
             {"too few groups", Copies(0).With(NoReplicas).Spread(SpreadField::kProvider, 3, 0),
              "Unschedulable"},
             {"a workload of 0 replicas needs no cluster",
              TestRequest(0).Spread(SpreadField::kRegion, 3, 0), ""},
             {"a set goes where it fits whole", set(), "a:0 b:0"},
             {"a set in one cluster", set().Spread(SpreadField::kCluster, 1, 1), "a:0"},
             {"a set in two regions", set().Spread(SpreadField::kRegion, 2, 0), "Unschedulable"}});
}

TEST_CASE("A set of components is tried on the nodes together, largest first", "[default]") {
  const Fixture fleet(DefaultProfile(), {TestCluster("a"), TestNode("a", "n1"),
                                         TestNode("a", "n2").Allocatable({{"cpu", "2"}})});
  const auto set = [](std::int32_t small) {
    return TestRequest(0)
        .AddComponent("small", small, {{"cpu", "1"}})
        .AddComponent("large", 1, {{"cpu", "3"}});
  };
  const Decision decision = fleet.Decide(set(3));
  REQUIRE(NodeShares(decision) == "n1:1 n2:2 n1:1");
  CHECK(decision.clusters[0].nodes[0].component == "large");
  CHECK(decision.clusters[0].nodes[1].component == "small");
  CHECK(Shares(fleet.Decide(set(4))) == "Unschedulable");

  SECTION("a component may need an earlier one beside it") {
    const auto beside = [](Request& request) {
      request.components[1].pod.labels = {{"role", "large"}};
      request.components[0].pod.spec.pod_affinity.required = {
          {kHost, LabelSelector{{{"role", "large"}}}}};
    };
    CHECK(NodeShares(fleet.Decide(set(1).With(beside))) == "n1:1 n1:1");
    CHECK(Shares(fleet.Decide(set(2).With(beside))) == "Unschedulable");
  }
}

TEST_CASE("Fair ties are even across workloads and stable for each", "[default]") {
  const Division division =
      GENERATE(Division::kDynamicWeight, Division::kStaticWeight, Division::kAggregated);
  const Profile fair = DefaultProfile();
  Profile karmadas = fair;
  karmadas.ties = Ties::kKarmada;
  const ChangeBatch clusters = {TestCluster("a").Room(5), TestCluster("b").Room(5),
                                TestCluster("c").Room(5)};
  const Fixture by_name(karmadas, clusters);
  const Fixture by_hash(fair, clusters);
  const Fixture without_a(fair, {clusters[2], clusters[1]});
  std::map<std::string, int> named;
  std::map<std::string, int> hashed;
  for (int i = 0; i < 300; ++i) {
    const Request request =
        TestRequest(1).Divide(division).Named("app" + std::to_string(i)).Uid(std::to_string(i));
    ++named[Shares(by_name.Decide(request))];
    const std::string shares = Shares(by_hash.Decide(request));
    ++hashed[shares];
    if (shares != "a:1") CHECK(Shares(without_a.Decide(request)) == shares);
  }
  CHECK(named["b:1"] == 0);
  for (const char* shares : {"a:1", "b:1", "c:1"}) CHECK(hashed[shares] >= 75);
}

TEST_CASE("Cluster scorers steer selection", "[default]") {
  const ChangeBatch clusters = {
      TestCluster("busy").Room(100).Allocated({{"cpu", "90"}}).Label("price", "2.5"),
      TestCluster("idle"), TestNode("idle", "n1"),
      TestCluster("large").Room(100).Allocated({{"cpu", "50"}}).Label("price", "9"),
      TestCluster("small").Room(6).Allocated({{"cpu", "3"}}).Label("price", "1")};
  struct ScorerRow {
    std::string plugin;
    std::any args;
    std::string winner;
  };
  const auto row = GENERATE(values<ScorerRow>({
      {"LeastAllocated", {}, "idle"},
      {"MostAllocated", ClusterAllocationArgs{{{"cpu"}}}, "busy"},
      {"PreferredClusterAffinity",
       PreferredClusterAffinityArgs{
           {{30, Names({"busy"})}, {20, Names({"small", "idle"})}, {20, Names({"small"})}}},
       "small"},
      {"ClusterLabelValue", ClusterLabelValueArgs{"price", true}, "small"},
      {"ClusterLabelValue", ClusterLabelValueArgs{"price", false}, "large"},
  }));
  CAPTURE(row.plugin);
  Profile profile = DefaultProfile();
  profile.cluster_scorers.push_back({row.plugin, 2});
  if (row.args.has_value()) profile.args[row.plugin] = row.args;
  CheckRows(
      clusters,
      {{"under maxGroups", TestRequest(2).Spread(SpreadField::kCluster, 1, 1), row.winner + ":2"},
       {"under Aggregated", Packed(2), row.winner + ":2"},
       {"for a copy", Copies(2).Spread(SpreadField::kCluster, 1, 1), row.winner + ":2"},
       {"room comes first", TestRequest(20).Spread(SpreadField::kCluster, 1, 1), "large:20"},
       {"running replicas stay",
        TestRequest(2).Spread(SpreadField::kCluster, 1, 1).Previous({{"large", 1}}), "large:2"}},
      profile);
}

}  // namespace
}  // namespace placement::testing
