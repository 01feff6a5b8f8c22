#include <algorithm>

#include "builtin.hpp"
#include "cluster/needs.hpp"
#include "cluster/shortage.hpp"
#include "repair/diagnosis.hpp"
#include "repair/partial.hpp"
#include "repair/rules.hpp"
#include "repair/scale_down.hpp"
#include "repair/search.hpp"

namespace placement {
namespace {

using repair::Problem;
using repair::RoomUse;
using repair::Solution;

constexpr std::string_view kAllowMoves = "; trigger a reschedule to let running replicas move";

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

// Unless the workload scales down, a closed cluster keeps what it has.
bool TakesFromClosed(const Cycle& cycle, std::span<Candidate* const> current) {
  const auto loses = [](const Candidate* each) {
    return each->closed && each->replicas < each->held;
  };
  return std::ranges::any_of(current, loses) && SumHeld(current) <= cycle.request().replicas;
}

bool SharesAreSound(const Cycle& cycle, std::span<Candidate> candidates,
                    std::span<Candidate* const> current, Chosen& chosen) {
  std::erase_if(chosen.clusters, [](const Candidate* each) { return each->replicas == 0; });
  std::int64_t total = 0;
  std::int64_t staying = 0;
  for (const Candidate* each : chosen.clusters) {
    if (each->replicas - each->held > CheckedRoom(*each)) return false;
    total += each->replicas;
    staying += std::min(each->replicas, each->held);
  }
  return total == cycle.request().replicas && !TakesFromClosed(cycle, current) &&
         repair::KeepsRules(cycle, candidates, chosen.clusters, &Candidate::replicas, total) &&
         (staying == PreviousTotal(cycle.request()) || !MustStay(cycle, candidates));
}

// Which of the running replicas a search must leave where they are.
enum class Keep : std::uint8_t { kAll, kInClosed, kNone };

Solution SolveKeeping(Keep keep, const Cycle& cycle, std::span<Candidate> candidates,
                      std::vector<Problem::Item>& full) {
  return repair::SolveWithCheckedRoomFirst(candidates, [&](RoomUse use) {
    const auto allowance = [&](const Candidate& each) {
      const bool keeps = keep == Keep::kAll || (keep == Keep::kInClosed && each.closed);
      return repair::GrowingFrom(keeps ? each.held : 0, each, use);
    };
    full.clear();
    return repair::SharingProblem(cycle, candidates, {cycle.request().placement, allowance}, full);
  });
}

Solution SolveShrinking(const Cycle& cycle, std::span<Candidate> candidates) {
  const auto allowance = [](const Candidate& each) {
    return repair::Allowance{.most = each.held, .weight = each.held};
  };
  std::vector<Problem::Item> full;
  return repair::Solve(
      repair::SharingProblem(cycle, candidates, {cycle.request().placement, allowance}, full));
}

// Tries first to leave the running replicas alone, and then without that.
std::optional<Failure> Reshare(const Cycle& cycle, std::span<Candidate> candidates,
                               std::span<Candidate* const> current, Chosen& chosen) {
  const Request& request = cycle.request();
  const std::int64_t kept = SumHeld(current);
  const bool shrinks = kept > request.replicas;
  std::vector<Problem::Item> full;

  std::optional<Failure> if_staying;
  if (GoesByRoom(cycle) && !request.fresh && kept > 0) {
    const Solution gentle = shrinks ? SolveShrinking(cycle, candidates)
                                    : SolveKeeping(Keep::kAll, cycle, candidates, full);
    if (gentle.counts) {
      repair::Adopt(gentle.problem, *gentle.counts, 0, candidates, chosen);
      return std::nullopt;
    }
    if (MustStay(cycle, candidates)) {
      if (gentle.out_of_budget) return repair::OutOfBudget(gentle.problem);
      if_staying = repair::DiagnoseStaying(cycle, gentle.problem);
    }
  }

  Solution free;
  if (!shrinks && std::ranges::any_of(current, &Candidate::closed))
    free = SolveKeeping(Keep::kInClosed, cycle, candidates, full);
  if (!free.counts) free = SolveKeeping(Keep::kNone, cycle, candidates, full);
  if (!free.counts) {
    return free.out_of_budget ? repair::OutOfBudget(free.problem)
                              : repair::Diagnose(cycle, free.problem, full);
  }
  // Even an answer that may not be used is handed on, so that the claim can be tried on the nodes.
  repair::Adopt(free.problem, *free.counts, 0, candidates, chosen);
  if (if_staying) {
    if_staying->reason = FailureReason::kWouldMoveReplicas;
    if_staying->message += kAllowMoves;
  }
  return if_staying;
}

// For replicas that are divided among clusters.
std::optional<Failure> RepairShares(Cycle& cycle, std::span<Candidate> candidates, bool proposed,
                                    Chosen& chosen) {
  const Request& request = cycle.request();
  const std::vector<Candidate*> current = CurrentOf(cycle, candidates);
  const std::int64_t excess = SumHeld(current) - request.replicas;
  if (excess > 0 && !request.fresh && repair::DropIdleFirst(cycle, candidates, current, chosen))
    return std::nullopt;
  if (proposed && SharesAreSound(cycle, candidates, current, chosen)) return std::nullopt;
  std::optional<Failure> failure = Reshare(cycle, candidates, current, chosen);

  // Scaling down always succeeds, and so does deciding again on what it left.
  const bool loosens =
      failure && (excess > 0 || (excess == 0 && repair::HasTooFewForRules(cycle, candidates)));
  if (!loosens || !repair::ShrinkUnderLooserRules(cycle, candidates, current, chosen))
    return failure;
  cycle.Warn("the placement's spread and limits are kept only as far as " +
             Count(request.replicas, "replica") + " can keep them");
  return std::nullopt;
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
  const auto must_stay = [&](const Candidate& each) {
    return each.current() && (!request.fresh || each.closed);
  };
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
  Solution solution;
  if (std::ranges::any_of(candidates, must_stay))
    solution = repair::Solve(repair::ChoosingProblem(cycle, preferred, must_stay));
  if (!solution.counts) {
    solution = repair::Solve(
        repair::ChoosingProblem(cycle, preferred, [](const Candidate& /*each*/) { return false; }));
  }
  const Problem& problem = solution.problem;
  if (!solution.counts) {
    return solution.out_of_budget ? repair::OutOfBudget(problem)
                                  : repair::Diagnose(cycle, problem, full);
  }

  std::vector<Problem::Item> running_short;
  for (std::size_t i = 0; i < preferred.size(); ++i) {
    if ((*solution.counts)[i] > 0 && !holds(preferred[i]))
      running_short.push_back(ShortOfWhole(*preferred[i]));
  }
  if (!running_short.empty()) {
    // The others are handed on to be tried: if they fall short too, the spread may be at fault.
    repair::Adopt(problem, *solution.counts, request.replicas, candidates, chosen);
    std::erase_if(chosen.clusters, [&](const Candidate* each) { return !holds(each); });
    const Problem::Item& worst = *std::ranges::min_element(running_short, {}, &Problem::Item::most);
    return Failure{FailureReason::kWouldMoveReplicas,
                   "needs " + repair::WholeOf(cycle) +
                       " in each cluster that it runs on, fewer fit: " +
                       repair::NameShortClusters(cycle, running_short) +
                       std::string(worst.cluster->closed ? "" : kAllowMoves),
                   cycle.LimitOf(*worst.cluster).cause, request.replicas - worst.most};
  }
  if (sound) return std::nullopt;
  if (!full.empty()) {
    cycle.Warn("left out for lack of room for " + repair::WholeOf(cycle) + ": " +
               repair::NameShortClusters(cycle, full));
  }
  repair::Adopt(problem, *solution.counts, cycle.is_component_set() ? 0 : request.replicas,
                candidates, chosen);
  for (const Problem::Item& each : full) chosen.full.push_back(each.cluster);
  return std::nullopt;
}

// Lets a proposal stand if it keeps every rule in its final counts, so that changing profile
// changes only answers that were wrong. Otherwise it searches for counts that do.
class SoundPlacement final : public PlacementRepairer {
 public:
  std::optional<Failure> Repair(Cycle& cycle, std::span<Candidate> candidates, bool proposed,
                                Chosen& chosen) const override {
    if (SharesOut(cycle)) return RepairShares(cycle, candidates, proposed, chosen);
    const Request& request = cycle.request();
    if (request.replicas > 0 || !request.IsWorkload() || cycle.is_component_set())
      return Rechoose(cycle, candidates, proposed, chosen);
    // Karmada deletes a workload's objects, and with some their volumes, from a cluster that its
    // binding no longer lists. So a workload that is scaled to zero stays listed.
    chosen = {.clusters = CurrentOf(cycle, candidates)};
    for (Candidate* each : chosen.clusters) each->replicas = 0;
    return std::nullopt;
  }

  [[nodiscard]] std::vector<std::string> Faults(Cycle& cycle, std::span<Candidate> candidates,
                                                std::span<Candidate* const> used) const override {
    std::vector<std::string> faults;
    const std::int64_t total = SharesOut(cycle) ? cycle.request().replicas : 0;
    std::ignore = repair::KeepsRules(cycle, candidates, used, &Candidate::replicas, total, &faults);
    return faults;
  }

  void FillPartly(const Cycle& cycle, std::span<Candidate> candidates,
                  std::int32_t total) const override {
    repair::FillPartly(cycle, candidates, total);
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
