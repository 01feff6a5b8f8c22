#pragma once

#include <functional>
#include <stop_token>
#include <string_view>

#include "placement/engine.hpp"
#include "placement/kube/live_fleet.hpp"
#include "src/controller/options.hpp"
#include "src/service/log.hpp"

namespace placement::controller {

struct Surroundings {
  EngineOptions engine;
  kube::LiveFleetOptions fleet;  // Without its callbacks.
  const service::Log& log;
  std::function<void(std::string_view line)> report;  // Takes a shadow's differences.
  std::stop_token stop;
};

enum class Ending : std::uint8_t { kStopped, kLostLease };

// Schedules bindings, or shadows those who do, until `stop`. Fails only if it cannot start. The
// process must ignore SIGPIPE.
Result<Ending> Run(ControllerOptions options, const Surroundings& around);

}  // namespace placement::controller
