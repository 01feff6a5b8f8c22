#include <algorithm>

#include "builtin.hpp"
#include "cluster/needs.hpp"
#include "cluster/repair/diagnosis.hpp"
#include "cluster/repair/rules.hpp"
#include "cluster/repair/search.hpp"

namespace placement {
namespace {

using repair::Problem;
using repair::Running;

constexpr std::string_view kAllowMoves = "; trigger a reschedule to let running replicas move";

struct Answer {
  std::optional<std::vector<std::int64_t>> counts;
  bool out_of_budget = false;
};

Answer Solve(const Problem& problem) {
  repair::Budget budget = repair::BudgetFor(problem.items.size());
  Answer answer{repair::Solve(problem, budget)};
  answer.out_of_budget = !answer.counts && budget.spent();
  return answer;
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

std::int64_t PreviousTotal(const Request& request) {
  std::int64_t total = 0;
  for (const ClusterReplicas& cluster : request.previous) total += cluster.replicas;
  return total;
}

bool GoesByRoom(const Cycle& cycle) {
  return SharesOut(cycle) && cycle.request().placement.division != Division::kStaticWeight;
}

// Growing only adds, as long as the previous placement is all there and keeps the rules.
bool MustStay(const Cycle& cycle, std::span<const Candidate> candidates) {
  const Request& request = cycle.request();
  const std::int64_t before = PreviousTotal(request);
  if (!GoesByRoom(cycle) || request.fresh || before == 0 || before > request.replicas) return false;
  std::vector<Candidate> all(candidates.begin(), candidates.end());
  std::vector<Candidate*> used;
  std::int64_t kept = 0;
  for (Candidate& each : all) {
    if (each.held > 0) used.push_back(&each);
    kept += each.held;
  }
  return kept == before && repair::KeepsRules(cycle, all, used, &Candidate::held, before);
}

bool SharesAreSound(const Cycle& cycle, std::span<Candidate> candidates, Chosen& chosen) {
  std::erase_if(chosen.clusters, [](const Candidate* each) { return each->replicas == 0; });
  std::int64_t total = 0;
  std::int64_t staying = 0;
  for (const Candidate* each : chosen.clusters) {
    if (each->replicas - each->held > each->cap) return false;
    total += each->replicas;
    staying += std::min(each->replicas, each->held);
  }
  return total == cycle.request().replicas &&
         repair::KeepsRules(cycle, candidates, chosen.clusters, &Candidate::replicas, total) &&
         (staying == PreviousTotal(cycle.request()) || !MustStay(cycle, candidates));
}

// Tries first to leave the running replicas alone, and then without that.
std::optional<Failure> Reshare(const Cycle& cycle, std::span<Candidate> candidates,
                               Chosen& chosen) {
  const Request& request = cycle.request();
  std::int64_t kept = 0;
  for (const Candidate& each : candidates) kept += each.held;
  std::optional<Failure> if_staying;
  if (GoesByRoom(cycle) && !request.fresh && kept > 0) {
    std::vector<Problem::Item> full;
    const Problem gentle = repair::SharingProblem(
        cycle, candidates, kept <= request.replicas ? Running::kStay : Running::kShrink, full);
    const Answer answer = Solve(gentle);
    if (answer.counts) {
      Adopt(gentle, *answer.counts, 0, candidates, chosen);
      return std::nullopt;
    }
    if (MustStay(cycle, candidates)) {
      if (answer.out_of_budget) return repair::OutOfBudget(gentle);
      if_staying = repair::DiagnoseStaying(cycle, gentle);
    }
  }
  std::vector<Problem::Item> full;
  const Problem problem = repair::SharingProblem(cycle, candidates, Running::kMove, full);
  const Answer answer = Solve(problem);
  if (!answer.counts)
    return answer.out_of_budget ? repair::OutOfBudget(problem)
                                : repair::Diagnose(cycle, problem, full);
  // Even an answer that may not be used is handed on, so that the claim can be tried on the nodes.
  Adopt(problem, *answer.counts, 0, candidates, chosen);
  if (if_staying) {
    if_staying->reason = FailureReason::kWouldMoveReplicas;
    if_staying->message += kAllowMoves;
  }
  return if_staying;
}

Problem::Item ShortOfWhole(Candidate& cluster) {
  return {.cluster = &cluster, .most = std::int64_t{cluster.held} + cluster.cap};
}

// For Duplicated replicas, sets of components, and objects that have no replicas.
std::optional<Failure> Rechoose(Cycle& cycle, std::span<Candidate> candidates, bool proposed,
                                Chosen& chosen) {
  const Request& request = cycle.request();
  const auto holds = [&](const Candidate* each) { return repair::HoldsWhole(cycle, *each); };
  // A current cluster is never left out for lack of room, so it stays in the running even if short.
  const auto must_stay = [&](const Candidate& each) { return each.current() && !request.fresh; };
  const bool sound =
      proposed && !chosen.clusters.empty() && std::ranges::all_of(chosen.clusters, holds) &&
      repair::KeepsRules(cycle, candidates, chosen.clusters, &Candidate::replicas, 0);
  if (sound &&
      (request.previous.empty() || std::ranges::none_of(candidates, [&](const Candidate& each) {
         return must_stay(each) && !holds(&each);
       }))) {
    return std::nullopt;
  }

  std::vector<Candidate*> preferred;
  std::vector<Problem::Item> full;
  for (Candidate& each : candidates) {
    if (holds(&each) || must_stay(each)) {
      preferred.push_back(&each);
    } else {
      full.push_back(ShortOfWhole(each));
    }
  }
  std::ranges::sort(preferred, Ranks);
  Problem problem;
  Answer answer;
  if (std::ranges::any_of(candidates, must_stay))
    answer = Solve(problem = repair::ChoosingProblem(cycle, preferred, Running::kStay));
  if (!answer.counts)
    answer = Solve(problem = repair::ChoosingProblem(cycle, preferred, Running::kMove));
  if (!answer.counts)
    return answer.out_of_budget ? repair::OutOfBudget(problem)
                                : repair::Diagnose(cycle, problem, full);

  std::vector<Problem::Item> running_short;
  for (std::size_t i = 0; i < preferred.size(); ++i) {
    if ((*answer.counts)[i] > 0 && !holds(preferred[i]))
      running_short.push_back(ShortOfWhole(*preferred[i]));
  }
  if (!running_short.empty()) {
    // The others are handed on to be tried: if they fall short too, the spread may be at fault.
    Adopt(problem, *answer.counts, request.replicas, candidates, chosen);
    std::erase_if(chosen.clusters, [&](const Candidate* each) { return !holds(each); });
    const Problem::Item& worst = *std::ranges::min_element(running_short, {}, &Problem::Item::most);
    return Failure{FailureReason::kWouldMoveReplicas,
                   "needs " + repair::WholeOf(cycle) +
                       " in each cluster that it runs on, fewer fit: " +
                       repair::NameShortClusters(cycle, running_short) + std::string(kAllowMoves),
                   cycle.LimitOf(*worst.cluster).cause, request.replicas - worst.most};
  }
  if (sound) return std::nullopt;
  if (!full.empty()) {
    cycle.Warn("left out for lack of room for " + repair::WholeOf(cycle) + ": " +
               repair::NameShortClusters(cycle, full));
  }
  Adopt(problem, *answer.counts, cycle.is_component_set() ? 0 : request.replicas, candidates,
        chosen);
  for (const Problem::Item& each : full) chosen.full.push_back(each.cluster);
  return std::nullopt;
}

// Lets a proposal stand if it keeps every rule in its final counts, so that changing profile
// changes only answers that were wrong. Otherwise it searches for counts that do.
class SoundPlacement final : public PlacementRepairer {
 public:
  std::optional<Failure> Repair(Cycle& cycle, std::span<Candidate> candidates, bool proposed,
                                Chosen& chosen) const override {
    if (!SharesOut(cycle)) return Rechoose(cycle, candidates, proposed, chosen);
    if (proposed && SharesAreSound(cycle, candidates, chosen)) return std::nullopt;
    return Reshare(cycle, candidates, chosen);
  }

  [[nodiscard]] bool PinsReplicas(const Cycle& cycle,
                                  std::span<const Candidate> candidates) const override {
    return MustStay(cycle, candidates);
  }
};

}  // namespace

void RegisterSoundPlacement(Registry& registry) {
  registry.cluster["SoundPlacement"] = FactoryOf<SoundPlacement>();
}

}  // namespace placement
