#include "placement/report.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <functional>
#include <map>
#include <utility>
#include <vector>

#include "src/formats/report/caveats.hpp"
#include "src/formats/report/phrases.hpp"
#include "src/formats/report/sheet.hpp"
#include "src/formats/report/table.hpp"
#include "src/formats/text/object.hpp"
#include "src/formats/text/wording.hpp"

namespace placement::io {
namespace {

using io::Count;
using Cells = std::vector<std::string>;

constexpr std::size_t kMostClusters = 20;
constexpr std::size_t kMostNodesNamed = 4;
constexpr std::size_t kMostScaleUps = 10;
constexpr std::size_t kMostPreemptions = 10;
constexpr std::size_t kMostVictimsNamed = 4;
constexpr std::size_t kMostAlternatives = 10;
constexpr std::size_t kMostNamedInGroup = 2;
constexpr std::size_t kMostClusterGroups = 10;  // Of the scored, and again of the rejected.
constexpr std::size_t kMostNodeGroups = 5;
constexpr std::size_t kMostClustersWithNodes = 5;

std::string DescribeAlternatives(const std::vector<Alternative>& alternatives) {
  return Shorten(alternatives, kMostAlternatives, [](const Alternative& each) {
    return fmt::format("{} (score {})", each.name, each.score);
  });
}

// "6 on new nodes", or nothing.
std::string DescribeNewNodes(const ClusterDecision& cluster) {
  std::int64_t replicas = 0;
  for (const ScaleUp& plan : cluster.scale_up) replicas += plan.nodes > 0 ? plan.replicas : 0;
  return replicas == 0 ? "" : fmt::format("{} on new nodes", replicas);
}

void AddScaleUps(const std::vector<ScaleUp>& all, std::size_t indent, Table& table) {
  const std::size_t shown = std::min(all.size(), kMostScaleUps);
  for (std::size_t i = 0; i < shown; ++i) table.AddRow(Cells(indent), DescribeScaleUp(all[i]));
  if (shown == all.size()) return;
  table.AddRow(Cells(indent),
               fmt::format("and {}; -o json lists all", Count(all.size() - shown, "more group")));
}

std::string DescribeNodes(const ClusterDecision& cluster) {
  std::string text = Shorten(cluster.nodes, kMostNodesNamed, [](const NodeDecision& node) {
    std::string name = node.name;
    if (node.replicas != 1) name += fmt::format(" x{}", node.replicas);
    if (!node.component.empty()) name += fmt::format(" ({})", node.component);
    return name;
  });
  const std::string added = DescribeNewNodes(cluster);
  if (!added.empty()) text.append(text.empty() ? "" : "; ").append(added);
  if (cluster.unplaced == 0) return text;
  return fmt::format("{}{}{} on no node", text, text.empty() ? "" : "; ", cluster.unplaced);
}

std::string DescribePreemption(const Preemption& preemption) {
  std::vector<std::string> steps;
  if (!preemption.victims.empty()) {
    steps.push_back("evict " + Shorten(preemption.victims, kMostVictimsNamed, [](ObjectRef pod) {
                      pod.kind.clear();
                      return io::Describe(pod);
                    }));
  }
  if (!preemption.waiting.empty()) {
    const auto name = [](const ObjectRef& workload) { return io::Describe(workload); };
    steps.push_back("reject waiting " + Shorten(preemption.waiting, kMostVictimsNamed, name));
  }
  return fmt::format("on {}, {}", preemption.node, fmt::join(steps, "; "));
}

// A row for each node, under the `indent` columns that precede the nodes.
void AddPreemptions(const std::vector<Preemption>& all, std::size_t indent, Table& table) {
  const std::size_t shown = std::min(all.size(), kMostPreemptions);
  for (std::size_t i = 0; i < shown; ++i) table.AddRow(Cells(indent), DescribePreemption(all[i]));
  if (shown == all.size()) return;
  table.AddRow(Cells(indent), fmt::format("and victims on {}; -o json lists all",
                                          Count(all.size() - shown, "more node")));
}

std::string DescribeFailure(const Decision& decision) {
  const Failure& failure = *decision.failure;
  std::string_view outcome = IsPlacedInPart(decision) ? "placed in part" : "not placed";
  if (IsSuspended(decision)) outcome = "left as it is";
  return fmt::format("{} ({}): {}", outcome, ToString(failure.reason), failure.message);
}

void AddDecision(const Decision& decision, std::span<const ClusterReplicas> previous,
                 Table& table) {
  // Only the first row of a decision names it.
  Cells first = {io::Describe(decision.request), DescribePolicy(decision)};
  const auto lead = [&] { return std::exchange(first, Cells(2)); };

  if (decision.failure) {
    table.AddRow(lead(), DescribeFailure(decision));
    if (decision.partial) table.AddRow(lead(), "partial: " + DescribePartial(decision, previous));
    for (const Fix& fix : decision.fixes) table.AddRow(lead(), "fix: " + fix.message);
  } else if (decision.clusters.empty()) {
    table.AddRow(lead(), "no replicas to place");
  }
  const std::span all = PlacementOf(decision);
  const std::span shown = all.first(std::min(all.size(), kMostClusters));
  for (const ClusterDecision& cluster : shown) {
    Cells cells = lead();
    cells.insert(cells.end(), {cluster.name, std::to_string(cluster.replicas),
                               std::to_string(cluster.score), std::string(ToString(cluster.basis)),
                               cluster.hourly_cost ? DescribePrice(*cluster.hourly_cost) : "",
                               DescribeNodes(cluster)});
    table.AddRow(cells);
    AddScaleUps(cluster.scale_up, cells.size() - 1, table);
    AddPreemptions(cluster.preempt, cells.size() - 1, table);
    if (cluster.alternatives.empty()) continue;
    table.AddRow(Cells(cells.size() - 1), "next: " + DescribeAlternatives(cluster.alternatives));
  }
  if (all.size() > shown.size()) {
    std::size_t replicas = 0;
    for (const ClusterDecision& cluster : all.subspan(shown.size())) {
      replicas += static_cast<std::size_t>(cluster.replicas);
    }
    table.AddRow(lead(), fmt::format("and {} with {}; -o json lists all",
                                     Count(all.size() - shown.size(), "more cluster"),
                                     Count(replicas, "replica")));
  }
  if (!decision.alternatives.empty()) {
    table.AddRow(lead(), "next: " + DescribeAlternatives(decision.alternatives));
  }
  for (const std::string& remark : RemarksOf(decision)) table.AddRow(lead(), remark);
}

// Gathers clusters or nodes that fared alike.
class Groups {
 public:
  // `room` fills the columns between the score and its parts.
  void Add(const Assessment& assessment, const Cells& room = {}) {
    const bool rejected = !assessment.rejected_by.empty();
    Cells outcome =
        rejected ? Cells{DescribeRejection(assessment)} : DescribeScore(assessment, room);
    std::vector<Group>& groups = rejected ? rejected_ : scored_;
    const auto [entry, added] = index_.try_emplace(std::move(outcome), groups.size());
    if (added) groups.push_back({.outcome = &entry->first});
    groups[entry->second].names.push_back(assessment.name);
  }

  // The scored stay in rank order. The commonest rejection comes first.
  void AddTo(Table& table, std::size_t most, std::string_view noun) {
    std::ranges::stable_sort(rejected_, std::greater(),
                             [](const Group& group) { return group.names.size(); });
    if (const std::size_t left = AddRows(scored_, most, false, table); left > 0) {
      table.AddRow({}, fmt::format("and {}, ranked lower", Count(left, noun)));
    }
    if (const std::size_t left = AddRows(rejected_, most, true, table); left > 0) {
      table.AddRow({}, fmt::format("and {}, rejected for other reasons", Count(left, noun)));
    }
  }

 private:
  struct Group {
    const Cells* outcome = nullptr;
    std::vector<std::string_view> names;
  };

  static std::string DescribeRejection(const Assessment& assessment) {
    return fmt::format("rejected by {}{}{}", assessment.rejected_by,
                       assessment.reasons.empty() ? "" : ": ", fmt::join(assessment.reasons, ", "));
  }

  static Cells DescribeScore(const Assessment& assessment, Cells cells) {
    std::string parts;
    for (const PluginScore& part : assessment.scores) {
      if (part.score == 0) continue;
      parts += fmt::format("{}{} {}", parts.empty() ? "" : ", ", part.plugin, part.score);
    }
    cells.insert(cells.begin(), std::to_string(assessment.score));
    cells.push_back(std::move(parts));
    return cells;
  }

  // Returns how many members were left out.
  static std::size_t AddRows(const std::vector<Group>& groups, std::size_t most, bool as_remark,
                             Table& table) {
    std::size_t left_out = 0;
    for (std::size_t i = 0; i < groups.size(); ++i) {
      const Group& group = groups[i];
      if (i >= most) {
        left_out += group.names.size();
        continue;
      }
      Cells cells = {Shorten(group.names, kMostNamedInGroup, std::identity())};
      if (!as_remark) cells.insert(cells.end(), group.outcome->begin(), group.outcome->end());
      table.AddRow(cells, as_remark ? group.outcome->front() : "");
    }
    return left_out;
  }

  std::map<Cells, std::size_t> index_;  // Into scored_ or, for a single cell, rejected_.
  std::vector<Group> scored_;
  std::vector<Group> rejected_;
};

std::string ExplainClusters(const Explanation& explanation) {
  Groups groups;
  for (const ClusterExplanation& each : explanation.clusters) {
    groups.Add(each.cluster,
               {each.available ? std::to_string(*each.available) : "any", each.limited_by});
  }
  Table table({{"CLUSTERS"}, {"SCORE", true}, {"ROOM", true}, {"LIMITED BY"}, {"SCORED BY"}});
  groups.AddTo(table, kMostClusterGroups, "more cluster");
  return table.ToString("  ");
}

// A line for each cluster that new nodes or victims could give more room.
std::string ExplainRemedies(const Explanation& explanation) {
  std::string text;
  std::size_t count = 0;
  for (const ClusterExplanation& each : explanation.clusters) {
    if ((!each.growth && !each.preemption) || ++count > kMostClusterGroups) continue;
    std::vector<std::string> parts;
    if (each.growth) {
      const auto describe = [](const GrowthExplanation::Group& group) {
        return fmt::format("{} +{}{}{}", group.name, group.nodes,
                           group.limited_by.empty() ? "" : " ", group.limited_by);
      };
      parts.push_back(fmt::format("{} with new nodes ({})", each.growth->available,
                                  Shorten(each.growth->node_groups, kMostNamedInGroup, describe)));
    }
    if (each.preemption) {
      parts.push_back(
          fmt::format("{} with {}{}", each.preemption->available, each.growth ? "those and " : "",
                      Count(static_cast<std::size_t>(each.preemption->victims), "victim")));
    }
    text += Printable(fmt::format("  {} takes {}", each.cluster.name, fmt::join(parts, ", or "))) +
            '\n';
  }
  if (count > kMostClusterGroups)
    text += fmt::format("  and {}\n", Count(count - kMostClusterGroups, "more cluster"));
  return text.empty() ? text : '\n' + text;
}

std::string ExplainNodes(const ClusterExplanation& cluster) {
  Groups groups;
  for (const Assessment& node : cluster.nodes) groups.Add(node);
  Table table({{"NODES"}, {"SCORE", true}, {"SCORED BY"}});
  groups.AddTo(table, kMostNodeGroups, "more node");
  const auto fitting = std::ranges::count(cluster.nodes, "", &Assessment::rejected_by);
  return fmt::format("\n  In {}, the first replica fits on {} of {}:\n{}",
                     Printable(cluster.cluster.name), fitting, Count(cluster.nodes.size(), "node"),
                     table.ToString("    "));
}

std::string Explain(const Decision& decision) {
  if (!decision.explanation || decision.explanation->clusters.empty()) return "";
  std::string text = fmt::format("\n{}:\n{}", Printable(io::Describe(decision.request)),
                                 ExplainClusters(*decision.explanation));
  text += ExplainRemedies(*decision.explanation);
  std::vector<const ClusterExplanation*> with_nodes;
  for (const ClusterExplanation& cluster : decision.explanation->clusters) {
    if (!cluster.nodes.empty()) with_nodes.push_back(&cluster);
  }
  std::ranges::stable_partition(with_nodes, [&](const ClusterExplanation* each) {
    return std::ranges::count(PlacementOf(decision), each->cluster.name, &ClusterDecision::name) >
           0;
  });
  const std::size_t shown = std::min(with_nodes.size(), kMostClustersWithNodes);
  for (std::size_t i = 0; i < shown; ++i) text += ExplainNodes(*with_nodes[i]);
  if (shown == with_nodes.size()) return text;
  return fmt::format("{}\n  The nodes of {} are left out; -o json lists all.\n", text,
                     Count(with_nodes.size() - shown, "more cluster"));
}

std::string SummarizePlaced(std::span<const Decision> decisions) {
  Caveats caveats;
  for (const Decision& decision : decisions) caveats.Add(decision);
  std::string text =
      fmt::format("Placed {} of {}", std::ranges::count_if(decisions, &Decision::scheduled),
                  Count(decisions.size(), "request"));
  if (const auto in_part = std::ranges::count_if(decisions, IsPlacedInPart); in_part > 0)
    text += fmt::format(" and {} in part", in_part);
  text += caveats.ToClause() + '.';
  if (const auto suspended = std::ranges::count_if(decisions, IsSuspended); suspended > 0)
    text += fmt::format(" {} {} suspended.", suspended, suspended == 1 ? "is" : "are");
  return text;
}

}  // namespace

std::string Report(std::span<const Decision> decisions, std::span<const Request> requests,
                   Markup markup) {
  if (decisions.empty()) return "";
  Table table({{"REQUEST"},
               {"POLICY"},
               {"CLUSTER"},
               {"REPLICAS", true},
               {"SCORE", true},
               {"BASIS"},
               {"HOURLY", true},
               {"NODES"}});
  for (std::size_t i = 0; i < decisions.size(); ++i) {
    std::span<const ClusterReplicas> previous;
    if (!requests.empty()) previous = requests[i].previous;
    AddDecision(decisions[i], previous, table);
  }
  std::string explanations;
  for (const Decision& decision : decisions) explanations += Explain(decision);
  Sheet sheet(markup);
  sheet.Add(table);
  if (!explanations.empty()) sheet.AddPreformatted(std::string_view(explanations).substr(1));
  return std::move(sheet).Finish(SummarizePlaced(decisions));
}

}  // namespace placement::io
