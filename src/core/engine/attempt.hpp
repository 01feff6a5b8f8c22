#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include <algorithm>
#include "src/core/engine/context.hpp"
#include "src/core/engine/evaluation.hpp"
#include "src/core/engine/trial.hpp"
#include "src/core/framework/cluster_stages.hpp"

namespace placement {

// A request tried on one group of its cluster affinities: the candidates, their room, scores and
// shares, and the trials on their nodes. Each step below reads what the earlier steps have left
// here. The callers decide which steps run and in what order, and cycle.cpp is the main one.
class Attempt {
 public:
  // With kClusters no node is scanned, so a cap shows what else limits the cluster, such as a
  // quota.
  enum class Depth : std::uint8_t { kNodes, kClusters };

  // Runs the cluster filters' PreFilter. `group` is null for a placement without ordered groups.
  Attempt(Evaluation& eval, const AffinityGroup* group, Depth depth = Depth::kNodes);
  Attempt(const Attempt&) = delete;
  Attempt& operator=(const Attempt&) = delete;
  ~Attempt() = default;

  Evaluation& eval;
  const AffinityGroup* const group;
  const Depth depth;
  std::vector<Candidate> candidates;  // In slot order.
  std::vector<ClusterScoreColumn> score_columns;
  Chosen chosen;
  std::vector<std::string> warnings;
  std::multimap<Slot, Unchecked> unchecked;

  // Finds the candidates, and returns whether there are any.
  bool Filter();
  // In place of Filter: makes this the one candidate, whose room is counted in full.
  Candidate& CountOnly(Slot cluster, bool may_grow = false);
  // Keeps EstimateRoom from stopping at the request's own count.
  void CountInFull() { counts_in_full_ = true; }
  void EstimateRoom();
  void Score();
  // Has the selector and the divider fill `chosen`.
  std::optional<Failure> Propose();
  // Has the repairer check `chosen` if it was `proposed`, and otherwise or on a fault replace it.
  std::optional<Failure> Repair(bool proposed);
  // Whether all caps together are too few, so that no answer can exist.
  [[nodiscard]] bool IsShortOfRoom() const;
  // Overwrites `chosen` with the repairer's answer within the present caps, if it finds one.
  bool TryRepair();
  // Puts `chosen` in rank order, without the clusters that get nothing.
  void KeepThoseInUse();
  // Tries each chosen share on its nodes. A share that does not fit lowers its cluster's cap to
  // what does. Returns whether every share fitted.
  bool TryOnNodes();
  // After preemption, once the shares are final: see Trial::SpareVictims.
  void SpareVictims();
  // Where replicas bear on each other, a cap is only a bound. This tries one replica more than the
  // cap, or `most` if that is less, so that LimitOf tells of the replica that fails. Returns
  // whether that has lowered the cap.
  bool SettleCap(Candidate& cluster, std::int32_t most);

  // The current clusters that a filter would refuse if the workload were not on them.
  [[nodiscard]] std::vector<Slot> FindClosed();

  [[nodiscard]] Context& context() { return context_; }
  [[nodiscard]] Context ContextFor(Context::Purpose purpose) { return {*this, state_, purpose}; }
  [[nodiscard]] const ClusterFilters& filters() const { return filters_; }
  // Null if the cluster is no candidate.
  [[nodiscard]] Candidate* Find(Slot cluster);
  [[nodiscard]] bool KeepsRunningReplicas() const;
  // Null unless a PodRewriter has replaced the cluster's share with a count of its own.
  [[nodiscard]] const PodRewriter::Outcome::Count* FixedCountIn(Slot cluster) const;
  // How many replicas, or sets, the answer adds to a chosen cluster.
  [[nodiscard]] std::int32_t AddedTo(const Candidate& candidate) const;
  [[nodiscard]] detail::Addition AdditionTo(const Candidate& candidate, std::size_t shape) const;
  // How many more the cluster takes however many nodes it has or frees, as under a quota.
  [[nodiscard]] std::int32_t CeilingOf(const Candidate& candidate) const;
  // The same, but no more than the request could use there.
  [[nodiscard]] std::int32_t WantedIn(const Candidate& candidate) const {
    return std::clamp(eval.units() - candidate.held, 0, CeilingOf(candidate));
  }
  [[nodiscard]] Limit LimitOf(const Candidate& candidate) const;

  // Null if nothing was tried on the cluster's nodes.
  [[nodiscard]] const Trial* TrialOn(Slot cluster) const;
  // The cluster's trial, which is made if there is none.
  Trial& StartTrial(Slot cluster);
  // A trial that is not kept, for asking what the cluster could take.
  [[nodiscard]] Trial NewTrial(Slot cluster) const;

  [[nodiscard]] bool counts_in_full() const { return counts_in_full_; }
  [[nodiscard]] bool may_grow() const { return may_grow_; }
  [[nodiscard]] bool HasRealNodes(Slot cluster) const;
  [[nodiscard]] bool HasGroups(Slot cluster) const;  // Node groups that this profile draws on.
  [[nodiscard]] bool HasNodes(Slot cluster) const {
    return HasRealNodes(cluster) || HasGroups(cluster);
  }

 private:
  // The room estimator sees each variant of the pods as a request of its own.
  struct VariantContext {
    VariantContext(Attempt& attempt, std::size_t variant)
        : state(&attempt.state_), context(attempt, state, Context::Purpose::kDecide, variant) {}

    CycleState state;
    Context context;
  };

  [[nodiscard]] const Context& EstimatedIn(Slot cluster) const;
  void EstimateByVariant();
  void AddUpcomingRoom();
  void RequireFixedCounts();
  void KeepToArranged();
  void KeepEmptyClusters();

  CycleState state_;
  Context context_{*this, state_};
  std::map<std::size_t, VariantContext> variant_contexts_;
  std::map<Slot, Limit> closed_;  // With the reason why each takes no more.
  std::map<Slot, Trial> trials_;
  bool may_grow_ = false;
  bool counts_in_full_ = false;
  // Of clusters with groups, the room that only a summary shows.
  std::map<Slot, std::int32_t> unseen_;
  ClusterFilters filters_;  // Last, because its PreFilters see all the rest.
};

}  // namespace placement
