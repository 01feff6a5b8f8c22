#pragma once

#include <cstdint>
#include <string>
#include <vector>
#include "placement/model/object.hpp"
#include "placement/model/pod.hpp"

namespace placement {

// The objects by which a member's API server changes or refuses a pod.

struct LimitRange {
  static constexpr ObjectKind kKind{"LimitRange", /*namespaced=*/true};

  struct Item {
    enum class Of : std::uint8_t { kContainer, kPod, kClaim };

    Of of = Of::kContainer;
    ResourceList min, max, max_ratio;
    ResourceList default_limits, default_requests;
    bool operator==(const Item&) const = default;
  };

  std::string cluster;
  std::string namespace_name = "default";
  std::string name;
  std::vector<Item> items;
};

struct RuntimeClass {
  static constexpr ObjectKind kKind{"RuntimeClass"};

  std::string cluster;
  std::string name;
  ResourceList overhead;
  Labels node_selector;
  std::vector<Toleration> tolerations;
};

// One of a member's own classes, which may differ from the control plane's class of that name.
struct PriorityClass {
  static constexpr ObjectKind kKind{"PriorityClass"};

  std::string cluster;
  std::string name;
  std::int32_t value = 0;
  bool global_default = false;
  bool may_preempt = true;
};

// Karmada's quota of one namespace over all clusters.
struct FederatedResourceQuota {
  static constexpr ObjectKind kKind{"FederatedResourceQuota", /*namespaced=*/true,
                                    /*in_control_plane=*/true};

  // The part of the quota that Karmada keeps as a ResourceQuota in one member.
  struct Assignment {
    std::string cluster;
    ResourceList hard;
    ResourceList used;
  };

  std::string namespace_name = "default";
  std::string name;
  ResourceList overall;  // By the name of a resource that pods request, such as "cpu".
  ResourceList overall_used;
  std::vector<Assignment> assignments;
};

}  // namespace placement
