#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <vector>

#include "placement/plugin/cluster_plugin.hpp"

// Room from what a cluster says of itself: its resource summary and its resource models.
namespace placement {

// What one replica asks for or, for a set, all of its replicas together.
[[nodiscard]] std::vector<Demand> DemandsOfUnit(const Cycle& cycle);

// Sets `room`, `cap` and `basis` from the summaries; 0 and kUnknown where there is none.
void EstimateFromSummaries(const FleetView& fleet, std::span<const Demand> demands,
                           std::span<Candidate> candidates);
[[nodiscard]] Limit SummaryLimit(const FleetView& fleet, Slot cluster,
                                 std::span<const Demand> demands);

struct ModelRoom {
  std::int32_t room = 0;
  SymbolId limited_by;
  bool names_all = true;  // The grades name every resource that is asked for.
};
// Each grade counts as empty nodes of its least size; the summary's free pod slots still hold.
[[nodiscard]] ModelRoom RoomInModels(const FleetView& fleet, Slot cluster,
                                     std::span<const Demand> demands);

inline std::int32_t ToCount(std::int64_t count) {
  return static_cast<std::int32_t>(std::min<std::int64_t>(count, kUnlimited));
}

// The candidates whose cluster has any of the flags that `flags_of` picks from its block.
template <typename FlagsOf>
std::vector<Candidate*> CandidatesWith(const FleetView& fleet, std::span<Candidate> candidates,
                                       const FlagsOf& flags_of) {
  std::vector<Candidate*> found;
  auto next = candidates.begin();
  for (std::size_t block = 0; block < fleet.block_count(); ++block) {
    const RowMask rows = flags_of(fleet.block(block).flags());
    if (rows.empty()) continue;
    next = std::ranges::lower_bound(next, candidates.end(), SlotAt(block, 0), {}, &Candidate::slot);
    for (; next != candidates.end() && BlockOf(next->slot) == block; ++next) {
      if (rows.Test(RowOf(next->slot))) found.push_back(&*next);
    }
  }
  return found;
}

// Calls work(candidate) for each, on several threads if they have many nodes.
template <typename Work>
void ForEachCluster(const Cycle& cycle, std::span<Candidate* const> clusters, const Work& work) {
  std::size_t rows = 0;
  for (const Candidate* each : clusters) rows += cycle.fleet().cluster(each->slot).node_count();
  cycle.ForEach(clusters.size(), rows, [&](std::size_t i) { work(*clusters[i]); });
}

}  // namespace placement
