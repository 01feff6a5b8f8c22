// The cycle, top to bottom: rewrite the request; then for each group of its affinities filter,
// estimate room, score, select, divide, repair, assign nodes and, if need be, grow.
#include "src/core/engine/cycle.hpp"

#include <algorithm>

#include "src/core/engine/attempt.hpp"
#include "src/core/engine/explain.hpp"
#include "src/core/engine/partial.hpp"
#include "src/core/engine/remedies/growth.hpp"
#include "src/core/engine/remedies/scale_ups.hpp"
#include "src/core/engine/replacement.hpp"
#include "src/core/engine/report.hpp"

namespace placement {

std::optional<Failure> Attempt::Run(const Terms& terms) {
  const Pipeline& pipeline = job_.pipeline;
  GatherCandidates(filters_.Run());
  if (candidates_.empty()) return Failure{.reason = FailureReason::kNoClusterFit};
  EstimateRoom();
  score_columns_ = ScoreClusters(pipeline, *this, candidates_);
  const bool by_price = job_.request.placement.by_price;
  if (by_price && !PreferCheapest(job_, candidates_))
    Warn("no cluster has a price, so the roomiest is filled first");

  if (terms.preempt) return MakeRoom() ? RepairUntilItFits(false) : Failure();

  proposing_ = pipeline.repairer.plugin != nullptr;
  std::optional<Failure> failure = Propose();
  if (std::exchange(proposing_, false)) {
    // Karmada's selection knows no prices.
    return RepairOrGrow(!failure && !(by_price && !job_.is_set) &&
                        (!terms.pinned || KeepsRunningReplicas()));
  }
  if (failure) return failure;
  KeepThoseInUse();
  TryOnNodes();
  return std::nullopt;
}

std::optional<Failure> Attempt::Propose() {
  const Pipeline& pipeline = job_.pipeline;
  if (auto failure = pipeline.selector.Call(&ClusterSelector::Select, *this, std::span(candidates_),
                                            chosen_)) {
    return failure;
  }
  return pipeline.divider.Call(&ReplicaDivider::Divide, *this, chosen_);
}

// Present room comes first, and then node groups.
std::optional<Failure> Attempt::RepairOrGrow(bool proposed) {
  const std::size_t earlier_warnings = warnings_.size();
  std::optional<Failure> failure = RepairUntilItFits(proposed);
  if (!may_grow_ || (job_.request.replicas == 0 && !job_.is_set)) return failure;
  Growth growth(*this);
  if (!failure && !growth.CouldImprove()) return failure;
  const std::vector<Candidate> before = candidates_;
  const Chosen answer = chosen_;
  const std::vector<std::string> said = warnings_;
  warnings_.resize(earlier_warnings);
  if (growth.RaiseCaps(candidates_)) return RepairUntilItFits(false);
  std::ranges::copy(before, candidates_.begin());
  chosen_ = answer;
  warnings_ = said;
  if (failure) {
    growth.Explain(*failure);
  } else {
    TryOnNodes();
  }
  return failure;
}

// A share that trial placement cannot fit lowers its cluster's cap, and the repairer divides again.
// Each round settles at least one cap for good, so this ends.
std::optional<Failure> Attempt::RepairUntilItFits(bool proposed) {
  const Stage<PlacementRepairer>& repairer = job_.pipeline.repairer;
  const std::size_t earlier_warnings = warnings_.size();
  for (std::size_t round = 0; round <= candidates_.size(); ++round) {
    warnings_.resize(earlier_warnings);
    std::optional<Failure> failure = repairer.Call(
        &PlacementRepairer::Repair, *this, std::span(candidates_), proposed && round == 0, chosen_);
    // That moving replicas would succeed is a claim, which is tried on the nodes like an answer.
    if (failure && failure->reason != FailureReason::kWouldMoveReplicas) return failure;
    KeepThoseInUse();
    if (TryOnNodes()) return failure;
  }
  throw PluginError(repairer.name, "it keeps giving clusters more than their cap");
}

// Karmada deletes a workload's objects from a cluster that its binding no longer lists. So clusters
// with no replicas stay listed if the workload is scaled to zero, or if nothing else changes.
void Attempt::KeepEmptyClusters() {
  const auto is_unchanged = [](const Candidate* each) { return each->replicas == each->held; };
  if (job_.request.replicas > 0 && (SumOf(job_.request.previous) != job_.request.replicas ||
                                    !std::ranges::all_of(chosen_.clusters, is_unchanged))) {
    return;
  }
  for (Candidate& each : candidates_) {
    if (!each.current() || (each.held > 0 && job_.request.replicas > 0)) continue;
    each.replicas = 0;
    chosen_.clusters.push_back(&each);
  }
}

void Attempt::KeepThoseInUse() {
  const Request& request = job_.request;
  // These go to the chosen clusters without a count. To Karmada, one component is no set.
  const bool uncounted = !request.IsWorkload() || request.components.size() > 1 ||
                         (job_.is_set && job_.pipeline.repairer.plugin != nullptr);
  std::vector<Candidate*>& clusters = chosen_.clusters;
  if (!uncounted) {
    std::erase_if(clusters, [](const Candidate* each) { return each->replicas == 0; });
    if (guards_running() && !job_.current.empty()) KeepEmptyClusters();
  }
  std::ranges::sort(clusters,
                    [](const Candidate* a, const Candidate* b) { return RanksBefore(*a, *b); });
}

// Returns whether every share fitted.
bool Attempt::TryOnNodes() {
  struct Task {
    Candidate* cluster;
    Trial* trial;
    std::int32_t fitted = 0;
  };
  boost::container::small_vector<Task, 16> tasks;
  std::size_t rows = 0;
  for (Candidate* cluster : chosen_.clusters) {
    if (AddedTo(*cluster) == 0 || !HasNodes(cluster->slot)) continue;
    tasks.push_back({cluster, &StartTrial(cluster->slot)});
    rows += job_.data.clusters[cluster->slot].node_count();
  }
  job_.splitter.ForEach(tasks.size(), rows, [&](std::size_t i) {
    tasks[i].fitted = tasks[i].trial->Fit(AddedTo(*tasks[i].cluster));
  });
  bool all_fitted = true;
  for (const Task& task : tasks) {
    if (task.fitted == AddedTo(*task.cluster)) continue;
    task.cluster->cap = task.fitted;
    all_fitted = false;
  }
  return all_fitted;
}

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

void TryGroups(Job& job, const CycleOptions& options, bool preempt, Outcome& outcome) {
  Decision& decision = outcome.decision;
  const std::span<const AffinityGroup> groups = GroupsToTry(job.request);
  const std::size_t count = std::max<std::size_t>(groups.size(), 1);
  const Stage<PlacementRepairer>& repairer = job.pipeline.repairer;
  bool pinned = false;
  for (std::size_t i = 0; i < count; ++i) {
    Attempt attempt(job, groups.empty() ? nullptr : &groups[i]);
    std::optional<Failure> failure = attempt.Run({.pinned = pinned, .preempt = preempt});
    if (!failure && pinned && !attempt.KeepsRunningReplicas()) failure = OnlyByMovingTo(groups[i]);
    const bool last = !failure || i + 1 == count;
    if (options.decide.explain && (preempt ? !failure : last))
      decision.explanation = Explain(attempt);
    if (!failure) {
      decision.failure.reset();
      if (!groups.empty()) decision.affinity_name = groups[i].name;
      ReportPlacement(attempt, decision, options.list_additions ? &outcome.additions : nullptr);
      if (options.decide.top > 0)
        AddAlternatives(attempt, static_cast<std::size_t>(options.decide.top), decision);
      return;
    }
    if (!last && repairer.plugin != nullptr) {
      pinned = pinned || failure->reason == FailureReason::kWouldMoveReplicas ||
               repairer.Call(&PlacementRepairer::PinsReplicas, attempt, attempt.candidates());
    }
    if (preempt) continue;  // The failure without victims says more.
    WarnOfCandidates(attempt, decision);
    if (!decision.failure || Outweighs(*failure, *decision.failure)) {
      decision.failure = ReportFailure(attempt, *std::move(failure));
    }
  }
}

std::optional<Failure> Rewrite(const Pipeline& pipeline, const FleetView& fleet,
                               const Request& request, std::unique_ptr<const Request>& rewritten) {
  for (const Stage<Rewriter>& stage : pipeline.rewriters) {
    Rewriter::Outcome outcome =
        stage.Call(&Rewriter::Rewrite, rewritten ? *rewritten : request, fleet);
    if (outcome.failure) return outcome.failure;
    if (!outcome.request) continue;
    if (const Status status = ValidateFor(pipeline, *outcome.request); !status.ok()) {
      throw PluginError(stage.name, "it made the request invalid: " + status.ToString());
    }
    rewritten = std::make_unique<const Request>(*std::move(outcome.request));
  }
  return std::nullopt;
}

bool StillHolds(Job& job, const Decision& earlier, Outcome& outcome) {
  const std::vector<AffinityGroup>& groups = job.request.placement.cluster_affinities;
  const auto group = std::ranges::find(groups, earlier.affinity_name, &AffinityGroup::name);
  if (!earlier.scheduled() || earlier.request != outcome.decision.request ||
      (group == groups.end() && !groups.empty())) {
    return false;
  }
  if (Attempt(job, groups.empty() ? nullptr : &*group).Recheck(earlier, outcome.additions))
    return true;
  outcome.additions.clear();
  return false;
}

// Victims come last: only when no group has room without them.
void Preempt(Job& job, const CycleOptions& options, Outcome& outcome) {
  std::optional<Failure>& failure = outcome.decision.failure;
  if (!failure || failure->reason == FailureReason::kNoClusterFit ||
      failure->reason == FailureReason::kSearchLimit)
    return;
  const std::string_view bar = job.BarToPreemption();
  if (bar.empty()) TryGroups(job, options, true, outcome);
  if (!failure) return;
  failure->message +=
      bar.empty() ? "; preemption would not help" : "; no preemption, because " + std::string(bar);
}

// Some bindings are not for a scheduler to change. Returns whether this is one.
bool LeaveAlone(const Pipeline& pipeline, const FleetView& fleet, const Request& request,
                Decision& decision) {
  if (request.suspended && pipeline.guards_running()) {
    decision.failure = {
        FailureReason::kSuspended,
        "its scheduling is suspended; clear spec.suspension.scheduling to place it"};
  } else if (request.follows) {
    decision.clusters = InPlace(fleet, request.previous);
    AddWarning(decision, "it has no placement of its own, and follows the workloads that need it");
  } else if (request.finished && pipeline.guards_running()) {
    decision.clusters = InPlace(fleet, LetGo(fleet, request, request.previous));
    AddWarning(decision, "the Job has finished, so it takes no room");
  } else {
    if (request.suspended)
      AddWarning(decision, "scheduling is suspended, so Karmada would leave this unchanged");
    return false;
  }
  return true;
}

void Search(Job& job, const CycleOptions& options, Outcome& outcome) {
  TryGroups(job, options, false, outcome);
  if (options.decide.preempt) Preempt(job, options, outcome);
}

// Replicas whose template has changed stay in their clusters as far as they fit there anew.
void SearchWithReplaced(Job& job, const Snapshot& fleet, const CycleOptions& options,
                        Outcome& outcome) {
  const std::span<const AffinityGroup> groups = GroupsToTry(job.request);
  const Replacement replacement = PlanReplacement(job, groups.empty() ? nullptr : &groups.front());
  if (replacement.refusal) {
    outcome.decision.failure = replacement.refusal;
    return;
  }
  if (replacement.pinned) {
    const Decision untried = outcome.decision;
    Job pinned(job.pipeline, fleet, *replacement.pinned, job.replicas, job.splitter, job.explains);
    pinned.running = job.running;
    Search(pinned, options, outcome);
    if (outcome.decision.scheduled()) return;
    outcome.decision = untried;
  }
  Search(job, options, outcome);
}

void Decide(const Pipeline& pipeline, const Snapshot& snapshot, const Request& given,
            const CycleOptions& options, Outcome& outcome) {
  Decision& decision = outcome.decision;
  Deadline deadline = options.decide.deadline;
  if (const auto& timeout = options.decide.timeout_each)
    deadline.time = std::min(deadline.time, Deadline::After(*timeout).time);
  const WorkSplitter splitter(options.parallelizer, &deadline);
  splitter.CheckDeadline();
  if (LeaveAlone(pipeline, FleetView(snapshot), given, decision)) return;
  decision.failure = Prepare(pipeline, snapshot, given, outcome);
  const Request& request = outcome.RequestFor(given);
  WarnOfUnchecked(request, decision);
  if (decision.failure) return;

  outcome.running = ReviewRunning(pipeline, snapshot, request, outcome.replicas);
  const Running* running = outcome.running ? &*outcome.running : nullptr;
  std::unique_ptr<Request> reviewed;
  std::optional<Snapshot> reviewed_fleet;
  if (running != nullptr) {
    reviewed = std::make_unique<Request>(request);
    reviewed->previous = running->as_they_are;
    reviewed_fleet = running->FleetFor(snapshot);
    for (const std::string& warning : running->warnings) AddWarning(decision, warning);
  }
  const Snapshot& fleet = reviewed_fleet ? *reviewed_fleet : snapshot;
  Job job(pipeline, fleet, reviewed ? *reviewed : request, outcome.replicas, splitter,
          options.decide.explain);
  job.running = running;

  if (options.earlier != nullptr && StillHolds(job, *options.earlier, outcome)) {
    decision = *options.earlier;
  } else if (running != nullptr && running->staying != running->as_they_are) {
    SearchWithReplaced(job, fleet, options, outcome);
  } else {
    Search(job, options, outcome);
  }
  if (!pipeline.guards_running()) return;

  if (decision.scheduled()) {
    // Scaled to zero, it stays listed even where no cluster passes the filters any more.
    if (decision.clusters.empty())
      decision.clusters = InPlace(job.fleet, LetGo(job.fleet, request, request.previous));
    if (request.replicas == 0) {
      for (ClusterDecision& each : decision.clusters) each.replicas = 0;
    }
  } else if (!options.in_gang && MayGrowPartly(request) &&
             (!request.previous.empty() || !request.evicting_from.empty())) {
    GrowPartly(job, GroupsToTry(request), request.previous, decision,
               options.list_additions ? &outcome.additions : nullptr);
  }
}

}  // namespace

std::optional<Failure> Prepare(const Pipeline& pipeline, const Snapshot& snapshot,
                               const Request& given, Outcome& outcome) {
  // An empty Snapshot comes from no cache.
  const auto& cache = detail::Access::Data(snapshot).options;
  if (const Status status = cache ? pipeline.CheckCache(*cache) : Status(); !status.ok())
    return Failure{FailureReason::kInvalidRequest, status.ToString()};
  if (given.lacks_policy)
    return Failure{FailureReason::kNoPolicy, "no propagation policy selects it"};
  if (const Status status = ValidateFor(pipeline, given); !status.ok()) {
    return Failure{FailureReason::kInvalidRequest, status.ToString()};
  }
  if (auto failure = Rewrite(pipeline, FleetView(snapshot), given, outcome.rewritten))
    return failure;
  outcome.replicas = Job::DigestReplicas(outcome.RequestFor(given), detail::Access::Data(snapshot));
  return std::nullopt;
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

Status ValidateFor(const Pipeline& pipeline, const Request& request) {
  if (Status status = Validate(request); !status.ok()) return status;
  for (const Stage<Plugin>& stage : pipeline.all) {
    if (Status status = stage.Call(&Plugin::Validate, request); !status.ok()) return status;
  }
  return {};
}

Outcome RunCycle(const Pipeline& pipeline, const Snapshot& snapshot, const Request& request,
                 const CycleOptions& options) {
  const auto blank = [&] {
    return Outcome{.decision = {.request = request.binding ? *request.binding : request.workload,
                                .snapshot = snapshot.version(),
                                .policy = request.policy}};
  };
  Outcome outcome = blank();
  try {
    Decide(pipeline, snapshot, request, options, outcome);
  } catch (const std::exception& error) {
    outcome = blank();
    outcome.decision.failure = FailureOf(error);
  }
  Decision& decision = outcome.decision;
  if (decision.failure && !decision.partial && pipeline.guards_running() &&
      !RanOutOfTime(decision) && decision.failure->reason != FailureReason::kSuspended &&
      decision.failure->reason != FailureReason::kInvalidRequest) {
    KeepWhatRemains(FleetView(snapshot), request, decision);
  }
  return outcome;
}

}  // namespace placement
