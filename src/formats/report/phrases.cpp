#include "src/formats/report/phrases.hpp"

#include <fmt/format.h>

#include <functional>

#include "src/formats/text/wording.hpp"

namespace placement::io {

using io::Count;

constexpr std::size_t kMostSharesNamed = 6;
constexpr std::size_t kMostUnchecked = 5;

std::string DescribePrice(double price) {
  std::string text = fmt::format("{:.4f}", price);
  for (int spare = 2; spare > 0 && text.ends_with('0'); --spare) text.pop_back();
  return text;
}

std::string DescribeScaleUp(const ScaleUp& plan) {
  if (plan.nodes == 0) {
    return fmt::format("needs {} at size {}, as planned earlier", plan.node_group,
                       plan.target_size);
  }
  std::string text = fmt::format(
      "add {} to {}", Count(static_cast<std::size_t>(plan.nodes), "node"), plan.node_group);
  if (!plan.machine_type.empty()) text += fmt::format(" (a new group of {})", plan.machine_type);
  text += " for " + Count(static_cast<std::size_t>(plan.replicas), "replica");
  if (plan.hourly_price) text += fmt::format(", at {} an hour", DescribePrice(*plan.hourly_price));
  return text;
}

std::string DescribePolicy(const Decision& decision) {
  if (decision.affinity_name.empty()) return decision.policy;
  return fmt::format("{}{}({})", decision.policy, decision.policy.empty() ? "" : " ",
                     decision.affinity_name);
}

std::string DescribeShares(std::span<const ClusterDecision> clusters) {
  std::vector<const ClusterDecision*> sorted;
  for (const ClusterDecision& cluster : clusters) sorted.push_back(&cluster);
  std::ranges::sort(sorted, {}, &ClusterDecision::name);
  const bool counted = std::ranges::any_of(clusters, std::identity(), &ClusterDecision::replicas);
  if (sorted.empty()) return "no cluster";
  return Shorten(sorted, kMostSharesNamed, [&](const ClusterDecision* each) {
    return counted ? fmt::format("{} {}", each->name, each->replicas) : each->name;
  });
}

std::string DescribePartial(const Decision& decision, std::span<const ClusterReplicas> previous) {
  std::string text = "gets " + DescribeShares(*decision.partial);
  if (const std::int64_t shortfall = decision.failure->shortfall; shortfall > 0)
    text += fmt::format("; still {} short", Count(static_cast<std::size_t>(shortfall), "replica"));
  std::vector<std::string> left;
  for (const ClusterReplicas& each : previous) {
    if (std::ranges::count(*decision.partial, each.name, &ClusterDecision::name) == 0)
      left.push_back(each.name);
  }
  if (left.empty()) return text;
  return text + "; leaves " + Shorten(left, kMostSharesNamed, std::identity());
}

std::vector<std::string> RemarksOf(const Decision& decision) {
  std::vector<std::string> remarks;
  const std::size_t shown = std::min(decision.unchecked.size(), kMostUnchecked);
  for (const Unchecked& each : std::span(decision.unchecked).first(shown)) {
    remarks.push_back(fmt::format("unchecked: {}{}{}: {}", each.what,
                                  each.cluster.empty() ? "" : " in ", each.cluster, each.message));
  }
  if (const std::size_t more = decision.unchecked.size() - shown; more > 0)
    remarks.push_back(fmt::format("and {} more unchecked; -o json lists all", more));
  for (const std::string& warning : decision.warnings) remarks.push_back("warning: " + warning);
  return remarks;
}

std::span<const ClusterDecision> PlacementOf(const Decision& decision) {
  if (decision.placement() == nullptr) return {};
  return *decision.placement();
}

bool IsPlacedInPart(const Decision& decision) {
  return decision.failure && !PlacementOf(decision).empty();
}

bool IsSuspended(const Decision& decision) {
  return decision.failure && decision.failure->reason == FailureReason::kSuspended;
}

}  // namespace placement::io
