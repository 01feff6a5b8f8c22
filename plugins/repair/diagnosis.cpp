#include "repair/diagnosis.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "cluster/needs.hpp"
#include "cluster/shortage.hpp"
#include "cluster/spread_groups.hpp"
#include "repair/bounds.hpp"

namespace placement::repair {
namespace {

using Items = std::span<const Problem::Item>;

std::string Noun(const SpreadConstraint& constraint) {
  const std::string key(SpreadKey(constraint));
  return constraint.field == SpreadField::kLabel ? key + " value" : key;
}

std::string RuleName(const SpreadConstraint& constraint) {
  return fmt::format("spread by {}", SpreadKey(constraint));
}

std::string Spell(const SpreadConstraint& constraint) {
  std::string text = fmt::format("{} (minGroups {}", RuleName(constraint), constraint.min_groups);
  if (constraint.max_groups > 0) text += fmt::format(", maxGroups {}", constraint.max_groups);
  if (constraint.max_percent > 0) text += fmt::format(", maxPercent {}", constraint.max_percent);
  return text + ")";
}

void AddHolders(Items items, std::vector<Holder>& holders) {
  for (const Problem::Item& item : items)
    holders.push_back({item.cluster, item.most, item.capped_by});
}

std::optional<Failure> DiagnoseRoom(const Cycle& cycle, const Problem& problem, Items full) {
  std::int64_t fit = 0;
  std::int64_t floors = 0;
  for (const Problem::Item& item : problem.items) {
    fit += item.most;
    floors += item.least;
  }
  std::vector<Holder> holders;
  if (problem.total == 0 && problem.items.empty()) {
    AddHolders(full, holders);
    const std::int64_t most = std::ranges::max(holders, {}, &Holder::holds).holds;
    return Shortage(cycle, WholeOf(cycle) + " in one cluster",
                    cycle.is_component_set() ? 1 : cycle.request().replicas, most, holders);
  }
  if (fit < problem.total) {
    AddHolders(problem.items, holders);
    AddHolders(full, holders);
    return Shortage(cycle, Count(problem.total, "replica"), problem.total, fit, holders);
  }
  for (const Problem::Item& item : problem.items) {
    if (item.least <= item.most) continue;
    return Shortage(cycle, Count(item.least, "replica") + " in one cluster for replicaLimits",
                    item.least, item.most, {{item.cluster, item.most, item.capped_by}});
  }
  if (floors <= problem.total) return std::nullopt;
  return Failure{.message = fmt::format(
                     "the floors of replicaLimits add up to {}, but there {} only {}", floors,
                     problem.total == 1 ? "is" : "are", Count(problem.total, "replica")),
                 .limited_by = "replicaLimits"};
}

Failure DiagnoseObstacle(const Cycle& cycle, const Problem& problem,
                         const SpreadConstraint& constraint, const Obstacle& obstacle, Items full) {
  Failure failure{.limited_by = RuleName(constraint)};
  if (obstacle.kind == Obstacle::Kind::kTooFewGroups) {
    failure.message = fmt::format("{} needs {}, {} can take {}", RuleName(constraint),
                                  Count(constraint.min_groups, Noun(constraint)),
                                  obstacle.reachable, problem.total > 0 ? "a replica" : "it");
    if (!full.empty()) failure.message += "; too little room in " + NameShortClusters(cycle, full);
    return failure;
  }
  std::vector<Holder> holders;
  AddHolders(problem.items, holders);
  AddHolders(full, holders);
  const std::string replicas = Count(problem.total, "replica");
  // What-if sets this rule itself, so the user knows it by no name.
  if (cycle.request().observed) {
    return Shortage(cycle, replicas + " in at most " + Count(constraint.max_groups, "cluster"),
                    problem.total, obstacle.reachable, holders);
  }
  Failure shortage = Shortage(cycle, replicas + " under " + Spell(constraint), problem.total,
                              obstacle.reachable, holders);
  shortage.limited_by = failure.limited_by;
  return shortage;
}

}  // namespace

std::string WholeOf(const Cycle& cycle) {
  return cycle.is_component_set() ? "a whole set of components"
                                  : Count(cycle.request().replicas, "replica");
}

std::string NameShortClusters(const Cycle& cycle, Items full) {
  constexpr std::size_t kClustersNamed = 3;
  std::vector<Problem::Item> first(std::min(full.size(), kClustersNamed));
  std::ranges::partial_sort_copy(full, first, Ranks, &Problem::Item::cluster,
                                 &Problem::Item::cluster);
  std::string text;
  for (const Problem::Item& item : first) {
    text += fmt::format(
        "{}{} {} ({})", text.empty() ? "" : ", ", cycle.fleet().cluster(item.cluster->slot).name(),
        item.most,
        item.capped_by.empty() ? cycle.LimitOf(*item.cluster).cause : std::string(item.capped_by));
  }
  return full.size() == first.size()
             ? text
             : fmt::format("{} and {} more", text, full.size() - first.size());
}

Failure Diagnose(const Cycle& cycle, const Problem& problem, Items full) {
  if (std::optional<Failure> failure = DiagnoseRoom(cycle, problem, full))
    return *std::move(failure);

  const Placement& placement = cycle.request().placement;
  const SpreadConstraint* by_cluster = FindConstraint(placement, SpreadField::kCluster);
  for (const SpreadConstraint& constraint : placement.spread_constraints) {
    if (problem.total == 0 || constraint.field == SpreadField::kZone ||
        constraint.min_groups <= problem.total)
      continue;
    return {
        .message = fmt::format("{} needs {}, but there {} only {}", RuleName(constraint),
                               Count(constraint.min_groups, Noun(constraint)),
                               problem.total == 1 ? "is" : "are", Count(problem.total, "replica")),
        .limited_by = RuleName(constraint)};
  }
  // Each rule is looked at alone, so that the one that is named is the one at fault.
  Members all(problem.items.size());
  for (std::uint32_t item = 0; item < all.size(); ++item) all[item] = item;
  for (const std::size_t slots : {SIZE_MAX, problem.most_clusters}) {
    const std::optional<Obstacle> obstacle = FindObstacle(problem, Coverage(problem), all, slots);
    if (!obstacle || (slots != SIZE_MAX && obstacle->rule != nullptr)) continue;
    const SpreadConstraint* constraint =
        obstacle->rule != nullptr ? obstacle->rule->given : by_cluster;
    if (constraint != nullptr)
      return DiagnoseObstacle(cycle, problem, *constraint, *obstacle, full);
  }

  std::vector<std::string> rules;
  rules.reserve(placement.spread_constraints.size() + 1);
  for (const SpreadConstraint& constraint : placement.spread_constraints)
    rules.push_back(Spell(constraint));
  if (problem.total > 0 && !placement.replica_limits.empty()) rules.emplace_back("replicaLimits");
  Failure failure{.message = fmt::format("no choice of clusters with room for {} keeps {}",
                                         WholeOf(cycle), fmt::join(rules, " together with ")),
                  .limited_by = "spread constraints"};
  if (!full.empty()) failure.message += "; too little room in " + NameShortClusters(cycle, full);
  return failure;
}

Failure DiagnoseStaying(const Cycle& cycle, const Problem& problem) {
  std::vector<Holder> holders;
  std::int64_t fit = 0;
  for (const Problem::Item& item : problem.items) {
    if (item.cluster->held == 0) continue;
    holders.push_back({item.cluster, item.most, item.capped_by});
    fit += item.most;
  }
  if (fit >= problem.total) {
    return {.message = fmt::format("{} cannot meet the spread constraints and replica limits while "
                                   "the running replicas stay where they are",
                                   Count(problem.total, "replica")),
            .limited_by = "running replicas"};
  }
  Failure failure = Shortage(cycle, Count(problem.total, "replica") + " where it runs",
                             problem.total, fit, holders);
  failure.message += ", and the rules let no other clusters take the rest";
  return failure;
}

Failure OutOfBudget(const Problem& problem) {
  return {
      .reason = FailureReason::kSearchLimit,
      .message = fmt::format(
          "the search over {} clusters ran out of budget, so an answer may still "
          "exist; raise searchBudget, narrow the cluster affinity or loosen a spread constraint",
          problem.items.size()),
      .limited_by = "search budget"};
}

}  // namespace placement::repair
