#include "src/cli/whatif_report.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "src/cli/phrases.hpp"
#include "src/cli/table.hpp"
#include "src/io/wording.hpp"
#include "src/model/text.hpp"

namespace placement::cli {
namespace {

using io::Count;

constexpr std::size_t kMostListed = 6;
constexpr std::size_t kMostMisfitsOfEach = 5;

struct Tally {
  explicit Tally(const Scenario& scenario) {
    for (const BindingOutcome& each : scenario.bindings) {
      if (!each.moves.empty()) ++changed;
      if (each.comparison) ++differing;
      for (const Move& move : each.moves) {
        (move.from.empty() ? added
         : move.to.empty() ? removed
                           : moved) += static_cast<std::size_t>(move.replicas);
      }
      if (!each.decision.failure) continue;
      ++misfits;
      shortfall += static_cast<std::size_t>(each.decision.failure->shortfall);
    }
  }

  std::size_t changed = 0, differing = 0, misfits = 0;
  std::size_t moved = 0, added = 0, removed = 0, shortfall = 0;
};

std::string DescribeMove(const Move& move) {
  const std::string count = move.replicas == 0 ? "" : std::to_string(move.replicas) + ' ';
  if (move.from.empty()) return fmt::format("add {}to {}", count, move.to);
  if (move.to.empty()) return fmt::format("drop {}from {}", count, move.from);
  return fmt::format("{}from {} to {}", count, move.from, move.to);
}

std::string DescribeAnswer(const Decision& decision) {
  if (decision.failure) return fmt::format("not placed ({})", ToString(decision.failure->reason));
  std::vector<ClusterDecision> clusters = decision.clusters;
  std::ranges::sort(clusters, {}, &ClusterDecision::name);
  return Shorten(clusters, kMostListed, [](const ClusterDecision& each) {
    return each.replicas == 0 ? each.name : fmt::format("{} {}", each.name, each.replicas);
  });
}

std::string ListMoves(const Scenario& scenario) {
  Table table({{"BINDING"}, {"POLICY"}, {"MOVES"}});
  bool any = false;
  for (const BindingOutcome& each : scenario.bindings) {
    if (each.moves.empty()) continue;
    any = true;
    table.AddRow({FullName(each.decision.request), DescribePolicy(each.decision),
                  Shorten(each.moves, kMostListed, DescribeMove)});
    for (const ClusterDecision& cluster : each.decision.clusters) {
      for (const ScaleUp& plan : cluster.scale_up)
        table.AddRow({"", ""}, fmt::format("in {}, {}", cluster.name, DescribeScaleUp(plan)));
    }
    for (const std::string& warning : each.decision.warnings)
      table.AddRow({"", ""}, "warning: " + warning);
  }
  return any ? table.ToString() + '\n' : "";
}

std::string ListDifferences(const Scenario& scenario) {
  Table table({{"BINDING"}, {"PROFILE"}, {"ANSWER"}});
  bool any = false;
  for (const BindingOutcome& each : scenario.bindings) {
    if (!each.comparison) continue;
    any = true;
    table.AddRow({FullName(each.decision.request), "ours", DescribeAnswer(each.decision)});
    table.AddRow({"", "karmada", DescribeAnswer(each.comparison->decision)});
    for (const std::string& reason : each.comparison->reasons) table.AddRow({"", ""}, reason);
  }
  return any ? table.ToString() + '\n' : "";
}

void AddMisfits(const Scenario& scenario, std::size_t most, Table& table) {
  std::size_t count = 0;
  for (const BindingOutcome& each : scenario.bindings) {
    const std::optional<Failure>& failure = each.decision.failure;
    if (!failure || ++count > most) continue;
    table.AddRow({count == 1 ? scenario.lost : "", FullName(each.decision.request),
                  std::to_string(failure->shortfall),
                  fmt::format("{}: {}", ToString(failure->reason), failure->message)});
  }
  if (count > most) table.AddRow({""}, fmt::format("and {} more; -o json lists all", count - most));
}

Table MisfitTable() { return Table({{"LOST"}, {"DOES NOT FIT"}, {"SHORT", true}, {"WHY"}}); }

std::string Summarize(const Scenario& scenario, bool compares) {
  const Tally tally(scenario);
  std::string text;
  if (!scenario.lost_clusters.empty()) {
    text = Printable("Without " + Shorten(scenario.lost_clusters, kMostListed, std::identity()) +
                     ": ");
  }
  if (compares) {
    text += fmt::format("Karmada would answer {} of {} differently.", tally.differing,
                        Count(scenario.decided, "binding"));
  } else {
    std::vector<std::string> parts = {Count(tally.moved, "replica") + " moved"};
    if (tally.added > 0) parts.push_back(fmt::format("{} added", tally.added));
    if (tally.removed > 0) parts.push_back(fmt::format("{} dropped", tally.removed));
    text += fmt::format("{} of {} would change ({}).", tally.changed,
                        Count(scenario.decided, "binding"), fmt::join(parts, ", "));
  }
  if (tally.misfits == 0) return text + " Everything fits.\n";
  return fmt::format("{} {} would not fit, short of {}.\n", text, tally.misfits,
                     Count(tally.shortfall, "replica"));
}

std::string ReportMain(const Scenario& scenario, bool compares) {
  Table misfits = MisfitTable();
  AddMisfits(scenario, SIZE_MAX, misfits);
  return (compares ? ListDifferences(scenario) : ListMoves(scenario)) +
         (scenario.fits() ? "" : misfits.ToString() + '\n') + Summarize(scenario, compares);
}

std::string ReportEach(const std::vector<Scenario>& each, const WhatIfReportOptions& options) {
  Table overview({{"LOST"},
                  {"CLUSTERS", true},
                  {"BINDINGS", true},
                  {options.compares ? "KARMADA DIFFERS" : "REPLICAS MOVED", true},
                  {"DO NOT FIT", true},
                  {"SHORT", true}});
  Table misfits = MisfitTable();
  std::vector<std::string> fatal;
  for (const Scenario& scenario : each) {
    const Tally tally(scenario);
    overview.AddRow({scenario.lost,
                     options.each == "cluster" ? "" : std::to_string(scenario.lost_clusters.size()),
                     std::to_string(scenario.decided),
                     std::to_string(options.compares ? tally.differing : tally.moved),
                     std::to_string(tally.misfits), std::to_string(tally.shortfall)});
    AddMisfits(scenario, kMostMisfitsOfEach, misfits);
    if (tally.misfits > 0) fatal.push_back(scenario.lost);
  }
  const std::string tried = Count(each.size(), options.each);
  if (fatal.empty())
    return fmt::format("{}\nEverything fits without any one of {}.\n", overview.ToString(), tried);
  return fmt::format("{}\n{}\nThe fleet cannot do without {} of {}: {}.\n", overview.ToString(),
                     misfits.ToString(), fatal.size(), tried,
                     Printable(Shorten(fatal, kMostListed, std::identity())));
}

}  // namespace

std::string Report(const WhatIfResult& result, const WhatIfReportOptions& options) {
  if (result.each.empty()) return ReportMain(result.main, options.compares);
  const bool did_more = result.main.decided > 0 || !result.main.lost_clusters.empty();
  return (did_more ? ReportMain(result.main, options.compares) + '\n' : "") +
         ReportEach(result.each, options);
}

}  // namespace placement::cli
