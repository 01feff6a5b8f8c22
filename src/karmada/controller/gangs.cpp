#include "src/karmada/controller/gangs.hpp"

#include <algorithm>
#include <map>
#include "src/core/model/totals.hpp"

namespace placement::controller {

std::optional<GangKey> GangWaitedIn(const Request& binding) {
  if (!binding.pod_group || !binding.previous.empty() || binding.replicas == 0) return std::nullopt;
  return GangKey(binding.workload.namespace_name, binding.pod_group->name);
}

void DiscountPlacedMembers(std::span<const Request* const> all, std::span<Request> requests) {
  std::map<GangKey, std::int64_t> placed;
  for (const Request* each : all) {
    if (each->pod_group)
      placed[{each->workload.namespace_name, each->pod_group->name}] += SumOf(each->previous);
  }
  for (Request& request : requests) {
    const std::optional<GangKey> gang = GangWaitedIn(request);
    if (!gang) request.pod_group.reset();
    if (!gang || !request.pod_group) continue;
    std::int32_t& needed = request.pod_group->min_member;
    needed = static_cast<std::int32_t>(std::max<std::int64_t>(needed - placed[*gang], 1));
  }
}

}  // namespace placement::controller
