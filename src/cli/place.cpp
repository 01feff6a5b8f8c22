#include "src/cli/place.hpp"

#include <algorithm>
#include <chrono>

#include "src/cli/command.hpp"
#include "src/cli/report.hpp"

namespace placement::cli {

int Place(const PlaceOptions& options) {
  const Result<Workspace> workspace = OpenWorkspace(options.source);
  if (!workspace.ok()) return Refuse(workspace.status());
  const Result<std::vector<Request>> requests = ReadValidRequests(options.source, *workspace);
  if (!requests.ok()) return Refuse(requests.status());

  const auto start = std::chrono::steady_clock::now();
  const RunResult result = workspace->engine.Run(workspace->snapshot, *requests, options.run);
  const auto decide_time = std::chrono::steady_clock::now() - start;

  if (options.output == "json") {
    for (const Decision& decision : result.decisions) Print(ToJson(decision) + '\n');
  } else {
    Print(Report(result.decisions));
  }
  FlushOutput();
  if (options.stats) PrintStats(*workspace, requests->size(), decide_time, result.durations);
  return std::ranges::all_of(result.decisions, &Decision::scheduled) ? kAllPlaced : kNotAllPlaced;
}

}  // namespace placement::cli
