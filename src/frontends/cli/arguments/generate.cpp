#include "src/frontends/cli/generate.hpp"
#include "src/frontends/cli/arguments/commands.hpp"
#include "src/frontends/cli/arguments/common.hpp"

namespace placement::cli {
namespace {

constexpr const char* kGenerateFooter =
    R"(Write sizes as 500000, 500k or 0.5M. The same flags always give the same files.
Exit status: 0 if the folder was written; otherwise nothing is left of it.

Examples:
  # Half a million nodes and two million pods: 0.8 GB.
  placement generate --nodes 500k -o big

  # A fleet with running workloads, for placement whatif.
  placement generate --nodes 50k --bindings 10k -o busy)";

}  // namespace

void AddGenerateCommand(CLI::App& app, Program& program) {
  CLI::App& generate = *app.add_subcommand("generate", "Write a synthetic fleet and requests");
  GenerateOptions& options = RunWith(generate, Generate, program);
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
  add("--clusters", options.clusters, "Number of clusters, up to 100k (default: 100)");
  add("--regions", options.regions, "Number of regions, each with three zones (default: 10)");
  add("--nodes", options.nodes,
      "Total nodes, up to 5M; 0 for resource summaries only (default: 20 a cluster)");
  add("--pods-per-node", options.pods_per_node,
      "Up to 100; the pods fill about half of each node (default: 4)");
  add("--bindings", options.bindings, "Workloads that already run, up to 1M (default: 0)");
  add("--requests", options.requests, "Workloads to place, up to 1M (default: 20)");
  add("--replicas", options.replicas, "Replicas of each workload (default: 3-40)", "N|MIN-MAX");
  add("--mix", options.mix,
      "Odds of each strategy (default: dynamic=2,aggregated=1,duplicated=1,static=1)",
      "DIVISION=ODDS,...");
  generate.add_flag("--realistic", options.realistic,
                    "Add the labels, images, pod rules and quotas of a fleet that runs charts");
  add("--seed", options.seed, "Another seed gives another fleet (default: 1)");
  AddThreadsOption(generate, options.threads);
}

}  // namespace placement::cli
