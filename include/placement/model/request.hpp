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

struct ObjectRef {
  std::string api_version;
  std::string kind;
  std::string namespace_name;  // Empty for a cluster-scoped object.
  std::string name;

  bool operator==(const ObjectRef&) const = default;
};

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
  std::int32_t timeout_seconds = 0;  // How long members wait for each other; 0 for the plugin's.
};

// How a workload's controller replaces its pods when the template changes.
struct RollingUpdate {
  struct Amount {
    std::int32_t value = 25;
    bool is_percent = true;  // Of the replicas in one cluster.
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

// What Karmada itself counts of a workload, which is what the workload's binding says.
struct Figures {
  std::int32_t replicas = 0;
  std::optional<PodTemplate> pod;
  std::vector<Component> components;
};

// Something to place. With `previous` filled in, it also stands for a binding of the fleet.
struct Request {
  // What is placed. Without an api_version, clusters are not asked whether they serve its kind.
  ObjectRef workload;
  std::string uid;                   // The workload's. Karmada breaks ties by it.
  std::optional<ObjectRef> binding;  // The binding that this was read from, if any.
  Labels labels;                     // The workload's own, which policies select by.

  std::int32_t replicas = 0;
  // One replica. A binding's replicaRequirements are a template with a single container.
  std::optional<PodTemplate> pod;
  std::vector<Component> components;      // Placed together, as a whole set.
  std::optional<LabelSelector> selector;  // Of its pods. Absent for its template's labels.
  std::optional<PodGroup> pod_group;

  Placement placement;
  std::string policy;         // The name of the policy that gave `placement`, if any.
  bool lacks_policy = false;  // There are policies, and none selects this workload.
  std::int32_t priority = 0;  // Higher goes first in a run.

  std::vector<ClusterReplicas> previous;   // Where the replicas are now.
  std::vector<std::string> applied_on;     // Where status.aggregatedStatus shows it applied.
  bool fresh = false;                      // Decide anew: running replicas may move.
  std::string observed_affinity;           // The group of cluster_affinities in force.
  std::vector<std::string> evicting_from;  // Clusters that it is gracefully leaving.
  std::string affinity_group;              // Stay with the namespace's other members of this group.
  std::string anti_affinity_group;         // Stay away from them.

  // Rules of the input that the engine does not honour. The decision repeats them.
  std::vector<std::string> warnings;

  std::vector<MemberStatus> statuses;
  // The request as it was when the replicas of `previous` were placed. Only its pods and overrides
  // are read. If it is null, the workload's binding in the fleet stands in. In a cluster where the
  // pods differ, every replica needs room anew.
  std::shared_ptr<const Request> placed_as;
  bool suspended = false;  // Its scheduling is suspended, so it fails with kSuspended.
  bool finished = false;   // It is a Job that has ended. It stays where it is and takes no room.
  // It is a dependency without a placement of its own, such as the Secret of a Deployment. Karmada
  // sends it after the workloads that need it, so deciding leaves it as it is.
  bool follows = false;
  Labels annotations;  // The workload's own, for plugins.

  // `replicas` counts groups, each of which has all of `components`, as a LeaderWorkerSet's do. A
  // group is never split between clusters.
  bool groups = false;
  // The one entry of `components` goes to every node that admits it, as a DaemonSet's pod does. Its
  // count must be 0, since a full node keeps no cluster from having the workload.
  bool on_every_node = false;
  bool transient = false;  // It must fit but takes no room, as one run of a CronJob.
  // Why the object's pods could not be counted. If that is not empty, it fails with
  // kUnknownWorkload.
  std::string uncounted;
  std::shared_ptr<const Overrides> overrides;   // Null if every cluster gets the pods as written.
  std::optional<RollingUpdate> rolling_update;  // Absent if old pods never run beside new ones.
  std::optional<ExclusiveTopology> exclusive;   // With `groups`. The first component goes first.
  // Set for a kind that Karmada does not count as we do. The karmada profile places these instead.
  std::shared_ptr<const Figures> figures;
  // What the input does not say about the workload. The decision lists each for every cluster that
  // gains some of it.
  std::vector<Unchecked> missing_facts;

  // The claims, templates, classes and volumes that are propagated too. Its pods may use those that
  // a cluster lacks.
  std::shared_ptr<const ObjectSet> propagated;
  // Its policy has propagateDeps, so the PersistentVolumeClaims that its pods name follow it.
  bool propagates_dependencies = false;

  // It has no binding, and was read from the members that run it. Its pods run as they are, even
  // where they differ from `pod`.
  bool observed = false;
  // Unless this is empty, no other cluster is considered, whatever `placement` allows.
  std::vector<std::string> only_in;
  // The clusters that keep the replicas that they have and take no more, each with the reason.
  std::map<std::string, Limit> closed;
  std::int32_t max_replicas = 0;  // Of the HorizontalPodAutoscaler beside its manifest, if any.

  // False for what has no pods, such as a ConfigMap, which takes no room.
  [[nodiscard]] bool IsWorkload() const {
    return replicas > 0 || pod.has_value() || !components.empty();
  }
};

// What every profile demands of a request. Engine::Validate adds what its own profile demands.
// Fields are named as in a PlacementRequest.
Status Validate(const Request& request);
// Fields are named relative to the pod's `spec`.
Status Validate(const PodSpec& spec);

}  // namespace placement
