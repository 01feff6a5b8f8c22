#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "src/core/cloud/simulation.hpp"

namespace placement::scaling {
namespace {

using Call = SimulatedProvider::Call;

// A handle on a pool. The pool's name, bounds, template and options never change.
class Group final : public NodeGroup {
 public:
  Group(std::shared_ptr<Simulation> simulation, std::shared_ptr<Pool> pool)
      : simulation_(std::move(simulation)), pool_(std::move(pool)) {}

  std::string Id() const override { return spec().name; }
  std::string Debug() const override {
    return fmt::format("{} (simulated, {} to {} nodes)", Id(), MinSize(), MaxSize());
  }
  std::int32_t MinSize() const override { return spec().min_size; }
  std::int32_t MaxSize() const override { return spec().max_size; }
  bool Autoprovisioned() const override { return !pool_->machine_type.empty(); }

  bool Exist() const override {
    const std::lock_guard lock(simulation_->mutex);
    return pool_->exists;
  }

  Result<std::int32_t> TargetSize() const override {
    const std::lock_guard lock(simulation_->mutex);
    if (Status status = Enter(Call::kTargetSize); !status.ok()) return status;
    return spec().target_size;
  }

  Status IncreaseSize(std::int32_t delta) override { return Increase(delta, /*atomic=*/false); }
  Status AtomicIncreaseSize(std::int32_t delta) override {
    return Increase(delta, /*atomic=*/true);
  }

  Status DecreaseTargetSize(std::int32_t delta) override {
    const std::lock_guard lock(simulation_->mutex);
    if (Status status = Enter(Call::kDecreaseTargetSize); !status.ok()) return status;
    if (delta >= 0) return Refuse(fmt::format("a decrease by {} is not negative", delta));
    const std::int32_t target = spec().target_size + delta;
    if (target < MinSize()) return BelowMinimum(target);
    if (target < pool_->Live()) {
      return Refuse(fmt::format("a target of {} is below its {} machines; delete nodes instead",
                                target, pool_->Live()));
    }
    pool_->spec.target_size = target;
    // Orders that would never be filled go first, and then the newest.
    std::int32_t left = -delta;
    for (const bool hopeless : {true, false}) {
      for (std::size_t i = pool_->orders.size(); i-- > 0;) {
        Order& order = pool_->orders[i];
        if (order.shortage.has_value() != hopeless) continue;
        const std::int32_t withdrawn = std::min(left, order.count);
        order.count -= withdrawn;
        left -= withdrawn;
      }
    }
    return {};
  }

  Status DeleteNodes(std::span<const std::string> names) override {
    return Remove(names, /*forced=*/false);
  }
  Status ForceDeleteNodes(std::span<const std::string> names) override {
    return Remove(names, /*forced=*/true);
  }

  Result<std::vector<Instance>> Nodes() const override {
    const std::lock_guard lock(simulation_->mutex);
    if (Status status = Enter(Call::kNodes); !status.ok()) return status;
    std::vector<Instance> instances;
    instances.reserve(pool_->machines.size());
    for (const Machine& machine : pool_->machines) instances.push_back(machine.instance);
    return instances;
  }

  Result<NodeTemplate> TemplateNodeInfo() const override {
    const std::lock_guard lock(simulation_->mutex);
    if (Status status = Enter(Call::kTemplate); !status.ok()) return status;
    if (!spec().fresh) return NotImplemented("a template for this group");
    return *spec().fresh;
  }

  Result<Labels> NodeSelector() const override {
    if (spec().node_selector.empty()) return NotImplemented("a node selector for this group");
    return spec().node_selector;
  }

  Result<NodeGroupOptions> GetOptions(const NodeGroupOptions& defaults) const override {
    return spec().options.value_or(defaults);
  }

  Result<std::shared_ptr<NodeGroup>> Create() override {
    const std::lock_guard lock(simulation_->mutex);
    if (pool_->exists || created_) {
      return Status::Of(Status::Code::kAlreadyExists, "it has been created already").In(Id());
    }
    if (Status status = Enter(Call::kCreate); !status.ok()) return status;
    auto real = std::make_shared<Pool>(Pool{.spec = spec(), .machine_type = pool_->machine_type});
    std::int64_t serial = 0;
    do {
      real->spec.name = fmt::format("{}-{}", real->machine_type, ++serial);
    } while (!simulation_->pools.emplace(real->spec.name, real).second);
    real->spec.node_selector = {{std::string(kGroupKey), real->spec.name}};
    real->spec.fresh->node.labels[std::string(kGroupKey)] = real->spec.name;
    created_ = true;
    return MakeSimulatedGroup(simulation_, std::move(real));
  }

  Status Delete() override {
    const std::lock_guard lock(simulation_->mutex);
    if (Status status = Enter(Call::kDelete); !status.ok()) return status;
    if (!pool_->exists) return Refuse("it does not exist");
    if (!Autoprovisioned()) return Refuse("only a group that was created can be deleted");
    if (spec().target_size > 0) {
      return Refuse(fmt::format("its size is {}; delete its nodes first", spec().target_size));
    }
    pool_->exists = false;
    simulation_->pools.erase(Id());
    return {};
  }

 private:
  const SimulatedGroup& spec() const { return pool_->spec; }

  // Catches up with the clock, and fails if the call is meant to. REQUIRES: the mutex is held.
  Status Enter(Call call) const {
    simulation_->Settle(*pool_);
    return simulation_->Enter(call, spec().name);
  }

  Status Refuse(std::string message) const {
    return Status::Invalid("", std::move(message)).In(Id());
  }

  Status BelowMinimum(std::int64_t target) const {
    return Refuse(fmt::format("a target of {} is below the minimum of {}", target, MinSize()));
  }

  Status Increase(std::int32_t delta, bool atomic) {
    const std::lock_guard lock(simulation_->mutex);
    const auto found = simulation_->faults.find(spec().name);
    const SimulatedFaults faults =
        found == simulation_->faults.end() ? SimulatedFaults() : found->second;
    if (atomic && faults.no_atomic_increase) return NotImplemented("AtomicIncreaseSize");
    if (Status status = Enter(Call::kIncreaseSize); !status.ok()) return status;
    if (!pool_->exists) return Refuse("it does not exist; create it first");
    if (delta <= 0) return Refuse(fmt::format("an increase by {} is not positive", delta));
    if (delta > MaxSize() - spec().target_size) {
      return Refuse(fmt::format("{} more nodes would take its {} past the maximum of {}", delta,
                                spec().target_size, MaxSize()));
    }
    if (atomic && delta > faults.stock) {
      return Status::Of(Status::Code::kFailed,
                        fmt::format("only {} of {} machines can be had", faults.stock, delta));
    }
    pool_->spec.target_size += delta;
    simulation_->Fill(*pool_);
    return {};
  }

  Status Remove(std::span<const std::string> names, bool forced) {
    const std::lock_guard lock(simulation_->mutex);
    if (Status status = Enter(Call::kDeleteNodes); !status.ok()) return status;
    std::vector<Machine*> doomed;
    doomed.reserve(names.size());
    for (const std::string& name : names) {
      const auto machine = std::ranges::find_if(pool_->machines, [&](const Machine& each) {
        return each.name == name || each.instance.id == name;
      });
      if (machine == pool_->machines.end()) {
        return Refuse(fmt::format("{:?} is not one of its nodes", name));
      }
      if (machine->instance.state == Instance::State::kDeleting) continue;
      if (std::ranges::find(doomed, &*machine) == doomed.end()) doomed.push_back(&*machine);
    }
    const std::int64_t target = spec().target_size - std::ssize(doomed);
    if (!forced && !doomed.empty() && target < MinSize()) return BelowMinimum(target);
    for (Machine* machine : doomed) simulation_->StartDeleting(*pool_, *machine);
    return {};
  }

  std::shared_ptr<Simulation> simulation_;
  std::shared_ptr<Pool> pool_;
  bool created_ = false;  // Create has made a real group of this description.
};

}  // namespace

std::shared_ptr<NodeGroup> MakeSimulatedGroup(std::shared_ptr<Simulation> simulation,
                                              std::shared_ptr<Pool> pool) {
  return std::make_shared<Group>(std::move(simulation), std::move(pool));
}

}  // namespace placement::scaling
