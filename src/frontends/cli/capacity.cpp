#include "src/frontends/cli/capacity.hpp"

#include <cstdlib>

#include "placement/capacity.hpp"
#include "src/frontends/cli/command.hpp"

namespace placement::cli {

int AskCapacity(const CapacityArguments& arguments) {
  const Result<Workspace> workspace = OpenWorkspace(arguments.source);
  if (!workspace.ok()) return Refuse(workspace.status());
  const Result<std::vector<Request>> requests = ReadValidRequests(arguments.source, *workspace);
  if (!requests.ok()) return Refuse(requests.status());

  CapacityOptions options{.together = arguments.together};
  if (arguments.timeout.count() > 0) options.deadline = Deadline::After(arguments.timeout);
  const Result<std::vector<Capacity>> capacities =
      CountCapacity(workspace->engine, workspace->snapshot, *requests, options);
  if (!capacities.ok()) return Refuse(capacities.status());
  if (capacities->empty())
    return Refuse(Status::Invalid("", "-f holds nothing that has pods; give a workload"));

  if (arguments.output == "json") {
    for (const Capacity& each : *capacities) Print(ToJson(each) + '\n');
  } else {
    Print(io::Report(*capacities, MarkupOf(arguments.output)));
  }
  FlushOutput();
  return EXIT_SUCCESS;
}

}  // namespace placement::cli
