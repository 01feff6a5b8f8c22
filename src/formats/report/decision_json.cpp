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
      if (!outcome.comparison) return;
      Key("comparison").Object([&] {
        Key("decision").Write(outcome.comparison->decision);
        List("reasons", outcome.comparison->reasons);
      });
    });
  }

 private:
  void Decided(const Decision& decision) {
    Key("request").Object([&] {
      Key("kind").Write(decision.request.kind);
      Optional("namespace", decision.request.namespace_name);
      Key("name").Write(decision.request.name);
    });
    Key("snapshot").Write(static_cast<std::int64_t>(decision.snapshot));
    Key("status").Write(decision.scheduled() ? "Scheduled" : "Unschedulable");
    if (decision.failure) {
      Key("reason").Write(ToString(decision.failure->reason));
      Key("message").Write(decision.failure->message);
      Optional("limitedBy", decision.failure->limited_by);
      Optional("shortfall", decision.failure->shortfall);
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

}  // namespace

std::string ToJson(const Decision& decision) {
  DecisionWriter writer;
  writer.Write(decision);
  return std::move(writer).Finish();
}

std::string ToJson(const BindingOutcome& outcome, std::string_view lost) {
  DecisionWriter writer;
  writer.Write(outcome, lost);
  return std::move(writer).Finish();
}

}  // namespace placement
