#include "src/frontends/cli/controller.hpp"
#include "src/frontends/cli/arguments/commands.hpp"
#include "src/frontends/cli/arguments/common.hpp"

namespace placement::cli {
namespace {

constexpr const char* kControllerFooter =
    R"(Without --kubeconfig it uses $KUBECONFIG, else the pod's service account, else ~/.kube/config.
Exit status: 0 after SIGTERM, 1 if the Lease was lost, 2 for bad usage or a server it cannot read.

Examples:
  # Write nothing, and print where Karmada's scheduler has answered differently.
  placement controller --kubeconfig karmada.config --shadow

  # Schedule the bindings of the policies that say schedulerName: placement.
  placement controller --kubeconfig karmada.config --listen 127.0.0.1:8472

  # Stand in for Karmada's scheduler, once that has been stopped.
  placement controller --kubeconfig karmada.config --scheduler-name default-scheduler)";

}  // namespace

void AddControllerCommand(CLI::App& app, Program& program) {
  CLI::App& command = *app.add_subcommand("controller", "Schedule the bindings of a live Karmada");
  ControllerArguments& arguments = RunWith(command, Control, program);
  controller::ControllerOptions& options = arguments.controller;
  command.footer(kControllerFooter);
  AddLiveOptions(command, arguments.source.live);
  AddEngineOptions(command, arguments.source);
  const auto add_name = [&](const char* name, std::string& value, const std::string& description) {
    command.add_option(name, value, description)
        ->type_name("NAME")
        ->check([](const std::string& text) {
          return text.empty() ? "the name must not be empty" : "";
        });
  };
  add_name("--scheduler-name", options.scheduler_name,
           "Handle bindings with this schedulerName (default: placement; --shadow: all)");
  command.add_flag("--shadow", options.shadow,
                   "Write nothing; print as JSON where Karmada's scheduler decided differently");
  const auto add_count = [&](const char* name, int& count, int most,
                             const std::string& description) {
    command.add_option(name, count, description + " (default: " + std::to_string(count) + ")")
        ->type_name("N")
        ->check(CLI::Range(1, most).description(""));
  };
  add_count("--writers", options.writers, 256, "Bindings written at once");
  add_count("--write-rate", options.write_rate, 1'000'000,
            "Most API calls per second, for all writers together");
  AddTimeOption(command, "--hold-for", options.hold_for,
                "How long to reserve capacity for pods yet to appear");
  AddTimeOption(command, "--unschedulable-for", options.unschedulable_for,
                "Reschedule a binding whose pods stay unschedulable this long");
  AddTimeOption(command, "--gather-for", options.gather_for,
                "Collect a burst of bindings to place large pods first; 0s: off", /*least=*/0);
  AddTimeoutOption(command, "--timeout", options.timeout, "Time limit for deciding one binding");
  AddTimeOption(command, "--member-grace", options.member_grace,
                "At startup, wait this long for members' nodes and pods");
  add_name("--lease-name", options.lease.name,
           "The Lease for leader election (default: placement-<scheduler name>)");
  add_name("--lease-namespace", options.lease.namespace_name,
           "The namespace of that Lease; default: " + options.lease.namespace_name);
  AddTimeOption(command, "--lease-duration", options.lease.duration,
                "A standby takes over if the Lease is not renewed this long");
  add_name("--karmada-lease", options.karmada_lease,
           "Lease of Karmada's own scheduler (default: " + options.karmada_lease + ")");
  command
      .add_option("--rebalance-moves", options.rebalance_moves,
                  "Move up to N replicas per period to match their policies (default: 0)")
      ->type_name("N")
      ->check(CLI::Range(0, 1'000'000).description(""));
  AddTimeOption(command, "--rebalance-period", options.rebalance_period,
                "The period of --rebalance-moves");
  command.add_option("--listen", options.listen, "Serve /healthz, /readyz and /metrics")
      ->type_name("IP:PORT");
  AddChoice(command, "--log-level", arguments.log_level, {"debug", "info", "warning", "error"},
            "info logs every answer that is written (default)");
}

}  // namespace placement::cli
