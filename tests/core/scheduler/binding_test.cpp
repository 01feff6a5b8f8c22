// From a reservation to a binding: the plugins' order, rollback, waiting, and what others hear.

#include <chrono>
#include <map>
#include <memory>
#include <stdexcept>
#include <string>
#include <vector>

#include "placement/plugin/binding_plugin.hpp"
#include "placement/testing/builders.hpp"
#include "placement/testing/fixture.hpp"
#include "placement/testing/scheduler_fixture.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/errors.hpp"

namespace placement::testing {
namespace {

using namespace std::chrono_literals;
using Catch::Matchers::ContainsSubstring;
using Strings = std::vector<std::string>;

struct Script {
  std::string calls;                 // As "Reserve A, Reserve B".
  std::string fails, throws, binds;  // Each names a call.
  std::string message = "no";
  std::map<std::string, Clock::Duration> waits;  // By plugin.
};

// Implements every point, as the script says.
class Step final : public Reserver, public Permitter, public Binder {
 public:
  Step(std::string name, Script& script) : name_(std::move(name)), script_(script) {}

  Status Reserve(const BindContext& context) const override {
    context.state.Put(context.request.workload);
    return Call("Reserve");
  }
  void Unreserve(const BindContext& /*context*/) const override { (void)Call("Unreserve"); }
  Verdict Permit(const BindContext& context) const override {
    CHECK(context.handle.FindWaiting(context.request.workload) == nullptr);
    if (!Call("Permit").ok()) return Verdict::Reject(script_.message);
    return script_.waits.contains(name_) ? Verdict::Wait(script_.waits[name_]) : Verdict::Allow();
  }
  Status PreBind(const BindContext& /*context*/) const override { return Call("PreBind"); }
  Result<Outcome> Bind(const BindContext& /*context*/) const override {
    if (Status status = Call("Bind"); !status.ok()) return status;
    return script_.binds == "Bind " + name_ ? Outcome::kBound : Outcome::kSkipped;
  }
  void PostBind(const BindContext& context) const override {
    CHECK(context.state.Get<ObjectRef>() == context.request.workload);
    (void)Call("PostBind");
  }

 private:
  Status Call(const std::string& point) const {
    const std::string call = point + ' ' + name_;
    script_.calls += (script_.calls.empty() ? "" : ", ") + call;
    if (call == script_.throws) throw std::runtime_error("thrown");
    return call == script_.fails ? Status::Invalid("", script_.message) : Status();
  }

  std::string name_;
  Script& script_;
};

ChangeBatch OneNode() { return {TestCluster("a"), TestNode("a", "n1")}; }

SchedulerOptions WithSteps(Script& script, const Strings& names,
                           std::shared_ptr<HostClient> client = nullptr) {
  SchedulerOptions options{.client = std::move(client)};
  for (const std::string& name : names) {
    options.engine.registry.node[name] = FactoryReturning(std::make_shared<Step>(name, script));
  }
  Profile& profile = options.engine.profile;
  profile.reservers = profile.permitters = profile.binders = names;
  return options;
}

bool IsEmpty(const SchedulerFixture& fleet) {
  return fleet->Decide(TestRequest(4).Named("probe")).scheduled();
}

TEST_CASE("The points run in order, and the first binder that does not skip binds", "[scheduler]") {
  Script script;
  const auto client = std::make_shared<FakeClient>();
  const std::string start =
      "Reserve A, Reserve B, Permit A, Permit B, PreBind A, PreBind B, Bind A";
  const Request web = TestRequest(2);

  SECTION("a binder") {
    script.binds = "Bind A";
    const SchedulerFixture fleet(OneNode(), WithSteps(script, {"A", "B"}, client));
    CHECK(PhaseOf(fleet->Schedule(web)) == "Bound");
    CHECK(script.calls == start + ", PostBind A, PostBind B");
    CHECK(client->calls().empty());
  }
  SECTION("else the client") {
    const SchedulerFixture fleet(OneNode(), WithSteps(script, {"A", "B"}, client));
    CHECK(PhaseOf(fleet->Schedule(web)) == "Bound");
    CHECK(client->calls() == Strings{"bind web a:2"});
    CHECK(fleet.Held(web) == "a:2");
    fleet->Release(web.workload);
    CHECK(script.calls == start + ", Bind B, PostBind A, PostBind B");
  }
  SECTION("else the host, which confirms") {
    const SchedulerFixture fleet(OneNode(), WithSteps(script, {"A", "B"}));
    CHECK(PhaseOf(fleet->Schedule(web)) == "Reserved");
    CHECK(std::exchange(script.calls, "") == start + ", Bind B");
    CHECK(fleet->Confirm(web.workload).ok());
    CHECK(fleet->Confirm(web.workload).ok());
    CHECK(script.calls == "PostBind A, PostBind B");
  }
}

TEST_CASE("A failure at any point unreserves all, in reverse, and frees the room", "[scheduler]") {
  const std::string reserved = "Reserve A, Reserve B, Reserve C, ";
  const std::string permitted = reserved + "Permit A, Permit B, Permit C, ";
  const std::map<std::string, std::pair<std::string, std::string>> rows = {
      {"Reserve B", {"Reserve A, ", "Unschedulable"}},
      {"Permit B", {reserved + "Permit A, ", "Unschedulable"}},
      {"PreBind B", {permitted + "PreBind A, ", "BindFailed"}},
      {"Bind B", {permitted + "PreBind A, PreBind B, PreBind C, Bind A, ", "BindFailed"}},
  };
  const bool throws = GENERATE(false, true);
  for (const auto& row : rows) {
    const std::string& call = row.first;
    CAPTURE(call, throws);
    Script script;
    (throws ? script.throws : script.fails) = call;
    if (call == "Permit B") script.waits["A"] = 10s;  // A rejection outweighs an earlier wait.
    SchedulerFixture fleet(OneNode(), WithSteps(script, {"A", "B", "C"}));
    const Ticket ticket = fleet->Schedule(TestRequest(2));
    CHECK(PhaseOf(ticket) == "Failed");
    CHECK(Shares(ticket.decision) == (throws ? "PluginError" : row.second.second));
    CHECK(ticket.decision.clusters.empty());
    CHECK_FALSE(fleet.Advance(1h));
    CHECK(script.calls == row.second.first + call + ", Unreserve C, Unreserve B, Unreserve A");
    CHECK(IsEmpty(fleet));
    CHECK(fleet.TakeVerdicts().empty());
  }
}

TEST_CASE("Reservers hear when an unconfirmed reservation ends", "[scheduler]") {
  Script script{.throws = "Unreserve B"};  // Which must not keep A from hearing.
  const auto client = std::make_shared<FakeClient>();
  const std::string end = GENERATE("release", "expiry", "a client that fails");
  CAPTURE(end);
  client->Refuse("web");
  SchedulerFixture fleet(
      OneNode(), WithSteps(script, {"A", "B"}, end == "a client that fails" ? client : nullptr));
  const Request web = TestRequest(2);
  fleet->Schedule(web);
  if (end == "release") fleet->Release(web.workload);
  if (end == "expiry") fleet.Advance(30s);
  CHECK(script.calls.ends_with("Bind B, Unreserve B, Unreserve A"));
  CHECK(IsEmpty(fleet));
}

TEST_CASE("A placement waits for each plugin, with a timer for each", "[scheduler]") {
  Script script{.waits = {{"X", 10s}, {"Y", 30s}}};
  int wakes = 0;
  SchedulerOptions options = WithSteps(script, {"X", "Y"}, std::make_shared<FakeClient>());
  options.reserved_for = 1s;  // It does not run while the placement waits.
  options.wake = [&] { ++wakes; };
  SchedulerFixture fleet(OneNode(), options);
  const Request web = TestRequest(2);

  REQUIRE(PhaseOf(fleet->Schedule(web)) == "Waiting");
  const std::shared_ptr<WaitingPlacement> waiting = fleet->handle().FindWaiting(web.workload);
  REQUIRE(fleet->handle().ListWaiting() == std::vector{waiting});
  CHECK(waiting->request().workload == web.workload);
  CHECK(Shares(waiting->decision()) == "a:2");
  CHECK(waiting->PendingPlugins() == Strings{"X", "Y"});
  CHECK_THAT(Described(fleet->Confirm(web.workload)),
             Catch::Matchers::ContainsSubstring("Conflict: web: it still waits"));

  CHECK(fleet.Advance(5s) == Clock::Time(10s));
  waiting->Allow("X");
  waiting->Allow("unknown");
  CHECK(waiting->PendingPlugins() == Strings{"Y"});
  CHECK(fleet.Advance(15s) == Clock::Time(30s));
  CHECK(fleet->FindReservation(web.workload).value().phase == Ticket::Phase::kWaiting);
  CHECK(fleet.TakeVerdicts().empty());
  CHECK_FALSE(IsEmpty(fleet));

  script.calls.clear();
  wakes = 0;
  std::string rejection;
  SECTION("the last Allow binds it, and is final") {
    waiting->Allow("Y");
    waiting->Reject("Y", "too late");
    CHECK(wakes == 1);
  }
  SECTION("a timer rejects it") {
    fleet.Advance(10s);
    rejection = "rejected due to timeout after waiting 30s at plugin Y";
  }
  SECTION("Reject is final") {
    waiting->Reject("X", rejection = "not today");
    waiting->Allow("Y");
  }
  SECTION("the handle rejects it") {
    CHECK(fleet->handle().RejectWaiting(web.workload));
    rejection = "removed";
  }
  SECTION("Release rejects it") {
    fleet->Release(web.workload);
    rejection = "removed";
  }
  fleet->Tick();
  const std::vector<Ticket> verdicts = fleet.TakeVerdicts();
  REQUIRE(PhasesOf(verdicts) == (rejection.empty() ? "web:Bound" : "web:Failed"));
  CHECK(verdicts[0].decision.failure.value_or(Failure()).message == rejection);
  CHECK(script.calls == (rejection.empty()
                             ? "PreBind X, PreBind Y, Bind X, Bind Y, PostBind X, PostBind Y"
                             : "Unreserve Y, Unreserve X"));
  CHECK(IsEmpty(fleet) == !rejection.empty());
  CHECK(fleet->handle().ListWaiting().empty());
  CHECK_FALSE(fleet->handle().RejectWaiting(web.workload));
}

TEST_CASE("Schedule takes the room of an expired reservation without a Tick", "[scheduler]") {
  const auto clock = std::make_shared<FakeClock>();
  const std::unique_ptr<Scheduler> scheduler = *Scheduler::Create({.clock = clock});
  REQUIRE(scheduler->cache().Apply(OneNode()).ok());
  REQUIRE(PhaseOf(scheduler->Schedule(TestRequest(3))) == "Reserved");
  const Request other = TestRequest(4).Named("other");
  CHECK(PhaseOf(scheduler->Schedule(other)) == "Failed");
  clock->Advance(31s);
  CHECK(PhaseOf(scheduler->Schedule(other)) == "Reserved");
}

TEST_CASE("No wait lasts more than 15 minutes", "[scheduler]") {
  Script script{.waits = {{"X", 1h}}};
  SchedulerFixture fleet(OneNode(), WithSteps(script, {"X"}));
  fleet->Schedule(TestRequest(1));
  CHECK(fleet.Advance(14min) == Clock::Time(15min));
  fleet.Advance(1min);
  const std::vector<Ticket> verdicts = fleet.TakeVerdicts();
  REQUIRE(PhasesOf(verdicts) == "web:Failed");
  CHECK_THAT(verdicts[0].decision.failure->message, ContainsSubstring("15m0s"));
}

TEST_CASE("A later decision ends the wait of the one that it replaces", "[scheduler]") {
  Script script{.waits = {{"X", 10s}}};
  SchedulerFixture fleet(OneNode(), WithSteps(script, {"X"}));
  const Request web = TestRequest(3);
  fleet->Schedule(TestRequest(2));
  const std::shared_ptr<WaitingPlacement> old = fleet->handle().FindWaiting(web.workload);
  CHECK(PhaseOf(fleet->Schedule(web)) == "Waiting");
  CHECK(PhasesOf(fleet.TakeVerdicts()) == "web:Failed");

  old->Reject("X", "stale");
  fleet->handle().FindWaiting(web.workload)->Allow("X");
  fleet->Tick();
  CHECK(PhasesOf(fleet.TakeVerdicts()) == "web:Reserved");
  CHECK(fleet.Held(web) == "a:3");
}

TEST_CASE("on_verdict may call the scheduler", "[scheduler]") {
  Script script{.waits = {{"X", 10s}}};
  SchedulerOptions options = WithSteps(script, {"X"});
  Scheduler* scheduler = nullptr;
  const Request web = TestRequest(4);
  options.on_verdict = [&](const Ticket& /*ticket*/) {
    script.waits.clear();
    scheduler->Schedule(web);
  };
  SchedulerFixture fleet(OneNode(), options);
  scheduler = fleet.operator->();
  fleet->Schedule(web);
  fleet.Advance(10s);
  CHECK(fleet->FindReservation(web.workload).value().phase == Ticket::Phase::kReserved);
}

TEST_CASE("Bindings and failures are recorded as events", "[scheduler]") {
  Script script;
  const SchedulerFixture fleet(OneNode(), WithSteps(script, {"A"}, std::make_shared<FakeClient>()));
  fleet->Schedule(TestRequest(1));
  const Ticket refused = fleet->Schedule(TestRequest(9).Named("large"));
  script.fails = "Permit A";
  script.message = std::string(2000, 'x');
  fleet->Schedule(TestRequest(1).Named("wordy"));

  const std::vector<Event> events = fleet.events();
  REQUIRE(events.size() == 3);
  const auto line = [](const Event& event) {
    return (event.type == Event::Type::kNormal ? "Normal " : "Warning ") + event.object.name + ' ' +
           event.reason + ' ' + event.action + ": " + event.message;
  };
  CHECK(line(events[0]) == "Normal web Scheduled Binding: Successfully assigned default/web to a");
  CHECK(line(events[1]) ==
        "Warning large FailedScheduling Scheduling: " + refused.decision.failure->message);
  CHECK(events[2].message == std::string(1020, 'x') + " ...");
}

TEST_CASE("Subscribers hear each batch that is applied, with its snapshot", "[scheduler]") {
  struct Watcher final : Reserver {
    void Start(Handle& handle) const override {
      handle.Subscribe([this](std::span<const Change> changes, const Snapshot& after) {
        heard.emplace_back(changes.size(), after.cluster_count());
      });
    }
    Status Reserve(const BindContext& /*context*/) const override { return {}; }
    void Unreserve(const BindContext& /*context*/) const override {}

    mutable std::vector<std::pair<std::size_t, std::size_t>> heard;
  };
  const auto watcher = std::make_shared<Watcher>();
  SchedulerOptions options;
  options.engine.registry.node["Watcher"] = FactoryReturning(watcher);
  options.engine.profile.reservers = {"Watcher"};
  SchedulerFixture fleet(OneNode(), options);

  // A listener may call the scheduler, as one that retries when room appears would.
  std::string retried;
  std::shared_ptr<void> subscription = fleet->cache().Subscribe(
      [&](auto&&...) { retried += Shares(fleet->Schedule(TestRequest(9)).decision); });
  fleet.Apply({TestCluster("b").Room(5)});
  CHECK_THAT(Described(fleet->cache().Apply(Node())),
             Catch::Matchers::ContainsSubstring("is missing or empty"));
  subscription.reset();
  fleet.Apply({DeleteCluster("b")});

  CHECK(retried == "a:4 b:5");
  CHECK(watcher->heard == decltype(watcher->heard){{2, 1}, {1, 2}, {1, 1}});
}

}  // namespace
}  // namespace placement::testing
