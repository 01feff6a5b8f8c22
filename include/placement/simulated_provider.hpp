#pragma once

#include <cstdint>
#include <limits>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "placement/cache.hpp"
#include "placement/cloud_provider.hpp"
#include "placement/host.hpp"

namespace placement {

// One node group of a simulated cloud, as a NodeGroup object in a fleet's files describes it.
struct SimulatedGroup {
  std::string name;
  std::int32_t min_size = 0;
  std::int32_t max_size = 0;
  std::int32_t target_size = 0;
  std::optional<double> hourly_price;  // Of one node.
  Labels node_selector;                // Its new nodes get these labels too.
  // What a new node is like. If this is absent, new nodes have no resources.
  std::optional<NodeTemplate> fresh;

  // The nodes that run already. The rest of the target is ordered when the provider is made.
  std::vector<std::string> nodes;
  std::optional<NodeGroupOptions> options;
  std::string dra_driver;
};

// What new groups can be made of.
struct SimulatedMachineType {
  std::string name;
  NodeTemplate fresh;
  std::optional<double> hourly_price;
  std::int32_t max_size = 1000;  // The maximum size of each group that is made from this type.
};

// The initial state of a SimulatedProvider.
struct SimulatedCloud {
  std::string cluster;
  std::vector<SimulatedGroup> groups;
  std::vector<SimulatedMachineType> machine_types;
  ResourceLimiter limits;
  std::optional<ScalingInfo::PodRates> pod_rates;
  std::string gpu_label;
  std::string gpu_resource = "nvidia.com/gpu";
  // The time from an order until its node runs. Its Instance is listed after half of that time.
  Clock::Duration provisioning_delay{};
  std::shared_ptr<const Clock> clock;  // Null for the system's steady clock.
};

// How a simulated group misbehaves.
struct SimulatedFaults {
  // What becomes of an order that is out of stock.
  enum class Shortage : std::uint8_t {
    kNoInstance,      // The target rises, and nothing else happens.
    kStuckInstance,   // Its instance is being created for ever.
    kFailedInstance,  // Its instance reports that the cloud is out of resources.
  };

  // How many more machines can be had. An atomic increase past this is refused.
  std::int32_t stock = std::numeric_limits<std::int32_t>::max();
  Shortage shortage = Shortage::kNoInstance;
  bool no_atomic_increase = false;  // AtomicIncreaseSize answers kNotImplemented.
};

// A cloud in memory, with every optional operation. It and its groups are safe to call from any
// thread, and its groups may outlive it.
class SimulatedProvider : public CloudProvider {
 public:
  // The calls that can be made to fail. Atomic and forced calls count as their plain forms.
  enum class Call : std::uint8_t {
    kRefresh,
    kNodeGroups,
    kNodeGroupForNode,
    kMachineTypes,
    kResourceLimiter,
    kPrice,
    kTargetSize,
    kNodes,
    kTemplate,
    kIncreaseSize,
    kDecreaseTargetSize,
    kDeleteNodes,
    kCreate,
    kDelete,
  };

  // An error names the group or machine type, and the field.
  static Result<std::shared_ptr<SimulatedProvider>> Create(SimulatedCloud cloud);

  // What has happened in the cluster since the last call, for Cache::Apply: the nodes that have
  // started, each with its template's pods, and Deletions of those that were deleted.
  [[nodiscard]] virtual ChangeBatch TakeChanges() = 0;

  // Makes the next `times` calls of this kind answer kFailed. If `group` is not empty, only calls
  // about that group fail.
  virtual void FailNext(Call call, std::string_view group = {}, std::int32_t times = 1) = 0;
  // Sets the faults of the group's orders from now on. The group need not exist yet.
  virtual void SetFaults(std::string_view group, const SimulatedFaults& faults) = 0;
};

// A MachineDeployment, MachineSet or MachinePool of Cluster API.
struct ClusterApiObject {
  std::string name;
  std::int32_t replicas = 0;
  Labels annotations;
  ResourceList capacity;  // From its infrastructure template's status. Annotations override it.
  ResourceList reserved;  // What a node keeps for itself: capacity less this is allocatable.
};

// The SimulatedCloud::gpu_label of such groups.
inline constexpr std::string_view kClusterApiGpuLabel = "cluster-api/accelerator";

// Reads a node group from a Cluster API object. Returns nothing if the object is not a group: its
// maximum size is 0, or it has no replicas and does not give both cpu and memory. A malformed
// annotation is an error that names the object and the key.
Result<std::optional<SimulatedGroup>> GroupFromClusterApi(const ClusterApiObject& object);

}  // namespace placement
