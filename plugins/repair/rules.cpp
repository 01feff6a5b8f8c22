#include "repair/rules.hpp"

#include <algorithm>

#include <fmt/format.h>
#include <optional>
#include "cluster/cluster_lookup.hpp"
#include "cluster/shortage.hpp"
#include "cluster/spread_groups.hpp"
#include "cluster/webster.hpp"

namespace placement::repair {
namespace {

struct Range {
  std::int64_t least = 0;
  std::int64_t most = kNoCap;
};

std::vector<Candidate*> PointersTo(std::span<Candidate> all) {
  std::vector<Candidate*> pointers(all.size());
  for (std::size_t i = 0; i < all.size(); ++i) pointers[i] = &all[i];
  return pointers;
}

std::vector<Range> ReplicaLimits(const Cycle& cycle, const Placement& rules,
                                 std::span<Candidate* const> clusters) {
  std::vector<Range> ranges(clusters.size());
  const std::vector<ReplicaLimit>& limits = rules.replica_limits;
  if (limits.empty()) return ranges;
  const ClusterLookup lookup(cycle.fleet(), clusters);
  for (const ReplicaLimit& limit : limits) {
    lookup.ForEachMatch(limit.target, [&](std::size_t i) {
      ranges[i].least = std::max<std::int64_t>(ranges[i].least, limit.min);
      if (limit.max) ranges[i].most = std::min<std::int64_t>(ranges[i].most, *limit.max);
    });
  }
  return ranges;
}

// A cluster without a static weight gets nothing, so it is not eligible and no floor applies to it.
// Returns the weights of those that are left, or nothing for the other divisions.
std::vector<std::int64_t> DropWeightless(const Cycle& cycle, std::vector<Candidate*>& clusters) {
  if (cycle.request().placement.division != Division::kStaticWeight) return {};
  std::vector<std::int64_t> weights = StaticWeights(cycle, clusters);
  for (std::size_t i = 0; i < weights.size(); ++i) {
    if (weights[i] == 0) clusters[i] = nullptr;
  }
  std::erase(clusters, nullptr);
  std::erase(weights, 0);
  return weights;
}

std::int64_t GroupCap(const SpreadConstraint& constraint, std::int64_t total) {
  return constraint.max_percent == 0 || total == 0 ? kNoCap
                                                   : (total * constraint.max_percent + 99) / 100;
}

std::size_t MostGroups(const SpreadConstraint& constraint) {
  return constraint.max_groups > 0 ? static_cast<std::size_t>(constraint.max_groups) : SIZE_MAX;
}

// Counts the broken rules and, if asked, says what is wrong with each.
struct Verdict {
  std::vector<std::string>* faults;
  bool holds = true;

  template <typename... Args>
  void Break(fmt::format_string<Args...> text, Args&&... args) {
    holds = false;
    if (faults != nullptr) faults->push_back(fmt::format(text, std::forward<Args>(args)...));
  }
};

void CheckSpread(const SpreadConstraint& constraint, const FleetView& fleet,
                 std::span<Candidate* const> used, std::int32_t Candidate::*count,
                 std::int64_t total, Verdict& verdict) {
  std::optional<SpreadGroups> groups;
  std::vector<std::int64_t> loads;
  if (constraint.field == SpreadField::kCluster) {
    loads.reserve(used.size());
    for (const Candidate* each : used) loads.push_back(each->*count);
  } else {
    loads.resize(groups.emplace(constraint, fleet, used).count());
    for (std::size_t i = 0; i < used.size(); ++i) {
      for (const std::uint32_t group : groups->Of(i)) loads[group] += used[i]->*count;
    }
  }
  const std::string_view key = SpreadKey(constraint);
  if (std::ssize(loads) < constraint.min_groups)
    verdict.Break("its spread by {} is {}, below minGroups {}", key, loads.size(),
                  constraint.min_groups);
  if (loads.size() > MostGroups(constraint))
    verdict.Break("its spread by {} is {}, above maxGroups {}", key, loads.size(),
                  constraint.max_groups);
  const std::int64_t most = GroupCap(constraint, total);
  for (std::size_t i = 0; i < loads.size(); ++i) {
    if (loads[i] <= most) continue;
    verdict.Break("it puts {} in {} {}, where maxPercent {} allows {}", Count(loads[i], "replica"),
                  key, groups ? groups->name(i) : fleet.cluster(used[i]->slot).name(),
                  constraint.max_percent, most);
  }
}

// REQUIRES: the items are in their final order.
void AddSpread(const Cycle& cycle, const Placement& rules, Problem& problem) {
  std::vector<Candidate*> clusters;
  clusters.reserve(problem.items.size());
  for (const Problem::Item& item : problem.items) clusters.push_back(item.cluster);
  std::vector<SpreadGroups> groups;
  int capped_rules = 0;
  for (const SpreadConstraint& constraint : rules.spread_constraints) {
    const auto least = static_cast<std::size_t>(constraint.min_groups);
    if (constraint.field == SpreadField::kCluster) {
      problem.least_clusters = std::max<std::size_t>(least, 1);
      problem.most_clusters = MostGroups(constraint);
      continue;
    }
    const SpreadGroups& own = groups.emplace_back(constraint, cycle.fleet(), clusters);
    const auto first = static_cast<std::uint32_t>(problem.caps.size());
    const auto end = static_cast<std::uint32_t>(first + own.count());
    const std::int64_t cap = GroupCap(constraint, problem.total);
    problem.rule_of.resize(end, static_cast<std::uint32_t>(problem.rules.size()));
    problem.caps.resize(end, cap);
    problem.rules.push_back(
        {&constraint, least, MostGroups(constraint), first, end, own.overlapping()});
    if (cap < problem.total && (++capped_rules > 1 || own.overlapping())) problem.tangled = true;
  }
  std::vector<std::size_t> starts = {0};
  for (std::size_t i = 0; i < clusters.size(); ++i) {
    for (std::size_t rule = 0; rule < groups.size(); ++rule) {
      for (const std::uint32_t group : groups[rule].Of(i))
        problem.memberships.push_back(problem.rules[rule].first_group + group);
    }
    starts.push_back(problem.memberships.size());
  }
  for (std::size_t i = 0; i < clusters.size(); ++i) {
    problem.items[i].groups =
        std::span(problem.memberships).subspan(starts[i], starts[i + 1] - starts[i]);
  }
}

void SortByPreference(const Placement& placement, std::vector<Problem::Item>& items) {
  const Division division = placement.division;
  std::ranges::sort(items, [&](const Problem::Item& a, const Problem::Item& b) {
    if (division == Division::kStaticWeight && a.weight != b.weight) return a.weight > b.weight;
    if (placement.by_price && a.cluster->tier == b.cluster->tier &&
        a.cluster->preference != b.cluster->preference) {
      return a.cluster->preference > b.cluster->preference;
    }
    // A rule or a trial may have capped a roomy cluster, and few clusters means those that hold
    // most.
    if (division == Division::kAggregated && a.cluster->tier == b.cluster->tier &&
        a.cluster->score == b.cluster->score && a.most != b.most) {
      return a.most > b.most;
    }
    return RanksBefore(*a.cluster, *b.cluster);
  });
}

}  // namespace

bool KeepsRules(const Cycle& cycle, std::span<Candidate> all, std::span<Candidate* const> used,
                std::int32_t Candidate::*count, std::int64_t total,
                std::vector<std::string>* faults) {
  const Placement& placement = cycle.request().placement;
  Verdict verdict{faults};
  for (const SpreadConstraint& constraint : placement.spread_constraints)
    CheckSpread(constraint, cycle.fleet(), used, count, total, verdict);
  if (total == 0 || placement.replica_limits.empty()) return verdict.holds;

  std::vector<Candidate*> eligible = PointersTo(all);
  DropWeightless(cycle, eligible);
  // Slots depend on the order of loading, which messages must not.
  const auto name = [&](const Candidate* each) -> const std::string& {
    return cycle.fleet().cluster(each->slot).name();
  };
  if (faults != nullptr) std::ranges::sort(eligible, {}, name);
  const std::vector<Range> ranges = ReplicaLimits(cycle, placement, eligible);
  for (std::size_t i = 0; i < eligible.size(); ++i) {
    const std::int32_t own = eligible[i]->*count;
    if (own < ranges[i].least)
      verdict.Break("it puts {} on {}, below the floor of {}", Count(own, "replica"),
                    name(eligible[i]), ranges[i].least);
    if (own > ranges[i].most)
      verdict.Break("it puts {} on {}, above the cap of {}", Count(own, "replica"),
                    name(eligible[i]), ranges[i].most);
  }
  return verdict.holds;
}

bool HoldsWhole(const Cycle& cycle, const Candidate& cluster) {
  return std::int64_t{cluster.held} + cluster.cap >=
         (cycle.is_component_set() ? 1 : cycle.request().replicas);
}

Problem SharingProblem(const Cycle& cycle, std::span<Candidate> all, const Sharing& sharing,
                       std::vector<Problem::Item>& full) {
  const Placement& placement = sharing.rules;
  Problem problem;
  problem.deadline = &cycle.deadline();
  problem.budget = cycle.search_budget();
  problem.total = cycle.request().replicas;
  problem.fewest = placement.division == Division::kAggregated;
  problem.by_price = placement.by_price;
  problem.reverses_ties = cycle.reverses_ties();
  problem.favors_running = FavorsRunning(cycle);

  std::int64_t share = kNoCap;
  for (const SpreadConstraint& constraint : placement.spread_constraints) {
    if (constraint.field == SpreadField::kCluster) share = GroupCap(constraint, problem.total);
  }
  std::vector<Candidate*> eligible = PointersTo(all);
  std::vector<std::int64_t> weights = DropWeightless(cycle, eligible);
  // A cluster that scores nothing has next to no weight, so it gets what the others cannot hold.
  constexpr std::int64_t kWeightOfPoint = 1 << 16;
  for (std::size_t i = 0; placement.by_score && i < eligible.size(); ++i)
    weights.push_back(std::max<std::int64_t>(eligible[i]->preference * kWeightOfPoint, 1));
  const std::vector<Range> ranges = ReplicaLimits(cycle, placement, eligible);
  problem.items.reserve(eligible.size());
  for (std::size_t i = 0; i < eligible.size(); ++i) {
    const Allowance allowed = sharing.allowance(*eligible[i]);
    Problem::Item item{.cluster = eligible[i],
                       .least = std::max(ranges[i].least, allowed.least),
                       .most = allowed.most,
                       .kept = weights.empty() ? allowed.kept : 0,
                       .weight = weights.empty() ? allowed.weight : weights[i]};
    for (const auto& [cap, rule] :
         {std::pair(ranges[i].most, "replicaLimits"), std::pair(share, "maxPercent")}) {
      if (cap >= item.most) continue;
      item.most = cap;
      item.capped_by = rule;
    }
    if (sharing.limits_yield) {
      item.most = std::max(item.most, allowed.least);
      item.least = std::min(item.least, item.most);
    }
    (item.most > 0 || item.least > 0 ? problem.items : full).push_back(item);
  }
  SortByPreference(placement, problem.items);
  AddSpread(cycle, placement, problem);
  return problem;
}

Problem ChoosingProblem(const Cycle& cycle, std::span<Candidate* const> preferred,
                        const std::function<bool(const Candidate&)>& must_stay) {
  const Placement& placement = cycle.request().placement;
  Problem problem;
  problem.deadline = &cycle.deadline();
  problem.budget = cycle.search_budget();
  problem.fewest = placement.division == Division::kAggregated && cycle.is_component_set();
  for (Candidate* cluster : preferred)
    problem.items.push_back({.cluster = cluster, .least = must_stay(*cluster) ? 1 : 0, .most = 1});
  AddSpread(cycle, placement, problem);
  return problem;
}

void Adopt(const Problem& problem, const std::vector<std::int64_t>& counts, std::int32_t whole,
           std::span<Candidate> candidates, Chosen& chosen) {
  for (Candidate& each : candidates) each.replicas = 0;
  chosen = {};
  for (std::size_t i = 0; i < counts.size(); ++i) {
    if (counts[i] == 0) continue;
    Candidate* cluster = chosen.clusters.emplace_back(problem.items[i].cluster);
    cluster->replicas = problem.total > 0 ? static_cast<std::int32_t>(counts[i]) : whole;
  }
}

}  // namespace placement::repair
