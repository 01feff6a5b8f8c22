#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>
#include <vector>

#include "placement/model/quantity.hpp"
#include "placement/model/selector.hpp"
#include "placement/status.hpp"
#include "src/core/model/limits.hpp"

// Small checks that the Validate functions are put together from.
#define PLACEMENT_RETURN_IF_ERROR(expression)           \
  do {                                                  \
    if (Status status_ = (expression); !status_.ok()) { \
      return status_;                                   \
    }                                                   \
  } while (false)

namespace placement::checks {

// Neither empty nor too long.
Status Named(std::string_view field, std::string_view name);
Status NotTooLong(std::string_view field, std::string_view name);
Status InRange(std::string_view field, std::int64_t value, std::int64_t least, std::int64_t most);
Status TooMany(std::string_view field, std::size_t count, std::size_t most);
template <typename List>
Status AtMost(std::string_view field, const List& list, std::size_t most) {
  return list.size() <= most ? Status() : TooMany(field, list.size(), most);
}
Status Amount(std::string_view resource, Quantity amount);
Status Amounts(std::string_view field, const ResourceList& list);
Status Taints(const std::vector<Taint>& taints);
Status Selector(const LabelSelector& selector);
Status Term(const NodeSelectorTerm& term);

// `status` under "field[index]".
Status At(std::string_view field, std::size_t index, const Status& status);

// Runs `check` on each item of a list.
template <typename Item, typename Check>
Status Each(std::string_view field, const std::vector<Item>& items, const Check& check,
            std::size_t most = kMaxRules) {
  if (items.size() > most) return TooMany(field, items.size(), most);
  for (std::size_t i = 0; i < items.size(); ++i) {
    if (const Status status = check(items[i]); !status.ok()) return At(field, i, status);
  }
  return {};
}

}  // namespace placement::checks
