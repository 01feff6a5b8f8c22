#include "src/html/page.hpp"

#include <cstddef>
#include <cstdint>
#include <map>
#include <nlohmann/json.hpp>
#include <span>
#include <unordered_map>
#include <utility>
#include <vector>

#include "src/html/shell.hpp"

namespace placement::html {
namespace {

using Json = nlohmann::json;

constexpr std::size_t kMostNodesNamed = 4;
constexpr std::int32_t kGone = -1;

template <typename... Values>
void Append(Json& list, const Values&... values) {
  (list.push_back(values), ...);
}

// Writes what web/data.js describes and reads. A binding recurs in many scenarios and a name in
// many bindings, so each is stored once and referred to by its position.
class Encoder {
 public:
  Json Encode(std::string_view title, const Snapshot& before, const WhatIfResult& result) && {
    Text("");
    Json page = {{"clusters", Json::array()}, {"each", Json::array()}};
    // Clusters are named most often, so they get the shortest numbers.
    for (const std::string& name : before.ClusterNames()) Text(name);
    for (const ClusterInfo& cluster : before.Clusters()) {
      const Cluster& object = cluster.object();
      page["clusters"].push_back({Text(object.name), Text(object.region), Text(object.provider),
                                  Texts(object.zones), object.ready, cluster.node_count()});
    }
    page["title"] = Text(title);
    page["notes"] = Texts(result.notes);
    page["use"] = Use(MeasureUse(before));
    page["main"] = EncodeScenario(result.main, /*name_nodes=*/true);
    for (const Scenario& scenario : result.each) {
      page["each"].push_back(EncodeScenario(scenario, /*name_nodes=*/false));
    }
    page["texts"] = std::move(texts_);
    page["bindings"] = std::move(bindings_);
    return page;
  }

 private:
  std::size_t Text(std::string_view text) {
    const auto [entry, added] = text_ids_.try_emplace(std::string(text), texts_.size());
    if (added) texts_.push_back(text);
    return entry->second;
  }

  Json Texts(std::span<const std::string> texts) {
    Json ids = Json::array();
    for (const std::string& text : texts) ids.push_back(Text(text));
    return ids;
  }

  Json Use(std::span<const ClusterUse> clusters) {
    Json rows = Json::array();
    for (const ClusterUse& cluster : clusters) {
      Json row = Json::array({Text(cluster.name)});
      for (const auto& [resource, allocatable] : cluster.allocatable) {
        const auto used = cluster.used.find(resource);
        Append(row, Text(resource),
               used == cluster.used.end() ? 0 : used->second.AmountOf(resource),
               allocatable.AmountOf(resource));
      }
      rows.push_back(std::move(row));
    }
    return rows;
  }

  std::size_t Binding(const BindingOutcome& outcome) {
    const Decision& decision = outcome.decision;
    std::vector<std::size_t> row = {Text(decision.request.kind),
                                    Text(decision.request.namespace_name),
                                    Text(decision.request.name), Text(decision.policy)};
    for (const ClusterReplicas& share : outcome.before) {
      row.insert(row.end(), {Text(share.name), static_cast<std::size_t>(share.replicas)});
    }
    const auto [entry, added] = binding_ids_.try_emplace(std::move(row), bindings_.size());
    if (added) bindings_.push_back(entry->first);
    return entry->second;
  }

  // The clusters whose share differs from `before`.
  Json Changes(std::span<const ClusterReplicas> before, const Decision& decision) {
    Json changes = Json::array();
    if (decision.failure) return changes;
    std::map<std::string_view, std::int32_t> left;
    for (const ClusterReplicas& share : before) left[share.name] = share.replicas;
    for (const ClusterDecision& cluster : decision.clusters) {
      const auto had = left.extract(cluster.name);
      if (!had || had.mapped() != cluster.replicas) {
        Append(changes, Text(cluster.name), cluster.replicas);
      }
    }
    for (const auto& [name, replicas] : left) Append(changes, Text(name), kGone);
    return changes;
  }

  void AddCluster(const ClusterDecision& cluster, bool name_nodes, Json& extras) {
    const std::size_t name = Text(cluster.name);
    if (name_nodes && !cluster.nodes.empty()) {
      Json row = Json::array({name, cluster.nodes.size()});
      for (std::size_t i = 0; i < cluster.nodes.size() && i < kMostNodesNamed; ++i) {
        Append(row, Text(cluster.nodes[i].name), cluster.nodes[i].replicas);
      }
      extras["nodes"].push_back(std::move(row));
    }
    for (const ScaleUp& plan : cluster.scale_up) {
      extras["growth"].push_back({name, Text(plan.node_group), plan.nodes, plan.replicas});
    }
    for (const Preemption& preemption : cluster.preempt) {
      extras["victims"].push_back(
          {name, Text(preemption.node), preemption.victims.size() + preemption.waiting.size()});
    }
    if (cluster.unplaced > 0) extras["unplaced"].push_back({name, cluster.unplaced});
  }

  // What most decisions lack. Null if this one has none of it.
  Json Extras(const Decision& decision, bool name_nodes) {
    Json extras;
    if (const auto& failure = decision.failure) {
      extras["failure"] = {Text(ToString(failure->reason)), Text(failure->message),
                           Text(failure->limited_by), failure->shortfall};
    }
    if (!decision.affinity_name.empty()) extras["affinity"] = Text(decision.affinity_name);
    if (!decision.warnings.empty()) extras["warnings"] = Texts(decision.warnings);
    for (const ClusterDecision& cluster : decision.clusters) {
      AddCluster(cluster, name_nodes, extras);
    }
    return extras;
  }

  Json Outcome(const BindingOutcome& outcome, bool name_nodes) {
    Json moves = Json::array();
    for (const Move& move : outcome.moves) {
      Append(moves, Text(move.from), Text(move.to), move.replicas);
    }
    Json row = Json::array(
        {Binding(outcome), std::move(moves), Changes(outcome.before, outcome.decision)});
    Json extras = Extras(outcome.decision, name_nodes);
    if (const auto& other = outcome.comparison) {
      extras["other"] =
          Json::array({Changes(outcome.before, other->decision),
                       Extras(other->decision, /*name_nodes=*/false), Texts(other->reasons)});
    }
    if (!extras.is_null()) row.push_back(std::move(extras));
    return row;
  }

  Json EncodeScenario(const Scenario& scenario, bool name_nodes) {
    Json outcomes = Json::array();
    for (const BindingOutcome& outcome : scenario.bindings) {
      outcomes.push_back(Outcome(outcome, name_nodes));
    }
    return {{"lost", Text(scenario.lost)},
            {"lostClusters", Texts(scenario.lost_clusters)},
            {"decided", scenario.decided},
            {"use", Use(scenario.use)},
            {"outcomes", std::move(outcomes)}};
  }

  Json texts_ = Json::array();
  Json bindings_ = Json::array();
  std::unordered_map<std::string, std::size_t> text_ids_;
  std::map<std::vector<std::size_t>, std::size_t> binding_ids_;
};

}  // namespace

std::string Page(std::string_view title, const Snapshot& before, const WhatIfResult& result) {
  const std::string data =
      Encoder()
          .Encode(title, before, result)
          .dump(-1, ' ', /*ensure_ascii=*/true, Json::error_handler_t::replace);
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

}  // namespace placement::html
