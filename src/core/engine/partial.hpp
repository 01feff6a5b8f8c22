#pragma once

#include <span>
#include <vector>

#include "cache/room/hold.hpp"
#include "src/core/engine/evaluation.hpp"
#include "src/core/model/totals.hpp"

// What a failure can still do for a workload: Decision::partial.
namespace placement {

// `totals` without the clusters that the workload must leave whether or not it finds others: those
// that are gone or being deleted, and those that its placement excludes by name. The other clusters
// that a filter refuses are kept, since a mistyped selector must not take a workload down.
[[nodiscard]] Totals LetGo(const FleetView& fleet, const Request& request, Totals totals);

// A placement that adds nothing, in the form of Decision::clusters.
[[nodiscard]] std::vector<ClusterDecision> InPlace(const FleetView& fleet, const Totals& totals);

// Whether a failure may give the workload some of its replicas. A Job and a set of components
// are of no use in part.
[[nodiscard]] bool MayGrowPartly(const Request& request);

// Gives a failure the partial placement that only lets go and scales down, if that is any change.
void KeepWhatRemains(const FleetView& fleet, const Request& request, Decision& decision);

// Gives a failure the partial placement that also adds what fits, in one of `groups`. `previous` is
// the placement as the caller gave it, and the room that is taken is listed in `additions`. It adds
// nothing beyond `most` replicas in all.
void GrowPartly(Evaluation& eval, std::span<const AffinityGroup> groups, const Totals& previous,
                std::int64_t most, Decision& decision, std::vector<detail::Addition>* additions);

}  // namespace placement
