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

// Where the estimator listens, and how it secures its connections.
struct EstimatorOptions {
  // An address other than loopback needs all three of the files below.
  std::string listen = "127.0.0.1:10352";
  // Paths of PEM files, which are read again when they change.
  std::string tls_certificate;
  std::string tls_key;
  std::string client_ca;  // If it is given, every client must show a certificate that it signed.

  std::string metrics_listen;  // The address for probes and metrics. Empty for none.
};

// What the estimator gets from the program that runs it.
struct Surroundings {
  EngineOptions engine;
  std::optional<kube::LiveFleetOptions> fleet;  // Leave its callbacks unset; Run sets its own.
  std::function<Status(Cache&)> load;           // Fills the cache once, if there is no live fleet.
  std::string log_level = "info";               // The level of the JSON log on standard error.
  std::stop_token stop;
};

// Answers calls until `stop`. Fails only if it cannot start. The process must ignore SIGPIPE.
Status Run(const EstimatorOptions& options, const Surroundings& around);

}  // namespace placement::estimator
