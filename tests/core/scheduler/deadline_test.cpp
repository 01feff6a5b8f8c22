#include <chrono>
#include <stop_token>
#include "placement/plugin/node_plugin.hpp"
#include "placement/testing/builders.hpp"
#include "placement/testing/fixture.hpp"
#include "placement/testing/scheduler_fixture.hpp"
#include "placement/whatif.hpp"
#include "tests/support/catch.hpp"

namespace placement::testing {

namespace {

// Asks to stop in the middle of deciding a request named "slow", as another thread would.
struct Stopper final : NodeFilter {
  Verdict PreFilter(PodCycle& cycle) const override {
    return cycle.request.workload.name == "slow" ? Verdict::kRun : Verdict::kSkip;
  }
  void Filter(const NodeCycle& /*cycle*/, const NodeBlock& /*nodes*/,
              Selection& /*selection*/) const override {
    if (++calls == stop_at) source.request_stop();
  }

  mutable int calls = 0;
  int stop_at = 3;
  mutable std::stop_source source;
};

struct Stoppable {
  static SchedulerOptions OptionsWith(const std::shared_ptr<Stopper>& stopper) {
    SchedulerOptions options;
    options.engine.registry.node["Stopper"] = FactoryReturning(stopper);
    options.engine.profile.node_filters.insert(options.engine.profile.node_filters.begin(),
                                               "Stopper");
    return options;
  }

  std::shared_ptr<Stopper> stopper = std::make_shared<Stopper>();
  SchedulerFixture fleet{{TestCluster("a"), TestNode("a", "n1").Allocatable({{"cpu", "100"}})},
                         OptionsWith(stopper)};
  DecideOptions until_stopped{.reserve_partial = true,
                              .deadline = {.stop = stopper->source.get_token()}};
};

TEST_CASE_METHOD(Stoppable, "A stopped decision ends promptly and reserves nothing", "[deadline]") {
  const Request slow = TestRequest(90).Named("slow").Previous({{"gone", 5}});
  const Ticket ticket = fleet->Schedule(slow, until_stopped);
  CHECK(Shares(ticket.decision) == "DeadlineExceeded");
  CHECK(stopper->calls <= stopper->stop_at + 1);
  CHECK_FALSE(ticket.decision.partial);
  CHECK(fleet->ListReservations().empty());
}

TEST_CASE_METHOD(Stoppable, "A search for victims can be stopped", "[deadline]") {
  ChangeBatch pods;
  for (int i = 0; i < 100; ++i)
    pods.emplace_back(TestPod("a", std::to_string(i)).On("n1").Requests({{"cpu", "1"}}));
  fleet.Apply(pods);
  stopper->stop_at = 200;
  until_stopped.preempt = true;
  const Ticket ticket = fleet->Schedule(TestRequest(90).Named("slow").Priority(5), until_stopped);
  CHECK(Shares(ticket.decision) == "DeadlineExceeded");
  CHECK(stopper->calls < 400);
  CHECK(fleet->handle().nominator().NomineesOf({"a", "n1"}).empty());
}

TEST_CASE_METHOD(Stoppable, "What was reserved before the stop stays reserved", "[deadline]") {
  const Request slow = TestRequest(2).Named("slow");
  stopper->stop_at = 0;
  REQUIRE(PhaseOf(fleet->Schedule(slow)) == "Reserved");
  stopper->stop_at = stopper->calls + 3;
  const std::vector<Request> requests = {
      TestRequest(1).Named("first"), TestRequest(50).Named("slow"), TestRequest(1).Named("last")};

  SECTION("in a burst") {
    CHECK(PhasesOf(fleet->ScheduleAll(requests, until_stopped)) ==
          "first:Reserved slow:Failed last:Failed");
  }
  SECTION("but a gang takes nothing, and each member says why") {
    for (const Ticket& ticket : fleet->ScheduleGang(requests, until_stopped))
      CHECK(Shares(ticket.decision) == "DeadlineExceeded");
    CHECK(fleet.Held(requests[0]).empty());
  }
  CHECK(fleet.Held(slow) == "a:2");
}

TEST_CASE("A time that has passed fails a request, and one that has not does not", "[deadline]") {
  using std::chrono::hours;
  const Fixture fleet(DefaultProfile(),
                      {TestCluster("a").Room(4), TestRequest(1).Previous({{"a", 1}}).Build()});
  CHECK(Shares(fleet.Decide(TestRequest(1), {.deadline = Deadline::After(hours(0))})) ==
        "DeadlineExceeded");
  CHECK(Shares(fleet.Decide(TestRequest(1), {.timeout_each = hours(0)})) == "DeadlineExceeded");
  CHECK(Shares(fleet.Decide(TestRequest(1), {.deadline = Deadline::After(
                                                 std::chrono::nanoseconds::max())})) == "a:1");

  WhatIfOptions late;
  late.decide.deadline = Deadline::After(hours(0));
  CHECK(WhatIf(fleet.engine(), fleet.GetSnapshot(), late).status().code() ==
        Status::Code::kDeadlineExceeded);
}

}  // namespace

}  // namespace placement::testing
