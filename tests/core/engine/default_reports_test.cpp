// What the default profile says of its decisions, and what it leaves for later requests.
#include <string>
#include <vector>

#include "placement/plugin_args.hpp"
#include "placement/testing/builders.hpp"
#include "placement/testing/fixture.hpp"
#include "tests/support/catch.hpp"

namespace placement::testing {
namespace {

using Catch::Matchers::ContainsSubstring;

ChangeBatch TightFleet() {
  return {TestCluster("eu1").Region("eu").Allocatable(
              {{"cpu", "20"}, {"memory", "3Gi"}, {"pods", "99"}}),
          TestCluster("us1").Region("us"), TestNode("us1", "n1"),
          ResourceQuota{"us1", "default", "q", Resources({{"requests.cpu", "1"}})},
          TestCluster("spot").Region("us").Room(50).Tainted({"spot"})};
}

TestRequest Web(std::int32_t replicas) {
  return TestRequest(replicas).Requests({{"cpu", "1"}, {"memory", "1Gi"}});
}

TEST_CASE("A failure names what stands in the way", "[default]") {
  struct Row {
    Request request;
    std::string reason, message, limited_by;
    std::int64_t shortfall;
  };
  const auto limit = [](const ReplicaLimit& bounds) {
    return [=](Request& request) { request.placement.replica_limits = {bounds}; };
  };
  const auto row = GENERATE_COPY(values<Row>({
      {Web(6), "Unschedulable",
       "needs 6 replicas, 4 fit: eu1 3 (memory), us1 1 (quota requests.cpu); 1 cluster filtered "
       "out: 1 untolerated taint spot:NoSchedule",
       "memory", 2},
      {Web(3).Affinity(Names({"us1"})), "Unschedulable", "us1 1 (quota requests.cpu)",
       "quota requests.cpu", 2},
      {Web(1).Affinity(Names({"us1"})).NodeSelector("disk", "ssd"), "Unschedulable",
       "us1 0 (NodeAffinity; asks for disk=ssd; no usable node has that label)", "NodeAffinity", 1},
      {Web(5).Divide(Division::kDuplicated), "Unschedulable",
       "needs 5 replicas in one cluster, 3 fit", "memory", 2},
      {Web(4).Spread(SpreadField::kRegion, 3, 0), "Unschedulable",
       "spread by region needs 3 regions, 2 can take a replica", "spread by region", 0},
      {Web(1).Spread(SpreadField::kCluster, 2, 0), "Unschedulable",
       "needs 2 clusters, but there is only 1 replica", "spread by cluster", 0},
      {Web(4).Spread(SpreadField::kRegion, 1, 1), "Unschedulable",
       "under spread by region (minGroups 1, maxGroups 1), 3 fit", "spread by region", 1},
      {Web(3).With(limit({{}, 0, 1})), "Unschedulable", "eu1 1 (replicaLimits)",
       "quota requests.cpu", 1},
      {Web(1).With(limit({{}, 1})), "Unschedulable", "the floors of replicaLimits add up to 2",
       "replicaLimits", 0},
      {Web(3).Spread(SpreadField::kCluster, 1, 1).Previous({{"us1", 1}}), "WouldMoveReplicas",
       "needs 3 replicas where it runs, 2 fit", "quota requests.cpu", 1},
      {Web(1).Affinity(Names({"spot"})), "NoClusterFit",
       "0 of 3 clusters fit: 2 outside the cluster affinity, 1 untolerated", "ClusterAffinity", 0},
      {Web(1).With([](Request& request) { request.lacks_policy = true; }), "NoPolicy",
       "no propagation policy", "", 0},
      {Web(-1), "InvalidRequest", "spec.replicas", "", 0},
  }));
  CAPTURE(row.message);
  const Decision decision = Fixture(DefaultProfile(), TightFleet()).Decide(row.request);
  REQUIRE(Shares(decision) == row.reason);
  CHECK_THAT(decision.failure->message, ContainsSubstring(row.message));
  CHECK(decision.failure->limited_by == row.limited_by);
  CHECK(decision.failure->shortfall == row.shortfall);
  CHECK(decision.clusters.empty());
}

TEST_CASE("A shortage over many clusters stays short", "[default]") {
  ChangeBatch clusters;
  for (int i = 100; i < 400; ++i)
    clusters.emplace_back(TestCluster("c" + std::to_string(i)).Room(1));
  const Decision decision = Fixture(DefaultProfile(), clusters).Decide(TestRequest(301));
  REQUIRE(decision.failure);
  CHECK(decision.failure->message ==
        "needs 301 replicas, 300 fit: c100 1 (cpu), c101 1 (cpu), c102 1 (cpu), c103 1 (cpu), c104 "
        "1 (cpu) and 295 more (295 cpu)");
}

TEST_CASE("A decision warns of what it left out or could not check", "[default]") {
  struct Row {
    Request request;
    std::string warning;
  };
  Profile profile = DefaultProfile();
  profile.cluster_scorers.push_back({"ClusterLabelValue"});
  profile.args["ClusterLabelValue"] = ClusterLabelValueArgs{"price"};
  const Fixture fleet(profile,
                      {TestCluster("a").Room(2), TestCluster("b").Room(5), TestCluster("bare"),
                       TestCluster("odd").Room(1).Label("price", "low")});
  const auto on = [](const ClusterAffinity& clusters) { return TestRequest(3).Affinity(clusters); };
  CHECK(fleet.Decide(on(Names({"a", "b"}))).warnings.empty());
  const auto row = GENERATE_COPY(values<Row>({
      {on(Names({"a", "b"})).Divide(Division::kDuplicated),
       "left out for lack of room for 3 replicas: a 2 (cpu)"},
      {on(Names({"bare"})).Divide(Division::kDuplicated), "room was not checked on bare"},
      {on(Names({"b", "odd"})), "the label price of odd is not a number"},
      {on(Names({"b"})).With([](Request& request) {
         request.pod->spec.unchecked = {"volume data"};
       }),
       "volume data"},
      {on(Names({"b"})).With([](Request& request) { request.warnings = {"from the input"}; }),
       "from the input"},
  }));
  const Decision decision = fleet.Decide(row.request);
  CHECK(decision.scheduled());
  REQUIRE(decision.warnings.size() == 1);
  CHECK_THAT(decision.warnings[0], ContainsSubstring(row.warning));
}

TEST_CASE("A decision lists the clusters that were too full for a copy", "[default]") {
  const Fixture fleet(DefaultProfile(), {TestCluster("c").Room(1), TestCluster("b").Room(5),
                                         TestCluster("a").Room(2), TestCluster("d").NotReady()});
  const auto full = [&](std::int32_t replicas, Division division) {
    return fleet.Decide(TestRequest(replicas).Divide(division)).full_clusters;
  };
  CHECK(full(3, Division::kDuplicated) == std::vector<std::string>{"a", "c"});
  CHECK(full(2, Division::kDuplicated) == std::vector<std::string>{"c"});
  CHECK(full(1, Division::kDuplicated).empty());
  CHECK(full(6, Division::kDuplicated).empty());  // It fails.
  CHECK(full(3, Division::kAggregated).empty());
}

TEST_CASE("An explanation covers every cluster, whether or not the request fits", "[default]") {
  const Fixture fleet(DefaultProfile(), TightFleet());
  const Request request = Web(GENERATE(2, 9)).Previous({{"us1", 1}});
  CHECK_FALSE(fleet.Decide(request).explanation);
  const Decision decision = fleet.Explain(request);
  CHECK(Shares(decision) == Shares(fleet.Decide(request)));
  REQUIRE(decision.explanation);
  const std::vector<ClusterExplanation>& clusters = decision.explanation->clusters;
  REQUIRE(clusters.size() == 3);
  CHECK(clusters[0].cluster.name == "us1");
  REQUIRE(clusters[0].cluster.scores.size() == 1);
  CHECK(clusters[0].cluster.scores[0].plugin == "ClusterLocality");
  CHECK(clusters[0].cluster.score == 100);
  CHECK(clusters[0].available == 1);
  CHECK(clusters[0].limited_by == "quota requests.cpu");
  CHECK(clusters[0].nodes.size() == 1);
  CHECK(clusters[1].available == 3);
  CHECK(clusters[1].limited_by == "memory");
  CHECK(clusters[2].cluster.rejected_by == "TaintToleration");
  CHECK_FALSE(clusters[2].available);
}

TEST_CASE("Top lists the next clusters and nodes, best first", "[default]") {
  const auto node = [](const char* name, const char* cpu) {
    return TestNode("a", name).Allocatable({{"cpu", cpu}});
  };
  const Fixture fleet(
      DefaultProfile(),
      {TestCluster("a"), node("n1", "2"), node("n2", "4"), node("n3", "16"), node("n4", "8"),
       node("n5", "32").Cordoned(), TestCluster("b").Room(1), TestCluster("c").Room(3),
       TestCluster("d").Room(2), TestCluster("e").Room(9).NotReady()});
  const auto names = [](const std::vector<Alternative>& alternatives) {
    std::string text;
    for (const Alternative& each : alternatives) text += each.name + " ";
    return text;
  };
  const Decision two = fleet.Decide(TestRequest(1), {.top = 2});
  REQUIRE(NodeShares(two) == "n3:1");
  CHECK(names(two.alternatives) == "c d ");
  CHECK(names(two.clusters[0].alternatives) == "n4 n2 ");
  const Decision all = fleet.Decide(TestRequest(1), {.top = 99});
  CHECK(names(all.alternatives) == "c d b ");
  CHECK(names(all.clusters[0].alternatives) == "n4 n2 n1 ");
}

std::string SharesOf(const RunResult& result) {
  std::string text;
  for (const Decision& decision : result.decisions)
    text += (text.empty() ? "" : ", ") + Shares(decision);
  return text;
}

TEST_CASE("Each request sees the room that earlier ones took", "[default]") {
  struct Row {
    std::string name;
    ChangeBatch room_for_five;
  };
  const auto row = GENERATE(values<Row>({
      {"summary", {TestCluster("a").Room(5)}},
      {"models", {TestCluster("a").Room(5).Grade(1, {{"cpu", "1500m"}}).Grade(2, {{"cpu", "2"}})}},
      {"nodes",
       {TestCluster("a"), TestNode("a", "n1"), TestNode("a", "n2").Allocatable({{"pods", "1"}})}},
      {"quota",
       {TestCluster("a").Room(99), ResourceQuota{"a", "default", "q", Resources({{"cpu", "5"}})}}},
  }));
  CAPTURE(row.name);
  const Fixture fleet(DefaultProfile(), row.room_for_five);
  const Engine& engine = fleet.engine();
  Fork fork(fleet.GetSnapshot());
  const auto room = [&] {
    return RoomOf(
        engine.Decide(fork.GetSnapshot(), TestRequest(1).Named("probe"), {.explain = true}), "a");
  };

  SECTION("in a run") {
    std::vector<Request> requests = {TestRequest(2).Named("x"), TestRequest(4).Named("y"),
                                     TestRequest(3).Named("z")};
    CHECK(SharesOf(engine.Run(fleet.GetSnapshot(), requests)) == "a:2, Unschedulable, a:3");
    CHECK(SharesOf(engine.Run(fleet.GetSnapshot(), requests, {.independent = true})) ==
          "a:2, a:4, a:3");
    requests[1].priority = 1;
    CHECK(SharesOf(engine.Run(fleet.GetSnapshot(), requests)) ==
          "Unschedulable, a:4, Unschedulable");
  }
  SECTION("placing again replaces, unless it fails") {
    CHECK(Shares(engine.Place(fork, TestRequest(3))) == "a:3");
    CHECK(room() == 2);
    CHECK(Shares(engine.Place(fork, TestRequest(4))) == "a:4");
    CHECK(room() == 1);
    CHECK(Shares(engine.Place(fork, TestRequest(6))) == "Unschedulable");
    CHECK(room() == 1);
    CHECK(RoomOf(fleet.Explain(TestRequest(1)), "a") == 5);
  }
  SECTION("releasing gives back that workload's room, once") {
    const Request first = TestRequest(3);
    CHECK(engine.Place(fork, first).scheduled());
    CHECK(engine.Place(fork, TestRequest(1).Named("other")).scheduled());
    engine.Release(fork, first.workload);
    CHECK(room() == 4);
    engine.Release(fork, first.workload);
    CHECK(room() == 4);
  }
  SECTION("only added replicas take room") {
    CHECK(Shares(engine.Place(fork, TestRequest(9).Previous({{"a", 7}}))) == "a:9");
    CHECK(room() == 3);
  }
  SECTION("a set is taken whole") {
    CHECK(engine
              .Place(fork, TestRequest(0)
                               .AddComponent("x", 1, {{"cpu", "1"}})
                               .AddComponent("y", 2, {{"cpu", "1"}}))
              .scheduled());
    CHECK(room() == 2);
  }
}

TEST_CASE("Workload groups see what was placed before", "[default]") {
  const Fixture fleet(DefaultProfile(), {TestCluster("a").Room(9), TestCluster("b").Room(8)});
  const auto with = [](const char* name) {
    return TestRequest(1).Named(name).With([](Request& each) { each.affinity_group = "g"; });
  };
  const auto apart = [](const char* name) {
    return TestRequest(1).Named(name).With([](Request& each) { each.anti_affinity_group = "g"; });
  };
  const std::vector<Request> requests = {with("v").Affinity(Names({"b"})), with("w"), apart("x"),
                                         apart("y"), apart("z")};
  CHECK(SharesOf(fleet.engine().Run(fleet.GetSnapshot(), requests)) ==
        "b:1, b:1, a:1, b:1, NoClusterFit");

  Fork fork(fleet.GetSnapshot());
  CHECK(Shares(fleet.engine().Place(fork, requests[0])) == "b:1");
  fleet.engine().Release(fork, requests[0].workload);
  CHECK(Shares(fleet.engine().Place(fork, requests[1])) == "a:1");
}

TEST_CASE("A cluster's warning is repeated where the cluster counted", "[default]") {
  const Fixture fleet(
      DefaultProfile(),
      {TestCluster("a").Room(9),
       TestCluster("b").Room(1).With([](Cluster& cluster) { cluster.warning = "stale"; })});
  const std::vector<std::string> said = {"cluster b: stale"};
  CHECK(fleet.Decide(TestRequest(1)).warnings.empty());
  CHECK(fleet.Decide(TestRequest(10)).warnings == said);
  CHECK(fleet.Decide(TestRequest(11)).warnings == said);
  CHECK(fleet.Decide(TestRequest(11).Affinity(Names({"a"}))).warnings.empty());
}

}  // namespace
}  // namespace placement::testing
