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

// The extension points that choose clusters. They run in this order: rewrite the request, filter
// the clusters, estimate their room, score them, select some, divide the replicas, and repair the
// result.
namespace placement {

// The value of Candidate::room or Candidate::cap that means no limit.
inline constexpr std::int32_t kUnlimited = std::numeric_limits<std::int32_t>::max();

// A cluster that passed the filters. Counts are of replicas, or of whole sets of components.
struct Candidate {
  Slot slot = 0;
  // Orders candidates that are otherwise equal, as Profile::ties says. No two have the same value.
  std::uint32_t tie = 0;
  // Its position in Request::previous, or -1 if the workload does not run there.
  std::int32_t previous = -1;
  std::int32_t held = 0;  // How many the cluster already has.
  std::int32_t room = 0;  // An estimate of how many more it can take.
  // An upper bound on how many more it can take. The engine lowers it when it tries the replicas on
  // the nodes and fewer fit.
  std::int32_t cap = 0;
  std::int32_t score = 0;
  // The part of `score` that also steers division. See ClusterScorer::steers_division.
  std::int32_t preference = 0;
  std::int32_t replicas = 0;  // The new total, which division sets.
  // 0 for the main affinity, or else the position, from 1, of the overflow affinity that matches
  // it.
  std::int16_t tier = 0;
  Basis basis = Basis::kUnknown;
  // It is a current cluster that a filter would refuse if the workload were not on it, as when it
  // is not ready. It keeps what it has and gets no more, so `room` and `cap` are 0.
  bool closed = false;
  // Some check of the pod could not be made for this cluster, while another candidate is known to
  // admit the pod.
  bool doubtful = false;

  [[nodiscard]] bool current() const { return previous >= 0; }
  [[nodiscard]] std::int64_t total_room() const { return std::int64_t{room} + held; }
};

// Whether `a` ranks before `b`: by earlier tier, then higher score, then more total room, then
// `tie`.
inline bool RanksBefore(const Candidate& a, const Candidate& b) {
  if (a.tier != b.tier) return a.tier < b.tier;
  if (a.score != b.score) return a.score > b.score;
  if (a.total_room() != b.total_room()) return a.total_room() > b.total_room();
  return a.tie < b.tie;
}

// The selected candidates.
struct Chosen {
  std::vector<Candidate*> clusters;
  // Whether the order of `clusters` matters. If not, they are treated as being in rank order, which
  // saves sorting them.
  bool ordered = false;
  // The candidates that a repairer left out for lack of room, for Decision::full_clusters.
  std::vector<const Candidate*> full;
};

// Counts the replicas in a current cluster that are pending or not ready. Scaling down drops them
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
    std::int64_t room = 0;  // How many replicas fit on the nodes that would accept the first one.
    std::int64_t cap = 0;   // How many fit on all the nodes that might ever accept one.
  };

  [[nodiscard]] virtual const Request& request() const = 0;
  [[nodiscard]] virtual const FleetView& fleet() const = 0;
  [[nodiscard]] virtual CycleState& state() = 0;
  [[nodiscard]] virtual const CycleState& state() const = 0;
  // Adds a warning to the decision, if the decision comes from this cycle.
  virtual void Warn(std::string warning) = 0;
  // Adds a check that could not be made to Decision::unchecked, if the decision comes from this
  // cycle and adds replicas to that cluster.
  virtual void NoteUnchecked(Slot cluster, Unchecked check) = 0;

  [[nodiscard]] virtual const Deadline& deadline() const = 0;
  [[nodiscard]] virtual std::int32_t search_budget() const = 0;  // See Profile::search_budget.

  // The request's pod shapes: one for each component of a set, none for an object without pods, and
  // otherwise one.
  [[nodiscard]] virtual std::span<const Replica> replicas() const = 0;
  // The pod shapes as this cluster would create them, after every PodRewriter. A RoomEstimator need
  // not call this: it is called once for each variant of the pods, and replicas() gives that
  // variant.
  [[nodiscard]] virtual std::span<const Replica> ReplicasIn(Slot cluster) const = 0;
  [[nodiscard]] virtual bool is_component_set() const = 0;

  // The affinity in force, or null for all clusters, and the tiers that follow it.
  [[nodiscard]] virtual const ClusterAffinity* affinity() const = 0;
  [[nodiscard]] virtual std::span<const NamedAffinity> overflow() const = 0;
  // The block's clusters that Request::previous names.
  [[nodiscard]] virtual RowMask current(std::size_t block) const = 0;
  // Whether a division by Webster's method gives a tied replica to the highest Candidate::tie, and
  // not to the lowest.
  [[nodiscard]] virtual bool reverses_ties() const = 0;
  // Whether a tie under static weights goes first to where a replica already runs.
  [[nodiscard]] virtual bool ties_favor_running() const = 0;

  // Whether the rules that protect running replicas apply: see Profile::guards_running.
  [[nodiscard]] virtual bool guards_running() const = 0;
  [[nodiscard]] virtual IdleReplicas IdleIn(const Candidate& candidate) const = 0;

  // Counts how many of ReplicasIn(cluster)[replica] fit on the cluster's nodes, under the profile's
  // node filters. Only the nodes that `among` matches are counted. If the cluster is the only
  // candidate and the decision is not explained, counting may stop at the request's replicas.
  [[nodiscard]] virtual NodeRoom RoomOnNodes(Slot cluster, std::size_t replica,
                                             const Selector& among) const = 0;
  // Says what keeps the cluster's nodes from taking more of that replica.
  [[nodiscard]] virtual Limit LimitOnNodes(Slot cluster, std::size_t replica) const = 0;

  // Says what keeps the candidate from taking more. That is what stopped the replicas when they
  // were tried on its nodes or, if nothing did, what the profile's RoomEstimator says.
  [[nodiscard]] virtual Limit LimitOf(const Candidate& candidate) const = 0;
  // Whether a repairer has yet to run. If so, a failure of the selector or the divider is not
  // final.
  [[nodiscard]] virtual bool proposing() const = 0;

  // Calls work(i) for each i below `count`. `rows` is the number of nodes or clusters that the
  // calls go over in all. If it is large enough, the calls run on several threads.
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
    // If this has a cause, these clusters would refuse the pods, and so have no room.
    Limit refusal;
    // A decision repeats these warnings and checks if it adds replicas to one of these clusters.
    // The engine sets Unchecked::cluster. It gives replicas first to the clusters that have no such
    // check.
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

  // Returns a number for each cluster, indexed by slot. Clusters with the same number get the same
  // rewrite, and those with 0 get none. An empty result stands for all 0, and costs the request
  // nothing more. `request` is as it was written, before any other PodRewriter. `state` is passed
  // on to RewritePods.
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
  // Drops the clusters that it refuses from `selection`. Word each reason so that it can follow a
  // count, as in "2 untolerated taint spot:NoSchedule".
  virtual void Filter(const Cycle& cycle, const ClusterBlock& clusters,
                      Selection& selection) const = 0;
};

// Says how many more replicas each candidate takes.
class RoomEstimator : public virtual Plugin {
 public:
  // Sets each candidate's `room`, `cap` and `basis`. For a set of components, it may also convert
  // `held` to a number of sets. The candidates are in slot order.
  virtual void Estimate(Cycle& cycle, std::span<Candidate> candidates) const = 0;
  // The most replicas that the cluster can take even with new nodes or evictions, as under a quota.
  [[nodiscard]] virtual std::int32_t Ceiling(const Cycle& /*cycle*/,
                                             const Candidate& /*candidate*/) const {
    return kUnlimited;
  }
  // Says what limits the candidate's room. It is called only for failures and explanations.
  [[nodiscard]] virtual Limit LimitOf(const Cycle& cycle, const Candidate& candidate) const = 0;
};

// Ranks the candidates. The profile weighs each scorer, and the scores add up.
class ClusterScorer : public virtual Plugin {
 public:
  // Returns false to be skipped. The candidates are in slot order, and have their room.
  virtual bool PreScore(Cycle& /*cycle*/, std::span<const Candidate> /*all*/) const { return true; }
  // Sets scores[i] for each candidates[i]. A call may be given only some of the candidates.
  virtual void Score(const Cycle& cycle, std::span<const Candidate> candidates,
                     std::span<std::int32_t> scores) const = 0;
  // Sees all scores at once, and must leave them in 0..kMaxScore.
  virtual void NormalizeScore(const Cycle& /*cycle*/, std::span<std::int32_t> /*scores*/) const {}
  // Whether the score counts in Candidate::preference.
  [[nodiscard]] virtual bool steers_division() const { return true; }
};

// Chooses which of the candidates the workload uses.
class ClusterSelector : public virtual Plugin {
 public:
  // Fills `chosen`, which is empty, with pointers into `candidates`, which must keep their order.
  virtual std::optional<Failure> Select(Cycle& cycle, std::span<Candidate> candidates,
                                        Chosen& chosen) const = 0;
};

// Divides the replicas among the chosen clusters.
class ReplicaDivider : public virtual Plugin {
 public:
  // Sets the chosen clusters' `replicas`.
  virtual std::optional<Failure> Divide(Cycle& cycle, const Chosen& chosen) const = 0;
};

// Checks the clusters and shares that the selector and the divider propose, and corrects them.
class PlacementRepairer : public virtual Plugin {
 public:
  // Leaves `chosen` as it is if it keeps every rule, and otherwise replaces it. `proposed` is false
  // if selection or division failed. It is called again whenever trying the replicas on the nodes
  // lowers a Candidate::cap. If it fails with kWouldMoveReplicas, it leaves in `chosen` the answer
  // that would move them, so that the engine can try that on the nodes.
  virtual std::optional<Failure> Repair(Cycle& cycle, std::span<Candidate> candidates,
                                        bool proposed, Chosen& chosen) const = 0;
  // Whether the request's running replicas must stay where they are, judged by these candidates.
  // If so, a later group of affinities may not move them either.
  [[nodiscard]] virtual bool PinsReplicas(const Cycle& cycle,
                                          std::span<const Candidate> candidates) const = 0;

  // Returns a sentence for each rule of the placement that the clusters `used` break with their
  // `replicas`, such as "its spread by region is 1, below minGroups 2". Room is not judged. The
  // cache's write lock may be held, so this should count and not search. The default asks Repair
  // whether it would change anything.
  [[nodiscard]] virtual std::vector<std::string> Faults(Cycle& cycle,
                                                        std::span<Candidate> candidates,
                                                        std::span<Candidate* const> used) const;
  // Works out Decision::partial after a failure. It raises the candidates' `replicas` as far as
  // their room and the placement's maximums allow, and lowers none. Replicas that are divided add
  // up to at most `total`. Minimums and minGroups may be left unmet. The default adds nothing.
  virtual void FillPartly(const Cycle& /*cycle*/, std::span<Candidate> /*candidates*/,
                          std::int32_t /*total*/) const {}
};

}  // namespace placement
