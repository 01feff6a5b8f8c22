#pragma once

#include <map>
#include <span>
#include <string>
#include <tuple>
#include <unordered_map>
#include <vector>

#include "cache/fleet_data.hpp"

namespace placement::detail {

// The workload that the pod's controller is. REQUIRES: it has one.
[[nodiscard]] ObjectRef ControllerOf(const PodClass& pod);

// Whether a pod that has the workload's labels is one of its pods, as far as the pod's controller
// tells. A pod of web-canary is not one of web, but an operator's kind has pods through others.
// REQUIRES: the pod has a controller.
[[nodiscard]] bool MayControl(const ObjectRef& workload, const PodClass& pod);

// Finds the workload that a pod belongs to. It goes by the pod's controller, then by the workloads'
// selectors, and last by name, since a binding alone has no selector. Safe from any thread.
class WorkloadIndex {
 public:
  // The requests must outlive it.
  WorkloadIndex(std::span<const Request* const> workloads, const Interner& interner);

  // Null if it belongs to none. A replica that is only held belongs to the workload that holds it.
  [[nodiscard]] const Request* Find(const ClusterData& cluster, const Resident& pod) const;
  // By name alone: web-0 and web-5d4f8c-x7k2p are pods of web.
  [[nodiscard]] const Request* FindByName(const Resident& pod) const;

 private:
  struct Selected {
    const Request* workload;
    Selector selector;
    Symbol namespace_name;
  };
  using Anchor = std::tuple<SymbolId, SymbolId, SymbolId>;  // A namespace, a key and a value.

  void Add(const Request& workload, Selector selector, const Interner& interner);

  std::unordered_map<std::string, const Request*> by_key_;   // By WorkloadKey.
  std::unordered_map<std::string, const Request*> by_name_;  // By "namespace/name".
  // Under each value of one In clause or, without such a clause, under the namespace alone.
  std::map<Anchor, std::vector<Selected>> by_label_;
};

}  // namespace placement::detail
