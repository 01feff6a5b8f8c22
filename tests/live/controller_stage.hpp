#pragma once

#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "tests/live/harness.hpp"

// Needs a `stage` and a `controller` in scope. The controller's log is shown if it fails.
#define CHECK_STANDING(binding, wanted)                                \
  do {                                                                 \
    const std::string standing = stage.AwaitStanding(binding, wanted); \
    INFO(controller.process().output());                               \
    REQUIRE(standing == (wanted));                                     \
  } while (false)

namespace placement::testing {

inline bool Mentions(const std::string& text, std::string_view part) {
  return text.find(part) != std::string::npos;
}

// Applies a file of `samples`. The server refuses any field that it does not know. What is meant
// for another server is only tried, but for roles, which grant nothing by themselves.
void ApplySample(const ApiServer& server, const std::string& file, bool for_another);

// Calls `work` with each number below `count`, from as many threads as a controller has writers.
void InParallel(int count, const std::function<void(int)>& work);

// `placement controller`, with no more rights than samples/controller gives it.
class RunningController {
 public:
  RunningController(ApiServer& server, const std::vector<std::string>& flags);

  [[nodiscard]] Process& process() { return process_; }
  [[nodiscard]] bool Said(std::string_view text) const;
  [[nodiscard]] int Probe(const std::string& path) const;  // The HTTP status.
  [[nodiscard]] int Metric(const std::string& name) const;

 private:
  Process process_;
  std::shared_ptr<kube::Client> probes_;
};

// Clusters, and bindings in a namespace of their own. They and the Lease go when it does.
class ControllerStage {
 public:
  static constexpr const char* kLease =
      "/apis/coordination.k8s.io/v1/namespaces/karmada-system/leases/placement-placement";
  static constexpr const char* kDivided =
      R"({"replicaScheduling":{"replicaSchedulingType":"Divided",)"
      R"("replicaDivisionPreference":"Weighted",)"
      R"("weightPreference":{"dynamicWeight":"AvailableReplicas"}}})";

  ControllerStage(ApiServer& server, std::string space);
  ControllerStage(const ControllerStage&) = delete;
  ControllerStage& operator=(const ControllerStage&) = delete;
  ~ControllerStage();

  static std::string ClusterPath(const std::string& name);
  // For AddBinding's `more`: it is the controller's, and is on clusters such as "a:2 b:1".
  static std::string On(const std::string& clusters);

  // Creates an object that is deleted at the end. Returns its path.
  std::string Add(const std::string& collection, const std::string& yaml);
  void AddBareCluster(const std::string& name);  // Without a status.
  void AddCluster(const std::string& name, int cpus);
  // A cluster of the server's own nodes, whose summary overstates them. Returns it for --member,
  // with no more rights than samples/controller gives there.
  std::string AddMember(const std::string& name, int nodes, int cpus);
  void SetRoom(const std::string& cluster, int cpus) const;
  void AddDeployment(const std::string& name) const;
  // Of the Deployment of that name, with replicas of one cpu. Returns the object.
  std::string AddBinding(const std::string& name, int replicas,
                         const std::string& placement = kDivided,
                         const std::string& more = R"("schedulerName":"placement")") const;
  // The same, as Karmada leaves one that it has placed and applied on clusters such as "a:2 b:1".
  void AddPlaced(const std::string& name, int replicas, const std::string& placement,
                 const std::string& clusters) const;
  // Of one cpu. "web-0" is a pod of the Deployment web. Without a node, it is unschedulable.
  void AddPod(const std::string& name, const std::string& node);

  [[nodiscard]] std::string Path(const std::string& binding) const;
  [[nodiscard]] std::string Field(const std::string& binding, std::string_view path) const;
  [[nodiscard]] std::string Message(const std::string& binding) const;  // Of its condition.
  // Such as "Success a:2 b:1". A success counts once its generation is the observed one.
  [[nodiscard]] std::string Standing(const std::string& binding) const;
  // Returns the standing, once it is `wanted` or is not going to be.
  [[nodiscard]] std::string AwaitStanding(const std::string& binding,
                                          std::string_view wanted) const;
  // Of all, with each one's generation: "Success a:1 @2".
  [[nodiscard]] std::vector<std::string> Standings() const;
  [[nodiscard]] std::string Events() const;

 private:
  ApiServer& server_;
  std::string space_;
  std::vector<std::string> made_;
};

}  // namespace placement::testing
