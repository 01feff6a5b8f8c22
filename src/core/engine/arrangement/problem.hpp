#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "cache/cluster_data.hpp"
#include "src/core/framework/pod_plan.hpp"

namespace placement::arrangement {

// Some like pods that are to be given nodes. A site is one of the clusters that are searched.
struct Pods {
  struct AtSite {
    const PodPlan* plan = nullptr;  // Null if the pods may not go there.
    std::int32_t most = INT32_MAX;
  };
  static constexpr std::size_t kAnywhere = SIZE_MAX;

  std::vector<AtSite> sites;
  std::int32_t count = 0;
  // They must all be at the same site as the Pods at this position, which are these or earlier
  // ones.
  std::size_t with = kAnywhere;
};

// The pods are added in the order of the list, each under the node filters.
struct Problem {
  std::vector<const detail::ClusterData*> sites;
  std::vector<Pods> pods;

  // Whether all pods have one shape, as the replicas of a Deployment do.
  [[nodiscard]] bool are_alike() const { return pods.size() == 1; }
};

struct Seat {
  std::uint32_t site = 0;
  Slot node = 0;
};

// The seats of the first so many pods, in the order in which the filters accept them.
using Seats = std::vector<Seat>;

}  // namespace placement::arrangement
