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
    bool of_pod = false;  // It bounds the pod's totals, and not each container.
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

}  // namespace placement
