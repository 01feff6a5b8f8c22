#include <map>
#include "placement/plugin/cluster_plugin.hpp"
#include "placement/testing/builders.hpp"
#include "placement/testing/fixture.hpp"
#include "placement/testing/scheduler_fixture.hpp"
#include "tests/core/engine/growth_helpers.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/random_fleet.hpp"

namespace placement::testing {

namespace {

// Scorers run in every decision and in no check, so this one moves the cache under each decision.
struct Churn final : ClusterScorer {
  bool PreScore(Cycle& /*cycle*/, std::span<const Candidate> /*all*/) const override {
    if (cache != nullptr) REQUIRE(cache->Apply(change).ok());
    return false;
  }
  void Score(const Cycle& /*cycle*/, std::span<const Candidate> /*candidates*/,
             std::span<std::int32_t> /*scores*/) const override {}

  Cache* cache = nullptr;
  ChangeBatch change;
};

SchedulerOptions Churning(const std::shared_ptr<Churn>& churn, Profile profile = DefaultProfile()) {
  SchedulerOptions options{.engine = {.profile = std::move(profile), .threads = 1}};
  options.engine.registry.cluster["Churn"] = FactoryReturning(churn);
  options.engine.profile.cluster_scorers.push_back({"Churn"});
  return options;
}

std::string KindOfOutcome(const Ticket& ticket) {
  const Decision& decision = ticket.decision;
  if (ticket.phase == Ticket::Phase::kNominated) return "victims";
  if (!decision.scheduled()) return decision.partial_reserved ? "partial" : "failed";
  return NewNodes(decision).empty() ? "plain" : "growth";
}

// Otherwise a busy fleet would starve such decisions, which can only be checked under the lock.
TEST_CASE("Every kind of decision survives a change that does not concern it", "[scheduler]") {
  std::map<std::string, int> seen;
  ForEachSeed(150, [&](Random& random) {
    const std::vector<Member> members = RandomFleet(random, 5, 3);
    ChangeBatch changes = ChangesOf(members);
    for (const Member& member : members) {
      if (random.Between(0, 3) == 0)
        changes.emplace_back(TestGroup(member.cluster.name, "pool").Max(2).Build());
      for (const Node& node : member.nodes)
        changes.emplace_back(TestPod(node.cluster, "low-" + node.name)
                                 .On(node.name)
                                 .Requests({{"cpu", "1"}})
                                 .Priority(-1));
    }
    const Profile profile = random.Between(0, 4) == 0 ? KarmadaProfile() : DefaultProfile();
    const auto churn = std::make_shared<Churn>();
    const SchedulerFixture calm(changes, {.engine = {.profile = profile}});
    const SchedulerFixture busy(changes, Churning(churn, profile));
    churn->cache = &busy->cache();
    churn->change = {Namespace{.cluster = members.front().cluster.name, .name = "elsewhere"}};
    for (int round = 0; round < 6; ++round) {
      Request request = RandomRequest(random, members, 12, 3);
      request.workload.name += std::to_string(round % 4);
      const DecideOptions options{.preempt = round % 2 == 0, .reserve_partial = true};
      CAPTURE(round);
      const Ticket expected = calm->Schedule(request, options);
      const Ticket ticket = busy->Schedule(request, options);
      REQUIRE(Shares(ticket.decision) == Shares(expected.decision));
      CHECK(NodeShares(ticket.decision) == NodeShares(expected.decision));
      CHECK(NewNodes(ticket.decision) == NewNodes(expected.decision));
      REQUIRE(busy.Held(request) == calm.Held(request));
      ++seen[KindOfOutcome(ticket)];
    }
  });
  for (const char* kind : {"plain", "growth", "victims", "partial", "failed"}) {
    CAPTURE(kind);
    CHECK(seen[kind] >= 5);
  }
}

TEST_CASE("A change that does concern a decision is not committed over", "[scheduler]") {
  const auto churn = std::make_shared<Churn>();
  SchedulerFixture fleet(
      {TestCluster("a").Region("eu"), TestNode("a", "n1"), TestCluster("b").Region("us").Room(1)},
      Churning(churn));
  churn->cache = &fleet->cache();

  SECTION("a pod takes the room") {
    churn->change = {TestPod("a", "p").On("n1").Requests({{"cpu", "4"}})};
    CHECK(Shares(fleet->Schedule(TestRequest(1)).decision) == "b:1");
  }
  SECTION("the spread no longer holds") {
    churn->change = {TestCluster("b").Region("eu").Room(1)};
    CHECK_FALSE(
        fleet->Schedule(TestRequest(2).Spread(SpreadField::kRegion, 2, 2)).decision.scheduled());
    CHECK(fleet->ListReservations().empty());
  }
  SECTION("the node group has shrunk") {
    fleet.Apply({TestGroup("a", "pool").Max(3).Build()});
    churn->change = {TestGroup("a", "pool").Max(1).Build()};
    CHECK(Shares(fleet->Schedule(TestRequest(13)).decision) == "Unschedulable");
  }
  SECTION("a victim has gone, and another pod has come") {
    fleet.Apply({TestPod("a", "old").On("n1").Requests({{"cpu", "4"}})});
    churn->change = {DeletePod("a", "old"), TestPod("a", "new").On("n1").Requests({{"cpu", "4"}})};
    const Ticket ticket =
        fleet->Schedule(TestRequest(1).Requests({{"cpu", "2"}}).Priority(5), {.preempt = true});
    CHECK(ticket.decision.clusters.at(0).preempt.at(0).victims.at(0).name == "new");
  }
}

}  // namespace

}  // namespace placement::testing
