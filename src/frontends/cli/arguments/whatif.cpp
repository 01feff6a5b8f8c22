#include "src/frontends/cli/whatif.hpp"
#include "src/frontends/cli/arguments/commands.hpp"
#include "src/frontends/cli/arguments/common.hpp"

namespace placement::cli {
namespace {

constexpr const char* kWhatIfFooter =
    R"(The workloads are the fleet's bindings, and what its clusters run without one.
With nothing to lose, change or rebalance, each is decided again as it stands.
Exit status: 0 if everything fits, 1 if something does not, 2 for bad usage or input.

Examples:
  # What moves if a region goes, and what no longer fits?
  placement whatif --fleet samples/outage/fleet --lose region=us -o html > outage.html

  # Fail a pipeline unless the fleet can do without any one cluster.
  placement whatif --fleet samples/outage/fleet --each cluster

  # Without Karmada: can each node be drained, and does the fleet survive a zone?
  placement whatif --fleet samples/plain --each-nodes kubernetes.io/hostname
  placement whatif --fleet samples/plain --each zone --local monitoring -o markdown

  # Would this policy help?
  placement whatif --fleet samples/outage/fleet --lose region=us -f samples/outage/checkout.yaml

  # Before switching: where would Karmada answer differently?
  placement whatif --fleet samples/outage/fleet --lose region=us --compare-profile karmada)";

}  // namespace

void AddWhatIfCommand(CLI::App& app, Program& program) {
  CLI::App& command = *app.add_subcommand(
      "whatif", "Simulate an outage, a changed workload or a rebalance, and see what moves");
  WhatIfArguments& options = RunWith(command, AskWhatIf, program);
  command.footer(kWhatIfFooter);
  AddFleetOptions(command, options.source);
  command.add_option("-f,--filename", options.source.requests, "Changed policies and workloads")
      ->type_name("PATH");
  command
      .add_option("--lose", options.call.lose,
                  "Simulate losing a cluster, or a region, zone or provider (region=us)")
      ->type_name("CLUSTER|FIELD=VALUE")
      ->delimiter(',');
  command
      .add_option("--lose-nodes", options.call.lose_nodes,
                  "Simulate losing the nodes that match this label selector")
      ->type_name("SELECTOR");
  CLI::Option* each =
      AddChoice(command, "--each", options.call.each, {"cluster", "region", "zone", "provider"},
                "Simulate losing each cluster, region, zone or provider, one at a time");
  command
      .add_option("--each-nodes", options.call.each_nodes,
                  "Group the nodes by this label, and simulate losing each group in turn")
      ->type_name("LABEL")
      ->check([](const std::string& label) {
        return label.empty() ? "the label must not be empty" : "";
      })
      ->excludes(each);
  command
      .add_option("--local", options.call.local,
                  "Do not move this namespace's workloads when their cluster is lost")
      ->type_name("NAMESPACE")
      ->delimiter(',');
  CLI::Option* rebalance =
      command.add_flag("--rebalance", options.call.rebalance,
                       "Simulate moving running replicas to match their policies again");
  AddTimeoutOption(command, "--timeout", options.timeout,
                   "Stop deciding after this long, such as 2m");
  command.add_flag("--strict", options.call.strict,
                   "Fail a workload if the input lacks the data for one of its checks");
  command.add_option("--max-moves", options.call.max_moves, "Rebalance at most N replicas")
      ->type_name("N")
      ->check(CLI::Range(0, INT32_MAX).description(""))
      ->needs(rebalance);
  AddChoice(command, "--compare-profile", options.call.compare_profile, {"karmada"},
            "List where Karmada would answer differently");
  AddFixesOption(command, options.call.fixes);
  AddOutputOption(command, options.output);
  AddEngineOptions(command, options.source);
  command.add_flag("--stats", options.stats, "Print timings and memory use to standard error");
}

}  // namespace placement::cli
