// Karmada lists the regions by size, weight and name. A combination is a subsequence that first
// meets the needs with its last region. The best has the most weight, then the most clusters, then
// the earliest regions. Both sums are additive, so the best completion of a partial combination
// depends only on how many regions and clusters it has, and dynamic programming finds it.
#include "cluster/region_choice.hpp"

#include <algorithm>
#include <optional>
#include <tuple>

namespace placement {
namespace {

constexpr std::size_t kMostStates = std::size_t{1} << 28U;

struct Value {
  std::int64_t weight = -1;  // Negative if there is no completion.
  std::size_t clusters = 0;
  auto operator<=>(const Value&) const = default;
};

// Positions in `listed`, or nothing if the table would be too large.
std::optional<std::vector<std::size_t>> BestCombination(std::span<const Region* const> listed,
                                                        const RegionNeeds& needs) {
  // Each region brings a cluster, so no combination is longer than the clusters that it needs.
  const std::size_t sizes = std::min({needs.most, needs.least_clusters, listed.size()});
  const std::size_t counts = needs.least_clusters + 1;
  if (sizes * counts > kMostStates / listed.size()) return std::nullopt;
  const auto after = [&](std::size_t count, const Region& region) {
    return std::min(count + region.clusters, needs.least_clusters);
  };
  const auto complete = [&](std::size_t size, std::size_t count) {
    return size >= needs.least && count == needs.least_clusters;
  };

  std::vector<Value> best(sizes * counts);
  std::vector<bool> takes(listed.size() * best.size());
  for (std::size_t position = listed.size(); position-- > 0;) {
    const Region& region = *listed[position];
    // Rising sizes read only entries that this region has not yet touched.
    for (std::size_t size = 0; size < std::min(sizes, position + 1); ++size) {
      for (std::size_t count = size; count < counts; ++count) {
        const std::size_t next = after(count, region);
        Value rest;
        if (complete(size + 1, next)) {
          rest = {0, 0};
        } else if (size + 1 < sizes) {
          rest = best[(size + 1) * counts + next];
        }
        const Value taken{rest.weight + region.weight, rest.clusters + region.clusters};
        if (rest.weight < 0 || taken < best[size * counts + count]) continue;
        best[size * counts + count] = taken;
        takes[position * best.size() + size * counts + count] = true;
      }
    }
  }

  std::vector<std::size_t> chosen;
  std::size_t count = 0;
  for (std::size_t position = 0; position < listed.size() && !complete(chosen.size(), count);
       ++position) {
    if (!takes[position * best.size() + chosen.size() * counts + count]) continue;
    chosen.push_back(position);
    count = after(count, *listed[position]);
  }
  return chosen;
}

}  // namespace

RegionChoice ChooseRegions(std::span<const Region> regions, const RegionNeeds& needs) {
  std::vector<const Region*> listed;
  std::size_t clusters = 0;
  for (const Region& region : regions) {
    listed.push_back(&region);
    clusters += region.clusters;
  }
  if (needs.least > std::min(needs.most, regions.size()) || needs.least_clusters > clusters)
    return {};

  std::vector<const Region*> best;
  if (needs.least_clusters <= needs.least) {
    // Any `least` regions have enough clusters, so the best are simply the heaviest.
    std::ranges::sort(listed, [](const Region* a, const Region* b) {
      return std::tie(b->weight, b->clusters, a->name) < std::tie(a->weight, a->clusters, b->name);
    });
    best.assign(listed.begin(), listed.begin() + static_cast<std::ptrdiff_t>(needs.least));
  } else {
    std::ranges::sort(listed, [](const Region* a, const Region* b) {
      return std::tie(a->clusters, b->weight, a->name) < std::tie(b->clusters, a->weight, b->name);
    });
    const std::optional<std::vector<std::size_t>> positions = BestCombination(listed, needs);
    if (!positions) return {.too_large = true};
    for (const std::size_t position : *positions) best.push_back(listed[position]);
  }

  // Karmada then settles for the shortest run of the heaviest that meets the needs too.
  std::ranges::sort(best, [](const Region* a, const Region* b) {
    return std::tie(b->weight, a->name) < std::tie(a->weight, b->name);
  });
  RegionChoice choice;
  clusters = 0;
  for (const Region* region : best) {
    if (choice.regions.size() >= needs.least && clusters >= needs.least_clusters) break;
    choice.regions.push_back(static_cast<std::size_t>(region - regions.data()));
    clusters += region->clusters;
  }
  return choice;
}

}  // namespace placement
