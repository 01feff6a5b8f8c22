#pragma once

#include <cstddef>
#include <cstdint>

#include "placement/plugin/mask_index.hpp"
#include "placement/plugin/matching.hpp"

namespace placement::detail {

// The best of a selector's In clauses to use with an index by label. `crowd(label)` says how many
// entries the index has under one label, and the first clause whose labels have the fewest together
// is returned. The result is null if the selector has no In clause.
template <typename Crowd>
[[nodiscard]] const Selector::Clause* NarrowestClause(const Selector& selector,
                                                      const Crowd& crowd) {
  const Selector::Clause* narrowest = nullptr;
  std::size_t fewest = SIZE_MAX;
  for (const Selector::Clause& clause : selector.clauses()) {
    if (clause.op != Operator::kIn) continue;
    std::size_t count = 0;
    for (const Symbol& value : clause.values) count += crowd(LabelEntry{clause.key, value});
    if (count < fewest) {
      narrowest = &clause;
      fewest = count;
    }
  }
  return narrowest;
}

}  // namespace placement::detail
