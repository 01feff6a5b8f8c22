#pragma once

#include <functional>
#include <string>
#include <vector>

#include "placement/plugin/cow_map.hpp"
#include "placement/plugin/fleet_view.hpp"

namespace placement::detail {

// Tells workloads apart by kind, namespace and name: an apiVersion is only a way to spell a kind.
[[nodiscard]] std::string WorkloadKey(const ObjectRef& workload);

// The workload of a key, without its apiVersion.
[[nodiscard]] ObjectRef WorkloadOf(std::string_view key);

// The fleet's bindings, by workload and by affinity group.
class BindingTable {
 public:
  // Empty if there is none.
  [[nodiscard]] Cow<Request> Find(const ObjectRef& workload) const;
  // An empty `binding` removes the workload's.
  void Set(const ObjectRef& workload, const Cow<Request>& binding);

  [[nodiscard]] bool empty() const { return all_.empty(); }
  // In the order of their keys.
  [[nodiscard]] std::vector<Cow<Request>> All() const;

  void ForEachInGroup(const Request& request, FleetView::Group group,
                      const std::function<void(const Request&)>& visit) const;

 private:
  using ByWorkload = CowMap<std::string, Cow<Request>, std::hash<std::string>>;

  ByWorkload all_;
  CowMap<std::string, ByWorkload, std::hash<std::string>> groups_;
};

}  // namespace placement::detail
