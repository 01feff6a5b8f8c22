#include <fmt/format.h>

#include <array>

#include "src/formats/kinds/encode/writer.hpp"

namespace placement::io {
namespace {

constexpr std::string_view kRequiredTerms = "requiredDuringSchedulingIgnoredDuringExecution";
constexpr std::string_view kPreferredTerms = "preferredDuringSchedulingIgnoredDuringExecution";

void WriteResources(Writer& out, const ResourceList& requests, const ResourceList& limits) {
  if (requests.empty() && limits.empty()) return;
  out.Key("resources").Object([&] {
    out.Optional("requests", requests);
    out.Optional("limits", limits);
  });
}

// Kubernetes demands names, which the model does not keep.
void WriteContainers(Writer& out, std::string_view key, std::string_view name,
                     const std::vector<Container>& containers) {
  int index = 0;
  out.Objects(key, containers, [&](const Container& container) {
    out.Key("name").Write(fmt::format("{}{}", name, index++));
    out.Optional("image", container.image);
    WriteResources(out, container.requests, container.limits);
    out.Objects("ports", container.ports, [&](const ContainerPort& port) {
      constexpr std::array kProtocols = {"TCP", "UDP", "SCTP"};
      out.Key("containerPort").Write(port.container_port);
      out.Optional("hostPort", port.host_port);
      out.Key("protocol").Write(kProtocols.at(static_cast<std::size_t>(port.protocol)));
      out.Optional("hostIP", port.host_ip);
    });
    if (container.sidecar) out.Key("restartPolicy").Write("Always");
  });
}

void WriteNodeTerm(Writer& out, const NodeSelectorTerm& term) {
  out.Optional("matchExpressions", term.match_expressions);
  out.Optional("matchFields", term.match_fields);
}

void WriteRequiredNodes(Writer& out, std::string_view key, const PodSpec& spec) {
  if (!spec.required_node_affinity) return;
  const std::vector<NodeSelectorTerm>& terms = *spec.required_node_affinity;
  out.Key(key).Object([&] {
    out.Objects("nodeSelectorTerms", terms, [&](const auto& term) { WriteNodeTerm(out, term); });
  });
}

void WriteNodeAffinity(Writer& out, const PodSpec& spec) {
  WriteRequiredNodes(out, kRequiredTerms, spec);
  out.Objects(kPreferredTerms, spec.preferred_node_affinity, [&](const PreferredNodeTerm& term) {
    out.Key("weight").Write(term.weight);
    out.Key("preference").Object([&] { WriteNodeTerm(out, term.preference); });
  });
}

bool IsEmpty(const PodAffinity& affinity) {
  return affinity.required.empty() && affinity.preferred.empty();
}

void WritePodAffinity(Writer& out, std::string_view key, const PodAffinity& affinity) {
  if (IsEmpty(affinity)) return;
  const auto write_term = [&](const PodAffinityTerm& term) {
    out.Key("topologyKey").Write(term.topology_key);
    out.Optional("labelSelector", term.selector);
    out.Optional("namespaces", term.namespaces);
    out.Optional("namespaceSelector", term.namespace_selector);
    out.Optional("matchLabelKeys", term.match_label_keys);
    out.Optional("mismatchLabelKeys", term.mismatch_label_keys);
  };
  out.Key(key).Object([&] {
    out.Objects(kRequiredTerms, affinity.required, write_term);
    out.Objects(kPreferredTerms, affinity.preferred, [&](const PodAffinityTerm& term) {
      out.Key("weight").Write(term.weight);
      out.Key("podAffinityTerm").Object([&] { write_term(term); });
    });
  });
}

void WriteAffinity(Writer& out, const PodSpec& spec) {
  const bool to_nodes = spec.required_node_affinity || !spec.preferred_node_affinity.empty();
  if (!to_nodes && IsEmpty(spec.pod_affinity) && IsEmpty(spec.pod_anti_affinity)) return;
  out.Key("affinity").Object([&] {
    if (to_nodes) out.Key("nodeAffinity").Object([&] { WriteNodeAffinity(out, spec); });
    WritePodAffinity(out, "podAffinity", spec.pod_affinity);
    WritePodAffinity(out, "podAntiAffinity", spec.pod_anti_affinity);
  });
}

void WriteSpread(Writer& out, const TopologySpreadConstraint& constraint) {
  out.Key("topologyKey").Write(constraint.topology_key);
  out.Key("maxSkew").Write(constraint.max_skew);
  out.Key("whenUnsatisfiable").Write(constraint.hard ? "DoNotSchedule" : "ScheduleAnyway");
  out.Optional("labelSelector", constraint.selector);
  out.Optional("matchLabelKeys", constraint.match_label_keys);
  if (constraint.min_domains != 1) out.Key("minDomains").Write(constraint.min_domains);
  if (!constraint.honor_node_affinity) out.Key("nodeAffinityPolicy").Write("Ignore");
  if (constraint.honor_node_taints) out.Key("nodeTaintsPolicy").Write("Honor");
}

// All but those about priority.
void WriteSpecMembers(Writer& out, const PodSpec& spec) {
  WriteContainers(out, "containers", "main", spec.containers);
  WriteContainers(out, "initContainers", "init", spec.init_containers);
  out.Optional("overhead", spec.overhead);
  WriteResources(out, spec.requests, spec.limits);
  out.Flag("hostNetwork", spec.host_network);
  out.Optional("nodeName", spec.node_name);
  out.Optional("nodeSelector", spec.node_selector);
  WriteAffinity(out, spec);
  out.Optional("tolerations", spec.tolerations);
  out.Objects("topologySpreadConstraints", spec.topology_spread,
              [&](const auto& constraint) { WriteSpread(out, constraint); });
}

void FillInDefaults(bool host_network, Container& container) {
  container.requests.insert(container.limits.begin(), container.limits.end());
  for (ContainerPort& port : container.ports) {
    if (host_network && port.host_port == 0) port.host_port = port.container_port;
  }
}

}  // namespace

void Writer::Write(const PodSpec& spec) {
  Object([&] {
    WriteSpecMembers(*this, spec);
    if (spec.priority != 0 || !spec.priority_class_name.empty()) {
      Key("priority").Write(spec.priority);
    }
    Optional("priorityClassName", spec.priority_class_name);
    if (!spec.may_preempt) Key("preemptionPolicy").Write("Never");
    if (spec.has_deadline) Key("activeDeadlineSeconds").Write(3600);
  });
}

void Writer::AsAdmitted(PodSpec spec) {
  for (Container& each : spec.containers) FillInDefaults(spec.host_network, each);
  for (Container& each : spec.init_containers) FillInDefaults(spec.host_network, each);
  Object([&] {
    WriteSpecMembers(*this, spec);
    Key("priority").Write(spec.priority);
    Optional("priorityClassName", spec.priority_class_name);
    Key("preemptionPolicy").Write(spec.may_preempt ? "PreemptLowerPriority" : "Never");
  });
}

void Writer::ReplicaRequirements(const PodSpec& spec) {
  Key("replicaRequirements").Object([&] {
    Optional("resourceRequest", EffectiveRequests(spec));
    if (!spec.node_selector.empty() || spec.required_node_affinity || !spec.tolerations.empty()) {
      Key("nodeClaim").Object([&] {
        Optional("nodeSelector", spec.node_selector);
        WriteRequiredNodes(*this, "hardNodeAffinity", spec);
        Optional("tolerations", spec.tolerations);
      });
    }
    Optional("priorityClassName", spec.priority_class_name);
  });
}

}  // namespace placement::io
