#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "src/core/engine/job.hpp"
#include "src/core/engine/trial.hpp"
#include "src/core/framework/cluster_stages.hpp"

namespace placement {

// A job tried on one group of its cluster affinities. cycle.cpp has the steps, preemption.cpp and
// recheck.cpp two variations on them, and attempt.cpp what plugins may ask along the way.
class Attempt final : public Cycle {
 public:
  // `group` is null for a placement without ordered groups.
  Attempt(Job& job, const AffinityGroup* group);
  Attempt(const Attempt&) = delete;
  Attempt& operator=(const Attempt&) = delete;
  ~Attempt() = default;

  struct Terms {
    bool pinned = false;  // An earlier group found that the running replicas must stay.
    bool preempt = false;
  };

  // On success, chosen() is the answer.
  std::optional<Failure> Run(const Terms& terms);
  // In place of Run: whether an earlier decision still holds, and if so what it adds.
  bool Recheck(const Decision& decision, std::vector<detail::Addition>& additions);
  // In place of Run: only finds the candidates and, if asked, their room.
  void Survey(bool with_room);
  // In place of Run, after a failure: chosen() becomes the placement with the most replicas that
  // fit, up to `total`, where each current cluster has at least its entry of `floors`.
  void FillPartly(std::span<const ClusterReplicas> floors, std::int32_t total);
  // In place of Run: the current clusters that are closed.
  [[nodiscard]] std::vector<Slot> FindClosed();

  [[nodiscard]] const Job& job() const { return job_; }
  [[nodiscard]] const ClusterFilters& filters() const { return filters_; }
  [[nodiscard]] std::span<const Candidate> candidates() const { return candidates_; }
  [[nodiscard]] std::span<const ClusterScoreColumn> score_columns() const { return score_columns_; }
  // In rank order, without those that get nothing.
  [[nodiscard]] std::span<Candidate* const> chosen() const { return chosen_.clusters; }
  [[nodiscard]] std::span<const Candidate* const> full() const { return chosen_.full; }
  [[nodiscard]] bool KeepsRunningReplicas() const;
  // How many replicas, or sets, the answer adds to a chosen cluster.
  [[nodiscard]] std::int32_t AddedTo(const Candidate& candidate) const;
  [[nodiscard]] detail::Addition AdditionTo(const Candidate& candidate, std::size_t shape) const;
  // Null if nothing was tried on the cluster's nodes.
  [[nodiscard]] const Trial* TrialOn(Slot cluster) const;
  // The cluster's trial, which is made if there is none; and a new one in its place.
  Trial& StartTrial(Slot cluster);
  Trial& RestartTrial(Slot cluster);
  // Whether the repairer finds an answer within the caps as they are.
  bool HasAnswer();
  // What the cluster takes however many nodes it has or frees.
  [[nodiscard]] std::int32_t CeilingOf(const Candidate& candidate) const;

  [[nodiscard]] bool HasRealNodes(Slot cluster) const;
  [[nodiscard]] bool HasGroups(Slot cluster) const;  // That this profile draws on.
  [[nodiscard]] bool HasNodes(Slot cluster) const {
    return HasRealNodes(cluster) || HasGroups(cluster);
  }
  [[nodiscard]] const std::vector<std::string>& warnings() const { return warnings_; }

  [[nodiscard]] const Request& request() const override { return job_.request; }
  [[nodiscard]] const FleetView& fleet() const override { return job_.fleet; }
  [[nodiscard]] const Deadline& deadline() const override { return job_.splitter.deadline(); }
  [[nodiscard]] CycleState& state() override { return state_; }
  [[nodiscard]] const CycleState& state() const override { return state_; }
  void Warn(std::string warning) override { warnings_.push_back(std::move(warning)); }
  [[nodiscard]] std::span<const Replica> replicas() const override { return job_.replicas; }
  [[nodiscard]] bool is_component_set() const override { return job_.is_set; }
  [[nodiscard]] const ClusterAffinity* affinity() const override;
  [[nodiscard]] std::span<const NamedAffinity> overflow() const override;
  [[nodiscard]] RowMask current(std::size_t block) const override;
  [[nodiscard]] bool reverses_ties() const override;
  [[nodiscard]] bool ties_favor_running() const override {
    return job_.pipeline.ties == Ties::kFair;
  }
  [[nodiscard]] bool guards_running() const override { return job_.pipeline.guards_running(); }
  [[nodiscard]] IdleReplicas IdleIn(const Candidate& candidate) const override;
  [[nodiscard]] NodeRoom RoomOnNodes(Slot cluster, std::size_t replica,
                                     const Selector& among) const override;
  [[nodiscard]] Limit LimitOnNodes(Slot cluster, std::size_t replica) const override;
  [[nodiscard]] Limit LimitOf(const Candidate& candidate) const override;
  [[nodiscard]] bool proposing() const override { return proposing_; }
  void ForEach(std::size_t count, std::size_t rows,
               const std::function<void(std::size_t)>& work) const override;

 private:
  void GatherCandidates(std::span<const RowMask> passed);
  void EstimateRoom();
  void FillWithinCaps(std::span<const std::int32_t> floors, std::int32_t total, bool grows);
  std::optional<Failure> Propose();
  std::optional<Failure> RepairUntilItFits(bool proposed);
  void KeepThoseInUse();
  void KeepEmptyClusters();
  bool TryOnNodes();
  bool MakeRoom();
  void AddUpcomingRoom();
  std::optional<Failure> RepairOrGrow(bool proposed);
  bool Adopt(const Decision& decision);

  Job& job_;
  const AffinityGroup* group_;
  CycleState state_;
  std::vector<std::string> warnings_;
  bool proposing_ = false;
  bool as_newcomer_ = false;            // The filters are told of no current cluster.
  std::map<Slot, std::string> closed_;  // With the reason of the filter that would refuse each.
  bool nodes_unlimited_ = false;        // So that the estimator shows what else caps a cluster.
  std::vector<Candidate> candidates_;   // In slot order.
  std::vector<ClusterScoreColumn> score_columns_;
  Chosen chosen_;
  std::map<Slot, Trial> trials_;
  bool may_grow_ = false;
  std::map<Slot, std::int32_t>
      unseen_;              // Of clusters with groups, the room that only a summary shows.
  ClusterFilters filters_;  // Last, because its PreFilters see all the rest.
};

}  // namespace placement
