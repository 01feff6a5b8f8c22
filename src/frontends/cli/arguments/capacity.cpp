#include "src/frontends/cli/capacity.hpp"
#include "src/frontends/cli/arguments/commands.hpp"
#include "src/frontends/cli/arguments/common.hpp"

namespace placement::cli {
namespace {

constexpr const char* kCapacityFooter =
    R"(It counts what could be placed beside the replicas that run, on the nodes that are present.
Exit status: 0 whatever the count is, 2 for bad usage or input.

Examples:
  # How many more replicas of each workload does each cluster take?
  placement capacity --fleet samples/plain -f samples/requests/chart.yaml

  # How many more times could the whole application be installed?
  placement capacity --fleet samples/plain -f samples/requests/chart.yaml --together)";

}  // namespace

void AddCapacityCommand(CLI::App& app, Program& program) {
  CLI::App& command =
      *app.add_subcommand("capacity", "Count how many more replicas each cluster takes");
  CapacityArguments& options = RunWith(command, AskCapacity, program);
  command.footer(kCapacityFooter);
  AddFleetOptions(command, options.source);
  command.add_option("-f,--filename", options.source.requests, "The workloads, and any policies")
      ->type_name("PATH")
      ->required();
  command.add_flag("--together", options.together,
                   "Count how many more times all the workloads in -f fit together");
  AddChoice(command, "-o,--output", options.output, {"table", "json", "markdown"},
            "json prints one workload a line");
  AddTimeoutOption(command, "--timeout", options.timeout, "Give up after this long, such as 30s");
  AddEngineOptions(command, options.source);
}

}  // namespace placement::cli
