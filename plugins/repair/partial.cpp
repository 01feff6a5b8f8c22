#include "repair/partial.hpp"

#include <algorithm>
#include <numeric>
#include <utility>
#include <vector>

#include "cluster/needs.hpp"
#include "repair/coverage.hpp"
#include "repair/rules.hpp"
#include "repair/search.hpp"

namespace placement::repair {
namespace {

// Drops every minGroups, and raises each cap to what the clusters that must be used need.
void KeepOnlyCaps(Problem& problem) {
  Coverage forced(problem);
  std::vector<std::int64_t> loads(problem.caps.size());
  for (std::uint32_t item = 0; item < problem.items.size(); ++item) {
    if (problem.items[item].least == 0) continue;
    forced.Add(item);
    for (const std::uint32_t group : problem.items[item].groups)
      loads[group] += problem.items[item].least;
  }
  problem.least_clusters = 1;
  problem.most_clusters = std::max(problem.most_clusters, forced.size());
  for (std::size_t rule = 0; rule < problem.rules.size(); ++rule) {
    problem.rules[rule].least = 0;
    problem.rules[rule].most = std::max(problem.rules[rule].most, forced.covered(rule));
  }
  for (std::size_t group = 0; group < loads.size(); ++group)
    problem.caps[group] = std::max(problem.caps[group], loads[group]);
}

void GiveCopiesAsFarAsTheyFit(const Cycle& cycle, std::span<Candidate> candidates) {
  const auto holds = [&](const Candidate* each) {
    const std::int64_t most = std::int64_t{each->held} + each->cap;
    return static_cast<std::int32_t>(std::min<std::int64_t>(most, cycle.request().replicas));
  };
  const auto must_stay = [](const Candidate& each) { return each.current() || each.replicas > 0; };
  std::vector<Candidate*> preferred;
  for (Candidate& each : candidates) {
    if (must_stay(each) || holds(&each) > 0) preferred.push_back(&each);
  }
  std::ranges::sort(preferred, [&](const Candidate* a, const Candidate* b) {
    return holds(a) != holds(b) ? holds(a) > holds(b) : Ranks(a, b);
  });
  Problem problem = ChoosingProblem(cycle, preferred, must_stay);
  KeepOnlyCaps(problem);
  const Solution solution = Solve(std::move(problem));
  for (std::size_t i = 0; solution.counts && i < preferred.size(); ++i) {
    if ((*solution.counts)[i] > 0)
      preferred[i]->replicas = std::max(preferred[i]->replicas, holds(preferred[i]));
  }
}

// With caps alone, whatever total has an answer has one for fewer too, so bisection finds the most.
void ShareAsManyAsFit(const Cycle& cycle, std::span<Candidate> candidates, std::int64_t total) {
  Placement rules = cycle.request().placement;
  for (ReplicaLimit& each : rules.replica_limits) each.min = 0;
  const auto pose = [&](RoomUse use, std::int64_t count) {
    const auto allowance = [&](const Candidate& each) {
      return GrowingFrom(each.replicas, each, use);
    };
    std::vector<Problem::Item> full;
    // Only replicas that are there already may break a cap.
    const bool yields = use != RoomUse::kCheckedFirst;
    Problem problem = SharingProblem(cycle, candidates, {rules, allowance, yields}, full);
    if (yields) KeepOnlyCaps(problem);
    problem.total = count;
    return problem;
  };

  // A cluster without a static weight is not in the problem, and keeps what it has.
  std::int64_t enough = 0;
  std::int64_t room = 0;
  const Problem whole = pose(RoomUse::kAny, total);
  for (const Candidate& each : candidates) total -= each.replicas;
  for (const Problem::Item& item : whole.items) {
    enough += item.least;
    room += item.most;
  }
  std::int64_t most = std::min(total + enough, room);

  Solution best;
  for (std::int64_t count = most; enough < most; count = std::midpoint(most, enough)) {
    Solution solution =
        SolveWithCheckedRoomFirst(candidates, [&](RoomUse use) { return pose(use, count); });
    if (solution.counts) {
      enough = count;
      best = std::move(solution);
    } else {
      most = count - 1;
    }
  }
  for (std::size_t i = 0; best.counts && i < best.problem.items.size(); ++i)
    best.problem.items[i].cluster->replicas = static_cast<std::int32_t>((*best.counts)[i]);
}

}  // namespace

void FillPartly(const Cycle& cycle, std::span<Candidate> candidates, std::int32_t total) {
  if (SharesOut(cycle)) return ShareAsManyAsFit(cycle, candidates, total);
  GiveCopiesAsFarAsTheyFit(cycle, candidates);
}

}  // namespace placement::repair
