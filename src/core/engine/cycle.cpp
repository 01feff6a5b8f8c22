// The scheduling cycle, which reads from the top in the order in which it runs.
//
// A request is validated and rewritten, and the replicas that it already runs are reviewed. Each
// group of its cluster affinities is then tried in turn: filter the clusters, estimate their room,
// score them, and let Karmada's selection and division propose shares. The repairer checks the
// proposal, the shares are tried on the nodes, and the two alternate until every share fits. If
// present room is too little, node groups are asked for more. If no group of affinities has an
// answer even so, all are tried again with victims allowed. Last, the answer must be within the
// federated quotas, and a rolling update must be able to reach it.

#include "src/core/engine/cycle.hpp"

#include <fmt/format.h>
#include <algorithm>
#include <string>
#include <utility>
#include "src/core/engine/attempt.hpp"
#include "src/core/engine/devices.hpp"
#include "src/core/engine/explain.hpp"
#include "src/core/engine/partial.hpp"
#include "src/core/engine/recheck.hpp"
#include "src/core/engine/remedies/growth.hpp"
#include "src/core/engine/remedies/preemption.hpp"
#include "src/core/engine/replacement.hpp"
#include "src/core/engine/report.hpp"
#include "src/core/engine/rollout.hpp"
#include "src/core/model/totals.hpp"

namespace placement {

namespace {

// The groups still to try: from the one in force, unless the request starts afresh.
std::span<const AffinityGroup> GroupsToTry(const Request& request) {
  const std::span<const AffinityGroup> groups = request.placement.cluster_affinities;
  const auto observed = std::ranges::find(groups, request.observed_affinity, &AffinityGroup::name);
  return request.fresh || observed == groups.end() ? groups : std::span(observed, groups.end());
}

// Of several groups' failures the first is reported, unless a later one shows that an answer may
// exist after all.
bool Outweighs(const Failure& later, const Failure& earlier) {
  const auto leaves_hope = [](const Failure& failure) {
    return failure.reason == FailureReason::kWouldMoveReplicas ||
           failure.reason == FailureReason::kSearchLimit;
  };
  return leaves_hope(later) && !leaves_hope(earlier);
}

// Karmada refuses to store a placement that takes more than a FederatedResourceQuota has left.
std::optional<Failure> FindExceededQuota(const Evaluation& eval, const Request& request,
                                         const Decision& decision) {
  if (!eval.pipeline.guards_running) return std::nullopt;
  const auto room = detail::RoomUnderFederatedQuotas(eval.data, request);
  if (!room) return std::nullopt;
  const std::int64_t units = detail::UnitsIn(request, TotalsOf(decision));
  if (units <= room->units) return std::nullopt;
  const std::string cause = "FederatedResourceQuota " + room->quota;
  return Failure{.message = fmt::format("the {} leaves {} for {} of its {} {} in all clusters",
                                        cause, room->resource, room->units, units,
                                        eval.is_set ? "copies" : "replicas"),
                 .limited_by = cause,
                 .shortfall = eval.is_set ? 0 : units - room->units};
}

// The caps that prove a shortage may still be too high, and nothing may have been tried on a node.
Failure WithTrueCounts(Attempt& attempt, Failure failure) {
  constexpr std::size_t kMostClustersTried = 100;
  const auto is_open = [](const Candidate& each) { return each.cap > 0; };
  if (std::cmp_greater(std::ranges::count_if(attempt.candidates, is_open), kMostClustersTried))
    return failure;
  bool tried = false;
  for (Candidate& each : attempt.candidates) {
    attempt.SettleCap(each, std::max(attempt.eval.units() - each.held, 1));
    tried = tried || attempt.TrialOn(each.slot) != nullptr;
  }
  if (!tried) return failure;
  const std::optional<Failure> again = attempt.Repair(false);
  return again && again->reason == failure.reason ? *again : failure;
}

// One run of the cycle. Its methods are defined in the order in which they first run.
class CycleRun {
 public:
  CycleRun(const Pipeline& pipeline, const CycleOptions& options, Outcome& outcome)
      : pipeline_(pipeline), options_(options), outcome_(outcome), decision_(outcome.decision) {}

  void Decide(const Snapshot& snapshot, const Request& given);

 private:
  enum class Victims : std::uint8_t { kNone, kAllowed };

  bool LeaveAlone(const FleetView& fleet, const Request& request);
  bool KeepEarlier(Evaluation& eval, const Request& request);
  void SearchWithReplaced(Evaluation& eval, const Snapshot& fleet);
  void Search(Evaluation& eval);
  void SearchWithRemedies(Evaluation& eval);
  void TryGroups(Evaluation& eval, Victims victims);
  std::optional<Failure> TryGroup(Attempt& attempt, Victims victims, bool pinned) const;
  static std::optional<Failure> RepairUntilItFits(Attempt& attempt, bool proposed);
  static std::optional<Failure> Grow(Attempt& attempt, std::optional<Failure> failure,
                                     std::size_t earlier_warnings);
  void Refuse(Failure failure);
  void GuardWhatRuns(Evaluation& eval, const Request& request);

  [[nodiscard]] std::vector<detail::Addition>* additions() const {
    return options_.list_additions ? &outcome_.additions : nullptr;
  }

  const Pipeline& pipeline_;
  const CycleOptions& options_;
  Outcome& outcome_;
  Decision& decision_;
};

}  // namespace

Outcome RunCycle(const Pipeline& pipeline, const Snapshot& snapshot, const Request& request,
                 const CycleOptions& options) {
  const auto blank = [&] {
    return Outcome{.decision = {.request = request.binding ? *request.binding : request.workload,
                                .snapshot = snapshot.version(),
                                .policy = request.policy}};
  };
  Outcome outcome = blank();
  try {
    CycleRun(pipeline, options, outcome).Decide(snapshot, request);
  } catch (const std::exception& error) {
    outcome = blank();
    outcome.decision.failure = FailureOf(error);
  }
  Decision& decision = outcome.decision;
  if (decision.failure && !decision.partial && pipeline.guards_running && !IsUndecided(decision) &&
      decision.failure->reason != FailureReason::kSuspended &&
      decision.failure->reason != FailureReason::kInvalidRequest) {
    KeepWhatRemains(FleetView(snapshot), request, decision);
  }
  return outcome;
}

void CycleRun::Decide(const Snapshot& snapshot, const Request& given) {
  Deadline deadline = options_.decide.deadline;
  if (const auto& timeout = options_.decide.timeout_each)
    deadline.time = std::min(deadline.time, Deadline::After(*timeout).time);
  const WorkSplitter splitter(options_.parallelizer, &deadline);
  splitter.CheckDeadline();

  if (LeaveAlone(FleetView(snapshot), given)) return;
  decision_.failure = Prepare(pipeline_, snapshot, given, outcome_.prepared);
  const Request& request = outcome_.prepared.RequestFor(given);
  WarnOfUnchecked(request, decision_);
  if (decision_.failure) return;

  // From here on, `previous` lists only the replicas that will go on running as they are.
  outcome_.running = ReviewRunning(pipeline_, snapshot, request, outcome_.prepared.pods);
  const Running* running = outcome_.running ? &*outcome_.running : nullptr;
  std::unique_ptr<Request> reviewed;
  std::optional<Snapshot> reviewed_fleet;
  if (running != nullptr) {
    reviewed = std::make_unique<Request>(request);
    reviewed->previous = running->as_they_are;
    reviewed_fleet = running->FleetFor(snapshot);
    for (const std::string& warning : running->warnings) AddWarning(decision_, warning);
  }
  const Snapshot& fleet = reviewed_fleet ? *reviewed_fleet : snapshot;
  Evaluation eval(pipeline_, fleet, reviewed ? *reviewed : request, outcome_.prepared.pods,
                  {splitter, options_.decide.explain, /*asks_extenders=*/!options_.only_checks});
  eval.running = running;

  if (KeepEarlier(eval, request)) return;
  if (running != nullptr && running->staying != running->as_they_are) {
    SearchWithReplaced(eval, fleet);
  } else {
    Search(eval);
  }
  if (auto exceeded = FindExceededQuota(eval, request, decision_)) Refuse(*std::move(exceeded));
  if (pipeline_.guards_running) {
    GuardWhatRuns(eval, request);
    if (auto blocked = FindBlockedRollout(eval, snapshot, request, decision_))
      Refuse(*std::move(blocked));
  }
  if (const std::int32_t replicas = ReplicasOfSet(request); replicas > 0) {
    for (ClusterDecision& each : decision_.clusters) each.replicas = replicas;
  }
  if (!options_.decide.strict) return;
  RefuseUnchecked(request, decision_);
  if (decision_.placement() == nullptr) outcome_.additions.clear();
}

// Some bindings are not for a scheduler to change. Returns whether this is one.
bool CycleRun::LeaveAlone(const FleetView& fleet, const Request& request) {
  if (request.suspended && pipeline_.guards_running) {
    decision_.failure = {
        FailureReason::kSuspended,
        "its scheduling is suspended; clear spec.suspension.scheduling to place it"};
  } else if (request.follows) {
    decision_.clusters = InPlace(fleet, request.previous);
    AddWarning(decision_,
               "this object has no placement of its own, and goes wherever the workloads that "
               "depend on it go");
  } else if (request.finished && pipeline_.guards_running) {
    decision_.clusters = InPlace(fleet, LetGo(fleet, request, request.previous));
    AddWarning(decision_, "the Job has finished, so it takes no room");
  } else {
    if (request.suspended)
      AddWarning(decision_, "scheduling is suspended, so Karmada would leave this unchanged");
    return false;
  }
  return true;
}

// Returns whether that settles the request.
bool CycleRun::KeepEarlier(Evaluation& eval, const Request& request) {
  const Decision* earlier = options_.earlier;
  if (earlier == nullptr || (options_.decide.strict && !earlier->unchecked.empty())) return false;
  if (earlier->request == decision_.request && !FindExceededQuota(eval, request, *earlier) &&
      (options_.only_checks ? StillFits : IsStillRight)(eval, *earlier, outcome_.additions)) {
    decision_ = *earlier;
    // Others may have taken its devices since, and left it their like.
    for (ClusterDecision& each : decision_.partial ? *decision_.partial : decision_.clusters)
      ListDevices(eval.data, outcome_.additions, each);
    return true;
  }
  outcome_.additions.clear();
  if (options_.only_checks) decision_.failure = Conflict();
  return options_.only_checks;
}

// Replicas whose template has changed stay in their clusters as far as they fit there anew.
void CycleRun::SearchWithReplaced(Evaluation& eval, const Snapshot& fleet) {
  const std::span<const AffinityGroup> groups = GroupsToTry(eval.request);
  const Replacement replacement = PlanReplacement(eval, groups.empty() ? nullptr : &groups.front());
  if (replacement.refusal) {
    decision_.failure = replacement.refusal;
    return;
  }
  if (replacement.pinned) {
    const Decision untried = decision_;
    Evaluation pinned(pipeline_, fleet, *replacement.pinned, eval.pods,
                      {eval.splitter, eval.explains, eval.asks_extenders});
    pinned.running = eval.running;
    Search(pinned);
    if (decision_.scheduled()) return;
    decision_ = untried;
  }
  Search(eval);
}

void CycleRun::Search(Evaluation& eval) {
  eval.arranged = options_.arranged;
  SearchWithRemedies(eval);
  if (!decision_.failure) return;
  // New nodes and victims are added to the fullest arrangement that a search found. Where that is
  // of no use, as in a zone without node groups, they may still complete the predicted one.
  if (eval.has_rearranged && (options_.decide.preempt || pipeline_.grows())) {
    Decision searched = decision_;
    decision_.failure.reset();
    eval.chooses_nodes = false;
    SearchWithRemedies(eval);
    eval.chooses_nodes = true;
    if (!decision_.failure) return;
    decision_ = std::move(searched);
  }
  if (eval.has_given_up && decision_.failure &&
      decision_.failure->reason == FailureReason::kUnschedulable)
    decision_.failure = OutOfBudgetOnNodes(*decision_.failure);
}

// Victims come last: only when no group has room without them.
void CycleRun::SearchWithRemedies(Evaluation& eval) {
  TryGroups(eval, Victims::kNone);
  std::optional<Failure>& failure = decision_.failure;
  if (!options_.decide.preempt || !failure || failure->reason == FailureReason::kNoClusterFit ||
      failure->reason == FailureReason::kSearchLimit)
    return;
  const std::string_view bar = eval.BarToPreemption();
  if (bar.empty()) TryGroups(eval, Victims::kAllowed);
  if (!failure) return;
  failure->message +=
      bar.empty() ? "; preemption would not help" : "; no preemption, because " + std::string(bar);
}

// The first group of the placement's cluster affinities that has an answer wins.
void CycleRun::TryGroups(Evaluation& eval, Victims victims) {
  const std::span<const AffinityGroup> groups = GroupsToTry(eval.request);
  const std::size_t count = std::max<std::size_t>(groups.size(), 1);
  const bool preempts = victims == Victims::kAllowed;
  bool pinned = false;  // An earlier group found that the running replicas must stay.
  for (std::size_t i = 0; i < count; ++i) {
    Attempt attempt(eval, groups.empty() ? nullptr : &groups[i]);
    std::optional<Failure> failure = TryGroup(attempt, victims, pinned);
    if (!failure && pinned && !attempt.KeepsRunningReplicas()) failure = OnlyByMovingTo(groups[i]);

    const bool last = !failure || i + 1 == count;
    if (options_.decide.explain && last) {
      // Of two failures, the one without victims says more.
      if (!preempts || !failure) decision_.explanation = Explain(attempt);
      if (decision_.explanation) ExplainRemedies(attempt, preempts, *decision_.explanation);
    }
    if (!failure) {
      decision_.failure.reset();
      if (!groups.empty()) decision_.affinity_name = groups[i].name;
      ReportPlacement(attempt, decision_, additions());
      if (options_.decide.top > 0)
        AddAlternatives(attempt, static_cast<std::size_t>(options_.decide.top), decision_);
      return;
    }
    if (!last && pipeline_.repairs()) {
      pinned = pinned || failure->reason == FailureReason::kWouldMoveReplicas ||
               pipeline_.repairer.Call(&PlacementRepairer::PinsReplicas, attempt.context(),
                                       attempt.candidates);
    }
    if (preempts) continue;
    WarnOfCandidates(attempt, decision_);
    if (!decision_.failure || Outweighs(*failure, *decision_.failure))
      decision_.failure = ReportFailure(attempt, *std::move(failure));
  }
}

// On success, attempt.chosen is the answer.
std::optional<Failure> CycleRun::TryGroup(Attempt& attempt, Victims victims, bool pinned) const {
  if (!attempt.Filter()) return Failure{.reason = FailureReason::kNoClusterFit};
  attempt.EstimateRoom();
  attempt.Score();
  if (victims == Victims::kAllowed) {
    if (!RaiseCapsByPreemption(attempt)) return Failure();
    std::optional<Failure> failure = RepairUntilItFits(attempt, false);
    if (!failure) attempt.SpareVictims();
    return failure;
  }

  std::optional<Failure> failure = attempt.Propose();
  if (!pipeline_.repairs()) {
    if (failure) return failure;
    if (attempt.eval.request.placement.by_score)
      attempt.warnings.emplace_back("this profile divides by room, not by score");
    attempt.KeepThoseInUse();
    attempt.TryOnNodes();
    return std::nullopt;
  }
  // Karmada's selection and division know neither prices nor shares by score.
  const Evaluation& eval = attempt.eval;
  const bool is_ours =
      !eval.is_set && (eval.request.placement.by_price || eval.request.placement.by_score);
  bool proposed = !failure && !is_ours && (!pinned || attempt.KeepsRunningReplicas());
  // Saying what present room lacks takes a survey of every node, which is wasted if new ones do.
  if (attempt.may_grow() && attempt.IsShortOfRoom()) {
    const std::vector<Candidate> present = attempt.candidates;
    if (Growth(attempt).RaiseCaps()) return RepairUntilItFits(attempt, false);
    std::ranges::copy(present, attempt.candidates.begin());
    proposed = false;
  }
  const std::size_t earlier_warnings = attempt.warnings.size();
  failure = RepairUntilItFits(attempt, proposed);
  if (!attempt.may_grow() || eval.units() == 0) return failure;
  return Grow(attempt, std::move(failure), earlier_warnings);
}

// A share that trial placement cannot fit lowers its cluster's cap, and the repairer divides again.
// Each round settles at least one cap for good, so this ends.
std::optional<Failure> CycleRun::RepairUntilItFits(Attempt& attempt, bool proposed) {
  const std::size_t earlier_warnings = attempt.warnings.size();
  for (std::size_t round = 0; round <= attempt.candidates.size(); ++round) {
    attempt.warnings.resize(earlier_warnings);
    std::optional<Failure> failure = attempt.Repair(proposed && round == 0);
    if (failure && failure->shortfall > 0 && failure->reason == FailureReason::kUnschedulable)
      return WithTrueCounts(attempt, *std::move(failure));
    // That moving replicas would succeed is a claim, which is tried on the nodes like an answer.
    if (failure && failure->reason != FailureReason::kWouldMoveReplicas) return failure;
    attempt.KeepThoseInUse();
    if (attempt.TryOnNodes()) return failure;
  }
  throw PluginError(attempt.eval.pipeline.repairer.name,
                    "the plugin keeps giving clusters more replicas than their cap allows");
}

// Node groups come after present room, which has given `failure` or an answer. If the groups do no
// better, that outcome stands.
std::optional<Failure> CycleRun::Grow(Attempt& attempt, std::optional<Failure> failure,
                                      std::size_t earlier_warnings) {
  Growth growth(attempt);
  if (!failure && !growth.CouldImprove()) return failure;
  const std::vector<Candidate> candidates = attempt.candidates;
  const Chosen chosen = attempt.chosen;
  const std::vector<std::string> warnings = attempt.warnings;
  attempt.warnings.resize(earlier_warnings);
  if (growth.RaiseCaps()) return RepairUntilItFits(attempt, false);

  std::ranges::copy(candidates, attempt.candidates.begin());
  attempt.chosen = chosen;
  attempt.warnings = warnings;
  if (failure) {
    growth.Explain(*failure);
  } else {
    attempt.TryOnNodes();
  }
  return failure;
}

void CycleRun::Refuse(Failure failure) {
  Withdraw(decision_, std::move(failure));
  outcome_.additions.clear();
}

// Keeps a workload that is scaled to zero listed, and gives a failure what it can still have.
void CycleRun::GuardWhatRuns(Evaluation& eval, const Request& request) {
  if (decision_.scheduled()) {
    // Scaled to zero, it stays listed even where no cluster passes the filters any more.
    if (decision_.clusters.empty())
      decision_.clusters = InPlace(eval.fleet, LetGo(eval.fleet, request, request.previous));
    if (request.replicas == 0) {
      for (ClusterDecision& each : decision_.clusters) each.replicas = 0;
    }
  } else if (options_.partly == CycleOptions::Partly::kEvenIfNew ||
             (options_.partly == CycleOptions::Partly::kIfRunning && MayGrowPartly(request) &&
              !request.pod_group &&
              (!request.previous.empty() || !request.evicting_from.empty()))) {
    const auto room = detail::RoomUnderFederatedQuotas(eval.data, request);
    GrowPartly(eval, GroupsToTry(request), request.previous, room ? room->units : INT64_MAX,
               decision_, additions());
  }
}

void Withdraw(Decision& decision, Failure failure) {
  decision.failure = std::move(failure);
  decision.clusters.clear();
  decision.partial.reset();
  decision.partial_reserved = false;
  decision.unchecked.clear();
  decision.alternatives.clear();
  decision.hourly_cost.reset();
  decision.affinity_name.clear();
}

}  // namespace placement
