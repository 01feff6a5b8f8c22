#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "placement/model/placement.hpp"
#include "placement/model/pod.hpp"
#include "placement/plugin/limit.hpp"
#include "placement/status.hpp"

namespace placement {

class Overrides;

// Names a Kubernetes object.
struct ObjectRef {
  std::string api_version;
  std::string kind;
  std::string namespace_name;  // Empty for a cluster-scoped object.
  std::string name;

  bool operator==(const ObjectRef&) const = default;
};

// A number of replicas in the cluster called `name`.
struct ClusterReplicas {
  std::string name;
  std::int32_t replicas = 0;

  bool operator==(const ClusterReplicas&) const = default;
};

// What a binding's status.aggregatedStatus reports of the workload in one cluster.
struct MemberStatus {
  std::string cluster;
  std::optional<std::int32_t> replicas;  // The pods that exist there, if that is reported.
  std::optional<std::int32_t> ready;     // Those of them that are ready.
  bool finished = false;                 // Its Job has completed or failed there.

  bool operator==(const MemberStatus&) const = default;
};

// One of the pod shapes of a workload that has several.
struct Component {
  std::string name;
  std::int32_t replicas = 0;
  PodTemplate pod;
};

// Requests of one namespace that name the same group are placed together: unless at least
// `min_member` of their replicas fit, none is placed. Running pods with the group's label count.
struct PodGroup {
  static constexpr std::string_view kLabel = "scheduling.x-k8s.io/pod-group";

  std::string name;
  std::int32_t min_member = 1;
  // How long the members wait for each other. With 0, CoschedulingArgs gives the time.
  std::int32_t timeout_seconds = 0;
};

// How a workload's controller replaces its pods when the template changes.
struct RollingUpdate {
  struct Amount {
    std::int32_t value = 25;
    bool is_percent = true;  // `value` is a percentage of the replicas in one cluster.
  };

  Amount max_surge;         // A percentage is rounded up.
  Amount max_unavailable;   // A percentage is rounded down.
  bool by_ordinal = false;  // The pod with the highest ordinal goes first, as in a StatefulSet.
};

// Each group of pods needs one value of a node label to itself, such as a rack.
struct ExclusiveTopology {
  std::string node_label;
  std::string pod_label;  // A running pod with this label takes up its node's value.
};

// A workload's replicas and pods as Karmada counts them, which is what the workload's binding says.
struct Figures {
  std::int32_t replicas = 0;
  std::optional<PodTemplate> pod;
  std::vector<Component> components;
};

// One workload to place, with the rules that apply to it. With `previous` filled in, a Request also
// stands for a binding of the fleet.
struct Request {
  // What is placed. Without an api_version, clusters are not asked whether they serve its kind.
  ObjectRef workload;
  std::string uid;                   // The workload's uid, by which Karmada breaks ties.
  std::optional<ObjectRef> binding;  // The binding that this was read from, if any.
  Labels labels;                     // The workload's own, which policies select by.

  std::int32_t replicas = 0;
  // The pod of one replica. A binding's replicaRequirements become a template with a single
  // container.
  std::optional<PodTemplate> pod;
  std::vector<Component> components;  // Placed together, as a whole set.
  // Selects the workload's pods. If it is absent, the labels of the pod template do.
  std::optional<LabelSelector> selector;
  std::optional<PodGroup> pod_group;

  Placement placement;
  std::string policy;         // The name of the policy that gave `placement`, if any.
  bool lacks_policy = false;  // There are policies, and none selects this workload.
  std::int32_t priority = 0;  // Among the requests of one call, the highest is placed first.

  std::vector<ClusterReplicas> previous;  // Where the replicas are now.
  // The clusters where the binding's status.aggregatedStatus shows the workload as applied.
  std::vector<std::string> applied_on;
  bool fresh = false;                      // Decide anew: running replicas may move.
  std::string observed_affinity;           // The group of cluster_affinities in force.
  std::vector<std::string> evicting_from;  // Clusters that it is gracefully leaving.
  // The workload goes only to clusters that run the other workloads of its namespace with this
  // affinity group.
  std::string affinity_group;
  // The workload avoids the clusters that run the other workloads of its namespace with this
  // anti-affinity group.
  std::string anti_affinity_group;

  // Rules of the input that the engine does not honour. The decision repeats them.
  std::vector<std::string> warnings;

  std::vector<MemberStatus> statuses;
  // The request as it was when the replicas of `previous` were placed. Only its pods and overrides
  // are read. If it is null, the workload's binding in the fleet is used instead. In a cluster
  // where the old pods differ from the new ones, every replica must find room again.
  std::shared_ptr<const Request> placed_as;
  bool suspended = false;  // Its scheduling is suspended, so it fails with kSuspended.
  bool finished = false;   // It is a Job that has ended. It stays where it is and takes no room.
  // The object is a dependency without a placement of its own, such as the Secret of a Deployment.
  // Karmada sends it wherever the workloads that need it go, so deciding leaves it as it is.
  bool follows = false;
  Labels annotations;  // The workload's own, for plugins.

  // `replicas` counts groups, each of which has all of `components`, as a LeaderWorkerSet's do. A
  // group is never split between clusters.
  bool groups = false;
  // The one entry of `components` goes to every node that admits it, as a DaemonSet's pod does. Its
  // count must be 0, since a full node keeps no cluster from having the workload.
  bool on_every_node = false;
  // The workload must fit, but takes no room. One run of a CronJob is an example.
  bool transient = false;
  // Why the object's pods could not be counted. If that is not empty, it fails with
  // kUnknownWorkload.
  std::string uncounted;
  std::shared_ptr<const Overrides> overrides;   // Null if every cluster gets the pods as written.
  std::optional<RollingUpdate> rolling_update;  // Absent if old pods never run beside new ones.
  // With `groups`: each group needs a topology domain to itself. The pods of its first component
  // are placed first.
  std::optional<ExclusiveTopology> exclusive;
  // Set for a kind whose pods Karmada counts differently from this engine. The karmada profile
  // places these figures in place of `replicas`, `pod` and `components`.
  std::shared_ptr<const Figures> figures;
  // What the input does not say about the workload. Decision::unchecked repeats each entry for
  // every cluster to which the decision adds replicas.
  std::vector<Unchecked> missing_facts;

  // The claims, claim templates, classes and volumes that are sent to the clusters together with
  // the workload. Its pods may use these where a cluster lacks them.
  std::shared_ptr<const ObjectSet> propagated;
  // Its policy has propagateDeps, so the PersistentVolumeClaims that its pods name follow it.
  bool propagates_dependencies = false;

  // The workload has no binding, and was read from the member clusters that run it. Its running
  // pods count as up to date, even where they differ from `pod`.
  bool observed = false;
  // Unless this is empty, no other cluster is considered, whatever `placement` allows.
  std::vector<std::string> only_in;
  // The clusters that keep the replicas that they have and take no more, each with the reason.
  std::map<std::string, Limit> closed;
  // The maxReplicas of a HorizontalPodAutoscaler that came with the workload's manifest, or 0.
  std::int32_t max_replicas = 0;

  // False for what has no pods, such as a ConfigMap, which takes no room.
  [[nodiscard]] bool IsWorkload() const {
    return replicas > 0 || pod.has_value() || !components.empty();
  }
};

// Checks what every profile demands of a request. Engine::Validate adds what its own profile
// demands. Errors name fields as a PlacementRequest spells them.
Status Validate(const Request& request);
// Checks a pod's spec. Errors name fields relative to the pod's `spec`.
Status Validate(const PodSpec& spec);

}  // namespace placement
