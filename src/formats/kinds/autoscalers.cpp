#include "src/formats/kinds/autoscalers.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>

#include "placement/kinds.hpp"
#include "src/core/model/selector.hpp"
#include "src/formats/kinds/cloud.hpp"
#include "src/formats/kinds/values.hpp"
#include "src/formats/text/yaml_parser.hpp"

namespace placement::io {
namespace {

// Karpenter adds Gte and Lte to Kubernetes' operators.
Requirement DecodePoolRequirement(Value value) {
  const std::string_view op = value["operator"].Text();
  if (op != "Gte" && op != "Lte") return DecodeRequirement(value);
  const std::vector<std::string> values = value["values"].Strings();
  const auto bound = values.size() == 1 ? ParseLabelInteger(values.front()) : std::nullopt;
  if (!bound || *bound < 0 || *bound == INT64_MAX) value["values"].Fail("must be one whole number");
  return {value["key"].Required().String(),
          op == "Gte" ? Operator::kGt : Operator::kLt,
          {std::to_string(op == "Gte" ? *bound - 1 : *bound + 1)}};
}

bool ForbidsConsolidation(Value budget) {
  const std::vector<std::string> reasons = budget["reasons"].Strings();
  const std::string_view nodes = budget["nodes"].Text();
  return (nodes == "0" || nodes == "0%") && budget["schedule"].empty() &&
         (reasons.empty() || std::ranges::count(reasons, "Underutilized") > 0);
}

NodePool DecodeNodePool(const Object& object) {
  const Value spec = object.spec();
  const Value node = spec["template"];
  NodePool pool{.labels = DecodeLabels(node["metadata"]["labels"]),
                .taints = node["spec"]["taints"].List(DecodeTaint),
                .requirements = node["spec"]["requirements"].List(DecodePoolRequirement),
                .limits = DecodeResources(spec["limits"])};
  if (spec["replicas"].present()) pool.replicas = DecodeGroupSize(spec["replicas"]);
  for (const Value budget : spec["disruption"]["budgets"].Items())
    pool.frozen = pool.frozen || ForbidsConsolidation(budget);
  for (const Value condition : object.status()["conditions"].Items()) {
    const std::string_view type = condition["type"].Text();
    if ((type == "Ready" || type == "NodeRegistrationHealthy") && !IsTrue(condition) &&
        condition["status"].Text() != "Unknown")
      pool.ready = false;
  }
  return pool;
}

AutoscalerStatus::Group DecodeGroupStatus(Value group) {
  const Value health = group["health"];
  const std::int32_t overdue = DecodeGroupSize(health["nodeCounts"]["longUnregistered"]);
  return {group["name"].Required().String(), DecodeGroupSize(health["minSize"]),
          DecodeGroupSize(health["maxSize"]),
          std::max(DecodeGroupSize(health["cloudProviderTarget"]) - overdue, 0),
          health["status"].Text() == "Unhealthy" || group["scaleUp"]["status"].Text() == "Backoff"};
}

// Before version 1.30 the status is text, in which each group has lines such as these:
//   Name:    general
//   Health:  Healthy (ready=2 longUnregistered=0 cloudProviderTarget=2 (minSize=1, maxSize=7))
//   ScaleUp: NoActivity (ready=2 cloudProviderTarget=2)
std::vector<AutoscalerStatus::Group> ReadStatusText(std::string_view text) {
  std::vector<AutoscalerStatus::Group> groups;
  const auto after = [&](std::string_view mark) {
    std::string_view rest = text.substr(std::min(text.find(mark), text.size()));
    rest.remove_prefix(std::min(mark.size(), rest.size()));
    return rest.substr(std::min(rest.find_first_not_of(' '), rest.size()));
  };
  const auto number = [&](std::string_view mark) {
    const std::string_view digits = after(mark);
    std::uint16_t value = 0;
    std::from_chars(digits.data(), digits.data() + digits.size(), value);
    return std::int32_t{value};
  };
  while (!(text = after(" Name: ")).empty()) {
    groups.push_back(
        {std::string(text.substr(0, text.find_first_of(" \r\n"))), number("minSize="),
         number("maxSize="),
         std::max(number("cloudProviderTarget=") - number("longUnregistered="), 0),
         after("Health:").starts_with("Unhealthy") || after("ScaleUp:").starts_with("Backoff")});
  }
  return groups;
}

AutoscalerStatus DecodeAutoscalerStatus(const Object& object) {
  const Value data = object.root()["data"];
  if (data["status"].Text().starts_with("Cluster-autoscaler status at"))
    return {.groups = ReadStatusText(data["status"].Text())};
  return {.groups = DecodeYamlIn(data, "status", "data.status", [](Value status) {
            return status["nodeGroups"].List(DecodeGroupStatus);
          })};
}

std::optional<Autoscaling> DecodeAutoscalingRules(Value given) {
  const Value rules = given.Strict();
  rules.CheckFields({"maxNodes", "pools", "poolLabel", "node"});
  Autoscaling autoscaling{.pool_label = rules["poolLabel"].String(),
                          .node = DecodeResources(rules["node"])};
  if (rules["maxNodes"].present()) autoscaling.max_nodes = DecodeGroupSize(rules["maxNodes"]);
  for (const Value pool : rules["pools"].Members()) {
    pool.CheckFields({"minSize", "maxSize"});
    const Autoscaling::Bounds bounds{DecodeGroupSize(pool["minSize"]),
                                     DecodeGroupSize(pool["maxSize"].Required())};
    if (bounds.max_size < bounds.min_size) pool["maxSize"].Fail("must be at least minSize");
    autoscaling.pools.emplace(pool.key(), bounds);
  }
  if (autoscaling.node.empty()) return autoscaling;
  if (!autoscaling.node.contains(kCpu) || !autoscaling.max_nodes)
    rules["node"].Fail(
        "needs cpu and maxNodes, as in {maxNodes: 50, node: {cpu: 8, memory: 32Gi}}");
  autoscaling.node.emplace(kPods, Quantity::FromUnits(kDefaultPodSlots));
  return autoscaling;
}

bool IsListedIn(std::string_view list, std::string_view name) {
  return fmt::format(",{},", list).find(fmt::format(",{},", name)) != std::string::npos;
}

}  // namespace

std::vector<KindDefinition> AutoscalerKinds() {
  std::vector<KindDefinition> kinds = {
      DefineKind<NodePool>(
          "karpenter.sh/v1", "nodepools",
          "{spec: {template: {metadata: {labels}, spec: {taints, requirements}}, limits, replicas,"
          " disruption: {budgets}}, status: {conditions: {type, status}}}",
          DecodeNodePool),
      DefineKind<AutoscalerStatus>("v1", "configmaps", "{data: {status}}", DecodeAutoscalerStatus)};
  kinds.back().only_name = AutoscalerStatus::kName;
  return kinds;
}

std::optional<Autoscaling> DecodeAutoscaling(Value annotations) {
  annotations.CheckSpelling({kAutoscalingAnnotation});
  return DecodeAnnotation(annotations, kAutoscalingAnnotation, DecodeAutoscalingRules);
}

// Karpenter's mark may be a duration, but nothing here knows the time.
EvictionBar DecodeEvictionBar(const Object& pod, const PodController& controller) {
  const Value annotations = pod.metadata()["annotations"];
  const std::string_view mark = annotations["karpenter.sh/do-not-disrupt"].Text();
  if ((!mark.empty() && mark != "false") ||
      annotations["karpenter.sh/do-not-evict"].Text() == "true")
    return EvictionBar::kMarked;
  const std::string_view safe =
      annotations["cluster-autoscaler.kubernetes.io/safe-to-evict"].Text();
  if (controller.is_per_node() || safe == "true") return EvictionBar::kNone;
  if (safe == "false" || safe == "on-completion") return EvictionBar::kMarked;
  for (const Value volume : pod.spec()["volumes"].Items()) {
    const Value scratch = volume["emptyDir"];
    if ((volume["hostPath"].present() ||
         (scratch.present() && scratch["medium"].Text() != "Memory")) &&
        !IsListedIn(
            annotations["cluster-autoscaler.kubernetes.io/safe-to-evict-local-volumes"].Text(),
            volume["name"].Text()))
      return EvictionBar::kLocalData;
  }
  return EvictionBar::kNone;
}

}  // namespace placement::io
