#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "placement/plugin/cluster_plugin.hpp"

namespace placement {

// "cluster", "region", "zone", "provider", or the label.
[[nodiscard]] std::string_view SpreadKey(const SpreadConstraint& constraint);

// Which groups of one spread constraint each of some clusters is in: one or, for zones, several.
class SpreadGroups {
 public:
  // REQUIRES: the constraint is not by cluster.
  SpreadGroups(const SpreadConstraint& constraint, const FleetView& fleet,
               std::span<Candidate* const> clusters);

  // Groups are numbered in the order that the clusters bring them.
  [[nodiscard]] std::size_t count() const { return names_.size(); }
  [[nodiscard]] const std::string& name(std::size_t group) const { return names_[group].text(); }
  [[nodiscard]] std::span<const std::uint32_t> Of(std::size_t cluster) const {
    return std::span(groups_).subspan(starts_[cluster], starts_[cluster + 1] - starts_[cluster]);
  }
  // Whether some cluster is in several groups.
  [[nodiscard]] bool overlapping() const { return overlapping_; }

 private:
  std::vector<SymbolId> names_;
  std::vector<std::uint32_t> starts_;
  std::vector<std::uint32_t> groups_;
  bool overlapping_ = false;
};

}  // namespace placement
