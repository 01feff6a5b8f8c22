// The default profile never harms replicas that run, and never counts those that do not.

#include <algorithm>
#include <map>
#include <string>
#include <vector>

#include "placement/testing/builders.hpp"
#include "placement/testing/fixture.hpp"
#include "tests/support/catch.hpp"

namespace placement::testing {
namespace {

struct RunningRow {
  std::string name;
  ChangeBatch fleet;
  Request request;
  std::string answer;
};

// "a:2 b:3", "Unschedulable" or "Unschedulable, partial a:2".
std::string AnswerOf(const Decision& decision) {
  if (!decision.partial) return Shares(decision);
  return Shares(decision) + ", partial " + Shares({.clusters = *decision.partial});
}

void CheckAnswers(const std::vector<RunningRow>& rows) {
  for (const RunningRow& row : rows) {
    CAPTURE(row.name);
    CHECK(AnswerOf(Fixture(DefaultProfile(), row.fleet).Decide(row.request)) == row.answer);
  }
}

TestCluster Roomy(const std::string& name, int room = 20) { return TestCluster(name).Room(room); }

TestRequest RunningWeb(std::int32_t replicas, std::vector<ClusterReplicas> previous) {
  return TestRequest(replicas).PodLabel("app", "web").Previous(std::move(previous));
}

TestPod WebPod(const std::string& name, const std::string& node, const std::string& cpu = "1") {
  return TestPod("a", name).On(node).Label("app", "web").Requests({{"cpu", cpu}});
}

void Unschedulable(Pod& pod) { pod.unschedulable = true; }
void BeingDeleted(Cluster& cluster) { cluster.deleting = true; }

TEST_CASE("A closed cluster keeps its replicas and gets no more", "[running]") {
  const ChangeBatch down = {Roomy("a").NotReady(), Roomy("b", 4)};
  const ChangeBatch evicting = {Roomy("a").Tainted({"down", "", TaintEffect::kNoExecute}),
                                Roomy("b")};
  CheckAnswers({
      {"scaling up", down, RunningWeb(11, {{"a", 7}}), "a:7 b:4"},
      {"even if the others are full", down, RunningWeb(12, {{"a", 7}}),
       "Unschedulable, partial a:7 b:4"},
      {"static weights", down, RunningWeb(6, {{"a", 2}}).Weight("a", 5).Weight("b", 1), "a:2 b:4"},
      {"a fresh decision", down, RunningWeb(4, {{"a", 3}, {"b", 1}}).Fresh(), "a:3 b:1"},
      {"scaling down starts there", down, RunningWeb(5, {{"a", 4}, {"b", 4}}), "a:1 b:4"},
      {"NoExecute alone evicts nothing", evicting, RunningWeb(4, {{"a", 3}}), "a:3 b:1"},
      {"but a fresh decision leaves", evicting, RunningWeb(4, {{"a", 3}}).Fresh(), "b:4"},
  });
  CHECK(Shares(Fixture(KarmadaProfile(), evicting).Decide(RunningWeb(4, {{"a", 4}}).Fresh())) !=
        "b:4");
}

TEST_CASE("Scaling down always succeeds, and zero replicas keep their clusters", "[running]") {
  const ChangeBatch two = {Roomy("a"), Roomy("b")};
  const auto floors = [](Request& request) {
    request.placement.replica_limits = {{Names({"a"}), 3}, {Names({"b"}), 3}};
  };
  const auto unready = [](Request& request) { request.statuses = {{"a", 4, 4}, {"b", 4, 1}}; };
  CheckAnswers({
      {"below minGroups", two,
       RunningWeb(1, {{"a", 6}, {"b", 4}}).Spread(SpreadField::kCluster, 2, 0), "a:1"},
      {"below the floors", two, RunningWeb(4, {{"a", 7}, {"b", 3}}).With(floors), "a:2 b:2"},
      {"unready replicas go first", two, RunningWeb(5, {{"a", 4}, {"b", 4}}).With(unready),
       "a:4 b:1"},
      {"to zero", two, RunningWeb(0, {{"a", 2}, {"b", 1}}), "a:0 b:0"},
      {"at zero", two, RunningWeb(0, {{"a", 0}, {"b", 0}}), "a:0 b:0"},
      {"at zero under a mistyped selector", two, RunningWeb(0, {{"a", 0}}).Affinity(Names({"c"})),
       "NoClusterFit"},
  });
}

TEST_CASE("A failure keeps what runs, adds what fits and lets go of what must go", "[running]") {
  const ChangeBatch small = {Roomy("a", 1), Roomy("b", 100)};
  const ChangeBatch leaving = {Roomy("a").With(BeingDeleted), Roomy("b", 4)};
  const auto job = [](Request& request) { request.workload = {"", "Job", "default", "web"}; };
  CheckAnswers({
      {"each copy grows as far as it fits", small,
       RunningWeb(5, {{"a", 2}, {"b", 2}}).Divide(Division::kDuplicated),
       "WouldMoveReplicas, partial a:3 b:5"},
      {"a new workload has no partial", small, TestRequest(200), "Unschedulable"},
      {"nor has a Job", small, RunningWeb(200, {{"a", 2}}).With(job), "Unschedulable"},
      {"a cluster that is being deleted is let go", leaving, RunningWeb(6, {{"a", 6}}),
       "Unschedulable, partial b:4"},
      {"even if nothing remains", leaving, RunningWeb(6, {{"a", 6}}).Affinity(Names({"a"})),
       "NoClusterFit, partial "},
      {"so is one that is excluded", small,
       RunningWeb(2, {{"a", 1}, {"b", 1}}).Affinity({.cluster_names = {"c"}, .exclude = {"a"}}),
       "NoClusterFit, partial b:1"},
      {"a mistyped selector takes nothing down", small,
       RunningWeb(2, {{"a", 1}, {"b", 1}}).Affinity(Names({"c"})), "NoClusterFit"},
  });
}

TEST_CASE("A partial placement takes its room only if asked to", "[running]") {
  const Fixture fleet(DefaultProfile(), {Roomy("a", 3)});
  const bool asked = GENERATE(false, true);
  Fork fork(fleet.GetSnapshot());
  const Decision decision =
      fleet.engine().Place(fork, RunningWeb(9, {{"a", 2}}), {.reserve_partial = asked});
  CHECK(AnswerOf(decision) == "Unschedulable, partial a:5");
  CHECK(decision.failure->shortfall == 4);
  CHECK(decision.takes_room() == asked);
  CHECK(fleet.engine().Place(fork, TestRequest(1).Named("other")).scheduled() == !asked);
}

TEST_CASE("Pending pods are not running, and take their room first", "[running]") {
  const Node node = TestNode("a", "n1").Allocatable({{"cpu", "2"}});
  const auto other = [](const std::string& cpu) {
    return TestPod("a", "other").Requests({{"cpu", cpu}});
  };
  const ChangeBatch stuck = {TestCluster("a"),
                             node,
                             WebPod("web-0", "n1"),
                             WebPod("web-1", "n1"),
                             WebPod("web-2", "").With(Unschedulable),
                             Roomy("b")};
  CheckAnswers({
      {"a stuck replica moves", stuck, RunningWeb(3, {{"a", 3}}), "a:2 b:1"},
      {"and is the first to go", stuck, RunningWeb(4, {{"a", 3}, {"b", 2}}), "a:2 b:2"},
      {"another's pod comes first",
       {TestCluster("a"), node, other("1")},
       TestRequest(2),
       "Unschedulable"},
      {"unless it fits nowhere", {TestCluster("a"), node, other("3")}, TestRequest(2), "a:2"},
  });
}

TEST_CASE("A pod that is being resized holds the greatest of its sums", "[running]") {
  const auto room_beside = [](const char* spec, const char* allocated, const char* actual,
                              bool infeasible) {
    Pod pod = TestPod("a", "other").On("n1").Requests({{"cpu", spec}});
    pod.allocated = Resources({{"cpu", allocated}});
    pod.actual = Resources({{"cpu", actual}});
    pod.resize_infeasible = infeasible;
    const Fixture fleet(DefaultProfile(), {TestCluster("a"), TestNode("a", "n1"), pod});
    return RoomOf(fleet.Explain(TestRequest(1)), "a");
  };
  CHECK(room_beside("3", "1", "1", false) == 1);
  CHECK(room_beside("1", "2", "1", false) == 2);
  CHECK(room_beside("1", "1", "3", false) == 1);
  CHECK(room_beside("9", "1", "1", true) == 3);
}

TEST_CASE("After a change of template, every replica needs room anew", "[running]") {
  const Request before = RunningWeb(2, {{"a", 2}});
  const ChangeBatch fleet = {TestCluster("a"), TestNode("a", "n1"), WebPod("web-0", "n1"),
                             WebPod("web-1", "n1"), before};
  const auto sized = [](const std::string& cpu) {
    return RunningWeb(2, {{"a", 2}}).Requests({{"cpu", cpu}});
  };
  ChangeBatch with_b = fleet;
  with_b.emplace_back(Roomy("b"));
  CheckAnswers({
      {"the old pods' room is freed", fleet, sized("2"), "a:2"},
      {"pods that fit nowhere", fleet, sized("50"), "Unschedulable"},
      {"only those that no longer fit move", with_b, sized("3"), "a:1 b:1"},
  });
}

TEST_CASE("Finished, suspended and following bindings are left alone", "[running]") {
  const ChangeBatch full = {Roomy("a", 0), Roomy("b")};
  const auto marked = [](bool Request::*flag) {
    return RunningWeb(5, {{"a", 2}}).With([flag](Request& request) { request.*flag = true; });
  };
  CheckAnswers({{"finished", full, marked(&Request::finished), "a:2"},
                {"suspended", full, marked(&Request::suspended), "Suspended"},
                {"following", full, marked(&Request::follows), "a:2"}});
}

TEST_CASE("A grade is the least that its nodes have free", "[running]") {
  const Cluster graded = Roomy("a", 48).Grade(3, {{"cpu", "2"}});
  const Request large = TestRequest(2).Requests({{"cpu", "3"}});
  const Decision beyond = Fixture(DefaultProfile(), {graded}).Decide(large);
  CHECK(Shares(beyond) == "a:2");
  REQUIRE(beyond.unchecked.size() == 1);
  CHECK(beyond.unchecked[0].what == "node sizes");

  const Decision known =
      Fixture(DefaultProfile(), {graded, Roomy("b", 8).Grade(2, {{"cpu", "4"}})}).Decide(large);
  CHECK(Shares(known) == "b:2");
  CHECK(known.unchecked.empty());
}

TEST_CASE("Equal weights share small workloads evenly, and move none afterwards", "[running]") {
  const Fixture fleet(DefaultProfile(), {Roomy("a"), Roomy("b"), Roomy("c")});
  std::map<std::string, int> seen;
  for (int i = 0; i < 90; ++i) {
    TestRequest request(1);
    request.Named("app" + std::to_string(i)).Weight("a", 1).Weight("b", 1).Weight("c", 1);
    ++seen[Shares(fleet.Decide(request))];
    CHECK(Shares(fleet.Decide(request.Previous({{"b", 1}}))) == "b:1");
  }
  for (const char* shares : {"a:1", "b:1", "c:1"}) CHECK(seen[shares] >= 20);
}

}  // namespace
}  // namespace placement::testing
