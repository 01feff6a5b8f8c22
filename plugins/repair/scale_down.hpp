#pragma once

#include <span>

#include "placement/plugin/cluster_plugin.hpp"

// Scaling down in place: no cluster gains a replica. `current` are the candidates that the workload
// is on, and they hold at least the replicas that it wants. On success, `chosen` has the answer.
namespace placement::repair {

// Drops the pending replicas first, then those in closed clusters, and then those that are not
// ready, as far as the rules allow. Fails if there are none of those, or if the rules cannot be
// kept.
bool DropIdleFirst(const Cycle& cycle, std::span<Candidate> candidates,
                   std::span<Candidate* const> current, Chosen& chosen);

// For rules that so few replicas cannot keep: keeps each as far as it can be kept. For example, one
// replica under minGroups 2 stays in one cluster, and 4 replicas under two floors of 3 are 2 and 2.
bool ShrinkUnderLooserRules(const Cycle& cycle, std::span<Candidate> candidates,
                            std::span<Candidate* const> current, Chosen& chosen);

// Whether the request has too few replicas for its minGroups or its floors, whatever the room.
[[nodiscard]] bool HasTooFewForRules(const Cycle& cycle, std::span<const Candidate> candidates);

}  // namespace placement::repair
