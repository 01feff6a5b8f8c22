#pragma once

#include <cstdint>
#include <optional>
#include <span>

#include "placement/plugin/limit.hpp"
#include "src/core/rightsize/layout.hpp"

namespace placement::rightsize {

// Tries refits of one cluster under the member's real filters and scores, and counts the work. A
// plan cannot choose a pod's node. It chooses only which nodes there are, and which pod goes next.
class Rehearser {
 public:
  // A unit of the budget is about the work of scheduling one pod in a small cluster.
  Rehearser(const Inventory& inventory, std::int64_t budget);

  struct Manner {
    bool to_the_end = false;    // Go on after a pod is stuck, to learn how many are.
    std::span<const Id> order;  // If it is empty, the rehearser chooses one.
    bool provisional = false;   // It is only a step of a search, so ties go by name alone.
  };
  // Adds the nodes, cordons those that go, and evicts their pods one by one. The moves are
  // those with ties broken by name, but the refit works only if it does with other ties too.
  [[nodiscard]] Rehearsal Try(const Layout& layout, Refit refit, const Manner& manner);
  // The layout after the refit, if that works.
  [[nodiscard]] std::optional<Layout> Apply(const Layout& layout, Refit refit,
                                            std::span<const Id> order = {});
  // Reaches the nodes of `wanted` from `origin` by a single refit, as a plan must.
  // REQUIRES: `wanted` has come from `origin`.
  [[nodiscard]] std::optional<Layout> Retrace(const Layout& origin, const Layout& wanted);
  // What keeps a stuck pod off the nodes. It has no cause if a node that is to go would take it.
  // REQUIRES: the rehearsal was provisional.
  [[nodiscard]] Limit Explain(const Layout& layout, const Rehearsal& rehearsal, Id pod) const;

  // Whether the budget would still pay for scheduling so many pods.
  [[nodiscard]] bool Affords(std::size_t pods) const {
    return budget_ > unit_ * static_cast<std::int64_t>(pods);
  }
  void Spend(std::size_t pods) { budget_ -= unit_ * static_cast<std::int64_t>(pods); }

 private:
  class Drain;

  // The pods that get stuck when the moves are made again from `start`, with other ties.
  std::vector<Rehearsal::Stuck> Replay(const Layout& layout, const Rehearsal& start,
                                       std::span<const Relocation> moves, bool to_the_end);

  const Inventory& inventory_;
  std::int64_t budget_;
  std::int64_t unit_;                       // What scheduling one pod costs in this cluster.
  std::shared_ptr<const PodClass> nobody_;  // That of ballast.
};

}  // namespace placement::rightsize
