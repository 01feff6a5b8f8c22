// The arguments of every command. CLI11 is slow to compile, so no other file includes it.
#include <CLI/CLI.hpp>
#include <exception>
#include <memory>
#include <string>

#include "src/cli/command.hpp"
#include "src/cli/completion.hpp"
#include "src/cli/controller.hpp"
#include "src/cli/export.hpp"
#include "src/cli/generate.hpp"
#include "src/cli/place.hpp"
#include "src/cli/serve.hpp"
#include "src/cli/whatif.hpp"

namespace placement::cli {
namespace {

constexpr const char* kPlaceFooter =
    R"(A PATH is a JSON or YAML file, a folder, or - for standard input.
With NAME=PATH, the nodes and pods in PATH belong to the cluster NAME.
Exit status: 0 if every request was placed, 1 if one was not, 2 for bad usage or input.

Examples:
  # Place manifests by their Karmada policies.
  placement place --fleet samples/fleet -f samples/karmada

  # See how every cluster and node fared, and what came next.
  placement place --fleet samples/fleet -f samples/requests/web.json --explain --top 3

  # Ask a running Karmada and its members.
  placement place --kubeconfig karmada.config -f samples/karmada

  # Would this chart fit on a live cluster?
  kubectl get nodes,pods -A -o json > prod.json
  helm template ./chart | placement place --fleet prod=prod.json -f - -o json)";

constexpr const char* kWhatIfFooter =
    R"(With none of --lose, -f, --rebalance and --each, every binding is decided again as it stands.
Exit status: 0 if everything fits, 1 if something does not, 2 for bad usage or input.

Examples:
  # What moves if a region goes, and what no longer fits?
  placement whatif --fleet samples/outage/fleet --lose region=us -o html > outage.html

  # Fail a pipeline unless the fleet can do without any one cluster.
  placement whatif --fleet samples/outage/fleet --each cluster

  # Would this policy help?
  placement whatif --fleet samples/outage/fleet --lose region=us -f samples/outage/checkout.yaml

  # Before switching: where would Karmada answer differently?
  placement whatif --fleet samples/outage/fleet --lose region=us --compare-profile karmada)";

// Returns the options, which live as long as the command. Once they are parsed, `run` sets
// `status`.
template <typename Options>
Options& RunWith(CLI::App& command, int (*run)(const Options&), int& status) {
  const auto options = std::make_shared<Options>();
  command.callback([options, run, &status] { status = run(*options); });
  return *options;
}

CLI::Option* AddChoice(CLI::App& command, const std::string& name, std::string& value,
                       const std::vector<std::string>& choices, const std::string& description) {
  return command.add_option(name, value, description)
      ->type_name(CLI::detail::join(choices, "|"))
      ->check(CLI::IsMember(choices).description(""));
}

CLI::Option* AddTimeOption(CLI::App& command, const char* name, std::chrono::seconds& time,
                           const std::string& description) {
  const std::map<std::string, int> units = {{"s", 1}, {"m", 60}, {"h", 3600}};
  return command
      .add_option_function<int>(
          name, [&time](int seconds) { time = std::chrono::seconds(seconds); },
          description + " (default: " + std::to_string(time.count()) + "s)")
      ->type_name("TIME")
      ->transform(CLI::AsNumberWithUnit(units).description(""))
      ->check(CLI::Range(1, 7 * 24 * 3600).description(""));
}

// Returns the options that it adds.
std::vector<CLI::Option*> AddLiveOptions(CLI::App& command, LiveSource& live) {
  // An empty path, as from a variable that is not set, must not stand for the default one.
  CLI::Option* kubeconfig =
      command.add_option("--kubeconfig", live.control_plane.kubeconfig, "Karmada's control plane")
          ->type_name("FILE")
          ->check(CLI::Validator(CLI::ExistingFile).description(""));
  CLI::Option* context =
      command
          .add_option("--context", live.control_plane.context, "Its context, if not the current")
          ->type_name("NAME");
  CLI::Option* member =
      command.add_option("--member", live.members, "Read a member directly, not through the proxy")
          ->type_name("NAME=[FILE][:CONTEXT]");
  return {
      kubeconfig, context, member,
      command.add_flag("--summaries-only", live.summaries_only, "Read no member")->excludes(member),
      AddTimeOption(command, "--stale-after", live.stale_after,
                    "Bear with a server that is out of reach")};
}

void AddFleetOptions(CLI::App& command, SourceOptions& source) {
  CLI::Option* fleet =
      command.add_option("--fleet", source.fleet, "What exists: clusters, nodes, pods, bindings")
          ->type_name("[NAME=]PATH");
  const std::vector<CLI::Option*> live = AddLiveOptions(command, source.live);
  command.parse_complete_callback([fleet, live, &source] {
    for (const CLI::Option* each : live) {
      if (each->count() == 0) continue;
      if (fleet->count() > 0) throw CLI::ExcludesError("--fleet", each->get_name());
      if (!source.live.given()) throw CLI::RequiresError(each->get_name(), "--kubeconfig");
    }
  });
}

void AddThreadsOption(CLI::App& command, int& threads) {
  command.add_option("--threads", threads, "Use at most N threads (default: all cores)")
      ->type_name("N")
      ->check(CLI::Range(0, 1024).description(""));
}

void AddEngineOptions(CLI::App& command, SourceOptions& source) {
  command.add_option("--config", source.config, "Scheduler, architecture and engine settings")
      ->type_name("PATH");
  AddChoice(command, "--profile", source.profile, {"default", "karmada"},
            "karmada gives Karmada's own answers");
  AddThreadsOption(command, source.threads);
}

constexpr const char* kGenerateFooter =
    R"(Write sizes as 500000, 500k or 0.5M. The same flags always give the same files.
Exit status: 0 if the folder was written; otherwise nothing is left of it.

Examples:
  # Half a million nodes and two million pods: 0.8 GB.
  placement generate --nodes 500k -o big

  # A fleet with running workloads, for placement whatif.
  placement generate --nodes 50k --bindings 10k -o busy)";

void AddGenerateCommand(CLI::App& app, int& status) {
  CLI::App& generate = *app.add_subcommand("generate", "Write a synthetic fleet and requests");
  GenerateOptions& options = RunWith(generate, Generate, status);
  generate.footer(kGenerateFooter);
  generate.add_option("-o,--output", options.folder, "A new or empty folder")
      ->type_name("DIR")
      ->required();
  const auto add = [&](const char* name, GenerateOptions::Flag& flag, const char* description,
                       const char* type = "N") {
    generate
        .add_option_function<std::string>(
            name, [&flag](const std::string& text) { flag = text; }, description)
        ->type_name(type);
  };
  add("--clusters", options.clusters, "Up to 100k (default: 100)");
  add("--regions", options.regions, "Each has three zones (default: 10)");
  add("--nodes", options.nodes, "In all, up to 5M; 0 for summaries only (default: 20 a cluster)");
  add("--pods-per-node", options.pods_per_node, "Up to 100; they fill about half (default: 4)");
  add("--bindings", options.bindings, "Workloads that already run, up to 1M (default: 0)");
  add("--requests", options.requests, "Workloads to place, up to 1M (default: 20)");
  add("--replicas", options.replicas, "Of each workload (default: 3-40)", "N|MIN-MAX");
  add("--mix", options.mix, "Default: dynamic=2,aggregated=1,duplicated=1,static=1",
      "DIVISION=ODDS,...");
  add("--seed", options.seed, "Another seed gives another fleet (default: 1)");
  AddThreadsOption(generate, options.threads);
}

void AddOutputOption(CLI::App& command, std::string& output) {
  AddChoice(command, "-o,--output", output, {"table", "json", "html"},
            "json prints one decision a line, and html one page");
}

void AddPlaceCommand(CLI::App& app, int& status) {
  CLI::App& place =
      *app.add_subcommand("place", "Decide which clusters and nodes get the replicas");
  PlaceOptions& options = RunWith(place, Place, status);
  place.footer(kPlaceFooter);
  AddFleetOptions(place, options.source);
  place
      .add_option("-f,--filename", options.source.requests,
                  "What to place: requests, manifests, policies")
      ->type_name("PATH")
      ->required();
  AddOutputOption(place, options.output);
  place.add_flag("--explain", options.run.decide.explain, "Say how every cluster and node fared");
  place.add_option("--top", options.run.decide.top, "List the next K clusters and nodes")
      ->type_name("K")
      ->check(CLI::Range(0, 1'000'000).description(""));
  place.add_flag("--independent", options.run.independent,
                 "Decide each request on the fleet as loaded");
  place.add_flag("--preempt", options.run.decide.preempt,
                 "Where nothing fits, propose pods of lower priority to evict");
  AddEngineOptions(place, options.source);
  place.add_flag("--stats", options.stats, "End standard error with times and memory");
}

void AddWhatIfCommand(CLI::App& app, int& status) {
  CLI::App& command = *app.add_subcommand(
      "whatif", "Lose a region, change a policy or rebalance, and see what moves");
  WhatIfArguments& options = RunWith(command, AskWhatIf, status);
  command.footer(kWhatIfFooter);
  AddFleetOptions(command, options.source);
  command.add_option("-f,--filename", options.source.requests, "Changed policies and workloads")
      ->type_name("PATH");
  command.add_option("--lose", options.call.lose, "A cluster, or a region, zone or provider")
      ->type_name("CLUSTER|FIELD=VALUE")
      ->delimiter(',');
  AddChoice(command, "--each", options.call.each, {"cluster", "region", "zone", "provider"},
            "Lose each by itself");
  CLI::Option* rebalance = command.add_flag("--rebalance", options.call.rebalance,
                                            "Bring placements back toward their policies");
  command.add_option("--max-moves", options.call.max_moves, "Rebalance at most N replicas")
      ->type_name("N")
      ->check(CLI::Range(0, INT32_MAX).description(""))
      ->needs(rebalance);
  AddChoice(command, "--compare-profile", options.call.compare_profile, {"karmada"},
            "List where Karmada would answer differently");
  AddOutputOption(command, options.output);
  AddEngineOptions(command, options.source);
  command.add_flag("--stats", options.stats, "End standard error with times and memory");
}

constexpr const char* kExportFooter =
    R"(It saves only what scheduling reads: no environment, commands or secrets.
Without --kubeconfig, it tries $KUBECONFIG, the pod's service account and ~/.kube/config.
Exit status: 0 if the folder was written; otherwise nothing is left of it.

Example:
  placement export --kubeconfig karmada.config -o today
  placement whatif --fleet today --each region)";

void AddExportCommand(CLI::App& app, int& status) {
  CLI::App& command = *app.add_subcommand("export", "Save a live fleet as a folder for --fleet");
  ExportOptions& options = RunWith(command, Export, status);
  command.footer(kExportFooter);
  command.add_option("-o,--output", options.folder, "A new or empty folder")
      ->type_name("DIR")
      ->required();
  AddLiveOptions(command, options.live);
}

#ifdef PLACEMENT_WITH_SERVICE
constexpr const char* kServeFooter =
    R"(Write a TIME as 45s, 5m or 1h, and a SIZE as 512KiB or 64MiB.
SIGTERM lets the calls in flight finish. Exit status: 0 after that, 2 for bad usage or input.

Examples:
  # Serve a fleet on loopback, and ask where a workload would go.
  placement serve --fleet samples/fleet &
  curl --data-binary @samples/requests/web.json localhost:8471/v1/decide

  # Start with nothing, and send the fleet as it changes.
  placement serve &
  kubectl get nodes,pods -A -o json |
    curl --data-binary @- 'localhost:8471/v1/fleet/apply?cluster=prod'

  # Serve other machines.
  placement serve --listen 0.0.0.0:8471 --tls-cert tls.crt --tls-key tls.key --token-file token)";

void AddServeCommand(CLI::App& app, int& status) {
  CLI::App& command = *app.add_subcommand("serve", "Decide and reserve over HTTP");
  ServeOptions& options = RunWith(command, Serve, status);
  service::ServiceOptions& http = options.service;
  command.footer(kServeFooter);
  AddFleetOptions(command, options.source);
  AddEngineOptions(command, options.source);

  const auto with_default = [](const char* description, const std::string& value) {
    return std::string(description) + " (default: " + value + ")";
  };
  command.add_option("--listen", http.listen, with_default("Port 0 picks one", http.listen))
      ->type_name("IP:PORT");
  // An empty path, as from a variable that is not set, must not turn a protection off.
  const auto add_file = [&](const char* name, std::string& path, const char* description) {
    command.add_option(name, path, description)
        ->type_name("FILE")
        ->check(CLI::Validator(CLI::ExistingFile).description(""));
  };
  add_file("--tls-cert", http.tls.certificate, "Serve HTTPS with this certificate and chain");
  add_file("--tls-key", http.tls.key, "The certificate's key");
  add_file("--token-file", http.token_file, "Admit callers with this bearer token");
  add_file("--client-ca", http.tls.client_ca, "Admit callers whose certificate this CA signed");

  AddTimeOption(command, "--reserved-for", options.reserved_for, "Hold room until it is confirmed");
  AddTimeOption(command, "--confirmed-for", options.confirmed_for,
                "Then hold it until its pods show");
  AddTimeOption(command, "--client-timeout", http.client_timeout,
                "To send a request, or take a reply");
  AddTimeOption(command, "--drain-timeout", http.drain_timeout,
                "After SIGTERM, cancel what remains");

  command
      .add_option("--max-body", http.max_body,
                  with_default("Of one call", std::to_string(http.max_body >> 20) + "MiB"))
      ->type_name("SIZE")
      ->transform(CLI::AsSizeValue(true).description(""))
      ->check(CLI::Range(1, INT32_MAX).description(""));
  const auto add_limit = [&](const char* name, std::size_t& limit, const char* description) {
    command.add_option(name, limit, with_default(description, std::to_string(limit)))
        ->type_name("N")
        ->check(CLI::Range(1, 1'000'000).description(""));
  };
  add_limit("--max-batch", options.max_batch, "Requests in one call");
  add_limit("--max-calls", http.max_calls, "Calls at once");
  add_limit("--max-heavy-calls", http.max_heavy_calls, "What-ifs and explanations at once");
  add_limit("--max-connections", http.max_connections, "Beyond it, the idlest is closed");
  AddChoice(command, "--log-level", options.log_level, {"debug", "info", "warning", "error"},
            "debug logs every call (default: info)");
}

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

void AddControllerCommand(CLI::App& app, int& status) {
  CLI::App& command = *app.add_subcommand("controller", "Schedule the bindings of a live Karmada");
  ControllerArguments& arguments = RunWith(command, Control, status);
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
  add_name("--lease-name", options.lease.name, "Default: placement- and the scheduler's name");
  add_name("--lease-namespace", options.lease.namespace_name,
           "Default: " + options.lease.namespace_name);
  AddTimeOption(command, "--lease-duration", options.lease.duration, "Until a standby takes over");
  command.add_option("--listen", options.listen, "Serve /healthz, /readyz and /metrics")
      ->type_name("IP:PORT");
  AddChoice(command, "--log-level", arguments.log_level, {"debug", "info", "warning", "error"},
            "info logs every answer that is written (default)");
}
#endif

constexpr const char* kCompletionFooter = R"(Examples:
  source <(placement completion bash)    # in ~/.bashrc
  source <(placement completion zsh)     # in ~/.zshrc, after compinit
  placement completion fish | source     # in ~/.config/fish/config.fish)";

CommandSyntax SyntaxOf(const CLI::App& command) {
  CommandSyntax syntax{.name = command.get_name(), .description = command.get_description()};
  for (const CLI::Option* option : command.get_options()) {
    OptionSyntax& added = syntax.options.emplace_back();
    for (const std::string& name : option->get_snames()) added.flags.push_back("-" + name);
    for (const std::string& name : option->get_lnames()) added.flags.push_back("--" + name);
    if (option->get_items_expected_max() > 0) added.value = option->get_type_name();
    added.description = option->get_description();
    added.repeats = option->get_expected_max() > 1;
  }
  return syntax;
}

void AddCompletionCommand(CLI::App& app, int& status) {
  CLI::App& command = *app.add_subcommand("completion", "Print a shell's completion script");
  command.footer(kCompletionFooter);
  const auto shell = std::make_shared<std::string>();
  AddChoice(command, "shell", *shell, {"bash", "zsh", "fish"}, "The shell")->required();
  command.callback([shell, &app, &status] {
    CommandSyntax program = SyntaxOf(app);
    for (const CLI::App* each : app.get_subcommands({})) {
      program.commands.push_back(SyntaxOf(*each));
    }
    Print(CompletionScript(*shell, program));
    FlushOutput();
    status = 0;
  });
}

int Main(int argc, char** argv) {
  CLI::App app("Places workloads on the clusters and nodes of a Kubernetes fleet.", "placement");
  app.set_version_flag("--version", "placement " PLACEMENT_VERSION);
  app.require_subcommand(1);
  app.get_formatter()->column_width(36);
  app.footer("Example:\n  placement place --fleet samples/fleet -f samples/karmada");
  int status = kBadInput;
  AddPlaceCommand(app, status);
  AddWhatIfCommand(app, status);
#ifdef PLACEMENT_WITH_SERVICE
  AddServeCommand(app, status);
  AddControllerCommand(app, status);
#endif
  AddExportCommand(app, status);
  AddGenerateCommand(app, status);
  AddCompletionCommand(app, status);
  try {
    app.parse(argc, argv);
  } catch (const CLI::Success& done) {
    return app.exit(done);
  } catch (const CLI::ParseError& error) {
    const std::vector<CLI::App*> given = app.get_subcommands();
    Tell("error", std::string(error.what()) + "; see placement " +
                      (given.empty() ? "" : given.front()->get_name() + " ") + "--help");
  }
  return status;
}

}  // namespace
}  // namespace placement::cli

int main(int argc, char** argv) {
  try {
    return placement::cli::Main(argc, argv);
  } catch (const std::exception& error) {
    placement::cli::Tell("error", error.what());
    return placement::cli::kBadInput;
  }
}
