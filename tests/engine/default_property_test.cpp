// Holds the default profile to the checker, on random fleets and with all kinds of rule at once.
#include <algorithm>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "placement/testing/builders.hpp"
#include "placement/testing/fixture.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/checker.hpp"
#include "tests/support/node_model.hpp"
#include "tests/support/random.hpp"

namespace placement::testing {
namespace {

using Fleet = std::vector<Member>;

std::string Numbered(Random& random, const std::string& prefix, int count) {
  return prefix + std::to_string(random.Between(1, count));
}

void AddNodes(Random& random, Member& member) {
  const std::string& cluster = member.cluster.name;
  for (int i = random.Between(1, 4); i > 0; --i) {
    const std::string name = "n" + std::to_string(i);
    TestNode node(cluster, name);
    node.Allocatable({{"cpu", Numbered(random, "", 5)}}).Label("rack", Numbered(random, "k", 2));
    if (random.Percent(10)) node.Tainted({"special"});
    member.nodes.push_back(node);
    if (!random.Percent(40)) continue;
    TestPod pod(cluster, "on-" + name);
    member.pods.push_back(
        pod.On(name).Requests({{"cpu", "1"}}).Label("app", random.Percent(30) ? "web" : "other"));
  }
}

// `variety` is about how many values each field has.
Member RandomMember(Random& random, const std::string& name, int variety) {
  TestCluster cluster(name);
  if (random.Percent(95)) cluster.Region(Numbered(random, "r", variety));
  if (random.Percent(95)) cluster.Provider(Numbered(random, "p", variety));
  if (random.Percent(95)) cluster.Label("tier", Numbered(random, "t", variety));
  std::set<std::string> zones;
  for (int i = random.OneOf({1, 1, 2, 2, 3}); i > 0; --i)
    zones.insert(Numbered(random, "z", variety + 2));
  cluster.Zones({zones.begin(), zones.end()});
  if (random.Percent(5)) cluster.Tainted({"spot"});
  if (random.Percent(5)) cluster.NotReady();
  if (random.Percent(85)) {
    cluster.Room(random.Between(1, 10)).Allocated({{"cpu", Numbered(random, "", 2)}});
    for (int i = random.OneOf({0, 0, 0, 1, 2}); i > 0; --i) {
      const int count = random.Between(0, 3);
      cluster.Grade(count, {{"cpu", std::to_string(1500 * i) + "m"}});
    }
  }
  Member member{cluster};
  member.cluster.deleting = random.Percent(2);
  if (random.Percent(40)) AddNodes(random, member);
  if (random.Percent(20)) {
    const std::string key = random.OneOf({"pods", "cpu", "requests.cpu"});
    member.quotas.push_back({name, random.Percent(80) ? "default" : "other", "quota",
                             Resources({{key, Numbered(random, "", 7)}}),
                             Resources({{key, Numbered(random, "", 2)}})});
  }
  return member;
}

Fleet RandomFleet(Random& random, int clusters, int variety) {
  Fleet fleet;
  for (int i = 0; i < clusters; ++i)
    fleet.push_back(RandomMember(random, "c" + std::to_string(i), variety));
  return fleet;
}

ClusterAffinity SomeClusters(Random& random, const Fleet& fleet) {
  ClusterAffinity affinity;
  if (random.Percent(20)) {
    affinity.field_selector = {random.Percent(50)
                                   ? Requirement{"zone", Operator::kIn, {"z1", "z2", "z3"}}
                                   : Requirement{"region", Operator::kNotIn, {"r1"}}};
    return affinity;
  }
  const int chance = random.OneOf({30, 60});
  for (const Member& member : fleet) {
    if (random.Percent(chance)) affinity.cluster_names.push_back(member.cluster.name);
  }
  return affinity;
}

void AddNodeRules(Random& random, PodTemplate& pod) {
  pod.labels["app"] = "web";
  const LabelSelector own{.match_labels = pod.labels};
  PodSpec& spec = pod.spec;
  if (random.Percent(15))
    spec.pod_anti_affinity.required.push_back(
        {random.OneOf({"kubernetes.io/hostname", "rack"}), own});
  if (random.Percent(10)) spec.pod_affinity.required.push_back({"rack", own});
  if (random.Percent(10)) spec.topology_spread.push_back({.topology_key = "rack", .selector = own});
  if (random.Percent(10)) spec.containers.front().ports.push_back({80, 80});
  if (random.Percent(15)) spec.containers.front().requests["memory"] = ParseQuantity("6Gi");
}

void AddSpread(Random& random, int most_groups, Placement& placement) {
  const int chance = random.OneOf({0, 20, 40, 70});
  for (const SpreadField field : {SpreadField::kCluster, SpreadField::kRegion, SpreadField::kZone,
                                  SpreadField::kProvider, SpreadField::kLabel}) {
    if (!random.Percent(chance)) continue;
    SpreadConstraint spread{field, field == SpreadField::kLabel ? "tier" : "",
                            random.Between(1, most_groups)};
    if (random.Percent(50)) spread.max_groups = spread.min_groups + random.Between(0, 2);
    if (placement.division != Division::kDuplicated && random.Percent(35))
      spread.max_percent = random.Between(35, 80);
    placement.spread_constraints.push_back(spread);
  }
}

Placement RandomPlacement(Random& random, const Fleet& fleet, int most_groups) {
  Placement placement;
  placement.division =
      random.OneOf({Division::kDuplicated, Division::kStaticWeight, Division::kDynamicWeight,
                    Division::kDynamicWeight, Division::kAggregated, Division::kAggregated});
  AddSpread(random, most_groups, placement);
  if (placement.division == Division::kStaticWeight) {
    for (int i = random.Between(0, 3); i > 0; --i)
      placement.static_weights.push_back({SomeClusters(random, fleet), random.Between(1, 5)});
  }
  for (int i = random.OneOf({0, 0, 0, 1, 2}); i > 0 && placement.division != Division::kDuplicated;
       --i) {
    ReplicaLimit limit{Names({random.OneOf(fleet).cluster.name}), random.Between(0, 2)};
    if (random.Percent(30)) limit = {SomeClusters(random, fleet)};
    if (random.Percent(60)) limit.max = limit.min + random.Between(0, 3);
    placement.replica_limits.push_back(limit);
  }
  const bool overflows =
      placement.division == Division::kDynamicWeight || placement.division == Division::kAggregated;
  for (int i = random.OneOf({0, 0, 0, 1, 2, 3}); i > 0; --i) {
    AffinityGroup group{"g" + std::to_string(i), SomeClusters(random, fleet)};
    for (int tier = overflows ? random.Between(0, 2) : 0; tier > 0; --tier) {
      group.overflow.push_back({"t" + std::to_string(tier), SomeClusters(random, fleet)});
    }
    placement.cluster_affinities.push_back(group);
  }
  if (placement.cluster_affinities.empty() && random.Percent(15))
    placement.cluster_affinity = SomeClusters(random, fleet);
  if (random.Percent(30)) placement.cluster_tolerations.push_back({.any_value = true});
  return placement;
}

Request RandomRequest(Random& random, const Fleet& fleet, int most_replicas, int most_groups) {
  Request request = TestRequest(random.Between(1, most_replicas));
  request.placement = RandomPlacement(random, fleet, most_groups);
  if (request.placement.division == Division::kDuplicated) request.replicas = random.Between(1, 4);
  if (random.Percent(10)) {
    request.components = TestRequest(0)
                             .AddComponent("small", 2, {{"cpu", "500m"}})
                             .AddComponent("large", 1, {{"cpu", "2"}})
                             .Build()
                             .components;
    for (Component& component : request.components) AddNodeRules(random, component.pod);
  }
  if (request.components.empty() && random.Percent(97)) {
    AddNodeRules(random, *request.pod);
  } else {
    request.replicas = 0;
    request.pod.reset();
  }
  request.uid = Numbered(random, "uid", 4);
  request.fresh = random.Percent(15);
  request.observed_affinity = Numbered(random, "g", 6);
  if (random.Percent(5)) request.evicting_from = {random.OneOf(fleet).cluster.name};
  const int chance = random.OneOf({0, 0, 30, 50});
  for (const Member& member : fleet) {
    if (random.Percent(chance))
      request.previous.push_back({member.cluster.name, request.pod ? random.Between(1, 3) : 0});
  }
  return request;
}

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
  for (const ClusterDecision& cluster : decision.clusters) text += "\n" + Describe(cluster.nodes);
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
        "WouldMoveReplicas", "nodes", "models", "summary", "unknown"}) {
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
      if (!proposal.scheduled()) continue;
      const std::string fault = Checker(fleet, request).Fault(proposal);
      const std::string shares = Shares(fixture.Decide(request));
      CAPTURE(round, fault, shares, Shares(proposal));
      CHECK((shares == Shares(proposal)) == fault.empty());
      ++seen[fault.empty()];
    }
  });
  CHECK(seen[true] >= 50);
  CHECK(seen[false] >= 50);
}

TEST_CASE("On larger fleets answers are sound, whatever the load order and threads", "[default]") {
  std::map<bool, int> seen;
  ForEachSeed(24, [&](Random& random) {
    const Fleet fleet = RandomFleet(random, random.OneOf({12, 20, 30, 30, 60, 60, 300}), 6);
    ChangeBatch changes = ChangesOf(fleet);
    const Fixture fixture(EngineOptions{.threads = 1}, changes);
    random.Shuffle(changes);
    const Fixture shuffled(EngineOptions{.threads = 4}, changes);
    for (int round = 0; round < 5; ++round) {
      Request request = RandomRequest(random, fleet, 40, 4);
      if (request.previous.size() > 4) request.previous.resize(4);
      const Decision decision = fixture.Decide(request);
      CAPTURE(round);
      CHECK(Transcript(shuffled.Decide(request)) == Transcript(decision));
      if (decision.scheduled()) CHECK(Checker(fleet, request).Fault(decision) == "");
      ++seen[decision.scheduled()];
    }
  });
  CHECK(seen[true] >= 20);
  CHECK(seen[false] >= 20);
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
  CHECK(seen["SearchLimit"] >= 1);
}

}  // namespace
}  // namespace placement::testing
