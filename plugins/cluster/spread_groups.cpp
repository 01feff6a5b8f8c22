#include "cluster/spread_groups.hpp"

#include <algorithm>

namespace placement {

namespace {

// REQUIRES: no cluster has several values of the label or field.
std::vector<SymbolId> ValuesBySlot(const FleetView& fleet, SymbolId key, bool is_label) {
  std::vector<SymbolId> values(fleet.block_count() * kBlockRows);
  for (std::size_t index = 0; index < fleet.block_count(); ++index) {
    const ClusterBlock block = fleet.block(index);
    (is_label ? block.labels() : block.fields())
        .ForEach(key, [&](const LabelEntry& label, const RowMask& rows) {
          rows.ForEach([&](std::size_t row) { values[SlotAt(index, row)] = label.value; });
        });
  }
  return values;
}

}  // namespace

std::string_view SpreadKey(const SpreadConstraint& constraint) {
  switch (constraint.field) {
    case SpreadField::kCluster:
      return "cluster";
    case SpreadField::kRegion:
      return "region";
    case SpreadField::kZone:
      return "zone";
    case SpreadField::kProvider:
      return "provider";
    case SpreadField::kLabel:
      break;
  }
  return constraint.label;
}

SpreadGroups::SpreadGroups(const SpreadConstraint& constraint, const FleetView& fleet,
                           std::span<Candidate* const> clusters) {
  // A table with open addressing, kept at most half full: this runs for every cluster of a request.
  constexpr std::uint32_t kEmpty = UINT32_MAX;
  std::vector<std::uint32_t> table(128, kEmpty);
  const auto entry_for = [&](SymbolId name) -> std::uint32_t& {
    std::size_t at = (name.hash() * 0x9E3779B97F4A7C15U) >> 32U;
    while (table[at &= table.size() - 1] != kEmpty && names_[table[at]] != name) ++at;
    return table[at];
  };
  const auto group_of = [&](SymbolId name) {
    if (const std::uint32_t known = entry_for(name); known != kEmpty) return known;
    names_.push_back(name);
    const auto group = static_cast<std::uint32_t>(names_.size() - 1);
    const bool grows = 2 * names_.size() > table.size();
    if (grows) table.assign(4 * table.size(), kEmpty);
    for (std::uint32_t each = grows ? 0 : group; each <= group; ++each)
      entry_for(names_[each]) = each;
    return group;
  };

  const Symbol key = fleet.interner().Intern(SpreadKey(constraint));
  starts_.reserve(clusters.size() + 1);
  groups_.reserve(clusters.size());
  starts_.push_back(0);
  // Where most clusters are asked about, the blocks' indexes are quicker to read than each cluster.
  constexpr std::size_t kManyInBlock = 32;
  if (constraint.field != SpreadField::kZone &&
      clusters.size() > kManyInBlock * fleet.block_count()) {
    const std::vector<SymbolId> values =
        ValuesBySlot(fleet, key, constraint.field == SpreadField::kLabel);
    for (const Candidate* candidate : clusters) {
      if (const SymbolId value = values[candidate->slot]) groups_.push_back(group_of(value));
      starts_.push_back(static_cast<std::uint32_t>(groups_.size()));
    }
    return;
  }
  for (const Candidate* candidate : clusters) {
    const ClusterView cluster = fleet.cluster(candidate->slot);
    for (const LabelSet::Label& label :
         constraint.field == SpreadField::kLabel ? cluster.labels() : cluster.fields()) {
      if (label.key != key) continue;
      const std::uint32_t group = group_of(label.value);
      if (std::find(groups_.begin() + starts_.back(), groups_.end(), group) == groups_.end())
        groups_.push_back(group);
    }
    overlapping_ = overlapping_ || groups_.size() - starts_.back() > 1;
    starts_.push_back(static_cast<std::uint32_t>(groups_.size()));
  }
}

}  // namespace placement
