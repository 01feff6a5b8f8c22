#include "src/frontends/cli/estimator.hpp"

#include <cstdlib>
#include <stop_token>

#include "src/frontends/cli/command.hpp"
#include "src/frontends/cli/daemon.hpp"

namespace placement::cli {

int Estimate(const EstimatorArguments& arguments) {
  std::stop_source stop;
  WatchSignals([stop]() mutable { return stop.request_stop(); });
  const net::Log log(arguments.log_level);
  const SourceOptions& source = arguments.source;
  const Result<Configuration> config = Configure(source, MessageSinkOf(log));
  if (!config.ok()) return Refuse(config.status());

  estimator::Surroundings around{
      .engine = config->engine_options(source.threads),
      .load = [&](Cache& cache) { return FillCache(source, cache, MessageSinkOf(log)).status(); },
      .log_level = arguments.log_level,
      .stop = stop.get_token()};
  if (source.fleet.empty()) {
    const Result<kube::LiveFleetOptions> fleet = ToFleetOptions(source.live);
    if (!fleet.ok()) return Refuse(fleet.status());
    around.fleet = *fleet;
  }
  if (const Status status = estimator::Run(arguments.estimator, around); !status.ok())
    return Refuse(status);
  log.Write(net::Log::Level::kInfo, "stopped");
  return EXIT_SUCCESS;
}

}  // namespace placement::cli
