#include "src/cli/phrases.hpp"

#include <fmt/format.h>

#include "src/io/wording.hpp"

namespace placement::cli {

using io::Count;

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

}  // namespace placement::cli
