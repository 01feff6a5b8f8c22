#pragma once

#include <atomic>
#include <cstddef>
#include <memory>
#include <string>

#include "placement/status.hpp"
#include "src/remote/net/server/log.hpp"

namespace placement::controller {

// How the controller is doing. Written and read from any thread.
struct Vitals {
  using Count = std::atomic<std::size_t>;

  std::atomic<bool> ready = false;
  std::atomic<bool> leading = false;
  Count queued = 0, waiting = 0, writing = 0;
  Count scheduled = 0, failed = 0;
  Count written = 0, conflicts = 0, failed_writes = 0, lost_events = 0;
  Count compared = 0, differences = 0;
};

// Serves /healthz, /readyz and /metrics until the result is dropped, and logs where.
Result<std::shared_ptr<void>> ServeProbes(const std::string& listen, const Vitals& vitals,
                                          const net::Log& log);

}  // namespace placement::controller
