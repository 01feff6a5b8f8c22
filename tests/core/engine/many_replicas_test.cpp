// The engine's shortcuts for many replicas, against the same engine with plugins that rule them
// out.

#include <algorithm>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "placement/plugin/node_plugin.hpp"
#include "tests/core/engine/growth_helpers.hpp"
#include "tests/support/node_model.hpp"
#include "tests/support/random.hpp"
#include "tests/support/random_fleet.hpp"

namespace placement::testing {
namespace {

// It refuses no node and scores all alike, but says that every pod bears on every answer.
class Inscrutable final : public NodeFilter, public NodeScorer {
 public:
  Verdict PreFilterCluster(NodeCycle& /*cycle*/) const override { return Verdict::kRunCoupled; }
  void Filter(const NodeCycle& /*cycle*/, const NodeBlock& /*nodes*/,
              Selection& /*selection*/) const override {}
  Plan PreScoreCluster(NodeCycle& /*cycle*/) const override { return {.coupled = true}; }
  void Score(const NodeCycle& /*cycle*/, const NodeBlock& /*nodes*/, const RowMask& /*rows*/,
             RowValues& scores) const override {
    scores.fill(0);
  }
};

EngineOptions WithoutShortcuts() {
  EngineOptions options;
  options.registry.node["Inscrutable"] = FactoryOf<Inscrutable>();
  options.profile.node_filters.emplace_back("Inscrutable");
  options.profile.node_scorers.push_back({"Inscrutable"});
  return options;
}

// Each node with its replicas, its score and its victims.
std::string NodesAndVictims(const Decision& decision) {
  std::string text = Shares(decision);
  for (const ClusterDecision& cluster : decision.clusters) {
    text += " " + testing::Describe(cluster.nodes);
    for (const Preemption& each : cluster.preempt) {
      for (const ObjectRef& victim : each.victims) text += " " + each.node + "/" + victim.name;
    }
  }
  return text;
}

void DrawRules(Random& random, const std::string& app, PodSpec& spec) {
  const LabelSelector own{.match_labels = {{"app", app}}};
  const auto key = [&] {
    return random.OneOf<std::string>({std::string(kHostnameLabel), "zone", "rack"});
  };
  for (int i = random.Between(0, 2); i > 0; --i) {
    const TopologySpreadConstraint spread{key(), random.Between(1, 3), random.Percent(15), own};
    if (std::ranges::count(spec.topology_spread, spread.topology_key,
                           &TopologySpreadConstraint::topology_key) == 0)
      spec.topology_spread.push_back(spread);
  }
  if (random.Percent(30))
    spec.pod_anti_affinity.preferred = {{.topology_key = key(), .selector = own, .weight = 50}};
  if (random.Percent(15))
    spec.pod_affinity.preferred = {{.topology_key = key(), .selector = own, .weight = 7}};
  if (random.Percent(20)) spec.pod_anti_affinity.required = {{std::string(kHostnameLabel), own}};
}

TestNode DrawNode(Random& random, const std::string& cluster, int index) {
  TestNode node(cluster, "n" + std::to_string(index * 7919 % 10'007));
  node.Allocatable({{"cpu", std::to_string(random.OneOf({4, 8, 9}))}});
  if (random.Percent(98)) node.Label("zone", Numbered(random, "z", 3));
  return node.Label("rack", Numbered(random, "r", 2));
}

TEST_CASE("Many replicas get the nodes that scoring every node would give them", "[property]") {
  ForEachSeed(40, [](Random& random) {
    ChangeBatch objects = {TestCluster("a")};
    for (int i = 0; i < 1100; ++i) {
      TestNode node = DrawNode(random, "a", i);
      if (i % 9 == 0) node.Tainted({"slow", "", TaintEffect::kPreferNoSchedule});
      objects.emplace_back(node);
      if (i % 5 != 0) continue;
      objects.emplace_back(TestPod("a", "p" + std::to_string(i))
                               .On(node.Build().name)
                               .Label("app", random.OneOf({"web", "db"}))
                               .Requests({{"cpu", "700m"}}));
    }
    Request request =
        TestRequest(random.OneOf({300, 900})).PodLabel("app", "web").Requests({{"cpu", "3"}});
    DrawRules(random, "web", request.pod->spec);
    REQUIRE(NodesAndVictims(Fixture(DefaultProfile(), objects).Decide(request)) ==
            NodesAndVictims(Fixture(WithoutShortcuts(), objects).Decide(request)));
  });
}

// Nodes that are nearly full of pods of three priorities, some of them under a disruption budget.
ChangeBatch DrawFullFleet(Random& random, bool with_rules) {
  ChangeBatch objects;
  for (const char* cluster : {"a", "b"}) {
    objects.emplace_back(TestCluster(cluster));
    objects.emplace_back(StoredObject(
        PodDisruptionBudget{cluster, "default", "db", {{{"app", "db"}}}, random.Between(0, 4)}));
    for (int i = random.Between(2, 7); i > 0; --i) {
      const Node node = DrawNode(random, cluster, i);
      objects.emplace_back(node);
      for (std::int64_t left = node.allocatable.at("cpu").units(); left > 0;) {
        const auto cpus = random.Between<std::int64_t>(1, std::min<std::int64_t>(left, 5));
        left -= cpus;
        Pod pod = TestPod(cluster, "p" + std::to_string(objects.size()))
                      .On(node.name)
                      .Label("app", random.OneOf({"web", "db", "batch"}))
                      .Requests({{"cpu", std::to_string(cpus)}})
                      .Priority(random.OneOf({0, 1, 2, 1000}));
        pod.started = random.Between(1, 3);
        if (with_rules && random.Percent(5))
          pod.spec.pod_anti_affinity.required = {{"zone", LabelSelector{{{"app", "web"}}}}};
        objects.emplace_back(pod);
      }
    }
  }
  return objects;
}

Request Urgent(Random& random) {
  const std::string cpus = std::to_string(random.Between(1, 3));
  return TestRequest(random.Between(1, 9))
      .PodLabel("app", "web")
      .Priority(100)
      .Requests({{"cpu", cpus}});
}

TEST_CASE("Victims are those that examining every node for each replica would name", "[property]") {
  int placed = 0;
  ForEachSeed(400, [&](Random& random) {
    const ChangeBatch objects = DrawFullFleet(random, true);
    Request request = Urgent(random);
    DrawRules(random, "web", request.pod->spec);
    const Decision quick = Fixture(DefaultProfile(), objects).Decide(request, {.preempt = true});
    const Decision plain = Fixture(WithoutShortcuts(), objects).Decide(request, {.preempt = true});
    const auto without_scores = [](Decision decision) {
      for (ClusterDecision& cluster : decision.clusters) {
        for (NodeDecision& node : cluster.nodes) node.score = 0;
      }
      return NodesAndVictims(decision);
    };
    REQUIRE(without_scores(quick) == without_scores(plain));
    placed += quick.scheduled() ? 1 : 0;
  });
  CHECK(placed >= 200);
}

TEST_CASE("No victim could be put back once all replicas are placed", "[property]") {
  const bool as_gang = GENERATE(false, true);
  int victims = 0;
  ForEachSeed(400, [&](Random& random) {
    const ChangeBatch objects = DrawFullFleet(random, false);
    std::vector<Request> requests = {Urgent(random)};
    if (as_gang) requests.push_back(Urgent(random));
    for (Request& each : as_gang ? std::span(requests) : std::span<Request>()) {
      each.workload.name += std::to_string(&each - requests.data());
      each.pod_group = {"team", requests[0].replicas + requests[1].replicas};
    }
    const Fixture fleet(DefaultProfile(), objects);
    const RunResult run =
        fleet.engine().Run(fleet.GetSnapshot(), requests, {.decide = {.preempt = true}});
    const auto cpus_of = [](const PodSpec& spec) {
      return spec.containers[0].requests.at("cpu").units();
    };
    std::map<std::string, std::int64_t> free;  // By cluster and node.
    std::map<std::string, std::int64_t> size;  // By pod.
    for (const Change& change : objects) {
      if (const auto* pod = std::get_if<Pod>(&change)) size[pod->name] = cpus_of(pod->spec);
    }
    std::multimap<std::string, std::string> named;
    for (std::size_t i = 0; i < requests.size(); ++i) {
      for (const ClusterDecision& cluster : run.decisions[i].clusters) {
        for (const NodeDecision& node : cluster.nodes)
          free[cluster.name + node.name] -= node.replicas * cpus_of(requests[i].pod->spec);
        for (const Preemption& each : cluster.preempt) {
          for (const ObjectRef& victim : each.victims) {
            free[cluster.name + each.node] += size.at(victim.name);
            named.emplace(cluster.name + each.node, victim.name);
          }
        }
      }
    }
    for (const auto& [node, left] : free) REQUIRE(left >= 0);
    for (const auto& [node, victim] : named) REQUIRE(free[node] < size[victim]);
    victims += static_cast<int>(named.size());
  });
  CHECK(victims >= 1000);
}

TEST_CASE("A replica moves to the room that a later victim leaves, and spares its own",
          "[preemption]") {
  const Fixture fleet(DefaultProfile(),
                      {TestCluster("a"), TestNode("a", "n1").Allocatable({{"cpu", "2"}}),
                       TestNode("a", "n2"), TestPod("a", "small").On("n1").Requests({{"cpu", "2"}}),
                       TestPod("a", "big").On("n2").Requests({{"cpu", "4"}}).Priority(1)});
  const Decision decision =
      fleet.Decide(TestRequest(2).Requests({{"cpu", "2"}}).Priority(9), {.preempt = true});
  CHECK(NodeShares(decision) == "n2:2");
  REQUIRE(decision.clusters.at(0).preempt.size() == 1);
  CHECK(decision.clusters[0].preempt[0].victims.at(0).name == "big");
}

TEST_CASE("Hundreds of new nodes keep the pods' rules and the groups' limits", "[growth]") {
  const auto plan = [](std::int32_t replicas, bool spreads, std::int32_t most_in_first) {
    ChangeBatch objects = {TestCluster("a")};
    for (const char* zone : {"x", "y", "z"})
      objects.emplace_back(
          TestGroup("a", zone).Label("zone", zone).Max(*zone == 'x' ? most_in_first : 1000));
    // A spread counts only the zones that have a node.
    for (const char* zone : {"x", "y", "z"})
      objects.emplace_back(TestNode("a", zone).Label("zone", zone).Allocatable({{"pods", "0"}}));
    Request request = TestRequest(replicas).OnePerNode("web");
    if (spreads)
      request.pod->spec.topology_spread = {
          {.topology_key = "zone", .selector = {{{{"app", "web"}}}}}};
    return NewNodes(Fixture(DefaultProfile(), objects).Decide(request));
  };
  CHECK(plan(700, false, 1000) == "x:700");
  CHECK(plan(700, false, 333) == "x:333 y:367");
  CHECK(plan(700, true, 1000) == "x:234 y:233 z:233");
  CHECK(plan(700, true, 200) == "Unschedulable");
}

}  // namespace
}  // namespace placement::testing
