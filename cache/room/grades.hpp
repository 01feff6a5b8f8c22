#pragma once

#include <cstdint>
#include <vector>

#include "cache/columns/resident.hpp"
#include "placement/plugin/cluster_view.hpp"

namespace placement::detail {

// Puts `count` such pods on the grades' nodes in order, splitting off those that it changes.
// Resources that the models lack are left to the summary.
void TakeFromGrades(std::vector<GradeNodes>& grades, const Resident& resident, std::int64_t count,
                    const Interner& interner);

}  // namespace placement::detail
