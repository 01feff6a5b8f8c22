// The part of a Trial that puts victims back. Each replica's victims are the fewest for that
// replica alone. But a later replica's may free enough for an earlier one too.

#include <algorithm>
#include <deque>
#include <map>
#include <set>
#include <utility>

#include "cache/room/node_groups.hpp"
#include "src/core/engine/trial.hpp"

namespace placement {

class Trial::Sparing {
 public:
  Sparing(Trial& trial, std::int32_t units)
      : trial_(trial),
        eval_(*trial.eval_),
        cluster_(eval_.data.clusters[trial.cluster_]),
        replicas_(eval_.pods.In(trial.cluster_)),
        units_(units) {
    for (std::size_t shape = 0; shape < replicas_.size(); ++shape) {
      interests_.emplace_back(filters_.emplace_back(eval_.plan(trial.cluster_, shape),
                                                    detail::Access::View(cluster_),
                                                    PodPlan::Depth::kNominees));
      std::vector<Step>& steps = trial.shapes_[shape].evictions;
      const std::size_t count = trial.PicksFor(shape, units).size();
      std::erase_if(steps, [&](const Step& step) { return step.pick >= count; });
      for (Step& step : steps) evictions_.push_back(&step.eviction);
    }
  }

  void Run() {
    if (evictions_.size() < 2 || std::ranges::any_of(evictions_, &Eviction::in_vain)) return;
    Tally();
    Budget budget = eval_.BudgetFor(0);
    for (const auto& [victim, position] : Suspects()) {
      Eviction& eviction = *evictions_[position];
      const std::int64_t displaced = DisplacedBy(*victim, eviction.node);
      if (displaced > 0 && displaced > spare_ - SpareOn(eviction.node)) continue;
      const std::vector<Victim> before = eviction.victims;
      std::erase_if(eviction.victims,
                    [&](const Victim& each) { return each.get() == victim.get(); });
      if ((displaced == 0 && !ReachOf(*victim)) || FitsAgain(budget)) {
        Tally();
      } else {
        eviction.victims = before;
      }
    }
    for (Shape& shape : trial_.shapes_) {
      std::erase_if(shape.evictions,
                    [](const Step& step) { return step.eviction.victims.empty(); });
      for (Step& step : shape.evictions) step.pick = 0;
    }
  }

 private:
  // A node that has victims, once they are gone and the replicas have come.
  struct Cleared {
    std::map<SymbolId, std::int64_t> free;
    std::vector<std::int64_t> replicas;  // By shape.
  };

  [[nodiscard]] std::optional<Reach> ReachOf(const detail::Resident& pod) const {
    std::optional<Reach> reach;
    for (const NodeFilters::Interests& each : interests_)
      reach = std::max(reach, each.ReachOf(*pod.pod_class));
    return reach;
  }

  void Tally() {
    nodes_.clear();
    for (const Eviction* eviction : evictions_) {
      const Slot node = eviction->node;
      Cleared& own = nodes_[node];
      own.replicas.resize(replicas_.size());
      for (const NodeFilters::Interests& each : interests_) {
        for (const Demand& demand : each.demands())
          own.free.emplace(
              demand.resource,
              cluster_.block(BlockOf(node)).resources.Find(demand.resource).free[RowOf(node)]);
      }
      for (auto& [resource, free] : own.free) {
        for (const Victim& victim : eviction->victims)
          free += RequestOf(*victim, resource, eval_.fleet.interner());
      }
    }
    for (std::size_t shape = 0; shape < replicas_.size(); ++shape) {
      for (const Pick& pick : trial_.PicksFor(shape, units_)) {
        const auto found = nodes_.find(pick.node);
        if (found == nodes_.end()) continue;
        ++found->second.replicas[shape];
        for (auto& [resource, free] : found->second.free)
          free -= replicas_[shape].AmountOf(resource);
      }
    }
    spare_ = 0;
    for (const auto& entry : nodes_) spare_ += SpareOn(entry.first);
  }

  // How many more replicas the node's resources hold, of the shape of which they hold most.
  [[nodiscard]] std::int64_t SpareOn(Slot node) const {
    std::int64_t most = 0;
    for (const NodeFilters::Interests& each : interests_) {
      std::int64_t copies = INT32_MAX;
      for (const Demand& demand : each.demands())
        copies = std::min(copies, nodes_.at(node).free.at(demand.resource) / demand.amount);
      most = std::max(most, copies);
    }
    return most;
  }

  // How many replicas must leave the node at least, for its resources to hold the victim again.
  [[nodiscard]] std::int64_t DisplacedBy(const detail::Resident& victim, Slot node) const {
    const Cleared& own = nodes_.at(node);
    std::int64_t displaced = 0;
    for (const auto& [resource, free] : own.free) {
      const std::int64_t lacking = RequestOf(victim, resource, eval_.fleet.interner()) - free;
      std::int64_t largest = 0;
      for (std::size_t shape = 0; shape < replicas_.size(); ++shape) {
        if (own.replicas[shape] > 0)
          largest = std::max(largest, replicas_[shape].AmountOf(resource));
      }
      if (lacking > 0 && largest > 0) displaced = std::max(displaced, (lacking - 1) / largest + 1);
    }
    return displaced;
  }

  // The victims that may be needless, the most important first, each with its eviction's position.
  // A victim was needed when it was named, so something must have been evicted since: on its node,
  // or where that leaves spare room or bears on other nodes.
  [[nodiscard]] std::vector<std::pair<Victim, std::size_t>> Suspects() const {
    std::vector<std::pair<Victim, std::size_t>> suspects;
    std::set<Slot> later;
    bool all_are = false;
    for (std::size_t position = evictions_.size(); position-- > 0;) {
      const Eviction& eviction = *evictions_[position];
      if (!later.insert(eviction.node).second || all_are) {
        for (const Victim& victim : eviction.victims) suspects.emplace_back(victim, position);
      }
      all_are = all_are || SpareOn(eviction.node) > 0 ||
                std::ranges::any_of(eviction.victims, [&](const Victim& each) {
                  return ReachOf(*each) == Reach::kCluster;
                });
    }
    std::ranges::sort(suspects, MoreImportant, &std::pair<Victim, std::size_t>::first);
    return suspects;
  }

  // Places the replicas again with only the victims that are left, on the same nodes where they
  // can.
  bool FitsAgain(Budget& budget) {
    NodesByShape nodes(replicas_.size());
    std::size_t steps = 0;
    for (std::size_t shape = 0; shape < nodes.size(); ++shape) {
      for (const Pick& pick : trial_.PicksFor(shape, units_)) nodes[shape].push_back(pick.node);
      steps += nodes[shape].size();
    }
    for (const Eviction* eviction : evictions_) steps += eviction->victims.size();
    if (!budget.Spend(steps)) return false;
    detail::ClusterData cluster = cluster_;
    for (const Shape& shape : trial_.shapes_) {
      for (const std::size_t group : shape.opened)
        detail::AddUpcoming(cluster, group, eval_.fleet.interner());
    }
    for (const Eviction* eviction : evictions_) {
      for (const Victim& victim : eviction->victims)
        cluster.RemoveResident(eviction->node, victim, eval_.fleet.interner());
    }
    return trial_.Follow(cluster, nodes);
  }

  Trial& trial_;
  const Evaluation& eval_;
  const detail::ClusterData& cluster_;
  std::span<const Replica> replicas_;
  std::int32_t units_;
  std::deque<NodeFilters> filters_;                // By shape,
  std::vector<NodeFilters::Interests> interests_;  // as are these.
  std::vector<Eviction*> evictions_;               // In the order in which they were found.
  std::map<Slot, Cleared> nodes_;
  std::int64_t spare_ = 0;  // The sum of SpareOn.
};

void Trial::SpareVictims(std::int32_t units) {
  // An extender may have reasons for a victim that no filter shows.
  for (const std::shared_ptr<const Extender>& extender : eval_->pipeline.extenders) {
    for (const Replica& replica : eval_->pods.In(cluster_)) {
      if (ChoosesVictims(*extender, replica.pod->spec)) return;
    }
  }
  if (shapes_.size() == eval_->pods.size()) Sparing(*this, units).Run();
}

}  // namespace placement
