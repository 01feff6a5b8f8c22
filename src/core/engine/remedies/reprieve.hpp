#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "cache/room/disruptions.hpp"
#include "src/core/engine/evaluation.hpp"
#include "src/core/framework/node_filters.hpp"

// The victims on one node, as kube-scheduler finds them. Every pod of lower priority is taken off,
// and then as many as possible are put back, the most important first.

namespace placement {

using Victim = Cow<detail::Resident>;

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

[[nodiscard]] bool MoreImportant(const Victim& a, const Victim& b);
// REQUIRES: there is a victim.
[[nodiscard]] Harm HarmOf(std::span<const Victim> victims, std::int64_t budget_breakers);

// Whether a replica of this priority may take the pod's place.
[[nodiscard]] bool MayEvict(const Evaluation& eval, std::int32_t priority, const Victim& pod);

// What one such pod takes of the resource.
[[nodiscard]] std::int64_t RequestOf(const detail::Resident& pod, SymbolId resource,
                                     const Interner& interner);

// For a node where only the requests of the pods that may go matter to the filters. Nothing is
// returned if the replica fits without victims, or not even with all of them.
[[nodiscard]] std::optional<Eviction> EvictByRequests(const Evaluation& eval, const PodPlan& plan,
                                                      const detail::ClusterData& cluster, Slot node,
                                                      std::span<const Demand> demands,
                                                      detail::BudgetMatcher& budgets);

// The same for any node, and much slower: it takes the pods off a fork, and asks the filters.
class Examiner {
 public:
  Examiner(const Evaluation& eval, const PodPlan& plan, detail::ClusterData cluster);

  std::optional<Eviction> Examine(Slot node, detail::BudgetMatcher& budgets);
  bool MakesRoom(const Eviction& eviction);

 private:
  struct OnNode;

  const Evaluation& eval_;
  detail::ClusterData fork_;
  NodeFilters filters_;
};

}  // namespace placement
