#include "placement/report.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <utility>

#include "src/core/model/text.hpp"
#include "src/formats/report/caveats.hpp"
#include "src/formats/report/phrases.hpp"
#include "src/formats/report/table.hpp"
#include "src/formats/text/object.hpp"
#include "src/formats/text/wording.hpp"

namespace placement::io {
namespace {

using io::Count;

constexpr std::size_t kMostListed = 6;
constexpr std::size_t kMostMisfitsOfEach = 5;

// The failures of a scenario, by workload.
using Misfits = std::map<std::string, const Decision*>;

bool IsMisfit(const Decision& decision) { return decision.failure && !IsSuspended(decision); }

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
      if (IsSuspended(each.decision)) ++suspended;
      if (IsMisfit(each.decision)) AddMisfit(each.decision);
    }
  }

  void AddMisfit(const Decision& decision) {
    ++misfits;
    shortfall += static_cast<std::size_t>(decision.failure->shortfall);
  }

  std::size_t changed = 0, differing = 0, misfits = 0, suspended = 0;
  std::size_t moved = 0, added = 0, removed = 0, shortfall = 0;
};

Caveats CaveatsOf(const Scenario& scenario, const WhatIfReportOptions& options) {
  Caveats caveats;
  for (const BindingOutcome& each : scenario.bindings) caveats.Add(each.decision);
  caveats.AddOverfilled(options.use_before, scenario.use);
  return caveats;
}

Misfits MisfitsOf(const Scenario& scenario) {
  Misfits misfits;
  for (const BindingOutcome& each : scenario.bindings) {
    if (IsMisfit(each.decision)) misfits[io::Describe(each.decision.request)] = &each.decision;
  }
  return misfits;
}

// Also counts the `earlier` failures that still hold, since a further loss decides only the
// bindings on the lost clusters. A failure without a partial placement leaves the old binding in
// force, so a later success of that binding says nothing about the change that failed.
Tally TallyAfter(Misfits earlier, const Scenario& scenario) {
  for (const BindingOutcome& each : scenario.bindings) {
    if (earlier.empty()) break;
    const auto found = earlier.find(io::Describe(each.decision.request));
    if (found != earlier.end() && (IsMisfit(each.decision) || found->second->partial))
      earlier.erase(found);
  }
  Tally tally(scenario);
  for (const auto& [workload, decision] : earlier) tally.AddMisfit(*decision);
  return tally;
}

// Whether a binding fails that did not earlier, or is shorter than it was.
bool MakesWorse(const Misfits& earlier, const Scenario& scenario) {
  return std::ranges::any_of(MisfitsOf(scenario), [&](const Misfits::value_type& misfit) {
    const auto found = earlier.find(misfit.first);
    return found == earlier.end() ||
           misfit.second->failure->shortfall > found->second->failure->shortfall;
  });
}

std::string DescribeMove(const Move& move) {
  const std::string count = move.replicas == 0 ? "" : std::to_string(move.replicas) + ' ';
  if (move.from.empty()) return fmt::format("add {}to {}", count, move.to);
  if (move.to.empty()) return fmt::format("drop {}from {}", count, move.from);
  return fmt::format("{}from {} to {}", count, move.from, move.to);
}

std::string DescribeAnswer(const Decision& decision) {
  if (decision.scheduled()) return DescribeShares(decision.clusters);
  const std::string_view reason = ToString(decision.failure->reason);
  if (!IsPlacedInPart(decision)) return fmt::format("not placed ({})", reason);
  return fmt::format("placed in part ({}): {}", reason, DescribeShares(*decision.partial));
}

std::string ListMoves(const Scenario& scenario) {
  Table table({{"BINDING"}, {"POLICY"}, {"MOVES"}});
  bool any = false;
  for (const BindingOutcome& each : scenario.bindings) {
    if (each.moves.empty()) continue;
    any = true;
    table.AddRow({FullName(each.decision.request), DescribePolicy(each.decision),
                  Shorten(each.moves, kMostListed, DescribeMove)});
    for (const ClusterDecision& cluster : PlacementOf(each.decision)) {
      for (const ScaleUp& plan : cluster.scale_up)
        table.AddRow({"", ""}, fmt::format("in {}, {}", cluster.name, DescribeScaleUp(plan)));
    }
    for (const std::string& remark : RemarksOf(each.decision)) table.AddRow({"", ""}, remark);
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
    if (!IsMisfit(each.decision) || ++count > most) continue;
    table.AddRow({count == 1 ? scenario.lost : "", FullName(each.decision.request),
                  std::to_string(failure->shortfall),
                  fmt::format("{}: {}", ToString(failure->reason), failure->message)});
    if (!each.decision.partial) continue;
    std::vector<ClusterReplicas> surviving = each.before;
    std::erase_if(surviving, [&](const ClusterReplicas& cluster) {
      return std::ranges::binary_search(scenario.lost_clusters, cluster.name);
    });
    table.AddRow({"", "", ""}, "partial: " + DescribePartial(each.decision, surviving));
  }
  if (count > most) table.AddRow({""}, fmt::format("and {} more; -o json lists all", count - most));
}

std::string ListSuspended(const Scenario& scenario) {
  Table table({{"SUSPENDED"}, {"WHY"}});
  bool any = false;
  for (const BindingOutcome& each : scenario.bindings) {
    if (!IsSuspended(each.decision)) continue;
    any = true;
    table.AddRow({FullName(each.decision.request), each.decision.failure->message});
  }
  return any ? table.ToString() + '\n' : "";
}

Table MisfitTable() { return Table({{"LOST"}, {"DOES NOT FIT"}, {"SHORT", true}, {"WHY"}}); }

// The sentences that say whether the bindings fit, and at what cost.
std::string DescribeFit(const Tally& tally, const Caveats& caveats) {
  if (tally.misfits + tally.suspended == 0) {
    return fmt::format("Everything {}{}.", caveats.doubtful() ? "is placed" : "fits",
                       caveats.ToClause());
  }
  std::vector<std::string> sentences;
  if (tally.misfits > 0) {
    sentences.push_back(
        fmt::format("{} would not fit{}.", tally.misfits,
                    tally.shortfall > 0 ? ", short of " + Count(tally.shortfall, "replica") : ""));
  }
  if (tally.suspended > 0) {
    sentences.push_back(
        fmt::format("{} {} suspended.", tally.suspended, tally.suspended == 1 ? "is" : "are"));
  }
  if (const std::string rest = caveats.ToString(); !rest.empty())
    sentences.push_back(fmt::format("What is placed comes with {}.", rest));
  return fmt::format("{}", fmt::join(sentences, " "));
}

std::string Summarize(const Scenario& scenario, const WhatIfReportOptions& options) {
  const Tally tally(scenario);
  std::string text;
  if (!scenario.lost_clusters.empty()) {
    text = Printable("Without " + Shorten(scenario.lost_clusters, kMostListed, std::identity()) +
                     ": ");
  }
  if (options.compares) {
    text += fmt::format("Karmada would answer {} of {} differently.", tally.differing,
                        Count(scenario.decided, "binding"));
  } else {
    std::vector<std::string> parts = {Count(tally.moved, "replica") + " moved"};
    if (tally.added > 0) parts.push_back(fmt::format("{} added", tally.added));
    if (tally.removed > 0) parts.push_back(fmt::format("{} dropped", tally.removed));
    text += fmt::format("{} of {} would change ({}).", tally.changed,
                        Count(scenario.decided, "binding"), fmt::join(parts, ", "));
  }
  return fmt::format("{} {}\n", text, DescribeFit(tally, CaveatsOf(scenario, options)));
}

std::string ReportMain(const Scenario& scenario, const WhatIfReportOptions& options) {
  Table misfits = MisfitTable();
  AddMisfits(scenario, SIZE_MAX, misfits);
  return (options.compares ? ListDifferences(scenario) : ListMoves(scenario)) +
         ListSuspended(scenario) + (Tally(scenario).misfits == 0 ? "" : misfits.ToString() + '\n') +
         Summarize(scenario, options);
}

// What a scenario of --each has besides its failures, or nothing.
std::string DescribeCaveats(const Scenario& scenario, const WhatIfReportOptions& options) {
  std::string text = CaveatsOf(scenario, options).ToString();
  if (const std::size_t suspended = Tally(scenario).suspended; suspended > 0)
    text += fmt::format("{}{} suspended", text.empty() ? "" : "; ", suspended);
  return text;
}

std::string ListEach(const WhatIfResult& result, const WhatIfReportOptions& options) {
  Table overview({{"LOST"},
                  {"CLUSTERS", true},
                  {"BINDINGS", true},
                  {options.compares ? "KARMADA DIFFERS" : "REPLICAS MOVED", true},
                  {"DO NOT FIT", true},
                  {"SHORT", true},
                  {"CAVEATS"}});
  const Misfits earlier = MisfitsOf(result.main);
  Table misfits = MisfitTable();
  bool any = false;
  for (const Scenario& scenario : result.each) {
    const Tally tally = TallyAfter(earlier, scenario);
    overview.AddRow({scenario.lost,
                     options.each == "cluster" ? "" : std::to_string(scenario.lost_clusters.size()),
                     std::to_string(scenario.decided),
                     std::to_string(options.compares ? tally.differing : tally.moved),
                     std::to_string(tally.misfits), std::to_string(tally.shortfall),
                     DescribeCaveats(scenario, options)});
    AddMisfits(scenario, kMostMisfitsOfEach, misfits);
    any = any || Tally(scenario).misfits > 0;
  }
  return overview.ToString() + '\n' + (any ? misfits.ToString() + '\n' : "");
}

std::string SummarizeEach(const WhatIfResult& result, const WhatIfReportOptions& options) {
  const Misfits earlier = MisfitsOf(result.main);
  std::vector<std::string> fatal;
  bool has_caveats = !DescribeCaveats(result.main, options).empty();
  for (const Scenario& scenario : result.each) {
    if (MakesWorse(earlier, scenario)) fatal.push_back(scenario.lost);
    has_caveats = has_caveats || !DescribeCaveats(scenario, options).empty();
  }
  const std::string tried = Count(result.each.size(), options.each);
  const std::string names = Printable(Shorten(fatal, kMostListed, std::identity()));
  if (!earlier.empty()) {
    const std::string already = Count(earlier.size(), "binding") + " would not fit to begin with";
    if (fatal.empty())
      return fmt::format("{}. Losing any one of {} makes it no worse.\n", already, tried);
    return fmt::format("{}. It gets worse without {} of {}: {}.\n", already, fatal.size(), tried,
                       names);
  }
  if (!fatal.empty())
    return fmt::format("The fleet cannot do without {} of {}: {}.\n", fatal.size(), tried, names);
  if (has_caveats)
    return fmt::format("No binding fails without any one of {}, with the caveats above.\n", tried);
  return fmt::format("Everything fits without any one of {}.\n", tried);
}

}  // namespace

std::string Report(const WhatIfResult& result, const WhatIfReportOptions& options) {
  if (result.each.empty()) return ReportMain(result.main, options);
  const bool did_more = result.main.decided > 0 || !result.main.lost_clusters.empty();
  return (did_more ? ReportMain(result.main, options) + '\n' : "") + ListEach(result, options) +
         SummarizeEach(result, options);
}

}  // namespace placement::io
