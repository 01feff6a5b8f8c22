// Holds the default profile to the checker, on random fleets and with all kinds of rule at once.
#include <algorithm>
#include <array>
#include <chrono>
#include <condition_variable>
#include <map>
#include <mutex>
#include <numeric>
#include <set>
#include <string>
#include <thread>
#include <vector>

#include "placement/plugin/node_plugin.hpp"
#include "placement/testing/builders.hpp"
#include "placement/testing/fixture.hpp"
#include "src/core/framework/parallelizer.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/checker.hpp"
#include "tests/support/node_model.hpp"
#include "tests/support/random_fleet.hpp"

namespace placement::testing {
namespace {

using Fleet = std::vector<Member>;

// The request again with more replicas, now that it runs where `decision` put it.
Request Grown(Request request, const Decision& decision, std::int32_t more) {
  request.previous.clear();
  for (const ClusterDecision& each : decision.clusters)
    request.previous.push_back({each.name, each.replicas});
  request.observed_affinity = decision.affinity_name;
  request.fresh = false;
  request.replicas += more;
  return request;
}

std::string Transcript(const Decision& decision) {
  std::string text = RankedShares(decision) + " " + decision.affinity_name;
  if (decision.failure) text += decision.failure->message + decision.failure->limited_by;
  if (const auto* placement = decision.placement()) {
    for (const ClusterDecision& each : *placement)
      text += "\n" + each.name + ":" + std::to_string(each.replicas) + " " + Describe(each.nodes);
  }
  for (const std::string& warning : decision.warnings) text += "\n" + warning;
  return text;
}

TEST_CASE("On small fleets the default profile is sound and agrees with brute force", "[default]") {
  std::map<std::string, int> seen;
  ForEachSeed(400, [&](Random& random) {
    const Fleet fleet = RandomFleet(random, random.Between(2, 6), 3);
    const Fixture fixture(DefaultProfile(), ChangesOf(fleet));
    const auto check = [&](const Request& request) {
      Decision decision = fixture.Decide(request);
      const Checker checker(fleet, request);
      INFO(Transcript(decision));
      if (decision.scheduled()) CHECK(checker.Fault(decision) == "");
      if (decision.failure)
        CHECK((decision.clusters.empty() && !decision.failure->message.empty() &&
               !decision.failure->limited_by.empty()));
      if (decision.failure) CHECK(checker.PartialFault(decision, true) == "");
      seen["partial"] += decision.partial ? 1 : 0;
      seen["unchecked"] += decision.unchecked.empty() ? 0 : 1;
      if (const auto outcome = checker.Outcome()) {
        CHECK(Checker::OutcomeOf(decision) == *outcome);
        ++seen[*outcome];
      }
      for (const ClusterDecision& cluster : decision.clusters)
        ++seen[std::string(ToString(cluster.basis))];
      return decision;
    };
    for (int round = 0; round < 4; ++round) {
      CAPTURE(round);
      const Request request = RandomRequest(random, fleet, 9, 2);
      const Decision decision = check(request);
      if (decision.scheduled() && request.pod)
        check(Grown(request, decision, random.Between(0, 4)));
    }
  });
  for (const char* kind :
       {"Scheduled", "Scheduled g1", "Scheduled g2", "NoClusterFit", "Unschedulable",
        "WouldMoveReplicas", "nodes", "models", "summary", "unknown", "partial", "unchecked"}) {
    CAPTURE(kind);
    CHECK(seen[kind] >= 10);
  }
}

TEST_CASE("A sound proposal stands, and no other does", "[default]") {
  Profile unrepaired = DefaultProfile();
  unrepaired.repairer.clear();
  std::map<bool, int> seen;
  ForEachSeed(150, [&](Random& random) {
    const Fleet fleet = RandomFleet(random, random.Between(2, 8), 3);
    const Fixture proposer(unrepaired, ChangesOf(fleet));
    const Fixture fixture(DefaultProfile(), ChangesOf(fleet));
    for (int round = 0; round < 4; ++round) {
      Request request = RandomRequest(random, fleet, 12, 2);
      if (request.placement.cluster_affinities.size() > 1)
        request.placement.cluster_affinities.resize(1);
      // A copy that runs short fails the request even if the proposal leaves its cluster out.
      if (request.placement.division == Division::kDuplicated) request.fresh = true;
      const Decision proposal = proposer.Decide(request);
      const Checker checker(fleet, request);
      if (!proposal.scheduled() || checker.UsesLastResort(proposal)) continue;
      const std::string fault = checker.Fault(proposal);
      const Decision decision = fixture.Decide(request);
      if (!fault.empty() && checker.Fault(decision).empty() && !decision.warnings.empty() &&
          decision.warnings.back().ends_with("keep them"))
        continue;  // Scaling down has loosened the rule that the proposal breaks.
      const std::string shares = Shares(decision);
      CAPTURE(round, fault, shares, Shares(proposal));
      CHECK((shares == Shares(proposal)) == fault.empty());
      ++seen[fault.empty()];
    }
  });
  CHECK(seen[true] >= 50);
  CHECK(seen[false] >= 50);
}

TEST_CASE("On larger fleets answers are sound, whatever the load order", "[default]") {
  std::map<bool, int> seen;
  ForEachSeed(24, [&](Random& random) {
    const Fleet fleet = RandomFleet(random, random.OneOf({12, 20, 30, 30, 60, 60, 300}), 6);
    ChangeBatch changes = ChangesOf(fleet);
    const Fixture fixture(DefaultProfile(), changes);
    random.Shuffle(changes);
    const Fixture shuffled(DefaultProfile(), changes);
    for (int round = 0; round < 5; ++round) {
      Request request = RandomRequest(random, fleet, 40, 4);
      if (request.previous.size() > 4) request.previous.resize(4);
      const Decision decision = fixture.Decide(request);
      CAPTURE(round);
      CHECK(Transcript(shuffled.Decide(request)) == Transcript(decision));
      const Checker checker(fleet, request);
      CHECK((decision.scheduled() ? checker.Fault(decision)
                                  : checker.PartialFault(decision, false)) == "");
      ++seen[decision.scheduled()];
    }
  });
  CHECK(seen[true] >= 20);
  CHECK(seen[false] >= 20);
}

// Passes every node, and notes the threads that it is called on. On a busy machine the caller can
// finish a whole loop before a worker wakes, so each call pauses until enough threads have come.
// The pause is short because a call may belong to a loop that is too small to be split.
struct ThreadCounter final : NodeFilter {
  void Filter(const NodeCycle& /*cycle*/, const NodeBlock& /*nodes*/,
              Selection& /*selection*/) const override {
    std::unique_lock lock(mutex);
    if (threads.insert(std::this_thread::get_id()).second) joined.notify_all();
    joined.wait_for(lock, std::chrono::milliseconds(2), [&] { return threads.size() >= expected; });
  }

  // A process that is confined to one core gets no workers.
  std::size_t expected = Parallelizer(0).threads() > 1 ? 2 : 1;
  mutable std::mutex mutex;
  mutable std::condition_variable joined;
  mutable std::set<std::thread::id> threads;
};

// A request's work is spread over threads only from 16,384 rows on, so the nodes are multiplied.
TEST_CASE("A fleet that is split over threads gets the same decisions as on one", "[default]") {
  const auto counter = std::make_shared<ThreadCounter>();
  EngineOptions parallel{.threads = 4};
  parallel.registry.node["Counter"] = FactoryReturning(counter);
  parallel.profile.node_filters.emplace_back("Counter");
  std::map<bool, int> seen;
  ForEachSeed(2, [&](Random& random) {
    const Fleet fleet = RandomFleet(random, 12, 3);
    ChangeBatch changes = ChangesOf(fleet);
    for (int count = 0; count < 60'000;) {
      for (const Member& member : fleet) {
        for (Node node : member.nodes) {
          node.name += "-" + std::to_string(++count);
          node.labels["kubernetes.io/hostname"] = node.name;
          changes.emplace_back(std::move(node));
        }
      }
    }
    const Fixture alone(EngineOptions{.threads = 1}, changes);
    const Engine split = *Engine::Create(parallel);
    for (int round = 0; round < 15; ++round) {
      const Request request = RandomRequest(random, fleet, 40, 4);
      const Decision decision = alone.Decide(request);
      CAPTURE(round);
      CHECK(Transcript(split.Decide(alone.GetSnapshot(), request)) == Transcript(decision));
      ++seen[decision.scheduled()];
    }
  });
  CHECK(seen[true] >= 5);
  CHECK(counter->threads.size() >= counter->expected);
}

// The tightest rules that `counts` keep.
SpreadConstraint TightAround(const Fleet& fleet, const std::vector<int>& counts, SpreadField field,
                             int total) {
  std::map<std::string, int> loads;
  for (std::size_t i = 0; i < fleet.size(); ++i) {
    const Cluster& cluster = fleet[i].cluster;
    std::vector<std::string> groups = cluster.zones;
    if (field == SpreadField::kCluster) groups = {cluster.name};
    if (field == SpreadField::kRegion) groups = {cluster.region};
    if (field == SpreadField::kProvider) groups = {cluster.provider};
    for (const std::string& group : groups) {
      if (counts[i] > 0) loads[group] += counts[i];
    }
  }
  int heaviest = 0;
  for (const auto& entry : loads) heaviest = std::max(heaviest, entry.second);
  const auto groups = static_cast<std::int32_t>(loads.size());
  return {field, "", groups, groups, 100 * (heaviest - 1) / total + 1};
}

TEST_CASE("A planted answer is found, or beyond 20 clusters the search says it gave up",
          "[default]") {
  std::map<std::string, int> seen;
  ForEachSeed(120, [&](Random& random) {
    const int size = random.OneOf({10, 20, 21, 40, 150});
    Fleet fleet;
    std::vector<int> counts;
    int total = 0;
    for (int i = 0; i < size; ++i) {
      const int room = random.Between(1, 9);
      TestCluster cluster("c" + std::to_string(i));
      cluster.Room(room).Region(Numbered(random, "r", size / 2));
      cluster.Provider(Numbered(random, "p", 5));
      fleet.push_back(
          {cluster.Zones({Numbered(random, "y", size / 2), Numbered(random, "z", size / 2)})});
      total += counts.emplace_back(i == 0 || random.Percent(600 / size) ? room : 0);
    }
    Request request = TestRequest(total).Divide(
        random.OneOf({Division::kDynamicWeight, Division::kAggregated, Division::kStaticWeight}));
    for (const SpreadField field : {SpreadField::kCluster, SpreadField::kRegion, SpreadField::kZone,
                                    SpreadField::kProvider}) {
      if (random.Percent(80))
        request.placement.spread_constraints.push_back(TightAround(fleet, counts, field, total));
    }
    const Decision decision = Fixture(DefaultProfile(), ChangesOf(fleet)).Decide(request);
    CAPTURE(size);
    if (decision.scheduled()) {
      CHECK(Checker(fleet, request).Fault(decision) == "");
    } else {
      CHECK(size > 20);
      CHECK(Shares(decision) == "SearchLimit");
    }
    if (size > 20) ++seen[Checker::OutcomeOf(decision)];
  });
  CHECK(seen["Scheduled"] >= 20);
}

// Three to six of the clusters must hold nearly all that the roomiest do, under two or three caps.
Request DrawTightRequest(Random& random, int size, Fleet& fleet) {
  const int most = size < 30 ? 3 : random.Between(3, 6);
  const std::array groups = {random.Between(2, 8), random.Between(2, 8), random.Between(2, 8)};
  std::vector<int> rooms;
  for (int i = 0; i < size; ++i) {
    TestCluster cluster("c" + std::to_string(i));
    cluster.Room(rooms.emplace_back(random.Between(1, size < 30 ? 4 : 100)));
    cluster.Region(Numbered(random, "r", groups[0])).Provider(Numbered(random, "p", groups[1]));
    fleet.push_back({cluster.Zones({Numbered(random, "z", groups[2])})});
  }
  std::ranges::sort(rooms, std::greater<>());
  const int roomiest = std::accumulate(rooms.begin(), rooms.begin() + most, 0);
  Request request =
      TestRequest(roomiest * random.Between(75, 98) / 100).Spread(SpreadField::kCluster, 1, most);
  constexpr std::array kFields = {SpreadField::kRegion, SpreadField::kProvider, SpreadField::kZone};
  for (auto i = random.Between<std::size_t>(2, 3); i-- > 0;) {
    const int percent = 100 / std::min(groups[i], most) + random.Between(1, 15);
    request.placement.spread_constraints.push_back({.field = kFields[i], .max_percent = percent});
  }
  return request;
}

TEST_CASE("A tight request among many clusters is nearly always settled", "[default][search]") {
  std::map<std::string, int> seen;
  ForEachSeed(200, [&](Random& random) {
    Fleet fleet;
    const Request request = DrawTightRequest(random, random.Between(60, 200), fleet);
    const Decision decision = Fixture(DefaultProfile(), ChangesOf(fleet)).Decide(request);
    if (decision.scheduled()) CHECK(Checker(fleet, request).Fault(decision) == "");
    ++seen[Checker::OutcomeOf(decision)];
  });
  CHECK(seen["Scheduled"] >= 100);
  CHECK(seen["Unschedulable"] >= 20);
  CHECK(seen["SearchLimit"] <= 2);
}

TEST_CASE("A search over clusters that gives up says so, and a larger budget goes further",
          "[default][search]") {
  Profile patient = DefaultProfile();
  patient.search_budget = 20;
  int settled_later = 0;
  ForEachSeed(25, [&](Random& random) {
    // A limit on the values of a label hides that only a few clusters can be used.
    Fleet fleet;
    Request request = DrawTightRequest(random, 60, fleet);
    for (Member& each : fleet) each.cluster.labels["id"] = each.cluster.name;
    request.placement.spread_constraints.front().field = SpreadField::kLabel;
    request.placement.spread_constraints.front().label = "id";
    if (Shares(Fixture(DefaultProfile(), ChangesOf(fleet)).Decide(request)) == "SearchLimit" &&
        Shares(Fixture(patient, ChangesOf(fleet)).Decide(request)) != "SearchLimit")
      ++settled_later;
  });
  CHECK(settled_later >= 1);
}

TEST_CASE("A tight request is refused only if no few clusters hold it", "[default][search]") {
  int refused = 0;
  ForEachSeed(200, [&](Random& random) {
    Fleet fleet;
    const Request request = DrawTightRequest(random, 21, fleet);
    if (Fixture(DefaultProfile(), ChangesOf(fleet)).Decide(request).scheduled()) return;
    ++refused;
    // The search is complete up to 20 clusters, and an answer leaves out one of any four.
    for (std::ptrdiff_t left_out = 0; left_out < 4; ++left_out) {
      Fleet fewer = fleet;
      fewer.erase(fewer.begin() + left_out);
      REQUIRE_FALSE(Fixture(DefaultProfile(), ChangesOf(fewer)).Decide(request).scheduled());
    }
  });
  CHECK(refused >= 5);
}

}  // namespace
}  // namespace placement::testing
