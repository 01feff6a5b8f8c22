#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "placement/kube/live_fleet.hpp"
#include "placement/scheduler.hpp"
#include "tests/live/harness.hpp"

namespace placement::testing {

// A control plane with the Cluster m1, whose summary has 20 free cpus, and that member, with the
// nodes n1 and n2 of 4 cpus each and a pod of 1 cpu on n1. It leaves both servers as it found them.
// Objects are in the namespace "default", and are given as YAML.
class FeedWorld {
 public:
  static constexpr const char* kClusters = "/apis/cluster.karmada.io/v1alpha1/clusters";
  static constexpr const char* kBindings =
      "/apis/work.karmada.io/v1alpha2/namespaces/default/resourcebindings";
  static constexpr const char* kDeployments = "/apis/apps/v1/namespaces/default/deployments";
  static constexpr const char* kPods = "/api/v1/namespaces/default/pods";
  static constexpr const char* kMachines = "/apis/cluster.x-k8s.io/v1beta1/namespaces/default";

  FeedWorld();
  FeedWorld(const FeedWorld&) = delete;
  FeedWorld& operator=(const FeedWorld&) = delete;
  ~FeedWorld();

  // Creates an object that is deleted at the end. Returns its path.
  std::string Add(ApiServer& server, const std::string& collection, const std::string& yaml);
  std::string AddBareCluster(const std::string& name);  // Without a status. Returns its path.
  void AddCluster(const std::string& name);
  void AddNode(const std::string& name, const std::string& annotations = "{}");
  // It asks for 1 cpu. Without a node, it is pending.
  void AddPod(const std::string& name, const std::string& node, const std::string& app);
  // Its pods ask for 1 cpu, and no two share a node.
  void AddDeployment(const std::string& name);
  void AddBinding(const std::string& name, int replicas, const std::string& more_spec = "");
  // Of up to 2 machines of `cpus` each.
  std::string AddGroup(ApiServer& server, const std::string& kind, const std::string& name,
                       const std::string& cluster, const std::string& cpus);

  ApiServer& control = Shared();
  ApiServer& member;

 private:
  std::vector<std::pair<ApiServer*, std::string>> added_;
};

// A Scheduler whose cache is kept by a LiveFleet, with what that has told written down.
class Follower {
 public:
  struct Told {
    std::optional<Request> request;
    std::string error;
    bool deleted = false;
  };

  // Returns once it is in sync.
  explicit Follower(kube::LiveFleetOptions options);
  explicit Follower(const FeedWorld& world);

  Scheduler* operator->() const { return scheduler_.get(); }
  [[nodiscard]] kube::LiveFleet& fleet() const { return *fleet_; }

  [[nodiscard]] std::size_t Nodes(const std::string& cluster = "m1") const;
  // The most replicas of 1 cpu that another workload could place.
  [[nodiscard]] int Room() const;
  [[nodiscard]] std::string Doubt() const;  // Of m1.
  [[nodiscard]] std::string Warnings() const;
  [[nodiscard]] std::vector<Told> ToldOf(const std::string& binding) const;

 private:
  mutable std::mutex mutex_;
  std::string warnings_;
  std::multimap<std::string, Told> told_;
  std::unique_ptr<Scheduler> scheduler_ =
      *Scheduler::Create({.reserved_for = std::chrono::hours(1)});
  std::unique_ptr<kube::LiveFleet> fleet_;
};

}  // namespace placement::testing
