#include "src/frontends/cli/whatif.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <chrono>
#include <map>

#include "placement/report.hpp"
#include "placement/text.hpp"
#include "src/frontends/cli/command.hpp"
#include "src/frontends/cli/progress.hpp"

namespace placement::cli {
namespace {

const std::string& EachOf(const WhatIfArguments& arguments) {
  return arguments.call.each.empty() ? arguments.call.each_nodes : arguments.call.each;
}

// "What if: lose region=eu, rebalance"
std::string TitleOf(const WhatIfArguments& arguments) {
  std::vector<std::string> steps;
  if (!arguments.call.lose.empty())
    steps.push_back(fmt::format("lose {}", fmt::join(arguments.call.lose, " and ")));
  if (!arguments.call.lose_nodes.empty())
    steps.push_back(
        fmt::format("lose the nodes {}", fmt::join(arguments.call.lose_nodes, " and ")));
  if (!arguments.source.requests.empty()) steps.emplace_back("apply changes");
  if (arguments.call.rebalance) steps.emplace_back("rebalance");
  if (!EachOf(arguments).empty()) steps.push_back("lose each " + EachOf(arguments));
  if (steps.empty()) steps.emplace_back("decide every workload again");
  if (!arguments.call.compare_profile.empty()) steps.emplace_back("compare with Karmada");
  return fmt::format("What if: {}", fmt::join(steps, ", "));
}

// Gives `all` the outcomes of `compared`, which is the same scenario decided with a comparison.
void AddComparisons(Scenario compared, Scenario& all) {
  std::map<std::string, std::size_t> positions;
  for (std::size_t i = 0; i < all.bindings.size(); ++i)
    positions[io::Describe(all.bindings[i].decision.request)] = i;
  for (BindingOutcome& outcome : compared.bindings) {
    const auto position = positions.extract(io::Describe(outcome.decision.request));
    if (position) {
      all.bindings[position.mapped()] = std::move(outcome);
    } else {
      all.bindings.push_back(std::move(outcome));
    }
  }
}

// A comparison leaves out the bindings on which both answers agree. Totals for people must count
// those too, so they are taken from a second run that compares nothing.
Result<WhatIfResult> WhatIfWithTotals(const Workspace& workspace, WhatIfOptions& options) {
  Result<WhatIfResult> compared = WhatIf(workspace.engine, workspace.snapshot, options);
  if (!compared.ok() || !options.compare_with) return compared;
  options.compare_with.reset();
  Result<WhatIfResult> all = WhatIf(workspace.engine, workspace.snapshot, options);
  if (!all.ok()) return all;
  AddComparisons(std::move(compared->main), all->main);
  for (std::size_t i = 0; i < all->each.size(); ++i)
    AddComparisons(std::move(compared->each[i]), all->each[i]);
  return all;
}

// JSON has a line for each workload, and none for what belongs to no workload.
void TellSideEffects(const WhatIfResult& result) {
  TellAll("note", io::DescribeSideEffects(result.main));
  const auto strands = [](const Scenario& each) { return each.left_behind.ownerless > 0; };
  if (const auto count = std::ranges::count_if(result.each, strands); count > 0) {
    Tell("note", fmt::format("nothing replaces the pods with no owner in {} of the {} scenarios",
                             count, result.each.size()));
  }
}

void PrintResult(const WhatIfArguments& arguments, const Snapshot& before,
                 const WhatIfResult& result) {
  if (arguments.output == "json") {
    const auto print = [](const Scenario& scenario) {
      for (const BindingOutcome& each : scenario.bindings)
        Print(ToJson(each, scenario.lost) + '\n');
    };
    TellSideEffects(result);
    print(result.main);
    for (const Scenario& scenario : result.each) print(scenario);
  } else if (arguments.output == "html") {
    Print(io::Page(before, result, {.title = TitleOf(arguments)}));
  } else {
    Print(io::Report(result, {.each = EachOf(arguments),
                              .compares = !arguments.call.compare_profile.empty(),
                              .use_before = MeasureUse(before),
                              .markup = MarkupOf(arguments.output)}));
  }
  FlushOutput();
}

}  // namespace

int AskWhatIf(const WhatIfArguments& arguments) {
  if (arguments.call.compare_profile == arguments.source.profile)
    return Refuse(Status::Invalid("--compare-profile",
                                  "names the same profile as --profile, so there is nothing to "
                                  "compare; leave out --profile"));
  Result<WhatIfOptions> options = frontend::OptionsOf(arguments.call, arguments.source.threads);
  if (!options.ok()) return Refuse(options.status());
  Result<Workspace> workspace = OpenWorkspace(arguments.source);
  if (!workspace.ok()) return Refuse(workspace.status());
  if (!arguments.source.requests.empty()) {
    workspace->request_options.amend_bindings = true;
    Result<std::vector<Request>> changes = ReadValidRequests(arguments.source, *workspace);
    if (!changes.ok()) return Refuse(changes.status());
    options->changes = *std::move(changes);
  }

  if (arguments.timeout.count() > 0) options->decide.deadline = Deadline::After(arguments.timeout);
  const auto start = std::chrono::steady_clock::now();
  const Result<WhatIfResult> result = [&] {
    Progress progress("workloads decided");
    options->progress = std::bind_front(&Progress::Update, &progress);
    if (arguments.output == "json") return WhatIf(workspace->engine, workspace->snapshot, *options);
    return WhatIfWithTotals(*workspace, *options);
  }();
  const auto decide_time = std::chrono::steady_clock::now() - start;
  if (!result.ok()) return Refuse(result.status());

  TellAll("note", result->notes);
  PrintResult(arguments, workspace->snapshot, *result);
  if (arguments.stats) {
    std::size_t decided = result->main.decided;
    for (const Scenario& scenario : result->each) decided += scenario.decided;
    PrintStats(*workspace, decided, decide_time);
  }
  return result->fits() ? kAllPlaced : kNotAllPlaced;
}

}  // namespace placement::cli
