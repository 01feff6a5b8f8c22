// The part of a Scaler that carries out a RightsizePlan.
#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "cache/fleet_data.hpp"
#include "cache/room/node_template.hpp"
#include "src/core/cloud/scaler_impl.hpp"

namespace placement {
namespace {

// The plan may be old, so the cache has the last word on whether deleting the node harms anything.
Status CheckDrained(const Snapshot& snapshot, const std::string& cluster_name,
                    const std::string& name) {
  const auto conflict = [&](const std::string& message) {
    return Status::Of(Status::Code::kConflict, message).In(fmt::format("node {:?}", name));
  };
  const std::optional<ClusterInfo> info = snapshot.FindCluster(cluster_name);
  const detail::ClusterData* cluster = info ? &detail::Access::Data(*info) : nullptr;
  const std::optional<Slot> node = cluster != nullptr ? cluster->FindNode(name) : std::nullopt;
  if (!node)
    return conflict("the node is not in the cache, so there is no way to check that it is drained");
  if (!cluster->row(*node).node->unschedulable) return conflict("cordon and drain it first");
  for (const Cow<detail::Resident>& pod : cluster->row(*node).residents) {
    if (!pod->is_pod) return conflict("room on it is reserved");
    if (!detail::IsPerNode(*pod)) {
      return conflict(fmt::format("the pod {}/{} is still on it",
                                  pod->pod_class->namespace_name.text(), pod->name));
    }
  }
  return {};
}

}  // namespace

ApplyReport Scaler::AddNodes(const RightsizePlan& plan) { return impl_->AddNodes(plan); }
RemovalReport Scaler::RemoveNodes(const RightsizePlan& plan) { return impl_->RemoveNodes(plan); }

// Of the group's nodes that the plan removes, those that are not being deleted yet.
Result<std::vector<std::string>> Scaler::Impl::StillRunning(const RightsizePlan& plan,
                                                            const std::string& group) const {
  std::vector<std::string> nodes;
  for (const RightsizePlan::Removal& each : plan.remove) {
    if (each.cluster == options_.cluster && each.node_group == group) nodes.push_back(each.node);
  }
  if (nodes.empty()) return nodes;
  const auto found = groups_.find(group);
  if (found == groups_.end()) {
    return Status::Of(Status::Code::kNotFound, "the provider has no such group")
        .In(fmt::format("node {:?} of group {:?}", nodes.front(), group));
  }
  const Result<std::vector<Instance>> instances = found->second.handle->Nodes();
  if (!instances.ok()) return instances.status().In(fmt::format("node group {:?}", group));
  std::set<std::string_view> running;
  for (const Instance& each : *instances) {
    if (each.state != Instance::State::kDeleting) running.insert(each.node_name);
  }
  std::erase_if(nodes, [&](const std::string& node) { return !running.contains(node); });
  return nodes;
}

ApplyReport Scaler::Impl::AddNodes(const RightsizePlan& plan) {
  const std::lock_guard lock(mutex_);
  std::map<std::string, std::int32_t> targets;
  for (const RightsizePlan::Addition& each : plan.add) {
    if (each.cluster != options_.cluster) continue;
    const Result<std::vector<std::string>> running = StillRunning(plan, each.node_group);
    if (!running.ok()) return {running.status()};
    const auto planned = std::ranges::count_if(plan.remove, [&](const RightsizePlan::Removal& it) {
      return it.cluster == each.cluster && it.node_group == each.node_group;
    });
    targets[CurrentName(each.node_group)] =
        each.target_size - static_cast<std::int32_t>(planned - std::ssize(*running));
  }
  return GrowAll(targets, {});
}

RemovalReport Scaler::Impl::RemoveNodes(const RightsizePlan& plan) {
  const std::lock_guard lock(mutex_);
  const Snapshot snapshot = cache_.GetSnapshot();
  std::map<std::string, std::vector<std::string>> by_group;
  for (const RightsizePlan::Removal& each : plan.remove) {
    if (each.cluster != options_.cluster || by_group.contains(each.node_group)) continue;
    Result<std::vector<std::string>> running = StillRunning(plan, each.node_group);
    if (!running.ok()) return {running.status()};
    for (const std::string& node : *running) {
      if (Status status = CheckDrained(snapshot, options_.cluster, node); !status.ok())
        return {status};
    }
    by_group[each.node_group] = *std::move(running);
  }
  RemovalReport report;
  for (const auto& [group, nodes] : by_group) {
    if (nodes.empty()) continue;
    report.status = Shrink(groups_.at(group), nodes).In(fmt::format("node group {:?}", group));
    if (!report.status.ok()) break;
    report.removed.insert(report.removed.end(), nodes.begin(), nodes.end());
  }
  const Status published = report.removed.empty() ? Status() : Publish();
  if (report.status.ok()) report.status = published;
  return report;
}

Status Scaler::Impl::Shrink(Group& group, const std::vector<std::string>& nodes) {
  if (Status status = group.handle->DeleteNodes(nodes); !status.ok()) {
    Record(group.info.name, Event::Type::kWarning, "ScaleDownFailed", status.ToString());
    return status;
  }
  group.info.target_size =
      std::max(group.info.target_size - static_cast<std::int32_t>(nodes.size()), 0);
  Record(group.info.name, Event::Type::kNormal, "ScaleDown",
         fmt::format("removed {}", fmt::join(nodes, ", ")));
  return {};
}

}  // namespace placement
