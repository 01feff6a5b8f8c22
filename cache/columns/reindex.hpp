#pragma once

#include <algorithm>
#include <cstddef>

#include "placement/plugin/cow.hpp"
#include "placement/plugin/mask_index.hpp"

namespace placement::detail {

// Moves a row from the entries of `before` to those of `after`, and returns whether they differ. If
// they do not, the index stays shared.
template <typename Entry, typename Items, typename EntryOf>
bool Reindex(Cow<MaskIndex<Entry>>& index, std::size_t row, const Items& before, const Items& after,
             const EntryOf& entry_of) {
  if (std::ranges::equal(before, after)) return false;
  MaskIndex<Entry>& own = index.Write();
  for (const auto& item : before) own.Set(entry_of(item), row, false);
  for (const auto& item : after) own.Set(entry_of(item), row, true);
  return true;
}

inline constexpr auto kLabelEntryOf = [](const auto& label) {
  return LabelEntry{label.key, label.value};
};
inline constexpr auto kTaintEntryOf = [](const auto& taint) {
  return TaintEntry{taint.key, taint.value, taint.effect};
};

}  // namespace placement::detail
