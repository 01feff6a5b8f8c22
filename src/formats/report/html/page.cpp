#include "placement/report.hpp"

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

namespace placement::io {
namespace {

using Row = std::vector<std::int64_t>;
using Rows = std::vector<Row>;

constexpr std::size_t kMostNodesNamed = 4;
constexpr std::int32_t kGone = -1;

std::span<const ClusterDecision> ClustersOf(const Decision& decision) {
  if (decision.placement() == nullptr) return {};
  return *decision.placement();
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

  void WriteReport(const Snapshot& before, const WhatIfResult& result, const PageOptions& options) {
    Text("");
    // Clusters are named most often, so they get the shortest numbers.
    for (const std::string& name : before.ClusterNames()) Text(name);
    Object([&] {
      Key("title").Write(Text(options.title));
      if (options.independent) Key("independent").Write(std::int64_t{1});
      List("notes", Texts(result.notes));
      List("clusters", Clusters(before));
      List("use", Use(MeasureUse(before)));
      Key("main").WriteScenario(result.main, /*name_nodes=*/true);
      Key("each").Array([&] {
        for (const Scenario& scenario : result.each) WriteScenario(scenario, /*name_nodes=*/false);
      });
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

  std::int64_t Binding(const BindingOutcome& outcome) {
    const ObjectRef& workload = outcome.decision.request;
    Row row = {Text(workload.kind), Text(workload.namespace_name), Text(workload.name),
               Text(outcome.decision.policy)};
    for (const ClusterReplicas& share : outcome.before) {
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
      for (std::size_t i = 0; i < cluster.nodes.size() && i < kMostNodesNamed; ++i) {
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
        growth.push_back({Text(cluster.name), Text(plan.node_group), plan.nodes, plan.replicas});
      }
      AddVictims(cluster, victims);
      if (cluster.unplaced > 0) unplaced.push_back({Text(cluster.name), cluster.unplaced});
    }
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

  void WriteOutcome(const BindingOutcome& outcome, bool name_nodes) {
    Array([&] {
      Write(Binding(outcome));
      Write(Moves(outcome.moves));
      Write(Changes(outcome.before, outcome.decision));
      Object([&] {
        WriteExtras(outcome.decision);
        if (name_nodes) Optional("nodes", Nodes(outcome.decision));
        if (outcome.comparison) Key("other").WriteComparison(outcome.before, *outcome.comparison);
      });
    });
  }

  void WriteScenario(const Scenario& scenario, bool name_nodes) {
    Object([&] {
      Key("lost").Write(Text(scenario.lost));
      List("lostClusters", Texts(scenario.lost_clusters));
      Key("decided").Write(static_cast<std::int64_t>(scenario.decided));
      List("use", Use(scenario.use));
      Key("outcomes").Array([&] {
        for (const BindingOutcome& outcome : scenario.bindings) WriteOutcome(outcome, name_nodes);
      });
    });
  }

  std::unordered_map<std::string, std::int64_t> text_ids_;
  std::vector<std::string_view> texts_;  // The keys of text_ids_.
  std::map<Row, std::int64_t> binding_ids_;
  Rows bindings_;
};

}  // namespace

std::string Page(const Snapshot& before, const WhatIfResult& result, const PageOptions& options) {
  Encoder encoder;
  encoder.WriteReport(before, result, options);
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

}  // namespace placement::io
