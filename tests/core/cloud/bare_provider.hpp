#pragma once

#include <algorithm>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "placement/cloud_provider.hpp"

// The least that a provider can be: no optional operation but templates, and machines that start
// at once. Tests change its members directly.
namespace placement::contract {

struct BareGroup final : NodeGroup {
  std::string Id() const override { return name; }
  std::string Debug() const override { return name; }
  std::int32_t MinSize() const override { return 1; }
  std::int32_t MaxSize() const override { return 5; }
  Result<std::int32_t> TargetSize() const override {
    return static_cast<std::int32_t>(nodes.size());
  }
  bool Exist() const override { return true; }
  bool Autoprovisioned() const override { return false; }

  Status IncreaseSize(std::int32_t delta) override {
    if (delta <= 0 || delta > MaxSize() - std::ssize(nodes)) return Status::Invalid("delta", "bad");
    for (; delta > 0; --delta) nodes.push_back(name + std::to_string(++serial));
    return {};
  }

  Status DecreaseTargetSize(std::int32_t /*delta*/) override {
    return Status::Invalid("delta", "no order is open");
  }

  Status DeleteNodes(std::span<const std::string> names) override {
    std::vector<std::string> left = nodes;
    for (const std::string& node : names) {
      if (std::ranges::count(nodes, node) == 0) return Status::Invalid(node, "is a stranger");
      std::erase(left, node);
    }
    if (std::ssize(left) < MinSize()) return Status::Invalid("names", "are too many");
    nodes = left;
    return {};
  }

  Result<std::vector<Instance>> Nodes() const override {
    std::vector<Instance> instances;
    instances.reserve(nodes.size());
    for (const std::string& node : nodes) instances.push_back({.id = node, .node_name = node});
    return instances;
  }

  Result<NodeTemplate> TemplateNodeInfo() const override {
    if (!fresh) return NodeGroup::TemplateNodeInfo();
    return *fresh;
  }

  std::string name = "pool";
  std::vector<std::string> nodes = {"first", "second"};
  std::optional<NodeTemplate> fresh;
  int serial = 0;
};

struct BareProvider final : CloudProvider {
  std::string Name() const override { return "bare"; }
  Status Refresh() override { return {}; }
  Status Cleanup() override { return {}; }
  Result<ResourceLimiter> GetResourceLimiter() override { return ResourceLimiter(); }
  std::string GpuLabel() const override { return "gpu"; }
  std::vector<std::string> GetAvailableGpuTypes() const override { return {"t4"}; }

  Result<std::vector<std::shared_ptr<NodeGroup>>> NodeGroups() override {
    return std::vector<std::shared_ptr<NodeGroup>>(groups.begin(), groups.end());
  }

  Result<std::shared_ptr<NodeGroup>> NodeGroupForNode(const Node& node) override {
    for (const std::shared_ptr<BareGroup>& group : groups) {
      if (std::ranges::count(group->nodes, node.name) > 0) return std::shared_ptr<NodeGroup>(group);
    }
    return std::shared_ptr<NodeGroup>();
  }

  std::vector<std::shared_ptr<BareGroup>> groups = {std::make_shared<BareGroup>()};
};

}  // namespace placement::contract
