#include "placement/report.hpp"

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <map>
#include <span>
#include <unordered_map>
#include <utility>
#include <vector>

#include "placement/text.hpp"
#include "src/core/model/text.hpp"
#include "src/formats/report/html/shell.hpp"
#include "src/formats/report/rightsize_report.hpp"

namespace placement::io {
namespace {

using Row = std::vector<std::int64_t>;
using Rows = std::vector<Row>;

// In all scenarios together. Beyond that, a cluster only has its number of nodes.
constexpr std::size_t kMostNodesNamed = 200'000;
constexpr std::int32_t kGone = -1;

std::span<const ClusterDecision> ClustersOf(const Decision& decision) {
  if (decision.placement() == nullptr) return {};
  return *decision.placement();
}

// Prices are in millionths, since the page's data has only whole numbers. -1 is for none.
std::int64_t Micros(const std::optional<double>& price) {
  return price ? std::llround(std::min(*price, 1e12) * 1e6) : -1;
}

// Writes what web/data.js describes and reads. A binding recurs in many scenarios and a name in
// many bindings, so each is stored once and referred to by its position.
class Encoder : public io::JsonWriter<Encoder> {
 public:
  using JsonWriter::Write;

  void Write(const Row& row) {
    Array([&] {
      for (const std::int64_t number : row) Write(number);
    });
  }

  void WriteReport(const Snapshot& before, const WhatIfResult& result, const PageOptions& options,
                   const RightsizePlan* plan) {
    Text("");
    // Clusters are named most often, so they get the shortest numbers.
    for (const std::string& name : before.ClusterNames()) Text(name);
    Object([&] {
      Key("title").Write(Text(options.title));
      if (options.independent) Key("independent").Write(std::int64_t{1});
      List("notes", Texts(result.notes));
      List("clusters", Clusters(before));
      List("use", Use(MeasureUse(before)));
      Key("main").WriteScenario(result.main);
      Key("each").Array([&] {
        for (const Scenario& scenario : result.each) WriteScenario(scenario);
      });
      List("running", plan == nullptr ? Running(before) : Row());
      if (plan != nullptr) Key("plan").WritePlan(*plan);
      List("bindings", bindings_);
      List("texts", texts_);
    });
  }

 private:
  std::int64_t Text(std::string_view text) {
    const auto [entry, added] = text_ids_.try_emplace(std::string(text), std::ssize(texts_));
    if (added) texts_.emplace_back(entry->first);
    return entry->second;
  }

  // Appends them to `row`.
  Row Texts(std::span<const std::string> texts, Row row = {}) {
    for (const std::string& text : texts) row.push_back(Text(text));
    return row;
  }

  Rows Clusters(const Snapshot& snapshot) {
    Rows rows;
    for (const ClusterInfo& info : snapshot.Clusters()) {
      const Cluster& cluster = info.object();
      rows.push_back(Texts(cluster.zones,
                           {Text(cluster.name), Text(cluster.region), Text(cluster.provider),
                            cluster.ready ? 1 : 0, static_cast<std::int64_t>(info.node_count())}));
    }
    return rows;
  }

  Rows Use(std::span<const ClusterUse> clusters) {
    Rows rows;
    for (const ClusterUse& cluster : clusters) {
      Row& row = rows.emplace_back(Row{Text(cluster.name)});
      for (const auto& [resource, allocatable] : cluster.allocatable) {
        const auto found = cluster.used.find(resource);
        const Quantity used = found == cluster.used.end() ? Quantity() : found->second;
        row.insert(row.end(),
                   {Text(resource), used.AmountOf(resource), allocatable.AmountOf(resource)});
      }
    }
    return rows;
  }

  // Every workload of the fleet, so that a search finds those that nothing happens to.
  Row Running(const Snapshot& fleet) {
    Row row;
    const auto add = [&](const Request& each) {
      row.push_back(Binding(each.binding.value_or(each.workload), each.policy, each.previous));
    };
    for (const Request* each : fleet.Bindings()) add(*each);
    for (const Request& each : ObserveWorkloads(fleet)) add(each);
    return row;
  }

  std::int64_t Binding(const ObjectRef& workload, std::string_view policy,
                       std::span<const ClusterReplicas> shares) {
    Row row = {Text(workload.kind), Text(workload.namespace_name), Text(workload.name),
               Text(policy)};
    for (const ClusterReplicas& share : shares) {
      row.insert(row.end(), {Text(share.name), share.replicas});
    }
    const auto [entry, added] = binding_ids_.try_emplace(std::move(row), std::ssize(bindings_));
    if (added) bindings_.push_back(entry->first);
    return entry->second;
  }

  Row Moves(std::span<const Move> moves) {
    Row row;
    for (const Move& move : moves) {
      row.insert(row.end(), {Text(move.from), Text(move.to), move.replicas});
    }
    return row;
  }

  // The clusters whose share differs from `before`.
  Row Changes(std::span<const ClusterReplicas> before, const Decision& decision) {
    Row row;
    if (decision.placement() == nullptr) return row;
    std::map<std::string_view, std::int32_t> left;
    for (const ClusterReplicas& share : before) left[share.name] = share.replicas;
    for (const ClusterDecision& cluster : *decision.placement()) {
      const auto had = left.extract(cluster.name);
      if (!had || had.mapped() != cluster.replicas) {
        row.insert(row.end(), {Text(cluster.name), cluster.replicas});
      }
    }
    for (const auto& [name, replicas] : left) row.insert(row.end(), {Text(name), kGone});
    return row;
  }

  Rows Nodes(const Decision& decision) {
    Rows rows;
    for (const ClusterDecision& cluster : ClustersOf(decision)) {
      if (cluster.nodes.empty()) continue;
      Row& row = rows.emplace_back(Row{Text(cluster.name), std::ssize(cluster.nodes)});
      for (std::size_t i = 0; i < cluster.nodes.size() && named_nodes_ < kMostNodesNamed;
           ++i, ++named_nodes_) {
        row.insert(row.end(), {Text(cluster.nodes[i].name), cluster.nodes[i].replicas});
      }
    }
    return rows;
  }

  void AddVictims(const ClusterDecision& cluster, Rows& rows) {
    for (const Preemption& each : cluster.preempt) {
      for (const ObjectRef& pod : each.victims)
        rows.push_back({Text(cluster.name), Text(each.node), Text(FullName(pod)), 0});
      for (const ObjectRef& workload : each.waiting)
        rows.push_back({Text(cluster.name), Text(each.node), Text(FullName(workload)), 1});
    }
  }

  // A suspended binding was not tried, so the page does not count it among those that do not fit.
  void WriteFailure(const Decision& decision) {
    const Failure& failure = *decision.failure;
    if (failure.reason == FailureReason::kSuspended) {
      List("suspended", Row{Text(failure.message)});
      return;
    }
    List("failure", Row{Text(ToString(failure.reason)), Text(failure.message),
                        Text(failure.limited_by), failure.shortfall, decision.partial ? 1 : 0});
  }

  // The members that most decisions lack.
  void WriteExtras(const Decision& decision) {
    if (decision.failure) WriteFailure(decision);
    Optional("affinity", Text(decision.affinity_name));
    Optional("warnings", Texts(decision.warnings));
    Rows unchecked;
    for (const Unchecked& each : decision.unchecked)
      unchecked.push_back({Text(each.cluster), Text(each.what), Text(each.message)});
    Rows growth;
    Rows victims;
    Rows unplaced;
    for (const ClusterDecision& cluster : ClustersOf(decision)) {
      for (const ScaleUp& plan : cluster.scale_up) {
        growth.push_back({Text(cluster.name), Text(plan.node_group), plan.nodes, plan.replicas,
                          Micros(plan.hourly_price)});
      }
      AddVictims(cluster, victims);
      if (cluster.unplaced > 0) unplaced.push_back({Text(cluster.name), cluster.unplaced});
    }
    Row fixes;
    for (const Fix& each : decision.fixes) fixes.push_back(Text(each.message));
    Optional("fixes", fixes);
    if (decision.hourly_cost) Key("cost").Write(Micros(decision.hourly_cost));
    Optional("unchecked", unchecked);
    Optional("growth", growth);
    Optional("victims", victims);
    Optional("unplaced", unplaced);
  }

  void WriteComparison(std::span<const ClusterReplicas> before, const Comparison& comparison) {
    Array([&] {
      Write(Changes(before, comparison.decision));
      Object([&] { WriteExtras(comparison.decision); });
      Write(Texts(comparison.reasons));
    });
  }

  void WriteOutcome(const BindingOutcome& outcome) {
    Array([&] {
      Write(Binding(outcome.decision.request, outcome.decision.policy, outcome.before));
      Write(Moves(outcome.moves));
      Write(Changes(outcome.before, outcome.decision));
      Object([&] {
        WriteExtras(outcome.decision);
        Optional("nodes", Nodes(outcome.decision));
        Optional("losesData", outcome.loses_data ? 1 : 0);
        if (outcome.comparison) Key("other").WriteComparison(outcome.before, *outcome.comparison);
      });
    });
  }

  void WriteScenario(const Scenario& scenario) {
    Rows nodes;
    for (const LostNodes& each : scenario.lost_nodes)
      nodes.push_back(Texts(each.nodes, {Text(each.cluster)}));
    Rows drains;
    for (const auto& [cluster, budget, message] : scenario.blocked_drains)
      drains.push_back({Text(cluster), Text(budget), Text(message)});
    const LeftBehind& left = scenario.left_behind;
    Object([&] {
      Key("lost").Write(Text(scenario.lost));
      List("lostClusters", Texts(scenario.lost_clusters));
      Optional("lostNodes", nodes);
      Optional("drains", drains);
      Optional("perNode", static_cast<std::int64_t>(left.per_node));
      Optional("local", static_cast<std::int64_t>(left.local));
      Optional("ownerless", static_cast<std::int64_t>(left.ownerless));
      Optional("ownerlessNames", Texts(left.ownerless_names));
      Key("decided").Write(static_cast<std::int64_t>(scenario.decided));
      List("use", Use(scenario.use));
      Key("outcomes").Array([&] {
        for (const BindingOutcome& outcome : scenario.bindings) WriteOutcome(outcome);
      });
    });
  }

  void WritePlan(const RightsizePlan& plan) {
    const auto rows = [](const auto& items, const auto& row_of) {
      Rows all;
      for (const auto& each : items) all.push_back(row_of(each));
      return all;
    };
    const auto totals = [&](const RightsizePlan::Totals& it) {
      return Row{Text(it.cluster),       it.nodes_before,       it.nodes_after,
                 Micros(it.cost_before), Micros(it.cost_after), Micros(it.lower_bound)};
    };
    Object([&] {
      Key("summary").Write(Text(Summarize(plan)));
      Optional("priced", plan.priced ? 1 : 0);
      Key("fleet").Write(totals(plan.fleet));
      List("clusters", rows(plan.clusters, totals));
      List("add", rows(plan.add, [&](const RightsizePlan::Addition& it) {
             return Row{Text(it.cluster), Text(it.node_group), it.nodes, Micros(it.hourly_price)};
           }));
      List("remove", rows(plan.remove, [&](const RightsizePlan::Removal& it) {
             return Row{Text(it.cluster), Text(it.node), Text(it.node_group),
                        Micros(it.hourly_price)};
           }));
      List("moves", rows(plan.moves, [&](const RightsizePlan::Eviction& it) {
             return Row{Text(it.cluster), Text(it.pod), Text(it.from), Text(it.to)};
           }));
      List("pinned", rows(plan.pinned, [&](const RightsizePlan::Pinned& it) {
             return Row{Text(it.cluster), Text(it.node), Text(it.pod), Text(it.reason)};
           }));
    });
  }

  std::unordered_map<std::string, std::int64_t> text_ids_;
  std::vector<std::string_view> texts_;  // The keys of text_ids_.
  std::map<Row, std::int64_t> binding_ids_;
  Rows bindings_;
  std::size_t named_nodes_ = 0;
};

std::string Assemble(const Snapshot& before, const WhatIfResult& result, const PageOptions& options,
                     const RightsizePlan* plan) {
  Encoder encoder;
  encoder.WriteReport(before, result, options, plan);
  const std::string data = std::move(encoder).Finish();
  std::string page(kBeforeData);
  for (const char c : data) {
    // Only a '<' can end a script element, and JSON has one only inside a string.
    if (c == '<') {
      page += "\\u003c";
    } else {
      page += c;
    }
  }
  page += kAfterData;
  return page;
}

}  // namespace

std::string Page(const Snapshot& before, const WhatIfResult& result, const PageOptions& options) {
  return Assemble(before, result, options, nullptr);
}

// The plan is the main scenario, which changes the clusters' use and nothing else.
std::string Page(const Snapshot& before, const RightsizePlan& plan, const PageOptions& options) {
  WhatIfResult result;
  result.main.use = MeasureUse(plan.after);
  result.each = plan.unsurvived;
  result.notes = plan.notes;
  return Assemble(before, result, options, &plan);
}

}  // namespace placement::io
