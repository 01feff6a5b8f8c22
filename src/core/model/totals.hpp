#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "placement/decision.hpp"

// A placement as the number of replicas in each cluster.
namespace placement {

using Totals = std::vector<ClusterReplicas>;

// A lone component beside a replica count only says what one replica looks like.
[[nodiscard]] inline bool IsComponentSet(const Request& request) {
  if (request.groups) return false;
  return request.components.size() > 1 || (request.components.size() == 1 && request.replicas == 0);
}

// Whether the request's replicas are shared out, rather than given whole to each cluster.
[[nodiscard]] inline bool IsDivided(const Request& request) {
  return !IsComponentSet(request) && request.placement.division != Division::kDuplicated;
}

// The replicas that Karmada expects in each cluster for one whole set of components, as for the
// head and the workers of a RayService. It is 0 unless the request is such a binding.
[[nodiscard]] inline std::int32_t ReplicasOfSet(const Request& request) {
  const bool is_counted = request.figures != nullptr && request.figures->components.size() <= 1;
  return is_counted && request.binding && IsComponentSet(request) ? request.figures->replicas : 0;
}

// A cluster gets at most one set of components, but any number of groups. So for counting room,
// this turns a set into `most` groups, or as many as one request may have.
void CountSetsAsGroups(Request& request, std::int32_t most);

[[nodiscard]] std::int64_t SumOf(std::span<const ClusterReplicas> totals);

// Null if the cluster is not among them.
[[nodiscard]] const ClusterReplicas* FindTotal(std::span<const ClusterReplicas> totals,
                                               std::string_view cluster);
[[nodiscard]] std::int32_t ReplicasOn(std::span<const ClusterReplicas> totals,
                                      std::string_view cluster);

// Of Decision::placement(); empty if there is none.
[[nodiscard]] Totals TotalsOf(const Decision& decision);

// Lowers the totals in proportion until they add up to at most `most`.
void ScaleDownTo(std::int64_t most, std::span<ClusterReplicas> totals);

}  // namespace placement
