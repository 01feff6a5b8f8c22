// The arguments of every command. CLI11 is slow to compile, so no other file includes it.
#include <CLI/CLI.hpp>
#include <exception>
#include <memory>
#include <string>

#include "src/cli/command.hpp"
#include "src/cli/generate.hpp"
#include "src/cli/place.hpp"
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

void AddFleetOptions(CLI::App& command, SourceOptions& source) {
  command.add_option("--fleet", source.fleet, "What exists: clusters, nodes, pods, bindings")
      ->type_name("[NAME=]PATH")
      ->required();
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
      ->type_name("CLUSTER|FIELD=VALUE");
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

int Main(int argc, char** argv) {
  CLI::App app("Places workloads on the clusters and nodes of a Kubernetes fleet.", "placement");
  app.set_version_flag("--version", "placement " PLACEMENT_VERSION);
  app.require_subcommand(1);
  app.get_formatter()->column_width(36);
  app.footer("Example:\n  placement place --fleet samples/fleet -f samples/karmada");
  int status = kBadInput;
  AddPlaceCommand(app, status);
  AddWhatIfCommand(app, status);
  AddGenerateCommand(app, status);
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
