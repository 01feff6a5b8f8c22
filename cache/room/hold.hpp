#pragma once

#include <boost/container/small_vector.hpp>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "cache/columns/resident.hpp"
#include "placement/decision.hpp"
#include "placement/plugin/cow.hpp"
#include "placement/plugin/row_mask.hpp"

namespace placement::detail {

struct FleetData;

// Replicas of one shape that a decision adds to one cluster.
struct Addition {
  Slot cluster = 0;
  const Replica* replica = nullptr;
  std::int32_t count = 0;
  std::int32_t below = 0;   // The cluster's replicas that were there before these.
  std::vector<Slot> nodes;  // One for each replica that has a node.
  std::vector<std::pair<Slot, Cow<Resident>>> victims;
  std::vector<std::size_t> opened;  // The group of each node to add first, in order.
};

// What a share must remember of its request to follow a fleet that changes.
struct Origin {
  // The pods of a Pod are told by name, and those of a workload without labels cannot be told.
  static Origin Of(const Request& request, const Replica& replica, const Interner& interner);

  [[nodiscard]] bool knows_pods() const { return selector || !pod_name.empty(); }
  // REQUIRES: the pod is of the workload's namespace.
  [[nodiscard]] bool Owns(const Resident& pod) const {
    return selector ? selector->Matches(pod.pod_class->labels) : pod.name == pod_name;
  }

  PodSpec spec;
  std::optional<Selector> selector;
  std::string pod_name;
};

// The room that one workload has taken, as exactly as it must be given back.
struct Hold {
  // How far a quota's status.used is behind a share's pods: the pods that have arrived, less those
  // that the status has grown by. It is negative while the status is ahead.
  struct QuotaLag {
    std::string quota;
    std::int32_t pods = 0;
  };

  // Stands for the cluster's replicas from below + 1 to below + count.
  struct Share {
    Slot cluster = 0;
    std::int32_t below = 0;
    std::int32_t count = 0;
    std::int32_t displaced = 0;  // Those of `count` that lost their node and found no other.
    bool of_set = false;
    bool applied = false;   // The binding has these replicas, and shows the workload applied here.
    bool reported = false;  // Its member also reports that as many pods exist.
    Cow<Resident> resident;
    std::shared_ptr<const Origin> origin;  // In a fork, only beside quotas or pending pods.
    std::vector<Slot> nodes;
    boost::container::small_vector<PodClass::Amount, 3> from_summary;
    std::vector<QuotaLag> quota_lags;
    std::int64_t summary_base = 0;  // See cache/room/hold_evidence.hpp.

    // Whether it holds nothing. Without replicas, it still holds what a quota has yet to count.
    [[nodiscard]] bool empty() const;
  };

  std::vector<Share> shares;  // The oldest first. None is empty.
  std::string api_version;    // The rest of the workload's name is in its key.
  std::string pod_group;
  std::vector<ClusterReplicas> lost;  // What it held in clusters that have been deleted since.
  bool waiting = false;               // On a permit, so that preemption may reject it.
  bool rebuilt = false;               // It was inferred from a binding, and no decision made it.
};

// Adds to the workload's hold: charges `additions` to nodes, summaries, models and quotas, removes
// their victims, and shows the workload's affinity groups that it is now on `clusters`. `follows`
// says that the hold is for a Cache, where it must follow changes.
void TakeRoom(FleetData& fleet, const Request& request, std::vector<Addition> additions,
              std::span<const ClusterDecision> clusters, bool follows);

// Null if the workload holds nothing.
[[nodiscard]] const Hold* FindHold(const FleetData& fleet, const ObjectRef& workload);

// Gives back what the workload holds beyond the totals of `kept`. With none, that is everything.
void TrimRoom(FleetData& fleet, const ObjectRef& workload, std::span<const ClusterReplicas> kept);
// The same, and its affinity groups go by its binding again.
void ReleaseRoom(FleetData& fleet, const ObjectRef& workload,
                 std::span<const ClusterReplicas> kept = {});

// For the cache, which takes a share off while it changes the summary or the quotas beneath.
void Uncharge(FleetData& fleet, Hold::Share& share);
void Charge(FleetData& fleet, Hold::Share& share);
// Lowers the share to `count`, freeing the last of its nodes.
void Shrink(FleetData& fleet, Hold::Share& share, std::int32_t count);
// The same for `count` replicas whose pods now exist. Quotas stay charged until they count them.
void Fulfil(FleetData& fleet, Hold::Share& share, std::int32_t count);

// Puts one of the share's replicas that has no node on this one, or takes one off it.
void PutOnNode(FleetData& fleet, Hold::Share& share, Slot node);
void TakeOffNode(FleetData& fleet, Hold::Share& share, Slot node);

}  // namespace placement::detail
