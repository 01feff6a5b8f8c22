#include "src/frontends/cli/rightsize.hpp"

#include "placement/report.hpp"
#include "src/frontends/cli/command.hpp"

namespace placement::cli {

int PlanNodes(const RightsizeArguments& arguments) {
  Result<RightsizeOptions> options = frontend::OptionsOf(arguments.call);
  if (!options.ok()) return Refuse(options.status());
  const Result<Workspace> workspace = OpenWorkspace(arguments.source);
  if (!workspace.ok()) return Refuse(workspace.status());

  if (arguments.timeout.count() > 0) options->deadline = Deadline::After(arguments.timeout);
  const auto start = std::chrono::steady_clock::now();
  const Result<RightsizePlan> plan = Rightsize(workspace->engine, workspace->snapshot, *options);
  const auto plan_time = std::chrono::steady_clock::now() - start;
  if (!plan.ok()) return Refuse(plan.status());

  TellAll("note", plan->notes);
  if (arguments.output == "json") {
    Print(ToJson(*plan) + '\n');
  } else if (arguments.output == "html") {
    const std::string& survive = arguments.call.survive;
    Print(io::Page(
        workspace->snapshot, *plan,
        {.title = survive.empty() ? "Rightsize" : "Rightsize, to survive any one " + survive}));
  } else {
    Print(io::Report(workspace->snapshot, *plan, MarkupOf(arguments.output)));
  }
  FlushOutput();
  if (arguments.stats) PrintStats(*workspace, plan->moves.size(), plan_time);
  return plan->unsurvived.empty() ? kAllPlaced : kNotAllPlaced;
}

}  // namespace placement::cli
