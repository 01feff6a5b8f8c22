#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string_view>

#include "placement/profile.hpp"
#include "placement/status.hpp"

namespace placement {

// One way to grow: some nodes, and the replicas that they would take.
struct Option {
  std::string_view cluster, group;
  std::int64_t nodes = 0;
  std::int64_t replicas = 0;
  std::optional<double> price;           // Of all its nodes, for an hour.
  double node_cpu = 0, node_memory = 0;  // Their capacity, in cores and bytes.
  double pod_cpu = 0, pod_memory = 0;
  double pod_price = 0;        // Of all its replicas.
  double small_pod_price = 0;  // Of a pod of 500m and 500Mi.
  std::size_t cluster_nodes = 0;
  bool has_gpus = false;
  bool exists = true;
  std::optional<std::int32_t> priority;

  // For a plan over several groups, which goes by the name and priority of the first.
  Option& operator+=(const Option& other);
};

// The Cluster Autoscaler's rules for choosing between options.
class Expanders {
 public:
  static Result<std::shared_ptr<const Expanders>> Create(const GrowthOptions& options);
  virtual ~Expanders() = default;

  [[nodiscard]] virtual const GrowthOptions& options() const = 0;
  [[nodiscard]] virtual std::optional<std::int32_t> PriorityOf(std::string_view group) const = 0;
  // The position of the best. Groups that exist come before any that do not. REQUIRES: there is
  // one.
  [[nodiscard]] virtual std::size_t Choose(std::span<const Option> options) const = 0;
};

}  // namespace placement
