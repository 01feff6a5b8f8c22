#include "placement/simulated_provider.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <chrono>
#include <set>
#include <utility>

#include "src/core/cloud/description.hpp"
#include "src/core/cloud/simulation.hpp"
#include "src/core/cloud/system_clock.hpp"

namespace placement {
namespace scaling {
namespace {

using Call = SimulatedProvider::Call;

const SimulatedMachineType* FindMachineType(const SimulatedCloud& cloud, std::string_view name) {
  const auto type = std::ranges::find(cloud.machine_types, name, &SimulatedMachineType::name);
  return type == cloud.machine_types.end() ? nullptr : &*type;
}

// The pool of a template or a node, or null. REQUIRES: the mutex is held.
std::shared_ptr<Pool> PoolOf(const Simulation& simulation, const Node& node) {
  const auto mark = node.annotations.find(kGroupKey);
  if (mark == node.annotations.end()) return simulation.OwnerOf(node.name);
  const auto pool = simulation.pools.find(mark->second);
  return pool == simulation.pools.end() ? nullptr : pool->second;
}

class Prices final : public PricingModel {
 public:
  explicit Prices(std::shared_ptr<Simulation> simulation) : simulation_(std::move(simulation)) {}

  Result<double> NodePrice(const Node& node, Clock::Time start, Clock::Time end) const override {
    const std::lock_guard lock(simulation_->mutex);
    const std::shared_ptr<Pool> pool = PoolOf(*simulation_, node);
    const Status status = simulation_->Enter(Call::kPrice, pool ? pool->spec.name : "");
    if (!status.ok()) return status;
    std::optional<double> hourly;
    if (pool != nullptr) {
      hourly = pool->spec.hourly_price;
    } else if (const auto mark = node.annotations.find(kMachineTypeKey);
               mark != node.annotations.end()) {
      const SimulatedMachineType* type = FindMachineType(simulation_->cloud, mark->second);
      if (type != nullptr) hourly = type->hourly_price;
    }
    if (!hourly) return NotImplemented("a price for this node");
    return Over(*hourly, start, end);
  }

  Result<double> PodPrice(const PodSpec& pod, Clock::Time start, Clock::Time end) const override {
    const std::lock_guard lock(simulation_->mutex);
    if (Status status = simulation_->Enter(Call::kPrice); !status.ok()) return status;
    const SimulatedCloud& cloud = simulation_->cloud;
    if (!cloud.pod_rates) return NotImplemented("prices of pods");
    ResourceList requests = EffectiveRequests(pod);
    const auto amount = [&](std::string_view resource) {
      return static_cast<double>(requests[std::string(resource)].AmountOf(resource));
    };
    return Over(cloud.pod_rates->base + cloud.pod_rates->per_core * amount(kCpu) / 1000 +
                    cloud.pod_rates->per_gibibyte * amount(kMemory) / (1 << 30) +
                    cloud.pod_rates->per_gpu * amount(cloud.gpu_resource),
                start, end);
  }

 private:
  static Result<double> Over(double hourly, Clock::Time start, Clock::Time end) {
    if (end < start) return Status::Invalid("end", "is before the start");
    return hourly * std::chrono::duration<double, std::ratio<3600>>(end - start).count();
  }

  std::shared_ptr<Simulation> simulation_;
};

class Provider final : public SimulatedProvider {
 public:
  explicit Provider(std::shared_ptr<Simulation> simulation) : simulation_(std::move(simulation)) {}

  std::string Name() const override { return "simulated"; }
  Status Refresh() override { return Enter(Call::kRefresh); }
  Status Cleanup() override { return {}; }  // It holds nothing outside the process.

  Result<std::vector<std::shared_ptr<NodeGroup>>> NodeGroups() override {
    if (Status status = Enter(Call::kNodeGroups); !status.ok()) return status;
    const std::lock_guard lock(simulation_->mutex);
    std::vector<std::shared_ptr<NodeGroup>> groups;
    groups.reserve(simulation_->pools.size());
    for (const auto& [name, pool] : simulation_->pools) {
      groups.push_back(MakeSimulatedGroup(simulation_, pool));
    }
    return groups;
  }

  Result<std::shared_ptr<NodeGroup>> NodeGroupForNode(const Node& node) override {
    if (Status status = Enter(Call::kNodeGroupForNode); !status.ok()) return status;
    const std::lock_guard lock(simulation_->mutex);
    std::shared_ptr<Pool> pool = simulation_->OwnerOf(node.name);
    if (pool == nullptr) return std::shared_ptr<NodeGroup>();
    return MakeSimulatedGroup(simulation_, std::move(pool));
  }

  Result<bool> HasInstance(const Node& node) override {
    const std::lock_guard lock(simulation_->mutex);
    if (!simulation_->owners.contains(node.name)) {
      return Status::Invalid("", fmt::format("{:?} was never a node of this cloud", node.name));
    }
    const std::shared_ptr<Pool> pool = simulation_->OwnerOf(node.name);
    if (pool == nullptr) return false;
    simulation_->Settle(*pool);
    return std::ranges::find(pool->machines, node.name, &Machine::name) != pool->machines.end();
  }

  Result<std::vector<std::string>> GetAvailableMachineTypes() override {
    if (Status status = Enter(Call::kMachineTypes); !status.ok()) return status;
    std::vector<std::string> names;
    names.reserve(cloud().machine_types.size());
    for (const SimulatedMachineType& type : cloud().machine_types) names.push_back(type.name);
    return names;
  }

  Result<std::shared_ptr<NodeGroup>> NewNodeGroup(const NewGroupRequest& request) override {
    const SimulatedMachineType* type = FindMachineType(cloud(), request.machine_type);
    if (type == nullptr) {
      return Status::Of(Status::Code::kIllegalConfiguration,
                        fmt::format("{:?} is not a machine type", request.machine_type));
    }
    NodeTemplate fresh = type->fresh;
    Node& node = fresh.node;
    for (const Labels* labels : {&request.labels, &request.system_labels}) {
      for (const auto& [key, value] : *labels) node.labels[key] = value;
    }
    node.taints.insert(node.taints.end(), request.taints.begin(), request.taints.end());
    for (const auto& [resource, amount] : request.extra_resources) {
      node.allocatable[resource] += amount;
      if (node.capacity.contains(resource)) node.capacity[resource] += amount;
    }
    node.annotations[std::string(kMachineTypeKey)] = type->name;
    auto pool = std::make_shared<Pool>(Pool{.exists = false, .machine_type = type->name});
    pool->spec = {.name = "new-" + type->name,
                  .max_size = type->max_size,
                  .hourly_price = type->hourly_price,
                  .fresh = std::move(fresh)};
    return MakeSimulatedGroup(simulation_, std::move(pool));
  }

  Result<ResourceLimiter> GetResourceLimiter() override {
    if (Status status = Enter(Call::kResourceLimiter); !status.ok()) return status;
    return cloud().limits;
  }

  Result<std::shared_ptr<const PricingModel>> Pricing() override {
    return std::shared_ptr<const PricingModel>(std::make_shared<Prices>(simulation_));
  }

  std::string GpuLabel() const override { return cloud().gpu_label; }

  std::vector<std::string> GetAvailableGpuTypes() const override {
    std::set<std::string> types;
    const auto note = [&](const NodeTemplate& fresh) {
      const auto label = fresh.node.labels.find(cloud().gpu_label);
      if (label != fresh.node.labels.end()) types.insert(label->second);
    };
    for (const SimulatedMachineType& type : cloud().machine_types) note(type.fresh);
    const std::lock_guard lock(simulation_->mutex);
    for (const auto& [name, pool] : simulation_->pools) {
      if (pool->spec.fresh) note(*pool->spec.fresh);
    }
    return {types.begin(), types.end()};
  }

  std::optional<GpuConfig> GetNodeGpuConfig(const Node& node) const override {
    std::optional<GpuConfig> config = CloudProvider::GetNodeGpuConfig(node);
    const auto has = [&](const std::string& resource) {
      const auto amount = node.allocatable.find(resource);
      return amount != node.allocatable.end() && amount->second > Quantity();
    };
    if (!config && !has(cloud().gpu_resource)) return std::nullopt;
    if (!config) config = GpuConfig{.label = cloud().gpu_label};
    if (!has(config->resource)) config->resource = cloud().gpu_resource;
    const std::lock_guard lock(simulation_->mutex);
    if (const auto pool = PoolOf(*simulation_, node)) config->dra_driver = pool->spec.dra_driver;
    return config;
  }

  ChangeBatch TakeChanges() override {
    const std::lock_guard lock(simulation_->mutex);
    return simulation_->TakeChanges();
  }

  void FailNext(Call call, std::string_view group, std::int32_t times) override {
    const std::lock_guard lock(simulation_->mutex);
    if (times > 0) simulation_->outages.push_back({call, std::string(group), times});
  }

  void SetFaults(std::string_view group, const SimulatedFaults& faults) override {
    const std::lock_guard lock(simulation_->mutex);
    simulation_->faults[std::string(group)] = faults;
  }

 private:
  const SimulatedCloud& cloud() const { return simulation_->cloud; }

  Status Enter(Call call) {
    const std::lock_guard lock(simulation_->mutex);
    return simulation_->Enter(call);
  }

  std::shared_ptr<Simulation> simulation_;
};

void AddPool(Simulation& simulation, SimulatedGroup group) {
  if (group.fresh) group.fresh->node.annotations[std::string(kGroupKey)] = group.name;
  const auto pool = std::make_shared<Pool>(Pool{.spec = std::move(group)});
  simulation.pools.emplace(pool->spec.name, pool);
  pool->machines.reserve(pool->spec.nodes.size());
  for (const std::string& node : pool->spec.nodes) {
    simulation.owners.emplace(node, pool->spec.name);
    const Instance instance{
        .id = "simulated://" + node, .node_name = node, .state = Instance::State::kRunning};
    pool->machines.push_back({.instance = instance, .name = node, .announced = true});
  }
  simulation.Fill(*pool);
}

}  // namespace
}  // namespace scaling

Result<std::shared_ptr<SimulatedProvider>> SimulatedProvider::Create(SimulatedCloud cloud) {
  if (cloud.provisioning_delay < Clock::Duration::zero())
    return Status::Invalid("provisioning_delay", "is negative; write 0 or more");
  if (Status status = scaling::CompleteAndCheck(cloud); !status.ok()) return status;
  cloud.clock = scaling::OrSystemClock(std::move(cloud.clock));
  std::vector<SimulatedGroup> groups = std::exchange(cloud.groups, {});
  auto simulation = std::make_shared<scaling::Simulation>();
  simulation->cloud = std::move(cloud);
  for (SimulatedGroup& group : groups) scaling::AddPool(*simulation, std::move(group));
  return std::shared_ptr<SimulatedProvider>(
      std::make_shared<scaling::Provider>(std::move(simulation)));
}

}  // namespace placement
