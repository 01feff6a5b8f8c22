#include "src/core/model/totals.hpp"
#include "src/core/model/limits.hpp"

namespace placement {

void CountSetsAsGroups(Request& request, std::int32_t most) {
  if (request.components.empty() || request.groups || request.on_every_node) return;
  std::int64_t pods = 1;
  for (const Component& each : request.components) pods += each.replicas;
  request.groups = true;
  request.replicas =
      static_cast<std::int32_t>(std::clamp<std::int64_t>(checks::kMaxReplicas / pods, 1, most));
}

std::int64_t SumOf(std::span<const ClusterReplicas> totals) {
  std::int64_t sum = 0;
  for (const ClusterReplicas& each : totals) sum += each.replicas;
  return sum;
}

const ClusterReplicas* FindTotal(std::span<const ClusterReplicas> totals,
                                 std::string_view cluster) {
  const auto found = std::ranges::find(totals, cluster, &ClusterReplicas::name);
  return found == totals.end() ? nullptr : &*found;
}

std::int32_t ReplicasOn(std::span<const ClusterReplicas> totals, std::string_view cluster) {
  const ClusterReplicas* found = FindTotal(totals, cluster);
  return found == nullptr ? 0 : found->replicas;
}

Totals TotalsOf(const Decision& decision) {
  Totals totals;
  if (decision.placement() == nullptr) return totals;
  totals.reserve(decision.placement()->size());
  for (const ClusterDecision& each : *decision.placement())
    totals.push_back({each.name, each.replicas});
  return totals;
}

void ScaleDownTo(std::int64_t most, std::span<ClusterReplicas> totals) {
  std::int64_t sum = SumOf(totals);
  for (ClusterReplicas& each : totals) {
    if (sum <= most) return;
    const std::int64_t kept = (each.replicas * most + sum / 2) / sum;
    sum -= each.replicas;
    most -= kept;
    each.replicas = static_cast<std::int32_t>(kept);
  }
}

}  // namespace placement
