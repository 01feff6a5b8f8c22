#include "src/core/cloud/description.hpp"

#include <fmt/format.h>
#include <algorithm>
#include <map>
#include <set>
#include <utility>

namespace placement::scaling {

namespace {

NodeGroupInfo InfoOf(const std::string& cluster, const SimulatedGroup& group) {
  NodeGroupInfo info{.cluster = cluster,
                     .name = group.name,
                     .min_size = group.min_size,
                     .max_size = group.max_size,
                     .target_size = group.target_size,
                     .fresh = group.fresh.value_or(NodeTemplate()),
                     .hourly_price = group.hourly_price,
                     .node_selector = group.node_selector};
  info.node_names = group.nodes;
  return info;
}

NodeGroupInfo InfoOf(const std::string& cluster, const SimulatedMachineType& type) {
  NodeGroupInfo info{.cluster = cluster,
                     .name = type.name,
                     .max_size = type.max_size,
                     .fresh = type.fresh,
                     .hourly_price = type.hourly_price};
  info.machine_type = type.name;
  return info;
}

Status NamedTwice() {
  return Status::Invalid("metadata.name", "is used twice; give each its own name");
}

// `owners` has the group of each node that has been seen.
Status CompleteGroup(const std::string& cluster, SimulatedGroup& group,
                     std::map<std::string, std::string>& owners) {
  for (const auto& [key, value] : group.node_selector) {
    const std::string& label =
        group.fresh ? group.fresh->node.labels.emplace(key, value).first->second : value;
    if (label == value) continue;
    return Status::Invalid("spec.nodeSelector",
                           fmt::format("wants {}={}, but the template has {}={}; make them agree",
                                       key, value, key, label));
  }
  for (const std::string& node : group.nodes) {
    if (node.empty()) return Status::Invalid("nodes", "has an empty name");
    const auto [owner, added] = owners.emplace(node, group.name);
    if (!added)
      return Status::Invalid("nodes",
                             fmt::format("{:?} is already a node of {:?}", node, owner->second));
  }
  return Validate(InfoOf(cluster, group));
}

}  // namespace

Status CompleteAndCheck(SimulatedCloud& cloud) {
  if (cloud.cluster.empty()) return Status::Invalid("cluster", "is missing or empty");
  Status status = Validate(ScalingInfo{
      .cluster = cloud.cluster, .maximums = cloud.limits.maximums, .pod_rates = cloud.pod_rates});
  if (!status.ok()) return status;
  std::set<std::string_view> names;
  for (const SimulatedMachineType& type : cloud.machine_types) {
    status = names.insert(type.name).second ? Validate(InfoOf(cloud.cluster, type)) : NamedTwice();
    if (!status.ok()) return status.In(fmt::format("machine type {:?}", type.name));
  }
  names.clear();
  std::map<std::string, std::string> owners;
  for (SimulatedGroup& group : cloud.groups) {
    status = names.insert(group.name).second ? CompleteGroup(cloud.cluster, group, owners)
                                             : NamedTwice();
    if (!status.ok()) return status.In(fmt::format("node group {:?}", group.name));
  }
  return {};
}

Status Describe(SimulatedCloud cloud, ChangeBatch& changes, std::vector<std::string>& notes) {
  if (Status status = CompleteAndCheck(cloud); !status.ok()) return status;
  ScalingInfo scaling{
      .cluster = cloud.cluster, .maximums = cloud.limits.maximums, .gpu_label = cloud.gpu_label};
  std::erase_if(scaling.maximums,
                [](const auto& limit) { return limit.second == ResourceLimiter::kUnlimited; });
  scaling.pod_rates = cloud.pod_rates;
  scaling.gpu_resource = cloud.gpu_resource;
  changes.emplace_back(scaling);

  std::map<std::string, NodeGroupInfo> groups;
  for (const SimulatedGroup& group : cloud.groups) {
    if (!group.fresh) {
      notes.push_back(
          fmt::format("node group {:?}: passed over: no template says what resources and labels "
                      "its new nodes have",
                      group.name));
      continue;
    }
    NodeGroupInfo& info = groups[group.name] = InfoOf(cloud.cluster, group);
    if (!group.options || !group.options->zero_or_max || scaling.maximums.empty()) continue;
    // It would jump to its maximum, whatever a plan had checked against the limits.
    info.max_size = std::clamp(info.target_size, info.min_size, info.max_size);
    notes.push_back(
        fmt::format("node group {:?}: can only grow straight to its maximum size, which could "
                    "exceed the cluster's resource limits, so no nodes are added to it",
                    group.name));
  }
  for (const SimulatedMachineType& type : cloud.machine_types) {
    NodeGroupInfo offer = InfoOf(cloud.cluster, type);
    offer.name = "new-" + type.name;
    for (int serial = 2; groups.contains(offer.name); ++serial)
      offer.name = fmt::format("new-{}-{}", type.name, serial);
    groups[offer.name] = offer;
  }
  for (auto& entry : groups) changes.emplace_back(std::move(entry.second));
  return {};
}

}  // namespace placement::scaling
