#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "src/core/engine/evaluation.hpp"

namespace placement {

// What evicting some pods costs, ordered as kube-scheduler chooses between nodes. The least is
// none.
struct Harm {
  std::int64_t budget_breakers = 0;
  std::int64_t top_priority = INT64_MIN;
  std::int64_t priority_sum = 0;  // Each raised by 2^31, so that fewer victims usually win already.
  std::size_t victims = 0;
  std::int64_t top_age = INT64_MIN;  // The negated start of the most important victim.

  Harm& operator+=(const Harm& other);
  auto operator<=>(const Harm&) const = default;
};

struct Eviction {
  Slot node = 0;
  std::vector<Cow<detail::Resident>> victims;
  Harm harm;
  // kube-scheduler lowers a spread count for a victim that it never counted, such as a terminating
  // one. Its choice is kept, although the pod does not fit once the victims are gone.
  bool in_vain = false;
};

// The least harmful way to make room for one replica in `cluster`, ties to the lowest node name,
// leaving out the nodes of `banned`.
[[nodiscard]] std::optional<Eviction> FindEviction(const Evaluation& eval, const PodPlan& plan,
                                                   const detail::ClusterData& cluster,
                                                   std::span<const Slot> banned,
                                                   std::vector<std::string>& warnings);

// A pod, or the workload of a replica that is only reserved.
[[nodiscard]] ObjectRef NameOf(const detail::Resident& victim, const Evaluation& eval);

}  // namespace placement
