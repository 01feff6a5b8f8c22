// Carries each outcome out on a plain fleet, where the checker judges the next.
#include <algorithm>
#include <map>

#include "placement/io.hpp"
#include "placement/testing/builders.hpp"
#include "placement/testing/fixture.hpp"
#include "placement/whatif.hpp"
#include "tests/support/random_fleet.hpp"

namespace placement::testing {
namespace {

using Seen = std::map<std::string, int>;

// Clusters with their pods, and the bindings that those belong to.
class PlainFleet {
 public:
  explicit PlainFleet(Random& random) : members(RandomFleet(random, random.Between(4, 7), 3)) {
    // Which node of a model a replica takes is not the checker's to say.
    for (Member& member : members) {
      if (member.cluster.summary) member.cluster.summary->grades.clear();
    }
    // Some clusters come back only after the bindings were placed.
    const std::vector<Member> as_made = members;
    for (Member& member : members) member.cluster.deleting = random.Percent(25);
    for (int i = 0; i < 8; ++i) {
      const Request request = NewRequest(random, "w" + std::to_string(i));
      const Decision decision = Fixture(DefaultProfile(), ChangesOf(members)).Decide(request);
      if (!decision.scheduled()) continue;
      bindings[request.workload.name] = request;
      CarryOut(decision);
    }
    for (std::size_t i = 0; i < members.size(); ++i)
      members[i].cluster.deleting = as_made[i].cluster.deleting;
  }

  [[nodiscard]] ChangeBatch Changes() const {
    ChangeBatch changes = ChangesOf(members);
    for (const auto& entry : bindings) changes.emplace_back(entry.second);
    return changes;
  }

  void Lose(const std::vector<std::string>& names) {
    const auto is_lost = [&](const std::string& name) {
      return std::ranges::count(names, name) > 0;
    };
    std::erase_if(members, [&](const Member& each) { return is_lost(each.cluster.name); });
    for (auto& entry : bindings)
      std::erase_if(entry.second.previous, [&](const auto& each) { return is_lost(each.name); });
  }

  void CarryOut(Decision decision) {
    if (decision.partial) decision.clusters = *decision.partial;
    Request& binding = bindings.at(decision.request.name);
    for (Member& member : members) {
      const std::string& name = member.cluster.name;
      const auto was = std::ranges::find(binding.previous, name, &ClusterReplicas::name);
      const auto is = std::ranges::find(decision.clusters, name, &ClusterDecision::name);
      const int had = was == binding.previous.end() ? 0 : binding.pod ? was->replicas : 1;
      const int has = is == decision.clusters.end() ? 0 : binding.pod ? is->replicas : 1;
      if (binding.pod) Resize(member, binding, {"", 1, *binding.pod}, has - had, decision);
      for (const Component& each : binding.components)
        Resize(member, binding, each, has - had, decision);
    }
    binding.previous.clear();
    for (const ClusterDecision& each : decision.clusters)
      binding.previous.push_back({each.name, each.replicas});
    if (!decision.affinity_name.empty()) binding.observed_affinity = decision.affinity_name;
  }

  void CheckUse(const std::vector<ClusterUse>& use) const {
    CHECK((use == MeasureUse(Fixture(DefaultProfile(), ChangesOf(members)).GetSnapshot())));
  }

  std::vector<Member> members;
  std::map<std::string, Request> bindings;

 private:
  // Half of them can be told by their labels, and the others only by their pods' names.
  Request NewRequest(Random& random, const std::string& name) const {
    Request request = RandomRequest(random, members, 5, 2);
    request.workload.name = name;
    request.previous.clear();
    request.evicting_from.clear();
    request.observed_affinity.clear();
    request.fresh = false;
    request.priority = random.Between(0, 2);
    for (Component& each : request.components) each.pod.labels["of"] = name + each.name;
    if (request.pod) request.pod->labels["of"] = name;
    if (request.pod && random.Percent(50)) request.pod = TestRequest(1).Build().pod;
    return request;
  }

  void Resize(Member& member, const Request& binding, const Component& shape, int units,
              const Decision& decision) {
    ResourceList charge = EffectiveRequests(shape.pod.spec);
    charge["pods"] = Quantity::FromUnits(1);
    const int count = units * shape.replicas;
    for (const auto& [resource, amount] : charge) {
      if (member.cluster.summary) member.cluster.summary->allocated[resource] += amount * count;
      for (ResourceQuota& quota : member.quotas) {
        if (quota.namespace_name != "default") continue;
        for (const std::string& key : {resource, "requests." + resource})
          quota.used[key] += amount * count;
      }
    }
    const std::string prefix = binding.workload.name + "-" + shape.name;
    for (int left = count; left < 0 && !member.nodes.empty(); ++left) {
      const auto newest =
          std::find_if(member.pods.rbegin(), member.pods.rend(),
                       [&](const Pod& pod) { return pod.name.starts_with(prefix); });
      member.pods.erase(std::next(newest).base());
    }
    if (count <= 0) return;
    for (const NodeDecision& node :
         std::ranges::find(decision.clusters, member.cluster.name, &ClusterDecision::name)->nodes) {
      for (int i = 0; i < node.replicas && node.component == shape.name; ++i) {
        Pod& pod = member.pods.emplace_back(Pod{member.cluster.name, "default",
                                                prefix + std::to_string(++serial_),
                                                shape.pod.labels, shape.pod.spec});
        pod.spec.node_name = node.name;
        pod.started = serial_;
      }
    }
  }

  int serial_ = 0;
};

Loss RandomLoss(Random& random, const PlainFleet& fleet) {
  const Cluster& cluster = random.OneOf(fleet.members).cluster;
  if (random.Percent(30) && !cluster.region.empty()) return {Loss::Field::kRegion, cluster.region};
  if (random.Percent(15)) return {Loss::Field::kZone, cluster.zones.front()};
  return {.name = cluster.name};
}

// The moves lead from the binding's clusters to the decision's.
void CheckMoves(const BindingOutcome& outcome, Seen& seen) {
  std::map<std::string, int> left;
  for (const ClusterReplicas& each : outcome.before) left[each.name] += each.replicas;
  for (const ClusterDecision& each : outcome.decision.clusters) left[each.name] -= each.replicas;
  for (const Move& move : outcome.moves) {
    left[move.from] -= move.replicas;
    left[move.to] += move.replicas;
  }
  left.erase("");
  for (const auto& entry : left) CHECK(entry.second == 0);
  ++seen["moved"];
}

std::string Lines(const Scenario& scenario) {
  std::string text;
  for (const BindingOutcome& each : scenario.bindings) text += ToJson(each) + '\n';
  return text;
}

TEST_CASE("After a loss or a change, the checker accepts every step and the fleet", "[whatif]") {
  Seen seen;
  ForEachSeed(250, [&](Random& random) {
    PlainFleet fleet(random);
    const Fixture fixture(DefaultProfile(), fleet.Changes());
    WhatIfOptions options{.lose = {RandomLoss(random, fleet)}};
    std::map<std::string, Request> changed;
    for (const auto& [name, binding] : fleet.bindings) {
      if (!binding.pod || !random.Percent(25)) continue;
      Request& change = changed[name] = binding;
      change.replicas = random.Between(1, 5);
      change.fresh = random.Percent(50);
      options.changes.push_back(change);
    }
    const WhatIfResult result = *WhatIf(fixture.engine(), fixture.GetSnapshot(), options);

    const std::map<std::string, Request> before = fleet.bindings;
    fleet.Lose(result.main.lost_clusters);
    std::map<std::string, int> listed;
    for (const BindingOutcome& outcome : result.main.bindings) {
      const std::string& name = outcome.decision.request.name;
      INFO(ToJson(outcome));
      ++listed[name];
      CHECK(outcome.before == before.at(name).previous);
      Request request = changed.contains(name) ? changed.at(name) : fleet.bindings.at(name);
      request.previous = fleet.bindings.at(name).previous;
      const Checker checker(fleet.members, request);
      if (const auto expected = checker.Outcome(); expected && !outcome.decision.scheduled()) {
        // What fails is listed last, and later moves may have taken room that it saw.
        CHECK_FALSE(expected->starts_with("Scheduled"));
        ++seen["failed"];
      }
      if (outcome.decision.partial) {
        CHECK(checker.PartialFault(outcome.decision, false) == "");
        fleet.CarryOut(outcome.decision);
        ++seen["partial"];
      }
      if (!outcome.decision.scheduled()) continue;
      CHECK(checker.Fault(outcome.decision) == "");
      CheckMoves(outcome, seen);
      const auto survives = [&](const Move& move) {
        return std::ranges::count(request.previous, move.from, &ClusterReplicas::name) > 0;
      };
      seen["left room"] += std::ranges::any_of(outcome.moves, survives) ? 1 : 0;
      fleet.CarryOut(outcome.decision);
    }
    for (const auto& [name, binding] : before) {
      const bool lost_some = std::ranges::any_of(binding.previous, [&](const auto& each) {
        return std::ranges::count(result.main.lost_clusters, each.name) > 0;
      });
      if (lost_some || !changed.contains(name)) CHECK(listed[name] == (lost_some ? 1 : 0));
      CHECK(result.after.FindBinding(binding.workload)->previous.size() ==
            fleet.bindings.at(name).previous.size());
    }
    fleet.CheckUse(MeasureUse(result.after));
  });
  for (const char* kind : {"moved", "failed", "left room", "partial"}) {
    CAPTURE(kind);
    CHECK(seen[kind] >= 30);
  }
}

TEST_CASE("Every step of a rebalance keeps the rules, within the limit", "[whatif]") {
  Seen seen;
  ForEachSeed(250, [&](Random& random) {
    PlainFleet fleet(random);
    const Fixture fixture(DefaultProfile(), fleet.Changes());
    const int limit = random.OneOf({0, 1, 2, 3, 1000});
    const WhatIfResult result =
        *WhatIf(fixture.engine(), fixture.GetSnapshot(), {.rebalance = true, .max_moves = limit});
    int moved = 0;
    for (const BindingOutcome& outcome : result.main.bindings) {
      INFO(ToJson(outcome));
      REQUIRE(outcome.decision.scheduled());
      Request request = fleet.bindings.at(outcome.decision.request.name);
      request.fresh = true;
      // A step of the way stays in its group, even if an earlier one could take all.
      std::erase_if(request.placement.cluster_affinities, [&](const AffinityGroup& group) {
        return group.name != outcome.decision.affinity_name;
      });
      CHECK(Checker(fleet.members, request).Fault(outcome.decision) == "");
      CheckMoves(outcome, seen);
      for (const Move& move : outcome.moves) moved += move.replicas;
      fleet.CarryOut(outcome.decision);
    }
    CHECK(moved <= limit);
    seen["cut short"] += moved > 0 && moved == limit ? 1 : 0;
    fleet.CheckUse(MeasureUse(result.after));
  });
  CHECK(seen["moved"] >= 100);
  CHECK(seen["cut short"] >= 20);
}

TEST_CASE("Losing each is losing one after another, at any thread count", "[whatif]") {
  ForEachSeed(40, [&](Random& random) {
    const PlainFleet fleet(random);
    const Fixture alone(EngineOptions{.threads = 1}, fleet.Changes());
    ChangeBatch reversed = fleet.Changes();
    std::ranges::reverse(reversed);
    const Fixture together(EngineOptions{.threads = 3}, reversed);
    const auto field = random.OneOf({Loss::Field::kCluster, Loss::Field::kZone});
    const WhatIfResult all = *WhatIf(together.engine(), together.GetSnapshot(), {.each = field});
    CHECK(all.main.bindings.empty());
    REQUIRE(all.each.size() >= 2);
    for (const Scenario& scenario : all.each) {
      const WhatIfResult one =
          *WhatIf(alone.engine(), alone.GetSnapshot(), {.lose = {{field, scenario.lost}}});
      CHECK(Lines(scenario) == Lines(one.main));
      CHECK((scenario.use == one.main.use));
      CHECK(scenario.lost_clusters == one.main.lost_clusters);
    }
  });
}

TEST_CASE("A comparison finds fault with Karmada only where the checker does", "[whatif]") {
  Seen seen;
  const Engine karmada = *Engine::Create({.profile = KarmadaProfile()});
  ForEachSeed(400, [&](Random& random) {
    const std::vector<Member> fleet = RandomFleet(random, random.Between(2, 6), 3);
    Request request = RandomRequest(random, fleet, 9, 2);
    request.previous.clear();
    if (request.placement.cluster_affinities.size() > 1)
      request.placement.cluster_affinities.resize(1);
    const Fixture fixture(DefaultProfile(), ChangesOf(fleet));
    const WhatIfResult result = *WhatIf(fixture.engine(), fixture.GetSnapshot(),
                                        {.changes = {request}, .compare_with = karmada});
    if (result.main.bindings.empty() || !result.main.bindings.front().comparison) return;
    const Comparison& comparison = *result.main.bindings.front().comparison;
    INFO(ToJson(result.main.bindings.front()));
    REQUIRE_FALSE(comparison.reasons.empty());
    if (!comparison.decision.scheduled()) return;
    const bool blamed = !comparison.reasons.front().starts_with("Karmada keeps the rules too");
    ++seen[blamed ? "blamed" : "sound"];
    if (blamed) CHECK(Checker(fleet, request).Fault(comparison.decision) != "");
  });
  CHECK(seen["blamed"] >= 50);
}

}  // namespace
}  // namespace placement::testing
