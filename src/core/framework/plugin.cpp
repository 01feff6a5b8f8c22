#include "placement/plugin/plugin.hpp"

#include <algorithm>
#include <iterator>
#include "placement/plugin/cluster_plugin.hpp"
#include "placement/plugin/handle.hpp"
#include "placement/plugin/node_plugin.hpp"

namespace placement {

void* CycleState::Store(const void* tag, Value value) {
  for (auto& [key, stored] : values_) {
    if (key == tag) return (stored = std::move(value)).get();
  }
  if (values_.empty()) values_.reserve(8);
  return values_.emplace_back(tag, std::move(value)).second.get();
}

bool Handle::RejectWaiting(const ObjectRef& workload) const {
  const std::shared_ptr<WaitingPlacement> waiting = FindWaiting(workload);
  if (waiting != nullptr) waiting->Reject("", "removed");
  return waiting != nullptr;
}

void PerNodeFilter::Filter(const NodeCycle& cycle, const NodeBlock& nodes,
                           Selection& selection) const {
  selection.offered().ForEach([&](std::size_t row) {
    if (const std::optional<Reason> reason = Refuse(cycle, nodes, row)) {
      selection.Drop(RowMask::Of(row), *reason);
    }
  });
}

void PerNodeScorer::Score(const NodeCycle& cycle, const NodeBlock& nodes, const RowMask& rows,
                          RowValues& scores) const {
  rows.ForEach([&](std::size_t row) { scores[row] = ScoreNode(cycle, nodes, row); });
}

std::vector<std::string> PlacementRepairer::Faults(Cycle& cycle, std::span<Candidate> candidates,
                                                   std::span<Candidate* const> used) const {
  std::vector<std::int32_t> counts;
  std::ranges::transform(used, std::back_inserter(counts), &Candidate::replicas);
  Chosen judged{.clusters = {used.begin(), used.end()}};
  if (const std::optional<Failure> failure = Repair(cycle, candidates, true, judged))
    return {failure->message};
  if (std::ranges::is_permutation(judged.clusters, used) &&
      std::ranges::equal(used, counts, {}, &Candidate::replicas))
    return {};
  return {"the repairer would place it otherwise"};
}

}  // namespace placement
