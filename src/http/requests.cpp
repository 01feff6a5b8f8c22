#include "src/http/requests.hpp"

#include <fmt/format.h>

#include <array>
#include <limits>
#include <nlohmann/json.hpp>
#include <optional>
#include <string_view>
#include <utility>
#include <vector>

namespace placement::http {
namespace {

using Json = nlohmann::json;

constexpr const char* kRequired = "requiredDuringSchedulingIgnoredDuringExecution";
constexpr const char* kPreferred = "preferredDuringSchedulingIgnoredDuringExecution";

// Leaves out the members that are null, as Kubernetes does in its objects.
Json Object(std::initializer_list<std::pair<const char*, Json>> members) {
  Json object = Json::object();
  for (const auto& [key, value] : members) {
    if (!value.is_null()) object[key] = value;
  }
  return object;
}

Json When(bool condition, Json value) { return condition ? std::move(value) : Json(); }

template <typename T>
Json NonEmpty(const T& value) {
  return When(!value.empty(), value);
}

// Null if there are no items.
template <typename T, typename Encode>
Json List(const std::vector<T>& items, const Encode& encode) {
  Json list;
  for (const T& item : items) list.push_back(encode(item));
  return list;
}

Json EncodeResources(const ResourceList& resources) {
  Json list;
  for (const auto& [name, amount] : resources) {
    const bool in_units = amount == Quantity::FromUnits(amount.units()) ||
                          amount.millis() == std::numeric_limits<std::int64_t>::max();
    list[name] = in_units ? fmt::format("{}", amount.units()) : fmt::format("{}m", amount.millis());
  }
  return list;
}

Json EncodeNeeds(const ResourceList& requests, const ResourceList& limits) {
  return Object({{"requests", EncodeResources(requests)}, {"limits", EncodeResources(limits)}});
}

Json EncodeRequirement(const Requirement& requirement) {
  constexpr std::array kOperators = {"In", "NotIn", "Exists", "DoesNotExist", "Gt", "Lt"};
  return Object({{"key", requirement.key},
                 {"operator", kOperators.at(static_cast<std::size_t>(requirement.op))},
                 {"values", NonEmpty(requirement.values)}});
}

Json EncodeSelector(const std::optional<LabelSelector>& selector) {
  if (!selector) return {};
  return Object({{"matchLabels", NonEmpty(selector->match_labels)},
                 {"matchExpressions", List(selector->match_expressions, EncodeRequirement)}});
}

Json EncodeEffect(TaintEffect effect) {
  constexpr std::array kEffects = {"", "NoSchedule", "PreferNoSchedule", "NoExecute"};
  return When(effect != TaintEffect::kAny, kEffects.at(static_cast<std::size_t>(effect)));
}

Json EncodeTaint(const Taint& taint) {
  return Object({{"key", taint.key},
                 {"value", NonEmpty(taint.value)},
                 {"effect", EncodeEffect(taint.effect)}});
}

Json EncodeToleration(const Toleration& toleration) {
  return Object({{"key", NonEmpty(toleration.key)},
                 {"operator", toleration.any_value ? "Exists" : "Equal"},
                 {"value", NonEmpty(toleration.value)},
                 {"effect", EncodeEffect(toleration.effect)}});
}

Json EncodePort(const ContainerPort& port, bool host_network) {
  constexpr std::array kProtocols = {"TCP", "UDP", "SCTP"};
  const std::int32_t host_port =
      host_network && port.host_port == 0 ? port.container_port : port.host_port;
  return Object({{"containerPort", port.container_port},
                 {"hostPort", When(host_port != 0, host_port)},
                 {"protocol", kProtocols.at(static_cast<std::size_t>(port.protocol))},
                 {"hostIP", NonEmpty(port.host_ip)}});
}

// Extenders expect a pod that the API server has seen, so its defaults are filled in.
Json EncodeContainers(const std::vector<Container>& containers, std::string_view stem,
                      bool host_network) {
  const auto encode_port = [&](const ContainerPort& port) {
    return EncodePort(port, host_network);
  };
  std::size_t index = 0;
  return List(containers, [&](const Container& container) {
    ResourceList requests = container.requests;
    requests.insert(container.limits.begin(), container.limits.end());
    return Object({{"name", fmt::format("{}-{}", stem, index++)},
                   {"image", NonEmpty(container.image)},
                   {"resources", EncodeNeeds(requests, container.limits)},
                   {"ports", List(container.ports, encode_port)},
                   {"restartPolicy", When(container.sidecar, "Always")}});
  });
}

Json EncodeNodeTerm(const NodeSelectorTerm& term) {
  return Object({{"matchExpressions", List(term.match_expressions, EncodeRequirement)},
                 {"matchFields", List(term.match_fields, EncodeRequirement)}});
}

Json EncodeNodeAffinity(const PodSpec& spec) {
  Json required;
  if (spec.required_node_affinity) {
    required["nodeSelectorTerms"] = List(*spec.required_node_affinity, EncodeNodeTerm);
  }
  const Json preferred = List(spec.preferred_node_affinity, [](const PreferredNodeTerm& term) {
    return Object({{"weight", term.weight}, {"preference", EncodeNodeTerm(term.preference)}});
  });
  return NonEmpty(Object({{kRequired, required}, {kPreferred, preferred}}));
}

Json EncodePodTerm(const PodAffinityTerm& term) {
  return Object({{"topologyKey", term.topology_key},
                 {"labelSelector", EncodeSelector(term.selector)},
                 {"namespaces", NonEmpty(term.namespaces)},
                 {"namespaceSelector", EncodeSelector(term.namespace_selector)},
                 {"matchLabelKeys", NonEmpty(term.match_label_keys)},
                 {"mismatchLabelKeys", NonEmpty(term.mismatch_label_keys)}});
}

Json EncodePodAffinity(const PodAffinity& affinity) {
  const Json preferred = List(affinity.preferred, [](const PodAffinityTerm& term) {
    return Object({{"weight", term.weight}, {"podAffinityTerm", EncodePodTerm(term)}});
  });
  return NonEmpty(
      Object({{kRequired, List(affinity.required, EncodePodTerm)}, {kPreferred, preferred}}));
}

Json EncodeSpread(const TopologySpreadConstraint& spread) {
  return Object({{"topologyKey", spread.topology_key},
                 {"maxSkew", spread.max_skew},
                 {"whenUnsatisfiable", spread.hard ? "DoNotSchedule" : "ScheduleAnyway"},
                 {"labelSelector", EncodeSelector(spread.selector)},
                 {"matchLabelKeys", NonEmpty(spread.match_label_keys)},
                 {"minDomains", When(spread.min_domains != 1, spread.min_domains)},
                 {"nodeAffinityPolicy", When(!spread.honor_node_affinity, "Ignore")},
                 {"nodeTaintsPolicy", When(spread.honor_node_taints, "Honor")}});
}

Json EncodeSpec(const PodSpec& spec) {
  const Json affinity = Object({{"nodeAffinity", EncodeNodeAffinity(spec)},
                                {"podAffinity", EncodePodAffinity(spec.pod_affinity)},
                                {"podAntiAffinity", EncodePodAffinity(spec.pod_anti_affinity)}});
  return Object(
      {{"containers", EncodeContainers(spec.containers, "container", spec.host_network)},
       {"initContainers", EncodeContainers(spec.init_containers, "init", spec.host_network)},
       {"overhead", EncodeResources(spec.overhead)},
       {"resources", NonEmpty(EncodeNeeds(spec.requests, spec.limits))},
       {"hostNetwork", When(spec.host_network, true)},
       {"nodeName", NonEmpty(spec.node_name)},
       {"nodeSelector", NonEmpty(spec.node_selector)},
       {"affinity", NonEmpty(affinity)},
       {"tolerations", List(spec.tolerations, EncodeToleration)},
       {"topologySpreadConstraints", List(spec.topology_spread, EncodeSpread)},
       {"priority", spec.priority},
       {"priorityClassName", NonEmpty(spec.priority_class_name)},
       {"preemptionPolicy", spec.may_preempt ? "PreemptLowerPriority" : "Never"}});
}

std::string UidOf(const Request& request) {
  return request.uid.empty() ? StandInUid(request.workload) : request.uid;
}

Json EncodeMetadata(const ObjectRef& ref, const std::string& uid, const Labels& labels) {
  return Object({{"name", ref.name},
                 {"namespace", NonEmpty(ref.namespace_name)},
                 {"uid", uid},
                 {"labels", NonEmpty(labels)}});
}

Json EncodePod(const Extender::Question& question) {
  const Request& request = question.request;
  return Object(
      {{"metadata", EncodeMetadata(request.workload, UidOf(request), question.pod.labels)},
       {"spec", EncodeSpec(question.pod.spec)},
       {"status", Json::object()}});
}

Json EncodeImage(const NodeImage& image) {
  return Object({{"names", Json::array({image.name})}, {"sizeBytes", image.size_bytes}});
}

// The model has no capacity. Extenders that share out devices read it, and for a device it is the
// allocatable amount.
Json EncodeNode(const Node& node) {
  const Json allocatable = EncodeResources(node.allocatable);
  return Object({{"metadata", Object({{"name", node.name},
                                      {"labels", NonEmpty(node.labels)},
                                      {"annotations", NonEmpty(node.annotations)}})},
                 {"spec", Object({{"taints", List(node.taints, EncodeTaint)},
                                  {"unschedulable", When(node.unschedulable, true)}})},
                 {"status", Object({{"allocatable", allocatable},
                                    {"capacity", allocatable},
                                    {"images", List(node.images, EncodeImage)}})}});
}

Json EncodeVictim(const ObjectRef& pod, const std::string& node, bool names_only) {
  if (names_only) return Object({{"UID", StandInUid(pod)}});
  return Object({{"metadata", EncodeMetadata(pod, StandInUid(pod), {})},
                 {"spec", Object({{"nodeName", node}})},
                 {"status", Json::object()}});
}

std::string Dump(const Json& json) {
  return json.dump(-1, ' ', false, Json::error_handler_t::replace);
}

}  // namespace

std::string StandInUid(const ObjectRef& pod) { return pod.namespace_name + "/" + pod.name; }

std::string EncodeNodesRequest(const Extender::Question& question, bool names_only) {
  std::string body = R"({"Pod":)" + Dump(EncodePod(question));
  if (names_only) return body + R"(,"Nodes":null,"NodeNames":)" + Dump(question.nodes) + "}";
  // A node at a time: the tree of a whole cluster would be many times the size of its text.
  body += R"(,"Nodes":{"metadata":{},"items":[)";
  for (std::size_t i = 0; i < question.nodes.size(); ++i) {
    body.append(i == 0 ? "" : ",").append(Dump(EncodeNode(question.describe(i))));
  }
  body += R"(]},"NodeNames":null})";
  return body;
}

std::string EncodePreemptRequest(const Extender::Question& question,
                                 const Extender::VictimsByNode& candidates, bool names_only) {
  Json by_node = Json::object();
  for (const auto& [node, victims] : candidates) {
    Json pods = Json::array();
    for (const ObjectRef& pod : victims.pods) pods.push_back(EncodeVictim(pod, node, names_only));
    by_node[node] = Object({{"Pods", pods}, {"NumPDBViolations", victims.budget_violations}});
  }
  return Dump({{"Pod", EncodePod(question)},
               {"NodeNameToVictims", When(!names_only, by_node)},
               {"NodeNameToMetaVictims", When(names_only, by_node)}});
}

std::string EncodeBindRequest(const Request& request, const std::string& node) {
  return Dump(Object({{"PodName", request.workload.name},
                      {"PodNamespace", request.workload.namespace_name},
                      {"PodUID", UidOf(request)},
                      {"Node", node}}));
}

}  // namespace placement::http
