#pragma once

#include <algorithm>
#include <span>
#include <string_view>

#include "placement/model/selector.hpp"
#include "placement/plugin/cluster_view.hpp"

namespace placement {

inline bool Tolerates(std::span<const Toleration> tolerations, std::string_view key,
                      std::string_view value, TaintEffect effect) {
  return std::ranges::any_of(tolerations, [&](const Toleration& each) {
    return (each.effect == TaintEffect::kAny || each.effect == effect) &&
           (each.key.empty() || each.key == key) && (each.any_value || each.value == value);
  });
}

inline bool Tolerates(std::span<const Toleration> tolerations, const TaintEntry& taint) {
  return Tolerates(tolerations, taint.key.text(), taint.value.text(), taint.effect);
}

// Whether the taint keeps out what has only these tolerations.
inline bool Bars(const TaintEntry& taint, std::span<const Toleration> tolerations) {
  return taint.effect != TaintEffect::kPreferNoSchedule && !Tolerates(tolerations, taint);
}

inline RowMask BarredNodes(const NodeBlock& nodes, std::span<const Toleration> tolerations) {
  if (tolerations.empty() || nodes.hard_tainted().empty()) return nodes.hard_tainted();
  RowMask barred;
  nodes.taints().ForEach([&](const TaintEntry& taint, const RowMask& rows) {
    if (Bars(taint, tolerations)) barred |= rows;
  });
  return barred;
}

inline bool ToleratesCordon(std::span<const Toleration> tolerations) {
  return Tolerates(tolerations, "node.kubernetes.io/unschedulable", "", TaintEffect::kNoSchedule);
}

}  // namespace placement
