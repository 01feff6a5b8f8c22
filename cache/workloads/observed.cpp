// Each cluster's pods are sorted by workload, and each workload's shares in the clusters then
// become one request. The clusters may run different versions of it, so each keeps its own
// template.

#include "cache/workloads/observed.hpp"

#include <algorithm>
#include <map>

#include "cache/room/node_template.hpp"
#include "cache/workloads/member_pods.hpp"
#include "cache/workloads/templates.hpp"
#include "cache/workloads/workload_index.hpp"
#include "placement/model/device_claim.hpp"
#include "placement/model/storage.hpp"
#include "src/core/model/template_change.hpp"

namespace placement::detail {
namespace {

using ClusterPods = std::vector<std::pair<std::string, PodTemplate>>;

// What one cluster has of one workload. It has an object or a pod with a spec, or both.
struct MemberShare {
  const ClusterData* cluster = nullptr;
  const MemberWorkload* object = nullptr;
  std::vector<const Resident*> pods;

  // A Job's count is the most that run at once, and it may have fewer pods left to run.
  [[nodiscard]] std::int32_t replicas() const {
    const bool by_pods = object == nullptr || (object->workload.kind == "Job" && !pods.empty());
    return by_pods ? static_cast<std::int32_t>(pods.size()) : object->replicas;
  }

  // What the cluster would run for one more replica.
  [[nodiscard]] PodTemplate FurtherReplica() const {
    const Resident* largest = LargestOf(pods);
    if (object == nullptr) return FurtherReplicaOf(*largest, Objects(cluster->objects));
    PodTemplate pod = object->pod;
    if (largest != nullptr) AddAdmitted(ReplacementOf(*largest).spec, pod.spec);
    return pod;
  }

  // The template as it was applied, as far as it can be told apart from `manifest`.
  [[nodiscard]] PodTemplate Applied(const PodTemplate& manifest) const {
    return object != nullptr ? object->pod : AsWritten(FurtherReplica(), manifest);
  }
};

// In name order, the clusters that have a controller's pod or a workload's object.
std::vector<const ClusterData*> ClustersWithWorkloads(const FleetData& fleet) {
  std::vector<const ClusterData*> found;
  for (std::size_t block = 0; block < fleet.clusters.block_count(); ++block) {
    const ClusterBlock::Flags& flags = fleet.clusters.block(block).flags;
    (flags.has_nodes | flags.has_objects).ForEach([&](std::size_t row) {
      const ClusterData& cluster = fleet.clusters[SlotAt(block, row)];
      if (cluster.pods().has_controlled() || !cluster.pending.empty() ||
          cluster.objects.Knows(MemberWorkload::kKind.name))
        found.push_back(&cluster);
    });
  }
  std::ranges::sort(
      found, {}, [](const ClusterData* each) -> const std::string& { return each->name.text(); });
  return found;
}

// Calls visit(pod) for the pods that wait for a node and have not been seated on one.
void ForEachUnseated(const ClusterData& cluster, const auto& visit) {
  cluster.pending.ForEach([&](const std::string& /*key*/, const Cow<PendingPod>& pod) {
    const auto is_its = [&](const PendingSeat& seat) { return seat.pod.get() == pod.get(); };
    if (std::ranges::none_of(cluster.seats.OrDefault(), is_its)) visit(*pod->resident);
  });
}

// Whatever applies the workload to another cluster applies the claims that its pods name too.
void AddClaimsOf(const PodSpec& pod, const std::string& space, const Objects& objects,
                 std::map<std::string, StoredObject>& claims) {
  for (const PodVolume& each : pod.claims.volumes) {
    const auto* claim = objects.Find<PersistentVolumeClaim>(space, each.claim_name);
    if (claim == nullptr || each.claim_template) continue;
    PersistentVolumeClaim anew{claim->cluster, space, claim->name, "", claim->spec};
    anew.spec.volume_name.clear();
    claims.try_emplace("volume/" + claim->name, std::move(anew));
  }
  for (const PodDeviceClaim& each : pod.claims.devices) {
    if (const auto* found = objects.Find<ResourceClaimTemplate>(space, each.template_name))
      claims.try_emplace("device/" + found->name, *found);
  }
}

// The labels that all of the workload's pods have.
std::optional<LabelSelector> SelectorOf(std::span<const MemberShare> shares, Labels common) {
  for (const MemberShare& share : shares) {
    if (share.object != nullptr && share.object->selector) return share.object->selector;
    const PodClass* last = nullptr;
    for (const Resident* pod : share.pods) {
      if (std::exchange(last, pod->pod_class.get()) == pod->pod_class.get()) continue;
      std::erase_if(common, [&](const auto& label) {
        return std::ranges::none_of(last->labels.all(), [&](const LabelSet::Label& each) {
          return each.key.text() == label.first && each.value.text() == label.second;
        });
      });
    }
  }
  if (common.empty()) return std::nullopt;
  return LabelSelector{std::move(common)};
}

Request RequestOf(std::span<const MemberShare> shares) {
  const MemberShare& first = shares.front();
  Request request{.workload = first.object != nullptr
                                  ? first.object->workload
                                  : ControllerOf(*first.pods.front()->pod_class),
                  .observed = true};
  PodTemplate written;
  ClusterPods own_pods;
  std::map<std::string, StoredObject> claims;
  std::int64_t replicas = 0;
  for (const MemberShare& share : shares) {
    const std::string& cluster = share.cluster->name.text();
    request.previous.push_back({cluster, share.replicas()});
    replicas += share.replicas();
    PodTemplate pod = share.FurtherReplica();
    AddClaimsOf(pod.spec, request.workload.namespace_name, Objects(share.cluster->objects), claims);
    if (&share == &first) {
      written = std::move(pod);
    } else if (pod.labels != written.labels || !AreAlike(pod.spec, written.spec)) {
      own_pods.emplace_back(cluster, std::move(pod));
    }
  }
  request.replicas = static_cast<std::int32_t>(std::min<std::int64_t>(replicas, INT32_MAX));
  request.priority = written.spec.priority;
  request.selector = SelectorOf(shares, written.labels);
  request.pod = std::move(written);
  request.overrides = PodsByCluster(std::move(own_pods));
  std::vector<StoredObject> propagated;
  propagated.reserve(claims.size());
  for (auto& entry : claims) propagated.push_back(std::move(entry.second));
  if (!propagated.empty())
    request.propagated = std::make_shared<const ObjectSet>(std::move(propagated));
  return request;
}

// The cluster's pods of one pod set of a manifest.
MemberShare FindShare(const ClusterData& cluster, const ObjectRef& workload,
                      const Selector& selector) {
  MemberShare share{&cluster, Objects(cluster.objects)
                                  .Find<MemberWorkload>(workload.namespace_name,
                                                        MemberWorkload::NameOf(workload))};
  if (selector.empty()) return share;
  const auto is_own = [&](const PodClass& pod) {
    return !pod.terminating && pod.namespace_name.text() == workload.namespace_name &&
           pod.controller && pod.controller->spec && MayControl(workload, pod) &&
           selector.Matches(pod.labels);
  };
  const auto add = [&](const Resident& pod) {
    if (pod.is_pod && is_own(*pod.pod_class)) share.pods.push_back(&pod);
  };
  std::vector<Slot> nodes;
  cluster.pods().ForEachClass(selector, [&](const PodClass& pod, std::span<const Slot> on) {
    if (is_own(pod)) nodes.insert(nodes.end(), on.begin(), on.end());
  });
  std::ranges::sort(nodes);
  nodes.erase(std::unique(nodes.begin(), nodes.end()), nodes.end());
  for (const Slot node : nodes) {
    for (const Cow<Resident>& pod : cluster.row(node).residents) add(*pod);
  }
  ForEachUnseated(cluster, add);
  return share;
}

void ContinueReplicas(std::span<const ClusterData* const> clusters, const PodTemplate& pod,
                      const Interner& interner, Request& placed) {
  const Selector selector =
      placed.selector ? Selector(*placed.selector, interner) : Selector(pod.labels, interner);
  ClusterPods outdated;
  for (const ClusterData* cluster : clusters) {
    const MemberShare share = FindShare(*cluster, placed.workload, selector);
    if (share.object == nullptr && share.pods.empty()) continue;
    placed.previous.push_back({cluster->name.text(), share.replicas()});
    // What runs where an override applies is not the manifest, and its size alone tells a change.
    if (placed.overrides != nullptr) continue;
    PodTemplate applied = share.Applied(pod);
    if (TemplateChanged(applied, pod) || ImagesChanged(applied.spec, pod.spec))
      outdated.emplace_back(cluster->name.text(), std::move(applied));
  }
  if (!outdated.empty()) placed.overrides = PodsByCluster(std::move(outdated));
}

// A set or a group is replaced in all clusters if its pods differ in one.
void ContinueComponents(std::span<const ClusterData* const> clusters, const Request& manifest,
                        const Interner& interner, Request& placed) {
  for (const ClusterData* cluster : clusters) {
    std::vector<MemberShare> shares;
    std::int32_t groups = 0;
    for (const Component& part : manifest.components) {
      shares.push_back(FindShare(*cluster, placed.workload, Selector(part.pod.labels, interner)));
      if (part.replicas > 0) groups = std::max(groups, shares.back().replicas() / part.replicas);
    }
    if (std::ranges::all_of(shares, [](const MemberShare& each) { return each.pods.empty(); }))
      continue;
    placed.previous.push_back({cluster->name.text(), manifest.groups ? groups : 0});
    for (std::size_t i = 0; i < shares.size(); ++i) {
      const Component& wanted = manifest.components[i];
      if (!manifest.groups && shares[i].replicas() < wanted.replicas)
        placed.components[i].replicas = shares[i].replicas();
      if (shares[i].pods.empty()) continue;
      if (PodTemplate applied = shares[i].Applied(wanted.pod); TemplateChanged(applied, wanted.pod))
        placed.components[i].pod = std::move(applied);
    }
  }
}

}  // namespace

std::vector<Request> ObserveAll(const FleetData& fleet) {
  const std::vector<const ClusterData*> clusters = ClustersWithWorkloads(fleet);
  if (clusters.empty()) return {};
  std::map<std::string, std::vector<MemberShare>> shares;  // By WorkloadKey.
  const auto share_of = [&](const ObjectRef& workload, const ClusterData* cluster) -> MemberShare& {
    std::vector<MemberShare>& own = shares[WorkloadKey(workload)];
    return !own.empty() && own.back().cluster == cluster ? own.back()
                                                         : own.emplace_back(MemberShare{cluster});
  };
  const std::vector<Cow<Request>> bindings = fleet.bindings.All();
  std::vector<const Request*> bound;
  bound.reserve(bindings.size());
  for (const Cow<Request>& each : bindings) bound.push_back(each.get());
  const WorkloadIndex of_bindings(bound, *fleet.symbols);

  for (const ClusterData* cluster : clusters) {
    std::vector<Request> objects;
    cluster->objects.ForEach(MemberWorkload::kKind, [&](const StoredObject& stored) {
      const auto* object = stored.As<MemberWorkload>();
      if (object == nullptr || fleet.bindings.Find(object->workload)) return;
      share_of(object->workload, cluster).object = object;
      objects.push_back({.workload = object->workload,
                         .pod = PodTemplate{object->pod.labels},
                         .selector = object->selector,
                         .previous = {{cluster->name.text()}},
                         .observed = true});
    });
    std::vector<const Request*> listed;
    listed.reserve(objects.size());
    for (const Request& each : objects) listed.push_back(&each);
    const WorkloadIndex of_objects(listed, *fleet.symbols);
    const auto add = [&](const Resident& pod) {
      const PodClass& own = *pod.pod_class;
      if (!pod.is_pod || own.terminating || IsPerNode(pod) ||
          (!own.controller && objects.empty()) || of_bindings.Find(*cluster, pod) != nullptr)
        return;
      if (const Request* object = of_objects.Find(*cluster, pod)) {
        share_of(object->workload, cluster).pods.push_back(&pod);
      } else if (own.controller && !fleet.bindings.Find(ControllerOf(own))) {
        share_of(ControllerOf(own), cluster).pods.push_back(&pod);
      }
    };
    cluster->ForEachResident([&](Slot /*node*/, const Cow<Resident>& pod) { add(*pod); });
    ForEachUnseated(*cluster, add);
  }
  std::vector<Request> requests;
  requests.reserve(shares.size());
  for (const auto& entry : shares) requests.push_back(RequestOf(entry.second));
  return requests;
}

bool ContinueFromMembers(const FleetData& fleet, Request& manifest) {
  if (manifest.on_every_node || manifest.transient || manifest.workload.kind == "Pod") return false;
  const std::vector<const ClusterData*> clusters = ClustersWithWorkloads(fleet);
  if (clusters.empty()) return false;
  Request placed = manifest;
  if (manifest.pod) {
    ContinueReplicas(clusters, *manifest.pod, *fleet.symbols, placed);
  } else {
    ContinueComponents(clusters, manifest, *fleet.symbols, placed);
  }
  if (placed.previous.empty()) return false;
  manifest.previous = placed.previous;
  if (manifest.overrides != nullptr) return true;
  manifest.placed_as = std::make_shared<const Request>(std::move(placed));
  manifest.observed = manifest.policy.empty();
  return true;
}

}  // namespace placement::detail
