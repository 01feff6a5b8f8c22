#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include <memory>
#include "placement/model/claims.hpp"
#include "placement/model/quantity.hpp"
#include "placement/model/selector.hpp"
#include "placement/model/unchecked.hpp"

// The parts of a Kubernetes pod that scheduling reads, as they were written: the engine applies the
// API server's defaults itself.
namespace placement {

enum class Protocol : std::uint8_t { kTcp, kUdp, kSctp };

struct ContainerPort {
  std::int32_t container_port = 0;
  std::int32_t host_port = 0;
  Protocol protocol = Protocol::kTcp;
  std::string host_ip;

  bool operator==(const ContainerPort&) const = default;
};

struct Container {
  std::string image;
  ResourceList requests;
  ResourceList limits;
  std::vector<ContainerPort> ports;
  bool sidecar = false;  // An init container with restartPolicy Always.
  std::string name;

  bool operator==(const Container&) const = default;
};

struct PreferredNodeTerm {
  std::int32_t weight = 1;
  NodeSelectorTerm preference;

  bool operator==(const PreferredNodeTerm&) const = default;
};

struct PodAffinityTerm {
  std::string topology_key;
  std::optional<LabelSelector> selector;  // Absent selects no pod.
  std::vector<std::string> namespaces;
  std::optional<LabelSelector> namespace_selector;
  std::vector<std::string> match_label_keys;
  std::vector<std::string> mismatch_label_keys;
  std::int32_t weight = 0;  // Only a preferred term has a weight.

  bool operator==(const PodAffinityTerm&) const = default;
};

struct PodAffinity {
  std::vector<PodAffinityTerm> required;
  std::vector<PodAffinityTerm> preferred;

  bool operator==(const PodAffinity&) const = default;
};

struct TopologySpreadConstraint {
  std::string topology_key;
  std::int32_t max_skew = 1;
  bool hard = true;                       // DoNotSchedule rather than ScheduleAnyway.
  std::optional<LabelSelector> selector;  // Absent selects no pod.
  std::vector<std::string> match_label_keys;
  std::int32_t min_domains = 1;
  bool honor_node_affinity = true;
  bool honor_node_taints = false;

  bool operator==(const TopologySpreadConstraint&) const = default;
};

// How a pod stands with Kubernetes' Pod Security Standards. Each text names the first rule of that
// standard which the pod breaks, such as "hostPID is true", and is empty if it breaks none.
struct PodSecurity {
  std::string baseline;
  std::string restricted;  // Covers only the rules that this standard adds to the baseline.
  bool known = true;       // False if the input left the pod's security settings out.

  bool operator==(const PodSecurity&) const = default;
};

// Why a pod that a controller would replace must not be evicted all the same.
enum class EvictionBar : std::uint8_t {
  kNone,
  kLocalData,  // It has a hostPath, or an emptyDir on disk.
  kMarked,     // An annotation for the Cluster Autoscaler or for Karpenter says so.
};

struct PodSpec {
  std::vector<Container> containers;
  std::vector<Container> init_containers;
  ResourceList overhead;
  ResourceList requests;  // Pod-level spec.resources.requests.
  ResourceList limits;    // Pod-level spec.resources.limits.
  bool host_network = false;

  std::string node_name;
  Labels node_selector;
  // A node must match one of these terms. If the list is present but empty, no node matches.
  std::optional<std::vector<NodeSelectorTerm>> required_node_affinity;
  std::vector<PreferredNodeTerm> preferred_node_affinity;
  std::vector<Toleration> tolerations;
  PodAffinity pod_affinity;
  PodAffinity pod_anti_affinity;
  std::vector<TopologySpreadConstraint> topology_spread;

  std::int32_t priority = 0;
  std::string priority_class_name;
  bool may_preempt = true;    // Unless preemptionPolicy is Never.
  bool has_deadline = false;  // activeDeadlineSeconds is set, which quota scopes look at.

  // Parts of the spec that bear on scheduling but that the engine cannot check, such as
  // `toleration "age" (operator Gt)`. Each becomes a warning of the decision.
  std::vector<std::string> unchecked;

  // The rest is for a member's admission.
  std::string runtime_class_name;
  std::shared_ptr<const PodSecurity> security;  // Null for a pod that breaks no rule.
  // Whether the manifest itself sets `priority` or `preemptionPolicy`. A member's admission refuses
  // the pod if a value that it sets differs from that of its PriorityClass.
  bool states_priority = false;
  bool states_preemption_policy = false;
  // The manifest names no class, and `priority_class_name` is the control plane's default.
  bool class_is_default = false;
  // The spec was made from a binding's replicaRequirements, so its one container is the sum of the
  // real ones.
  bool is_summary = false;
  // What the input does not say about the pod, such as the rules of the scheduler that it names.
  std::vector<Unchecked> missing_facts;

  PodClaims claims;
};

struct PodTemplate {
  Labels labels;
  PodSpec spec;
  // Set only for a pod that a new node starts with (see NodeTemplate). Empty stands for
  // kube-system.
  std::string namespace_name;
};

// Returns what the pod takes of each resource on a node. That is the sum over its containers and
// sidecars or, if it is greater, the peak while its init containers run, plus the overhead. A limit
// stands in for a missing request, and pod-level requests replace those of the containers.
[[nodiscard]] ResourceList EffectiveRequests(const PodSpec& spec);

// Like EffectiveRequests, but for limits. The resources that the pod leaves unlimited are left out.
[[nodiscard]] ResourceList EffectiveLimits(const PodSpec& spec);

// A pod's labels without those by which a StatefulSet or a Job tells its pods apart.
[[nodiscard]] Labels SharedLabelsOf(Labels labels);

// Whether the two pods would be scheduled alike, apart from the nodes that they name.
[[nodiscard]] bool AreAlike(const PodSpec& a, const PodSpec& b);

// Returns a hash of the first container's image without its registry, or 0 if the pod names no
// image. See PodClass::image.
[[nodiscard]] std::size_t ImageHashOf(const PodSpec& spec);

// A pod's quality-of-service class, which Kubernetes works out from its cpu and memory.
enum class QosClass : std::uint8_t { kBestEffort, kBurstable, kGuaranteed };
[[nodiscard]] QosClass QosClassOf(const PodSpec& spec);

}  // namespace placement
