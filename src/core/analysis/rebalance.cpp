#include "src/core/analysis/rebalance.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <queue>
#include <set>

#include "src/core/analysis/moves.hpp"
#include "src/core/engine/cycle.hpp"
#include "src/core/engine/evaluation.hpp"
#include "src/core/engine/judge.hpp"
#include "src/core/model/text.hpp"

namespace placement::whatif {
namespace {

constexpr std::int64_t kMostTries = 8;  // Of counts, for a step that goes part of the way.

struct Usefulness {
  enum class Kind : std::uint8_t { kNone, kProportions, kHomecoming, kRepair };
  Kind kind = Kind::kNone;
  std::int32_t priority = 0;
  std::int32_t widest_gap = 0;  // Between what a cluster has and what it should.
  double share = 0;             // Of its replicas that would move.

  auto operator<=>(const Usefulness&) const = default;
};

struct Step {
  Request asked;
  Decision decision;
  std::int64_t cost = 0;
};

// The whole way, which a fresh decision gives.
struct Plan : Step {
  bool broken = false;  // The present placement breaks a rule.
  Usefulness usefulness;
};

std::int64_t CostOf(const Request& binding, const Decision& decision) {
  if (!decision.scheduled()) return 0;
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
  if (!plan.decision.scheduled() || MovesOf(binding.previous, plan.decision).empty()) return {};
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

class Rebalancer {
 public:
  Rebalancer(Replay& replay, std::optional<std::int64_t> max_moves)
      : replay_(replay), start_(replay.Freeze()), budget_(max_moves.value_or(INT64_MAX)) {}

  std::vector<std::string> Run(std::span<const Request* const> all) && {
    FillQueue(all);
    while (!queue_.empty()) {
      const Entry entry = queue_.top();
      queue_.pop();
      reserved_ -= entry.reserved;
      Visit(entry);
      replay_.meter().Step();
    }
    std::vector<std::string> notes;
    if (left_over_ > 0)
      notes.push_back(fmt::format("the limit on moves leaves {} of the moves undone", left_over_));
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
    std::size_t position = 0;   // In bindings_.
    std::int64_t reserved = 0;  // What its cheapest repair took at the start.
    int times_put_back = 0;

    bool operator<(const Entry& other) const {
      return std::tie(usefulness, other.position) < std::tie(other.usefulness, position);
    }
  };

  [[nodiscard]] Step StepFor(const Snapshot& snapshot, const Request& binding,
                             Request asked) const {
    Decision decision =
        RunCycle(replay_.placer().pipeline, snapshot, asked, {options_, nullptr}).decision;
    const std::int64_t cost = CostOf(binding, decision);
    return {std::move(asked), std::move(decision), cost};
  }

  [[nodiscard]] Plan PlanFor(const Snapshot& snapshot, const Request& binding) const {
    Request fresh = binding;
    fresh.fresh = true;
    Plan plan{StepFor(snapshot, binding, std::move(fresh))};
    plan.broken = !FaultsOf(replay_.placer().pipeline, snapshot, plan.asked, binding.previous,
                            binding.observed_affinity)
                       .empty();
    plan.usefulness = Weigh(snapshot, binding, plan);
    return plan;
  }

  // Floors that add up to all replicas fix the totals, and the engine still checks every rule.
  [[nodiscard]] std::optional<Step> PartOf(const Plan& plan, std::int64_t count,
                                           const Snapshot& snapshot, const Request& binding) const {
    const Totals target = TotalsOf(plan.decision);
    const Division division = binding.placement.division;
    if (count < 1 || count >= plan.cost || !binding.components.empty() ||
        SumOf(binding.previous) != SumOf(target) || division == Division::kDuplicated ||
        (division == Division::kAggregated &&
         plan.usefulness.kind == Usefulness::Kind::kProportions)) {
      return std::nullopt;
    }
    const Totals totals = PartOfTheWay(binding.previous, target, count);
    Request pinned = plan.asked;
    if (const AffinityGroup* group = GroupNamed(binding, plan.decision.affinity_name))
      pinned.placement.cluster_affinities = {*group};
    for (const ClusterReplicas& each : totals)
      pinned.placement.replica_limits.push_back({{.cluster_names = {each.name}}, each.replicas});
    Step step = StepFor(snapshot, binding, std::move(pinned));
    if (!step.decision.scheduled() || !std::ranges::is_permutation(TotalsOf(step.decision), totals))
      return std::nullopt;
    return step;
  }

  // REQUIRES: the plan is for a broken placement, and has an answer.
  [[nodiscard]] Step CheapestRepair(const Plan& plan, const Snapshot& snapshot,
                                    const Request& binding) const {
    Step best = StepFor(snapshot, binding, binding);
    if (best.cost == 0 || best.cost > plan.cost) best = static_cast<const Step&>(plan);
    for (std::int64_t count = 1; count < best.cost && count <= kMostTries; ++count) {
      if (std::optional<Step> part = PartOf(plan, count, snapshot, binding))
        return *std::move(part);
    }
    return best;
  }

  void FillQueue(std::span<const Request* const> all) {
    const std::set<std::string> moved = replay_.Moved();
    std::ranges::copy_if(all, std::back_inserter(bindings_), [&](const Request* each) {
      return !IsAtRest(replay_.placer().pipeline, *each) && !each->suspended &&
             !moved.contains(detail::WorkloadKey(each->binding.value_or(each->workload)));
    });
    replay_.SetDecided(all.size());
    replay_.meter().Expect(bindings_.size());
    std::vector<std::optional<Entry>> entries(bindings_.size());
    replay_.placer().parallelizer.For(bindings_.size(), [&](std::size_t i) {
      const Plan plan = PlanFor(start_, *bindings_[i]);
      // What cannot be repaired comes last, when others may have left room for it.
      if (plan.broken || plan.usefulness.kind != Usefulness::Kind::kNone)
        entries[i] = {plan.usefulness, i};
      if (budget_ < INT64_MAX && plan.usefulness.kind == Usefulness::Kind::kRepair)
        entries[i]->reserved = CheapestRepair(plan, start_, *bindings_[i]).cost;
      replay_.meter().Step();
    });
    for (const std::optional<Entry>& entry : entries) {
      if (entry) Push(*entry);
    }
  }

  void Push(const Entry& entry) {
    queue_.push(entry);
    reserved_ += entry.reserved;
    replay_.meter().Expect(1);
  }

  // Earlier moves change what is useful, so each plan is made again before it is carried out.
  void Visit(const Entry& entry) {
    constexpr int kMostTimesPutBack = 2;
    const Request& binding = *bindings_[entry.position];
    const Plan plan = PlanFor(replay_.now(), binding);
    if (plan.broken && !plan.decision.scheduled())
      beyond_repair_.push_back(FullName(binding.workload));
    if (plan.usefulness.kind == Usefulness::Kind::kNone) return;
    if (budget_ > 0 && entry.times_put_back < kMostTimesPutBack && !queue_.empty() &&
        plan.usefulness < queue_.top().usefulness) {
      return Push({plan.usefulness, entry.position, entry.reserved, entry.times_put_back + 1});
    }
    const std::optional<Step> step = Afford(plan, binding);
    const std::int64_t spent = step ? step->cost : 0;
    if (step) replay_.Take(binding, step->asked, step->decision, spent == plan.cost);
    budget_ -= spent;
    left_over_ += plan.cost - spent;
  }

  // As much of the plan as leaves enough for the repairs to come. A repair need not wait for those.
  [[nodiscard]] std::optional<Step> Afford(const Plan& plan, const Request& binding) const {
    const std::int64_t spare = std::max<std::int64_t>(budget_ - reserved_, 0);
    if (plan.cost <= spare) return static_cast<const Step&>(plan);
    for (std::int64_t count = spare; count > spare - kMostTries; --count) {
      if (std::optional<Step> part = PartOf(plan, count, replay_.now(), binding)) return part;
    }
    if (!plan.broken || budget_ == 0) return std::nullopt;
    Step repair = CheapestRepair(plan, replay_.now(), binding);
    return repair.cost <= budget_ ? std::optional(std::move(repair)) : std::nullopt;
  }

  Replay& replay_;
  const Snapshot start_;  // Keeps bindings_ alive.
  // Nothing is evicted for the sake of balance.
  const DecideOptions options_{.explain = replay_.placer().options.explain,
                               .top = replay_.placer().options.top,
                               .deadline = replay_.placer().options.deadline,
                               .strict = replay_.placer().options.strict};
  std::int64_t budget_;
  std::vector<const Request*> bindings_;
  std::priority_queue<Entry> queue_;
  std::int64_t reserved_ = 0;  // Of the budget, by the entries in the queue.
  std::int64_t left_over_ = 0;
  std::vector<std::string> beyond_repair_;
};

}  // namespace

std::vector<std::string> Rebalance(Replay& replay, std::span<const Request* const> bindings,
                                   std::optional<std::int64_t> max_moves) {
  return Rebalancer(replay, max_moves).Run(bindings);
}

}  // namespace placement::whatif
