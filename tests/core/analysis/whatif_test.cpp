#include "placement/whatif.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "placement/scheduler.hpp"
#include "placement/testing/builders.hpp"
#include "placement/testing/fixture.hpp"
#include "src/core/analysis/loss.hpp"
#include "tests/formats/helpers.hpp"
#include "tests/support/catch.hpp"

namespace placement::testing {
namespace {

// Has `room` cpus, of which `used` are in use.
Cluster Site(const std::string& name, int room, int used = 0, const std::string& region = "") {
  return TestCluster(name).Region(region).Room(room).Allocated({{"cpu", std::to_string(used)}});
}

TestRequest Bound(const std::string& name, std::vector<ClusterReplicas> clusters) {
  std::int32_t replicas = 0;
  for (const ClusterReplicas& each : clusters) replicas += each.replicas;
  return TestRequest(replicas).Named(name).Previous(std::move(clusters));
}

// "web a>b:2 >c:1; db Unschedulable-3"
std::string Story(const Scenario& scenario) {
  std::vector<std::string> parts;
  for (const BindingOutcome& each : scenario.bindings) {
    std::string& text = parts.emplace_back(each.decision.request.name);
    for (const Move& move : each.moves)
      text += fmt::format(" {}>{}:{}", move.from, move.to, move.replicas);
    if (const auto& failure = each.decision.failure)
      text += fmt::format(" {}-{}", ToString(failure->reason), failure->shortfall);
  }
  return fmt::format("{}", fmt::join(parts, "; "));
}

Result<WhatIfResult> Ask(const ChangeBatch& fleet, const WhatIfOptions& options) {
  const Fixture fixture(DefaultProfile(), fleet);
  return WhatIf(fixture.engine(), fixture.GetSnapshot(), options);
}

struct StoryRow {
  std::string name;
  ChangeBatch fleet;
  WhatIfOptions options;
  std::string story;
};

void CheckStory(const StoryRow& row) {
  CAPTURE(row.name);
  const Result<WhatIfResult> result = Ask(row.fleet, row.options);
  REQUIRE(ErrorOf(result) == "ok");
  CHECK(Story(result->main) == row.story);
}

const WhatIfOptions kLoseA{.lose = {{.name = "a"}}};

TEST_CASE("A loss moves what was there, and nothing else", "[whatif]") {
  const auto together = [](Request& request) { request.affinity_group = "app=shop"; };
  CheckStory(GENERATE_COPY(values<StoryRow>({
      {"survivors stay",
       {Site("a", 9, 3), Site("b", 2, 2), Site("c", 9, 1), Bound("web", {{"a", 3}, {"b", 2}}),
        Bound("db", {{"c", 1}})},
       kLoseA,
       "web a>c:3"},
      {"the higher priority gets the room",
       {Site("a", 9, 6), Site("b", 4), Bound("low", {{"a", 3}}),
        Bound("top", {{"a", 3}}).Priority(1)},
       kLoseA,
       "top a>b:3; low a>b:1 Unschedulable-2"},
      {"a pinned workload is short of all that it lost",
       {Site("a", 9, 3), Site("b", 9), Bound("web", {{"a", 3}}).Affinity(Names({"a"}))},
       kLoseA,
       "web NoClusterFit-3"},
      {"one whose spread cannot be kept still gets its replicas",
       {Site("a", 9, 3), Site("b", 9, 2),
        Bound("web", {{"a", 3}, {"b", 2}}).Spread(SpreadField::kCluster, 2, 2)},
       kLoseA,
       "web a>b:3 Unschedulable-0"},
      {"a copy is dropped if every cluster has one",
       {Site("a", 9, 2), Site("b", 9, 2),
        TestRequest(2).Divide(Division::kDuplicated).Previous({{"a", 2}, {"b", 2}})},
       kLoseA,
       "web a>:2"},
      {"a set moves whole",
       {Site("a", 9, 2), Site("b", 9),
        TestRequest(0)
            .AddComponent("x", 1, {{"cpu", "1"}})
            .AddComponent("y", 1, {{"cpu", "1"}})
            .Previous({{"a", 0}})},
       kLoseA,
       "web a>b:0"},
      {"a group that was all there moves together",
       {Site("a", 9, 2), Site("b", 9), Site("c", 8), Bound("one", {{"a", 1}}).With(together),
        Bound("two", {{"a", 1}}).With(together)},
       kLoseA,
       "one a>b:1; two a>b:1"},
      {"a region",
       {Site("a", 9, 1, "eu"), Site("b", 9, 1, "eu"), Site("c", 9, 0, "us"),
        Bound("web", {{"a", 1}, {"b", 1}})},
       {.lose = {{Loss::Field::kRegion, "eu"}}},
       "web a>c:1 b>c:1"},
      {"with nothing lost, what is not placed yet gets placed",
       {Site("a", 9, 1), TestRequest(2), Bound("db", {{"a", 1}})},
       {},
       "web >a:2"},
  })));
}

TEST_CASE("Room that a workload leaves is free for the next", "[whatif]") {
  // Without a, `mover` goes to its backup and leaves b, which is full and which `next` needs.
  const Request mover = Bound("mover", {{"a", 2}, {"b", 2}})
                            .Group({"main", Names({"a", "b"})})
                            .Group({"backup", Names({"c"})})
                            .Spread(SpreadField::kCluster, 1, 2)
                            .Fresh();
  const Request next = Bound("next", {{"a", 2}}).Affinity(Names({"a", "b"}));
  const auto pod = [](const std::string& name) {
    return TestPod("b", name).On("n").Requests({{"cpu", "1"}});
  };
  const Node node = TestNode("b", "n").Allocatable({{"cpu", "2"}});
  Request labelled = mover;
  labelled.selector = LabelSelector{{{"app", "m"}}};
  struct Row {
    std::string name;
    ChangeBatch b;
    bool freed = true;
  };
  const auto row = GENERATE_COPY(values<Row>({
      {"in a summary", {Site("b", 2, 2)}},
      {"but not in one that is overcommitted", {Site("b", 2, 3)}, false},
      {"in models", {TestCluster("b").Room(2).Allocated({{"cpu", "2"}}).Grade(3, {{"cpu", "0"}})}},
      {"in a quota",
       {Site("b", 9, 2),
        ResourceQuota{"b", "default", "q", Resources({{"cpu", "2"}}), Resources({{"cpu", "2"}})}}},
      {"on nodes, by the pods' names",
       {TestCluster("b"), node, pod("mover-5d4f8c-x7k2p"), pod("mover-0")}},
      {"on nodes, by their labels",
       {TestCluster("b"), node, pod("x").Label("app", "m"), pod("y").Label("app", "m"), labelled}},
      {"but not another binding's pods",
       {TestCluster("b"), node, pod("mover-api-0"), pod("mover-api-1"),
        Bound("mover-api", {{"b", 2}})},
       false},
      {"for an earlier one too",
       {Site("b", 2, 2), Bound("next", {{"a", 2}}).Affinity(Names({"a", "b"})).Priority(1)}},
  }));
  CAPTURE(row.name);
  ChangeBatch fleet = {Site("a", 4, 4), Site("c", 4), mover, next};
  fleet.insert(fleet.end(), row.b.begin(), row.b.end());
  const WhatIfResult result = *Ask(fleet, kLoseA);
  CHECK_THAT(Story(result.main), Catch::Matchers::StartsWith("mover a>c:2 b>c:2; next "));
  CHECK(Story(result.main).ends_with("next a>b:2") == row.freed);
  CHECK(result.fits() == row.freed);
  CHECK(result.main.bindings.front().decision.warnings.empty() ==
        !row.name.ends_with("binding's pods"));
}

TEST_CASE("A change starts from where its binding is", "[whatif]") {
  const ChangeBatch fleet = {Site("a", 6, 4), Site("b", 20), Bound("web", {{"a", 4}})};
  const auto change = [](const Request& request) { return WhatIfOptions{.changes = {request}}; };
  CheckStory(GENERATE_COPY(values<StoryRow>({
      {"nothing changes", fleet, change(TestRequest(4)), ""},
      {"more replicas", fleet, change(TestRequest(6)), "web >b:2"},
      {"fewer", fleet, change(TestRequest(1)), "web a>:3"},
      {"too many", fleet, change(TestRequest(30)), "web >a:2 >b:20 Unschedulable-4"},
      {"another cluster", fleet, change(TestRequest(4).Affinity(Names({"b"}))), "web a>b:4"},
      {"larger pods that fit where they are", fleet,
       change(TestRequest(4).Requests({{"cpu", "1500m"}})), ""},
      {"larger pods that do not", fleet, change(TestRequest(4).Requests({{"cpu", "4"}})),
       "web a>b:3"},
      {"larger pods that fit nowhere", fleet, change(TestRequest(4).Requests({{"cpu", "10"}})),
       "web Unschedulable-2"},
      {"a new workload", fleet, change(TestRequest(1).Named("new")), "new >b:1"},
  })));
  CHECK(ErrorOf(Ask(fleet, {.changes = {TestRequest(1), TestRequest(2)}})) ==
        "Deployment default/web: the changes name this workload twice; give either its manifest or "
        "its binding");
  CHECK_THAT(ErrorOf(Ask(fleet, change(TestRequest(-1)))),
             Catch::Matchers::StartsWith("Deployment default/web: spec.replicas"));
}

TEST_CASE("Rebalancing makes the most useful moves first", "[whatif]") {
  const auto halves = [](const std::string& name, int a, int b) {
    return Bound(name, {{"a", a}, {"b", b}}).Weight("a", 1).Weight("b", 1);
  };
  const auto within = [](std::int64_t moves) {
    return WhatIfOptions{.rebalance = true, .max_moves = moves};
  };
  const Cluster a = Site("a", 100, 50);
  const Cluster b = Site("b", 100, 10);
  const Request abroad = Bound("abroad", {{"a", 2}})
                             .Group({"home", Names({"b"})})
                             .Group({"backup", Names({"a"})})
                             .With([](Request& request) { request.observed_affinity = "backup"; });
  const Request huddled = Bound("huddled", {{"a", 8}}).Spread(SpreadField::kCluster, 2, 2);
  CheckStory(GENERATE_COPY(values<StoryRow>({
      {"without a limit, all",
       {a, b, halves("near", 6, 4), halves("far", 10, 0)},
       {.rebalance = true},
       "far a>b:5; near a>b:1"},
      {"the widest gap first",
       {a, b, halves("near", 6, 4), halves("far", 10, 0)},
       within(5),
       "far a>b:5"},
      {"part of the way",
       {a, b, halves("near", 6, 4), halves("far", 10, 0)},
       within(3),
       "far a>b:3"},
      {"priority before the gap",
       {a, b, halves("near", 6, 4).Priority(1), halves("far", 10, 0)},
       within(1),
       "near a>b:1"},
      {"going home before proportions",
       {a, b, abroad, halves("far", 10, 0)},
       within(2),
       "abroad a>b:2"},
      {"a group is changed whole or not at all",
       {a, b, abroad, halves("far", 10, 0)},
       within(1),
       "far a>b:1"},
      {"a broken rule before all", {a, b, abroad, huddled}, within(2), "huddled a>b:2"},
      {"every repair before any goes further",
       {a, b, huddled,
        TestRequest(9).Named("packed").Previous({{"a", 9}}).Spread(SpreadField::kCluster, 2, 2)},
       within(3),
       "huddled a>b:2; packed a>b:1"},
      {"nothing within 0", {a, b, abroad, huddled}, within(0), ""},
      {"what is in balance stays", {a, b, halves("even", 5, 5)}, {.rebalance = true}, ""},
      {"Aggregated does not chase room",
       {a, b, Bound("web", {{"a", 4}}).Divide(Division::kAggregated)},
       {.rebalance = true},
       ""},
      {"but it gathers",
       {a, b, Bound("web", {{"a", 1}, {"b", 3}}).Divide(Division::kAggregated)},
       {.rebalance = true},
       "web a>b:1"},
      {"a recovered cluster gets its copy",
       {a, b, TestRequest(2).Divide(Division::kDuplicated).Previous({{"a", 2}})},
       within(2),
       "web >b:2"},
  })));
}

TEST_CASE("Rebalancing says what it left undone", "[whatif]") {
  const WhatIfResult result = *Ask(
      {Site("a", 20, 11), Site("b", 20), Bound("far", {{"a", 10}}).Weight("a", 1).Weight("b", 1),
       Bound("stuck", {{"a", 1}}).Affinity(Names({"gone"}))},
      {.rebalance = true, .max_moves = 2});
  CHECK(result.fits());
  CHECK(result.notes ==
        std::vector<std::string>{"the limit on moves leaves 3 of the moves undone",
                                 "no move would mend the placement of default/stuck"});
}

TEST_CASE("A comparison says what is wrong with the other answer", "[whatif]") {
  struct Row {
    ChangeBatch more;
    Request request;
    std::string reasons;
  };
  const auto floor = [](Request& request) {
    request.placement.replica_limits = {{Names({"c"}), 2}};
  };
  const auto share = [](Request& request) {
    request.placement.spread_constraints = {{SpreadField::kRegion, "", 1, 0, 80}};
  };
  const auto row = GENERATE_COPY(values<Row>({
      {{}, TestRequest(11), ""},
      {{},
       TestRequest(10).Weight("a", 1).Weight("c", 4),
       "it adds 8 replicas to c, which has room for 2 (cpu)"},
      {{},
       TestRequest(3).Spread(SpreadField::kCluster, 3, 3),
       "its spread by cluster is 2, below minGroups 3"},
      {{},
       TestRequest(6).Divide(Division::kAggregated).With(floor),
       "it puts 0 replicas on c, below the floor of 2"},
      {{},
       TestRequest(10).Divide(Division::kAggregated).With(share),
       "it puts 10 replicas in region eu, where maxPercent 80 allows 8"},
      {{},
       TestRequest(4).Spread(SpreadField::kCluster, 2, 0),
       "Karmada gives up (SchedulerError), although this engine finds a placement that keeps every "
       "rule and fits"},
      {{},
       TestRequest(6).Previous({{"c", 2}}).Spread(SpreadField::kCluster, 1, 1),
       "Karmada moves 2 of the running replicas, and this engine moves none"},
      {{TestCluster("a").Room(12).NotReady()},
       TestRequest(5),
       "it uses a, which ClusterReady rejects: not ready"},
      {{TestNode("a", "n").Allocatable({{"cpu", "12"}})},
       TestRequest(6).Divide(Division::kAggregated).OnePerNode("web"),
       "5 of its replicas fit on no node of a"},
      {{TestNode("c", "n").Allocatable({{"cpu", "16"}})},
       TestRequest(11),
       "Karmada keeps the rules too"},
  }));
  ChangeBatch fleet = {Site("a", 12, 0, "eu"), Site("b", 8, 0, "eu"), Site("c", 2, 0, "us"),
                       row.request};
  fleet.insert(fleet.end(), row.more.begin(), row.more.end());
  const WhatIfResult result =
      *Ask(fleet, {.compare_with = *Engine::Create({.profile = KarmadaProfile()})});
  CAPTURE(row.reasons);
  REQUIRE(result.main.bindings.size() == (row.reasons.empty() ? 0 : 1));
  for (const BindingOutcome& each : result.main.bindings) {
    REQUIRE(each.comparison->reasons.size() == 1);
    CHECK_THAT(each.comparison->reasons.front(), Catch::Matchers::StartsWith(row.reasons));
  }
}

TEST_CASE("Losing what does not exist is an error that lists what does", "[whatif]") {
  ChangeBatch fleet = {Site("a", 1, 0, "eu"), Site("b", 1, 0, "us")};
  CHECK(ErrorOf(Ask(fleet, {.lose = {*ParseLoss("region=ap")}})) ==
        R"(there is no region "ap" to lose; the fleet has eu, us)");
  CHECK(ErrorOf(Ask(fleet, {.lose = {*ParseLoss("eu")}})) ==
        R"(there is no cluster "eu" to lose; the fleet has a, b; did you mean region=eu?)");
  CHECK(ErrorOf(Ask(fleet, {.each = Loss::Field::kZone})) == "the fleet has no zone to lose");
  CHECK(ErrorOf(ParseLoss("rack=1")) ==
        R"("rack" cannot be lost; use cluster, region, zone or provider)");
  for (int i = 100; i < 200; ++i) fleet.emplace_back(Site("c" + std::to_string(i), 1));
  CHECK_THAT(
      ErrorOf(Ask(fleet, {.lose = {{.name = "c15"}}})),
      Catch::Matchers::ContainsSubstring("c150") && Catch::Matchers::EndsWith("c169 and 62 more"));
}

TEST_CASE("Each loss starts from what the changes leave", "[whatif]") {
  const WhatIfResult result =
      *Ask({TestCluster("a").Room(4).Zones({"y", "z"}), TestCluster("b").Room(4).Zones({"x"}),
            Site("c", 1)},
           {.changes = {TestRequest(6).Weight("a", 1).Weight("b", 1)}, .each = Loss::Field::kZone});
  CHECK(Story(result.main) == "web >a:3 >b:3");
  REQUIRE(result.each.size() == 3);
  CHECK(result.each[2].lost == "z");
  CHECK(Story(result.each[2]) == "web a>b:1 Unschedulable-2");
  CHECK_FALSE(result.fits());
  CHECK(result.notes.size() == 2);
}

TEST_CASE("Reservations in a lost cluster go with it", "[whatif]") {
  const auto scheduler = *Scheduler::Create();
  REQUIRE(scheduler->cache().Apply({Site("a", 4), Site("b", 4)}).ok());
  REQUIRE(Shares(scheduler->Schedule(TestRequest(4)).decision) == "a:2 b:2");
  REQUIRE(scheduler->cache().Apply(Bound("web", {{"a", 2}, {"b", 2}}).Build()).ok());
  const WhatIfResult result =
      *WhatIf(scheduler->engine(), scheduler->cache().GetSnapshot(), kLoseA);
  CHECK(Story(result.main) == "web a>b:2");
  CHECK(MeasureUse(result.after).front().used.at("cpu") == ParseQuantity("4"));
  CHECK(MeasureUse(scheduler->cache().GetSnapshot()).back().used.at("cpu") == ParseQuantity("2"));
}

TEST_CASE("Progress is counted to the end, and can stop the work", "[whatif]") {
  const ChangeBatch fleet = {Site("a", 9, 2), Site("b", 9, 2), Bound("one", {{"a", 1}, {"b", 1}}),
                             Bound("two", {{"a", 1}, {"b", 1}})};
  std::pair<std::size_t, std::size_t> last;
  std::size_t stop_at = 0;
  const WhatIfOptions options{.rebalance = true,
                              .each = Loss::Field::kCluster,
                              .progress = [&](std::size_t done, std::size_t total) {
                                last = {done, total};
                                return done != stop_at;
                              }};
  CHECK(Ask(fleet, options).ok());
  CHECK(last == std::pair<std::size_t, std::size_t>(6, 6));
  stop_at = GENERATE(1U, 4U);
  CHECK(Ask(fleet, options).status().code() == Status::Code::kCancelled);
  CHECK(last.first == stop_at);
}

}  // namespace
}  // namespace placement::testing
