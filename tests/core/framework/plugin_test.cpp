// What the engine does with the answers of plugins that are not its own.

#include <algorithm>
#include <map>
#include <memory>
#include <stdexcept>
#include <string>

#include "placement/plugin/cluster_plugin.hpp"
#include "placement/plugin/node_plugin.hpp"
#include "placement/testing/builders.hpp"
#include "placement/testing/fixture.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/errors.hpp"

namespace placement::testing {
namespace {

using Catch::Matchers::ContainsSubstring;
using Scores = std::map<std::string, std::int32_t>;

ChangeBatch ThreeNodes() {
  return {TestCluster("a"), TestNode("a", "n1"), TestNode("a", "n2"), TestNode("a", "n3")};
}

ChangeBatch TwoClusters() { return {TestCluster("a").Room(10), TestCluster("b").Room(10)}; }

// Refuses n1 and scores by a table, unless it is told to skip.
struct NodeTable final : PerNodeFilter, PerNodeScorer {
  struct Refused {
    std::string name;
  };

  Verdict PreFilter(PodCycle& cycle) const override {
    cycle.state.Put(Refused{"n1"});
    if (!only.empty()) cycle.only = {only, "not on the list"};
    return skips == "PreFilter" ? Verdict::kSkip : Verdict::kRun;
  }
  Verdict PreFilterCluster(NodeCycle& /*cycle*/) const override {
    return skips == "PreFilterCluster" ? Verdict::kSkip : Verdict::kRun;
  }
  std::optional<Reason> Refuse(const NodeCycle& cycle, const NodeBlock& nodes,
                               std::size_t row) const override {
    if (nodes.name(row) != cycle.state.Get<Refused>().name) return std::nullopt;
    return Reason{"it is ", "unlucky"};
  }

  bool PreScore(PodCycle& /*cycle*/) const override { return skips != "PreScore"; }
  Plan PreScoreCluster(NodeCycle& /*cycle*/) const override {
    return {.skip = skips == "PreScoreCluster", .same_for_all = same, .normalize = normalize};
  }
  std::int32_t ScoreNode(const NodeCycle& /*cycle*/, const NodeBlock& nodes,
                         std::size_t row) const override {
    return scores.at(nodes.name(row));
  }
  void NormalizeScore(const ScoreRange& range, const RowMask& rows,
                      RowValues& values) const override {
    rows.ForEach([&](std::size_t row) { values[row] = values[row] * kMaxScore / range.most; });
  }

  Scores scores = {{"n1", 90}, {"n2", 10}, {"n3", 40}};
  std::string skips;
  std::vector<std::string> only;
  std::optional<std::int32_t> same;
  bool normalize = false;
};

Decision DecideWith(const NodeTable& plugin, std::int32_t replicas = 1) {
  EngineOptions options;
  options.registry.node["Table"] = FactoryReturning(std::make_shared<NodeTable>(plugin));
  options.profile.node_filters.emplace_back("Table");
  options.profile.node_scorers = {{"Table", 2}};
  return Fixture(options, ThreeNodes()).Explain(TestRequest(replicas));
}

TEST_CASE("Per-node filters and scorers decide room, choice and explanation", "[framework]") {
  const Decision decision = DecideWith({}, 5);
  CHECK(NodeShares(decision) == "n3:4 n2:1");
  CHECK(RoomOf(decision, "a") == 8);
  CHECK(AssessmentOf(decision, "a", "n1").rejected_by == "Table");
  CHECK(AssessmentOf(decision, "a", "n1").reasons == std::vector<std::string>{"it is unlucky"});
  CHECK(AssessmentOf(decision, "a", "n3").score == 80);
}

TEST_CASE("A node plugin that skips is not heard", "[framework]") {
  const auto [skips, nodes] = GENERATE(table<std::string, std::string>({
      {"PreFilter", "n1:1"},
      {"PreFilterCluster", "n1:1"},
      {"PreScore", "n2:1"},
      {"PreScoreCluster", "n2:1"},
  }));
  CAPTURE(skips);
  NodeTable plugin;
  plugin.skips = skips;
  CHECK(NodeShares(DecideWith(plugin)) == nodes);
}

TEST_CASE("A PreFilter may name the only nodes, and unknown names are ignored", "[framework]") {
  NodeTable plugin;
  plugin.only = {"n2", "gone"};
  const Decision decision = DecideWith(plugin);
  CHECK(NodeShares(decision) == "n2:1");
  CHECK(AssessmentOf(decision, "a", "n3").reasons == std::vector<std::string>{"not on the list"});
}

TEST_CASE("Node scores are normalised over the feasible nodes, and then weighted", "[framework]") {
  NodeTable plugin;
  plugin.scores = {{"n1", 9000}, {"n2", 500}, {"n3", 2000}};
  plugin.normalize = true;
  const Decision decision = DecideWith(plugin);
  CHECK(AssessmentOf(decision, "a", "n2").score == 50);
  CHECK(AssessmentOf(decision, "a", "n3").score == 200);
}

TEST_CASE("A node score outside 0 to 100 fails the request", "[framework]") {
  const auto [score, shares] = GENERATE(table<std::int32_t, std::string>(
      {{-1, "PluginError"}, {0, "a:1"}, {100, "a:1"}, {101, "PluginError"}}));
  const bool same_for_all = GENERATE(false, true);
  CAPTURE(score, same_for_all);
  NodeTable plugin;
  if (same_for_all) {
    plugin.same = score;
  } else {
    plugin.scores["n2"] = score;
  }
  CHECK(Shares(DecideWith(plugin)) == shares);
}

struct ClusterTable final : ClusterScorer {
  bool PreScore(Cycle& /*cycle*/, std::span<const Candidate> /*all*/) const override {
    return !skip;
  }
  void Score(const Cycle& cycle, std::span<const Candidate> candidates,
             std::span<std::int32_t> values) const override {
    for (std::size_t i = 0; i < candidates.size(); ++i) {
      values[i] = scores.at(cycle.fleet().cluster(candidates[i].slot).name());
    }
  }
  void NormalizeScore(const Cycle& /*cycle*/, std::span<std::int32_t> values) const override {
    if (!normalize) return;
    const std::int32_t most = std::ranges::max(values);
    for (std::int32_t& value : values) value = value * kMaxScore / most;
  }

  Scores scores = {{"a", 500}, {"b", 2000}};
  bool skip = false;
  bool normalize = true;
};

TEST_CASE("Cluster scores are normalised, checked and weighted", "[framework]") {
  const auto plugin = std::make_shared<ClusterTable>();
  EngineOptions options;
  options.registry.cluster["Table"] = FactoryReturning(plugin);
  options.profile.cluster_scorers = {{"Table", 3}};
  const Fixture fleet(options, TwoClusters());
  const Request request = TestRequest(1).Divide(Division::kDuplicated);

  const Decision decision = fleet.Explain(request);
  CHECK(RankedShares(decision) == "b:1 a:1");
  CHECK(ExplanationOf(decision, "a").cluster.score == 75);
  CHECK(ExplanationOf(decision, "b").cluster.score == 300);

  plugin->normalize = false;
  CHECK(Shares(fleet.Decide(request)) == "PluginError");
  plugin->skip = true;
  CHECK(RankedShares(fleet.Decide(request)) == "a:1 b:1");
}

// A whole cycle of its own: it doubles the replicas, refuses the cluster "c", finds room for 7
// everywhere, and gives all to the last cluster. It throws at one point for the workload "bad".
struct Strategy final : Rewriter,
                        ClusterFilter,
                        RoomEstimator,
                        ClusterScorer,
                        ClusterSelector,
                        ReplicaDivider,
                        PlacementRepairer {
  void Pass(const std::string& point, const Request& request) const {
    if (point == throws_at && request.workload.name == "bad")
      throw std::runtime_error("at " + point);
  }

  Status Validate(const Request& request) const override {
    Pass("Validate", request);
    return {};
  }
  Outcome Rewrite(const Request& request, const FleetView& /*fleet*/) const override {
    Pass("Rewrite", request);
    if (request.workload.name == "banned") return {.failure = Failure{FailureReason::kNoPolicy}};
    Request doubled = request;
    doubled.replicas *= request.workload.name == "broken" ? -1 : 2;
    return {.request = doubled};
  }
  bool PreFilter(Cycle& cycle) const override {
    Pass("PreFilter", cycle.request());
    return cycle.request().workload.name != "anywhere";
  }
  void Filter(const Cycle& cycle, const ClusterBlock& /*clusters*/,
              Selection& selection) const override {
    Pass("Filter", cycle.request());
    if (const auto slot = cycle.fleet().Find("c")) selection.Drop(RowMask::Of(*slot), {"is c"});
  }
  void Estimate(Cycle& cycle, std::span<Candidate> candidates) const override {
    Pass("Estimate", cycle.request());
    for (Candidate& each : candidates) each.room = each.cap = 7;
  }
  Limit LimitOf(const Cycle& cycle, const Candidate& /*candidate*/) const override {
    Pass("LimitOf", cycle.request());
    return {"licences"};
  }
  bool PreScore(Cycle& cycle, std::span<const Candidate> /*all*/) const override {
    Pass("PreScore", cycle.request());
    return true;
  }
  void Score(const Cycle& cycle, std::span<const Candidate> /*candidates*/,
             std::span<std::int32_t> /*scores*/) const override {
    Pass("Score", cycle.request());
  }
  void NormalizeScore(const Cycle& cycle, std::span<std::int32_t> /*scores*/) const override {
    Pass("NormalizeScore", cycle.request());
  }
  std::optional<Failure> Select(Cycle& cycle, std::span<Candidate> candidates,
                                Chosen& chosen) const override {
    Pass("Select", cycle.request());
    chosen.clusters = {&candidates.back()};
    return std::nullopt;
  }
  std::optional<Failure> Divide(Cycle& cycle, const Chosen& chosen) const override {
    Pass("Divide", cycle.request());
    chosen.clusters.front()->replicas = cycle.request().replicas;
    return std::nullopt;
  }
  std::optional<Failure> Repair(Cycle& cycle, std::span<Candidate> /*candidates*/,
                                bool /*proposed*/, Chosen& /*chosen*/) const override {
    Pass("Repair", cycle.request());
    return std::nullopt;
  }
  bool PinsReplicas(const Cycle& /*cycle*/, std::span<const Candidate> /*all*/) const override {
    return false;
  }

  std::string throws_at;
};

EngineOptions WithStrategy(const std::string& throws_at = "") {
  const auto plugin = std::make_shared<Strategy>();
  plugin->throws_at = throws_at;
  EngineOptions options{.profile = {.rewriters = {"Own"},
                                    .cluster_filters = {"Own"},
                                    .room = "Own",
                                    .cluster_scorers = {{"Own"}},
                                    .selector = "Own",
                                    .divider = "Own",
                                    .repairer = "Own"}};
  options.registry.cluster["Own"] = FactoryReturning(plugin);
  return options;
}

TEST_CASE("Every step of the cluster level can be a user's", "[framework]") {
  Fixture fleet(WithStrategy(), TwoClusters());
  fleet.Apply({TestCluster("c").Room(10)});
  const Decision decision = fleet.Explain(TestRequest(3));
  CHECK(Shares(decision) == "b:6");
  CHECK(RoomOf(decision, "a") == 7);
  CHECK(ExplanationOf(decision, "a").limited_by == "licences");
  CHECK(ExplanationOf(decision, "c").cluster.rejected_by == "Own");

  CHECK(Shares(fleet.Decide(TestRequest(3).Named("anywhere"))) == "c:6");
  CHECK(Shares(fleet.Decide(TestRequest(3).Named("banned"))) == "NoPolicy");
  CHECK(Shares(fleet.Decide(TestRequest(3).Named("broken"))) == "PluginError");
}

// Runs a request that makes the plugin "Own" throw, and then one that needs all the room.
void CheckFailsAlone(const Fixture& fleet, const std::string& point, std::int32_t replicas) {
  const std::vector<Request> requests = {TestRequest(replicas).Named("bad").PodLabel("bad", "yes"),
                                         TestRequest(replicas)};
  for (const bool independent : {false, true}) {
    const RunResult run = fleet.engine().Run(
        fleet.GetSnapshot(), requests, {.decide = {.explain = true}, .independent = independent});
    REQUIRE(Shares(run.decisions[0]) == "PluginError");
    CHECK(run.decisions[0].failure->message == "plugin Own failed: at " + point);
    CHECK(run.decisions[1].scheduled());
  }
}

TEST_CASE("A cluster plugin that throws fails that request alone", "[framework]") {
  const std::string point =
      GENERATE("Validate", "Rewrite", "PreFilter", "Filter", "Estimate", "LimitOf", "PreScore",
               "Score", "NormalizeScore", "Select", "Divide", "Repair");
  CAPTURE(point);
  CheckFailsAlone(Fixture(WithStrategy(point), TwoClusters()), point, 3);
}

// Throws at one point for pods with the label "bad".
struct NodeThrower final : NodeFilter, NodeScorer {
  void Pass(const std::string& point, const Replica& replica) const {
    if (point == throws_at && replica.pod->labels.contains("bad"))
      throw std::runtime_error("at " + point);
  }

  Verdict PreFilter(PodCycle& cycle) const override {
    Pass("PreFilter", cycle.replica);
    return Verdict::kRunCoupled;
  }
  Verdict PreFilterCluster(NodeCycle& cycle) const override {
    Pass("PreFilterCluster", cycle.replica);
    return Verdict::kRunCoupled;
  }
  void Filter(const NodeCycle& cycle, const NodeBlock& /*nodes*/,
              Selection& /*selection*/) const override {
    Pass("Filter", cycle.replica);
  }
  Reach AddReplica(NodeCycle& cycle, Slot /*node*/) const override {
    Pass("AddReplica", cycle.replica);
    return Reach::kNode;
  }
  bool PreScore(PodCycle& cycle) const override {
    Pass("PreScore", cycle.replica);
    return true;
  }
  Plan PreScoreCluster(NodeCycle& cycle) const override {
    Pass("PreScoreCluster", cycle.replica);
    return {.normalize = true, .coupled = true};
  }
  void Score(const NodeCycle& cycle, const NodeBlock& /*nodes*/, const RowMask& /*rows*/,
             RowValues& scores) const override {
    Pass("Score", cycle.replica);
    scores.fill(cycle.replica.pod->labels.contains("bad") ? 1 : 0);
  }
  void NormalizeScore(const ScoreRange& range, const RowMask& /*rows*/,
                      RowValues& /*scores*/) const override {
    if (throws_at == "NormalizeScore" && range.most == 1)
      throw std::runtime_error("at " + throws_at);
  }
  Reach UpdateScores(NodeCycle& cycle, Slot /*node*/) const override {
    Pass("UpdateScores", cycle.replica);
    return Reach::kNode;
  }

  std::string throws_at;
};

EngineOptions WithThrower(const std::string& point) {
  const auto plugin = std::make_shared<NodeThrower>();
  plugin->throws_at = point;
  EngineOptions options;
  options.registry.node["Own"] = FactoryReturning(plugin);
  options.profile.node_filters.emplace_back("Own");
  options.profile.node_scorers.push_back({"Own"});
  return options;
}

TEST_CASE("A node plugin that throws fails that request alone", "[framework]") {
  const std::string point =
      GENERATE("PreFilter", "PreFilterCluster", "Filter", "AddReplica", "PreScore",
               "PreScoreCluster", "Score", "NormalizeScore", "UpdateScores");
  CAPTURE(point);
  CheckFailsAlone(Fixture(WithThrower(point), ThreeNodes()), point, 12);
}

std::int64_t SeatsIn(const Labels& labels) {
  const auto found = labels.find("seats");
  return found != labels.end() ? std::stoll(found->second) : 0;
}

// Nodes and their companions give seats, and pods take them. A node scores its free seats.
struct Seats final : PerNodeScorer {
  struct Free final : DerivedColumn {
    std::string_view name() const override { return "seats"; }
    std::int64_t OfNode(const Node& node) const override { return SeatsIn(node.labels); }
    std::int64_t OfCustomResource(const CustomNodeResource& resource) const override {
      return SeatsIn(resource.annotations);
    }
    std::int64_t OfPod(const Labels& labels, const PodSpec& /*spec*/) const override {
      return -SeatsIn(labels);
    }
  };

  void ExtendCache(CacheOptions& options) const override {
    options.columns.push_back(std::make_shared<Free>());
  }
  bool PreScore(PodCycle& cycle) const override {
    cycle.state.Put(cycle.fleet.column("seats"));
    return true;
  }
  std::int32_t ScoreNode(const NodeCycle& cycle, const NodeBlock& nodes,
                         std::size_t row) const override {
    const std::optional<Column> free = nodes.derived(cycle.state.Get<ColumnId>());
    return free ? static_cast<std::int32_t>((*free)[row]) : 0;
  }
};

TEST_CASE("A derived column follows the cache and its forks", "[framework]") {
  EngineOptions options;
  options.registry.node["Seats"] = FactoryOf<Seats>();
  options.profile.node_scorers = {{"Seats"}};
  Fixture fleet(options, {TestCluster("a"), TestNode("a", "n1").Label("seats", "50")});
  const Engine& engine = fleet.engine();
  const auto seats = [&](const Snapshot& snapshot) {
    return engine.AssessNodes(snapshot, TestRequest(1), "a")->front().score;
  };
  const Snapshot first = fleet.GetSnapshot();

  SECTION("as objects come, change and go") {
    const std::vector<std::pair<Change, std::int64_t>> steps = {
        {TestPod("a", "p").On("n1").Label("seats", "7"), 43},
        {TestPod("a", "p").On("n1").Label("seats", "9"), 41},
        {CustomNodeResource{"a", "n1", {{"seats", "20"}}}, 61},
        {TestNode("a", "n1").Label("seats", "10"), 21},
        {DeletePod("a", "p"), 30},
        {Deletion{Deletion::Kind::kCustomNodeResource, "a", "", "n1"}, 10},
    };
    for (const auto& [change, expected] : steps) {
      fleet.Apply({change});
      CHECK(seats(fleet.GetSnapshot()) == expected);
    }
  }
  SECTION("as replicas are placed and released") {
    const Request request = TestRequest(2).PodLabel("seats", "4");
    Fork fork(first);
    REQUIRE(engine.Place(fork, request).scheduled());
    CHECK(seats(fork.GetSnapshot()) == 42);
    engine.Release(fork, request.workload);
    CHECK(seats(fork.GetSnapshot()) == 50);
  }
  SECTION("from one replica to the next") {
    fleet.Apply({TestNode("a", "n2").Label("seats", "45")});
    CHECK(NodeShares(fleet.Decide(TestRequest(3).PodLabel("seats", "4"))) == "n1:2 n2:1");
  }
  SECTION("a column that throws fails its batch or its request") {
    const ChangeBatch batch = {TestPod("a", "p").On("n1").Label("seats", "7"),
                               TestNode("a", "n2").Label("seats", "many")};
    CHECK_THAT(Described(fleet.cache().Apply(batch)),
               Catch::Matchers::ContainsSubstring("Node \"n2\" of cluster"));
    CHECK(seats(fleet.GetSnapshot()) == 50);
    CHECK(Shares(fleet.Decide(TestRequest(1).PodLabel("seats", "many"))) == "PluginError");
  }
  SECTION("a cache without the column is an error that names the cure") {
    const Fixture plain(DefaultProfile(), ThreeNodes());
    const Decision decision = engine.Decide(plain.GetSnapshot(), TestRequest(1));
    REQUIRE(decision.failure);
    CHECK_THAT(decision.failure->message, ContainsSubstring("cache_options()"));
  }
  CHECK(seats(first) == 50);
}

TEST_CASE("A cluster that is split over threads gets the same decisions", "[framework]") {
  const std::string zone = "topology.kubernetes.io/zone";
  ChangeBatch changes = {TestCluster("a")};
  for (int i = 0; i < 17000; ++i) {
    const std::string name = "n" + std::to_string(i * 7919 % 17011);
    changes.emplace_back(TestNode("a", name)
                             .Label(zone, "z" + std::to_string(i % 5))
                             .Allocatable({{"cpu", std::to_string(2 + i % 13)}}));
    if (i % 3 == 0) changes.emplace_back(TestPod("a", name).On(name).Requests({{"cpu", "2"}}));
  }
  const std::vector<Request> requests = {
      TestRequest(40).Named("plain"),
      TestRequest(40).Named("apart").OnePerNode("apart"),
      TestRequest(40).Named("spread").PodLabel("app", "spread").With([&](Request& request) {
        request.pod->spec.topology_spread = {
            {.topology_key = zone, .selector = LabelSelector{request.pod->labels}}};
      }),
      TestRequest(1).Named("huge").Requests({{"cpu", "15"}}),
      TestRequest(1).Named("bad").PodLabel("bad", "yes"),
  };
  EngineOptions options = WithThrower("Score");
  const Snapshot snapshot = Fixture(options, changes).GetSnapshot();
  const auto run = [&](int threads) {
    options.threads = threads;
    std::vector<std::string> answers;
    const RunResult result = Fixture(options).engine().Run(snapshot, requests);
    for (const Decision& decision : result.decisions) {
      answers.push_back(Shares(decision) + ' ' +
                        (decision.failure ? decision.failure->message : NodeShares(decision)));
    }
    return answers;
  };
  const std::vector<std::string> alone = run(1);
  for (std::size_t i = 0; i < 3; ++i) CHECK(alone[i].starts_with("a:40 "));
  CHECK(alone[4].starts_with("PluginError"));
  CHECK(run(2) == alone);
  CHECK(run(8) == alone);
}

}  // namespace
}  // namespace placement::testing
