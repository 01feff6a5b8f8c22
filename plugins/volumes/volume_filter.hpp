#pragma once

#include <optional>

#include "volumes/volume_ledger.hpp"

namespace placement {

// The base of the four filters about volumes. They share one look-up of the next replica's claims,
// and each prepares again after every replica, because a StatefulSet's replicas are not alike.
class VolumeFilter : public NodeFilter {
 public:
  void ExtendCache(CacheOptions& options) const final { AddVolumeLedger(options); }
  Verdict PreFilter(PodCycle& cycle) const final;
  Verdict PreFilterCluster(NodeCycle& cycle) const final;
  Reach AddReplica(NodeCycle& cycle, Slot node) const final;
  [[nodiscard]] std::optional<Reach> ReachOf(const NodeCycle& /*cycle*/,
                                             const PodClass& pod) const final {
    return pod.claims.empty() ? std::nullopt : std::optional(Reach::kCluster);
  }

 protected:
  struct Next {
    const VolumeLedger* ledger = nullptr;
    std::uint64_t revision = 0;
    Catalog catalog;
    ReplicaVolumes volumes;

    // Whether every replica gets new claims that are like this one's, and names no disk.
    [[nodiscard]] bool is_all_new() const;
  };

  // Puts what Filter needs in the cycle's state, and returns how far a replica's volumes reach.
  // Returns nothing if the filter would refuse no node for any replica.
  virtual std::optional<Reach> Prepare(NodeCycle& cycle, const Next& next) const = 0;

 private:
  static const Next& Refresh(NodeCycle& cycle);
};

// The rows of `nodes` among `slots`.
[[nodiscard]] RowMask RowsAmong(std::span<const Slot> slots, const NodeBlock& nodes);

}  // namespace placement
