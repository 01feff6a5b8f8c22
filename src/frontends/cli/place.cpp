#include "src/frontends/cli/place.hpp"

#include <algorithm>
#include <chrono>
#include <set>

#include "placement/report.hpp"
#include "src/frontends/cli/command.hpp"

namespace placement::cli {
namespace {

// The page shows a run as the moves that it makes.
WhatIfResult AsWhatIf(const std::vector<Request>& requests, const RunResult& run) {
  WhatIfResult result{.main = {.decided = requests.size(), .use = MeasureUse(run.after)},
                      .after = run.after};
  for (std::size_t i = 0; i < requests.size(); ++i) {
    result.main.bindings.push_back({.decision = run.decisions[i],
                                    .before = requests[i].previous,
                                    .moves = MovesOf(requests[i].previous, run.decisions[i])});
  }
  return result;
}

// Whether manifests that no policy directs have landed in several clusters.
bool SplitsApplication(const std::vector<Request>& requests, const RunResult& run) {
  std::size_t workloads = 0;
  std::set<std::string_view> clusters;
  for (std::size_t i = 0; i < requests.size(); ++i) {
    const Request& each = requests[i];
    if (each.binding || !each.policy.empty() || each.workload.api_version.empty()) return false;
    if (each.on_every_node || run.decisions[i].clusters.empty()) continue;
    ++workloads;
    for (const ClusterDecision& cluster : run.decisions[i].clusters) clusters.insert(cluster.name);
  }
  return workloads > 1 && clusters.size() > 1;
}

}  // namespace

int Place(const PlaceOptions& options) {
  const Result<Workspace> workspace = OpenWorkspace(options.source);
  if (!workspace.ok()) return Refuse(workspace.status());
  const Result<std::vector<Request>> requests = ReadValidRequests(options.source, *workspace);
  if (!requests.ok()) return Refuse(requests.status());

  RunOptions run = options.run;
  run.decide.reserve_partial = true;
  if (options.timeout.count() > 0) run.decide.deadline = Deadline::After(options.timeout);
  const auto start = std::chrono::steady_clock::now();
  const RunResult result = workspace->engine.Run(workspace->snapshot, *requests, run);
  const auto decide_time = std::chrono::steady_clock::now() - start - result.fix_duration;
  if (!run.independent && SplitsApplication(*requests, result))
    Tell("note", "the workloads go to several clusters; --together keeps them in one");

  if (options.output == "json") {
    for (const Decision& decision : result.decisions) Print(ToJson(decision) + '\n');
  } else if (options.output == "html") {
    Print(io::Page(workspace->snapshot, AsWhatIf(*requests, result),
                   {.title = "Where the requests go", .independent = run.independent}));
  } else {
    Print(io::Report(result.decisions, *requests, MarkupOf(options.output)));
  }
  FlushOutput();
  if (options.stats)
    PrintStats(*workspace, requests->size(), decide_time, result.durations, result.fix_duration);
  return std::ranges::all_of(result.decisions, &Decision::scheduled) ? kAllPlaced : kNotAllPlaced;
}

}  // namespace placement::cli
