#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "src/core/engine/remedies/reprieve.hpp"

namespace placement {

// Finds the victims for one replica after another, of one shape and in one cluster. What it has
// worked out for a node stands until it is told of a change that bears on the node.
class VictimSearch {
 public:
  // Both must outlive it.
  VictimSearch(const Evaluation& eval, const PodPlan& plan);

  // The least harmful way to make room for one replica in `cluster`, ties to the lowest node name,
  // leaving out the nodes of `banned`.
  [[nodiscard]] std::optional<Eviction> Find(const detail::ClusterData& cluster,
                                             std::span<const Slot> banned,
                                             std::vector<std::string>& warnings);

  // A replica has gone to the node. With Reach::kCluster, it may have opened or closed others.
  void NoteReplica(Slot node, Reach reach);
  // These victims, which Find returned for `cluster`, are about to go.
  void NoteEviction(const detail::ClusterData& cluster, const Eviction& eviction);

 private:
  struct Entry {
    enum class State : std::uint8_t {
      kUnread,
      kBounded,   // eviction.harm is the least that it could be: that of the least important pod.
      kExamined,  // `eviction` is the node's.
      kHopeless,
    };
    State state = State::kUnread;
    bool is_plain = true;  // Of the pods that may go, only the requests matter to the filters.
    Eviction eviction;
  };
  class BlockSearch;

  void Forget(Slot node);
  void ForgetRules();

  const Evaluation& eval_;
  const PodPlan& plan_;
  std::vector<const Extender*> extenders_;  // Those that have a say in preemption.
  std::vector<std::vector<Entry>> blocks_;
};

// Whether an extender has a say in the victims for such a pod.
[[nodiscard]] bool ChoosesVictims(const Extender& extender, const PodSpec& pod);

// A pod, or the workload of a replica that is only reserved.
[[nodiscard]] ObjectRef NameOf(const detail::Resident& victim, const Evaluation& eval);

}  // namespace placement
