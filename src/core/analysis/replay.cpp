#include "src/core/analysis/replay.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "cache/alter.hpp"
#include "cache/room/pending_pods.hpp"
#include "src/core/analysis/comparison.hpp"
#include "src/core/analysis/moves.hpp"
#include "src/core/analysis/use.hpp"
#include "src/core/engine/cycle.hpp"
#include "src/core/engine/evaluation.hpp"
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

// The engine counts only what lacks room. Here, a rule that cannot be kept leaves replicas over
// too.
std::int64_t ShortfallOf(const Request& request, const BindingOutcome& outcome) {
  const std::int64_t surviving =
      SumOf(outcome.decision.partial ? TotalsOf(outcome.decision) : request.previous);
  const bool counts_all = IsDivided(request) || outcome.before.empty();
  return std::max<std::int64_t>((counts_all ? request.replicas : SumOf(outcome.before)) - surviving,
                                0);
}

// A volume lies in its zone, and no replica takes it along to another cluster.
void WarnOfDataLeft(const Request& request, std::span<const std::string> lost,
                    BindingOutcome& outcome) {
  const auto keeps_data = [](const PodTemplate& pod) { return pod.spec.claims.keeps_data(); };
  if (!(request.pod && keeps_data(*request.pod)) &&
      std::ranges::none_of(request.components, keeps_data, &Component::pod))
    return;
  for (const Move& move : outcome.moves) {
    if (move.from.empty() || move.to.empty()) continue;
    AddWarning(
        outcome.decision,
        fmt::format("its volumes {} {}, so its replicas in {} start without that data",
                    std::ranges::binary_search(lost, move.from) ? "are lost with" : "stay in",
                    move.from, move.to));
  }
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

void Replay::ForgetLost(Request& request) const {
  std::erase_if(request.previous, [&](const ClusterReplicas& cluster) {
    return std::ranges::binary_search(lost_, cluster.name);
  });
}

void Replay::Lose(std::span<const std::string> clusters, std::span<const Request* const> affected) {
  FleetData& fleet = Access::Data(fork_);
  lost_.assign(clusters.begin(), clusters.end());
  for (const std::string& name : clusters) detail::DropCluster(fleet, *fleet.clusters.Find(name));
  // All leave at once, so that no workload is kept waiting for its group in a lost cluster.
  for (const Request* each : affected) {
    if (!Keeps(*each)) continue;
    Request binding = *each;
    ForgetLost(binding);
    Store(fleet, std::move(binding));
  }
}

void Replay::DecideAll(std::vector<Request> requests) {
  const auto meter_counted = requests.size();
  std::erase_if(requests, [&](const Request& each) { return IsAtRest(placer_.pipeline, each); });
  for (std::size_t i = requests.size(); i < meter_counted; ++i) meter().Step();
  for (Request& request : requests) {
    if (const Request* running = base_.FindBinding(request.workload)) {
      request.previous = running->previous;
      if (!request.binding) request.binding = running->binding;
    }
    const Totals before = request.previous;
    ForgetLost(request);
    // As in Karmada's failover, this tells a workload that has lost everything from a new one.
    if (request.previous.empty() && !before.empty())
      request.evicting_from.push_back(before.front().name);
  }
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
    if (turn.unit->members.size() == 1)
      Settle(requests[turn.unit->members.front()], turn.outcomes.front().decision);
    std::ranges::move(turn.outcomes, std::back_inserter(outcomes_));
  }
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
  BindingOutcome outcome{.decision = std::move(decision),
                         .before = original != nullptr ? original->previous : request.previous};
  std::optional<Failure>& failure = outcome.decision.failure;
  // What survives a loss is not the placement that there was before it.
  if (failure && !outcome.decision.partial && placer_.pipeline.guards_running &&
      MayGrowPartly(request) && !request.suspended && request.previous != outcome.before) {
    const Snapshot fleet = now();
    outcome.decision.partial = InPlace(FleetView(fleet), request.previous);
  }
  outcome.moves = MovesOf(outcome.before, outcome.decision);
  WarnOfDataLeft(request, lost_, outcome);
  if (!failure) return outcome;
  if (failure->shortfall == 0) failure->shortfall = ShortfallOf(request, outcome);
  const AffinityGroup* in_force = GroupNamed(request, request.observed_affinity);
  if (in_force != GroupNamed(request, "") && !request.fresh)
    failure->message += fmt::format(
        "; it runs in the affinity group {:?}, so trigger a reschedule to try the earlier groups "
        "again",
        in_force->name);
  return outcome;
}

std::optional<Comparison> Replay::CompareOn(const Snapshot& snapshot, const Request& request,
                                            const Decision& ours) const {
  const std::optional<Engine>& other = shared_.options.compare_with;
  return other ? Compare(placer_.pipeline, *other, snapshot, request, ours) : std::nullopt;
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
          .use = ChangedUse(base_, now())};
}

}  // namespace placement::whatif
