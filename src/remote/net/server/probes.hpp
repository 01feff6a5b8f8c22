#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "placement/status.hpp"
#include "src/remote/net/server/log.hpp"

namespace placement::net {

// A counter if its name ends in _total, and otherwise a gauge.
struct Metric {
  std::string name;
  std::string help;
  std::size_t value = 0;
};

// The two functions are called from any thread.
struct Probes {
  std::string prefix;  // Of each metric's name.
  std::function<bool()> ready;
  std::function<std::vector<Metric>()> metrics;
};

// Serves /healthz, /readyz and /metrics until the result is dropped, and logs where. It serves
// nothing if `listen` is empty.
Result<std::shared_ptr<void>> ServeProbes(const std::string& listen, Probes probes, const Log& log);

}  // namespace placement::net
