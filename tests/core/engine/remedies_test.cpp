#include "placement/io.hpp"
#include "placement/report.hpp"
#include "placement/testing/builders.hpp"
#include "placement/testing/fixture.hpp"
#include "tests/core/engine/growth_helpers.hpp"
#include "tests/support/catch.hpp"

namespace placement::testing {

namespace {

using Catch::Matchers::ContainsSubstring;

std::size_t VictimsOf(const Decision& decision) {
  std::size_t count = 0;
  for (const ClusterDecision& cluster : decision.clusters) {
    for (const Preemption& each : cluster.preempt) count += each.victims.size();
  }
  return count;
}

// A node of 4 cpus that four pods of low priority fill.
void AddEvictable(ChangeBatch& fleet, const std::string& cluster) {
  fleet.emplace_back(TestNode(cluster, "n1"));
  for (int i = 0; i < 4; ++i)
    fleet.emplace_back(
        TestPod(cluster, "low-" + std::to_string(i)).On("n1").Requests({{"cpu", "1"}}));
}

TEST_CASE("New nodes come first, and victims make up only the rest", "[growth][preemption]") {
  const std::string grows = GENERATE("a", "b");
  ChangeBatch changes = {TestCluster("a"), TestCluster("b").Room(0),
                         TestGroup(grows, "pool").Max(2).Build()};
  AddEvictable(changes, "a");
  const Fixture fleet(DefaultProfile(), changes);
  for (int replicas = 1; replicas <= 13; ++replicas) {
    CAPTURE(grows, replicas);
    const Decision decision = fleet.Decide(TestRequest(replicas).Priority(5), {.preempt = true});
    CHECK(NewNodes(decision) == (replicas > 12  ? "Unschedulable"
                                 : replicas > 4 ? "pool:2"
                                                : "pool:1"));
    CHECK(VictimsOf(decision) ==
          (replicas > 12 ? 0 : static_cast<std::size_t>(std::max(replicas - 8, 0))));
  }
}

TEST_CASE("Beside victims, a group adds only the nodes that are needed", "[growth][preemption]") {
  ChangeBatch changes = {TestCluster("a").Region("eu"), TestCluster("b").Region("us").Room(0),
                         TestGroup("b", "pool").Max(9).Build()};
  AddEvictable(changes, "a");
  const Fixture fleet(DefaultProfile(), changes);
  Fork fork(fleet.GetSnapshot());
  const Decision decision = fleet.engine().Place(
      fork, TestRequest(5).Priority(5).Spread(SpreadField::kRegion, 2, 2), {.preempt = true});
  CHECK(Shares(decision) == "a:1 b:4");
  CHECK(NewNodes(decision) == "pool:1");
  CHECK(VictimsOf(decision) == 1);
  CHECK(fleet.engine()
            .Place(fork, TestRequest(1).Named("next"))
            .clusters.at(0)
            .scale_up.at(0)
            .target_size == 2);
}

TEST_CASE("One set of components can use both new nodes and victims", "[growth][preemption]") {
  ChangeBatch changes = {TestCluster("a"), TestGroup("a", "pool").Max(1).Build()};
  AddEvictable(changes, "a");
  const Request set = TestRequest(0)
                          .AddComponent("head", 1, {{"cpu", "4"}})
                          .AddComponent("worker", 2, {{"cpu", "1"}})
                          .Priority(5);
  const Decision decision = Fixture(DefaultProfile(), changes).Decide(set, {.preempt = true});
  CHECK(NewNodes(decision) == "pool:1");
  CHECK(VictimsOf(decision) == 2);
}

TEST_CASE("An explanation says how far new nodes and victims go", "[growth][preemption]") {
  ChangeBatch changes = {TestCluster("a"), TestGroup("a", "pool").Max(2).Build(),
                         TestGroup("a", "tiny").Allocatable({{"cpu", "500m"}}).Build()};
  AddEvictable(changes, "a");
  const Fixture fleet(DefaultProfile(), changes);
  const Request request = TestRequest(GENERATE(12, 20)).Priority(5);
  const Decision decision = fleet.Decide(request, {.explain = true, .preempt = true});
  CHECK(decision.scheduled() == (request.replicas == 12));
  CHECK_THAT(
      ToJson(decision),
      ContainsSubstring(
          R"("growth":{"available":8,"nodeGroups":[{"name":"pool","nodes":2,"limitedBy":"up to maxSize"},)"
          R"x({"name":"tiny","nodes":0,"limitedBy":"whose nodes do not fit the pod (Insufficient cpu)"}]},)x"
          R"("preemption":{"available":12,"victims":4})"));
  CHECK_THAT(io::Report({&decision, 1}, {&request, 1}),
             ContainsSubstring(
                 "a takes 8 with new nodes (pool +2 up to maxSize, tiny +0 whose "
                 "nodes do not fit the pod (Insufficient cpu)), or 12 with those and 4 victims"));
  CHECK_FALSE(ExplanationOf(fleet.Explain(request), "a").preemption);
}

}  // namespace

}  // namespace placement::testing
