#pragma once

#include <boost/container/small_vector.hpp>
#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "cache/cow.hpp"
#include "cache/resident.hpp"
#include "placement/decision.hpp"
#include "placement/plugin/row_mask.hpp"

namespace placement::detail {

struct FleetData;

// Replicas of one shape that a decision adds to one cluster.
struct Addition {
  Slot cluster = 0;
  const Replica* replica = nullptr;
  std::int32_t count = 0;
  std::vector<Slot> nodes;  // One for each replica that has a node.
};

// The room that one workload has taken, as exactly as it must be given back.
struct Hold {
  struct Share {
    Slot cluster = 0;
    Cow<Resident> resident;
    std::vector<Slot> nodes;
    boost::container::small_vector<PodClass::Amount, 3> from_summary;
    std::vector<std::pair<std::string, ResourceList>> from_quotas;  // By the quota's name.
  };
  std::vector<Share> shares;
  std::optional<Cow<Request>> replaced_binding;  // Set if it put a binding of its own in the table.
};

// Charges `additions` to nodes, summaries, models and quotas, and shows the workload's affinity
// groups that it is now on `clusters`. REQUIRES: the workload holds nothing.
void TakeRoom(FleetData& fleet, const Request& request, std::vector<Addition> additions,
              const std::vector<ClusterDecision>& clusters);

[[nodiscard]] bool HoldsRoom(const FleetData& fleet, const ObjectRef& workload);

// Undoes TakeRoom, if the workload holds anything.
void ReleaseRoom(FleetData& fleet, const ObjectRef& workload);

}  // namespace placement::detail
