// A hold ends only once the fleet really counts its pods.

#include <chrono>
#include <string>
#include <vector>

#include "placement/scheduler.hpp"
#include "placement/testing/builders.hpp"
#include "placement/testing/fixture.hpp"
#include "placement/testing/scheduler_fixture.hpp"
#include "tests/core/scheduler/room.hpp"
#include "tests/support/catch.hpp"

namespace placement::testing {
namespace {

using namespace std::chrono_literals;

TestCluster TenCpus(const char* used) {
  return TestCluster("a").Room(10).Allocated({{"cpu", used}});
}

// The request as its binding shows it once Karmada has applied it.
Request AppliedWith(Request request, std::int32_t replicas,
                    std::optional<std::int32_t> reported = {}) {
  request.previous = {{"a", replicas}};
  request.applied_on = {"a"};
  if (reported) request.statuses = {{.cluster = "a", .replicas = reported}};
  return request;
}

TestRequest Flink() {
  return TestRequest(0)
      .Named("flink")
      .AddComponent("manager", 1, {{"cpu", "1"}})
      .AddComponent("worker", 2, {{"cpu", "2"}})
      .Spread(SpreadField::kCluster, 1, 1);
}

TEST_CASE("A scale-up's hold outlasts the `applied` of the replicas before it", "[scheduler]") {
  SchedulerFixture fleet({TenCpus("2")});
  const Request web = App("web", 10).Previous({{"a", 2}});
  REQUIRE(fleet->Confirm(fleet->Schedule(web).id).ok());

  SECTION("until its member reports the new ones") {
    fleet.Apply({AppliedWith(web, 10, 2), TenCpus("2")});
    CHECK(PhaseOf(fleet->Schedule(App("other", 8))) == "Failed");
    fleet.Apply({AppliedWith(web, 10, 10)});
  }
  SECTION("or, without a report, until the summary has grown by them") {
    fleet.Apply({AppliedWith(web, 10), TenCpus("2"), TenCpus("9")});
  }
  CHECK(fleet.Held(web) == "a:8");
  fleet.Apply({TenCpus("10")});
  CHECK(fleet.Held(web) == "");
}

TEST_CASE("One growth of a summary does not end two holds", "[scheduler]") {
  SchedulerFixture fleet({TenCpus("0")});
  for (const char* name : {"first", "second"}) {
    fleet->Schedule(App(name, 3));
    fleet.Apply({AppliedWith(App(name, 3), 3)});
  }
  for (const char* used : {"3", "3", "6"}) {
    fleet.Apply({TenCpus(used)});
    CHECK(Room(fleet) == 4);
  }
}

TEST_CASE("A set's hold lasts until its pods exist", "[scheduler]") {
  SchedulerFixture fleet({TenCpus("0")});
  const auto pod = [](const char* name, const char* cpus) {
    return TestPod("a", name).On("n1").Label("app", "flink").Requests({{"cpu", cpus}});
  };
  const auto reserve = [&](const Request& set) {
    REQUIRE(fleet->Confirm(fleet->Schedule(set).id).ok());
    fleet.Apply({AppliedWith(set, 0), TenCpus("0")});
    CHECK(Room(fleet) == 5);
  };

  SECTION("in a summary") {
    reserve(Flink());
    fleet.Apply({TenCpus("5")});
  }
  SECTION("on nodes, where they are told by name or by labels that all components share") {
    fleet.Apply({TestNode("a", "n1").Allocatable({{"cpu", "10"}})});
    Request set = Flink();
    if (GENERATE(false, true)) {
      for (Component& each : set.components) each.pod.labels = {{"app", "flink"}};
    }
    reserve(set);
    for (const TestPod& each : {pod("flink-5d4f8c-x7k2p", "1"), pod("flink-taskmanager-1-1", "2"),
                                pod("flink-taskmanager-1-2", "2")}) {
      fleet.Apply({each});
      CHECK(Room(fleet) == 5);
    }
  }
  CHECK(Room(fleet) == 5);
  CHECK(fleet->ListReservations().empty());
}

TEST_CASE("A quota is spent once, whether a pod or the quota's status comes first", "[scheduler]") {
  SchedulerFixture fleet({TestCluster("a"), TestNode("a", "n1").Allocatable({{"cpu", "99"}}),
                          CpuQuota("a", "5", "1")});
  REQUIRE(fleet->Confirm(fleet->Schedule(App("web", 3)).id).ok());
  const ChangeBatch pods = {AppPod("web", "n1", 0), AppPod("web", "n1", 1), AppPod("web", "n1", 2)};

  SECTION("the pods") {
    fleet.Apply(pods);
    for (const char* used : {"1", "2", "4"}) {
      CHECK(Room(fleet) == 1);
      fleet.Apply({CpuQuota("a", "5", used)});
    }
    CHECK(Room(fleet) == 1);
  }
  SECTION("the status") {
    fleet.Apply({CpuQuota("a", "5", "4")});
    fleet.Apply(pods);
    CHECK(Room(fleet) == 1);
  }
  SECTION("a status that never comes is awaited until the reservation expires") {
    fleet.Apply(pods);
    CHECK(Room(fleet) == 1);
    fleet.Advance(5min);
    CHECK(Room(fleet) == 4);
  }
  CHECK(fleet->ListReservations().empty());
}

TEST_CASE("A quota stays spent when a summary ends the hold", "[scheduler]") {
  SchedulerFixture fleet({TenCpus("0"), CpuQuota("a", "4")});
  fleet->Schedule(App("web", 3));
  fleet.Apply({AppliedWith(App("web", 3), 3, 3), TenCpus("3")});
  CHECK(fleet.Held(App("web")) == "");
  CHECK(Room(fleet) == 1);
  fleet.Apply({CpuQuota("a", "4", "3")});
  CHECK(Room(fleet) == 1);
}

}  // namespace
}  // namespace placement::testing
