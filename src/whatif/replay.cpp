#include "src/whatif/replay.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "cache/alter.hpp"
#include "src/engine/cycle.hpp"
#include "src/engine/job.hpp"
#include "src/whatif/comparison.hpp"
#include "src/whatif/faults.hpp"
#include "src/whatif/moves.hpp"
#include "src/whatif/use.hpp"

namespace placement::whatif {
namespace {

using detail::Access;
using detail::Cow;
using detail::FleetData;

bool IsDivided(const Request& request) {
  return request.components.empty() && request.placement.division != Division::kDuplicated;
}

void Store(FleetData& fleet, Request binding) {
  const ObjectRef workload = binding.workload;
  if (!fleet.promised.empty()) fleet.promised.Set(workload, {});
  fleet.bindings.Set(workload, Cow(std::move(binding)));
}

// Whether the running pods could not stand in for the new ones where they are.
bool NeedsRoomAnew(const Request& running, const Request& request) {
  if (running.previous.empty() || !request.pod || !request.components.empty()) return false;
  static const PodSpec kNoRequirements;
  const PodSpec& before = running.pod ? running.pod->spec : kNoRequirements;
  const PodSpec& after = request.pod->spec;
  ResourceList had = EffectiveRequests(before);
  const auto terms = [](const PodSpec& spec) {
    std::vector<std::vector<Requirement>> all;
    for (const NodeSelectorTerm& term :
         spec.required_node_affinity.value_or(std::vector<NodeSelectorTerm>()))
      all.insert(all.end(), {term.match_expressions, term.match_fields});
    return all;
  };
  return before.node_selector != after.node_selector || terms(before) != terms(after) ||
         std::ranges::any_of(EffectiveRequests(after),
                             [&](const auto& each) { return each.second > had[each.first]; });
}

// A manifest can tell the pods of its binding.
Request WithSelectorOf(const Request& request, Request running) {
  if (!running.selector) running.selector = request.selector;
  return running;
}

std::int32_t HeldIn(const detail::Hold* hold, Slot cluster) {
  std::int32_t count = 0;
  if (hold == nullptr) return count;
  for (const detail::Hold::Share& share : hold->shares)
    count += share.cluster == cluster ? share.count : 0;
  return count;
}

// The engine counts only what lacks room. Here, a rule that cannot be kept leaves replicas over
// too.
std::int64_t ShortfallOf(const Request& request, std::span<const ClusterReplicas> before) {
  const std::int64_t surviving = SumOf(request.previous);
  return std::max<std::int64_t>(IsDivided(request) || before.empty() ? request.replicas - surviving
                                                                     : SumOf(before) - surviving,
                                0);
}

}  // namespace

void Meter::Step() {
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
      placer_{shared.pipeline, parallelizer, shared.options.decide},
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
  for (Request& request : requests) {
    if (const Request* running = base_.FindBinding(request.workload)) {
      request.previous = running->previous;
      if (!request.binding) request.binding = running->binding;
    }
    ForgetLost(request);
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
  for (Turn& turn : failed) std::ranges::move(turn.outcomes, std::back_inserter(outcomes_));
}

Replay::Turn Replay::TakeTurn(std::span<const Request> requests, const Unit& unit,
                              std::span<Decision> decisions) {
  const Snapshot before = shared_.options.compare_with ? Freeze() : base_;
  if (unit.need == Unit::Need::kAll) {
    decisions[unit.members.front()] = Decide(requests[unit.members.front()]);
  } else {
    placer_.Place(fork_, requests, unit, false, decisions);
    for (const std::size_t i : unit.members) Settle(requests[i], decisions[i]);
  }
  Turn turn{.unit = &unit, .vacated = vacated_};
  for (const std::size_t i : unit.members) {
    BindingOutcome& outcome =
        turn.outcomes.emplace_back(OutcomeOf(requests[i], std::move(decisions[i])));
    outcome.comparison = CompareOn(before, requests[i], outcome.decision);
  }
  return turn;
}

Decision Replay::Decide(const Request& request) {
  const Cow<Request> running = Access::Data(fork_).bindings.Find(request.workload);
  if (!shared_.options.changes.empty() && running && running->IsWorkload() &&
      NeedsRoomAnew(*running, request))
    return Replace(request, *running);
  Decision decision = placer_.Place(fork_, request);
  Settle(request, decision);
  return decision;
}

// All pods are replaced: where they are if they fit there, and otherwise anywhere.
Decision Replay::Replace(const Request& request, const Request& running) {
  Fork trial = fork_;
  std::vector<std::string> warnings = {"its pods change, so every replica needs room anew"};
  const std::size_t vacated = vacated_;
  Vacate(trial, WithSelectorOf(request, running), {}, warnings);

  Request anew = request;
  for (ClusterReplicas& each : anew.previous) each.replicas = 0;
  Decision decision{.failure = Failure()};
  if (IsDivided(request) && !request.fresh && SumOf(request.previous) <= request.replicas) {
    Request pinned = anew;
    for (const ClusterReplicas& each : request.previous)
      pinned.placement.replica_limits.push_back({{.cluster_names = {each.name}}, each.replicas});
    decision = placer_.Place(trial, pinned);
  }
  if (!decision.scheduled()) decision = placer_.Place(trial, anew);
  decision.warnings.insert(decision.warnings.end(), warnings.begin(), warnings.end());
  if (!decision.scheduled()) {
    vacated_ = vacated;
    return decision;
  }
  Store(Access::Data(trial), std::move(anew));
  fork_ = trial;
  Settle(request, decision);
  return decision;
}

// Frees what a placed workload leaves, and brings its binding up to date.
void Replay::Settle(const Request& request, Decision& decision) {
  if (!decision.scheduled()) return;
  FleetData& fleet = Access::Data(fork_);
  Totals totals = TotalsOf(decision);
  const Cow<Request> stored = fleet.bindings.Find(request.workload);
  const Request& running = stored ? *stored : request;
  const bool leaves = std::ranges::any_of(running.previous, [&](const ClusterReplicas& each) {
    const ClusterReplicas* kept = FindTotal(totals, each.name);
    return (kept == nullptr || kept->replicas < each.replicas) && fleet.clusters.Find(each.name);
  });
  if (leaves && running.IsWorkload())
    Vacate(fork_, WithSelectorOf(request, running), totals, decision.warnings);
  if (!Keeps(request)) return;
  Request binding = request;
  binding.previous = std::move(totals);
  binding.observed_affinity = decision.affinity_name;
  binding.fresh = false;
  Store(fleet, std::move(binding));
}

// Replicas that are only held go first, and then those that the fleet shows.
void Replay::Vacate(Fork& fork, const Request& running, std::span<const ClusterReplicas> kept,
                    std::vector<std::string>& warnings) {
  FleetData& fleet = Access::Data(fork);
  const detail::Hold* found = detail::FindHold(fleet, running.workload);
  const detail::Hold held = found != nullptr ? *found : detail::Hold();
  detail::TrimRoom(fleet, running.workload, kept);
  const std::vector<Replica> replicas = Job::DigestReplicas(running, fleet);
  const bool is_set = !replicas.empty() && !replicas.front().component.empty();
  for (const ClusterReplicas& was : running.previous) {
    const std::optional<Slot> slot = fleet.clusters.Find(was.name);
    const std::int32_t leaving = is_set ? (FindTotal(kept, was.name) == nullptr ? 1 : 0)
                                        : was.replicas - ReplicasOn(kept, was.name);
    if (!slot || leaving <= 0) continue;
    ++vacated_;
    const std::int32_t shown =
        leaving - HeldIn(&held, *slot) + HeldIn(detail::FindHold(fleet, running.workload), *slot);
    if (shown <= 0) continue;
    std::int64_t missing = 0;
    for (const Replica& replica : replicas) {
      std::int32_t count = shown * replica.count;
      detail::GiveBack(fleet, *slot, replica, count);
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
  outcome.moves = MovesOf(outcome.before, outcome.decision);
  std::optional<Failure>& failure = outcome.decision.failure;
  if (!failure) return outcome;
  if (failure->shortfall == 0) failure->shortfall = ShortfallOf(request, outcome.before);
  const AffinityGroup* in_force = GroupNamed(request, request.observed_affinity);
  if (in_force != GroupNamed(request, "") && !request.fresh)
    failure->message += "; only a reschedule tries the groups before " + in_force->name;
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
