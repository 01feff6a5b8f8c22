// Room that is promised: how it is taken, checked, shrunk, replaced and given back.

#include <chrono>
#include <functional>
#include <string>
#include <vector>

#include "placement/scheduler.hpp"
#include "placement/testing/builders.hpp"
#include "placement/testing/fixture.hpp"
#include "placement/testing/scheduler_fixture.hpp"
#include "tests/core/scheduler/room.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/errors.hpp"

namespace placement::testing {
namespace {

using namespace std::chrono_literals;

ChangeBatch TwoNodes() {
  return {TestCluster("a"), TestNode("a", "n1").Label("zone", "z1"),
          TestNode("a", "n2").Label("zone", "z2")};
}

TestRequest Web(std::int32_t replicas) { return TestRequest(replicas).PodLabel("app", "web"); }

TestPod WebPod(const std::string& name, const std::string& node) {
  return TestPod("a", name).On(node).Label("app", "web").Requests({{"cpu", "1"}});
}

TEST_CASE("A reservation outlasts the coming and going of its cluster's nodes", "[scheduler]") {
  SchedulerFixture fleet({TestCluster("a").Room(20)});
  const Request web = Web(3).NodeSelector("zone", "z2");
  REQUIRE(PhaseOf(fleet->Schedule(web)) == "Reserved");
  const ChangeBatch nodes = {TwoNodes()[1], TwoNodes()[2]};
  for (int repeat = 0; repeat < 2; ++repeat) {
    fleet.Apply(nodes);
    CHECK(Room(fleet) == 5);
    CHECK(fleet->Decide(TestRequest(4).Named("other").NodeSelector("zone", "z1")).scheduled());
    fleet.Apply({DeleteNode("a", "n1"), DeleteNode("a", "n2")});
    CHECK(Room(fleet) == 17);
    fleet.Apply({TestCluster("a").Room(20)});
    CHECK(Room(fleet) == 17);
  }
  fleet.Apply(nodes);
  fleet->Release(web.workload);
  CHECK(Room(fleet) == 8);
}

TEST_CASE("A reservation takes room until it is released", "[scheduler]") {
  struct Row {
    std::string name;
    ChangeBatch fleet;
  };
  const auto row = GENERATE(values<Row>({
      {"nodes", TwoNodes()},
      {"a summary", {TestCluster("a").Room(8)}},
      {"models", {TestCluster("a").Room(8).Grade(2, {{"cpu", "4"}})}},
      {"a quota", {TestCluster("a").Room(100), CpuQuota("a", "10", "2")}},
  }));
  CAPTURE(row.name);
  const SchedulerFixture fleet(row.fleet);
  const Request web = Web(5);
  const Snapshot before = fleet->cache().GetSnapshot();
  CHECK(fleet->Decide(web).scheduled());
  CHECK(Room(fleet) == 8);

  CHECK(PhaseOf(fleet->Schedule(web)) == "Reserved");
  CHECK(fleet.Held(web) == "a:5");
  CHECK(Room(fleet) == 3);
  CHECK(PhaseOf(fleet->Schedule(TestRequest(4).Named("other"))) == "Failed");
  CHECK(fleet->engine().Decide(before, TestRequest(8).Named("other")).scheduled());

  for (int repeat = 0; repeat < 2; ++repeat) {
    fleet->Release(web.workload);
    CHECK_FALSE(fleet->FindReservation(web.workload));
    CHECK(Room(fleet) == 8);
  }
}

TEST_CASE("A reservation expires, later if it is confirmed", "[scheduler]") {
  int wakes = 0;
  SchedulerFixture fleet(TwoNodes(),
                         {.reserved_for = 10s, .confirmed_for = 60s, .wake = [&] { ++wakes; }});
  const Request web = Web(5);
  CHECK_FALSE(fleet->Tick());
  CHECK_THAT(Described(fleet->Confirm(web.workload)),
             Catch::Matchers::ContainsSubstring("NotFound: web: "));
  fleet->Schedule(web);
  CHECK(wakes == 1);
  CHECK(fleet.Advance(9s) == Clock::Time(10s));
  CHECK(Room(fleet) == 3);

  SECTION("unconfirmed") {
    CHECK_FALSE(fleet.Advance(1s));
    CHECK_THAT(Described(fleet->Confirm(web.workload)),
               Catch::Matchers::ContainsSubstring("NotFound: web: "));
  }
  SECTION("confirmed") {
    CHECK(fleet->Confirm(web.workload).ok());
    CHECK(fleet->Confirm(web.workload).ok());
    CHECK(fleet.Advance(59s) == Clock::Time(69s));
    CHECK(fleet->FindReservation(web.workload).value().phase == Ticket::Phase::kBound);
    CHECK(Room(fleet) == 3);
    CHECK_FALSE(fleet.Advance(1s));
  }
  CHECK_FALSE(fleet->FindReservation(web.workload));
  CHECK(Room(fleet) == 8);
  CHECK_THAT(Described(Scheduler::Create({.reserved_for = 0s})),
             Catch::Matchers::ContainsSubstring("must be positive"));
}

TEST_CASE("A decision that has gone stale on its node is made again", "[scheduler]") {
  struct Row {
    std::string name;
    std::function<void(SchedulerFixture&)> meanwhile;
    std::string nodes;
  };
  const auto applying = [](Change change) {
    return [change = std::move(change)](SchedulerFixture& fleet) { fleet.Apply({change}); };
  };
  // The rival is small enough to leave n1 the better node.
  const auto reserving = [](TestRequest rival) {
    rival.Named("rival").NodeSelector("zone", "z1");
    return [rival](SchedulerFixture& fleet) {
      REQUIRE(PhaseOf(fleet->Schedule(rival)) == "Reserved");
    };
  };
  const std::vector<Row> rows = {
      {"a better node changes nothing",
       applying(TestNode("a", "n0").Label("zone", "z0").Allocatable({{"cpu", "64"}})), "n1:1"},
      {"a pod took the room", applying(TestPod("a", "p").On("n1").Requests({{"cpu", "4"}})),
       "n2:1"},
      {"a reservation took the room", reserving(TestRequest(4)), "n2:1"},
      {"a pod that it avoids was reserved", reserving(TestRequest(1).PodLabel("app", "foe")),
       "n2:1"},
      {"a pod that avoids it was reserved",
       reserving(TestRequest(1).OnePerNode("web").PodLabel("app", "shy")), "n2:1"},
      {"its zone would be skewed", reserving(Web(1)), "n2:1"},
      {"the node was tainted",
       applying(TestNode("a", "n1").Label("zone", "z1").Tainted({"broken"})), "n2:1"},
      {"the node was deleted", applying(DeleteNode("a", "n1")), "n2:1"},
      {"the quota was used up", applying(CpuQuota("a", "1", "1")), "Unschedulable"},
      {"the cluster was deleted", applying(DeleteCluster("a")), "NoClusterFit"},
  };
  const Request web = TestRequest(1).OnePerNode("foe").PodLabel("app", "web").With([](Request& r) {
    r.pod->spec.topology_spread = {
        {.topology_key = "zone", .selector = LabelSelector{r.pod->labels}}};
  });
  for (const Row& row : rows) {
    CAPTURE(row.name);
    SchedulerFixture fleet(TwoNodes());
    const Decision stale = fleet->Decide(web);
    REQUIRE(NodeShares(stale) == "n1:1");
    row.meanwhile(fleet);
    const Ticket ticket = fleet->Reserve(web, stale);
    CHECK(NodeShares(ticket.decision) == row.nodes);
    CHECK(fleet.Held(web) == (ticket.decision.scheduled() ? "a:1" : ""));
  }
}

TEST_CASE("A decision that has gone stale in one cluster is made again as a whole", "[scheduler]") {
  struct Row {
    std::string name;
    Change meanwhile;
    std::string held;
  };
  const auto row = GENERATE(values<Row>({
      {"a new cluster changes nothing", TestCluster("c").Room(100), "a:2 b:2"},
      {"its summary shrank", TestCluster("b").Room(0), "a:4"},
      {"its quota is used up", CpuQuota("b", "2", "2"), "a:4"},
      {"it was tainted", TestCluster("b").Room(4).Tainted({"broken"}), "a:4"},
      {"it was deleted", DeleteCluster("b"), "a:4"},
  }));
  CAPTURE(row.name);
  SchedulerFixture fleet({TestCluster("a").Room(4), TestCluster("b").Room(4)});
  const Decision stale = fleet->Decide(Web(4));
  REQUIRE(Shares(stale) == "a:2 b:2");
  fleet.Apply({row.meanwhile});
  CHECK(Shares(fleet->Reserve(Web(4), stale).decision) == row.held);
  CHECK(fleet.Held(Web(4)) == row.held);
}

TEST_CASE("Of two decisions for the same room, only the first is reserved", "[scheduler]") {
  const bool karmada = GENERATE(false, true);
  CAPTURE(karmada);
  const SchedulerFixture fleet(
      {TestCluster("a").Room(4), TestCluster("b").Room(4)},
      {.engine = {.profile = karmada ? KarmadaProfile() : DefaultProfile()}});
  const Request other = TestRequest(6).Named("other");
  const Decision first = fleet->Decide(Web(4));
  const Decision second = fleet->Decide(other);
  CHECK(PhaseOf(fleet->Reserve(Web(4), first)) == "Reserved");
  CHECK(PhaseOf(fleet->Reserve(other, second)) == "Failed");
  CHECK(Room(fleet, "a") + Room(fleet, "b") == 4);
}

TEST_CASE("A decision that failed, or is not the request's, is made again", "[scheduler]") {
  const SchedulerFixture fleet(TwoNodes());
  for (const std::int32_t replicas : {9, 1, 8}) {
    CAPTURE(replicas);
    CHECK(NodeShares(fleet->Reserve(Web(2), fleet->Decide(Web(replicas))).decision) == "n1:1 n2:1");
    CHECK(Room(fleet) == 6);
  }
}

TEST_CASE("Reservations count for workload anti-affinity", "[scheduler]") {
  const SchedulerFixture fleet({TestCluster("a").Room(9), TestCluster("b").Room(4)});
  const auto member = [](const char* name) {
    return TestRequest(1)
        .Named(name)
        .With([](Request& r) { r.anti_affinity_group = "db"; })
        .Build();
  };
  const Decision stale = fleet->Decide(member("second"));
  CHECK(Shares(fleet->Schedule(member("first")).decision) == "a:1");
  CHECK(Shares(fleet->Reserve(member("second"), stale).decision) == "b:1");
  CHECK(PhaseOf(fleet->Schedule(member("third"))) == "Failed");
  fleet->Release(member("first").workload);
  CHECK(Shares(fleet->Schedule(member("third")).decision) == "a:1");
}

TEST_CASE("A reservation shrinks as its pods arrive, on whichever node", "[scheduler]") {
  SchedulerFixture fleet(TwoNodes());
  const Request web = Web(2).NodeSelector("zone", "z1");
  REQUIRE(NodeShares(fleet->Schedule(web).decision) == "n1:2");
  REQUIRE(fleet->Confirm(web.workload).ok());

  fleet.Apply({WebPod("pending", ""), WebPod("foreign", "n2").InNamespace("other"),
               WebPod("unlike", "n2").Label("app", "db")});
  CHECK(fleet.Held(web) == "a:2");
  CHECK(Room(fleet) == 4);

  fleet.Apply({WebPod("pending", "n2")});
  fleet.Apply({WebPod("pending", "n2").Label("ready", "yes")});
  CHECK(fleet.Held(web) == "a:1");
  CHECK(Room(fleet) == 4);

  fleet.Apply({WebPod("second", "n1")});
  CHECK_FALSE(fleet->FindReservation(web.workload));
  CHECK(Room(fleet) == 4);

  fleet.Apply({WebPod("surplus", "n1")});
  fleet->Release(web.workload);
  CHECK(Room(fleet) == 3);
}

TEST_CASE("Without pods, a share ends at the first summary after it is applied", "[scheduler]") {
  SchedulerFixture fleet({TestCluster("a").Room(8), TestCluster("b").Room(8)});
  Request web = Web(6);
  REQUIRE(Shares(fleet->Schedule(web).decision) == "a:3 b:3");
  REQUIRE(fleet->Confirm(web.workload).ok());

  fleet.Apply({TestCluster("a").Room(9)});
  CHECK(Room(fleet) == 6);

  web.previous = {{"a", 3}, {"b", 3}};
  web.applied_on = {"a"};
  fleet.Apply({web});
  CHECK(fleet.Held(web) == "a:3 b:3");

  fleet.Apply({TestCluster("a").Room(9).Allocated({{"cpu", "3"}}), TestCluster("b").Room(8)});
  CHECK(fleet.Held(web) == "b:3");
  CHECK(Room(fleet, "a") == 6);
  CHECK(Room(fleet, "b") == 5);
}

TEST_CASE("A reservation outlasts changes to what it is charged to", "[scheduler]") {
  SchedulerFixture fleet(TwoNodes());
  REQUIRE(NodeShares(fleet->Schedule(Web(4)).decision) == "n1:2 n2:2");

  SECTION("a node that leaves and returns") {
    fleet.Apply({DeleteNode("a", "n1")});
    fleet.Apply({TestNode("a", "n3")});
    CHECK(Room(fleet) == 4);
    fleet.Apply({DeleteNode("a", "n3"), TestNode("a", "n1")});
    CHECK(Room(fleet) == 4);
  }
  SECTION("a quota that comes later") {
    fleet.Apply({CpuQuota("a", "5")});
    CHECK(Room(fleet) == 1);
    fleet.Apply({CpuQuota("a", "9", "1")});
    CHECK(Room(fleet) == 4);
  }
  SECTION("but not its cluster") {
    fleet.Apply({DeleteCluster("a")});
    fleet.Apply(TwoNodes());
    CHECK(fleet.Held(Web(4)) == "");
    CHECK(Room(fleet) == 8);
  }
  fleet->Release(Web(4).Build().workload);
  CHECK(Room(fleet) == 8);
}

TEST_CASE("Scheduling a workload again replaces its reservation", "[scheduler]") {
  SchedulerFixture fleet(TwoNodes());
  const Request web = Web(5);
  REQUIRE(PhaseOf(fleet->Schedule(web)) == "Reserved");

  SECTION("whose room it may use") {
    CHECK(Shares(fleet->Decide(Web(8))) == "a:8");
    fleet->Schedule(Web(7));
    CHECK(fleet.Held(web) == "a:7");
    fleet->Schedule(Web(2));
    CHECK(Room(fleet) == 6);
  }
  SECTION("unless the new one does not fit") {
    CHECK(PhaseOf(fleet->Schedule(Web(9))) == "Failed");
    CHECK(fleet.Held(web) == "a:5");
  }
  SECTION("and what `previous` counts stays held until its pods come") {
    REQUIRE(fleet->Confirm(web.workload).ok());
    fleet.Apply({WebPod("first", "n1")});
    CHECK(PhaseOf(fleet->Schedule(Web(9).Previous({{"a", 5}}))) == "Failed");
    CHECK(Shares(fleet->Schedule(Web(7).Previous({{"a", 5}})).decision) == "a:7");
    CHECK(fleet.Held(web) == "a:6");
    CHECK(Room(fleet) == 1);
    fleet.Advance(30s);  // The two that were added expire, unconfirmed.
    CHECK(fleet.Held(web) == "a:4");
  }
  SECTION("and scaling down gives room back once it is confirmed") {
    REQUIRE(fleet->Confirm(web.workload).ok());
    fleet->Schedule(Web(2).Previous({{"a", 5}}));
    CHECK(fleet.Held(web) == "a:5");
    REQUIRE(fleet->Confirm(web.workload).ok());
    CHECK(fleet.Held(web) == "a:2");
  }
}

TEST_CASE("A burst goes by priority, and its tickets keep the order given", "[scheduler]") {
  const SchedulerFixture fleet({TestCluster("a").Room(250)});
  std::vector<Request> burst;
  for (int i = 0; i < 300; ++i)
    burst.push_back(TestRequest(1).Named("w" + std::to_string(i)).Priority(i));
  const std::vector<Ticket> tickets = fleet->ScheduleAll(burst);
  REQUIRE(tickets.size() == burst.size());
  for (std::size_t i = 0; i < tickets.size(); ++i) {
    CHECK(PhasesOf({tickets[i]}) == burst[i].workload.name + (i < 50 ? ":Failed" : ":Reserved"));
  }
  CHECK(Room(fleet) == 0);
  const std::vector<Request> twice = {Web(0), Web(0)};
  CHECK(Shares(fleet->ScheduleAll(twice).back().decision) == "InvalidRequest");
}

TEST_CASE("Reservations are rebuilt for what bindings have and the fleet lacks", "[scheduler]") {
  SchedulerFixture fleet(TwoNodes());
  const Request web =
      Web(9).Previous({{"a", 3}, {"b", 2}, {"c", 3}, {"gone", 1}}).With([](Request& r) {
        r.applied_on = {"a", "b"};
      });
  const Request live = TestRequest(1).Named("live").Affinity(Names({"b"}));
  fleet.Apply({TestCluster("b").Room(8), TestCluster("c").Room(8), WebPod("first", "n1"), web,
               TestRequest(4).Named("live").Previous({{"c", 4}})});
  fleet->Schedule(live);

  for (int repeat = 0; repeat < 2; ++repeat) {
    REQUIRE(fleet->RebuildReservations().ok());
    CHECK(fleet.Held(web) == "a:2 c:3");
    CHECK(fleet.Held(live) == "b:1");
    CHECK(Room(fleet) == 5);
  }
  fleet.Apply({WebPod("second", "n2")});
  CHECK(fleet.Held(web) == "a:1 c:3");
  fleet.Advance(5min);
  CHECK(Room(fleet) == 6);
  CHECK(Room(fleet, "c") == 8);
}

TEST_CASE("Rebuilding holds only the replicas that are still to come", "[scheduler]") {
  struct Row {
    std::string name;
    std::function<void(Request&)> edit;
    std::string held;
  };
  const std::vector<Row> rows = {
      {"a binding that is not applied", [](Request&) {}, "a:2 b:3"},
      {"a finished Job", [](Request& r) { r.finished = true; }, ""},
      {"a Job that has finished in one cluster",
       [](Request& r) { r.statuses = {{.cluster = "a", .finished = true}}; }, "b:3"},
      {"a follower", [](Request& r) { r.follows = true; }, ""},
      {"a suspended binding that was placed", [](Request& r) { r.suspended = true; }, "a:2 b:3"},
      {"a suspended binding that was never placed",
       [](Request& r) {
         r.suspended = true;
         r.previous.clear();
       },
       ""},
      {"a scale-up that its member does not report yet",
       [](Request& r) {
         r.applied_on = {"b"};
         r.statuses = {{.cluster = "b", .replicas = 1}};
       },
       "a:2 b:2"},
  };
  for (const Row& row : rows) {
    CAPTURE(row.name);
    SchedulerFixture fleet(TwoNodes());
    const Request web = Web(5).Previous({{"a", 2}, {"b", 3}}).With(row.edit);
    fleet.Apply({TestCluster("b").Room(8), web});
    REQUIRE(fleet->RebuildReservations().ok());
    CHECK(fleet.Held(web) == row.held);
  }
}

TEST_CASE("A partial placement holds room only if that is asked for", "[scheduler]") {
  SchedulerFixture fleet({TestCluster("a").Room(4)});
  const Request web = Web(9).Previous({{"a", 2}});
  const Ticket shown = fleet->Schedule(web);
  CHECK(PhaseOf(shown) == "Failed");
  CHECK(shown.decision.partial.value().at(0).replicas == 6);
  CHECK(Room(fleet) == 4);

  const DecideOptions options{.reserve_partial = true};
  const bool decided_first = GENERATE(false, true);
  const Ticket ticket =
      decided_first ? fleet->Reserve(web, shown.decision, options) : fleet->Schedule(web, options);
  CHECK(PhaseOf(ticket) == "Reserved");
  CHECK(ticket.decision.failure.value().shortfall == 3);
  CHECK(fleet.Held(web) == "a:4");
  CHECK(Room(fleet) == 0);

  SECTION("and keeps it once confirmed, also in place of an earlier one") {
    REQUIRE(fleet->Confirm(fleet->Schedule(web, options).id).ok());
    fleet.Advance(1min);
    CHECK(fleet.Held(web) == "a:4");
  }
  SECTION("until it is released") {
    CHECK(fleet->Release(ticket.id));
    CHECK(Room(fleet) == 4);
  }
}

}  // namespace
}  // namespace placement::testing
