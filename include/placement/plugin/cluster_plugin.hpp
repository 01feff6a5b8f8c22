#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <limits>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "placement/deadline.hpp"
#include "placement/decision.hpp"
#include "placement/plugin/fleet_view.hpp"
#include "placement/plugin/limit.hpp"
#include "placement/plugin/plugin.hpp"
#include "placement/plugin/replica.hpp"
#include "placement/plugin/selection.hpp"

// The cluster level, in the order of a cycle: rewrite, filter, room, score, select, divide, repair.
namespace placement {

// As room or a cap.
inline constexpr std::int32_t kUnlimited = std::numeric_limits<std::int32_t>::max();

// A cluster that passed the filters. Counts are of replicas, or of whole sets of components.
struct Candidate {
  Slot slot = 0;
  std::uint32_t tie = 0;       // Its place among equals, by the profile's rule; distinct.
  std::int32_t previous = -1;  // Its position in Request::previous, if it is a current cluster.
  std::int32_t held = 0;       // What is there already.
  std::int32_t room = 0;       // How many more it takes, as far as can be told at a glance.
  std::int32_t cap = 0;        // It certainly takes no more than this. Trial placement lowers it.
  std::int32_t score = 0;
  std::int32_t preference = 0;  // The part of the score that steers division too.
  std::int32_t replicas = 0;    // The new total, which division sets.
  std::int16_t tier = 0;        // 0, or the position from 1 of its overflow affinity.
  Basis basis = Basis::kUnknown;
  // It is a current cluster that a filter would refuse if the workload were not on it, as when it
  // is not ready. It keeps what it has and gets no more, so `room` and `cap` are 0.
  bool closed = false;
  // The pod may be refused here for want of facts, and some other candidate is known to admit it.
  bool doubtful = false;

  [[nodiscard]] bool current() const { return previous >= 0; }
  [[nodiscard]] std::int64_t total_room() const { return std::int64_t{room} + held; }
};

// Rank order.
inline bool RanksBefore(const Candidate& a, const Candidate& b) {
  if (a.tier != b.tier) return a.tier < b.tier;
  if (a.score != b.score) return a.score > b.score;
  if (a.total_room() != b.total_room()) return a.total_room() > b.total_room();
  return a.tie < b.tie;
}

// The selected candidates.
struct Chosen {
  std::vector<Candidate*> clusters;
  bool ordered = false;  // If not, they count as being in rank order, which saves sorting them.
  std::vector<const Candidate*> full;  // A repairer may list some, for Decision::full_clusters.
};

// Of the replicas that a current cluster holds, those that serve nobody. Scaling down drops them
// first.
struct IdleReplicas {
  std::int32_t pending = 0;
  std::int32_t unready = 0;  // Not counting the pending.
};

// One request, tried on one group of its cluster affinities. Valid while the call that gave it
// runs. Only the engine implements it, and later versions may add methods.
class Cycle {
 public:
  struct NodeRoom {
    std::int64_t room = 0;  // On the nodes that would take the first replica.
    std::int64_t cap = 0;   // On those that might ever take one.
  };

  [[nodiscard]] virtual const Request& request() const = 0;
  [[nodiscard]] virtual const FleetView& fleet() const = 0;
  [[nodiscard]] virtual CycleState& state() = 0;
  [[nodiscard]] virtual const CycleState& state() const = 0;
  virtual void Warn(std::string warning) = 0;  // For the decision, if this attempt gives it.
  // Likewise, and only if the decision adds replicas to that cluster.
  virtual void NoteUnchecked(Slot cluster, Unchecked check) = 0;

  [[nodiscard]] virtual const Deadline& deadline() const = 0;
  [[nodiscard]] virtual std::int32_t search_budget() const = 0;  // See Profile::search_budget.

  // None for a non-workload, those of its components for a set, and otherwise one.
  [[nodiscard]] virtual std::span<const Replica> replicas() const = 0;
  // The same as the cluster would create them, after every PodRewriter. A RoomEstimator need not
  // ask: it is called once for each variant of the pods, and replicas() gives that variant.
  [[nodiscard]] virtual std::span<const Replica> ReplicasIn(Slot cluster) const = 0;
  [[nodiscard]] virtual bool is_component_set() const = 0;

  // The affinity in force, or null for all clusters, and the tiers that follow it.
  [[nodiscard]] virtual const ClusterAffinity* affinity() const = 0;
  [[nodiscard]] virtual std::span<const NamedAffinity> overflow() const = 0;
  // The block's clusters that Request::previous names.
  [[nodiscard]] virtual RowMask current(std::size_t block) const = 0;
  // Whether Webster's method gives ties to the highest Candidate::tie.
  [[nodiscard]] virtual bool reverses_ties() const = 0;
  // Whether a tie under static weights goes first to where a replica already runs.
  [[nodiscard]] virtual bool ties_favor_running() const = 0;

  // Whether the rules that protect running replicas apply: see Profile::guards_running.
  [[nodiscard]] virtual bool guards_running() const = 0;
  [[nodiscard]] virtual IdleReplicas IdleIn(const Candidate& candidate) const = 0;

  // Of the cluster's nodes under the profile's node filters, for one of ReplicasIn(). Only the
  // nodes that `among` matches are counted. A sole candidate is weighed against no other, so unless
  // the decision is explained its count stops at the request's replicas.
  [[nodiscard]] virtual NodeRoom RoomOnNodes(Slot cluster, std::size_t replica,
                                             const Selector& among) const = 0;
  [[nodiscard]] virtual Limit LimitOnNodes(Slot cluster, std::size_t replica) const = 0;

  // What trial placement ran into or, failing that, what the profile's RoomEstimator says.
  [[nodiscard]] virtual Limit LimitOf(const Candidate& candidate) const = 0;
  // Whether a repairer has yet to run, so that a failure of this step is not the last word.
  [[nodiscard]] virtual bool proposing() const = 0;

  // Calls work(i) for each i below `count`: on several threads if `rows`, the number of nodes or
  // clusters that the calls go over in all, makes that worthwhile.
  virtual void ForEach(std::size_t count, std::size_t rows,
                       const std::function<void(std::size_t)>& work) const = 0;

 protected:
  ~Cycle() = default;
};

// Changes or fails a request before anything else sees it. An empty Outcome leaves it as it is.
class Rewriter : public virtual Plugin {
 public:
  struct Outcome {
    std::optional<Request> request;  // What to decide instead.
    std::optional<Failure> failure;
  };
  [[nodiscard]] virtual Outcome Rewrite(const Request& request, const FleetView& fleet) const = 0;
};

// Changes a workload's pods for some clusters, as an override or a member's admission does. The
// engine rewrites and plans the pods once for all the clusters that every rewriter finds alike.
class PodRewriter : public virtual Plugin {
 public:
  struct Outcome {
    Limit refusal;  // With a cause, these clusters would refuse the pods and so have no room.
    // These two are for a decision that adds replicas to one of these clusters. The engine fills in
    // the cluster of each check, and fills the clusters that have none first.
    std::vector<std::string> warnings;
    std::vector<Unchecked> unchecked;

    // A cluster that gets any share runs this many replicas instead, and needs room for them.
    struct Count {
      std::int32_t replicas = 0;
      std::string cause;  // The object that sets it.
    };
    std::optional<Count> count;
    bool made_anew = false;  // The pods were replaced, so the Rewriters must see them again.
  };

  // Gives each cluster a number, by slot. Clusters with the same number get the same rewrite, and
  // those with 0 get none. An empty result stands for all 0, and costs the request nothing more.
  // `request` is as it was written, before any other PodRewriter. `state` is passed on to Rewrite.
  [[nodiscard]] virtual std::vector<std::uint32_t> Classify(const Request& request,
                                                            const FleetView& fleet,
                                                            CycleState& state) const = 0;
  // Changes `request.pod`, or the pods and counts of its components, for `cluster` and all that
  // are like it. It must not add or remove a component.
  [[nodiscard]] virtual Outcome RewritePods(const CycleState& state, const ClusterView& cluster,
                                            Request& request) const = 0;
};

// Refuses clusters, a block at a time.
class ClusterFilter : public virtual Plugin {
 public:
  // Returns false to be skipped.
  virtual bool PreFilter(Cycle& /*cycle*/) const { return true; }
  // Messages put a count before each reason: "2 untolerated taint spot:NoSchedule".
  virtual void Filter(const Cycle& cycle, const ClusterBlock& clusters,
                      Selection& selection) const = 0;
};

// Says how many more replicas each candidate takes.
class RoomEstimator : public virtual Plugin {
 public:
  // Sets `room`, `cap` and `basis`, and may restate `held` in sets. The candidates are in slot
  // order.
  virtual void Estimate(Cycle& cycle, std::span<Candidate> candidates) const = 0;
  // What the cluster takes however many nodes it has or frees, as under a quota.
  [[nodiscard]] virtual std::int32_t Ceiling(const Cycle& /*cycle*/,
                                             const Candidate& /*candidate*/) const {
    return kUnlimited;
  }
  // Asked only for failures and explanations.
  [[nodiscard]] virtual Limit LimitOf(const Cycle& cycle, const Candidate& candidate) const = 0;
};

// Ranks the candidates. The profile weighs each scorer, and the scores add up.
class ClusterScorer : public virtual Plugin {
 public:
  // Returns false to be skipped. The candidates are in slot order, and have their room.
  virtual bool PreScore(Cycle& /*cycle*/, std::span<const Candidate> /*all*/) const { return true; }
  // Scores a run of the candidates.
  virtual void Score(const Cycle& cycle, std::span<const Candidate> candidates,
                     std::span<std::int32_t> scores) const = 0;
  // Sees all scores at once, and must leave them in 0..kMaxScore.
  virtual void NormalizeScore(const Cycle& /*cycle*/, std::span<std::int32_t> /*scores*/) const {}
  // Whether the score counts in Candidate::preference.
  [[nodiscard]] virtual bool steers_division() const { return true; }
};

class ClusterSelector : public virtual Plugin {
 public:
  // Fills `chosen`, which is empty, with pointers into `candidates`, which must keep their order.
  virtual std::optional<Failure> Select(Cycle& cycle, std::span<Candidate> candidates,
                                        Chosen& chosen) const = 0;
};

class ReplicaDivider : public virtual Plugin {
 public:
  // Sets the chosen clusters' `replicas`.
  virtual std::optional<Failure> Divide(Cycle& cycle, const Chosen& chosen) const = 0;
};

// Has the last word on which clusters get how many.
class PlacementRepairer : public virtual Plugin {
 public:
  // Leaves `chosen` as it is if it keeps every rule, and otherwise replaces it. `proposed` is false
  // if selection or division failed. It is called again whenever trial placement lowers a cap.
  // With kWouldMoveReplicas, `chosen` holds the answer that moves them, to be tried on the nodes.
  virtual std::optional<Failure> Repair(Cycle& cycle, std::span<Candidate> candidates,
                                        bool proposed, Chosen& chosen) const = 0;
  // Whether the request's running replicas must stay where they are, judged by these candidates.
  // If so, a later group of affinities may not move them either.
  [[nodiscard]] virtual bool PinsReplicas(const Cycle& cycle,
                                          std::span<const Candidate> candidates) const = 0;

  // A sentence for each of the placement's rules that `used` breaks with its `replicas`, such as
  // "its spread by region is 1, below minGroups 2". Room is not judged. The cache's write lock may
  // be held, so this should only count. The default asks Repair whether it would change anything.
  [[nodiscard]] virtual std::vector<std::string> Faults(Cycle& cycle,
                                                        std::span<Candidate> candidates,
                                                        std::span<Candidate* const> used) const;
  // After a failure, for Decision::partial: raises the candidates' `replicas` as far as their room
  // and the placement's caps allow, and lowers none. Replicas that are shared out add up to at most
  // `total`. Floors and minGroups may be left unmet. The default adds nothing.
  virtual void FillPartly(const Cycle& /*cycle*/, std::span<Candidate> /*candidates*/,
                          std::int32_t /*total*/) const {}
};

}  // namespace placement
