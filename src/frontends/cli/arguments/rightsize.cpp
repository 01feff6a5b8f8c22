#include "src/frontends/cli/rightsize.hpp"
#include "src/frontends/cli/arguments/commands.hpp"
#include "src/frontends/cli/arguments/common.hpp"

namespace placement::cli {
namespace {

constexpr const char* kRightsizeFooter =
    R"(It only prints a plan. To carry it out: add the nodes, cordon all that go, evict the pods in the
order that -o json gives, and remove the nodes.
Exit status: 0 with a plan, 1 if none survives what --survive names, 2 for bad usage or input.

Examples:
  # Which nodes could go, or be replaced with cheaper ones?
  placement rightsize --fleet samples/sprawl/fleet --config samples/sprawl/prices.yaml

  # What is the cheapest fleet that survives the loss of any one cluster?
  placement rightsize --fleet samples/sprawl/fleet --config samples/sprawl/prices.yaml --survive cluster)";

}  // namespace

void AddRightsizeCommand(CLI::App& app, Program& program) {
  CLI::App& command =
      *app.add_subcommand("rightsize", "Plan the cheapest nodes on which everything still runs");
  RightsizeArguments& options = RunWith(command, PlanNodes, program);
  command.footer(kRightsizeFooter);
  AddFleetOptions(command, options.source);
  CLI::Option* survive = AddChoice(
      command, "--survive", options.call.survive, {"cluster", "region", "zone", "provider"},
      "Keep enough capacity to lose any one cluster, region, zone or provider");
  command
      .add_option("--local", options.call.local,
                  "Do not move this namespace's workloads when their cluster is lost")
      ->type_name("NAMESPACE")
      ->delimiter(',')
      ->needs(survive);
  command.add_option("--max-moves", options.call.max_moves, "Evict at most N pods")
      ->type_name("N")
      ->check(CLI::Range(0, INT32_MAX).description(""));
  AddChoice(command, "-o,--output", options.output, {"table", "json", "markdown", "html"},
            "json and html list every move");
  AddTimeoutOption(command, "--timeout", options.timeout, "Give up after this long, such as 5m");
  command
      .add_option("--config", options.source.config, "Prices, and the members' scheduler settings")
      ->type_name("PATH");
  AddThreadsOption(command, options.source.threads);
  command.add_flag("--stats", options.stats, "Print timings and memory use to standard error");
}

}  // namespace placement::cli
