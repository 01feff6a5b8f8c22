#include "src/cli/controller.hpp"

#include <cstdlib>
#include <stop_token>

#include "src/cli/command.hpp"
#include "src/cli/daemon.hpp"
#include "src/controller/controller.hpp"

namespace placement::cli {

int Control(const ControllerArguments& arguments) {
  std::stop_source stop;
  WatchSignals([stop]() mutable { return stop.request_stop(); });
  const service::Log log(arguments.log_level);
  const Result<Configuration> config = Configure(arguments.source, TellerOf(log));
  if (!config.ok()) return Refuse(config.status());
  const Result<kube::LiveFleetOptions> fleet = ToFleetOptions(arguments.source.live);
  if (!fleet.ok()) return Refuse(fleet.status());

  const auto report = [](std::string_view line) {
    Print(line);
    Print("\n");
    FlushOutput();
  };
  const Result<controller::Ending> ending =
      controller::Run(arguments.controller,
                      {.engine = {.profile = config->profile, .threads = arguments.source.threads},
                       .fleet = *fleet,
                       .log = log,
                       .report = report,
                       .stop = stop.get_token()});
  if (!ending.ok()) return Refuse(ending.status());
  log.Write(service::Log::Level::kInfo, "stopped");
  return *ending == controller::Ending::kStopped ? EXIT_SUCCESS : EXIT_FAILURE;
}

}  // namespace placement::cli
