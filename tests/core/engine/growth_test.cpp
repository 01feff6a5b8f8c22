// Plans for new nodes: how many, of which group, at what price, and how they are held.

#include <cmath>
#include <map>

#include "placement/testing/scheduler_fixture.hpp"
#include "tests/core/engine/growth_helpers.hpp"
#include "tests/support/random.hpp"

namespace placement::testing {
namespace {

using Expander = GrowthOptions::Expander;

const std::string kZoneLabel = "topology.kubernetes.io/zone";

// On a fleet that has the cluster "c" besides `objects`.
Decision Plan(ChangeBatch objects, const Request& request, const GrowthOptions& growth = {}) {
  Profile profile = DefaultProfile();
  profile.growth = growth;
  objects.emplace_back(TestCluster("c"));
  return Fixture(profile, objects).Decide(request);
}

bool Costs(const std::optional<double>& cost, double expected) {
  return cost && std::abs(*cost - expected) < 1e-9;
}

ScalingInfo CloudLimit(const std::string& name, std::int64_t most) {
  return {.cluster = "c", .maximums = {{name, most}}, .gpu_label = "accelerator"};
}

TEST_CASE("A set of components is packed onto new nodes, largest first", "[growth]") {
  const Request set = TestRequest(0)
                          .AddComponent("small", 4, {{"cpu", "1"}, {"memory", "1Gi"}})
                          .AddComponent("large", 2, {{"cpu", "3"}, {"memory", "1Gi"}})
                          .AddComponent("medium", 3, {{"cpu", "2"}, {"memory", "1Gi"}});
  CHECK(NewNodes(Plan({TestGroup("c", "g")}, set)) == "g:4");
  CHECK(NewNodes(Plan({TestGroup("c", "g").Max(3)}, set)) == "Unschedulable");
  CHECK(NewNodes(Plan({TestGroup("c", "g").StartsWith({{"cpu", "500m"}})}, set)) == "g:6");
}

TEST_CASE("New nodes must pass the node filters", "[growth]") {
  const auto tainted = TestGroup("c", "spot").Price(0.1).With([](NodeGroupInfo& group) {
    group.fresh.node.taints = {{.key = "spot"}};
  });
  const ChangeBatch fleet = {tainted, TestGroup("c", "plain").Price(0.2),
                             TestGroup("c", "ssd").Price(0.3).Label("disk", "ssd")};
  const auto open_port = [](Request& request) {
    request.pod->spec.containers[0].ports = {{.container_port = 80, .host_port = 80}};
  };
  struct Row {
    std::string name;
    Request request;
    std::string plan;
  };
  for (const Row& row : std::vector<Row>{
           {"a taint keeps pods off", TestRequest(3), "plain:1"},
           {"a toleration lets them on", TestRequest(3).Tolerates({.key = "spot"}), "spot:1"},
           {"a selector picks the group", TestRequest(3).NodeSelector("disk", "ssd"), "ssd:1"},
           {"no group matches", TestRequest(1).NodeSelector("disk", "tape"), "Unschedulable"},
           {"a host port takes a node each", TestRequest(3).With(open_port), "plain:3"},
           {"so does anti-affinity", TestRequest(3).OnePerNode("web"), "plain:3"},
           {"larger than any node", TestRequest(1).Requests({{"cpu", "5"}}), "Unschedulable"}}) {
    CAPTURE(row.name);
    CHECK(NewNodes(Plan(fleet, row.request)) == row.plan);
  }
}

TEST_CASE("A zone spread opens nodes in each zone's group", "[growth]") {
  const Request request = TestRequest(6).PodLabel("app", "web").With([](Request& each) {
    each.pod->spec.topology_spread = {{.topology_key = kZoneLabel,
                                       .selector = LabelSelector{.match_labels = {{"app", "web"}}},
                                       .min_domains = 3}};
  });
  ChangeBatch fleet;
  for (const char* zone : {"x", "y", "z"})
    fleet.emplace_back(TestGroup("c", zone).Label(kZoneLabel, zone));
  CHECK(NewNodes(Plan(fleet, request)) == "x:1 y:1 z:1");
}

TEST_CASE("Expanders choose between small and large nodes", "[growth]") {
  struct Row {
    std::string name;
    std::vector<Expander> expanders;
    int present_nodes;
    std::string plan;
  };
  for (const Row& row : std::vector<Row>{
           {"the cheapest by default", {}, 0, "small:3"},
           {"least waste", {Expander::kLeastWaste}, 0, "small:3"},
           {"least nodes", {Expander::kLeastNodes}, 0, "large:1"},
           {"a tie goes to the next", {Expander::kMostPods, Expander::kLeastNodes}, 0, "large:1"},
           {"price in a small cluster", {Expander::kPrice}, 10, "small:3"},
           {"price in a large cluster", {Expander::kPrice}, 100, "large:1"}}) {
    CAPTURE(row.name);
    ChangeBatch fleet = {
        TestGroup("c", "small").Price(0.2),
        TestGroup("c", "large").Price(0.64).Allocatable({{"cpu", "16"}, {"memory", "64Gi"}}),
        ScalingInfo{.cluster = "c", .pod_rates = {{.base = 0.005, .per_core = 0.04}}}};
    AddFullNodes(fleet, "c", "old", row.present_nodes);
    const Request request = TestRequest(10).Requests({{"cpu", "1"}, {"memory", "2Gi"}});
    CHECK(NewNodes(Plan(fleet, request, {.expanders = row.expanders})) == row.plan);
  }
}

TEST_CASE("The priority expander keeps the groups of the highest pattern", "[growth]") {
  const GrowthOptions growth{.expanders = {Expander::kPriority},
                             .priorities = {{10, {".*"}}, {50, {"spot"}}}};
  const NodeGroupInfo plain = TestGroup("c", "b").Price(0.2);
  CHECK(NewNodes(Plan({TestGroup("c", "a-spot-1").Price(0.9), plain}, TestRequest(1), growth)) ==
        "a-spot-1:1");
  CHECK(NewNodes(Plan({TestGroup("c", "c").Price(0.1), plain}, TestRequest(1), growth)) == "c:1");
}

TEST_CASE("A priority pattern is matched without backtracking", "[growth]") {
  const GrowthOptions growth{.expanders = {Expander::kPriority},
                             .priorities = {{10, {".*"}}, {50, {"(a*)*b"}}}};
  const ChangeBatch groups = {TestGroup("c", std::string(60, 'a')).Price(0.1),
                              TestGroup("c", "aab").Price(0.9)};
  CHECK(NewNodes(Plan(groups, TestRequest(1), growth)) == "aab:1");
}

TEST_CASE("Limits count present nodes and capacity", "[growth]") {
  const Node busy = TestNode("c", "busy").Allocatable({{"cpu", "90"}, {"pods", "0"}});
  const ChangeBatch cores = {busy, TestGroup("c", "g"), CloudLimit("cpu", 100)};
  CHECK(NewNodes(Plan(cores, TestRequest(8))) == "g:2");
  CHECK(NewNodes(Plan(cores, TestRequest(20))) == "Unschedulable");

  const auto larger = TestGroup("c", "g").With([](NodeGroupInfo& group) {
    group.fresh.node.capacity = Resources({{"cpu", "6"}});
  });
  CHECK(NewNodes(Plan({busy, larger, CloudLimit("cpu", 100)}, TestRequest(5))) == "Unschedulable");

  const ChangeBatch nodes = {busy, TestGroup("c", "g"), CloudLimit("nodes", 2)};
  CHECK(NewNodes(Plan(nodes, TestRequest(4))) == "g:1");
  CHECK(NewNodes(Plan(nodes, TestRequest(5))) == "Unschedulable");

  const auto gpus =
      TestGroup("c", "g").Label("accelerator", "t4").Allocatable({{"nvidia.com/gpu", "2"}});
  CHECK(NewNodes(Plan({gpus, CloudLimit("t4", 5)}, TestRequest(8))) == "g:2");
  CHECK(NewNodes(Plan({gpus, CloudLimit("t4", 5)}, TestRequest(9))) == "Unschedulable");
  CHECK(NewNodes(Plan({gpus, CloudLimit("t4", 0)}, TestRequest(1))) == "Unschedulable");
}

TEST_CASE("Balancing gives each new node to the smallest like group", "[growth]") {
  ChangeBatch fleet;
  for (const auto& [name, size] : std::map<std::string, int>{{"x", 1}, {"y", 3}, {"z", 6}}) {
    fleet.emplace_back(TestGroup("c", name).Label(kZoneLabel, name).Target(size));
    AddFullNodes(fleet, "c", name, size);
  }
  const Request request = TestRequest(24);
  CHECK(NewNodes(Plan(fleet, request, {.balance_similar = true, .balancing_ignores = {"pool"}})) ==
        "x:4 y:2");
  CHECK(NewNodes(Plan(fleet, request, {.balance_similar = true})) == "x:6");
  CHECK(NewNodes(Plan(fleet, request)) == "x:6");
}

TEST_CASE("Present room is used before the cheapest new nodes", "[growth]") {
  const Fixture fleet(DefaultProfile(), {TestCluster("dc"), TestNode("dc", "n"), TestCluster("a"),
                                         TestCluster("b"), TestGroup("a", "dear").Price(0.5).Max(2),
                                         TestGroup("b", "cheap").Price(0.2).Max(2),
                                         TestGroup("b", "fair").Price(0.3).Max(1)});
  const Division division = GENERATE(Division::kDynamicWeight, Division::kAggregated);
  const auto decide = [&](int replicas) {
    return fleet.Decide(TestRequest(replicas).Divide(division));
  };
  CHECK(Shares(decide(4)) == "dc:4");
  CHECK(NewNodes(decide(4)) == "");
  CHECK(Shares(decide(10)) == "b:6 dc:4");
  CHECK(NewNodes(decide(10)) == "cheap:2");
  CHECK(NewNodes(decide(16)) == "cheap:2 fair:1");
  CHECK(NewNodes(decide(17)) == "cheap:2 dear:1 fair:1");
  CHECK(Shares(decide(24)) == "a:8 b:12 dc:4");
  CHECK(Shares(decide(25)) == "Unschedulable");
}

TEST_CASE("A tier or an affinity group grows before the next is used", "[growth]") {
  const Fixture fleet(DefaultProfile(),
                      {TestCluster("a"), TestGroup("a", "g").Max(2), TestCluster("b").Room(100)});
  const AffinityGroup tiers{"first", Names({"a"}), {{"spill", Names({"b"})}}};
  CHECK(Shares(fleet.Decide(TestRequest(6).Group(tiers))) == "a:6");
  CHECK(Shares(fleet.Decide(TestRequest(11).Group(tiers))) == "a:8 b:3");
  const auto grouped = [&](int replicas) {
    return Shares(fleet.Decide(
        TestRequest(replicas).Group({"first", Names({"a"})}).Group({"second", Names({"b"})})));
  };
  CHECK(grouped(8) == "a:8");
  CHECK(grouped(9) == "b:9");
}

TEST_CASE("A plan separates what fits now from what needs new nodes", "[growth]") {
  const Decision decision =
      Plan({TestNode("c", "n").Label("pool", "g"), TestGroup("c", "g").Target(2).Price(0.25)},
           TestRequest(13));
  REQUIRE(Shares(decision) == "c:13");
  const ClusterDecision& cluster = decision.clusters[0];
  REQUIRE(cluster.nodes.size() == 2);
  for (const NodeDecision& node : cluster.nodes) {
    CHECK(node.upcoming == (node.name != "n"));
    CHECK(node.replicas == 4);
  }
  REQUIRE(NewNodes(decision) == "g:2");
  CHECK(cluster.scale_up[0].replicas == 5);
  CHECK(cluster.scale_up[0].target_size == 4);
  CHECK(Costs(cluster.scale_up[0].hourly_price, 0.5));
}

TEST_CASE("A cluster known by its summary grows too", "[growth]") {
  const Fixture fleet(DefaultProfile(), {TestCluster("c").Room(3), TestGroup("c", "g").Max(2)});
  CHECK(NewNodes(fleet.Decide(TestRequest(3))) == "");
  CHECK(NewNodes(fleet.Decide(TestRequest(7))) == "g:1");
  CHECK(NewNodes(fleet.Decide(TestRequest(11))) == "g:2");
  CHECK(NewNodes(fleet.Decide(TestRequest(12))) == "Unschedulable");
}

TEST_CASE("Maximum sizes, limits and quotas hold under a burst", "[growth]") {
  const Change bound = GENERATE(
      Change(TestGroup("c", "g").Max(2)), Change(CloudLimit("cpu", 11)),
      Change(CloudLimit("nodes", 2)),
      Change(ResourceQuota{.cluster = "c", .name = "q", .hard = Resources({{"cpu", "8"}})}));
  const ChangeBatch objects = {TestCluster("c"), TestGroup("c", "g"), bound};
  const std::vector<Request> burst = {TestRequest(3).Named("a"), TestRequest(3).Named("b"),
                                      TestRequest(3).Named("c"), TestRequest(2).Named("d"),
                                      TestRequest(1).Named("e")};
  const std::vector<std::string> expected = {"g:1", "g:1", "Unschedulable", "", "Unschedulable"};

  const Fixture fleet(DefaultProfile(), objects);
  const RunResult run = fleet.engine().Run(fleet.GetSnapshot(), burst);
  const SchedulerFixture scheduler(objects);
  const std::vector<Ticket> tickets = scheduler->ScheduleAll(burst);
  for (std::size_t i = 0; i < burst.size(); ++i) {
    CAPTURE(i);
    CHECK(NewNodes(run.decisions[i]) == expected[i]);
    CHECK(NewNodes(tickets[i].decision) == expected[i]);
  }
}

TEST_CASE("Releasing a placement gives its plan back", "[growth]") {
  const ChangeBatch objects = {TestCluster("c"), TestGroup("c", "g").Max(2)};
  const Request first = TestRequest(8).Named("first");
  const Request second = TestRequest(5).Named("second");

  const SchedulerFixture scheduler(objects);
  CHECK(NewNodes(scheduler->Schedule(first).decision) == "g:2");
  CHECK(NewNodes(scheduler->Decide(second)) == "Unschedulable");
  scheduler->Release(first.workload);
  CHECK(NewNodes(scheduler->Decide(second)) == "g:2");

  const Fixture fleet(DefaultProfile(), objects);
  Fork fork(fleet.GetSnapshot());
  CHECK(NewNodes(fleet.engine().Place(fork, first)) == "g:2");
  fleet.engine().Release(fork, first.workload);
  CHECK(NewNodes(fleet.engine().Place(fork, second)) == "g:2");
}

TEST_CASE("A failure says how far the groups go", "[growth]") {
  const Fixture fleet(DefaultProfile(), {TestCluster("c"), TestGroup("c", "g").Max(1)});
  const Failure failure = fleet.Decide(TestRequest(99)).failure.value();
  CHECK(failure.message.ends_with("node groups cannot add enough, at most 4: 1 up to maxSize"));
  CHECK(failure.shortfall == 95);
}

TEST_CASE("A stale plan is not reserved past the maximum", "[growth]") {
  const SchedulerFixture scheduler({TestCluster("c"), TestGroup("c", "g").Max(1)});
  const Request late = TestRequest(3).Named("late");
  const Decision stale = scheduler->Decide(late);
  CHECK(PhaseOf(scheduler->Schedule(TestRequest(3))) == "Reserved");
  CHECK(PhaseOf(scheduler->Reserve(late, stale)) == "Failed");
}

TEST_CASE("A node that arrives takes over what was reserved on its stand-in", "[growth]") {
  SchedulerFixture scheduler({TestCluster("c"), TestGroup("c", "g").Max(1)});
  const Request web = TestRequest(3);
  REQUIRE(NewNodes(scheduler->Schedule(web).decision) == "g:1");
  scheduler.Apply({TestGroup("c", "g").Max(1).Target(1)});
  CHECK(Shares(scheduler->Decide(TestRequest(2).Named("next"))) == "Unschedulable");
  scheduler.Apply({TestNode("c", "real").Label("pool", "g")});
  CHECK(NodeShares(scheduler->Decide(TestRequest(1).Named("next"))) == "real:1");
  CHECK(Shares(scheduler->Decide(TestRequest(2).Named("next"))) == "Unschedulable");
  scheduler->Release(web.workload);
  CHECK(NodeShares(scheduler->Decide(TestRequest(4).Named("next"))) == "real:4");
}

TEST_CASE("A group that is backing off gets no new nodes", "[growth]") {
  const auto failing = TestGroup("c", "cheap").Price(0.1).With([](NodeGroupInfo& group) {
    group.backing_off = true;
  });
  CHECK(NewNodes(Plan({failing, TestGroup("c", "dear").Price(1)}, TestRequest(4))) == "dear:1");
  CHECK(NewNodes(Plan({failing}, TestRequest(4))) == "Unschedulable");
}

TEST_CASE("Duplicated and spread placements grow where their rules need it", "[growth]") {
  const Fixture fleet(
      DefaultProfile(),
      {TestCluster("a").Region("east"), TestNode("a", "n"), TestGroup("a", "cheap").Price(0.1),
       TestCluster("b").Region("west"), TestGroup("b", "dear").Price(1)});
  const Decision copies = fleet.Decide(TestRequest(6).Divide(Division::kDuplicated));
  CHECK(Shares(copies) == "a:6 b:6");
  CHECK(NewNodes(copies) == "cheap:1 dear:2");

  CHECK(NewNodes(fleet.Decide(TestRequest(4).Spread(SpreadField::kRegion, 2, 2))) == "dear:1");
  const Decision halves = fleet.Decide(TestRequest(16).With([](Request& request) {
    request.placement.spread_constraints = {{.field = SpreadField::kRegion, .max_percent = 50}};
  }));
  CHECK(Shares(halves) == "a:8 b:8");
  CHECK(NewNodes(halves) == "cheap:1 dear:2");
  CHECK(Shares(fleet.Decide(TestRequest(12).Spread(SpreadField::kCluster, 1, 1))) == "a:12");
}

TEST_CASE("A group is created only when that is allowed and no other will do", "[growth]") {
  const ChangeBatch fleet = {
      TestGroup("c", "old").Price(1),
      TestGroup("c", "new").Price(0.1).Allocatable({{"cpu", "16"}}).With([](NodeGroupInfo& group) {
        group.machine_type = "m16";
      })};
  const Request large = TestRequest(1).Requests({{"cpu", "8"}});
  CHECK(NewNodes(Plan(fleet, large)) == "Unschedulable");
  CHECK(NewNodes(Plan(fleet, TestRequest(1), {.create_groups = true})) == "old:1");
  const Decision decision = Plan(fleet, large, {.create_groups = true});
  REQUIRE(NewNodes(decision) == "new:1");
  CHECK(decision.clusters[0].scale_up[0].machine_type == "m16");
}

TEST_CASE("Prices can rank clusters and divide replicas", "[growth]") {
  const auto rate = [](const char* cluster, double per_core) {
    return ScalingInfo{.cluster = cluster, .pod_rates = {{.per_core = per_core}}};
  };
  const ChangeBatch objects = {TestCluster("a").Room(20), rate("a", 0.5), TestCluster("b").Room(4),
                               rate("b", 0.1)};
  const Fixture fleet(DefaultProfile(), objects);
  auto request = TestRequest(6).Divide(Division::kAggregated);
  CHECK(Shares(fleet.Decide(request)) == "a:6");
  const Decision cheapest =
      fleet.Decide(request.With([](Request& each) { each.placement.by_price = true; }));
  CHECK(Shares(cheapest) == "a:2 b:4");
  CHECK(Costs(cheapest.hourly_cost, 1.4));

  Profile scored = DefaultProfile();
  scored.cluster_scorers.push_back({"ClusterPrice"});
  const Request one = TestRequest(3).Spread(SpreadField::kCluster, 1, 1);
  CHECK(Shares(fleet.Decide(one)) == "a:3");
  CHECK(Shares(Fixture(scored, objects).Decide(one)) == "b:3");
}

TEST_CASE("A decision has a cost only where prices are known", "[growth]") {
  const Decision priced = Plan({TestGroup("c", "g").Price(0.3)}, TestRequest(5));
  CHECK(Costs(priced.hourly_cost, 0.6));
  CHECK(Costs(priced.clusters.at(0).hourly_cost, 0.6));
  CHECK_FALSE(Plan({TestGroup("c", "g")}, TestRequest(5)).hourly_cost);
  CHECK_FALSE(Plan({TestNode("c", "n")}, TestRequest(1)).hourly_cost);
}

TEST_CASE("Nothing grows in the karmada profile, or with growth off", "[growth]") {
  const Fixture karmada(KarmadaProfile(), {TestCluster("c").Room(1), TestGroup("c", "g")});
  CHECK_FALSE(karmada.Decide(TestRequest(2)).scheduled());
  CHECK_FALSE(Plan({TestGroup("c", "g")}, TestRequest(1), {.enabled = false}).scheduled());
}

TEST_CASE("No run of plans exceeds a maximum, a limit or a node", "[growth]") {
  int grown = 0;
  ForEachSeed(150, [&](Random& random) {
    struct Group {
      std::string cluster;
      int cores = 0, free_cores = 0, size = 0, max = 0;
    };
    std::map<std::string, Group> groups;
    std::map<std::string, int> spare_cores;  // Under each cluster's limit.
    ChangeBatch objects;
    for (const std::string cluster : {"a", "b", "c"}) {
      const int limit = spare_cores[cluster] = random.Between(0, 80);
      objects.emplace_back(TestCluster(cluster));
      objects.emplace_back(ScalingInfo{.cluster = cluster, .maximums = {{"cpu", limit}}});
      for (int left = random.Between(1, 3); left > 0; --left) {
        const std::string name = cluster + std::to_string(left);
        Group& group = groups[name] = {.cluster = cluster, .cores = random.Between(2, 9)};
        const int overhead = random.Between(0, 1);
        group.free_cores = group.cores - overhead;
        group.max = random.Between(1, 6);
        objects.emplace_back(TestGroup(cluster, name)
                                 .Max(group.max)
                                 .Price(random.Between(1, 9))
                                 .Allocatable({{"cpu", std::to_string(group.cores)}})
                                 .StartsWith({{"cpu", std::to_string(overhead)}}));
      }
    }
    std::vector<Request> requests;
    std::vector<int> cores;
    for (int i = 0; i < 8; ++i) {
      const std::string name = "w" + std::to_string(i);
      TestRequest request(random.Between(1, 9));
      request.Named(name).Requests(
          {{"cpu", std::to_string(cores.emplace_back(random.Between(1, 4)))}});
      request.Divide(random.OneOf({Division::kDynamicWeight, Division::kAggregated,
                                   Division::kStaticWeight, Division::kDuplicated}));
      if (random.Percent(20)) request.OnePerNode(name);
      requests.push_back(request);
    }

    const Fixture fleet(DefaultProfile(), objects);
    const RunResult run = fleet.engine().Run(fleet.GetSnapshot(), requests);
    std::map<std::string, int> used_cores;  // By cluster.
    for (std::size_t i = 0; i < requests.size(); ++i) {
      CAPTURE(i);
      for (const ClusterDecision& cluster : run.decisions[i].clusters) {
        int located = 0;
        for (const NodeDecision& node : cluster.nodes) located += node.replicas;
        for (const ScaleUp& each : cluster.scale_up) {
          Group& group = groups.at(each.node_group);
          CHECK(group.cluster == cluster.name);
          CHECK((group.size += each.nodes) <= group.max);
          CHECK((spare_cores[cluster.name] -= each.nodes * group.cores) >= 0);
          if (each.nodes == 0) continue;
          CHECK(each.target_size == group.size);
          CHECK(each.replicas >= each.nodes);
          CHECK(each.replicas <= each.nodes * (group.free_cores / cores[i]));
          located += each.replicas;
          ++grown;
        }
        CHECK(located == cluster.replicas);
        int room = 0;
        for (const auto& [name, group] : groups) {
          if (group.cluster == cluster.name) room += group.size * group.free_cores;
        }
        CHECK((used_cores[cluster.name] += cluster.replicas * cores[i]) <= room);
      }
    }
  });
  CHECK(grown > 500);
}

}  // namespace
}  // namespace placement::testing
