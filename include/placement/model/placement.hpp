#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "placement/model/selector.hpp"
#include "placement/status.hpp"

// Karmada's Placement, with floors, caps and shares added.
namespace placement {

// Holds when all of its parts do, so an empty one matches every cluster.
struct ClusterAffinity {
  std::vector<std::string> cluster_names;
  std::vector<std::string> exclude;
  LabelSelector label_selector;
  std::vector<Requirement> field_selector;  // On provider, region or zone, with In or NotIn.
};

struct NamedAffinity {
  std::string name;
  ClusterAffinity affinity;
};

struct AffinityGroup {
  std::string name;
  ClusterAffinity affinity;
  std::vector<NamedAffinity> overflow;  // Used in order, once those before are full.
};

enum class SpreadField : std::uint8_t { kCluster, kRegion, kZone, kProvider, kLabel };

struct SpreadConstraint {
  SpreadField field = SpreadField::kCluster;
  std::string label;  // With kLabel.
  std::int32_t min_groups = 1;
  std::int32_t max_groups = 0;   // 0 if absent.
  std::int32_t max_percent = 0;  // Of the replicas in any one group, rounded up; 0 if absent.
};

enum class Division : std::uint8_t { kDuplicated, kStaticWeight, kDynamicWeight, kAggregated };

struct StaticWeight {
  ClusterAffinity target;
  std::int64_t weight = 1;
};

// Bounds the replicas of each eligible cluster that `target` matches.
struct ReplicaLimit {
  ClusterAffinity target;
  std::int32_t min = 0;
  std::optional<std::int32_t> max;
};

struct Placement {
  std::optional<ClusterAffinity> cluster_affinity;
  std::vector<AffinityGroup> cluster_affinities;  // Tried in order. Excludes cluster_affinity.
  std::vector<Toleration> cluster_tolerations;
  std::vector<SpreadConstraint> spread_constraints;
  Division division = Division::kDynamicWeight;
  bool by_price = false;  // With kAggregated: fill the cheapest cluster first, not the roomiest.
  // With kDynamicWeight: share in proportion to the clusters' scores, not their room. Room still
  // caps each share, and the bonus for a cluster that is in use does not count.
  bool by_score = false;
  std::vector<StaticWeight> static_weights;
  std::vector<ReplicaLimit> replica_limits;
  // Names a rule that was set and is not known here. If there is one, deciding fails.
  std::string unknown_rule;
};

// Errors name the field as Karmada spells it, relative to `placement`.
Status Validate(const Placement& placement);

}  // namespace placement
