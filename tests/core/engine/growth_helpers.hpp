#pragma once

#include <algorithm>
#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include "placement/model/node_group.hpp"
#include "placement/testing/builders.hpp"
#include "placement/testing/fixture.hpp"

namespace placement::testing {

// An empty group of up to 10 nodes of 4 cpus, 16Gi and 110 pods, labelled pool=`name`.
class TestGroup : public Builder<TestGroup, NodeGroupInfo> {
 public:
  TestGroup(std::string cluster, const std::string& name) {
    object_ = {.cluster = std::move(cluster), .name = name, .max_size = 10};
    object_.node_selector = object_.fresh.node.labels = {{"pool", name}};
    Allocatable({{"cpu", "4"}, {"memory", "16Gi"}, {"pods", "110"}});
  }

  TestGroup& Max(std::int32_t size) {
    return With([&](auto& group) { group.max_size = size; });
  }
  TestGroup& Target(std::int32_t size) {
    return With([&](auto& group) { group.target_size = size; });
  }
  TestGroup& Price(double hourly) {
    return With([&](auto& group) { group.hourly_price = hourly; });
  }
  TestGroup& Label(const std::string& key, const std::string& value) {
    return With([&](auto& group) { group.fresh.node.labels[key] = value; });
  }
  TestGroup& Allocatable(const Amounts& amounts) {
    for (const auto& [name, text] : amounts) {
      object_.fresh.node.allocatable[name] = ParseQuantity(text);
    }
    return *this;
  }
  TestGroup& StartsWith(const Amounts& requests) {
    object_.fresh.pods.push_back({.spec = {.containers = {{.requests = Resources(requests)}}}});
    return *this;
  }
};

// The nodes that each group adds, as "a:2 b:1" in name order, or the failure's reason.
inline std::string NewNodes(const Decision& decision) {
  if (decision.failure) return std::string(ToString(decision.failure->reason));
  std::vector<std::string> parts;
  for (const ClusterDecision& cluster : decision.clusters) {
    for (const ScaleUp& each : cluster.scale_up) {
      if (each.nodes > 0) parts.push_back(each.node_group + ":" + std::to_string(each.nodes));
    }
  }
  std::ranges::sort(parts);
  std::string text;
  for (const std::string& part : parts) text += (text.empty() ? "" : " ") + part;
  return text;
}

// Adds nodes of 4 cpus, named `pool`-0 and so on, that have no slot for a pod.
inline void AddFullNodes(ChangeBatch& fleet, const std::string& cluster, const std::string& pool,
                         int count) {
  for (int i = 0; i < count; ++i) {
    fleet.emplace_back(TestNode(cluster, pool + "-" + std::to_string(i))
                           .Label("pool", pool)
                           .Allocatable({{"pods", "0"}}));
  }
}

}  // namespace placement::testing
