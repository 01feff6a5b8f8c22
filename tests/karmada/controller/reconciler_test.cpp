#include "placement/plugin/binding_plugin.hpp"
#include "tests/karmada/controller/rig.hpp"

namespace placement::controller {
namespace {

TEST_CASE("The controller decides by priority, once, and wakes those that wait", "[controller]") {
  Rig rig({TestCluster("a").Room(4)});
  rig.Create("low", TestRequest(3));
  rig.Create("high", TestRequest(3).Priority(5));
  CHECK(rig.Settle() == "high a:3; low Unschedulable");
  CHECK(rig.decisions() == 2);

  SECTION("an unchanged failure is not written again, and is not retried in a loop") {
    rig.Change({TestCluster("a").Room(4)});
    CHECK(rig.Settle().empty());
    CHECK(rig.Settle().empty());
    CHECK(rig.decisions() == 3);
  }
  SECTION("a new message alone waits for a minute") {
    rig.Change({TestCluster("a").Room(5)});
    CHECK(rig.Settle().empty());
    CHECK(rig.Settle(1min) == "low Unschedulable");
  }
  SECTION("a deleted binding frees its room") {
    rig.Delete("high");
    CHECK(rig.Settle() == "low a:3");
  }
  SECTION("so does one that shrinks") {
    rig.stored["high"].request.replicas = 1;
    ++rig.stored["high"].state.generation;
    rig.Show("high");
    CHECK(rig.Settle() == "high a:1; low a:3");
  }
  SECTION("a newcomer of lower priority does not take what came free") {
    rig.Create("lowest", TestRequest(3).Priority(-1));
    rig.Change({TestCluster("a").Room(6)});
    CHECK(rig.Settle(0s) == "low a:3; lowest Unschedulable");
  }
  SECTION("replicas that never show keep their room until a member has had them for a while") {
    CHECK(rig.Settle(24h).empty());
    rig.stored["high"].request.applied_on = {"a"};
    rig.Show("high");
    CHECK(rig.Settle().empty());
    CHECK(rig.Settle(5min) == "low a:3");
  }
}

TEST_CASE("The controller holds the room of placements that it did not make", "[controller]") {
  Rig rig({TestCluster("a").Room(4)});
  Rig::Stored& old = rig.Add("old", TestRequest(3).Previous({{"a", 3}}));
  const bool ours = GENERATE(true, false);
  if (!ours) old.state.scheduler_name = "other";
  rig.Show("old");
  rig.Create("new", TestRequest(2));
  // Its own was placed by a leader that died before it wrote the status.
  CHECK(rig.Settle() == (ours ? "old Success; new Unschedulable" : "new Unschedulable"));
  CHECK(rig.decisions() == 1);
}

TEST_CASE("The controller keeps room for as long as a write may arrive", "[controller]") {
  Rig rig({TestCluster("a").Room(4)});
  rig.Create("web", TestRequest(3));
  const Write write = rig.Step().at(0);
  rig.Create("next", TestRequest(3));
  CHECK(rig.Settle() == "next Unschedulable");

  SECTION("a refusal frees it, and is tried again later") {
    rig.reconciler.Finish(write, {Fate::kFailed}, rig.now + 10s);
    CHECK(rig.Settle() == "next a:3");
    CHECK(rig.Settle() == "web Unschedulable");
  }
  SECTION("a write without a reply is repeated, and then found to have been stored") {
    rig.reconciler.Finish(write, {Fate::kUnknown}, rig.now);
    CHECK(rig.Step().empty());
    const std::vector<Write> again = rig.Step(10s);
    REQUIRE(again.size() == 1);
    CHECK(again[0].id == write.id);
    rig.reconciler.Finish(write, {.fate = Fate::kOvertaken, .version = 2}, rig.now);
    CHECK(rig.Settle().empty());
    auto& [state, request] = rig.stored["web"];
    request.previous = write.clusters;
    state.placement_changed = false;
    rig.Show("web");
    CHECK(rig.Settle() == "web Success");
  }
  SECTION("a conflict is decided again once the new version shows") {
    rig.reconciler.Finish(write, {.fate = Fate::kOvertaken, .version = 2}, rig.now);
    CHECK(rig.Settle().empty());
    rig.stored["web"].request.replicas = 1;
    rig.Show("web");
    CHECK(rig.Settle() == "web a:1; next a:3");
  }
  SECTION("a refused scale-up keeps the room of the replicas before it") {
    rig.Accept(write);
    rig.stored["web"].request.replicas = 4;
    ++rig.stored["web"].state.generation;
    rig.Show("web");
    rig.reconciler.Finish(rig.Step().at(0), {Fate::kFailed}, rig.now + 1h);
    CHECK(rig.Settle().empty());
  }
}

TEST_CASE("The controller follows the clusters", "[controller]") {
  Rig rig({TestCluster("a").Room(10)});
  rig.Create("copies", TestRequest(2).Divide(Division::kDuplicated));
  rig.Create("shares", TestRequest(2));
  CHECK(rig.Settle() == "copies a:2; shares a:2");

  rig.Change({TestCluster("a").Room(11)});
  CHECK(rig.Settle().empty());
  CHECK(rig.decisions() == 2);
  rig.Change({TestCluster("b").Room(1)});
  CHECK(rig.Settle().empty());
  rig.Change({TestCluster("b").Room(10)});
  CHECK(rig.Settle() == "copies a:2, b:2");
  rig.Change({TestCluster("a").Room(11).With([](Cluster& it) { it.deleting = true; })});
  CHECK(rig.Settle() == "copies b:2; shares b:2");

  rig.Change({DeleteCluster("b"), TestCluster("c").Room(10)});
  CHECK(rig.Settle() == "copies c:2; shares c:2");

  ++rig.stored["shares"].state.generation;
  rig.Show("shares");
  CHECK(rig.Settle() == "shares observed");
  rig.stored["shares"].request.fresh = true;
  ++rig.stored["shares"].state.generation;
  rig.Show("shares");
  CHECK(rig.Settle() == "shares Success");
}

TEST_CASE("A partial placement is written once, and is still decided again", "[controller]") {
  Rig rig({TestCluster("a").Room(4)});
  rig.Create("web", TestRequest(2));
  CHECK(rig.Settle() == "web a:2");
  rig.stored["web"].request.replicas = 6;
  ++rig.stored["web"].state.generation;
  rig.Show("web");

  SECTION("it grows as room comes") {
    CHECK(rig.Settle() == "web a:4");
    CHECK_FALSE(rig.stored["web"].state.succeeded());
    rig.Settle(1min);
    const std::size_t decisions = rig.decisions();
    CHECK(rig.Settle().empty());
    CHECK(rig.decisions() == decisions);
    rig.Change({TestCluster("a").Room(5)});
    CHECK(rig.Settle() == "web a:5");
    rig.Change({TestCluster("a").Room(6)});
    CHECK(rig.Settle() == "web a:6");
    CHECK(rig.stored["web"].state.succeeded());
  }
  SECTION("a refusal gives its room back, and it is tried again") {
    rig.reconciler.Finish(rig.Step().at(0), {Fate::kFailed}, rig.now + 10s);
    rig.Create("next", TestRequest(1));
    CHECK(rig.Settle() == "next a:1");
    CHECK(rig.Settle() == "web a:3");
  }
}

TEST_CASE("A partial placement whose replicas add up does not pass for a success", "[controller]") {
  Rig rig({TestCluster("a").Room(4)});
  Rig::Stored& web = rig.Add("web", TestRequest(2).Previous({{"a", 2}}));
  web.request.placement.spread_constraints = {{.min_groups = 2}};
  // The leader that wrote it died before it wrote the condition.
  web.state.partial = true;
  web.state.scheduled = Success({});
  rig.Show("web");
  CHECK(rig.Settle() == "web Unschedulable");
  rig.Change({TestCluster("b").Room(4)});
  CHECK(rig.Settle() == "web a:1, b:1");
}

TEST_CASE("Unschedulable pods move after a while, unless nodes are on their way", "[controller]") {
  Rig rig({TestCluster("a"), TestNode("a", "n"), TestCluster("b").Room(9),
           TestPod("a", "hog").On("n").Requests({{"cpu", "4"}}),
           TestPod("a", "web-0").Label("app", "web").Requests({{"cpu", "1"}}).With([](Pod& it) {
             it.unschedulable = true;
           })});
  const bool nodes_come = GENERATE(false, true);
  // Its nodes are too small for the pod, so only the wait keeps the replica where it is.
  NodeGroupInfo group{.cluster = "a", .name = "small", .max_size = 1, .target_size = 1};
  group.fresh.node.allocatable = {{"cpu", *Quantity::Parse("500m")}};
  if (nodes_come) rig.Change({group});
  rig.Create("web", TestRequest(1).PodLabel("app", "web").Previous({{"a", 1}}));
  CHECK(rig.Settle() == "web Success");
  CHECK(rig.Settle(1min).empty());
  CHECK(rig.Settle(1min) == (nodes_come ? "" : "web b:1"));
  CHECK(rig.Settle(10min).empty());
}

TEST_CASE("A pod that is refused just after its promise moves within seconds", "[controller]") {
  Rig rig({TestCluster("a"), TestNode("a", "n")});
  rig.Create("web", TestRequest(1).PodLabel("app", "web"));
  CHECK(rig.Settle() == "web a:1");
  rig.scheduler->Release(rig.stored["web"].request.workload);
  rig.Change({TestCluster("b").Room(1), TestPod("a", "other").On("n").Requests({{"cpu", "4"}}),
              TestPod("a", "web-0").Label("app", "web").Requests({{"cpu", "1"}}).With([](Pod& it) {
                it.unschedulable = true;
              })});
  CHECK(rig.Settle(1s).empty());
  CHECK(rig.Settle(4s) == "web b:1");
}

TEST_CASE("A burst of unlike pods that may fill the fleet goes largest first", "[controller]") {
  const bool is_roomy = GENERATE(false, true);
  ChangeBatch fleet = {TestCluster("a")};
  for (int i = 0; i < (is_roomy ? 200 : 4); ++i)
    fleet.emplace_back(TestNode("a", std::to_string(i)));
  Rig rig(fleet);
  const auto create = [&](const std::string& name, const std::string& cpu) {
    rig.Create(name, TestRequest(1).Requests({{"cpu", cpu}}));
    return rig.Settle(100ms);
  };
  for (const std::string name : {"w", "x", "y", "z"}) CHECK(create(name, "100m") == name + " a:1");
  std::string at_once;
  for (const std::string name : {"s1", "s2", "s3", "s4"}) at_once += create(name, "1");
  for (const std::string name : {"l1", "l2"}) at_once += create(name, "3");
  CHECK(at_once.empty() != is_roomy);
  CHECK(rig.Settle(1s) == (is_roomy ? "" : "l1 a:1; l2 a:1; s1 a:1; s2 a:1; s3 a:1; s4 a:1"));
}

TEST_CASE("Two bindings of one workload do not fail the burst", "[controller]") {
  Rig rig({TestCluster("a").Room(4)});
  rig.Create("first", TestRequest(1));
  Rig::Stored& second = rig.Add("second", TestRequest(1));
  second.request.workload.name = second.state.workload.name = "first";
  rig.Show("second");
  CHECK(rig.Settle() == "second SchedulerError; first a:1");
  rig.Delete("first");
  CHECK(rig.Settle() == "second a:1");
}

TEST_CASE("A binding that waits on a permit is written once it is allowed", "[controller]") {
  struct Approval final : Permitter {
    Verdict Permit(const BindContext& /*context*/) const override { return Verdict::Wait(1min); }
  };
  EngineOptions engine;
  engine.registry.node["Approval"] = FactoryOf<Approval>();
  engine.profile.permitters.emplace_back("Approval");
  Rig rig({TestCluster("a").Room(4)}, engine);
  rig.Create("web", TestRequest(1));
  CHECK(rig.Settle().empty());
  const auto waiting = rig.scheduler->handle().FindWaiting(rig.stored["web"].request.workload);
  const bool allowed = GENERATE(true, false);
  if (allowed) {
    waiting->Allow("Approval");
  } else {
    waiting->Reject("Approval", "no");
  }
  rig.scheduler->Tick();
  rig.reconciler.Verdict(rig.verdict);
  CHECK(rig.Settle() == (allowed ? "web a:1" : "web Unschedulable"));
}

TEST_CASE("The controller places the bindings of a PodGroup together or not at all",
          "[controller]") {
  Rig rig({TestCluster("a").Room(4)});
  const auto member = [](int replicas) {
    Request request = TestRequest(replicas);
    request.pod_group = PodGroup{"train", 5};
    return request;
  };
  rig.Create("head", member(1));
  CHECK(rig.Settle() == "head Unschedulable");
  rig.Create("workers", member(4));
  CHECK(rig.Settle().find("a:") == std::string::npos);
  rig.Change({TestCluster("a").Room(5)});
  CHECK(rig.Settle() == "head a:1; workers a:4");

  SECTION("a member that has a place scales by itself") {
    rig.stored["workers"].request.replicas = 2;
    ++rig.stored["workers"].state.generation;
    rig.Show("workers");
    CHECK(rig.Settle() == "workers a:2");
  }
  SECTION("a late member counts those that have a place") {
    rig.Change({TestCluster("a").Room(9)});
    rig.Create("spare", member(1));
    CHECK(rig.Settle() == "spare a:1");
  }
}

}  // namespace
}  // namespace placement::controller
