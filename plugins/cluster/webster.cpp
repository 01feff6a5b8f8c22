#include "cluster/webster.hpp"

#include <algorithm>
#include <bit>

#include "cluster/cluster_lookup.hpp"

namespace placement {
namespace {

double Quotient(const Party& party, std::int64_t given) {
  return party.weight / static_cast<double>(2 * given + 1);
}

bool CanTake(const Party& party, std::span<const std::int64_t> pools) {
  return party.given < party.most &&
         std::ranges::all_of(party.pools, [&](std::uint32_t pool) { return pools[pool] > 0; });
}

void Give(Party& party, std::int64_t count, std::span<std::int64_t> pools) {
  party.given += count;
  for (const std::uint32_t pool : party.pools) pools[pool] -= count;
}

// How many more the party gets if every quotient above `bar` is served.
std::int64_t ShareAbove(const Party& party, double bar, std::int64_t at_most) {
  const std::int64_t most = std::min(party.most, party.given + at_most);
  auto given = static_cast<std::int64_t>(std::clamp(
      (party.weight / bar + 1) / 2, static_cast<double>(party.given), static_cast<double>(most)));
  while (given > party.given && Quotient(party, given - 1) <= bar) --given;
  while (given < most && Quotient(party, given) > bar) ++given;
  return given - party.given;
}

// Serves all quotients above the lowest bar that neither `count` nor a pool is overdrawn by. They
// are exactly what would be served next one at a time. Returns how many that was.
std::int64_t GiveInBulk(std::span<Party* const> open, std::int64_t count,
                        std::span<std::int64_t> pools) {
  std::vector<std::int64_t> left;
  const auto total_above = [&](double bar) -> std::int64_t {
    left.assign(pools.begin(), pools.end());
    std::int64_t total = 0;
    for (const Party* party : open) {
      const std::int64_t share = ShareAbove(*party, bar, count + 1);
      total += share;
      for (const std::uint32_t pool : party->pools) left[pool] -= share;
    }
    return std::ranges::any_of(left, [](std::int64_t each) { return each < 0; }) ? count + 1
                                                                                 : total;
  };
  // Positive doubles are ordered as their bits are.
  auto too_low = std::bit_cast<std::uint64_t>(0x1p-64);
  auto enough = std::bit_cast<std::uint64_t>(0x1p64);
  std::int64_t served = 0;
  // Shares go nearly as weight / bar, so a few guesses leave fewer replicas than bisection would.
  constexpr int kGuesses = 3;
  const std::int64_t aim = count - std::ssize(open) / 16 - 1;
  double guess = 0;
  for (const Party* party : open) guess += party->weight / static_cast<double>(2 * aim);
  for (int step = 0;
       enough - too_low > 1 && count - served > std::ssize(open) / (step < kGuesses ? 8 : 1);
       ++step) {
    auto bar = std::bit_cast<std::uint64_t>(guess);
    if (step >= kGuesses || bar <= too_low || bar >= enough) bar = too_low + (enough - too_low) / 2;
    const std::int64_t total = total_above(std::bit_cast<double>(bar));
    (total <= count ? enough : too_low) = bar;
    if (total <= count) served = total;
    guess = std::bit_cast<double>(bar) * static_cast<double>(total) / static_cast<double>(aim);
  }
  for (Party* party : open)
    Give(*party, ShareAbove(*party, std::bit_cast<double>(enough), count), pools);
  return served;
}

std::int64_t GiveOneByOne(std::span<Party* const> open, std::int64_t count,
                          std::span<std::int64_t> pools) {
  struct Claim {
    double quotient;
    Party* party;
  };
  const auto after = [](const Claim& a, const Claim& b) {
    if (a.quotient != b.quotient) return a.quotient < b.quotient;
    const bool b_runs = b.party->given < b.party->running;
    if ((a.party->given < a.party->running) != b_runs) return b_runs;
    return a.party->given != b.party->given ? a.party->given > b.party->given
                                            : a.party->tie > b.party->tie;
  };
  std::vector<Claim> claims;
  claims.reserve(open.size());
  for (Party* party : open) claims.push_back({Quotient(*party, party->given), party});
  std::ranges::make_heap(claims, after);
  std::int64_t served = 0;
  while (served < count && !claims.empty()) {
    std::ranges::pop_heap(claims, after);
    Claim& claim = claims.back();
    if (!CanTake(*claim.party, pools)) {
      claims.pop_back();
      continue;
    }
    Give(*claim.party, 1, pools);
    ++served;
    claim.quotient = Quotient(*claim.party, claim.party->given);
    std::ranges::push_heap(claims, after);
  }
  return served;
}

}  // namespace

std::int64_t Webster(std::span<Party> parties, std::int64_t count, std::span<std::int64_t> pools) {
  std::vector<Party*> open;
  open.reserve(parties.size());
  for (Party& party : parties) open.push_back(&party);
  while (count > 0) {
    std::erase_if(open, [&](const Party* party) { return !CanTake(*party, pools); });
    if (open.empty()) break;
    // Parties of no weight take turns, just as parties of equal weight do.
    if (std::ranges::all_of(open, [](const Party* party) { return party->weight == 0; })) {
      for (Party* party : open) party->weight = 1;
    }
    const std::int64_t few = 8 * std::ssize(open) + 32;
    if (count > few) count -= GiveInBulk(open, count, pools);
    count -= GiveOneByOne(open, std::min(count, few), pools);
  }
  return count;
}

std::vector<std::int64_t> StaticWeights(const Cycle& cycle, std::span<Candidate* const> clusters) {
  std::vector<std::int64_t> weights(clusters.size());
  const ClusterLookup lookup(cycle.fleet(), clusters);
  for (const StaticWeight& rule : cycle.request().placement.static_weights) {
    lookup.ForEachMatch(rule.target,
                        [&](std::size_t i) { weights[i] = std::max(weights[i], rule.weight); });
  }
  if (std::ranges::all_of(weights, [](std::int64_t weight) { return weight == 0; }))
    std::ranges::fill(weights, 1);
  return weights;
}

}  // namespace placement
