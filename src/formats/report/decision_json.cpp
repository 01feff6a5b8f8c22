#include <fmt/format.h>

#include <cmath>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "placement/io.hpp"
#include "placement/text.hpp"
#include "src/core/model/text.hpp"

namespace placement {
namespace {

class DecisionWriter : public io::JsonWriter<DecisionWriter> {
 public:
  using JsonWriter::Write;

  // Twelve digits hide what adding binary fractions leaves over.
  void Price(std::string_view key, const std::optional<double>& price) {
    if (!price || !std::isfinite(*price)) return;
    Key(key).Raw(fmt::format("{:.12g}", *price));
  }

  void Write(const Alternative& alternative) {
    Object([&] { Ranked(alternative); });
  }

  void Write(const NodeDecision& node) {
    Object([&] {
      Ranked(node);
      Key("replicas").Write(node.replicas);
      Optional("component", node.component);
      Flag("upcoming", node.upcoming);
      Optional("devices", node.devices);
    });
  }

  void Write(const ScaleUp& plan) {
    Object([&] {
      Key("nodeGroup").Write(plan.node_group);
      Key("nodes").Write(plan.nodes);
      Key("replicas").Write(plan.replicas);
      Price("hourlyPrice", plan.hourly_price);
      Optional("targetSize", plan.target_size);
      Optional("machineType", plan.machine_type);
    });
  }

  void Write(const ObjectRef& ref) { Write(FullName(ref)); }

  void Write(const Preemption& preemption) {
    Object([&] {
      Key("node").Write(preemption.node);
      List("victims", preemption.victims);
      Optional("waiting", preemption.waiting);
    });
  }

  void Write(const ClusterDecision& cluster) {
    Object([&] {
      Ranked(cluster);
      Key("replicas").Write(cluster.replicas);
      Key("basis").Write(ToString(cluster.basis));
      Optional("nodes", cluster.nodes);
      Optional("unplaced", cluster.unplaced);
      Optional("scaleUp", cluster.scale_up);
      Price("hourlyCost", cluster.hourly_cost);
      Optional("preempt", cluster.preempt);
      Optional("alternatives", cluster.alternatives);
    });
  }

  void Write(const Unchecked& check) {
    Object([&] {
      Key("what").Write(check.what);
      Key("cluster").Write(check.cluster);
      Key("message").Write(check.message);
    });
  }

  void Write(const Fix& fix) {
    Object([&] {
      Key("kind").Write(ToString(fix.kind));
      Key("message").Write(fix.message);
      Optional("nodes", fix.nodes);
    });
  }

  void Write(const Assessment& node) {
    Object([&] { Assessed(node); });
  }

  void Write(const GrowthExplanation::Group& group) {
    Object([&] {
      Key("name").Write(group.name);
      Key("nodes").Write(group.nodes);
      Optional("limitedBy", group.limited_by);
    });
  }

  void Write(const ClusterExplanation& explanation) {
    Object([&] {
      Assessed(explanation.cluster);
      if (explanation.available) Key("available").Write(*explanation.available);
      Optional("limitedBy", explanation.limited_by);
      if (const auto& growth = explanation.growth) {
        Key("growth").Object([&] {
          Key("available").Write(growth->available);
          Optional("nodeGroups", growth->node_groups);
        });
      }
      if (const auto& preemption = explanation.preemption) {
        Key("preemption").Object([&] {
          Key("available").Write(preemption->available);
          Key("victims").Write(preemption->victims);
        });
      }
      Optional("nodes", explanation.nodes);
    });
  }

  void Write(const Decision& decision) {
    Object([&] { Decided(decision); });
  }

  void Write(const Move& move) {
    Object([&] {
      Optional("from", move.from);
      Optional("to", move.to);
      Key("replicas").Write(move.replicas);
    });
  }

  void Write(const BindingOutcome& outcome, std::string_view lost) {
    Object([&] {
      Decided(outcome.decision);
      List("moves", outcome.moves);
      Optional("lost", lost);
      Flag("losesData", outcome.loses_data);
      if (!outcome.comparison) return;
      Key("comparison").Object([&] {
        Key("decision").Write(outcome.comparison->decision);
        List("reasons", outcome.comparison->reasons);
      });
    });
  }

  void Write(const LostNodes& lost) {
    Object([&] {
      Key("cluster").Write(lost.cluster);
      List("nodes", lost.nodes);
    });
  }

  void Write(const BlockedDrain& drain) {
    Object([&] {
      Key("cluster").Write(drain.cluster);
      Key("budget").Write(drain.budget);
      Key("message").Write(drain.message);
    });
  }

  void Write(const Scenario& scenario) {
    Object([&] {
      Optional("lost", scenario.lost);
      Key("fits").Raw(scenario.fits() ? "true" : "false");
      Optional("lostClusters", scenario.lost_clusters);
      Optional("lostNodes", scenario.lost_nodes);
      const LeftBehind& left = scenario.left_behind;
      Key("leftBehind").Object([&] {
        Optional("perNode", static_cast<std::int64_t>(left.per_node));
        Optional("local", static_cast<std::int64_t>(left.local));
        Optional("ownerless", static_cast<std::int64_t>(left.ownerless));
        Optional("ownerlessNames", left.ownerless_names);
      });
      Optional("blockedDrains", scenario.blocked_drains);
    });
  }

  void Write(const ClusterCapacity& cluster) {
    Object([&] {
      Key("name").Write(cluster.name);
      Key("fits").Write(cluster.fits);
      Key("basis").Write(ToString(cluster.basis));
      Optional("limitedBy", cluster.limit.cause);
      Optional("detail", cluster.limit.detail);
    });
  }

  void Write(const Capacity& capacity) {
    Object([&] {
      Key("request").Identify(capacity.request);
      if (!capacity.workloads.empty()) {
        Key("workloads").Array([&] {
          for (const ObjectRef& each : capacity.workloads) Identify(each);
        });
      }
      Key("fits").Write(capacity.fits);
      if (capacity.max_replicas > 0) {
        Key("maxReplicas").Write(capacity.max_replicas);
        Key("maxReplicasFit").Raw(capacity.max_replicas_fit ? "true" : "false");
      }
      List("clusters", capacity.clusters);
      Optional("unchecked", capacity.unchecked);
      Optional("warnings", capacity.warnings);
    });
  }

  void Write(const RightsizePlan::Addition& it) {
    Object([&] {
      Key("cluster").Write(it.cluster);
      Key("nodeGroup").Write(it.node_group);
      Key("nodes").Write(it.nodes);
      Key("targetSize").Write(it.target_size);
      Price("hourlyPrice", it.hourly_price);
    });
  }

  void Write(const RightsizePlan::Eviction& it) {
    Object([&] {
      Key("cluster").Write(it.cluster);
      Key("pod").Write(it.pod);
      Key("from").Write(it.from);
      Key("to").Write(it.to);
    });
  }

  void Write(const RightsizePlan::Removal& it) {
    Object([&] {
      Key("cluster").Write(it.cluster);
      Key("node").Write(it.node);
      Optional("nodeGroup", it.node_group);
      Price("hourlyPrice", it.hourly_price);
    });
  }

  void Write(const RightsizePlan::Pinned& it) {
    Object([&] {
      Key("cluster").Write(it.cluster);
      Key("node").Write(it.node);
      Optional("pod", it.pod);
      Key("reason").Write(it.reason);
    });
  }

  void Write(const RightsizePlan& plan) {
    Object([&] {
      Key("minimises").Write(plan.priced ? "cost" : "nodes");
      Totals(plan.fleet, plan.priced);
      List("add", plan.add);
      List("moves", plan.moves);
      List("remove", plan.remove);
      Optional("pinned", plan.pinned);
      Key("clusters").Array([&] {
        for (const RightsizePlan::Totals& each : plan.clusters)
          Object([&] { Totals(each, plan.priced); });
      });
      if (!plan.unsurvived.empty()) Key("unsurvived").Failures(plan.unsurvived);
      Optional("notes", plan.notes);
    });
  }

 private:
  void Totals(const RightsizePlan::Totals& totals, bool priced) {
    Optional("name", totals.cluster);
    if (priced) {
      Price("hourlyBefore", totals.cost_before);
      Price("hourlyAfter", totals.cost_after);
    }
    Price("lowerBound", totals.lower_bound);
    Key("nodesBefore").Write(totals.nodes_before);
    Key("nodesAfter").Write(totals.nodes_after);
  }

  void Failures(std::span<const Scenario> scenarios) {
    Array([&] {
      for (const Scenario& scenario : scenarios) {
        for (const BindingOutcome& each : scenario.bindings) {
          if (each.decision.failure) Write(each, scenario.lost);
        }
      }
    });
  }

  void Identify(const ObjectRef& request) {
    Object([&] {
      Key("kind").Write(request.kind);
      Optional("namespace", request.namespace_name);
      Key("name").Write(request.name);
    });
  }

  void Decided(const Decision& decision) {
    Key("request").Identify(decision.request);
    Key("snapshot").Write(static_cast<std::int64_t>(decision.snapshot));
    Key("status").Write(decision.scheduled() ? "Scheduled" : "Unschedulable");
    if (decision.failure) {
      Key("reason").Write(ToString(decision.failure->reason));
      Key("message").Write(decision.failure->message);
      Optional("limitedBy", decision.failure->limited_by);
      Optional("shortfall", decision.failure->shortfall);
      Optional("fixes", decision.fixes);
    }
    Optional("policy", decision.policy);
    Optional("affinityName", decision.affinity_name);
    if (decision.scheduled()) List("clusters", decision.clusters);
    if (decision.partial) List("partial", *decision.partial);
    Price("hourlyCost", decision.hourly_cost);
    Optional("alternatives", decision.alternatives);
    if (decision.explanation) {
      Key("explain").Object([&] { List("clusters", decision.explanation->clusters); });
    }
    Optional("unchecked", decision.unchecked);
    Optional("warnings", decision.warnings);
  }

  template <typename T>
  void Ranked(const T& entry) {
    Key("name").Write(entry.name);
    Key("score").Write(entry.score);
  }

  void Assessed(const Assessment& assessment) {
    if (!assessment.rejected_by.empty()) {
      Key("name").Write(assessment.name);
      Key("rejectedBy").Write(assessment.rejected_by);
      List("reasons", assessment.reasons);
      return;
    }
    Ranked(assessment);
    Key("scores").Object([&] {
      for (const PluginScore& each : assessment.scores) Key(each.plugin).Write(each.score);
    });
  }
};

std::string JsonOf(const auto&... parts) {
  DecisionWriter writer;
  writer.Write(parts...);
  return std::move(writer).Finish();
}

}  // namespace

std::string ToJson(const Decision& decision) { return JsonOf(decision); }
std::string ToJson(const Scenario& scenario) { return JsonOf(scenario); }
std::string ToJson(const RightsizePlan& plan) { return JsonOf(plan); }
std::string ToJson(const Capacity& capacity) { return JsonOf(capacity); }

std::string ToJson(const BindingOutcome& outcome, std::string_view lost) {
  return JsonOf(outcome, lost);
}

}  // namespace placement
