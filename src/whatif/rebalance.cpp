#include "src/whatif/rebalance.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>
#include <queue>
#include <set>

#include "src/engine/cycle.hpp"
#include "src/whatif/faults.hpp"
#include "src/whatif/moves.hpp"

namespace placement::whatif {
namespace {

using Totals = std::vector<ClusterReplicas>;

struct Usefulness {
  enum class Kind : std::uint8_t { kNone, kProportions, kHomecoming, kRepair };
  Kind kind = Kind::kNone;
  std::int32_t priority = 0;
  std::int32_t widest_gap = 0;  // Between what a cluster has and what it should.
  double share = 0;             // Of its replicas that would move.

  auto operator<=>(const Usefulness&) const = default;
};

struct Plan {
  Request fresh;
  Decision decision;
  std::int64_t cost = 0;
  bool broken = false;  // The present placement breaks a rule.
  Usefulness usefulness;
};

std::int64_t CostOf(const Request& binding, const Decision& decision) {
  std::int64_t set_size = 0;
  for (const Component& component : binding.components) set_size += component.replicas;
  std::int64_t cost = 0;
  for (const Move& move : MovesOf(binding.previous, decision))
    cost += move.replicas > 0 ? move.replicas : set_size;
  return cost;
}

// How far a placement is from its first choice: by its group, then by what has overflowed.
std::pair<std::ptrdiff_t, std::int64_t> DistanceFromHome(const FleetView& fleet,
                                                         const Request& binding,
                                                         std::string_view group_name,
                                                         const Totals& totals) {
  const AffinityGroup* group = GroupNamed(binding, group_name);
  if (group == nullptr) return {0, 0};
  const ClusterMatcher home(group->affinity, fleet);
  std::int64_t overflowed = 0;
  for (const ClusterReplicas& each : totals) {
    const std::optional<Slot> slot = fleet.Find(each.name);
    if (!slot || !Matches(home, fleet, *slot)) overflowed += each.replicas;
  }
  return {group - binding.placement.cluster_affinities.data(), overflowed};
}

// Aggregated asks for few clusters, so that another has become roomier is no reason to move.
bool OnlyChangesClusters(const Request& binding, const Decision& decision) {
  const auto is_used = [](const ClusterReplicas& each) { return each.replicas > 0; };
  const auto is_preferred = [&](const ClusterDecision& each) {
    return each.score > 0 && FindTotal(binding.previous, each.name) == nullptr;
  };
  return binding.placement.division == Division::kAggregated && !binding.placement.by_price &&
         std::ssize(decision.clusters) >= std::ranges::count_if(binding.previous, is_used) &&
         std::ranges::none_of(decision.clusters, is_preferred);
}

Usefulness Weigh(const Snapshot& snapshot, const Request& binding, const Plan& plan) {
  if (MovesOf(binding.previous, plan.decision).empty()) return {};
  const FleetView fleet(snapshot);
  const Totals target = TotalsOf(plan.decision);
  const auto nearer = DistanceFromHome(fleet, binding, plan.decision.affinity_name, target) <=>
                      DistanceFromHome(fleet, binding, binding.observed_affinity, binding.previous);
  using Kind = Usefulness::Kind;
  Usefulness usefulness{.kind = plan.broken          ? Kind::kRepair
                                : std::is_lt(nearer) ? Kind::kHomecoming
                                                     : Kind::kProportions,
                        .priority = binding.priority,
                        .share = static_cast<double>(plan.cost) / std::max(binding.replicas, 1)};
  if (usefulness.kind == Kind::kProportions &&
      (std::is_gt(nearer) || OnlyChangesClusters(binding, plan.decision))) {
    return {};
  }
  for (const Totals* side : {&binding.previous, &target}) {
    for (const ClusterReplicas& each : *side) {
      usefulness.widest_gap = std::max(
          usefulness.widest_gap,
          std::abs(ReplicasOn(binding.previous, each.name) - ReplicasOn(target, each.name)));
    }
  }
  return usefulness;
}

// Takes `count` off the gaps, the widest first. REQUIRES: they add up to at least that.
Totals Narrow(Totals gaps, std::int64_t count) {
  const auto above = [&](std::int32_t level) {
    std::int64_t sum = 0;
    for (const ClusterReplicas& each : gaps) sum += std::max(each.replicas - level, 0);
    return sum;
  };
  std::int32_t level = 0;
  for (std::int32_t high = INT32_MAX; level < high;) {
    const std::int32_t middle = std::midpoint(level, high);
    above(middle) > count ? level = middle + 1 : high = middle;
  }
  std::int64_t spare = count - above(level);
  for (ClusterReplicas& each : gaps) {
    const std::int32_t extra = each.replicas >= level && spare > 0 ? 1 : 0;
    spare -= extra;
    each.replicas = std::max(each.replicas - level, 0) + extra;
  }
  return gaps;
}

// The totals after `count` of the moves from `present` to `target`, which have the same sum.
Totals PartOfTheWay(const Totals& present, const Totals& target, std::int64_t count) {
  std::set<std::string_view> names;
  for (const Totals* side : {&present, &target}) {
    for (const ClusterReplicas& each : *side) names.insert(each.name);
  }
  Totals surplus;
  Totals lack;
  for (const std::string_view name : names) {
    const std::int32_t gap = ReplicasOn(target, name) - ReplicasOn(present, name);
    if (gap != 0) (gap < 0 ? surplus : lack).push_back({std::string(name), std::abs(gap)});
  }
  surplus = Narrow(std::move(surplus), count);
  lack = Narrow(std::move(lack), count);
  Totals totals;
  for (const std::string_view name : names) {
    const std::int32_t total =
        ReplicasOn(present, name) - ReplicasOn(surplus, name) + ReplicasOn(lack, name);
    if (total > 0) totals.push_back({std::string(name), total});
  }
  return totals;
}

class Rebalancer {
 public:
  Rebalancer(Replay& replay, std::optional<std::int64_t> max_moves)
      : replay_(replay), start_(replay.Freeze()), budget_(max_moves.value_or(INT64_MAX)) {}

  std::vector<std::string> Run() && {
    FillQueue();
    while (!queue_.empty()) {
      Entry entry = queue_.top();
      queue_.pop();
      Visit(entry);
      replay_.meter().Step();
    }
    std::vector<std::string> notes;
    if (left_over_ > 0)
      notes.push_back(fmt::format("the limit on moves left {} undone", left_over_));
    if (!beyond_repair_.empty()) {
      constexpr std::size_t kMostNamed = 5;
      const std::size_t count = beyond_repair_.size();
      beyond_repair_.resize(std::min(count, kMostNamed));
      notes.push_back(
          fmt::format("no move would mend the placement of {}{}", fmt::join(beyond_repair_, ", "),
                      count > kMostNamed ? fmt::format(" and {} more", count - kMostNamed) : ""));
    }
    return notes;
  }

 private:
  struct Entry {
    Usefulness usefulness;
    std::size_t position = 0;  // In bindings_.
    int times_put_back = 0;

    bool operator<(const Entry& other) const {
      return std::tie(usefulness, other.position) < std::tie(other.usefulness, position);
    }
  };

  [[nodiscard]] Decision Decide(const Snapshot& snapshot, const Request& request) const {
    return RunCycle(replay_.placer().pipeline, snapshot, request, {options_, WorkSplitter(nullptr)})
        .decision;
  }

  [[nodiscard]] Plan PlanFor(const Snapshot& snapshot, const Request& binding) const {
    Plan plan{.fresh = binding};
    plan.fresh.fresh = true;
    plan.decision = Decide(snapshot, plan.fresh);
    plan.cost = CostOf(binding, plan.decision);
    plan.broken = !FaultsOf(replay_.placer().pipeline, snapshot, binding, binding.previous,
                            binding.observed_affinity)
                       .empty();
    plan.usefulness = Weigh(snapshot, binding, plan);
    return plan;
  }

  void FillQueue() {
    const std::set<std::string> moved = replay_.Moved();
    std::ranges::copy_if(
        start_.Bindings(), std::back_inserter(bindings_), [&](const Request* each) {
          return !moved.contains(detail::WorkloadKey(each->binding.value_or(each->workload)));
        });
    replay_.CountAllAsDecided();
    replay_.meter().Expect(bindings_.size());
    std::vector<Usefulness> usefulness(bindings_.size());
    std::vector<std::uint8_t> hopeless(bindings_.size());
    replay_.placer().parallelizer.For(bindings_.size(), [&](std::size_t i) {
      const Plan plan = PlanFor(start_, *bindings_[i]);
      usefulness[i] = plan.usefulness;
      hopeless[i] = plan.broken && !plan.decision.scheduled() ? 1 : 0;
      replay_.meter().Step();
    });
    // The hopeless come last, when others may have left room for them.
    for (std::size_t i = 0; i < bindings_.size(); ++i) {
      if (usefulness[i].kind != Usefulness::Kind::kNone || hopeless[i] != 0)
        queue_.push({usefulness[i], i});
    }
    replay_.meter().Expect(queue_.size());
  }

  // Earlier moves change what is useful, so each plan is made again before it is carried out.
  void Visit(const Entry& entry) {
    constexpr int kMostTimesPutBack = 2;
    const Request& binding = *bindings_[entry.position];
    const Plan plan = PlanFor(replay_.now(), binding);
    if (plan.broken && !plan.decision.scheduled()) {
      const ObjectRef& workload = binding.workload;
      beyond_repair_.push_back(workload.namespace_name.empty()
                                   ? workload.name
                                   : workload.namespace_name + '/' + workload.name);
    }
    if (plan.usefulness.kind == Usefulness::Kind::kNone) return;
    if (budget_ > 0 && entry.times_put_back < kMostTimesPutBack && !queue_.empty() &&
        plan.usefulness < queue_.top().usefulness) {
      queue_.push({plan.usefulness, entry.position, entry.times_put_back + 1});
      return replay_.meter().Expect(1);
    }
    const std::int64_t before = budget_;
    if (plan.cost <= budget_) {
      replay_.Take(binding, plan.fresh, plan.decision, true);
      budget_ -= plan.cost;
      return;
    }
    if (budget_ > 0 && !(plan.broken && RepairOnly(binding))) GoPartOfTheWay(binding, plan);
    left_over_ += plan.cost - (before - budget_);
  }

  bool RepairOnly(const Request& binding) {
    const Decision decision = Decide(replay_.now(), binding);
    const std::int64_t cost = CostOf(binding, decision);
    if (cost == 0 || cost > budget_) return false;
    replay_.Take(binding, binding, decision, false);
    budget_ -= cost;
    return true;
  }

  // Floors that add up to all replicas fix the totals, and the engine still checks every rule.
  void GoPartOfTheWay(const Request& binding, const Plan& plan) {
    constexpr std::int64_t kMostTries = 8;
    const Totals target = TotalsOf(plan.decision);
    const Division division = binding.placement.division;
    if (division == Division::kDuplicated || SumOf(binding.previous) != SumOf(target) ||
        !binding.components.empty() ||
        (division == Division::kAggregated &&
         plan.usefulness.kind == Usefulness::Kind::kProportions)) {
      return;
    }
    for (std::int64_t count = budget_; count > std::max<std::int64_t>(budget_ - kMostTries, 0);
         --count) {
      const Totals totals = PartOfTheWay(binding.previous, target, count);
      Request pinned = plan.fresh;
      if (const AffinityGroup* group = GroupNamed(binding, plan.decision.affinity_name))
        pinned.placement.cluster_affinities = {*group};
      for (const ClusterReplicas& each : totals)
        pinned.placement.replica_limits.push_back({{.cluster_names = {each.name}}, each.replicas});
      const Decision decision = Decide(replay_.now(), pinned);
      if (!std::ranges::is_permutation(TotalsOf(decision), totals)) continue;
      replay_.Take(binding, pinned, decision, false);
      budget_ -= count;
      return;
    }
  }

  Replay& replay_;
  const Snapshot start_;  // Keeps bindings_ alive.
  // Nothing is evicted for the sake of balance.
  const DecideOptions options_{replay_.placer().options.explain, replay_.placer().options.top};
  std::int64_t budget_;
  std::vector<const Request*> bindings_;
  std::priority_queue<Entry> queue_;
  std::int64_t left_over_ = 0;
  std::vector<std::string> beyond_repair_;
};

}  // namespace

std::vector<std::string> Rebalance(Replay& replay, std::optional<std::int64_t> max_moves) {
  return Rebalancer(replay, max_moves).Run();
}

}  // namespace placement::whatif
