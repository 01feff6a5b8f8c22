#include <CLI/CLI.hpp>
#include <exception>
#include <string>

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

void AddPlaceCommand(CLI::App& app, PlaceOptions& options) {
  CLI::App& place =
      *app.add_subcommand("place", "Decide which clusters and nodes get the replicas");
  place.footer(kPlaceFooter);
  place.add_option("--fleet", options.fleet, "What exists: clusters, nodes, pods, bindings")
      ->type_name("[NAME=]PATH")
      ->required();
  place
      .add_option("-f,--filename", options.requests, "What to place: requests, manifests, policies")
      ->type_name("PATH")
      ->required();
  place.add_option("--config", options.config, "Scheduler, architecture and engine settings")
      ->type_name("PATH");
  place.add_option("--profile", options.profile, "karmada gives Karmada's own answers")
      ->type_name("default|karmada")
      ->check(CLI::IsMember({"default", "karmada"}).description(""));
  place.add_option("-o,--output", options.output, "json prints one decision a line")
      ->type_name("table|json")
      ->check(CLI::IsMember({"table", "json"}).description(""));
  place.add_flag("--explain", options.run.decide.explain, "Say how every cluster and node fared");
  place.add_option("--top", options.run.decide.top, "List the next K clusters and nodes")
      ->type_name("K")
      ->check(CLI::Range(0, 1'000'000).description(""));
  place.add_flag("--independent", options.run.independent,
                 "Decide each request on the fleet as loaded");
  place.add_flag("--preempt", options.run.decide.preempt,
                 "Where nothing fits, propose pods of lower priority to evict");
  place.add_option("--threads", options.threads, "Use at most N threads (default: all cores)")
      ->type_name("N")
      ->check(CLI::Range(0, 1024).description(""));
  place.add_flag("--stats", options.stats, "End standard error with times and memory");
}

int Main(int argc, char** argv) {
  CLI::App app("Places workloads on the clusters and nodes of a Kubernetes fleet.", "placement");
  app.set_version_flag("--version", "placement " PLACEMENT_VERSION);
  app.require_subcommand(1);
  app.get_formatter()->column_width(36);
  app.footer("Example:\n  placement place --fleet samples/fleet -f samples/karmada");
  PlaceOptions options;
  AddPlaceCommand(app, options);
  try {
    app.parse(argc, argv);
  } catch (const CLI::Success& done) {
    return app.exit(done);
  } catch (const CLI::ParseError& error) {
    Tell("error", std::string(error.what()) + "; see placement place --help");
    return kBadInput;
  }
  return Place(options);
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
