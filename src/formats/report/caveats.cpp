#include "src/formats/report/caveats.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <vector>

#include "src/core/model/text.hpp"
#include "src/formats/report/phrases.hpp"
#include "src/formats/text/wording.hpp"

namespace placement::io {
namespace {

Quantity AmountIn(const ResourceList& list, const std::string& resource) {
  const auto found = list.find(resource);
  return found == list.end() ? Quantity() : found->second;
}

}  // namespace

void Caveats::Add(const Decision& decision) {
  for (const ClusterDecision& cluster : PlacementOf(decision)) AddCluster(cluster);
  for (const Unchecked& each : decision.unchecked)
    unchecked_.emplace(each.cluster, each.what, each.message);
}

void Caveats::AddCluster(const ClusterDecision& cluster) {
  for (const ScaleUp& plan : cluster.scale_up) {
    new_nodes_ += static_cast<std::size_t>(plan.nodes);
    hourly_price_ += plan.hourly_price.value_or(0);
    priced_ = priced_ && (plan.hourly_price || plan.nodes == 0);
  }
  for (const Preemption& each : cluster.preempt) {
    for (const ObjectRef& pod : each.victims) evicted_.emplace(cluster.name, FullName(pod));
    for (const ObjectRef& workload : each.waiting) rejected_.insert(FullName(workload));
  }
  unplaced_ += static_cast<std::size_t>(cluster.unplaced);
}

void Caveats::AddSideEffects(const Scenario& scenario) {
  ownerless_ += scenario.left_behind.ownerless;
  blocked_drains_ += scenario.blocked_drains.size();
  for (const BindingOutcome& each : scenario.bindings) without_data_ += each.loses_data ? 1 : 0;
}

void Caveats::AddOverfilled(std::span<const ClusterUse> before, std::span<const ClusterUse> after) {
  for (const ClusterUse& cluster : after) {
    const auto was = std::ranges::lower_bound(before, cluster.name, {}, &ClusterUse::name);
    if (was == before.end() || was->name != cluster.name) continue;
    for (const auto& [resource, used] : cluster.used) {
      if (used > AmountIn(cluster.allocatable, resource) && used > AmountIn(was->used, resource))
        overfilled_.insert(cluster.name);
    }
  }
}

bool Caveats::doubtful() const {
  return evicted_.size() + rejected_.size() + unplaced_ + overfilled_.size() + unchecked_.size() +
             ownerless_ + without_data_ + blocked_drains_ >
         0;
}

std::string Caveats::DescribeNewNodes() const {
  return io::Count(new_nodes_, "node") + " to add" +
         (priced_ ? fmt::format(" at {} an hour", DescribePrice(hourly_price_)) : "");
}

std::string Caveats::ToString() const {
  std::vector<std::string> parts;
  const auto add = [&](std::size_t count, std::string_view noun, std::string_view rest) {
    if (count > 0) parts.push_back(fmt::format("{} {}", io::Count(count, noun), rest));
  };
  if (new_nodes_ > 0) parts.push_back(DescribeNewNodes());
  add(ownerless_, "pod", "lost for good");
  add(without_data_, "workload", without_data_ == 1 ? "without its data" : "without their data");
  add(blocked_drains_, "PodDisruptionBudget", "in the way of a drain");
  add(evicted_.size(), "pod", "to evict");
  add(rejected_.size(), "waiting workload", "to reject");
  add(unplaced_, "replica", "on no node");
  add(overfilled_.size(), "cluster", "overfilled");
  add(unchecked_.size(), "check", "not made");
  if (parts.size() < 2) return parts.empty() ? "" : parts.front();
  return fmt::format("{} and {}", fmt::join(parts.begin(), parts.end() - 1, ", "), parts.back());
}

std::string Caveats::ToClause() const {
  const std::string text = ToString();
  return text.empty() ? "" : ", with " + text;
}

}  // namespace placement::io
