// How a host names a reservation: by its id, its workload or its binding.

#include <chrono>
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

Request BoundApp(const std::string& name, std::int32_t replicas) {
  return App(name, replicas).With([&](Request& r) {
    r.binding = {"work.karmada.io/v1alpha2", "ResourceBinding", "default", name + "-deployment"};
  });
}

TEST_CASE("An old id never acts on a newer reservation", "[scheduler]") {
  const SchedulerFixture fleet({TestCluster("a").Room(8)});
  const Ticket old = fleet->Schedule(App("web", 2));
  const Ticket latest = fleet->Schedule(App("web", 5));
  CHECK_THAT(Described(fleet->Confirm(old.id)), Catch::Matchers::ContainsSubstring("NotFound: "));
  CHECK_FALSE(fleet->Release(old.id));
  CHECK_FALSE(fleet->FindReservation(old.id));
  CHECK_FALSE(fleet->Release(fleet->Schedule(App("web", 9)).id));
  CHECK(fleet->FindReservation(latest.id).value().phase == Ticket::Phase::kReserved);
  CHECK(Room(fleet) == 3);

  CHECK(fleet->Confirm(latest.id).ok());
  CHECK(fleet->Release(latest.id));
  CHECK_FALSE(fleet->Release(latest.id));
  CHECK(Room(fleet) == 8);
}

TEST_CASE("Releasing a scale-up by its id keeps what was confirmed before", "[scheduler]") {
  const SchedulerFixture fleet({TestCluster("a").Room(8)});
  REQUIRE(fleet->Confirm(fleet->Schedule(App("web", 2)).id).ok());
  const Ticket more = fleet->Schedule(App("web", 5).Previous({{"a", 2}}));
  CHECK(fleet->Release(more.id));
  CHECK_THAT(Described(fleet->Confirm(more.id)), Catch::Matchers::ContainsSubstring("NotFound: "));
  CHECK(fleet.Held(App("web")) == "a:2");
}

TEST_CASE("A reservation goes by its workload's name or its binding's", "[scheduler]") {
  const SchedulerFixture fleet({TestCluster("a").Room(8)});
  const Request web = BoundApp("web", 5);
  const Ticket ticket = fleet->Schedule(web);
  const ObjectRef name = GENERATE(true, false) ? ticket.decision.request : web.workload;
  CHECK(fleet->FindReservation(name).value().id == ticket.id);
  CHECK(fleet->Confirm(name).ok());
  CHECK(fleet->Release(name));
  CHECK(Room(fleet) == 8);
  CHECK_FALSE(fleet->Release(name));
}

TEST_CASE("A nomination is released by its binding's name", "[scheduler]") {
  const SchedulerFixture fleet(
      {TestCluster("a"), TestNode("a", "n1"),
       TestPod("a", "low").On("n1").Requests({{"cpu", "4"}}).Priority(-1)});
  const Ticket ticket = fleet->Schedule(BoundApp("web", 1), {.preempt = true});
  REQUIRE(PhaseOf(ticket) == "Nominated");
  CHECK(fleet->Release(ticket.decision.request));
  CHECK(fleet->handle().nominator().NomineesOf({"a", "n1"}).empty());
}

TEST_CASE("Reservations are listed by workload", "[scheduler]") {
  SchedulerFixture fleet({TestCluster("a").Room(8), App("db", 1).Previous({{"a", 1}})});
  const Request web = BoundApp("web", 5);
  const Ticket ticket = fleet->Schedule(web);
  REQUIRE(fleet->RebuildReservations().ok());
  const std::vector<Reservation> all = fleet->ListReservations();
  REQUIRE(all.size() == 2);
  CHECK(all[0].workload == App("db").Build().workload);
  CHECK(all[0].phase == Ticket::Phase::kBound);
  CHECK(all[1].id == ticket.id);
  CHECK(all[1].binding == web.binding);
  CHECK(all[1].held == std::vector<ClusterReplicas>{{"a", 5}});
}

TEST_CASE("Confirm fails once all of a reservation's clusters are gone", "[scheduler]") {
  SchedulerFixture fleet({TestCluster("a").Room(4), TestCluster("b").Room(4)});
  const Ticket ticket = fleet->Schedule(App("web", 8));
  if (GENERATE(false, true)) REQUIRE(fleet->Confirm(ticket.id).ok());
  fleet.Apply({DeleteCluster("a")});

  SECTION("but not while one is left") {
    CHECK(fleet->Confirm(ticket.id).ok());
    CHECK(fleet.Held(App("web")) == "b:4");
  }
  SECTION("even if one has joined again") {
    fleet.Apply({DeleteCluster("b")});
    if (GENERATE(false, true)) fleet.Apply({TestCluster("b").Room(4)});
    CHECK_THAT(fleet->Confirm(ticket.id).ToString(), Catch::Matchers::ContainsSubstring("deleted"));
    CHECK(fleet->ListReservations().empty());
  }
}

}  // namespace
}  // namespace placement::testing
