#include "src/formats/kinds/pod.hpp"

#include <fmt/format.h>

#include <utility>

#include "placement/model/request.hpp"
#include "src/formats/kinds/claims.hpp"
#include "src/formats/kinds/pod_security.hpp"
#include "src/formats/kinds/values.hpp"
#include "src/formats/text/wording.hpp"

namespace placement::io {
namespace {

constexpr std::string_view kRequired = "requiredDuringSchedulingIgnoredDuringExecution";
constexpr std::string_view kPreferred = "preferredDuringSchedulingIgnoredDuringExecution";

ContainerPort DecodePort(Value port) {
  port.CheckFields({"containerPort", "hostPort", "protocol", "hostIP"});
  return {.container_port = port["containerPort"].Int32(),
          .host_port = port["hostPort"].Int32(),
          .protocol = port["protocol"].OneOf<Protocol>(
              {{"TCP", Protocol::kTcp}, {"UDP", Protocol::kUdp}, {"SCTP", Protocol::kSctp}},
              Protocol::kTcp),
          .host_ip = port["hostIP"].String()};
}

Container DecodeContainer(Value container) {
  container.CheckFields({"image", "resources", "ports", "restartPolicy"});
  const Value resources = container["resources"];
  resources.CheckFields({"requests", "limits"});
  return {.image = container["image"].String(),
          .requests = DecodeResources(resources["requests"]),
          .limits = DecodeResources(resources["limits"]),
          .ports = container["ports"].List(DecodePort),
          .name = container["name"].String()};
}

Container DecodeInitContainer(Value value) {
  Container container = DecodeContainer(value);
  container.sidecar = value["restartPolicy"].Text() == "Always";
  return container;
}

PodAffinityTerm DecodePodTerm(Value term) {
  term.CheckFields({"topologyKey", "labelSelector", "namespaces", "namespaceSelector",
                    "matchLabelKeys", "mismatchLabelKeys"});
  return {.topology_key = term["topologyKey"].String(),
          .selector = DecodeOptionalSelector(term["labelSelector"]),
          .namespaces = term["namespaces"].Strings(),
          .namespace_selector = DecodeOptionalSelector(term["namespaceSelector"]),
          .match_label_keys = term["matchLabelKeys"].Strings(),
          .mismatch_label_keys = term["mismatchLabelKeys"].Strings()};
}

PodAffinityTerm DecodeWeightedPodTerm(Value weighted) {
  weighted.CheckFields({"weight", "podAffinityTerm"});
  PodAffinityTerm term = DecodePodTerm(weighted["podAffinityTerm"].Required());
  term.weight = weighted["weight"].Required().Int32();
  return term;
}

PreferredNodeTerm DecodePreferredNodeTerm(Value term) {
  term.CheckFields({"weight", "preference"});
  return {.weight = term["weight"].Required().Int32(),
          .preference = DecodeNodeTerm(term["preference"])};
}

// Leaving a toleration out can only cost nodes, so the answer can still run.
void AddTolerations(Value tolerations, PodSpec& spec) {
  for (const Value toleration : tolerations.Items()) {
    const std::string_view op = toleration["operator"].Text();
    if (op == "Gt" || op == "Lt") {
      spec.unchecked.push_back(
          fmt::format("toleration {} (operator {})", Quote(toleration["key"].Text()), op));
    } else {
      spec.tolerations.push_back(DecodeToleration(toleration));
    }
  }
}

void NoteUnchecked(Value value, std::string_view scheduler_name, PodSpec& spec) {
  const auto lacks = [&](std::string what, std::string message) {
    spec.missing_facts.push_back({.what = std::move(what), .message = std::move(message)});
  };
  for (const Value gate : value["schedulingGates"].Items())
    lacks("scheduling gate", fmt::format("the pod waits until the scheduling gate {} is lifted, "
                                         "and whoever lifts it may narrow the pod's nodes",
                                         Quote(gate["name"].Required().Text())));
  if (const Value name = value["workloadRef"]["name"]; !name.empty())
    lacks("workloadRef", fmt::format("the pod may wait for the others of its workloadRef {}; use a "
                                     "PodGroup to place them together",
                                     Quote(name.Text())));
  if (const std::string_view name = value["schedulerName"].Text();
      !name.empty() && name != "default-scheduler" && name != scheduler_name)
    lacks("schedulerName",
          fmt::format("the pod has the schedulerName {}, whose rules are not known; if that is a "
                      "kube-scheduler profile, give it with --config",
                      Quote(name)));
}

}  // namespace

PodAffinity DecodePodAffinity(Value affinity) {
  affinity.CheckFields({kRequired, kPreferred});
  return {.required = affinity[kRequired].List(DecodePodTerm),
          .preferred = affinity[kPreferred].List(DecodeWeightedPodTerm)};
}

NodeAffinity DecodeNodeAffinity(Value affinity) {
  affinity.CheckFields({kRequired, kPreferred});
  return {.required = DecodeNodeTerms(affinity[kRequired]),
          .preferred = affinity[kPreferred].List(DecodePreferredNodeTerm)};
}

TopologySpreadConstraint DecodeTopologySpread(Value constraint) {
  constraint.CheckFields({"topologyKey", "maxSkew", "whenUnsatisfiable", "labelSelector",
                          "matchLabelKeys", "minDomains", "nodeAffinityPolicy",
                          "nodeTaintsPolicy"});
  const auto honored = [&](std::string_view policy, bool fallback) {
    return constraint[policy].OneOf<bool>({{"Honor", true}, {"Ignore", false}}, fallback);
  };
  return {.topology_key = constraint["topologyKey"].String(),
          .max_skew = constraint["maxSkew"].Required().Int32(),
          .hard = constraint["whenUnsatisfiable"].OneOf<bool>(
              {{"DoNotSchedule", true}, {"ScheduleAnyway", false}}, true),
          .selector = DecodeOptionalSelector(constraint["labelSelector"]),
          .match_label_keys = constraint["matchLabelKeys"].Strings(),
          .min_domains = constraint["minDomains"].Int32(1),
          .honor_node_affinity = honored("nodeAffinityPolicy", true),
          .honor_node_taints = honored("nodeTaintsPolicy", false)};
}

PodSpec DecodeResidentSpec(Value spec) {
  const Value resources = spec["resources"];
  resources.CheckFields({"requests", "limits"});
  const Value affinity = spec["affinity"];
  affinity.CheckFields({"nodeAffinity", "podAffinity", "podAntiAffinity"});
  PodSpec pod{.containers = spec["containers"].List(DecodeContainer),
              .init_containers = spec["initContainers"].List(DecodeInitContainer),
              .overhead = DecodeResources(spec["overhead"]),
              .requests = DecodeResources(resources["requests"]),
              .limits = DecodeResources(resources["limits"]),
              .host_network = spec["hostNetwork"].Bool(),
              .node_name = spec["nodeName"].String(),
              .pod_affinity = DecodePodAffinity(affinity["podAffinity"]),
              .pod_anti_affinity = DecodePodAffinity(affinity["podAntiAffinity"]),
              .priority = spec["priority"].Int32(),
              .priority_class_name = spec["priorityClassName"].String(),
              .has_deadline = spec["activeDeadlineSeconds"].present()};
  DecodeClaims(spec, pod);
  return pod;
}

PodTemplate DecodePodTemplate(Value pod, std::string_view scheduler_name) {
  pod["metadata"].CheckFields({"labels"});
  const Value value = pod["spec"];
  value.CheckFields({"containers", "initContainers", "overhead", "resources", "hostNetwork",
                     "nodeName", "nodeSelector", "affinity", "tolerations",
                     "topologySpreadConstraints", "priority", "priorityClassName",
                     "preemptionPolicy", "activeDeadlineSeconds", "volumes", "resourceClaims",
                     "schedulingGates", "runtimeClassName", "schedulerName"});
  PodSpec spec = DecodeResidentSpec(value);
  NodeAffinity affinity = DecodeNodeAffinity(value["affinity"]["nodeAffinity"]);
  spec.node_selector = DecodeLabels(value["nodeSelector"]);
  spec.required_node_affinity = std::move(affinity.required);
  spec.preferred_node_affinity = std::move(affinity.preferred);
  spec.topology_spread = value["topologySpreadConstraints"].List(DecodeTopologySpread);
  spec.may_preempt = DecodeMayPreempt(value["preemptionPolicy"]);
  spec.states_preemption_policy = !value["preemptionPolicy"].empty();
  spec.runtime_class_name = value["runtimeClassName"].String();
  spec.security = std::make_shared<const PodSecurity>(JudgeSecurity(pod));
  AddTolerations(value["tolerations"], spec);
  NoteUnchecked(value, scheduler_name, spec);
  value.Check(Validate(spec));
  return {.labels = DecodeLabels(pod["metadata"]["labels"]), .spec = std::move(spec)};
}

PodTemplate DecodeReplicaRequirements(Value requirements) {
  const Value claim = requirements["nodeClaim"];
  PodSpec spec{.containers = {{.requests = DecodeResources(requirements["resourceRequest"])}},
               .node_selector = DecodeLabels(claim["nodeSelector"]),
               .required_node_affinity = DecodeNodeTerms(claim["hardNodeAffinity"]),
               .priority_class_name = requirements["priorityClassName"].String()};
  spec.is_summary = true;
  AddTolerations(claim["tolerations"], spec);
  // The model names the fields of a pod, so say how this came to be one.
  requirements.Check(Validate(spec).In("read as a pod"));
  return {.spec = std::move(spec)};
}

}  // namespace placement::io
