// The arguments of every command. CLI11 is slow to compile, so no other file includes it.
#include <CLI/CLI.hpp>
#include <exception>
#include <memory>
#include <string>

#include "src/cli/command.hpp"
#include "src/cli/place.hpp"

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

void AddEngineOptions(CLI::App& command, SourceOptions& source) {
  command.add_option("--config", source.config, "Scheduler, architecture and engine settings")
      ->type_name("PATH");
  AddChoice(command, "--profile", source.profile, {"default", "karmada"},
            "karmada gives Karmada's own answers");
  command.add_option("--threads", source.threads, "Use at most N threads (default: all cores)")
      ->type_name("N")
      ->check(CLI::Range(0, 1024).description(""));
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
  AddChoice(place, "-o,--output", options.output, {"table", "json"},
            "json prints one decision a line");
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

int Main(int argc, char** argv) {
  CLI::App app("Places workloads on the clusters and nodes of a Kubernetes fleet.", "placement");
  app.set_version_flag("--version", "placement " PLACEMENT_VERSION);
  app.require_subcommand(1);
  app.get_formatter()->column_width(36);
  app.footer("Example:\n  placement place --fleet samples/fleet -f samples/karmada");
  int status = kBadInput;
  AddPlaceCommand(app, status);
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
