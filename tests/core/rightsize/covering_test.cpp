#include "src/core/rightsize/covering.hpp"

#include <algorithm>
#include <cmath>

#include "src/core/generator/random.hpp"
#include "tests/support/catch.hpp"

namespace placement::rightsize {
namespace {

// Infinite if the items from `first` on cannot meet the needs.
double CheapestCover(const Covering& problem, std::size_t first, std::vector<double> needs) {
  if (first == problem.items.size()) return std::ranges::max(needs) <= 0 ? 0 : HUGE_VAL;
  const Covering::Item& item = problem.items[first];
  double least = HUGE_VAL;
  for (std::int64_t count = 0; count <= item.most; ++count) {
    least = std::min(
        least, static_cast<double>(count) * item.cost + CheapestCover(problem, first + 1, needs));
    std::ranges::transform(needs, item.supply, needs.begin(), std::minus<>());
  }
  return least;
}

Covering RandomCovering(generator::Random& random) {
  Covering problem;
  problem.needs.resize(random.Between<std::size_t>(1, 4));
  for (double& need : problem.needs) need = random.Between(0, 40) - 3;
  problem.items.resize(random.Between<std::size_t>(1, 5));
  for (Covering::Item& item : problem.items) {
    item.cost = random.Between(0, 12);
    item.most = random.Between(0, 4);
    for (std::size_t i = 0; i < problem.needs.size(); ++i)
      item.supply.push_back(random.OneOf({0, 1, 4, 7, 8, 16}));
  }
  return problem;
}

TEST_CASE("A cover is the cheapest, and its bound holds however early it stops", "[rightsize]") {
  int solved = 0;
  for (std::uint64_t seed = 0; seed < 2000; ++seed) {
    CAPTURE(seed);
    generator::Random random(seed);
    const Covering problem = RandomCovering(random);
    const double least = CheapestCover(problem, 0, problem.needs);
    CHECK(SolveCovering(problem, random.Between(0, 500)).lower_bound <= least + 1e-6);

    const Cover cover = SolveCovering(problem, 10'000'000);
    REQUIRE(cover.counts.has_value() == std::isfinite(least));
    if (!cover.counts) continue;
    ++solved;
    double cost = 0;
    std::vector<double> needs = problem.needs;
    for (std::size_t i = 0; i < problem.items.size(); ++i) {
      const auto count = static_cast<double>((*cover.counts)[i]);
      REQUIRE((*cover.counts)[i] <= problem.items[i].most);
      cost += count * problem.items[i].cost;
      for (std::size_t j = 0; j < needs.size(); ++j) needs[j] -= count * problem.items[i].supply[j];
    }
    REQUIRE(std::ranges::max(needs) <= 0);
    REQUIRE(cost == least);
    REQUIRE(std::abs(cover.lower_bound - least) < 1e-3);
  }
  CHECK(solved > 500);
}

}  // namespace
}  // namespace placement::rightsize
