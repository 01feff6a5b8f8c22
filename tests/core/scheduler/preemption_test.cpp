// Choosing victims, and the nominations that hold their room while they leave.

#include <algorithm>
#include <chrono>
#include <memory>
#include <string>
#include <vector>

#include "placement/extender.hpp"
#include "placement/plugin/binding_plugin.hpp"
#include "placement/testing/builders.hpp"
#include "placement/testing/fixture.hpp"
#include "placement/testing/scheduler_fixture.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/errors.hpp"
#include "tests/support/random.hpp"

namespace placement::testing {
namespace {

using namespace std::chrono_literals;
using Strings = std::vector<std::string>;

const DecideOptions kPreempt{.preempt = true};

// In the cluster "a", labelled app=`name`.
TestPod Running(const std::string& name, const std::string& node, int cpus, std::int32_t priority,
                std::int64_t started = 0) {
  return TestPod("a", name)
      .On(node)
      .Label("app", name)
      .Requests({{"cpu", std::to_string(cpus)}})
      .Priority(priority)
      .With([&](Pod& pod) { pod.started = started; });
}

TestRequest Wanting(int cpus, std::int32_t priority = 100, std::int32_t replicas = 1) {
  return TestRequest(replicas).Requests({{"cpu", std::to_string(cpus)}}).Priority(priority);
}

PodDisruptionBudget Budget(const Strings& apps, std::int32_t allowed, Strings disrupted = {}) {
  return {.cluster = "a",
          .name = apps.front(),
          .selector = {.match_expressions = {{"app", Operator::kIn, apps}}},
          .disruptions_allowed = allowed,
          .disrupted_pods = std::move(disrupted)};
}

ChangeBatch OnTwoNodes(ChangeBatch changes) {
  changes.insert(changes.begin(), {TestCluster("a"), TestNode("a", "n1"), TestNode("a", "n2")});
  return changes;
}

// Each victim with its node, as "n1/x n1/y" in name order, or the failure's reason.
std::string Victims(const Decision& decision) {
  if (decision.failure) return Shares(decision);
  Strings all;
  for (const ClusterDecision& cluster : decision.clusters) {
    for (const Preemption& each : cluster.preempt) {
      for (const ObjectRef& pod : each.victims) all.push_back(each.node + '/' + pod.name);
    }
  }
  std::ranges::sort(all);
  std::string text;
  for (const std::string& victim : all) text += (text.empty() ? "" : " ") + victim;
  return text;
}

TEST_CASE("Victims and their node are chosen as kube-scheduler chooses them", "[preemption]") {
  struct Row {
    std::string name;
    ChangeBatch pods;
    Request request;
    std::string victims;
  };
  const TestPod wall = Running("wall", "n2", 4, 1000);
  const std::vector<Row> rows = {
      {"free room needs none", {Running("x", "n1", 4, 1)}, Wanting(4), ""},
      {"an equal priority is safe",
       {wall, Running("x", "n1", 4, 100)},
       Wanting(4),
       "Unschedulable"},
      {"a pod may forgo preemption",
       {wall, Running("x", "n1", 4, 1)},
       Wanting(4).With([](Request& r) { r.pod->spec.may_preempt = false; }),
       "Unschedulable"},
      {"all that may go is too little",
       {wall, Running("x", "n1", 2, 1), Running("y", "n1", 2, 500)},
       Wanting(3),
       "Unschedulable"},
      {"eviction cures no taint",
       {wall, TestNode("a", "n1").Tainted({"gpu"}), Running("x", "n1", 4, 1)},
       Wanting(4),
       "Unschedulable"},
      {"the higher priority is spared",
       {wall, Running("x", "n1", 2, 2), Running("y", "n1", 2, 1)},
       Wanting(2),
       "n1/y"},
      {"then the earlier start",
       {wall, Running("x", "n1", 2, 1, 20), Running("y", "n1", 2, 1, 10)},
       Wanting(2),
       "n1/x"},
      {"a small pod returns after a large one could not",
       {wall, Running("x", "n1", 3, 2), Running("y", "n1", 1, 1)},
       Wanting(2),
       "n1/x"},
      {"a budget's pod is spared first",
       {wall, Running("x", "n1", 2, 2), Running("y", "n1", 2, 1), Budget({"y"}, 0)},
       Wanting(2),
       "n1/x"},
      {"a budget is broken if it must be",
       {wall, Running("x", "n1", 4, 1), Budget({"x"}, 0)},
       Wanting(2),
       "n1/x"},
      {"anti-affinity is cured too",
       {wall, Running("x", "n1", 1, 1), Running("y", "n1", 1, 1)},
       Wanting(1).OnePerNode("y"),
       "n1/y"},

      {"fewest broken budgets",
       {Running("x", "n1", 4, 1), Running("y", "n2", 4, 9), Budget({"x"}, 0)},
       Wanting(4),
       "n2/y"},
      {"a budget with some to spare",
       {Running("x", "n1", 4, 1), Running("y", "n2", 4, 9), Budget({"x"}, 1)},
       Wanting(4),
       "n1/x"},
      {"a pod that its budget has counted",
       {Running("x", "n1", 4, 1), Running("y", "n2", 4, 9), Budget({"x"}, 0, {"x"})},
       Wanting(4),
       "n1/x"},
      {"an empty selector covers nothing",
       {Running("x", "n1", 4, 1), Running("y", "n2", 4, 9),
        PodDisruptionBudget{.cluster = "a", .name = "all"}},
       Wanting(4),
       "n1/x"},
      {"lowest top priority",
       {Running("x", "n1", 4, 5), Running("y", "n2", 2, 4), Running("z", "n2", 2, 4)},
       Wanting(4),
       "n2/y n2/z"},
      {"lowest sum",
       {Running("w", "n1", 2, 5), Running("x", "n1", 2, 4), Running("y", "n2", 2, 5),
        Running("z", "n2", 2, 3)},
       Wanting(4),
       "n2/y n2/z"},
      {"fewest victims",
       {Running("x", "n1", 2, 5), Running("y", "n1", 2, INT32_MIN), Running("z", "n2", 4, 5)},
       Wanting(4),
       "n2/z"},
      {"latest start",
       {Running("x", "n1", 4, 5, 10), Running("y", "n2", 4, 5, 20)},
       Wanting(4),
       "n2/y"},

      {"replicas use free room first",
       {Running("x", "n1", 4, 1), Running("y", "n2", 2, 0)},
       Wanting(2, 100, 2),
       "n2/y"},
      {"replicas share a victim's room",
       {Running("x", "n1", 4, 1), Running("y", "n2", 4, 2)},
       Wanting(2, 100, 2),
       "n1/x"},
      {"replicas take several nodes",
       {Running("x", "n1", 4, 1), Running("y", "n2", 4, 2)},
       Wanting(2, 100, 3),
       "n1/x n2/y"},
      {"all replicas fit, or none preempts",
       {wall, Running("x", "n1", 4, 1)},
       Wanting(2, 100, 3),
       "Unschedulable"},
      {"replicas spend a budget together",
       {TestNode("a", "n3"), Running("x", "n1", 4, 1), Running("y", "n2", 4, 2),
        Running("z", "n3", 4, 3), Budget({"x", "y"}, 1)},
       Wanting(4, 100, 2),
       "n1/x n3/z"},
  };
  for (const Row& row : rows) {
    CAPTURE(row.name);
    const Fixture fleet(DefaultProfile(), OnTwoNodes(row.pods));
    CHECK(Victims(fleet.Decide(row.request, kPreempt)) == row.victims);
    CHECK(fleet.Decide(row.request).scheduled() == row.victims.empty());
  }
}

TEST_CASE("Across clusters, no victims come first and then the least harm", "[preemption]") {
  Fixture fleet(
      DefaultProfile(),
      {TestCluster("a"), TestNode("a", "n1"), Running("x", "n1", 4, 5), TestCluster("b"),
       TestNode("b", "n2"), TestPod("b", "y").On("n2").Requests({{"cpu", "4"}}).Priority(1)});
  CHECK(Victims(fleet.Decide(Wanting(4), kPreempt)) == "n2/y");
  CHECK(Victims(fleet.Decide(Wanting(4, 100, 2), kPreempt)) == "n1/x n2/y");
  CHECK(Victims(fleet.Decide(Wanting(4).Affinity(Names({"a"})), kPreempt)) == "n1/x");

  fleet.Apply({TestCluster("c").Room(4)});
  CHECK(Victims(fleet.Decide(Wanting(4), kPreempt)) == "");
  const Decision both = fleet.Decide(Wanting(4, 100, 2), kPreempt);
  CHECK(Shares(both) == "b:1 c:1");
  CHECK(Victims(both) == "n2/y");

  fleet.Apply({ResourceQuota{.cluster = "b", .name = "none", .hard = Resources({{"pods", "0"}})}});
  CHECK(Victims(fleet.Decide(Wanting(4, 100, 2), kPreempt)) == "n1/x");
}

// It accepts every candidate, so it changes only that every node is examined.
struct AcceptsAllVictims final : Extender {
  const Traits& traits() const override {
    static const Traits kTraits{.name = "all", .preempts = true};
    return kTraits;
  }
  Result<VictimsByNode> Preempt(const Question& /*question*/,
                                const VictimsByNode& candidates) const override {
    return candidates;
  }
};

TEST_CASE("Passing over nodes that cannot do better changes no victim", "[preemption][property]") {
  Profile thorough = DefaultProfile();
  thorough.extenders = {std::make_shared<AcceptsAllVictims>()};
  int with_victims = 0;
  ForEachSeed(60, [&](Random& random) {
    ChangeBatch changes = {TestCluster("a")};
    Strings guarded = {"none"};
    for (int i = random.Between(2, 20); i > 0; --i) {
      const std::string node = "n" + std::to_string(i * 7 % 23);
      changes.emplace_back(TestNode("a", node));
      for (int left = 4, cpus = 0; left > 0; left -= cpus) {
        cpus = random.Between(1, left);
        const std::string pod = node + '-' + std::to_string(left);
        changes.emplace_back(Running(pod, node, cpus, random.OneOf({INT32_MIN, 1, 1, 2, 200}),
                                     random.Between(0, 2)));
        if (random.Percent(30)) guarded.push_back(pod);
      }
    }
    changes.emplace_back(Budget(guarded, random.Between(0, 1)));
    // The victims that an extender has accepted are never spared, as those of two replicas may be.
    const Request request = Wanting(random.Between(1, 3), 100, 1);
    const std::string expected = Victims(Fixture(thorough, changes).Decide(request, kPreempt));
    CHECK(Victims(Fixture(DefaultProfile(), changes).Decide(request, kPreempt)) == expected);
    with_victims += expected.starts_with('n') ? 1 : 0;
  });
  CHECK(with_victims > 40);
}

TEST_CASE("In a run, no victim is taken twice", "[preemption]") {
  const Fixture fleet(DefaultProfile(),
                      OnTwoNodes({Running("x", "n1", 4, 1), Running("y", "n2", 4, 2)}));
  const std::vector<Request> requests = {Wanting(4).Named("p"), Wanting(4).Named("q"),
                                         Wanting(4).Named("r")};
  Strings victims;
  for (const Decision& decision :
       fleet.engine().Run(fleet.GetSnapshot(), requests, {kPreempt}).decisions) {
    victims.push_back(Victims(decision));
  }
  CHECK(victims == Strings{"n1/x", "n2/y", "Unschedulable"});
}

Strings NomineesOf(const SchedulerFixture& fleet, const std::string& node) {
  Strings names;
  for (const Request& each : fleet->handle().nominator().NomineesOf({"a", node})) {
    names.push_back(each.workload.name);
  }
  return names;
}

void Nominate(const SchedulerFixture& fleet, const Request& request, const Strings& names) {
  std::vector<NodeRef> nodes;
  for (const std::string& name : names) nodes.push_back({"a", name});
  REQUIRE(fleet->handle().nominator().Add(request, nodes).ok());
}

TEST_CASE("Nominations are added, moved, updated and deleted", "[nominations]") {
  const SchedulerFixture fleet(OnTwoNodes({}));
  Nominator& nominator = fleet->handle().nominator();
  const Request first = Wanting(1).Named("z");
  const Request second = Wanting(1).Named("y");
  Nominate(fleet, first, {"n1"});
  Nominate(fleet, second, {"n1", "n1", "unknown"});
  CHECK(NomineesOf(fleet, "n1") == Strings{"z", "y", "y"});

  Nominate(fleet, first, {"n2"});
  CHECK(nominator.Update(Wanting(1, 7).Named("z")).ok());
  CHECK(nominator.Update(Wanting(1).Named("stranger")).ok());
  CHECK(NomineesOf(fleet, "n1") == Strings{"y", "y"});
  CHECK(nominator.NomineesOf({"a", "n2"}).at(0).priority == 7);
  CHECK_THAT(Described(nominator.Add(TestRequest(-1), {})),
             Catch::Matchers::ContainsSubstring("Invalid: spec.replicas"));

  SECTION("by the nominator") {
    nominator.Delete(first.workload);
    nominator.Delete(first.workload);
    Nominate(fleet, second, {});
  }
  SECTION("by a release or a reservation") {
    fleet->Release(first.workload);
    CHECK(PhaseOf(fleet->Schedule(second)) == "Reserved");
  }
  CHECK(NomineesOf(fleet, "n1").empty());
  CHECK(NomineesOf(fleet, "n2").empty());
}

TEST_CASE("A pod may neither take a nominee's room nor count on its arrival", "[nominations]") {
  const SchedulerFixture fleet(
      {TestCluster("a"), TestNode("a", "n1"), Running("x", "n1", 1, 1000)});
  const Request nominee = Wanting(2, 100).Named("nominee").PodLabel("app", "nominee");
  const Decision stale = fleet->Decide(Wanting(2, 50));
  Nominate(fleet, nominee, {"n1"});

  CHECK_FALSE(fleet->Decide(Wanting(2, 50)).scheduled());
  CHECK_FALSE(fleet->Decide(Wanting(2, 100)).scheduled());
  CHECK(fleet->Decide(Wanting(2, 101)).scheduled());
  CHECK(fleet->Decide(nominee).scheduled());
  CHECK(fleet->Decide(Wanting(1, 50)).scheduled());
  CHECK_FALSE(fleet->Decide(Wanting(1, 50, 2)).scheduled());
  CHECK_FALSE(fleet->Decide(Wanting(1, 50).OnePerNode("nominee")).scheduled());
  const Request follower = Wanting(1, 50).With([&](Request& r) {
    r.pod->spec.pod_affinity.required = {
        {"kubernetes.io/hostname", LabelSelector{nominee.pod->labels}}};
  });
  CHECK_FALSE(fleet->Decide(follower).scheduled());
  CHECK(PhaseOf(fleet->Reserve(Wanting(2, 50), stale)) == "Failed");
}

TEST_CASE("The scheduler nominates, evicts, and waits for the victims to go", "[preemption]") {
  const auto client = std::make_shared<FakeClient>();
  SchedulerFixture fleet(OnTwoNodes({Running("x", "n1", 4, 1), Running("y", "n2", 4, 2)}),
                         {.client = client});
  const Request web = Wanting(4);
  Nominate(fleet, Wanting(1, 50).Named("lesser"), {"n1"});

  const Ticket ticket = fleet->Schedule(web, kPreempt);
  CHECK(PhaseOf(ticket) == "Nominated");
  CHECK(Victims(ticket.decision) == "n1/x");
  CHECK(client->calls() == Strings{"evict a/default/x"});
  CHECK(NomineesOf(fleet, "n1") == Strings{"web"});
  CHECK_FALSE(fleet->FindReservation(web.workload));
  const Event event = fleet.events().at(0);
  CHECK(event.reason + ' ' + event.cluster + '/' + event.object.name == "Preempted a/x");

  // Although n2 would now do less harm.
  fleet.Apply({Running("x", "n1", 4, 1).Terminating(), Running("y", "n2", 4, 0)});
  CHECK(PhaseOf(fleet->Schedule(web, kPreempt)) == "Failed");
  CHECK(client->calls().size() == 1);
  CHECK(NomineesOf(fleet, "n1") == Strings{"web"});

  fleet.Apply({DeletePod("a", "x")});
  CHECK(PhaseOf(fleet->Schedule(Wanting(1, 50).Named("thief"))) == "Failed");
  const Ticket last = fleet->Schedule(web, kPreempt);
  CHECK(PhaseOf(last) == "Bound");
  CHECK(NodeShares(last.decision) == "n1:1");
  CHECK(NomineesOf(fleet, "n1").empty());
}

TEST_CASE("An eviction that fails is a warning", "[preemption]") {
  const auto client = std::make_shared<FakeClient>();
  client->Refuse("x");
  const SchedulerFixture fleet({TestCluster("a"), TestNode("a", "n1"), Running("x", "n1", 4, 1)},
                               {.client = client});
  const Ticket ticket = fleet->Schedule(Wanting(4), kPreempt);
  CHECK(PhaseOf(ticket) == "Nominated");
  CHECK(ticket.decision.warnings == Strings{"default/x was not evicted: the client refuses x"});
  CHECK(fleet.events().empty());
}

TEST_CASE("A reservation is a victim only while it waits, and is then rejected", "[preemption]") {
  struct HoldLow final : Permitter {
    Verdict Permit(const BindContext& context) const override {
      return context.request.priority < 100 ? Verdict::Wait(1min) : Verdict::Allow();
    }
  };
  const auto client = std::make_shared<FakeClient>();
  SchedulerOptions options{.client = client};
  options.engine.registry.node["HoldLow"] = FactoryOf<HoldLow>();
  options.engine.profile.permitters = {"HoldLow"};
  SchedulerFixture fleet({TestCluster("a"), TestNode("a", "n1")}, options);
  const Request low = Wanting(4, 1).Named("low");
  REQUIRE(PhaseOf(fleet->Schedule(low)) == "Waiting");

  SECTION("waiting") {
    const Ticket ticket = fleet->Schedule(Wanting(4), kPreempt);
    REQUIRE(PhaseOf(ticket) == "Nominated");
    CHECK(ticket.decision.clusters.at(0).preempt.at(0).waiting == std::vector{low.workload});
    CHECK(PhasesOf(fleet.TakeVerdicts()) == "low:Failed");
    CHECK(client->calls().empty());
    CHECK(PhaseOf(fleet->Schedule(low)) == "Failed");
    CHECK(PhaseOf(fleet->Schedule(Wanting(4), kPreempt)) == "Bound");
  }
  SECTION("allowed") {
    fleet->handle().FindWaiting(low.workload)->Allow("HoldLow");
    CHECK(PhaseOf(fleet->Schedule(Wanting(4), kPreempt)) == "Failed");
    CHECK(fleet.Held(low) == "a:1");
  }
}

TEST_CASE("A nomination ends when not even preemption finds a place", "[scheduler]") {
  const auto scheduler = *Scheduler::Create();
  REQUIRE(scheduler->cache()
              .Apply({TestCluster("a"), TestNode("a", "n1"), Running("low", "n1", 4, 1)})
              .ok());
  REQUIRE(scheduler->Schedule(Wanting(4), kPreempt).phase == Ticket::Phase::kNominated);
  REQUIRE(scheduler->handle().nominator().NomineesOf({"a", "n1"}).size() == 1);

  REQUIRE(scheduler->cache().Apply({DeletePod("a", "low"), Running("high", "n1", 4, 1000)}).ok());
  CHECK(scheduler->Schedule(Wanting(4), kPreempt).phase == Ticket::Phase::kFailed);
  CHECK(scheduler->handle().nominator().NomineesOf({"a", "n1"}).empty());
}

TEST_CASE("A victim that topology spread never counted comes with a warning", "[scheduler]") {
  const Fixture fleet(
      DefaultProfile(),
      {TestCluster("a"), TestNode("a", "n1"), Running("old", "n1", 1, 1).Label("app", "web"),
       Running("leaving", "n1", 1, 1, 9).Label("app", "web").With([](Pod& pod) {
         pod.terminating = true;
       })});
  const Request request = Wanting(1).PodLabel("app", "web").With([](Request& each) {
    each.pod->spec.topology_spread = {{.topology_key = "kubernetes.io/hostname",
                                       .selector = LabelSelector{{{"app", "web"}}},
                                       .min_domains = 2}};
  });
  const Decision decision = fleet.Decide(request, kPreempt);
  CHECK(Victims(decision) == "n1/leaving");
  REQUIRE(decision.warnings.size() == 1);
  CHECK(decision.warnings[0].find("topology spread") != std::string::npos);
}

}  // namespace
}  // namespace placement::testing
