#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>
#include "placement/model/admission.hpp"
#include "placement/model/fleet.hpp"
#include "placement/model/request.hpp"
#include "placement/plugin/cow.hpp"
#include "placement/plugin/cow_map.hpp"

namespace placement::detail {

struct FleetData;

// What decisions have added to one namespace's use, and their bindings do not show yet. Once a
// binding does, Karmada has counted it in the quota's status.
struct FederatedLedger {
  struct Entry {
    std::vector<ClusterReplicas> clusters;  // That the workload was given.
    ResourceList counted;                   // What the status had counted of the workload.
    ResourceList added;
  };

  CowMap<std::string, Cow<Entry>, std::hash<std::string>> entries;  // By WorkloadKey.
  ResourceList added;                                               // By all of them.
};

// How much of a workload the quotas of its namespace allow, in all clusters together.
struct FederatedRoom {
  std::int64_t units = 0;  // Replicas, groups, or copies of a set of components.
  std::string quota;
  std::string resource;
};

// Absent if no quota limits the request. It is never less than what the workload already uses.
[[nodiscard]] std::optional<FederatedRoom> RoomUnderFederatedQuotas(const FleetData& fleet,
                                                                    const Request& request);
// How many units a placement of the request has.
[[nodiscard]] std::int64_t UnitsIn(const Request& request,
                                   std::span<const ClusterReplicas> clusters);

[[nodiscard]] bool HasFederatedQuota(const FleetData& fleet, const ObjectRef& workload);
// The entry for giving the request these clusters. `fleet` is as it was before the decision.
[[nodiscard]] Cow<FederatedLedger::Entry> FederatedEntryFor(const FleetData& fleet,
                                                            const Request& request,
                                                            std::vector<ClusterReplicas> clusters);
// An empty `entry` removes the workload's.
void SetFederatedEntry(FleetData& fleet, const ObjectRef& workload,
                       const Cow<FederatedLedger::Entry>& entry);
// Null if the workload has none.
[[nodiscard]] const FederatedLedger::Entry* FindFederatedEntry(const FleetData& fleet,
                                                               const ObjectRef& workload);
// For when a quota's status is renewed: it is taken to count the workloads that hold no more room.
void DropSettledEntries(FleetData& fleet, const std::string& namespace_name);

// The ResourceQuotas that stand for the static assignments. They are kept beside any that the
// members report, under names that no real object can have.
[[nodiscard]] std::vector<ResourceQuota> AssignedQuotas(const FederatedResourceQuota& quota);
[[nodiscard]] bool IsAssignedQuota(std::string_view name);

}  // namespace placement::detail
