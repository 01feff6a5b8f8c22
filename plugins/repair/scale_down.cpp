#include "repair/scale_down.hpp"

#include <algorithm>
#include <array>
#include <map>
#include <numeric>
#include <utility>
#include <vector>

#include "cluster/needs.hpp"
#include "repair/rules.hpp"
#include "repair/search.hpp"

namespace placement::repair {
namespace {

using Allowances = std::map<Slot, Allowance>;

// The bounds that the order of dropping sets. They are empty if no replica is idle.
Allowances IdleFirst(const Cycle& cycle, std::span<Candidate* const> current) {
  std::vector<std::array<std::int64_t, 3>> idle;
  Allowances allowances;
  for (const Candidate* each : current) {
    const IdleReplicas own = cycle.IdleIn(*each);
    idle.push_back(
        {own.pending, each->closed ? each->held - own.pending : 0, each->closed ? 0 : own.unready});
    allowances[each->slot].most = each->held;
  }
  std::int64_t excess = SumHeld(current) - cycle.request().replicas;
  bool any_idle = false;
  for (std::size_t kind = 0; kind < 3; ++kind) {
    std::int64_t count = 0;
    for (const auto& each : idle) count += each[kind];
    any_idle = any_idle || count > 0;
    const bool all_go = count <= excess;
    for (std::size_t i = 0; i < current.size(); ++i) {
      Allowance& own = allowances[current[i]->slot];
      (all_go ? own.most : own.least) = own.most - idle[i][kind];
    }
    if (!all_go) break;
    excess -= count;
  }
  for (auto& [slot, own] : allowances) own.weight = own.most;
  return any_idle ? allowances : Allowances();
}

class Shrinker {
 public:
  Shrinker(const Cycle& cycle, std::span<Candidate> candidates, std::span<Candidate* const> current)
      : cycle_(cycle), candidates_(candidates), idle_first_(IdleFirst(cycle, current)) {}

  [[nodiscard]] bool has_idle() const { return !idle_first_.empty(); }

  // Keeps the order of dropping if `rules` allow it. Otherwise the order only weighs the clusters.
  bool Shrink(const Placement& rules, bool limits_yield, Chosen& chosen) const {
    Solution solution = SolveInPlace(rules, has_idle(), false);
    if (!solution.counts && has_idle() && limits_yield) solution = SolveInPlace(rules, true, true);
    if (!solution.counts) solution = SolveInPlace(rules, false, limits_yield);
    if (solution.counts) Adopt(solution.problem, *solution.counts, 0, candidates_, chosen);
    return solution.counts.has_value();
  }

  [[nodiscard]] bool CanKeep(const Placement& rules) const {
    return SolveInPlace(rules, false, true).counts.has_value();
  }

 private:
  [[nodiscard]] Solution SolveInPlace(const Placement& rules, bool in_order,
                                      bool limits_yield) const {
    const auto allowance = [&](const Candidate& each) -> Allowance {
      const auto found = idle_first_.find(each.slot);
      if (found == idle_first_.end()) return {.most = each.held, .weight = each.held};
      return in_order ? found->second
                      : Allowance{.most = each.held, .weight = found->second.weight};
    };
    std::vector<Problem::Item> full;
    return Solve(SharingProblem(cycle_, candidates_, {rules, allowance, limits_yield}, full));
  }

  const Cycle& cycle_;
  std::span<Candidate> candidates_;
  Allowances idle_first_;
};

// Calls set(value) with the value nearest to `wanted` for which holds() is then true.
// REQUIRES: it is true for `loose`, and whatever is true for a value is so for looser ones.
template <typename Set, typename Holds>
void Tighten(std::int32_t loose, std::int32_t wanted, const Set& set, const Holds& holds) {
  while (loose != wanted) {
    const std::int32_t next = std::midpoint(wanted, loose);
    set(next);
    if (holds()) {
      loose = next;
    } else {
      wanted = next + (loose < next ? -1 : 1);
    }
  }
  set(loose);
}

// Floors rise together, so that they fall short alike, and then one by one.
void TightenFloors(const Placement& asked, Placement& rules, const Shrinker& shrinker) {
  constexpr std::size_t kMostRaisedAlone = 32;
  if (asked.replica_limits.empty()) return;
  const auto holds = [&] { return shrinker.CanKeep(rules); };
  const auto set_all = [&](std::int32_t level) {
    for (std::size_t i = 0; i < rules.replica_limits.size(); ++i)
      rules.replica_limits[i].min = std::min(asked.replica_limits[i].min, level);
  };
  Tighten(0, std::ranges::max(asked.replica_limits, {}, &ReplicaLimit::min).min, set_all, holds);
  for (std::size_t i = 0; i < std::min(rules.replica_limits.size(), kMostRaisedAlone); ++i) {
    std::int32_t& floor = rules.replica_limits[i].min;
    Tighten(
        floor, asked.replica_limits[i].min, [&](std::int32_t value) { floor = value; }, holds);
  }
}

}  // namespace

bool DropIdleFirst(const Cycle& cycle, std::span<Candidate> candidates,
                   std::span<Candidate* const> current, Chosen& chosen) {
  const Shrinker shrinker(cycle, candidates, current);
  return shrinker.has_idle() && shrinker.Shrink(cycle.request().placement, false, chosen);
}

// Starts with no rule at all, and brings each back as far as there is still an answer: the caps
// first, then minGroups, floors and shares.
bool ShrinkUnderLooserRules(const Cycle& cycle, std::span<Candidate> candidates,
                            std::span<Candidate* const> current, Chosen& chosen) {
  const Shrinker shrinker(cycle, candidates, current);
  const Placement& asked = cycle.request().placement;
  Placement rules = asked;
  const auto holds = [&] { return shrinker.CanKeep(rules); };
  for (SpreadConstraint& each : rules.spread_constraints) each = {each.field, each.label};
  for (ReplicaLimit& each : rules.replica_limits) each.min = 0;
  if (!holds()) {
    for (ReplicaLimit& each : rules.replica_limits) each.max.reset();
    if (!holds()) return false;
  }

  const auto for_each_spread = [&](const auto& tighten) {
    for (std::size_t i = 0; i < rules.spread_constraints.size(); ++i)
      tighten(asked.spread_constraints[i], rules.spread_constraints[i]);
  };
  for_each_spread([&](const SpreadConstraint& wanted, SpreadConstraint& own) {
    own.max_groups = wanted.max_groups;
    if (!holds()) own.max_groups = 0;
  });
  for_each_spread([&](const SpreadConstraint& wanted, SpreadConstraint& own) {
    Tighten(
        1, std::max(wanted.min_groups, 1), [&](std::int32_t value) { own.min_groups = value; },
        holds);
  });
  TightenFloors(asked, rules, shrinker);
  for_each_spread([&](const SpreadConstraint& wanted, SpreadConstraint& own) {
    if (wanted.max_percent == 0) return;
    Tighten(
        100, wanted.max_percent, [&](std::int32_t value) { own.max_percent = value; }, holds);
  });
  return shrinker.Shrink(rules, true, chosen);
}

bool HasTooFewForRules(const Cycle& cycle, std::span<const Candidate> candidates) {
  std::vector<Candidate> roomy(candidates.begin(), candidates.end());
  const Placement& rules = cycle.request().placement;
  const auto unlimited = [](const Candidate& /*each*/) { return Allowance{.most = kUnlimited}; };
  std::vector<Problem::Item> full;
  const Problem problem = SharingProblem(cycle, roomy, {rules, unlimited}, full);
  std::int64_t floors = 0;
  for (const Problem::Item& item : problem.items) floors += item.least;
  return floors > problem.total ||
         std::ranges::any_of(rules.spread_constraints, [&](const SpreadConstraint& each) {
           return each.min_groups > problem.total;
         });
}

}  // namespace placement::repair
