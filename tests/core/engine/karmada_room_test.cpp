// How the karmada profile measures room: from summaries, models and nodes, and for component sets.

#include <string>
#include <vector>

#include "placement/testing/builders.hpp"
#include "placement/testing/fixture.hpp"
#include "tests/support/catch.hpp"

namespace placement::testing {
namespace {

struct RoomRow {
  std::string name;
  ChangeBatch fleet;
  Request request;
  std::int64_t room;
};

void CheckRooms(const std::vector<RoomRow>& rows) {
  for (const RoomRow& row : rows) {
    CAPTURE(row.name);
    CHECK(RoomOf(Fixture(KarmadaProfile(), row.fleet).Explain(row.request), "a") == row.room);
  }
}

TestCluster Summary() {
  return TestCluster("a").Allocatable({{"cpu", "100"}, {"memory", "100Gi"}, {"pods", "500"}});
}

TestRequest Asking(const Amounts& amounts) { return TestRequest(1).Requests(amounts); }

// A set takes 4 cpus, 10Gi and 4 pods.
TestRequest Components() {
  return TestRequest(0)
      .AddComponent("leader", 1, {{"cpu", "1"}, {"memory", "4Gi"}})
      .AddComponent("worker", 3, {{"cpu", "1"}, {"memory", "2Gi"}});
}

TestRequest ComponentSet() { return Components().Spread(SpreadField::kCluster, 1, 1); }

TEST_CASE("Karmada's room from a summary", "[karmada]") {
  const Request no_pod = TestRequest(1).With([](Request& request) { request.pod.reset(); });
  CheckRooms({
      {"no summary", {TestCluster("a")}, TestRequest(1), 0},
      {"rounded down", {Summary()}, Asking({{"cpu", "3"}}), 33},
      {"cpu counts in millicores", {Summary()}, Asking({{"cpu", "300m"}}), 333},
      {"the scarcest resource", {Summary()}, Asking({{"cpu", "1"}, {"memory", "8Gi"}}), 12},
      {"less what is and is being allocated",
       {Summary().Allocated({{"cpu", "60"}}).Allocating({{"cpu", "15"}})},
       TestRequest(1),
       25},
      {"never negative", {Summary().Allocated({{"cpu", "160"}})}, TestRequest(1), 0},
      {"free pods",
       {Summary().Allocated({{"pods", "490"}}).Allocating({{"pods", "3"}})},
       TestRequest(1),
       7},
      {"no pods listed", {TestCluster("a").Allocatable({{"cpu", "9"}})}, TestRequest(1), 0},
      {"a resource that is not listed", {Summary()}, Asking({{"nvidia.com/gpu", "1"}}), 0},
      {"none of it", {Summary()}, Asking({{"cpu", "1"}, {"nvidia.com/gpu", "0"}}), 100},
      {"no requirements", {Summary()}, no_pod, 500},
      {"no replicas make it unlimited", {Summary()}, TestRequest(0), -1},
  });
}

TEST_CASE("Karmada's room from resource models", "[karmada]") {
  const TestCluster graded = Summary()
                                 .Grade(5, {{"cpu", "0"}, {"memory", "0"}})
                                 .Grade(3, {{"cpu", "2"}, {"memory", "16Gi"}})
                                 .Grade(2, {{"cpu", "8"}, {"memory", "64Gi"}});
  const Request no_pod = TestRequest(1).With([](Request& request) { request.pod.reset(); });
  CheckRooms({
      {"each grade is so many nodes", {graded}, TestRequest(1), 22},
      {"a replica does not straddle nodes", {graded}, Asking({{"cpu", "3"}}), 4},
      {"they replace the summary's amounts", {graded}, Asking({{"memory", "16Gi"}}), 11},
      {"but not its free pods",
       {TestCluster(graded).Allocated({{"pods", "494"}})},
       TestRequest(1),
       6},
      {"a node holds 110 pods", {Summary().Grade(2, {{"cpu", "8"}})}, Asking({{"cpu", "1m"}}), 220},
      {"a resource that they lack",
       {Summary().Grade(2, {{"cpu", "8"}})},
       Asking({{"memory", "1"}}),
       0},
      {"without requirements they are not used", {Summary().Grade(1, {{"cpu", "8"}})}, no_pod, 500},
  });
}

TEST_CASE("Karmada's room from nodes", "[karmada]") {
  const Cluster a = Summary();
  const TestNode plain("a", "n1");
  const auto second = [] { return TestNode("a", "n2"); };
  const auto resident = [] { return TestPod("a", "p").On("n1").Requests({{"cpu", "1500m"}}); };
  const auto on_port = [](PodSpec& spec) { spec.containers[0].ports = {{80, 80}}; };
  CheckRooms({
      {"each node is rounded down", {a, plain, second()}, Asking({{"cpu", "1500m"}}), 4},
      {"the summary still caps it", {TestCluster("a").Room(3), plain}, TestRequest(1), 3},
      {"even if there is none", {TestCluster("a"), plain}, TestRequest(1), 0},
      {"residents take room", {a, plain, resident()}, TestRequest(1), 2},
      {"finished ones do not", {a, plain, resident().Finished()}, TestRequest(1), 4},
      {"pod slots",
       {a, TestNode(plain).Allocatable({{"pods", "2"}}), resident()},
       TestRequest(1),
       1},
      {"an overfull node takes from no other",
       {a, plain, second(), resident().Requests({{"cpu", "6"}})},
       TestRequest(1),
       4},
      {"a node selector",
       {a, plain, second().Label("disk", "ssd")},
       TestRequest(1).NodeSelector("disk", "ssd"),
       4},
      {"a taint", {a, plain, second().Tainted({"spot"})}, TestRequest(1), 4},
      {"a tolerated taint",
       {a, plain, second().Tainted({"spot"})},
       TestRequest(1).Tolerates({"spot"}),
       8},
      {"a taint that only prefers",
       {a, second().Tainted({"spot", "", TaintEffect::kPreferNoSchedule})},
       TestRequest(1),
       4},
      {"a cordon", {a, plain, second().Cordoned()}, TestRequest(1), 4},
      {"a tolerated cordon",
       {a, second().Cordoned()},
       TestRequest(1).Tolerates({"node.kubernetes.io/unschedulable"}),
       4},
      {"host ports are not looked at",
       {a, plain, resident().With([&](Pod& pod) { on_port(pod.spec); })},
       TestRequest(1).With([&](Request& request) { on_port(request.pod->spec); }),
       2},
  });
}

TEST_CASE("Karmada's room for a set of components", "[karmada]") {
  CheckRooms({
      {"whole sets of the scarcest resource", {Summary()}, ComponentSet(), 10},
      {"of cpu", {Summary().Allocated({{"cpu", "89"}})}, ComponentSet(), 2},
      {"of pods", {Summary().Allocated({{"pods", "493"}})}, ComponentSet(), 1},
      {"a resource that is not listed",
       {Summary()},
       ComponentSet().AddComponent("trainer", 1, {{"nvidia.com/gpu", "1"}}),
       0},
  });
}

TEST_CASE("A set of components goes whole to one cluster", "[karmada]") {
  const Fixture fleet(KarmadaProfile(), {TestCluster("a").Room(3), TestCluster("b").Room(4),
                                         TestCluster("c").Room(8)});
  CHECK(Shares(fleet.Decide(ComponentSet())) == "c:0");
  CHECK(Shares(fleet.Decide(ComponentSet().Previous({{"b", 0}}))) == "b:0");
  CHECK(Shares(fleet.Decide(ComponentSet().Previous({{"a", 0}}))) == "c:0");
  CHECK(Shares(fleet.Decide(ComponentSet().Affinity(Names({"a"})))) == "SchedulerError");
  CHECK(Shares(fleet.Decide(Components())) == "a:0 b:0 c:0");
}

TEST_CASE("A decision says what its room was based on", "[karmada]") {
  const Fixture fleet(KarmadaProfile(),
                      {TestCluster("a").Room(9), TestCluster("b").Room(9).Grade(1, {{"cpu", "8"}}),
                       TestCluster("c").Room(9), TestNode("c", "n")});
  const Decision decision = fleet.Decide(TestRequest(6).Divide(Division::kDuplicated));
  REQUIRE(RankedShares(decision) == "a:6 b:6 c:6");
  CHECK(decision.clusters[0].basis == Basis::kSummary);
  CHECK(decision.clusters[1].basis == Basis::kModels);
  CHECK(decision.clusters[2].basis == Basis::kNodes);
  CHECK(NodeShares(decision) == "n:4");
  CHECK(decision.clusters[2].unplaced == 2);
}

}  // namespace
}  // namespace placement::testing
