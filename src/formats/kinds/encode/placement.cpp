#include <algorithm>
#include <array>
#include <iterator>

#include "src/formats/kinds/encode/writer.hpp"

namespace placement::io {
namespace {

void WriteAffinityParts(Writer& out, const ClusterAffinity& affinity) {
  out.Optional("clusterNames", affinity.cluster_names);
  out.Optional("exclude", affinity.exclude);
  if (!affinity.label_selector.empty()) out.Key("labelSelector").Write(affinity.label_selector);
  if (affinity.field_selector.empty()) return;
  out.Key("fieldSelector").Object([&] { out.List("matchExpressions", affinity.field_selector); });
}

void WriteClusterAffinity(Writer& out, std::string_view key, const ClusterAffinity& affinity) {
  out.Key(key).Object([&] { WriteAffinityParts(out, affinity); });
}

void WriteGroup(Writer& out, const AffinityGroup& group) {
  const auto write_named = [&](const auto& named) {
    out.Key("affinityName").Write(named.name);
    WriteAffinityParts(out, named.affinity);
  };
  write_named(group);
  out.Objects("overflowAffinities", group.overflow, write_named);
}

void WriteSpreadBy(Writer& out, const SpreadConstraint& constraint) {
  constexpr std::array kFields = {"cluster", "region", "zone", "provider", ""};
  out.Optional("spreadByField",
               std::string_view(kFields.at(static_cast<std::size_t>(constraint.field))));
  out.Optional("spreadByLabel", constraint.label);
}

void WriteLimits(Writer& out, const Placement& placement) {
  out.Objects("replicaLimits", placement.replica_limits, [&](const ReplicaLimit& limit) {
    WriteClusterAffinity(out, "targetCluster", limit.target);
    out.Optional("min", limit.min);
    out.Optional("max", limit.max);
  });
}

void WriteDivision(Writer& out, const Placement& placement, bool additions) {
  const Division division = placement.division;
  out.Key("replicaSchedulingType")
      .Write(division == Division::kDuplicated ? "Duplicated" : "Divided");
  if (division == Division::kDuplicated) return;
  out.Key("replicaDivisionPreference");
  if (division == Division::kAggregated) {
    out.Write(additions && placement.by_price ? "Cheapest" : "Aggregated");
    return;
  }
  out.Write("Weighted");
  out.Key("weightPreference").Object([&] {
    if (division == Division::kDynamicWeight)
      out.Key("dynamicWeight")
          .Write(additions && placement.by_score ? "Score" : "AvailableReplicas");
    out.Objects("staticWeightList", placement.static_weights, [&](const StaticWeight& rule) {
      WriteClusterAffinity(out, "targetCluster", rule.target);
      out.Key("weight").Write(rule.weight);
    });
  });
}

}  // namespace

void Writer::PlacementMembers(const Placement& placement, bool additions) {
  if (placement.cluster_affinity) {
    WriteClusterAffinity(*this, "clusterAffinity", *placement.cluster_affinity);
  }
  Objects("clusterAffinities", placement.cluster_affinities,
          [&](const AffinityGroup& group) { WriteGroup(*this, group); });
  Optional("clusterTolerations", placement.cluster_tolerations);
  Objects("spreadConstraints", placement.spread_constraints, [&](const SpreadConstraint& each) {
    WriteSpreadBy(*this, each);
    Optional("minGroups", each.min_groups);
    Optional("maxGroups", each.max_groups);
    if (additions) Optional("maxPercent", each.max_percent);
  });
  Key("replicaScheduling").Object([&] { WriteDivision(*this, placement, additions); });
  if (additions) WriteLimits(*this, placement);
}

void Writer::Additions(const Placement& placement) {
  WriteLimits(*this, placement);
  std::vector<SpreadConstraint> shares;
  std::ranges::copy_if(placement.spread_constraints, std::back_inserter(shares),
                       [](const SpreadConstraint& each) { return each.max_percent != 0; });
  Objects("spreadConstraints", shares, [&](const SpreadConstraint& share) {
    WriteSpreadBy(*this, share);
    Key("maxPercent").Write(share.max_percent);
  });
  if (placement.by_price) Key("replicaDivisionPreference").Write("Cheapest");
  if (placement.by_score) Key("dynamicWeight").Write("Score");
}

}  // namespace placement::io
