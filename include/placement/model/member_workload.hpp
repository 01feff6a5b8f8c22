#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "placement/model/object.hpp"
#include "placement/model/request.hpp"

namespace placement {

// A Deployment, StatefulSet, ReplicaSet or Job as it stands in a member cluster. Where a fleet has
// no such object, the workload is inferred from its pods' controllers instead.
struct MemberWorkload {
  static constexpr ObjectKind kKind{"MemberWorkload", /*namespaced=*/true};

  [[nodiscard]] static std::string NameOf(const ObjectRef& workload) {
    return workload.kind + '/' + workload.name;
  }

  std::string cluster;
  std::string namespace_name = "default";
  std::string name;  // NameOf(workload), such as "Deployment/web".
  ObjectRef workload;
  std::int32_t replicas = 0;
  PodTemplate pod;
  std::optional<LabelSelector> selector;  // If absent, the labels of `pod` select its pods.
};

}  // namespace placement
