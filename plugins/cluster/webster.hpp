#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "placement/plugin/cluster_plugin.hpp"

namespace placement {

struct Party {
  double weight = 0;
  std::uint64_t tie = 0;  // The lower wins among equals; distinct.
  std::int64_t given = 0;
  std::int64_t most = kUnlimited;
  std::span<const std::uint32_t> pools;  // Each replica that it gets uses up one of each.
  std::int64_t running = 0;  // A tie goes first to a party that has been given fewer than this.
};

// Gives each of `count` replicas in turn to the highest weight / (2 * given + 1). Ties go by
// `running`, then to fewer given and then by `tie`. It passes over parties at their `most` or with
// an empty pool, and returns how many nobody could take. The work does not grow with `count`.
std::int64_t Webster(std::span<Party> parties, std::int64_t count,
                     std::span<std::int64_t> pools = {});

// The preferred cluster first, then by the profile's rule for ties.
inline std::uint64_t WebsterTie(const Candidate& candidate, bool reversed) {
  const auto preference = static_cast<std::uint64_t>(kUnlimited - candidate.preference);
  return preference << 32U | (reversed ? ~candidate.tie : candidate.tie);
}

// Whether Party::running should be set to what each cluster holds, so that deciding again moves
// nothing.
inline bool FavorsRunning(const Cycle& cycle) {
  const Request& request = cycle.request();
  return request.placement.division == Division::kStaticWeight && !request.previous.empty() &&
         cycle.ties_favor_running();
}

// For each cluster, the greatest weight among the placement's rules that match it, or else 0. If
// none has a weight, all weigh 1.
[[nodiscard]] std::vector<std::int64_t> StaticWeights(const Cycle& cycle,
                                                      std::span<Candidate* const> clusters);

}  // namespace placement
