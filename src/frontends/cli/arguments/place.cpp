#include "src/frontends/cli/place.hpp"
#include "src/frontends/cli/arguments/commands.hpp"
#include "src/frontends/cli/arguments/common.hpp"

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
  helm template ./chart | placement place --fleet prod=prod.json -f - --together)";

}  // namespace

void AddPlaceCommand(CLI::App& app, Program& program) {
  CLI::App& place =
      *app.add_subcommand("place", "Decide which clusters and nodes get the replicas");
  PlaceOptions& options = RunWith(place, Place, program);
  place.footer(kPlaceFooter);
  AddFleetOptions(place, options.source);
  place
      .add_option("-f,--filename", options.source.requests,
                  "What to place: requests, manifests, policies")
      ->type_name("PATH")
      ->required();
  AddOutputOption(place, options.output);
  place.add_flag("--explain", options.run.decide.explain, "Say how every cluster and node fared");
  place
      .add_option("--top", options.run.decide.top,
                  "Also list the K best clusters and nodes that were not chosen")
      ->type_name("K")
      ->check(CLI::Range(0, 1'000'000).description(""));
  CLI::Option* independent =
      place.add_flag("--independent", options.run.independent,
                     "Decide each request alone, as if the others used no capacity");
  place
      .add_flag("--together", options.run.together,
                "Place all the workloads in one and the same cluster, or place none")
      ->excludes(independent);
  AddFixesOption(place, options.run.decide.fixes);
  AddTimeoutOption(place, "--timeout", options.timeout,
                   "Stop deciding after this long, such as 500ms");
  place.add_flag("--strict", options.run.decide.strict,
                 "Fail a request if the input lacks the data for one of its checks");
  place.add_flag("--preempt", options.run.decide.preempt,
                 "Where nothing fits, propose pods of lower priority to evict");
  AddEngineOptions(place, options.source);
  place.add_flag("--stats", options.stats, "Print timings and memory use to standard error");
}

}  // namespace placement::cli
