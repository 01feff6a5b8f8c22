#pragma once

#include <span>
#include <string>

#include "repair/problem.hpp"

// Says why a problem has no answer.
namespace placement::repair {

// `full` are the eligible clusters that were left out because they cannot take their part.
[[nodiscard]] Failure Diagnose(const Cycle& cycle, const Problem& problem,
                               std::span<const Problem::Item> full);

// For a problem that has no answer only because running replicas must stay.
[[nodiscard]] Failure DiagnoseStaying(const Cycle& cycle, const Problem& problem);

[[nodiscard]] Failure OutOfBudget(const Problem& problem);

// "a 2 (cpu), b 0 (memory) and 3 more". REQUIRES: there is a cluster.
[[nodiscard]] std::string NameShortClusters(const Cycle& cycle,
                                            std::span<const Problem::Item> full);

// The Duplicated replicas, or the set, that each chosen cluster must hold.
[[nodiscard]] std::string WholeOf(const Cycle& cycle);

}  // namespace placement::repair
