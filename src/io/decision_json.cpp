#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "placement/io.hpp"

namespace placement {
namespace {

// Writes straight to text, since the explanation of a large fleet would not fit in a tree.
class JsonWriter {
 public:
  [[nodiscard]] std::string Finish() && { return std::move(out_); }

  template <typename Body>
  void Object(const Body& body) {
    Separate();
    out_ += '{';
    body();
    out_ += '}';
  }

  JsonWriter& Key(std::string_view key) {
    Write(key);
    out_ += ':';
    return *this;
  }

  void Write(std::int64_t number) {
    Separate();
    const fmt::format_int digits(number);
    out_.append(digits.data(), digits.size());
  }

  void Write(std::string_view text) {
    Separate();
    const auto plain = [](char c) { return c >= ' ' && c <= '~' && c != '"' && c != '\\'; };
    if (std::ranges::all_of(text, plain)) {
      out_.append(1, '"').append(text).append(1, '"');
    } else {
      // All in ASCII, so that no control character of any kind reaches a terminal.
      out_ += nlohmann::json(text).dump(-1, ' ', true, nlohmann::json::error_handler_t::replace);
    }
  }

  // These leave out what is empty or 0.
  void Optional(std::string_view key, std::string_view text) {
    if (!text.empty()) Key(key).Write(text);
  }
  void Optional(std::string_view key, std::int64_t number) {
    if (number != 0) Key(key).Write(number);
  }
  // Twelve digits hide what adding binary fractions leaves over.
  void Price(std::string_view key, const std::optional<double>& price) {
    if (!price || !std::isfinite(*price)) return;
    Key(key);
    out_ += fmt::format("{:.12g}", *price);
  }
  template <typename T>
  void Optional(std::string_view key, const std::vector<T>& items) {
    if (!items.empty()) List(key, items);
  }

  template <typename T>
  void List(std::string_view key, const std::vector<T>& items) {
    Key(key);
    out_ += '[';
    for (const T& item : items) Write(item);
    out_ += ']';
  }

  void Write(const Alternative& alternative) {
    Object([&] { Ranked(alternative); });
  }

  void Write(const NodeDecision& node) {
    Object([&] {
      Ranked(node);
      Key("replicas").Write(node.replicas);
      Optional("component", node.component);
      if (node.upcoming) Key("upcoming").out_ += "true";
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

  void Write(const ObjectRef& ref) {
    Write(ref.namespace_name.empty() ? ref.name : ref.namespace_name + "/" + ref.name);
  }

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

  void Write(const Assessment& node) {
    Object([&] { Assessed(node); });
  }

  void Write(const ClusterExplanation& explanation) {
    Object([&] {
      Assessed(explanation.cluster);
      if (explanation.available) Key("available").Write(*explanation.available);
      Optional("limitedBy", explanation.limited_by);
      Optional("nodes", explanation.nodes);
    });
  }

  void Write(const Decision& decision) {
    Object([&] {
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
      Price("hourlyCost", decision.hourly_cost);
      Optional("alternatives", decision.alternatives);
      if (decision.explanation) {
        Key("explain").Object([&] { List("clusters", decision.explanation->clusters); });
      }
      Optional("warnings", decision.warnings);
    });
  }

 private:
  void Separate() {
    if (out_.empty() || out_.back() == '{' || out_.back() == '[' || out_.back() == ':') return;
    out_ += ',';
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

  std::string out_;
};

}  // namespace

std::string ToJson(const Decision& decision) {
  JsonWriter writer;
  writer.Write(decision);
  return std::move(writer).Finish();
}

}  // namespace placement
