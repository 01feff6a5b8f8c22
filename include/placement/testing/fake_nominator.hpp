#pragma once

#include <mutex>
#include <span>
#include <vector>

#include "placement/plugin/handle.hpp"

namespace placement::testing {

// Keeps nominations in a list. It takes any node's name on trust, and holds no room. Safe to call
// from any thread.
class FakeNominator final : public Nominator {
 public:
  Status Add(const Request& request, std::span<const NodeRef> nodes) override;
  Status Update(const Request& request) override;
  void Delete(const ObjectRef& workload) override;
  [[nodiscard]] std::vector<Request> NomineesOf(const NodeRef& node) const override;

  // Returns the nominated node of each of the workload's replicas, or nothing if it has no
  // nomination.
  [[nodiscard]] std::vector<NodeRef> NodesOf(const ObjectRef& workload) const;

 private:
  struct Nominee {
    Request request;
    NodeRef node;
  };

  mutable std::mutex mutex_;
  std::vector<Nominee> nominees_;
};

}  // namespace placement::testing
