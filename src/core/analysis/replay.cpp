#include "src/core/analysis/replay.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "cache/alter.hpp"
#include "cache/room/pending_pods.hpp"
#include "src/core/analysis/comparison.hpp"
#include "src/core/analysis/moves.hpp"
#include "src/core/analysis/outcomes.hpp"
#include "src/core/analysis/use.hpp"
#include "src/core/engine/cycle.hpp"
#include "src/core/engine/evaluation.hpp"
#include "src/core/engine/fixes/fixes.hpp"
#include "src/core/engine/judge.hpp"
#include "src/core/engine/partial.hpp"
#include "src/core/engine/report.hpp"
#include "src/core/model/template_change.hpp"

namespace placement::whatif {
namespace {

using detail::Access;
using detail::FleetData;

void Store(FleetData& fleet, Request binding) {
  const ObjectRef workload = binding.workload;
  if (!fleet.promised.empty()) fleet.promised.Set(workload, {});
  fleet.bindings.Set(workload, Cow(std::move(binding)));
}

// A manifest can tell the pods of its binding.
Request WithSelectorOf(const Request& request, Request running) {
  if (!running.selector) running.selector = request.selector;
  return running;
}

// Removes up to `count` of the workload's pending pods, and returns how many that was.
std::int32_t RemovePendingPods(FleetData& fleet, Slot cluster, const Request& workload,
                               const Replica& replica, std::int32_t count) {
  if (fleet.clusters[cluster].pending.empty()) return 0;
  auto pods = detail::PodOwner(fleet, workload, replica).PendingPods(fleet.clusters[cluster]);
  pods.resize(std::min(pods.size(), static_cast<std::size_t>(count)));
  for (const Cow<detail::PendingPod>& pod : pods)
    detail::RemovePending(fleet, cluster, replica.pod_class->namespace_name.text(),
                          pod->resident->name);
  return static_cast<std::int32_t>(pods.size());
}

// A workload without a binding goes to the clusters that run it. If none of those can take more,
// what is missing goes to one other cluster, unless the workload `stays`.
void ChooseClusters(Request& request, bool stays) {
  request.placement = {};
  request.only_in.clear();
  const auto is_open = [&](const ClusterReplicas& each) {
    return !request.closed.contains(each.name);
  };
  if (stays || std::ranges::any_of(request.previous, is_open)) {
    for (const ClusterReplicas& each : request.previous) request.only_in.push_back(each.name);
    return;
  }
  const auto in_use = std::ranges::count_if(
      request.previous, [](const ClusterReplicas& each) { return each.replicas > 0; });
  request.placement.division = Division::kAggregated;
  request.placement.spread_constraints = {{.max_groups = static_cast<std::int32_t>(in_use) + 1}};
}

DecideOptions WithPartial(DecideOptions options) {
  options.reserve_partial = true;
  return options;
}

}  // namespace

void Meter::Step() {
  if (deadline_.passed()) throw Stopped();
  if (!report_) return;
  const std::scoped_lock lock(mutex_);
  stopped_ = stopped_ || !report_(++done_, total_);
  if (stopped_) throw Stopped();
}

Replay::Replay(Shared& shared, const Snapshot& base, const Parallelizer& parallelizer,
               bool keeps_bindings)
    : shared_(shared),
      base_(base),
      fork_(base),
      placer_{shared.pipeline, parallelizer, WithPartial(shared.options.decide)},
      keeps_bindings_(keeps_bindings) {}

bool Replay::Keeps(const Request& binding) const {
  return keeps_bindings_ || !binding.affinity_group.empty() || !binding.anti_affinity_group.empty();
}

const Evacuation* Replay::EvacuationOf(const Request& request) const {
  if (aftermath_.evacuations.empty()) return nullptr;
  const auto found = aftermath_.evacuations.find(detail::WorkloadKey(request.workload));
  return found != aftermath_.evacuations.end() ? &found->second : nullptr;
}

bool Replay::IsOnLostCluster(const Request& request) const {
  return std::ranges::any_of(request.previous, [&](const ClusterReplicas& cluster) {
    return std::ranges::binary_search(lost_, cluster.name);
  });
}

bool Replay::IsLocal(const Request& request) const {
  return request.observed && request.placed_as == nullptr &&
         whatif::IsLocal(request.workload.namespace_name, shared_.options);
}

// A set or a group cannot do without any of its pods, so it must leave a cluster that lacks one.
void Replay::ForgetLost(Request& request, bool sets_leave) const {
  const Evacuation* evacuation = EvacuationOf(request);
  const bool is_whole = IsComponentSet(request) || request.groups;
  const bool is_local = IsLocal(request);
  Totals surviving;
  for (ClusterReplicas& each : request.previous) {
    if (std::ranges::binary_search(lost_, each.name)) {
      if (is_local) request.replicas -= each.replicas;
      continue;
    }
    const std::int32_t missing =
        evacuation != nullptr ? ReplicasOn(evacuation->missing, each.name) : 0;
    if (is_whole && missing > 0 && sets_leave) continue;
    if (!is_whole) each.replicas = std::max(each.replicas - missing, 0);
    surviving.push_back(std::move(each));
  }
  request.previous = std::move(surviving);
}

std::vector<const Request*> Replay::Lose(const Damage& damage,
                                         std::vector<const Request*> affected) {
  lost_ = damage.clusters;
  aftermath_ = Inflict(damage, placer_, shared_.pods.workloads(), shared_.options, fork_);
  for (const auto& entry : aftermath_.evacuations) {
    const Request* binding = base_.FindBinding(entry.second.workload);
    if (!IsOnLostCluster(*binding)) affected.push_back(binding);
  }
  // All leave at once, so that no workload is kept waiting for its group in a lost cluster.
  for (const Request* each : affected) {
    const Evacuation* evacuation = EvacuationOf(*each);
    const bool lacks_pods = evacuation != nullptr && !evacuation->missing.empty();
    if (!lacks_pods && !(Keeps(*each) && IsOnLostCluster(*each))) continue;
    Request binding = *each;
    ForgetLost(binding, /*sets_leave=*/false);
    Store(Access::Data(fork_), std::move(binding));
  }
  return affected;
}

bool Replay::SettleInPlace(const Request& binding) {
  const Evacuation* evacuation = EvacuationOf(binding);
  const bool stays = IsLocal(binding) || binding.suspended;
  if (evacuation == nullptr) return IsLocal(binding) && IsOnLostCluster(binding);
  // Each cluster of a duplicated workload has its own count, which no other can make up for.
  const bool is_duplicated = !IsDivided(binding) && !IsComponentSet(binding) && !binding.groups;
  if (!IsLocal(binding) &&
      (IsOnLostCluster(binding) || !(stays || is_duplicated || evacuation->missing.empty())))
    return false;

  Request request = binding;
  ForgetLost(request, /*sets_leave=*/false);
  Decision decision = DecideInPlace(request, now(), *evacuation);
  BindingOutcome& outcome = outcomes_.emplace_back(OutcomeOf(request, std::move(decision)));
  ++decided_;
  if (outcome.decision.failure) to_fix_.emplace_back(outcomes_.size() - 1, std::move(request));
  return true;
}

// Starts the request from what survives of its binding.
void Replay::Prepare(Request& request) const {
  if (const Request* running = base_.FindBinding(request.workload)) {
    request.previous = running->previous;
    if (!request.binding) request.binding = running->binding;
  }
  const Totals before = request.previous;
  ForgetLost(request, /*sets_leave=*/true);
  // As in Karmada's failover, this tells a workload that has lost everything from a new one.
  if (request.previous.empty() && !before.empty())
    request.evicting_from.push_back(before.front().name);
  if (const Evacuation* evacuation = EvacuationOf(request)) request.closed = evacuation->limits;
  if (request.observed) ChooseClusters(request, IsLocal(request));
}

void Replay::DecideAll(std::span<const Request* const> bindings, std::span<const Request> changes) {
  std::set<std::string> changed;
  for (const Request& change : changes) changed.insert(detail::WorkloadKey(change.workload));
  // What runs already goes before what is new, among equal priorities.
  std::vector<Request> requests;
  for (const Request* each : bindings) {
    if (!changed.empty() && changed.contains(detail::WorkloadKey(each->workload))) continue;
    if (!SettleInPlace(*each)) requests.push_back(*each);
  }
  requests.insert(requests.end(), changes.begin(), changes.end());
  std::erase_if(requests, [&](const Request& each) { return IsAtRest(placer_.pipeline, each); });
  for (std::size_t i = requests.size(); i < bindings.size() + changes.size(); ++i) meter().Step();
  for (Request& request : requests) Prepare(request);
  decided_ += requests.size();

  const std::vector<Unit> units = UnitsOf(requests);
  std::vector<Decision> decisions(requests.size());
  std::vector<Turn> failed;
  const auto take_turn = [&](const Unit& unit) {
    Turn turn = TakeTurn(requests, unit, decisions);
    if (std::ranges::none_of(turn.outcomes, &Decision::scheduled, &BindingOutcome::decision)) {
      failed.push_back(std::move(turn));
    } else {
      std::ranges::move(turn.outcomes, std::back_inserter(outcomes_));
    }
    for (std::size_t i = 0; i < unit.members.size(); ++i) meter().Step();
  };
  std::ranges::for_each(units, take_turn);
  // Only a turn that succeeds leaves room, and that one is over, so this ends.
  const auto is_due = [&](const Turn& turn) { return turn.vacated != vacated_; };
  while (std::ranges::any_of(failed, is_due)) {
    for (Turn& turn : std::exchange(failed, {})) {
      if (is_due(turn)) {
        meter().Expect(turn.outcomes.size());
        take_turn(*turn.unit);
      } else {
        failed.push_back(std::move(turn));
      }
    }
  }
  for (Turn& turn : failed) {
    // A partial placement has its room already, but becomes the binding's only after its last try.
    if (turn.unit->members.size() == 1) {
      Request& request = requests[turn.unit->members.front()];
      Settle(request, turn.outcomes.front().decision);
      to_fix_.emplace_back(outcomes_.size(), std::move(request));
    }
    std::ranges::move(turn.outcomes, std::back_inserter(outcomes_));
  }
}

void Replay::AddFixes(std::size_t most) {
  to_fix_.resize(std::min(to_fix_.size(), most));
  for (auto& [position, request] : to_fix_) {
    // A fix may make room where the lost pods found none.
    request.closed.clear();
    if (request.observed && !request.previous.empty()) ChooseClusters(request, true);
    placement::AddFixes(placer_, now(), request, outcomes_[position].decision);
  }
  to_fix_.clear();
}

Replay::Turn Replay::TakeTurn(std::span<const Request> requests, const Unit& unit,
                              std::span<Decision> decisions) {
  const Snapshot before = shared_.options.compare_with ? Freeze() : base_;
  placer_.Place(fork_, requests, unit, false, decisions);
  for (const std::size_t i : unit.members) {
    if (decisions[i].scheduled()) Settle(requests[i], decisions[i]);
  }
  Turn turn{.unit = &unit, .vacated = vacated_};
  for (const std::size_t i : unit.members) {
    BindingOutcome& outcome =
        turn.outcomes.emplace_back(OutcomeOf(requests[i], std::move(decisions[i])));
    outcome.comparison = CompareOn(before, requests[i], outcome.decision);
  }
  return turn;
}

// Frees what a placed workload leaves, and brings its binding up to date.
void Replay::Settle(const Request& request, Decision& decision) {
  if (!decision.takes_room()) return;
  FleetData& fleet = Access::Data(fork_);
  Totals totals = TotalsOf(decision);
  const Cow<Request> stored = fleet.bindings.Find(request.workload);
  const Request& running = stored ? *stored : request;
  // The engine has freed the old pods of a changed template, so others may now fit.
  if (const Request* original = base_.FindBinding(request.workload);
      original != nullptr && decision.scheduled() && TemplateChanged(*original, request)) {
    ++vacated_;
  }
  const bool leaves = std::ranges::any_of(running.previous, [&](const ClusterReplicas& each) {
    const ClusterReplicas* kept = FindTotal(totals, each.name);
    return (kept == nullptr || kept->replicas < each.replicas) && fleet.clusters.Find(each.name);
  });
  if (leaves && running.IsWorkload())
    Vacate(WithSelectorOf(request, running), totals, decision.warnings);
  if (!Keeps(request)) return;
  Request binding = request;
  binding.previous = std::move(totals);
  binding.placed_as = nullptr;
  std::erase_if(binding.evicting_from,
                [&](const std::string& name) { return std::ranges::binary_search(lost_, name); });
  if (!decision.affinity_name.empty()) binding.observed_affinity = decision.affinity_name;
  binding.fresh = false;
  binding.closed.clear();
  Store(fleet, std::move(binding));
}

// Replicas that are only held go first, then the pending ones, and then those on the nodes.
void Replay::Vacate(const Request& running, std::span<const ClusterReplicas> kept,
                    std::vector<std::string>& warnings) {
  FleetData& fleet = Access::Data(fork_);
  const Totals held = detail::ReservedTotals(fleet, running.workload);
  detail::TrimRoom(fleet, running.workload, kept);
  const Totals still_held = detail::ReservedTotals(fleet, running.workload);
  const PodSets pods(running, Access::View(fleet), shared_.pipeline);
  const bool is_set = IsComponentSet(running);
  for (const ClusterReplicas& was : running.previous) {
    const std::optional<Slot> slot = fleet.clusters.Find(was.name);
    const std::int32_t leaving = is_set ? (FindTotal(kept, was.name) == nullptr ? 1 : 0)
                                        : was.replicas - ReplicasOn(kept, was.name);
    if (!slot || leaving <= 0) continue;
    ++vacated_;
    detail::Unseat(fleet, *slot);
    const std::int32_t shown =
        leaving - ReplicasOn(held, was.name) + ReplicasOn(still_held, was.name);
    if (shown <= 0) continue;
    std::int64_t missing = 0;
    for (const Replica& replica : pods.In(*slot)) {
      std::int32_t count = shown * replica.count;
      detail::GiveBack(fleet, *slot, replica, count);
      count -= RemovePendingPods(fleet, *slot, running, replica, count);
      if (fleet.clusters[*slot].node_count() == 0) continue;
      for (const auto& [node, pod] : shared_.pods.Find(fleet, *slot, running, replica)) {
        if (count == 0) break;
        fleet.clusters.Write(*slot).RemoveResident(node, pod, *fleet.symbols);
        --count;
      }
      missing += count;
    }
    if (missing > 0) {
      warnings.push_back(
          fmt::format("{} of the pods that leave {} could not be found on its nodes, so no room is "
                      "freed for them",
                      missing, was.name));
    }
  }
}

void Replay::Take(const Request& binding, const Request& asked, const Decision& decision,
                  bool whole) {
  std::optional<Comparison> comparison = whole ? CompareOn(now(), asked, decision) : std::nullopt;
  Decision taken = placer_.Place(fork_, asked, &decision);
  Settle(binding, taken);
  outcomes_.push_back(OutcomeOf(binding, std::move(taken)));
  outcomes_.back().comparison = std::move(comparison);
}

BindingOutcome Replay::OutcomeOf(const Request& request, Decision decision) const {
  const Request* original = base_.FindBinding(request.workload);
  Totals before = original != nullptr ? original->previous : request.previous;
  if (IsLocal(request)) {
    std::erase_if(before, [&](const ClusterReplicas& each) {
      return std::ranges::binary_search(lost_, each.name);
    });
  }
  const Evacuation* evacuation = EvacuationOf(request);
  if (evacuation != nullptr) {
    decision.unchecked.insert(decision.unchecked.end(), evacuation->unchecked.begin(),
                              evacuation->unchecked.end());
    if (placer_.options.strict && decision.scheduled()) RefuseUnchecked(request, decision);
  }
  return whatif::OutcomeOf(
      request, std::move(decision),
      {placer_.pipeline, Access::View(Access::Data(now())), lost_, std::move(before), evacuation});
}

std::optional<Comparison> Replay::CompareOn(const Snapshot& snapshot, const Request& request,
                                            const Decision& ours) const {
  const std::optional<Engine>& other = shared_.options.compare_with;
  return other && !request.observed ? Compare(placer_.pipeline, *other, snapshot, request, ours)
                                    : std::nullopt;
}

std::set<std::string> Replay::Moved() const {
  std::set<std::string> moved;
  for (const BindingOutcome& each : outcomes_) {
    if (!each.moves.empty()) moved.insert(detail::WorkloadKey(each.decision.request));
  }
  return moved;
}

Scenario Replay::Finish() && {
  if (shared_.options.rebalance) {
    // A move overrules what was decided before it.
    const std::set<std::string> moved = Moved();
    std::erase_if(outcomes_, [&](const BindingOutcome& each) {
      return each.moves.empty() && moved.contains(detail::WorkloadKey(each.decision.request));
    });
  }
  const bool compares = shared_.options.compare_with.has_value();
  std::erase_if(outcomes_, [&](const BindingOutcome& each) {
    return each.decision.scheduled() && (compares ? !each.comparison : each.moves.empty());
  });
  return {.lost_clusters = std::move(lost_),
          .decided = decided_,
          .bindings = std::move(outcomes_),
          .use = ChangedUse(base_, now()),
          .lost_nodes = std::move(aftermath_.lost_nodes),
          .left_behind = std::move(aftermath_.left_behind),
          .blocked_drains = std::move(aftermath_.blocked_drains)};
}

}  // namespace placement::whatif
