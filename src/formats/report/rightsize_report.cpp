#include "src/formats/report/rightsize_report.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <functional>
#include <map>

#include "src/core/model/text.hpp"
#include "src/formats/report/phrases.hpp"
#include "src/formats/report/sheet.hpp"

namespace placement::io {
namespace {

constexpr std::size_t kMostPlanRows = 40;

std::string Money(double amount) { return fmt::format("{:.2f}", amount); }

std::string FromTo(const std::string& before, const std::string& after) {
  return before == after ? before : before + " -> " + after;
}

std::string ShareUsed(const ClusterUse& use, std::string_view resource) {
  const auto all = use.allocatable.find(resource);
  const auto used = use.used.find(resource);
  if (all == use.allocatable.end() || used == use.used.end()) return "0%";
  return fmt::format("{:.0f}%", 100 * static_cast<double>(used->second.AmountOf(resource)) /
                                    static_cast<double>(all->second.AmountOf(resource)));
}

// Adds up to kMostPlanRows of the rows, and then counts the others.
void AddRows(const std::vector<std::vector<std::string>>& rows, Table table, Sheet& sheet) {
  for (const auto& row : std::span(rows).first(std::min(rows.size(), kMostPlanRows)))
    table.AddRow(row);
  if (rows.size() > kMostPlanRows)
    table.AddRow({}, fmt::format("and {} more; -o json lists all", rows.size() - kMostPlanRows));
  if (!rows.empty()) sheet.Add(table);
}

void ListClusters(const Snapshot& before, const RightsizePlan& plan, Sheet& sheet) {
  const std::vector<ClusterUse> was = MeasureUse(before);
  const std::vector<ClusterUse> will_be = MeasureUse(plan.after);
  std::vector<std::vector<std::string>> rows;
  for (std::size_t i = 0; i < plan.clusters.size(); ++i) {
    const RightsizePlan::Totals& own = plan.clusters[i];
    if (own.nodes_before + own.nodes_after == 0) continue;
    rows.push_back({own.cluster,
                    FromTo(std::to_string(own.nodes_before), std::to_string(own.nodes_after)),
                    plan.priced ? FromTo(Money(own.cost_before), Money(own.cost_after)) : "",
                    FromTo(ShareUsed(was[i], kCpu), ShareUsed(will_be[i], kCpu)),
                    FromTo(ShareUsed(was[i], kMemory), ShareUsed(will_be[i], kMemory))});
  }
  AddRows(rows, Table({{"CLUSTER"}, {"NODES"}, {"HOURLY"}, {"CPU"}, {"MEMORY"}}), sheet);
}

void ListSteps(const RightsizePlan& plan, Sheet& sheet) {
  std::vector<std::vector<std::string>> rows;
  rows.reserve(plan.add.size());
  for (const RightsizePlan::Addition& each : plan.add) {
    rows.push_back({each.cluster, "add " + Counted(each.nodes, "node"), each.node_group,
                    each.hourly_price ? '+' + Money(*each.hourly_price) : ""});
  }
  std::map<std::pair<std::string, std::string>, std::vector<const RightsizePlan::Removal*>>
      removals;
  for (const RightsizePlan::Removal& each : plan.remove)
    removals[{each.cluster, each.node_group}].push_back(&each);
  for (const auto& [group, nodes] : removals) {
    double price = 0;
    for (const auto* each : nodes) price += each->hourly_price.value_or(0);
    rows.push_back({group.first, "remove " + Count(nodes.size(), "node"), group.second,
                    plan.priced ? '-' + Money(price) : "",
                    Shorten(nodes, 4, [](const auto* each) { return each->node; })});
  }
  std::ranges::stable_sort(rows, {}, [](const auto& row) { return row.front(); });
  AddRows(rows, Table({{"IN"}, {"STEP"}, {"GROUP"}, {"HOURLY", true}, {"NODES"}}), sheet);
}

void ListObstacles(const RightsizePlan& plan, Sheet& sheet) {
  std::vector<std::vector<std::string>> rows;
  rows.reserve(plan.pinned.size());
  for (const auto& [cluster, node, pod, reason] : plan.pinned)
    rows.push_back({cluster, node, pod, reason});
  AddRows(rows, Table({{"IN"}, {"NEARLY EMPTY"}, {"PINNED BY"}, {"WHY"}}), sheet);
  rows.clear();
  for (const Scenario& scenario : plan.unsurvived) {
    for (const BindingOutcome& each : scenario.bindings) {
      if (const std::optional<Failure>& failure = each.decision.failure)
        rows.push_back({scenario.lost, FullName(each.decision.request), failure->message});
    }
  }
  AddRows(rows, Table({{"LOST"}, {"DOES NOT FIT"}, {"WHY"}}), sheet);
}

}  // namespace

std::string Summarize(const RightsizePlan& plan) {
  if (!plan.unsurvived.empty()) {
    return fmt::format("No plan survives the loss of {}.",
                       Shorten(plan.unsurvived, 6, [](const Scenario& each) { return each.lost; }));
  }
  const auto cost = [&](double amount) {
    return plan.priced ? Money(amount) + " an hour" : Counted(std::llround(amount), "node");
  };
  const RightsizePlan::Totals& all = plan.fleet;
  // Rounded down, so that it stays a bound.
  const std::string bound = fmt::format("No safe plan takes less than {}.",
                                        cost(std::floor(all.lower_bound * 100 + 1e-6) / 100));
  if (plan.add.empty() && plan.remove.empty())
    return fmt::format("Nothing is worth changing: the fleet stays at {}. {}",
                       cost(all.cost_before), bound);
  const std::int64_t removed = std::ssize(plan.remove);
  std::vector<std::string> steps;
  if (!plan.add.empty())
    steps.push_back("adds " + Counted(all.nodes_after - all.nodes_before + removed, "node"));
  if (!plan.moves.empty()) steps.push_back("moves " + Count(plan.moves.size(), "pod"));
  if (removed > 0) steps.push_back("removes " + Counted(removed, "node"));
  const std::string last = std::move(steps.back());
  steps.pop_back();
  return fmt::format("The plan {}{}{}: from {} to {}. {}", fmt::join(steps, ", "),
                     steps.empty() ? "" : " and ", last, cost(all.cost_before),
                     cost(all.cost_after), bound);
}

std::string Report(const Snapshot& before, const RightsizePlan& plan, Markup markup) {
  Sheet sheet(markup);
  ListClusters(before, plan, sheet);
  ListSteps(plan, sheet);
  ListObstacles(plan, sheet);
  // A pull request shows only this text, so it has the notes too.
  if (markup == Markup::kMarkdown) sheet.AddLines(plan.notes);
  return std::move(sheet).Finish(Summarize(plan));
}

}  // namespace placement::io
