#pragma once

#include "placement/plugin/cluster_view.hpp"

namespace placement {

// Whether `selector` matches a namespace that has these labels, or none if they are null. The API
// server labels each namespace with its name, so files written by hand need not.
inline bool SelectsNamespace(const Selector& selector, SymbolId name, const LabelSet* labels,
                             const Interner& interner) {
  constexpr std::string_view kNameLabel = "kubernetes.io/metadata.name";
  const bool asks_name = std::ranges::any_of(
      selector.clauses(),
      [&](const Selector::Clause& clause) { return clause.key.text() == kNameLabel; });
  if (!asks_name) return labels != nullptr ? selector.Matches(*labels) : selector.Matches({});
  Labels all{{std::string(kNameLabel), name.text()}};
  if (labels != nullptr) {
    for (const auto& [key, value] : labels->all()) all.emplace(key.text(), value.text());
  }
  return selector.Matches(LabelSet(all, interner));
}

}  // namespace placement
