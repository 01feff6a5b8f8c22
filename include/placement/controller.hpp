#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <stop_token>
#include <string>
#include <string_view>

#include "placement/engine.hpp"
#include "placement/host.hpp"
#include "placement/kube/live_fleet.hpp"

namespace placement::controller {

// What `placement controller` runs: a scheduler of Karmada's bindings. Link placement::cli.

using Time = Clock::Time;
using Duration = Clock::Duration;

// The Lease by which the controller's instances elect the one that writes.
struct LeaseOptions {
  std::string namespace_name = "karmada-system";
  std::string name;  // Empty for "placement-" and the scheduler's name.
  std::chrono::seconds duration{15};
};

// The settings of the controller, as the flags of `placement controller` give them.
struct ControllerOptions {
  // Only bindings with this schedulerName are handled. Empty stands for "placement" or, with
  // `shadow`, for every scheduler.
  std::string scheduler_name;
  // Write nothing, and only report where the decisions differ from those in the bindings.
  bool shadow = false;

  int writers = 16;
  int write_rate = 1000;  // The most calls that the writers make in a second.
  // How long room stays reserved for replicas that a member has accepted, if their pods never
  // appear.
  std::chrono::seconds hold_for{300};
  // How long a binding's pods may be unschedulable before it is decided again.
  std::chrono::seconds unschedulable_for{120};
  // How long a start waits for the members' nodes and pods, once the control plane has been read.
  std::chrono::seconds member_grace{5};

  // How long one binding may take to decide. A binding that takes longer is tried again later.
  std::chrono::milliseconds timeout = std::chrono::seconds(10);
  LeaseOptions lease;
  std::string listen;  // The address for probes and metrics. Empty for none.

  // The Lease of Karmada's own scheduler, in the namespace of `lease`. If `scheduler_name` is
  // "default-scheduler", the controller writes nothing while this Lease is being renewed.
  std::string karmada_lease = "karmada-scheduler";

  // When a burst of new bindings might fill the fleet, they wait up to this long for the rest of
  // the burst, so that those with large pods can be placed first. With 0 they never wait.
  std::chrono::seconds gather_for{15};

  // The most replicas that are moved back toward their policies in any one period. 0 for none.
  int rebalance_moves = 0;
  // The period of `rebalance_moves`. A cluster's readiness and taints must also have stayed the
  // same for this long before it takes part in a move, and new replicas have this long to become
  // ready.
  std::chrono::seconds rebalance_period{600};
};

// What the controller gets from the program that runs it.
struct Surroundings {
  EngineOptions engine;
  kube::LiveFleetOptions fleet;    // Leave its callbacks unset; Run sets its own.
  std::string log_level = "info";  // The level of the JSON log on standard error.
  // With ControllerOptions::shadow, this is given a line for each difference.
  std::function<void(std::string_view line)> report;
  std::stop_token stop;
};

// Why Run returned.
enum class Ending : std::uint8_t { kStopped, kLostLease };

// Schedules bindings or, with `shadow`, compares its decisions with those of their scheduler. It
// runs until `around.stop` is requested or it loses its Lease. Fails only if it cannot start. The
// process must ignore SIGPIPE.
Result<Ending> Run(ControllerOptions options, const Surroundings& around);

}  // namespace placement::controller
