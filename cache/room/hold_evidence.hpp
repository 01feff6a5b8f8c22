#pragma once

#include <cstdint>

#include "cache/fleet_data.hpp"

// How to tell that a held replica has become a pod: by the pod itself, by what its binding reports,
// or by its cluster's summary. A hold that ends early promises room twice, and one that ends late
// only wastes room until it expires, so doubt keeps the hold.
namespace placement::detail {

// How surely a pod is one of a share's replicas. Greater is surer.
enum class PodMatch : std::uint8_t { kNone, kNameAndSize, kLabels, kLabelsAndSize };
[[nodiscard]] PodMatch MatchPod(const Hold::Share& share, const Resident& pod);

// Whether the pod takes nothing on a node that the share's replica does not take there too.
[[nodiscard]] bool TakesNoMore(const Resident& pod, const Hold::Share& share);

// Sets the share's `applied` and `reported` from its workload's binding.
void ReadBinding(const Request& binding, const std::string& cluster, Hold::Share& share);

// What the cluster's summary shows in use of the share's main resource: cpu, else memory, else pod
// slots. Share::summary_base is what that was without the share's pods.
[[nodiscard]] std::int64_t SummaryUse(const FleetData& fleet, const Hold::Share& share);

// Whether the summary that the cluster has just been given counts all of the share's pods.
[[nodiscard]] bool SummaryShows(const FleetData& fleet, const Hold::Share& share);

// Keeps the growth of the summary that has ended one share from also ending `other`.
void RaiseSummaryBase(const FleetData& fleet, const Hold::Share& ended, Hold::Share& other);

}  // namespace placement::detail
