#include "placement/testing/builders.hpp"

#include <stdexcept>

namespace placement::testing {

Quantity ParseQuantity(std::string_view text) {
  const Result<Quantity> quantity = Quantity::Parse(text);
  if (!quantity.ok()) throw std::invalid_argument(quantity.status().ToString());
  return *quantity;
}

ResourceList Resources(const Amounts& amounts) {
  ResourceList resources;
  for (const auto& [name, text] : amounts) resources[name] = ParseQuantity(text);
  return resources;
}

TestCluster::TestCluster(std::string name) {
  object_.name = std::move(name);
  object_.apis.push_back({"apps/v1", "Deployment"});
}

TestCluster& TestCluster::Label(const std::string& key, std::string value) {
  object_.labels[key] = std::move(value);
  return *this;
}

TestCluster& TestCluster::Provider(std::string provider) {
  object_.provider = std::move(provider);
  return *this;
}

TestCluster& TestCluster::Region(std::string region) {
  object_.region = std::move(region);
  return *this;
}

TestCluster& TestCluster::Zones(std::vector<std::string> zones) {
  object_.zones = std::move(zones);
  return *this;
}

TestCluster& TestCluster::Tainted(Taint taint) {
  object_.taints.push_back(std::move(taint));
  return *this;
}

TestCluster& TestCluster::NotReady() {
  object_.ready = false;
  return *this;
}

TestCluster& TestCluster::Allocatable(const Amounts& amounts) {
  Summary().allocatable = Resources(amounts);
  return *this;
}

TestCluster& TestCluster::Allocated(const Amounts& amounts) {
  Summary().allocated = Resources(amounts);
  return *this;
}

TestCluster& TestCluster::Allocating(const Amounts& amounts) {
  Summary().allocating = Resources(amounts);
  return *this;
}

TestCluster& TestCluster::Grade(std::int64_t count, const Amounts& least) {
  Summary().grades.push_back({Resources(least), count});
  return *this;
}

TestCluster& TestCluster::Room(std::int64_t replicas) {
  return Allocatable({{"cpu", std::to_string(replicas)}, {"memory", "1Ei"}, {"pods", "2G"}});
}

ResourceSummary& TestCluster::Summary() {
  return object_.summary ? *object_.summary : object_.summary.emplace();
}

TestNode::TestNode(std::string cluster, std::string name) {
  object_.cluster = std::move(cluster);
  object_.name = std::move(name);
  Label("kubernetes.io/hostname", object_.name);
  Allocatable({{"cpu", "4"}, {"memory", "16Gi"}, {"pods", "110"}});
}

TestNode& TestNode::Label(const std::string& key, std::string value) {
  object_.labels[key] = std::move(value);
  return *this;
}

TestNode& TestNode::Tainted(Taint taint) {
  object_.taints.push_back(std::move(taint));
  return *this;
}

TestNode& TestNode::Cordoned() {
  object_.unschedulable = true;
  return *this;
}

TestNode& TestNode::Allocatable(const Amounts& amounts) {
  for (const auto& [name, text] : amounts) object_.allocatable[name] = ParseQuantity(text);
  return *this;
}

TestPod::TestPod(std::string cluster, std::string name) {
  object_.cluster = std::move(cluster);
  object_.name = std::move(name);
  object_.spec.containers.push_back({.image = "app:1"});
}

TestPod& TestPod::On(std::string node) {
  object_.spec.node_name = std::move(node);
  return *this;
}

TestPod& TestPod::InNamespace(std::string name) {
  object_.namespace_name = std::move(name);
  return *this;
}

TestPod& TestPod::Label(const std::string& key, std::string value) {
  object_.labels[key] = std::move(value);
  return *this;
}

TestPod& TestPod::Requests(const Amounts& amounts) {
  object_.spec.containers.front().requests = Resources(amounts);
  return *this;
}

TestPod& TestPod::Priority(std::int32_t priority) {
  object_.spec.priority = priority;
  return *this;
}

TestPod& TestPod::Terminating() {
  object_.terminating = true;
  return *this;
}

TestPod& TestPod::Finished() {
  object_.finished = true;
  return *this;
}

TestRequest::TestRequest(std::int32_t replicas) {
  object_.workload = {"apps/v1", "Deployment", "default", "web"};
  object_.replicas = replicas;
  Requests({{"cpu", "1"}});
}

TestRequest& TestRequest::Named(std::string name) {
  object_.workload.name = std::move(name);
  return *this;
}

TestRequest& TestRequest::InNamespace(std::string name) {
  object_.workload.namespace_name = std::move(name);
  return *this;
}

TestRequest& TestRequest::Uid(std::string uid) {
  object_.uid = std::move(uid);
  return *this;
}

TestRequest& TestRequest::Priority(std::int32_t priority) {
  object_.priority = priority;
  if (object_.components.empty()) Template().spec.priority = priority;
  for (Component& each : object_.components) each.pod.spec.priority = priority;
  return *this;
}

TestRequest& TestRequest::InPodGroup(PodGroup group) {
  PodLabel(std::string(PodGroup::kLabel), group.name);
  object_.pod_group = std::move(group);
  return *this;
}

TestRequest& TestRequest::Requests(const Amounts& amounts) {
  Template().spec.containers.front().requests = Resources(amounts);
  return *this;
}

TestRequest& TestRequest::PodLabel(const std::string& key, std::string value) {
  Template().labels[key] = std::move(value);
  return *this;
}

TestRequest& TestRequest::NodeSelector(const std::string& key, std::string value) {
  Template().spec.node_selector[key] = std::move(value);
  return *this;
}

TestRequest& TestRequest::Tolerates(Toleration toleration) {
  Template().spec.tolerations.push_back(std::move(toleration));
  return *this;
}

TestRequest& TestRequest::OnePerNode(const std::string& app) {
  Template().spec.pod_anti_affinity.required.push_back(
      {.topology_key = "kubernetes.io/hostname",
       .selector = LabelSelector{.match_labels = {{"app", app}}}});
  return PodLabel("app", app);
}

TestRequest& TestRequest::AddComponent(std::string name, std::int32_t replicas,
                                       const Amounts& amounts) {
  object_.pod.reset();
  Component& component = object_.components.emplace_back();
  component.name = std::move(name);
  component.replicas = replicas;
  component.pod.spec.containers.push_back({.image = "app:1", .requests = Resources(amounts)});
  return *this;
}

TestRequest& TestRequest::Divide(Division division) {
  object_.placement.division = division;
  return *this;
}

TestRequest& TestRequest::Weight(std::string cluster, std::int64_t weight) {
  object_.placement.division = Division::kStaticWeight;
  object_.placement.static_weights.push_back({Names({std::move(cluster)}), weight});
  return *this;
}

TestRequest& TestRequest::Affinity(ClusterAffinity affinity) {
  object_.placement.cluster_affinity = std::move(affinity);
  return *this;
}

TestRequest& TestRequest::Group(AffinityGroup group) {
  object_.placement.cluster_affinities.push_back(std::move(group));
  return *this;
}

TestRequest& TestRequest::ToleratesCluster(Toleration toleration) {
  object_.placement.cluster_tolerations.push_back(std::move(toleration));
  return *this;
}

TestRequest& TestRequest::Spread(SpreadField field, std::int32_t min_groups,
                                 std::int32_t max_groups) {
  object_.placement.spread_constraints.push_back(
      {.field = field, .min_groups = min_groups, .max_groups = max_groups});
  return *this;
}

TestRequest& TestRequest::Previous(std::vector<ClusterReplicas> previous) {
  object_.previous = std::move(previous);
  return *this;
}

TestRequest& TestRequest::Fresh() {
  object_.fresh = true;
  return *this;
}

PodTemplate& TestRequest::Template() {
  if (object_.pod) return *object_.pod;
  PodTemplate& pod = object_.pod.emplace();
  pod.spec.containers.push_back({.image = "app:1"});
  return pod;
}

ClusterAffinity Names(std::initializer_list<std::string> names) { return {.cluster_names = names}; }

Deletion DeleteCluster(std::string name) {
  return {.kind = Deletion::Kind::kCluster, .cluster = std::move(name)};
}

Deletion DeleteNode(std::string cluster, std::string name) {
  return {.kind = Deletion::Kind::kNode, .cluster = std::move(cluster), .name = std::move(name)};
}

Deletion DeletePod(std::string cluster, std::string name) {
  return {.kind = Deletion::Kind::kPod,
          .cluster = std::move(cluster),
          .namespace_name = "default",
          .name = std::move(name)};
}

}  // namespace placement::testing
