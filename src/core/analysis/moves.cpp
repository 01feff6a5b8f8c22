#include "src/core/analysis/moves.hpp"

#include <algorithm>
#include <map>
#include <numeric>
#include <set>

namespace placement {
namespace whatif {
namespace {

// Takes `count` off the gaps, the widest first. REQUIRES: they add up to at least that.
Totals Narrow(Totals gaps, std::int64_t count) {
  const auto above = [&](std::int32_t level) {
    std::int64_t sum = 0;
    for (const ClusterReplicas& each : gaps) sum += std::max(each.replicas - level, 0);
    return sum;
  };
  std::int32_t level = 0;
  for (std::int32_t high = INT32_MAX; level < high;) {
    const std::int32_t middle = std::midpoint(level, high);
    above(middle) > count ? level = middle + 1 : high = middle;
  }
  std::int64_t spare = count - above(level);
  for (ClusterReplicas& each : gaps) {
    const std::int32_t extra = each.replicas >= level && spare > 0 ? 1 : 0;
    spare -= extra;
    each.replicas = std::max(each.replicas - level, 0) + extra;
  }
  return gaps;
}

}  // namespace

Totals PartOfTheWay(const Totals& present, const Totals& target, std::int64_t count) {
  std::set<std::string_view> names;
  for (const Totals* side : {&present, &target}) {
    for (const ClusterReplicas& each : *side) names.insert(each.name);
  }
  Totals surplus;
  Totals lack;
  for (const std::string_view name : names) {
    const std::int32_t gap = ReplicasOn(target, name) - ReplicasOn(present, name);
    if (gap != 0) (gap < 0 ? surplus : lack).push_back({std::string(name), std::abs(gap)});
  }
  surplus = Narrow(std::move(surplus), count);
  lack = Narrow(std::move(lack), count);
  Totals totals;
  for (const std::string_view name : names) {
    const std::int32_t total =
        ReplicasOn(present, name) - ReplicasOn(surplus, name) + ReplicasOn(lack, name);
    if (total > 0) totals.push_back({std::string(name), total});
  }
  return totals;
}

}  // namespace whatif

std::vector<Move> MovesOf(std::span<const ClusterReplicas> before, const Decision& decision) {
  if (decision.placement() == nullptr) return {};
  const std::vector<ClusterDecision>& after = *decision.placement();
  // What has no count is moved as if it were one replica in each cluster.
  const bool counted = (after.empty() && decision.scheduled()) ||
                       std::ranges::any_of(after, std::identity(), &ClusterDecision::replicas) ||
                       SumOf(before) > 0;
  std::map<std::string_view, std::int32_t> gains;
  for (const ClusterReplicas& each : before) gains[each.name] -= counted ? each.replicas : 1;
  for (const ClusterDecision& each : after) gains[each.name] += counted ? each.replicas : 1;

  std::vector<Move> moves;
  auto from = gains.begin();
  auto to = gains.begin();
  while (true) {
    while (from != gains.end() && from->second >= 0) ++from;
    while (to != gains.end() && to->second <= 0) ++to;
    const bool leaves = from != gains.end();
    const bool arrives = to != gains.end();
    if (!arrives && (!leaves || !decision.scheduled())) return moves;
    const std::int32_t count =
        std::min(leaves ? -from->second : INT32_MAX, arrives ? to->second : INT32_MAX);
    moves.push_back({std::string(leaves ? from->first : ""), std::string(arrives ? to->first : ""),
                     counted ? count : 0});
    if (leaves) from->second += count;
    if (arrives) to->second -= count;
  }
}

}  // namespace placement
