#pragma once

#include <cstdint>
#include <string_view>

#include "placement/cache.hpp"

// Katalyst's annotations, turned into the columns that NodeOvercommitment reads.
namespace placement::overcommit {

inline constexpr std::int64_t kRatioOne = 1'000'000'000;  // Ratios are exact to nine decimals.

inline constexpr std::string_view kPinnedColumn = "overcommit/pinned-cpu";      // Summed over pods.
inline constexpr std::string_view kPhysicalColumn = "overcommit/physical-cpu";  // With kScaled.
inline constexpr std::string_view kExtraRatioColumn = "overcommit/extra-ratio";  // Above kRatioOne.
inline constexpr std::string_view kFlagsColumn = "overcommit/flags";

enum Flag : std::int64_t {
  kScaled = 1,       // The node has original_allocatable_cpu.
  kBadOriginal = 2,  // That is not a quantity.
  kBadRatio = 4,     // A configured ratio is not a number.
  kStretchesMemory = 8,
  kStaticCpuPolicy = 16,
  kStaticMemoryPolicy = 32,
};

// floor(amount * ratio), held within int64.
[[nodiscard]] std::int64_t Stretch(std::int64_t amount, std::int64_t ratio);

void AddColumns(CacheOptions& options);

// Does what Katalyst's webhook would to each resource that it has not yet scaled.
void ScaleIfUnscaled(Node& node);

}  // namespace placement::overcommit
