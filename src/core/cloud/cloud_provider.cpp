#include "placement/cloud_provider.hpp"

#include <fmt/format.h>

#include <array>

namespace placement {

Status NotImplemented(std::string_view operation) {
  return Status::Of(Status::Code::kNotImplemented,
                    fmt::format("the provider does not implement {}", operation));
}

Status NodeGroup::AtomicIncreaseSize(std::int32_t /*delta*/) {
  return NotImplemented("AtomicIncreaseSize");
}

Status NodeGroup::ForceDeleteNodes(std::span<const std::string> /*names*/) {
  return NotImplemented("ForceDeleteNodes");
}

Result<NodeTemplate> NodeGroup::TemplateNodeInfo() const {
  return NotImplemented("TemplateNodeInfo");
}

Result<Labels> NodeGroup::NodeSelector() const { return NotImplemented("NodeSelector"); }

Result<NodeGroupOptions> NodeGroup::GetOptions(const NodeGroupOptions& /*defaults*/) const {
  return NotImplemented("GetOptions");
}

Result<std::shared_ptr<NodeGroup>> NodeGroup::Create() { return NotImplemented("Create"); }

Status NodeGroup::Delete() { return NotImplemented("Delete"); }

std::int64_t ResourceLimiter::Min(std::string_view name) const {
  const auto found = minimums.find(name);
  return found == minimums.end() ? 0 : found->second;
}

std::int64_t ResourceLimiter::Max(std::string_view name) const {
  const auto found = maximums.find(name);
  return found == maximums.end() ? kUnlimited : found->second;
}

Result<bool> CloudProvider::HasInstance(const Node& /*node*/) {
  return NotImplemented("HasInstance");
}

Result<std::vector<std::string>> CloudProvider::GetAvailableMachineTypes() {
  return NotImplemented("GetAvailableMachineTypes");
}

Result<std::shared_ptr<NodeGroup>> CloudProvider::NewNodeGroup(const NewGroupRequest& /*request*/) {
  return NotImplemented("NewNodeGroup");
}

Result<std::shared_ptr<const PricingModel>> CloudProvider::Pricing() {
  return NotImplemented("Pricing");
}

std::optional<GpuConfig> CloudProvider::GetNodeGpuConfig(const Node& node) const {
  constexpr std::array<std::string_view, 3> kResources = {"nvidia.com/gpu", "amd.com/gpu",
                                                          "gpu.intel.com/i915"};
  GpuConfig config{.label = GpuLabel(), .resource = std::string(kResources.front())};
  const auto label = node.labels.find(config.label);
  if (label != node.labels.end()) config.type = label->second;
  for (const std::string_view resource : kResources) {
    const auto amount = node.allocatable.find(resource);
    if (amount == node.allocatable.end() || amount->second <= Quantity()) continue;
    config.resource = resource;
    return config;
  }
  // The label comes first on a node whose driver is still being installed.
  if (label == node.labels.end()) return std::nullopt;
  return config;
}

}  // namespace placement
