#include "placement/report.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <utility>

#include "src/core/model/text.hpp"
#include "src/core/model/totals.hpp"
#include "src/formats/report/caveats.hpp"
#include "src/formats/report/phrases.hpp"
#include "src/formats/report/sheet.hpp"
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

// Whether it ran, and no replica of it is left.
bool IsWhollyDown(const BindingOutcome& outcome) {
  const Decision& decision = outcome.decision;
  return decision.partial && SumOf(outcome.before) > 0 && SumOf(TotalsOf(decision)) == 0;
}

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
  caveats.AddSideEffects(scenario);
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
  if (move.from == move.to) return fmt::format("{}within {}", count, move.to);
  return fmt::format("{}from {} to {}", count, move.from, move.to);
}

std::string DescribeAnswer(const Decision& decision) {
  if (decision.scheduled()) return DescribeShares(decision.clusters);
  const std::string_view reason = ToString(decision.failure->reason);
  if (!IsPlacedInPart(decision)) return fmt::format("not placed ({})", reason);
  return fmt::format("placed in part ({}): {}", reason, DescribeShares(*decision.partial));
}

void AddMisfits(const Scenario& scenario, std::size_t most, Table& table) {
  std::size_t count = 0;
  for (const BindingOutcome& each : scenario.bindings) {
    const std::optional<Failure>& failure = each.decision.failure;
    if (!IsMisfit(each.decision) || ++count > most) continue;
    table.AddRow({count == 1 ? scenario.lost : "", FullName(each.decision.request),
                  std::to_string(failure->shortfall),
                  fmt::format("{}: {}", ToString(failure->reason), failure->message)});
    std::vector<ClusterReplicas> surviving = each.before;
    std::erase_if(surviving, [&](const ClusterReplicas& cluster) {
      return std::ranges::binary_search(scenario.lost_clusters, cluster.name);
    });
    if (IsWhollyDown(each)) {
      table.AddRow({"", "", ""}, "down: no replica is left");
    } else if (each.decision.partial) {
      table.AddRow({"", "", ""}, "partial: " + DescribePartial(each.decision, surviving));
    }
    for (const Fix& fix : each.decision.fixes) table.AddRow({"", "", ""}, "fix: " + fix.message);
  }
  if (count > most) table.AddRow({""}, fmt::format("and {} more; -o json lists all", count - most));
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

std::size_t CountLostNodes(const Scenario& scenario) {
  std::size_t count = 0;
  for (const LostNodes& each : scenario.lost_nodes) count += each.nodes.size();
  return count;
}

// "a, b and 3 nodes of c", or nothing.
std::string DescribeLoss(const Scenario& scenario) {
  std::vector<std::string> parts = scenario.lost_clusters;
  for (const auto& [cluster, nodes] : scenario.lost_nodes) {
    parts.push_back(fmt::format(
        "{} of {}", nodes.size() == 1 ? "the node " + nodes.front() : Count(nodes.size(), "node"),
        cluster));
  }
  return Shorten(parts, kMostListed, std::identity());
}

// "region", or for a node label "node" or "pool value".
std::string NounOfEach(std::string_view each) {
  if (each == kHostnameLabel) return "node";
  return std::string(each) + (ParseLossField(each).ok() ? "" : " value");
}

class WhatIfReport {
 public:
  WhatIfReport(const WhatIfResult& result, const WhatIfReportOptions& options)
      : result_(result),
        options_(options),
        noun_(result.has_bindings ? "binding" : "workload"),
        heading_(result.has_bindings ? "BINDING" : "WORKLOAD"),
        earlier_(MisfitsOf(result.main)),
        sheet_(options.markup) {}

  std::string Write() && {
    const Scenario& main = result_.main;
    if (result_.each.empty() || main.decided > 0 || !DescribeLoss(main).empty()) {
      ListMain(main);
      if (result_.each.empty()) return std::move(sheet_).Finish(Summarize(main));
      sheet_.AddLines({{Summarize(main)}});
    }
    ListEach();
    return std::move(sheet_).Finish(SummarizeEach());
  }

 private:
  void AddUnlessEmpty(const Table& table) {
    if (!table.empty()) sheet_.Add(table);
  }

  void ListMain(const Scenario& scenario) {
    AddUnlessEmpty(options_.compares ? ListDifferences(scenario) : ListMoves(scenario));
    Table suspended({{"SUSPENDED"}, {"WHY"}});
    for (const BindingOutcome& each : scenario.bindings) {
      if (IsSuspended(each.decision))
        suspended.AddRow({FullName(each.decision.request), each.decision.failure->message});
    }
    AddUnlessEmpty(suspended);
    Table misfits = MisfitTable();
    AddMisfits(scenario, SIZE_MAX, misfits);
    AddUnlessEmpty(misfits);
    sheet_.AddLines(DescribeSideEffects(scenario));
  }

  [[nodiscard]] Table ListMoves(const Scenario& scenario) const {
    Table table({{heading_}, {"POLICY"}, {"MOVES"}});
    for (const BindingOutcome& each : scenario.bindings) {
      if (each.moves.empty()) continue;
      table.AddRow({FullName(each.decision.request), DescribePolicy(each.decision),
                    Shorten(each.moves, kMostListed, DescribeMove)});
      for (const ClusterDecision& cluster : PlacementOf(each.decision)) {
        for (const ScaleUp& plan : cluster.scale_up)
          table.AddRow({"", ""}, fmt::format("in {}, {}", cluster.name, DescribeScaleUp(plan)));
      }
      for (const std::string& remark : RemarksOf(each.decision)) table.AddRow({"", ""}, remark);
    }
    return table;
  }

  [[nodiscard]] Table ListDifferences(const Scenario& scenario) const {
    Table table({{heading_}, {"PROFILE"}, {"ANSWER"}});
    for (const BindingOutcome& each : scenario.bindings) {
      if (!each.comparison) continue;
      table.AddRow({FullName(each.decision.request), "ours", DescribeAnswer(each.decision)});
      table.AddRow({"", "karmada", DescribeAnswer(each.comparison->decision)});
      for (const std::string& reason : each.comparison->reasons) table.AddRow({"", ""}, reason);
    }
    return table;
  }

  [[nodiscard]] std::string Summarize(const Scenario& scenario) const {
    const Tally tally(scenario);
    const std::string loss = DescribeLoss(scenario);
    std::string text = loss.empty() ? "" : "Without " + loss + ": ";
    if (options_.compares) {
      text += fmt::format("Karmada would answer {} of {} differently.", tally.differing,
                          Count(scenario.decided, noun_));
    } else {
      std::vector<std::string> parts = {Count(tally.moved, "replica") + " moved"};
      if (tally.added > 0) parts.push_back(fmt::format("{} added", tally.added));
      if (tally.removed > 0) parts.push_back(fmt::format("{} dropped", tally.removed));
      text += fmt::format("{} of {} would change ({}).", tally.changed,
                          Count(scenario.decided, noun_), fmt::join(parts, ", "));
    }
    return text + ' ' + DescribeFit(tally, CaveatsOf(scenario, options_));
  }

  // What a scenario of --each has besides its failures, or nothing.
  [[nodiscard]] std::string DescribeCaveats(const Scenario& scenario) const {
    std::string text = CaveatsOf(scenario, options_).ToString();
    if (const std::size_t suspended = Tally(scenario).suspended; suspended > 0)
      text += fmt::format("{}{} suspended", text.empty() ? "" : "; ", suspended);
    return text;
  }

  // Of thousands of nodes, the rows of those that can be lost with no ado would hide the others.
  void ListEach() {
    constexpr std::size_t kMostPlainRows = 100;
    const bool is_long =
        result_.each.size() > kMostPlainRows && std::ranges::any_of(result_.each, CountLostNodes);
    const auto loses_nodes = [](const Scenario& each) { return CountLostNodes(each) > 1; };
    const auto loses_clusters = [](const Scenario& each) { return !each.lost_clusters.empty(); };
    const bool counts_nodes = std::ranges::any_of(result_.each, loses_nodes);
    const bool counts_clusters =
        options_.each != "cluster" && std::ranges::any_of(result_.each, loses_clusters);
    Table overview({{"LOST"},
                    {"CLUSTERS", true},
                    {"NODES", true},
                    {heading_ + 'S', true},
                    {options_.compares ? "KARMADA DIFFERS" : "REPLICAS MOVED", true},
                    {"DO NOT FIT", true},
                    {"SHORT", true},
                    {"CAVEATS"}});
    Table misfits = MisfitTable();
    std::vector<std::string> drains;
    std::size_t plain = 0;
    for (const Scenario& scenario : result_.each) {
      const Tally tally = TallyAfter(earlier_, scenario);
      const std::string caveats = DescribeCaveats(scenario);
      if (is_long && caveats.empty() && !MakesWorse(earlier_, scenario)) {
        ++plain;
        continue;
      }
      overview.AddRow({scenario.lost,
                       counts_clusters ? std::to_string(scenario.lost_clusters.size()) : "",
                       counts_nodes ? std::to_string(CountLostNodes(scenario)) : "",
                       std::to_string(scenario.decided),
                       std::to_string(options_.compares ? tally.differing : tally.moved),
                       std::to_string(tally.misfits), std::to_string(tally.shortfall), caveats});
      AddMisfits(scenario, kMostMisfitsOfEach, misfits);
      for (const auto& [cluster, budget, message] : scenario.blocked_drains) {
        drains.push_back(
            fmt::format("Draining {} in {} is blocked by the PodDisruptionBudget {}: {}.",
                        scenario.lost, cluster, budget, message));
      }
    }
    if (plain > 0 && !overview.empty())
      overview.AddRow({}, fmt::format("and {} more with nothing to report", plain));
    AddUnlessEmpty(overview);
    AddUnlessEmpty(misfits);
    sheet_.AddLines(drains);
  }

  [[nodiscard]] std::string SummarizeEach() const {
    std::vector<std::string> fatal;
    bool doubtful = false;
    const Scenario* dearest = &result_.main;
    Caveats most = CaveatsOf(result_.main, options_);
    const auto review = [&](const Scenario& scenario) {
      Caveats own = CaveatsOf(scenario, options_);
      doubtful = doubtful || own.doubtful() || Tally(scenario).suspended > 0;
      if (&scenario == &result_.main || own.new_nodes() == 0) return;
      // What the first step adds is needed in every scenario.
      for (const BindingOutcome& each : result_.main.bindings) own.Add(each.decision);
      if (own.new_nodes() <= most.new_nodes()) return;
      most = std::move(own);
      dearest = &scenario;
    };
    review(result_.main);
    for (const Scenario& scenario : result_.each) {
      if (MakesWorse(earlier_, scenario)) fatal.push_back(scenario.lost);
      review(scenario);
    }
    std::string text = JudgeEach(fatal, doubtful, most.new_nodes() > 0);
    if (most.new_nodes() == 0) return text;
    if (dearest == &result_.main)
      return fmt::format("{} That takes {}.", text, most.DescribeNewNodes());
    return fmt::format("{} Losing {} takes the most: {}.", text, dearest->lost,
                       most.DescribeNewNodes());
  }

  [[nodiscard]] std::string JudgeEach(const std::vector<std::string>& fatal, bool doubtful,
                                      bool grows) const {
    const std::string tried = Count(result_.each.size(), NounOfEach(options_.each));
    const std::string names = Shorten(fatal, kMostListed, std::identity());
    if (!earlier_.empty()) {
      const std::string already = Count(earlier_.size(), noun_) + " would not fit to begin with";
      if (fatal.empty())
        return fmt::format("{}. Losing any one of {} makes it no worse.", already, tried);
      return fmt::format("{}. It gets worse without {} of {}: {}.", already, fatal.size(), tried,
                         names);
    }
    if (!fatal.empty())
      return fmt::format("The fleet cannot do without {} of {}: {}.", fatal.size(), tried, names);
    if (doubtful)
      return fmt::format("No {} fails without any one of {}, but see the caveats.", noun_, tried);
    if (grows) return fmt::format("With new nodes, the fleet can do without any one of {}.", tried);
    return fmt::format("Everything fits without any one of {}.", tried);
  }

  const WhatIfResult& result_;
  const WhatIfReportOptions& options_;
  const std::string noun_, heading_;
  const Misfits earlier_;
  Sheet sheet_;
};

}  // namespace

std::string Report(const WhatIfResult& result, const WhatIfReportOptions& options) {
  return WhatIfReport(result, options).Write();
}

}  // namespace placement::io
