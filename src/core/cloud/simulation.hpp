#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "placement/simulated_provider.hpp"

// The state that a simulated provider shares with its groups. Nothing runs in the background: a
// pool catches up with the clock when it is looked at.
namespace placement::scaling {

// Annotations by which the pricing model knows a template, since groups may look alike.
inline constexpr std::string_view kGroupKey = "simulated.placement/group";
inline constexpr std::string_view kMachineTypeKey = "simulated.placement/machine-type";

// Machines that were asked for together and have no instances yet.
struct Order {
  std::int32_t count = 0;
  Clock::Time placed;
  std::optional<SimulatedFaults::Shortage> shortage;  // Absent if they will start.
};

struct Machine {
  Instance instance;
  std::string name;  // That its node has, had or will have.
  // When it starts running or, if it is being deleted, is gone.
  Clock::Time next = Clock::Time::max();
  bool announced = false;  // The cluster has its node.
};

struct Pool {
  SimulatedGroup spec;  // Its target_size is kept current.
  bool exists = true;
  std::string machine_type;  // Set if it came from NewNodeGroup.
  std::vector<Order> orders;
  std::vector<Machine> machines;
  std::int64_t serial = 0;

  // The machines that are not being deleted.
  [[nodiscard]] std::int32_t Live() const;
};

struct Simulation {
  struct Outage {
    SimulatedProvider::Call call;
    std::string group;
    std::int32_t times = 0;
  };

  // Every method REQUIRES that `mutex` is held.

  // The failure that was injected for this call, if any.
  Status Enter(SimulatedProvider::Call call, std::string_view group = {});
  // Orders what the pool's target lacks.
  void Fill(Pool& pool);
  // Moves the pool's orders and machines on to the present.
  void Settle(Pool& pool);
  void StartDeleting(Pool& pool, Machine& machine);
  // The pool that has or had a node of this name, or null.
  [[nodiscard]] std::shared_ptr<Pool> OwnerOf(std::string_view node) const;
  [[nodiscard]] ChangeBatch TakeChanges();

  SimulatedCloud cloud;  // Never changes. Its groups have moved to `pools`.

  std::mutex mutex;
  std::map<std::string, std::shared_ptr<Pool>, std::less<>> pools;
  std::map<std::string, std::string, std::less<>> owners;  // Of every node's name ever used.
  std::map<std::string, SimulatedFaults, std::less<>> faults;
  std::vector<Outage> outages;
  ChangeBatch deletions;  // Not yet taken.
};

std::shared_ptr<NodeGroup> MakeSimulatedGroup(std::shared_ptr<Simulation> simulation,
                                              std::shared_ptr<Pool> pool);

}  // namespace placement::scaling
