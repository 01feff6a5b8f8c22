#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <limits>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "placement/host.hpp"
#include "placement/model/node_group.hpp"
#include "placement/status.hpp"

// The interface to the cloud of one cluster. Only a Scaler calls it and deciding never does, so its
// calls may block. An operation that has a default is optional. Status::Code::kNotImplemented says
// that the provider lacks the operation, and any other error says that it was tried and failed.
namespace placement {

// The answer of an optional operation that a provider lacks.
Status NotImplemented(std::string_view operation);

// One machine of a group, whether or not it has joined the cluster.
struct Instance {
  enum class State : std::uint8_t { kUnknown = 0, kRunning = 1, kCreating = 2, kDeleting = 3 };
  struct Error {
    enum class Class : std::uint8_t { kOutOfResources = 1, kOther = 99 };
    Class error_class = Class::kOther;
    std::string code;
    std::string message;
  };

  std::string id;
  // Empty until it has joined the cluster. A Scaler deletes a machine that does not join in time.
  std::string node_name;
  State state = State::kUnknown;
  std::optional<Error> error;  // Why it could not be created.
};

// The autoscaling settings of one group. A Scaler reads only `provision_time` and `zero_or_max`.
// The rest is for whichever program removes nodes.
struct NodeGroupOptions {
  double utilization_threshold = 0.5;
  double gpu_utilization_threshold = 0.5;
  Clock::Duration unneeded_time = std::chrono::minutes(10);
  Clock::Duration unready_time = std::chrono::minutes(20);
  // An ordered node that has not joined after this long is given up.
  Clock::Duration provision_time = std::chrono::minutes(15);
  bool ignore_daemon_set_utilization = false;
  bool zero_or_max = false;  // It grows straight to its maximum size.

  bool operator==(const NodeGroupOptions&) const = default;
};

// A resizable set of like nodes. A call that is refused changes nothing.
class NodeGroup {
 public:
  virtual ~NodeGroup() = default;

  [[nodiscard]] virtual std::string Id() const = 0;     // Unique in its provider.
  [[nodiscard]] virtual std::string Debug() const = 0;  // One line, for people.
  // 0 <= MinSize() <= MaxSize().
  [[nodiscard]] virtual std::int32_t MinSize() const = 0;
  [[nodiscard]] virtual std::int32_t MaxSize() const = 0;
  // The size asked for, which differs from the number of nodes while they start or leave.
  virtual Result<std::int32_t> TargetSize() const = 0;

  // Raises the target without waiting for machines. Refuses a `delta` that is not positive or that
  // would pass the maximum.
  virtual Status IncreaseSize(std::int32_t delta) = 0;
  // Like IncreaseSize, but it secures every machine or none.
  virtual Status AtomicIncreaseSize(std::int32_t delta);
  // Withdraws orders that have no instance yet. Refuses a `delta` that is not negative, or that
  // would leave the target below the minimum or below the instances that are not being deleted.
  virtual Status DecreaseTargetSize(std::int32_t delta) = 0;

  // Deletes machines, each named by its node or its instance id, and lowers the target by as many.
  // One that is already being deleted is not counted again. Refuses all of them if one is not a
  // member, or if the target would fall below the minimum.
  virtual Status DeleteNodes(std::span<const std::string> names) = 0;
  // Like DeleteNodes, but the target may fall below the minimum.
  virtual Status ForceDeleteNodes(std::span<const std::string> names);

  virtual Result<std::vector<Instance>> Nodes() const = 0;
  // Describes a new node of the group. If the provider lacks this, a Scaler cannot plan with the
  // group.
  virtual Result<NodeTemplate> TemplateNodeInfo() const;
  // Labels that all of its nodes have and no others do, so that a new node is known as a member
  // before the next refresh.
  virtual Result<Labels> NodeSelector() const;
  virtual Result<NodeGroupOptions> GetOptions(const NodeGroupOptions& defaults) const;

  // False for a group from CloudProvider::NewNodeGroup.
  [[nodiscard]] virtual bool Exist() const = 0;
  // Creates a group that CloudProvider::NewNodeGroup described, and returns the real group, whose
  // id may differ. Fails with kAlreadyExists if this group exists.
  virtual Result<std::shared_ptr<NodeGroup>> Create();
  // Deletes the group. Refuses unless the group is autoprovisioned and has size 0.
  virtual Status Delete();
  [[nodiscard]] virtual bool Autoprovisioned() const = 0;  // Whether it came from Create.
};

// Says what a node or a pod costs to run from `start` to `end`. All prices are in one currency.
class PricingModel {
 public:
  virtual ~PricingModel() = default;
  virtual Result<double> NodePrice(const Node& node, Clock::Time start, Clock::Time end) const = 0;
  // The price of the pod on a machine that fits it exactly.
  virtual Result<double> PodPrice(const PodSpec& pod, Clock::Time start, Clock::Time end) const = 0;
};

// Bounds on a whole cluster, by name: "cpu" in cores, "memory" in bytes, "nodes", or a type of GPU.
struct ResourceLimiter {
  using Limits = std::map<std::string, std::int64_t, std::less<>>;
  static constexpr std::int64_t kUnlimited = std::numeric_limits<std::int64_t>::max();

  Limits minimums;
  Limits maximums;  // 0 is a limit like any other.

  [[nodiscard]] std::int64_t Min(std::string_view name) const;  // 0 if there is none.
  [[nodiscard]] std::int64_t Max(std::string_view name) const;  // kUnlimited if there is none.
};

// How a node's GPUs are labelled and requested.
struct GpuConfig {
  std::string label;
  std::string type;  // The label's value on the node.
  std::string resource;
  std::string dra_driver;  // Empty unless the GPUs are allocated dynamically.
};

// What a group that does not exist yet should be like.
struct NewGroupRequest {
  std::string machine_type;
  Labels labels;
  Labels system_labels;  // The cloud's own, such as the zone. They win over `labels`.
  std::vector<Taint> taints;
  ResourceList extra_resources;
};

// Lists the node groups, limits and prices of one cluster's cloud. Implement it, with NodeGroup, to
// let a Scaler add nodes there.
class CloudProvider {
 public:
  virtual ~CloudProvider() = default;

  [[nodiscard]] virtual std::string Name() const = 0;
  // A Scaler calls this each time before it lists the groups. It may change the set of groups.
  virtual Status Refresh() = 0;
  // Called by the provider's owner at shutdown.
  virtual Status Cleanup() = 0;

  // The groups that exist. A failure must be an error, never an empty list.
  virtual Result<std::vector<std::shared_ptr<NodeGroup>>> NodeGroups() = 0;
  // Null for a node that no group manages.
  virtual Result<std::shared_ptr<NodeGroup>> NodeGroupForNode(const Node& node) = 0;
  // Whether the node's machine still exists. On an error, callers should assume that it does.
  virtual Result<bool> HasInstance(const Node& node);

  virtual Result<std::vector<std::string>> GetAvailableMachineTypes();
  // Describes a group and creates nothing. kIllegalConfiguration if the cloud cannot make it.
  virtual Result<std::shared_ptr<NodeGroup>> NewNodeGroup(const NewGroupRequest& request);

  virtual Result<ResourceLimiter> GetResourceLimiter() = 0;
  virtual Result<std::shared_ptr<const PricingModel>> Pricing();

  [[nodiscard]] virtual std::string GpuLabel() const = 0;  // The key that marks nodes with GPUs.
  [[nodiscard]] virtual std::vector<std::string> GetAvailableGpuTypes() const = 0;
  // Absent for a node without GPUs. Unless overridden, a node has them if it has the GPU label or
  // some allocatable nvidia.com/gpu, amd.com/gpu or gpu.intel.com/i915.
  [[nodiscard]] virtual std::optional<GpuConfig> GetNodeGpuConfig(const Node& node) const;
};

}  // namespace placement
