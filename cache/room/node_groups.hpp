#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <string_view>
#include <vector>

#include "cache/fleet_data.hpp"

// A group's nodes that have been asked for and are not there yet are rows like any other, so every
// filter sees them and reservations can lie on them.
namespace placement::detail {

// Whether the cluster's nodes are all known, which they are if its summary shows none. If not, a
// group's target counts as being in the summary already.
[[nodiscard]] bool SeesAllNodes(const ClusterData& cluster);

// The size that the group will have, with the nodes that plans hold and nobody has ordered.
[[nodiscard]] std::int32_t PlannedSize(const ClusterData& cluster, const GroupState& group);
// By group, how many more nodes its maximum and the cluster's limits allow if no other grows.
// A group that is resized by hand has none, unless a person is the one who will order them.
enum class Orderer : std::uint8_t { kAutoscaler, kPerson };
[[nodiscard]] std::vector<std::int32_t> Headrooms(const ClusterData& cluster,
                                                  Orderer orderer = Orderer::kAutoscaler);

// The same calls on equal clusters give the same slots.
Slot AddUpcoming(ClusterData& cluster, std::size_t group, const Interner& interner);

// See ClusterView::FindLike.
[[nodiscard]] std::optional<Slot> FindLike(const ClusterData& cluster, Slot upcoming,
                                           const std::function<bool(const std::string&)>& test);

// Adds the rows that targets call for, and drops those that neither a target nor a reservation
// does. Only the `newest` rows of each group are looked at for that.
void SyncUpcoming(ClusterData& cluster, const Interner& interner, std::size_t newest = SIZE_MAX);

[[nodiscard]] bool IsMember(const GroupSpec& group, const NodeRecord& node);

// A template or a price that `info` lacks counts as inferred too.
void PutGroup(FleetData& fleet, Slot cluster, const NodeGroupInfo& info, Inferred inferred = {});
// Call after the cluster's objects have changed, since those admit a new node's starting pods.
void AdmitDaemonsAgain(FleetData& fleet, Slot cluster);
void DeleteGroup(FleetData& fleet, Slot cluster, std::string_view name);

// Call after a real node has changed; `before` is its record if it was present. A group's new node
// takes over the reservations of one that was upcoming.
void NodeChanged(FleetData& fleet, Slot cluster, Slot node, const NodeRecord* before);

[[nodiscard]] std::optional<double> HourlyPriceOf(const ClusterData& cluster,
                                                  const Replica& replica);
[[nodiscard]] double PodPrice(const ScalingInfo& scaling, const ScalingInfo::PodRates& rates,
                              const Replica& replica);

}  // namespace placement::detail
