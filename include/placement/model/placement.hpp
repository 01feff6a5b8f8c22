#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "placement/model/selector.hpp"
#include "placement/status.hpp"

// Karmada's Placement, extended with minimum and maximum replicas for each cluster and a maximum
// percentage for each spread group.
namespace placement {

// Selects clusters. A cluster must match all of its parts, so an empty affinity matches every
// cluster.
struct ClusterAffinity {
  std::vector<std::string> cluster_names;
  std::vector<std::string> exclude;
  LabelSelector label_selector;
  std::vector<Requirement> field_selector;  // On provider, region or zone, with In or NotIn.
};

// One entry of overflowAffinities.
struct NamedAffinity {
  std::string name;
  ClusterAffinity affinity;
};

// One entry of clusterAffinities.
struct AffinityGroup {
  std::string name;
  ClusterAffinity affinity;
  // Further tiers of clusters. Each gets only the replicas that `affinity` and the tiers before it
  // have no room for.
  std::vector<NamedAffinity> overflow;
};

enum class SpreadField : std::uint8_t { kCluster, kRegion, kZone, kProvider, kLabel };

// Groups the clusters by `field`, such as by region, and bounds how many groups a workload uses.
struct SpreadConstraint {
  SpreadField field = SpreadField::kCluster;
  std::string label;  // With kLabel, the cluster label whose values form the groups.
  std::int32_t min_groups = 1;
  std::int32_t max_groups = 0;  // 0 if absent.
  // The highest percentage of the replicas that one group may have, rounded up to whole replicas; 0
  // if absent.
  std::int32_t max_percent = 0;
};

// How replicas are shared among the chosen clusters. Each cluster gets all of them (kDuplicated), a
// share by fixed weights (kStaticWeight) or a share by its room (kDynamicWeight), or they go to as
// few clusters as possible (kAggregated).
enum class Division : std::uint8_t { kDuplicated, kStaticWeight, kDynamicWeight, kAggregated };

// The weight, under kStaticWeight, of each cluster that `target` matches.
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

// The rules for which clusters a workload may use, and how its replicas are divided among them.
struct Placement {
  std::optional<ClusterAffinity> cluster_affinity;
  // The groups are tried in order. Set either these or `cluster_affinity`, not both.
  std::vector<AffinityGroup> cluster_affinities;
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

// Checks that the placement is well formed. Errors name the field as Karmada spells it, relative to
// `placement`.
Status Validate(const Placement& placement);

}  // namespace placement
