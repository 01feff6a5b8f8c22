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
        ->check([](const std::string& text) { return text.empty() ? "it is empty" : ""; });
  };
  add_name("--scheduler-name", options.scheduler_name,
           "Whose bindings (default: placement; with --shadow, all)");
  command.add_flag("--shadow", options.shadow, "Write nothing, and print each difference as JSON");
  const auto add_count = [&](const char* name, int& count, int most,
                             const std::string& description) {
    command.add_option(name, count, description + " (default: " + std::to_string(count) + ")")
        ->type_name("N")
        ->check(CLI::Range(1, most).description(""));
  };
  add_count("--writers", options.writers, 256, "Bindings written at once");
  add_count("--write-rate", options.write_rate, 1'000'000, "Calls a second, for all writers");
  AddTimeOption(command, "--hold-for", options.hold_for, "Keep the room of applied replicas");
  AddTimeOption(command, "--unschedulable-for", options.unschedulable_for,
                "Bear with pending pods");
  AddTimeOption(command, "--gather-for", options.gather_for,
                "Wait to sort a burst by pod size; 0s for never", /*least=*/0);
  AddTimeoutOption(command, "--timeout", options.timeout, "For deciding one binding");
  AddTimeOption(command, "--member-grace", options.member_grace, "Wait for members at the start");
  add_name("--lease-name", options.lease.name, "Default: placement- and the scheduler's name");
  add_name("--lease-namespace", options.lease.namespace_name,
           "Default: " + options.lease.namespace_name);
  AddTimeOption(command, "--lease-duration", options.lease.duration, "Until a standby takes over");
  add_name("--karmada-lease", options.karmada_lease,
           "Lease of Karmada's own scheduler (default: " + options.karmada_lease + ")");
  command
      .add_option("--rebalance-moves", options.rebalance_moves,
                  "Most replicas moved back in a period (default: none)")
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
