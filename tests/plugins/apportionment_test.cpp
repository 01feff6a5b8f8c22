// The two methods behind every division, against the slowest way to do each.
#include <algorithm>
#include <cstdint>
#include <map>
#include <tuple>
#include <vector>

#include "cluster/webster.hpp"
#include "repair/packing.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/random.hpp"

namespace placement::testing {
namespace {

using Counts = std::vector<std::int64_t>;
using Pools = std::vector<std::uint32_t>;

Pools SomePools(Random& random, std::size_t count, int chance) {
  Pools pools;
  for (std::uint32_t pool = 0; pool < count; ++pool) {
    if (random.Percent(chance)) pools.push_back(pool);
  }
  return pools;
}

std::int64_t OneAtATime(std::vector<Party>& parties, std::int64_t count, Counts& pools) {
  const auto turn = [](const Party& party) {
    return std::tuple(-party.weight / static_cast<double>(2 * party.given + 1), party.given,
                      party.tie);
  };
  for (; count > 0; --count) {
    Party* next = nullptr;
    for (Party& party : parties) {
      bool open = party.given < party.most;
      for (const std::uint32_t pool : party.pools) open = open && pools[pool] > 0;
      if (open && (next == nullptr || turn(party) < turn(*next))) next = &party;
    }
    if (next == nullptr) break;
    ++next->given;
    for (const std::uint32_t pool : next->pools) --pools[pool];
  }
  return count;
}

TEST_CASE("Webster equals giving one replica at a time, with floors, caps and pools", "[plugins]") {
  std::map<bool, int> left_over;
  ForEachSeed(400, [&](Random& random) {
    const std::int64_t scale = random.OneOf({5, 60, 1000});
    const auto up_to = [&](std::int64_t most) { return random.Between<std::int64_t>(0, most); };
    Counts pools(random.Between<std::size_t>(0, 4));
    for (std::int64_t& pool : pools) pool = up_to(scale);
    std::vector<Pools> memberships(random.Between<std::size_t>(1, 7));
    std::vector<Party> parties;
    const std::int64_t heaviest = random.OneOf({2, 50, INT32_MAX});
    for (Pools& own : memberships) {
      own = SomePools(random, pools.size(), 35);
      Party party{static_cast<double>(up_to(heaviest)), random.Bits()};
      if (random.Percent(30)) party.given = up_to(scale / 3);
      if (random.Percent(50)) party.most = party.given + up_to(scale);
      party.pools = own;
      parties.push_back(party);
    }
    const std::int64_t count = up_to(2 * scale);
    std::vector<Party> expected = parties;
    Counts expected_pools = pools;
    const std::int64_t left = OneAtATime(expected, count, expected_pools);
    CHECK(Webster(parties, count, pools) == left);
    CHECK(pools == expected_pools);
    for (std::size_t i = 0; i < parties.size(); ++i) CHECK(parties[i].given == expected[i].given);
    ++left_over[left > 0];
  });
  CHECK(left_over[true] >= 40);
  CHECK(left_over[false] >= 40);
}

TEST_CASE("Webster shares out billions without counting them", "[plugins]") {
  std::vector<Party> parties = {{1, 0}, {3, 1}, {4, 2, 0, 400'000'000}};
  CHECK(Webster(parties, 2'000'000'000) == 0);
  CHECK(parties[0].given == 400'000'000);
  CHECK(parties[1].given == 1'200'000'000);
  CHECK(parties[2].given == 400'000'000);
}

std::int64_t MostThatFits(std::span<const repair::Bin> bins, Counts pools) {
  if (bins.empty()) return 0;
  std::int64_t best = 0;
  for (std::int64_t count = 0; count <= bins.front().most && std::ranges::min(pools) >= 0;
       ++count) {
    best = std::max(best, count + MostThatFits(bins.subspan(1), pools));
    for (const std::uint32_t pool : bins.front().pools) --pools[pool];
  }
  return best;
}

TEST_CASE("Pack fits exactly what brute force does", "[plugins]") {
  ForEachSeed(400, [&](Random& random) {
    Counts pools(random.Between<std::size_t>(1, 7));
    for (std::int64_t& pool : pools) pool = random.Between(1, 5);
    std::vector<Pools> memberships(random.Between<std::size_t>(1, 7));
    std::vector<repair::Bin> bins;
    for (Pools& own : memberships) {
      own = SomePools(random, pools.size(), 45);
      bins.push_back({random.Between(0, 4), own});
    }
    const std::int64_t most = MostThatFits(bins, pools);
    Budget budget(1'000'000);
    CHECK_FALSE(repair::Pack(bins, pools, most + 1, budget).has_value());
    const auto counts = repair::Pack(bins, pools, most, budget);
    CHECK_FALSE(budget.spent());
    REQUIRE(counts.has_value());
    std::int64_t total = 0;
    for (std::size_t i = 0; i < bins.size(); ++i) {
      const std::int64_t count = (*counts)[i];
      CHECK((count >= 0 && count <= bins[i].most));
      total += count;
      for (const std::uint32_t pool : bins[i].pools) pools[pool] -= count;
    }
    CHECK(total == most);
    CHECK(std::ranges::min(pools) >= 0);
  });
}

TEST_CASE("Pack gives up when its budget is spent", "[plugins]") {
  const std::vector<repair::Bin> bins = {{3}, {3}};
  Budget budget(1);
  CHECK_FALSE(repair::Pack(bins, {}, 4, budget).has_value());
  CHECK(budget.spent());
}

}  // namespace
}  // namespace placement::testing
