#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "devices/device_ledger.hpp"

namespace placement {

// A pod that has GPUs, in the units of NodeDevices.
struct GpuTask {
  std::int32_t gpus = 0;    // How many it has, whole or in part.
  std::int32_t amount = 0;  // Of all of them together.
  std::int64_t cpu = 0, memory = 0;
  std::shared_ptr<const DeviceClaims> claims;
};

// How a cluster's GPU is spread over tasks by what they ask of one other resource for each GPU. All
// sums are whole numbers, so the order in which tasks come and go leaves no trace.
class RatioMix {
 public:
  static constexpr std::size_t kBuckets = 256;

  // Eight to each doubling.
  [[nodiscard]] static std::size_t BucketOf(float ratio);
  void Add(std::int32_t amount, float ratio, int sign);

  std::array<std::int64_t, kBuckets> gpu{};
  std::array<std::int64_t, kBuckets> gpu_per_ratio{};  // In units of 1 / kScale.
  static constexpr double kScale = 1 << 20;
};

// The GPUs that are devices in one cluster, and the mix of the tasks that have them.
struct GpuCensus {
  // Ratios are of cores and of gibibytes to a whole GPU.
  static constexpr float kCoresPerUnit = 1e-3F;
  static constexpr float kGibibytesPerUnit = 0x1p-30F;

  struct Node {
    std::int32_t gpus = 0, unused = 0;
    std::int32_t free = 0;
    std::uint32_t model = 0;
    Cow<std::vector<GpuTask>> tasks;
  };
  struct Model {
    std::string name;
    std::int64_t free = 0;
  };

  // `cluster` must be the one that has `ledger`. REQUIRES: the ledger packs GPUs.
  [[nodiscard]] static Cow<GpuCensus> Of(const DeviceLedger& ledger, const ClusterView& cluster);

  ByBlock<std::array<Node, kBlockRows>> nodes;
  std::vector<Model> models = {{}};  // The first stands for the nodes without the label.
  std::int64_t gpus = 0;

  std::int64_t taken = 0;
  std::map<std::int32_t, std::int64_t> shares;    // How often each part of a GPU was taken.
  std::map<std::int32_t, std::int64_t> by_count;  // What the tasks of several GPUs have.
  std::map<std::vector<std::string>, std::int64_t>
      by_models;  // What those that insist on models have.
  RatioMix by_cpu, by_memory;

 private:
  void Count(const Node& node, int sign);
};

}  // namespace placement
