#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include "placement/plugin/cluster_plugin.hpp"

namespace placement {

class Attempt;

// What the cluster-level plugins see of an Attempt. It is a few pointers, so the engine makes one
// wherever it wants the plugins to see the attempt differently.
class Context final : public Cycle {
 public:
  enum class Purpose : std::uint8_t {
    kDecide,
    kPropose,     // A failure is not the last word, so nobody need work out what limits a cluster.
    kAsNewcomer,  // The filters are told of no current cluster.
  };

  // `variant` says which of the request's PodSets the plugins take for its replicas.
  Context(Attempt& attempt, CycleState& state, Purpose purpose = Purpose::kDecide,
          std::size_t variant = 0)
      : attempt_(attempt), state_(state), purpose_(purpose), variant_(variant) {}

  [[nodiscard]] const Request& request() const override;
  [[nodiscard]] const FleetView& fleet() const override;
  [[nodiscard]] const Deadline& deadline() const override;
  [[nodiscard]] std::int32_t search_budget() const override;
  [[nodiscard]] CycleState& state() override { return state_; }
  [[nodiscard]] const CycleState& state() const override { return state_; }
  void Warn(std::string warning) override;
  void NoteUnchecked(Slot cluster, Unchecked check) override;
  [[nodiscard]] std::span<const Replica> replicas() const override;
  [[nodiscard]] std::span<const Replica> ReplicasIn(Slot cluster) const override;
  [[nodiscard]] bool is_component_set() const override;
  [[nodiscard]] const ClusterAffinity* affinity() const override;
  [[nodiscard]] std::span<const NamedAffinity> overflow() const override;
  [[nodiscard]] RowMask current(std::size_t block) const override;
  [[nodiscard]] bool reverses_ties() const override;
  [[nodiscard]] bool ties_favor_running() const override;
  [[nodiscard]] bool guards_running() const override;
  [[nodiscard]] IdleReplicas IdleIn(const Candidate& candidate) const override;
  [[nodiscard]] NodeRoom RoomOnNodes(Slot cluster, std::size_t replica,
                                     const Selector& among) const override;
  [[nodiscard]] Limit LimitOnNodes(Slot cluster, std::size_t replica) const override;
  [[nodiscard]] Limit LimitOf(const Candidate& candidate) const override;
  [[nodiscard]] bool proposing() const override { return purpose_ == Purpose::kPropose; }
  void ForEach(std::size_t count, std::size_t rows,
               const std::function<void(std::size_t)>& work) const override;

 private:
  Attempt& attempt_;
  CycleState& state_;
  Purpose purpose_;
  std::size_t variant_;
};

}  // namespace placement
