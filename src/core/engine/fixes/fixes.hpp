#pragma once

#include <vector>

#include "src/core/engine/fixes/fix_search.hpp"

namespace placement {

// Whether the decision failed for a reason that a Fix could lift.
[[nodiscard]] bool MayHaveFixes(const Decision& decision);

// The fixes for a request that `test` refuses, the smallest first.
[[nodiscard]] std::vector<Fix> FindFixes(const Pipeline& pipeline, const Snapshot& fleet,
                                         const Request& request, const Failure& failure,
                                         FixSearch::Test test);

// Sets the fixes of a request that has been decided alone, on `fleet`. Its partial placement may
// hold room there.
void AddFixes(const Placer& placer, const Snapshot& fleet, const Request& request,
              Decision& decision);

// `placer` without the options that only add to an answer.
[[nodiscard]] Placer ForTrying(const Placer& placer);

}  // namespace placement
