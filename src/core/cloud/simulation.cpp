#include "src/core/cloud/simulation.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

namespace placement::scaling {
namespace {

using Shortage = SimulatedFaults::Shortage;

constexpr std::string_view kPodNamespace = "kube-system";

std::string PodName(const Machine& machine, std::size_t index) {
  return fmt::format("{}-daemon-{}", machine.name, index);
}

void Launch(Simulation& simulation, Pool& pool, const Order& order) {
  Machine& machine = pool.machines.emplace_back();
  do {
    machine.name = fmt::format("{}-node-{}", pool.spec.name, ++pool.serial);
  } while (!simulation.owners.emplace(machine.name, pool.spec.name).second);
  machine.instance = {.id = "simulated://" + machine.name, .state = Instance::State::kCreating};
  if (!order.shortage) {
    machine.next = order.placed + simulation.cloud.provisioning_delay;
  } else if (*order.shortage == Shortage::kFailedInstance) {
    machine.instance.error = Instance::Error{.error_class = Instance::Error::Class::kOutOfResources,
                                             .code = "OutOfStock",
                                             .message = "no such machine is left"};
  }
}

void Announce(const std::string& cluster, const SimulatedGroup& spec, const Machine& machine,
              ChangeBatch& changes) {
  NodeTemplate fresh = spec.fresh.value_or(NodeTemplate{.node = {.labels = spec.node_selector}});
  fresh.node.cluster = cluster;
  fresh.node.name = machine.name;
  fresh.node.labels["kubernetes.io/hostname"] = machine.name;
  changes.emplace_back(std::move(fresh.node));
  for (std::size_t i = 0; i < fresh.pods.size(); ++i) {
    fresh.pods[i].spec.node_name = machine.name;
    changes.emplace_back(Pod{.cluster = cluster,
                             .namespace_name = std::string(kPodNamespace),
                             .name = PodName(machine, i),
                             .labels = std::move(fresh.pods[i].labels),
                             .spec = std::move(fresh.pods[i].spec)});
  }
}

}  // namespace

std::int32_t Pool::Live() const {
  return static_cast<std::int32_t>(std::ranges::count_if(machines, [](const Machine& machine) {
    return machine.instance.state != Instance::State::kDeleting;
  }));
}

Status Simulation::Enter(SimulatedProvider::Call call, std::string_view group) {
  const auto outage = std::ranges::find_if(outages, [&](const Outage& each) {
    return each.call == call && (each.group.empty() || each.group == group);
  });
  if (outage == outages.end()) return {};
  if (--outage->times == 0) outages.erase(outage);
  return Status::Of(Status::Code::kFailed, "the simulated cloud failed, as it was told to");
}

void Simulation::Fill(Pool& pool) {
  std::int32_t lacking = pool.spec.target_size - pool.Live();
  for (const Order& order : pool.orders) lacking -= order.count;
  if (lacking <= 0) return;

  const Clock::Time now = cloud.clock->Now();
  if (const auto fault = faults.find(pool.spec.name); fault != faults.end()) {
    const std::int32_t had = std::clamp(fault->second.stock, 0, lacking);
    fault->second.stock -= had;
    if (had < lacking) pool.orders.push_back({lacking - had, now, fault->second.shortage});
    lacking = had;
  }
  if (lacking > 0) pool.orders.push_back({lacking, now, std::nullopt});
}

void Simulation::Settle(Pool& pool) {
  const Clock::Time now = cloud.clock->Now();
  for (Order& order : pool.orders) {
    if (order.shortage == Shortage::kNoInstance) continue;
    if (now < order.placed + cloud.provisioning_delay / 2) continue;
    for (; order.count > 0; --order.count) Launch(*this, pool, order);
  }
  std::erase_if(pool.orders, [](const Order& order) { return order.count == 0; });

  std::erase_if(pool.machines, [now](const Machine& machine) {
    return machine.instance.state == Instance::State::kDeleting && machine.next <= now;
  });
  for (Machine& machine : pool.machines) {
    if (machine.instance.state != Instance::State::kCreating || now < machine.next) continue;
    machine.instance.state = Instance::State::kRunning;
    machine.instance.node_name = machine.name;
  }
}

void Simulation::StartDeleting(Pool& pool, Machine& machine) {
  machine.instance.state = Instance::State::kDeleting;
  machine.next = cloud.clock->Now() + cloud.provisioning_delay;
  pool.spec.target_size = std::max(pool.spec.target_size - 1, 0);
  if (!machine.announced) return;
  const std::size_t pods = pool.spec.fresh ? pool.spec.fresh->pods.size() : 0;
  for (std::size_t i = 0; i < pods; ++i) {
    deletions.emplace_back(Deletion{.kind = Deletion::Kind::kPod,
                                    .cluster = cloud.cluster,
                                    .namespace_name = std::string(kPodNamespace),
                                    .name = PodName(machine, i)});
  }
  deletions.emplace_back(
      Deletion{.kind = Deletion::Kind::kNode, .cluster = cloud.cluster, .name = machine.name});
}

std::shared_ptr<Pool> Simulation::OwnerOf(std::string_view node) const {
  const auto owner = owners.find(node);
  if (owner == owners.end()) return nullptr;
  const auto pool = pools.find(owner->second);
  return pool == pools.end() ? nullptr : pool->second;
}

ChangeBatch Simulation::TakeChanges() {
  ChangeBatch changes = std::exchange(deletions, {});
  for (const auto& [name, pool] : pools) {
    Settle(*pool);
    for (Machine& machine : pool->machines) {
      if (machine.announced || machine.instance.state != Instance::State::kRunning) continue;
      machine.announced = true;
      Announce(cloud.cluster, pool->spec, machine, changes);
    }
  }
  return changes;
}

}  // namespace placement::scaling
