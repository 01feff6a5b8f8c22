// Requests that are placed together or not at all.

#include <chrono>
#include <memory>
#include <string>
#include <vector>

#include "placement/plugin/binding_plugin.hpp"
#include "placement/testing/builders.hpp"
#include "placement/testing/fake_handle.hpp"
#include "placement/testing/scheduler_fixture.hpp"
#include "tests/core/scheduler/room.hpp"
#include "tests/support/catch.hpp"

namespace placement::testing {
namespace {

using namespace std::chrono_literals;
using Strings = std::vector<std::string>;

ChangeBatch NodeOf(int cpus) {
  return {TestCluster("a"), TestNode("a", "n1").Allocatable({{"cpu", std::to_string(cpus)}})};
}

TestRequest Member(int index, std::int32_t min_member = 3, std::int32_t timeout_seconds = 0) {
  return TestRequest(1)
      .Named("m" + std::to_string(index))
      .InPodGroup({"job", min_member, timeout_seconds});
}

// Makes the workload "slow" wait, and rejects "banned".
struct Gate final : Permitter {
  Verdict Permit(const BindContext& context) const override {
    const std::string& name = context.request.workload.name;
    if (name == "banned") return Verdict::Reject("banned");
    return name == "slow" ? Verdict::Wait(10s) : Verdict::Allow();
  }
};

TEST_CASE("ScheduleGang reserves and permits all or none", "[gangs]") {
  const auto client = std::make_shared<FakeClient>();
  SchedulerOptions options{.client = client};
  options.engine.registry.node["Gate"] = FactoryOf<Gate>();
  options.engine.profile.permitters = {"Gate"};
  SchedulerFixture fleet(NodeOf(4), options);
  const auto schedule = [&](const char* name, std::int32_t replicas) {
    const std::vector<Request> gang = {TestRequest(1).Named("x"), TestRequest(replicas).Named(name),
                                       TestRequest(1).Named("z")};
    return PhasesOf(fleet->ScheduleGang(gang));
  };

  SECTION("all fit") {
    CHECK(schedule("y", 2) == "x:Bound y:Bound z:Bound");
    CHECK(Room(fleet) == 0);
  }
  SECTION("each would fit alone") {
    CHECK(schedule("y", 3) == "x:Failed y:Failed z:Failed");
    CHECK(Room(fleet) == 4);
  }
  SECTION("one is rejected") {
    CHECK(schedule("banned", 1) == "x:Failed banned:Failed z:Failed");
    CHECK(Room(fleet) == 4);
    CHECK(client->calls().empty());
  }
  SECTION("one waits") {
    CHECK(schedule("slow", 1) == "x:Waiting slow:Waiting z:Waiting");
    CHECK(client->calls().empty());
    SECTION("and is allowed") {
      fleet->handle().FindWaiting(TestRequest(1).Named("slow").Build().workload)->Allow("Gate");
      fleet->Tick();
      CHECK(PhasesOf(fleet.TakeVerdicts()) == "x:Bound slow:Bound z:Bound");
    }
    SECTION("and another is released") {
      fleet->Release(TestRequest(1).Named("z").Build().workload);
      CHECK(PhasesOf(fleet.TakeVerdicts()) == "x:Failed slow:Failed z:Failed");
      CHECK(Room(fleet) == 4);
    }
  }
  SECTION("one fails to bind, which cannot undo those before it") {
    client->Refuse("y");
    CHECK(schedule("y", 1) == "x:Bound y:Failed z:Failed");
    CHECK(Room(fleet) == 3);
  }
}

TEST_CASE("A PodGroup in a burst or a run needs min_member of its members", "[gangs]") {
  struct Row {
    std::string name;
    int cpus, members, running;
    std::string placed;
  };
  const auto row = GENERATE(values<Row>({
      {"all fit, ahead of what came between", 3, 3, 0, "m0 m1 m2 "},
      {"too few exist", 9, 2, 0, "lone "},
      {"too few fit, and leave their room to others", 2, 3, 0, "lone "},
      {"those beyond min_member need not fit", 3, 4, 0, "m0 m1 m2 "},
      {"a running member counts", 9, 2, 1, "m0 lone m1 "},
  }));
  CAPTURE(row.name);
  ChangeBatch changes = NodeOf(row.cpus);
  if (row.running > 0) {
    changes.emplace_back(TestPod("a", "old").On("n1").Label(std::string(PodGroup::kLabel), "job"));
  }
  std::vector<Request> requests = {Member(0), TestRequest(1).Named("lone")};
  for (int i = 1; i < row.members; ++i) requests.push_back(Member(i));

  const SchedulerFixture fleet(changes);
  std::string in_run;
  for (const Decision& decision :
       fleet->engine().Run(fleet->cache().GetSnapshot(), requests).decisions) {
    if (decision.scheduled()) in_run += decision.request.name + ' ';
  }
  CHECK(in_run == row.placed);
  std::string in_burst;
  for (const Ticket& ticket : fleet->ScheduleAll(requests)) {
    if (PhaseOf(ticket) == "Reserved") in_burst += ticket.decision.request.name + ' ';
  }
  CHECK(in_burst == row.placed);
  CHECK(fleet->handle().ListWaiting().empty());
}

TEST_CASE("Members that come one by one wait for each other", "[gangs]") {
  SchedulerFixture fleet(NodeOf(3));
  CHECK(PhaseOf(fleet->Schedule(Member(0))) == "Waiting");
  CHECK(PhaseOf(fleet->Schedule(Member(1))) == "Waiting");
  CHECK(Room(fleet) == 1);

  SECTION("the last lets all go on") {
    CHECK(PhaseOf(fleet->Schedule(Member(2))) == "Reserved");
    CHECK(PhasesOf(fleet.TakeVerdicts()) == "m0:Reserved m1:Reserved");
  }
  SECTION("a group of that name in another namespace does not") {
    CHECK(PhaseOf(fleet->Schedule(Member(2).InNamespace("other"))) == "Waiting");
    CHECK(fleet.TakeVerdicts().empty());
  }
  SECTION("one that finds no place frees the others' room") {
    CHECK(PhaseOf(fleet->Schedule(Member(2).Requests({{"cpu", "2"}}))) == "Failed");
    CHECK(PhasesOf(fleet.TakeVerdicts()) == "m0:Failed m1:Failed");
    CHECK(Room(fleet) == 3);
  }
  SECTION("so does one that is released") {
    fleet->Release(Member(0).Build().workload);
    CHECK(PhasesOf(fleet.TakeVerdicts()) == "m0:Failed m1:Failed");
    CHECK(Room(fleet) == 3);
  }
  SECTION("they wait for a minute") {
    CHECK(fleet.Advance(59s) == Clock::Time(60s));
    fleet.Advance(1s);
    CHECK(Room(fleet) == 3);
  }
}

TEST_CASE("A group that is nearly whole waits on until its first member times out", "[gangs]") {
  SchedulerFixture fleet(NodeOf(9));
  for (int i = 0; i < 9; ++i) {
    REQUIRE(PhaseOf(fleet->Schedule(Member(i, 10, 20))) == "Waiting");
    fleet.Advance(1s);
  }
  CHECK(PhaseOf(fleet->Schedule(Member(9, 10, 20))) == "Failed");
  fleet.Advance(10s);
  CHECK(fleet->handle().ListWaiting().size() == 9);
  fleet.Advance(1s);
  CHECK(fleet.TakeVerdicts().size() == 9);
  CHECK(Room(fleet) == 9);
}

TEST_CASE("Coscheduling gives its verdicts only to the members of its group", "[gangs]") {
  const std::shared_ptr<const Plugin> plugin = *BuiltInPlugins().node.at("Coscheduling")({});
  FakeHandle handle(NodeOf(4));
  const auto fellow = handle.InsertWaiting(Member(1), {"Coscheduling"});
  const auto gated = handle.InsertWaiting(Member(2), {"Coscheduling", "Gate"});
  const auto stranger = handle.InsertWaiting(TestRequest(1), {"Coscheduling"});
  const auto removed = handle.InsertWaiting(Member(3), {"Coscheduling"});
  CHECK(handle.RemoveWaiting(removed->request().workload));
  CHECK_FALSE(handle.RemoveWaiting(removed->request().workload));

  const Request request = TestRequest(3).Named("m0").InPodGroup({"job", 3});
  const Decision decision = handle.fleet().Decide(request);
  CycleState state;
  const BindContext context{request, decision, handle, state};
  CHECK(dynamic_cast<const Permitter&>(*plugin).Permit(context).kind ==
        Permitter::Verdict::Kind::kAllow);
  CHECK(gated->PendingPlugins() == Strings{"Gate"});

  dynamic_cast<const Reserver&>(*plugin).Unreserve(context);
  CHECK(fellow->allowed());
  CHECK(gated->rejected().value().plugin == "Coscheduling");
  CHECK(stranger->PendingPlugins() == Strings{"Coscheduling"});
  CHECK(removed->PendingPlugins() == Strings{"Coscheduling"});
}

TEST_CASE("The fake handle records what a plugin does", "[gangs][testing]") {
  FakeHandle fake(NodeOf(4));
  Handle& handle = fake;
  const Request web = TestRequest(1);
  const std::vector<NodeRef> nodes = {{"a", "n1"}};

  std::size_t heard = 0;
  handle.Subscribe(
      [&](std::span<const Change> changes, const Snapshot& /*after*/) { heard += changes.size(); });
  fake.fleet().Apply({TestNode("a", "n2")});
  CHECK(heard == 1);
  CHECK(handle.AssessNodes(handle.GetSnapshot(), web, "a")->size() == 2);

  CHECK(handle.nominator().Add(web, nodes).ok());
  CHECK(handle.nominator().Update(TestRequest(1).Priority(7)).ok());
  CHECK(handle.nominator().NomineesOf(nodes[0]).at(0).priority == 7);
  CHECK(fake.nominator().NodesOf(web.workload) == nodes);
  handle.nominator().Delete(web.workload);
  CHECK(fake.nominator().NodesOf(web.workload).empty());

  CHECK(handle.client()->Evict({"a", {"v1", "Pod", "default", "old"}}).ok());
  CHECK(fake.client()->calls() == Strings{"evict a/default/old"});
  handle.Record({.reason = "Noted"});
  CHECK(fake.events().at(0).reason == "Noted");
  fake.AdvanceClock(5s);
  CHECK(handle.clock().Now() == Clock::Time(5s));

  const auto waiting = fake.InsertWaiting(web, {"Gate"});
  CHECK(handle.RejectWaiting(web.workload));
  CHECK(waiting->rejected().value().message == "removed");
}

}  // namespace
}  // namespace placement::testing
