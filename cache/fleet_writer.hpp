#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "cache/fleet_data.hpp"
#include "cache/room/hold_keeper.hpp"
#include "cache/slot_index.hpp"
#include "placement/cache.hpp"

namespace placement::detail {

// Applies changes to a fleet. It keeps the maps from names to slots, which only a writer needs and
// which snapshots therefore do not carry.
class FleetWriter {
 public:
  // REQUIRES: `change` is valid, and `fleet` is as this writer left it or was reset to. If this
  // throws, the fleet must be thrown away and the writer reset.
  void Apply(const Change& change, FleetData& fleet);

  // Unlike ClusterTable::Find, it also knows a cluster of which only members have come.
  [[nodiscard]] std::optional<Slot> FindSlot(const std::string& cluster) const {
    const auto found = clusters_.find(cluster);
    return found != clusters_.end() ? std::optional(found->second.slot) : std::nullopt;
  }

  // What the changes since the last call may have done to holds.
  HoldReview TakeReview(const FleetData& fleet) { return keeper_.TakeReview(fleet); }
  // Call it once held replicas have been moved off the review's nodes.
  void FreeVacatedRows(const HoldReview& review, FleetData& fleet);

  // Takes note of what a transaction did to one workload's hold.
  void Track(const std::string& key, const FleetData& before, FleetData& after);

  // Goes back to an earlier fleet of its own making.
  void Reset(const FleetData& fleet);

 private:
  // Hands out the slots that were given back before any new one.
  class SlotPool {
   public:
    Slot Take();
    void Give(Slot slot) { free_.push_back(slot); }

   private:
    std::vector<Slot> free_;
    Slot next_ = 0;
  };

  struct Members {
    Slot slot = 0;
    SlotIndex nodes;  // By name.
    SlotIndex pods;   // By namespace and name.
  };
  using Clusters = std::unordered_map<std::string, Members>;
  class Edit;

  void ApplyToMember(const std::string& name, const auto& object, FleetData& fleet);
  // Gives the members the static assignments of a FederatedResourceQuota, which is to become
  // `next`.
  void Reassign(const std::string& namespace_name, const std::string& name,
                const FederatedResourceQuota* next, FleetData& fleet);
  Clusters::iterator Open(const std::string& name, FleetData& fleet);
  void Close(Clusters::iterator entry, FleetData& fleet);

  HoldKeeper keeper_;
  Clusters clusters_;
  SlotPool cluster_slots_;
};

}  // namespace placement::detail
