#pragma once

#include <cstdint>
#include <initializer_list>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "placement/cache.hpp"
#include "placement/model/fleet.hpp"
#include "placement/model/request.hpp"

// Fluent builders. Each converts to the object that it builds, and so to a Change:
//
//   const Fixture fleet(KarmadaProfile(), {TestCluster("a").Room(4), TestCluster("b").Room(6)});
//   CHECK(Shares(fleet.Decide(TestRequest(5))) == "a:2 b:3");
namespace placement::testing {

// Quantities as Kubernetes writes them: {{"cpu", "500m"}, {"memory", "1Gi"}}.
using Amounts = std::vector<std::pair<std::string, std::string>>;

// Both throw std::invalid_argument on text that is not a quantity.
Quantity ParseQuantity(std::string_view text);
ResourceList Resources(const Amounts& amounts);

// The base of the builders below. `Self` is the builder, and `Object` is what it builds.
template <typename Self, typename Object>
class Builder {
 public:
  // Sets what has no method of its own: .With([](Node& node) { node.images = ...; }).
  template <typename Edit>
  Self& With(const Edit& edit) {
    edit(object_);
    return self();
  }

  [[nodiscard]] const Object& Build() const { return object_; }
  operator Object() const { return object_; }  // NOLINT(google-explicit-constructor)

 protected:
  Self& self() { return static_cast<Self&>(*this); }

  Object object_;
};

// Builds a cluster that is ready and serves apps/v1 Deployment. It has no summary until it is given
// amounts.
class TestCluster : public Builder<TestCluster, Cluster> {
 public:
  explicit TestCluster(std::string name);

  TestCluster& Label(const std::string& key, std::string value);
  TestCluster& Provider(std::string provider);
  TestCluster& Region(std::string region);
  TestCluster& Zones(std::vector<std::string> zones);
  TestCluster& Tainted(Taint taint);
  TestCluster& NotReady();

  TestCluster& Allocatable(const Amounts& amounts);
  TestCluster& Allocated(const Amounts& amounts);
  TestCluster& Allocating(const Amounts& amounts);
  TestCluster& Grade(std::int64_t count, const Amounts& least);
  // Gives the cluster a summary with enough cpu for exactly `replicas` replicas of a plain
  // TestRequest.
  TestCluster& Room(std::int64_t replicas);

 private:
  ResourceSummary& Summary();
};

// Builds a node with 4 cpus, 16Gi of memory, 110 pod slots and its hostname label.
class TestNode : public Builder<TestNode, Node> {
 public:
  TestNode(std::string cluster, std::string name);

  TestNode& Label(const std::string& key, std::string value);
  TestNode& Tainted(Taint taint);
  TestNode& Cordoned();
  // Replaces the amounts named, and keeps the others.
  TestNode& Allocatable(const Amounts& amounts);
};

// Builds a running pod with one container, which requests nothing.
class TestPod : public Builder<TestPod, Pod> {
 public:
  TestPod(std::string cluster, std::string name);

  TestPod& On(std::string node);
  TestPod& InNamespace(std::string name);
  TestPod& Label(const std::string& key, std::string value);
  TestPod& Requests(const Amounts& amounts);
  TestPod& Priority(std::int32_t priority);
  TestPod& Terminating();
  TestPod& Finished();
};

// Builds a request for the Deployment default/web, divided by dynamic weight. Its pod has one
// container, which requests 1 cpu.
class TestRequest : public Builder<TestRequest, Request> {
 public:
  explicit TestRequest(std::int32_t replicas);

  TestRequest& Named(std::string name);
  TestRequest& InNamespace(std::string name);
  TestRequest& Uid(std::string uid);
  // Sets the priority of the request and of its pods.
  TestRequest& Priority(std::int32_t priority);
  // Also gives its pods the group's label.
  TestRequest& InPodGroup(PodGroup group);

  // Sets the resource requests of one replica.
  TestRequest& Requests(const Amounts& amounts);
  TestRequest& PodLabel(const std::string& key, std::string value);
  TestRequest& NodeSelector(const std::string& key, std::string value);
  TestRequest& Tolerates(Toleration toleration);
  // Labels its pods app=`app`, and allows one pod with that label on a node.
  TestRequest& OnePerNode(const std::string& app);
  // The first component replaces the request's own pod.
  TestRequest& AddComponent(std::string name, std::int32_t replicas, const Amounts& amounts);

  TestRequest& Divide(Division division);
  // Also divides by static weight.
  TestRequest& Weight(std::string cluster, std::int64_t weight);
  TestRequest& Affinity(ClusterAffinity affinity);
  TestRequest& Group(AffinityGroup group);
  TestRequest& ToleratesCluster(Toleration toleration);
  TestRequest& Spread(SpreadField field, std::int32_t min_groups, std::int32_t max_groups);

  TestRequest& Previous(std::vector<ClusterReplicas> previous);
  TestRequest& Fresh();

 private:
  PodTemplate& Template();
};

// Matches the clusters of these names.
ClusterAffinity Names(std::initializer_list<std::string> names);

Deletion DeleteCluster(std::string name);
Deletion DeleteNode(std::string cluster, std::string name);
Deletion DeletePod(std::string cluster, std::string name);  // Of the namespace "default".

}  // namespace placement::testing
