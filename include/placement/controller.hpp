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

struct LeaseOptions {
  std::string namespace_name = "karmada-system";
  std::string name;  // Empty for "placement-" and the scheduler's name.
  std::chrono::seconds duration{15};
};

struct ControllerOptions {
  std::string scheduler_name;  // Empty for "placement" or, in a shadow, for every scheduler.
  bool shadow = false;

  int writers = 16;
  int write_rate = 1000;  // Calls a second.
  // How long replicas that a member has accepted keep their room if they never show.
  std::chrono::seconds hold_for{300};
  // How long a binding's pods may be unschedulable before it is decided again.
  std::chrono::seconds unschedulable_for{120};
  // How long a start waits for the members' nodes and pods, once the control plane has been read.
  std::chrono::seconds member_grace{5};

  // How long one binding may take to decide. A binding that takes longer is tried again later.
  std::chrono::milliseconds timeout = std::chrono::seconds(10);
  LeaseOptions lease;
  std::string listen;  // For probes and metrics. Empty for none.

  // As default-scheduler, nothing is written while this Lease, in the same namespace, is renewed.
  std::string karmada_lease = "karmada-scheduler";

  // How long new bindings may wait for the rest of a burst that may fill the fleet, so that the
  // large pods can go first. 0 for never.
  std::chrono::seconds gather_for{15};

  // The most replicas that are moved back toward their policies in any one period. 0 for none.
  int rebalance_moves = 0;
  // The period of `rebalance_moves`. A cluster's readiness and taints must also have stayed the
  // same for this long before it takes part in a move, and new replicas have this long to become
  // ready.
  std::chrono::seconds rebalance_period{600};
};

struct Surroundings {
  EngineOptions engine;
  kube::LiveFleetOptions fleet;    // Without its callbacks.
  std::string log_level = "info";  // Of the lines of JSON that go to standard error.
  std::function<void(std::string_view line)> report;  // Takes a shadow's differences.
  std::stop_token stop;
};

enum class Ending : std::uint8_t { kStopped, kLostLease };

// Schedules bindings, or shadows those who do, until `stop`. Fails only if it cannot start. The
// process must ignore SIGPIPE.
Result<Ending> Run(ControllerOptions options, const Surroundings& around);

}  // namespace placement::controller
