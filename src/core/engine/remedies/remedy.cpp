// The search that growth and preemption share. It works on the clusters' caps alone, so the
// repairer keeps every rule of the placement as it does for present room.
//
// Caps rise one step at a time, the cheapest first, until the repairer finds an answer. An early
// step may turn out useless, as when the spread needs another region whatever the first one holds.
// So the steps are then taken back, the dearest first, as far as an answer remains.

#include "src/core/engine/remedies/remedy.hpp"

#include <algorithm>
#include <ranges>

namespace placement {

namespace {

bool RaiseUntilAnswered(Attempt& attempt, Remedy& remedy, std::int16_t tier,
                        std::vector<Remedy::Step>& steps) {
  while (!attempt.TryRepair()) {
    if (!remedy.Raise(tier, steps)) return false;
  }
  return true;
}

// A later tier has no room until the remedy is exhausted in the tiers before it.
bool RaiseTierByTier(Attempt& attempt, Remedy& remedy, std::vector<Remedy::Step>& steps) {
  const std::vector<Candidate> present = attempt.candidates;
  for (Candidate& each : attempt.candidates) each.cap = 0;
  const std::int16_t deepest = std::ranges::max(present, {}, &Candidate::tier).tier;
  for (std::int16_t tier = 0; tier <= deepest; ++tier) {
    for (std::size_t i = 0; i < present.size(); ++i) {
      if (present[i].tier == tier) attempt.candidates[i].cap = present[i].cap;
    }
    if (RaiseUntilAnswered(attempt, remedy, tier, steps)) return true;
  }
  return false;
}

// Takes back as much of the step as still leaves an answer. With `spares_overflow`, that answer may
// not put more replicas into later tiers.
void TakeBack(Attempt& attempt, const Remedy::Step& step, bool spares_overflow) {
  const auto is_later = [&](const Candidate& each) {
    return spares_overflow && each.tier > step.cluster->tier;
  };
  const auto overflow = [&] {
    std::int64_t replicas = 0;
    for (const Candidate* each : attempt.chosen.clusters)
      replicas += is_later(*each) ? each->replicas : 0;
    return replicas;
  };
  const std::int64_t allowed =
      std::ranges::any_of(attempt.candidates, is_later) && attempt.TryRepair() ? overflow() : 0;
  std::int32_t& cap = step.cluster->cap;
  std::int32_t enough = cap;
  std::int32_t too_few = cap - step.added - 1;
  // Most caps are tight already, which the first probe shows.
  for (cap = enough - 1; enough - too_few > 1; cap = too_few + (enough - too_few) / 2) {
    if (attempt.TryRepair() && overflow() <= allowed) {
      enough = cap;
    } else {
      too_few = cap;
    }
  }
  cap = enough;
}

}  // namespace

bool SearchForRoom(Attempt& attempt, Remedy& remedy) {
  const bool by_tier = remedy.precedes_overflow();
  // Each round that fails makes the remedy offer less, so this ends.
  do {
    remedy.Reset();
    std::vector<Remedy::Step> steps;
    if (!(by_tier ? RaiseTierByTier(attempt, remedy, steps)
                  : RaiseUntilAnswered(attempt, remedy, INT16_MAX, steps)))
      return false;
    for (const Remedy::Step& step : std::views::reverse(steps)) TakeBack(attempt, step, by_tier);
  } while (!remedy.Plan());
  return true;
}

}  // namespace placement
