#pragma once

#include <functional>
#include <optional>
#include <stop_token>
#include <string>

#include "placement/engine.hpp"
#include "placement/kube/live_fleet.hpp"

// What `placement estimator` runs: Karmada's scheduler estimator, for all members at once. Link
// placement::cli.
namespace placement::estimator {

struct EstimatorOptions {
  std::string listen = "127.0.0.1:10352";  // Beyond loopback, it needs all three files.
  // Paths of PEM files, which are read again when they change.
  std::string tls_certificate;
  std::string tls_key;
  std::string client_ca;  // If it is given, every client must show a certificate that it signed.

  std::string metrics_listen;  // For probes and metrics. Empty for none.
};

struct Surroundings {
  EngineOptions engine;
  std::optional<kube::LiveFleetOptions> fleet;  // Without its callbacks.
  std::function<Status(Cache&)> load;           // Fills the cache once, if there is no live fleet.
  std::string log_level = "info";               // Of the lines of JSON that go to standard error.
  std::stop_token stop;
};

// Answers calls until `stop`. Fails only if it cannot start. The process must ignore SIGPIPE.
Status Run(const EstimatorOptions& options, const Surroundings& around);

}  // namespace placement::estimator
