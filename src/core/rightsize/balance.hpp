#pragma once

#include <optional>
#include <span>
#include <vector>

#include "src/core/rightsize/layout.hpp"

namespace placement::rightsize {

// What a cluster's pods need and what its nodes supply, as sums. Each line of the balance is one
// resource on one set of nodes, for the pods that can use no other node, or else a least number of
// nodes. Every safe plan keeps every line, but sums alone do not make pods fit.
class Balance {
 public:
  using Lines = std::vector<double>;

  // `layout` must outlive it, and must not change meanwhile.
  explicit Balance(const Layout& layout);

  [[nodiscard]] const Lines& needs() const { return needs_; }
  // What is left on each line, over its need.
  [[nodiscard]] const Lines& surplus() const { return surplus_; }
  // What the refit adds to each line.
  [[nodiscard]] Lines ChangeOf(const Refit& refit) const;
  [[nodiscard]] bool Allows(const Refit& refit) const;
  // Adds what the pod needs, so many times, to the lines that it is on.
  void AddNeedsOf(Id pod, double times, Lines& lines) const;
  // Raises the needs for cpu and memory on all nodes together by this share.
  [[nodiscard]] Lines NeedsWithSlack(double share) const;

  // No safe plan leaves the cluster cheaper.
  [[nodiscard]] double LowerBound() const;

  struct Limits {
    std::vector<bool> kept;            // By node: it stays, like a pinned one.
    std::vector<std::int64_t> to_add;  // By offer, the most new nodes.
  };
  [[nodiscard]] Limits FullLimits() const;
  // The refit that seems cheapest among those that supply `needs`, or as much as there is.
  [[nodiscard]] std::optional<Refit> Cheapest(const Lines& needs, const Limits& limits) const;

 private:
  struct Line {
    std::size_t set = 0;  // In sets_.
    std::size_t resource = 0;
  };

  void ChooseSets();
  [[nodiscard]] Lines SupplyOf(const Machine& machine, std::span<const Id> pods) const;
  [[nodiscard]] Lines UsableSupplyOf(Id node) const;

  const Layout& layout_;
  const Inventory& inventory_;
  std::vector<detail::NodeSet> sets_;      // The first has every machine that any pod may use.
  std::vector<Line> lines_;                // Those of resources. The numbers of nodes follow them.
  std::vector<std::vector<bool>> within_;  // By reach and set: whether the set has all of it.
  Lines needs_, surplus_;
  std::vector<Lines> of_nodes_, of_offers_;
};

}  // namespace placement::rightsize
