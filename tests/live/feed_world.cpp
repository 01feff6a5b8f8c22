#include "tests/live/feed_world.hpp"

#include <fmt/format.h>

#include <stdexcept>
#include <tuple>

#include "placement/testing/builders.hpp"

namespace placement::testing {
namespace {

ApiServer& SharedMember() {
  static ApiServer server;
  return server;
}

// Each of these fields holds a secret that no export may have.
constexpr const char* kCanaryMetadata =
    R"(annotations: {kubectl.kubernetes.io/last-applied-configuration: canary, note: canary})";
constexpr const char* kCanarySpec = R"(
      containers: [{name: main, image: web, command: [canary], args: [canary],
                    env: [{name: KEY, value: canary}], envFrom: [{secretRef: {name: canary}}],
                    resources: {requests: {cpu: "1"}}}],
      imagePullSecrets: [{name: canary}],
      volumes: [{name: keys, secret: {secretName: canary}},
                {name: data, csi: {driver: disk, volumeAttributes: {password: canary}}}])";

}  // namespace

FeedWorld::FeedWorld() : member(SharedMember()) {
  for (const char* leftovers : {kClusters, kBindings}) control.Delete(leftovers);
  AddCluster("m1");
  AddNode("n1");
  AddNode("n2");
  AddPod("old", "n1", "old");
}

FeedWorld::~FeedWorld() {
  for (const auto& [server, path] : added_) {
    std::ignore = server->client()->Send(
        {.method = "DELETE", .path = path, .query = {{"gracePeriodSeconds", "0"}}});
  }
}

std::string FeedWorld::Add(ApiServer& server, const std::string& collection,
                           const std::string& yaml) {
  const std::string name = FieldOf(server.Create(collection, yaml), "metadata.name");
  return added_.emplace_back(&server, collection + "/" + kube::PathSegment(name)).second;
}

std::string FeedWorld::AddBareCluster(const std::string& name) {
  return Add(control, kClusters,
             fmt::format(R"(
apiVersion: cluster.karmada.io/v1alpha1
kind: Cluster
metadata: {{name: {}, {}}}
spec: {{secretRef: {{name: canary}}}})",
                         name, kCanaryMetadata));
}

void FeedWorld::AddCluster(const std::string& name) {
  control.Patch(AddBareCluster(name) + "/status",
                R"({"status": {"conditions": [{"type": "Ready", "status": "True"}],
                    "resourceSummary": {"allocatable": {"cpu": "20", "pods": "99"}}}})");
}

void FeedWorld::AddNode(const std::string& name, const std::string& annotations) {
  Add(member, "/api/v1/nodes",
      fmt::format(R"(
metadata: {{name: {0}, labels: {{kubernetes.io/hostname: {0}}}, annotations: {1}}}
spec: {{providerID: canary}}
status: {{allocatable: {{cpu: "4", memory: 16Gi, pods: "110"}}}})",
                  name, annotations));
}

void FeedWorld::AddPod(const std::string& name, const std::string& node, const std::string& app) {
  Add(member, kPods,
      fmt::format(R"(
metadata: {{name: {}, labels: {{app: {}}}, {}}}
spec: {{nodeName: "{}", {}}})",
                  name, app, kCanaryMetadata, node, kCanarySpec));
}

void FeedWorld::AddDeployment(const std::string& name) {
  Add(control, kDeployments,
      fmt::format(R"(
metadata: {{name: {0}, labels: {{team: shop}}, {1}}}
spec:
  replicas: 50
  selector: {{matchLabels: {{app: {0}}}}}
  template:
    metadata: {{labels: {{app: {0}}}, annotations: {{note: canary}}}}
    spec: {{{2},
      affinity: {{podAntiAffinity: {{requiredDuringSchedulingIgnoredDuringExecution: [
        {{topologyKey: kubernetes.io/hostname, labelSelector: {{matchLabels: {{app: {0}}}}}}}]}}}}}})",
                  name, kCanaryMetadata, kCanarySpec));
}

void FeedWorld::AddBinding(const std::string& name, int replicas, const std::string& more_spec) {
  Add(control, kBindings,
      fmt::format(R"(
apiVersion: work.karmada.io/v1alpha2
kind: ResourceBinding
metadata: {{name: {0}, {1}}}
spec:
  resource: {{apiVersion: apps/v1, kind: Deployment, namespace: default, name: {0}}}
  replicas: {2}
  replicaRequirements: {{resourceRequest: {{cpu: "1"}}}}
  placement: {{replicaScheduling: {{replicaDivisionPreference: Aggregated}}}}
  {3})",
                  name, kCanaryMetadata, replicas, more_spec));
}

std::string FeedWorld::AddGroup(ApiServer& server, const std::string& kind, const std::string& name,
                                const std::string& cluster, const std::string& cpus) {
  const char* resource = kind == "MachinePool" ? "/machinepools" : "/machinedeployments";
  return Add(server, std::string(kMachines) + resource,
             fmt::format(R"(
apiVersion: cluster.x-k8s.io/v1beta1
kind: {}
metadata:
  name: {}
  annotations:
    note: canary
    cluster.x-k8s.io/cluster-api-autoscaler-node-group-max-size: "2"
    capacity.cluster-autoscaler.kubernetes.io/cpu: "{}"
    capacity.cluster-autoscaler.kubernetes.io/memory: 16Gi
spec: {{clusterName: {}, replicas: 0, template: {{spec: {{bootstrap: {{dataSecretName: canary}}}}}}}})",
                         kind, name, cpus, cluster));
}

Follower::Follower(const FeedWorld& world)
    : Follower({.control_plane = world.control.client(),
                .members = {{"m1", world.member.client()}},
                .stale_after = std::chrono::milliseconds(200)}) {}

Follower::Follower(kube::LiveFleetOptions options) {
  options.on_warning = [this](std::string_view message) {
    const std::scoped_lock lock(mutex_);
    warnings_.append(message).push_back('\n');
  };
  options.on_binding = [this](const kube::BindingUpdate& update) {
    Told told{.error = update.error.ToString(), .deleted = update.json.empty()};
    if (update.request != nullptr) told.request = *update.request;
    const std::scoped_lock lock(mutex_);
    told_.emplace(update.binding.name, std::move(told));
  };
  fleet_ = *kube::LiveFleet::Start(scheduler_->cache(), std::move(options));
  if (const Status status = fleet_->AwaitSync(std::chrono::seconds(1)); !status.ok())
    throw std::runtime_error(status.ToString());
}

std::size_t Follower::Nodes(const std::string& cluster) const {
  const Snapshot snapshot = scheduler_->cache().GetSnapshot();
  const std::optional<ClusterInfo> found = snapshot.FindCluster(cluster);
  return found ? found->node_count() : 0;
}

int Follower::Room() const {
  const Snapshot snapshot = scheduler_->cache().GetSnapshot();
  int room = 0;
  while (scheduler_->engine().Decide(snapshot, TestRequest(room + 1).Named("probe")).scheduled())
    ++room;
  return room;
}

std::string Follower::Doubt() const {
  const Snapshot snapshot = scheduler_->cache().GetSnapshot();
  const std::optional<ClusterInfo> found = snapshot.FindCluster("m1");
  return found ? found->object().warning : "no such cluster";
}

std::string Follower::Warnings() const {
  const std::scoped_lock lock(mutex_);
  return warnings_;
}

std::vector<Follower::Told> Follower::ToldOf(const std::string& binding) const {
  const std::scoped_lock lock(mutex_);
  std::vector<Told> told;
  for (auto [it, end] = told_.equal_range(binding); it != end; ++it) told.push_back(it->second);
  return told;
}

}  // namespace placement::testing
