#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "placement/cache.hpp"
#include "placement/decision.hpp"
#include "placement/extender.hpp"
#include "placement/host.hpp"

namespace placement {

namespace kube {
class Client;
}  // namespace kube

// A placement that keeps its reservation until every permit plugin that asked to wait allows it.
// The first verdict is final. Allow and Reject never block: the Scheduler acts on the verdict at
// the end of the call that it is in, or in its next Tick. It may gain methods, as Handle may.
class WaitingPlacement {
 public:
  virtual ~WaitingPlacement() = default;

  [[nodiscard]] virtual const Request& request() const = 0;
  [[nodiscard]] virtual const Decision& decision() const = 0;
  [[nodiscard]] virtual std::vector<std::string> PendingPlugins() const = 0;  // In profile order.

  // A plugin that is not pending changes nothing.
  virtual void Allow(std::string_view plugin) = 0;
  virtual void Reject(std::string_view plugin, std::string_view message) = 0;
};

struct NodeRef {
  std::string cluster;
  std::string node;
  bool operator==(const NodeRef&) const = default;
};

// Keeps the nominations. A nomination holds room on nodes for a workload whose victims are still
// terminating. Pods of the workload's priority or lower may not take that room, and may not rely on
// the workload's pods being there, as for pod affinity. Later versions may add methods.
class Nominator {
 public:
  // Nominates one replica of the request on each of `nodes`, in place of the workload's earlier
  // nomination. Nodes that are not known are skipped. An empty list only clears the nomination.
  virtual Status Add(const Request& request, std::span<const NodeRef> nodes) = 0;
  // Replaces the nominated pod and keeps its nodes. Without a nomination it changes nothing.
  virtual Status Update(const Request& request) = 0;
  virtual void Delete(const ObjectRef& workload) = 0;  // An unknown one changes nothing.
  // Returns the requests that are nominated on the node, oldest first and once for each replica.
  [[nodiscard]] virtual std::vector<Request> NomineesOf(const NodeRef& node) const = 0;

 protected:
  ~Nominator() = default;
};

// What a Scheduler offers to its plugins. Safe to call from any thread. Later versions may add
// methods, so a test should use testing::FakeHandle rather than implement this.
class Handle {
 public:
  // Returns the latest snapshot, which includes reservations and nominations.
  [[nodiscard]] virtual Snapshot GetSnapshot() const = 0;
  // Calls work(i) for each i below `count` on the engine's threads, and rethrows the first failure.
  virtual void ParallelFor(std::size_t count,
                           const std::function<void(std::size_t)>& work) const = 0;
  // Runs the node filters and scorers for the request's first replica: see Engine::AssessNodes.
  [[nodiscard]] virtual Result<std::vector<Assessment>> AssessNodes(
      const Snapshot& snapshot, const Request& request, std::string_view cluster) const = 0;
  [[nodiscard]] virtual Nominator& nominator() = 0;

  // A placement is listed once all permit plugins have returned, and until its verdict is acted on.
  [[nodiscard]] virtual std::shared_ptr<WaitingPlacement> FindWaiting(
      const ObjectRef& workload) const = 0;
  [[nodiscard]] virtual std::vector<std::shared_ptr<WaitingPlacement>> ListWaiting() const = 0;
  // Rejects with the message "removed". Returns whether the workload was waiting.
  bool RejectWaiting(const ObjectRef& workload) const;

  // The profile's extenders, in the order that they are asked.
  [[nodiscard]] virtual std::span<const std::shared_ptr<const Extender>> extenders() const = 0;
  [[nodiscard]] virtual const Clock& clock() const = 0;
  [[nodiscard]] virtual HostClient* client() const = 0;  // Null if the host gave none.
  // The client of the control plane (see placement/kube/client.hpp). Null if the host gave none.
  [[nodiscard]] virtual const kube::Client* kube_client() const { return nullptr; }
  virtual void Record(const Event& event) const = 0;  // Dropped if the host gave no recorder.
  // As Cache::Subscribe, for as long as the Scheduler lives.
  virtual void Subscribe(Cache::Listener listener) = 0;

 protected:
  ~Handle() = default;
};

}  // namespace placement
