#pragma once

#include <algorithm>
#include <string_view>

#include "placement/model/selector.hpp"

namespace placement {

inline constexpr std::string_view kArchitectureLabel = "kubernetes.io/arch";

inline bool MentionsArchitecture(const NodeSelectorTerm& term) {
  return std::ranges::count(term.match_expressions, kArchitectureLabel, &Requirement::key) > 0;
}

}  // namespace placement
