#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

namespace placement {

struct Region {
  std::string_view name;
  std::int64_t weight = 0;  // Not negative.
  std::size_t clusters = 0;
};

struct RegionNeeds {
  std::size_t least = 1;  // At least 1.
  std::size_t most = 1;
  std::size_t least_clusters = 0;
};

struct RegionChoice {
  std::vector<std::size_t> regions;  // Positions, heaviest first. Empty if there is no choice.
  bool too_large = false;            // It was not worked out.
};

// The regions that Karmada finds by listing every combination.
[[nodiscard]] RegionChoice ChooseRegions(std::span<const Region> regions, const RegionNeeds& needs);

}  // namespace placement
