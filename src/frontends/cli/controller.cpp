#include "src/frontends/cli/controller.hpp"

#include <cstdlib>
#include <stop_token>

#include "placement/controller.hpp"
#include "src/frontends/cli/command.hpp"
#include "src/frontends/cli/daemon.hpp"

namespace placement::cli {

int Control(const ControllerArguments& arguments) {
  std::stop_source stop;
  WatchSignals([stop]() mutable { return stop.request_stop(); });
  const net::Log log(arguments.log_level);
  const Result<Configuration> config = Configure(arguments.source, MessageSinkOf(log));
  if (!config.ok()) return Refuse(config.status());
  const Result<kube::LiveFleetOptions> fleet = ToFleetOptions(arguments.source.live);
  if (!fleet.ok()) return Refuse(fleet.status());

  const auto report = [](std::string_view line) {
    Print(line);
    Print("\n");
    FlushOutput();
  };
  const Result<controller::Ending> ending = controller::Run(
      arguments.controller, {.engine = config->engine_options(arguments.source.threads),
                             .fleet = *fleet,
                             .log_level = arguments.log_level,
                             .report = report,
                             .stop = stop.get_token()});
  if (!ending.ok()) return Refuse(ending.status());
  log.Write(net::Log::Level::kInfo, "stopped");
  return *ending == controller::Ending::kStopped ? EXIT_SUCCESS : EXIT_FAILURE;
}

}  // namespace placement::cli
