#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string_view>
#include <vector>

#include "cache/fleet_data.hpp"
#include "src/core/engine/arrangement/problem.hpp"
#include "src/core/framework/node_filters.hpp"

namespace placement::arrangement {

// What the nodes take at most of a problem's pods, before any is placed.
class Survey {
 public:
  // The nodes of one site that have one value of a label.
  struct Domain {
    std::string_view value;
    Seats nodes;
    bool may_hold_all = false;
    std::int64_t room = 0;  // For the first Pods.
  };

  // `problem` must outlive it.
  Survey(const Problem& problem, PodPlan::Depth depth);

  [[nodiscard]] const Problem& problem() const { return problem_; }
  [[nodiscard]] std::int64_t pod_count() const;

  // How many of the Pods at this position the node takes at most.
  [[nodiscard]] std::int32_t CopiesOn(Seat seat, std::size_t pods) const {
    const Shape* own = shape(seat.site, pods);
    return own != nullptr ? own->copies[BlockOf(seat.node)][RowOf(seat.node)] : 0;
  }
  void LimitCopies(Seat seat, std::size_t pods, std::int32_t most);
  [[nodiscard]] std::span<const Demand> DemandsOf(std::uint32_t site, std::size_t pods) const;

  // The nodes that take any pod.
  [[nodiscard]] Seats Nodes() const;
  // The same by domain. Those that may hold all pods come first, the tightest leading, which keeps
  // large domains for large requests. The others follow from the roomiest on.
  [[nodiscard]] std::vector<Domain> DomainsBy(SymbolId key) const;

  // The node label whose one value all of the first Pods must share, because they want to be near
  // their like and none runs yet. None if there is no such label.
  [[nodiscard]] SymbolId ConfiningKey() const;

  // Two nodes that are equal in these, and in what they have free, can stand in for each other.
  void AppendTraits(Seat seat, Traits& traits) const;

 private:
  struct Shape {
    Shape(const PodPlan& plan, const detail::ClusterData& cluster, PodPlan::Depth depth)
        : filters(plan, detail::Access::View(cluster), depth), interests(filters) {}

    NodeFilters filters;
    NodeFilters::Interests interests;
    std::vector<RowValues> copies;  // By block.
  };

  [[nodiscard]] const Shape* shape(std::uint32_t site, std::size_t pods) const {
    return shapes_[site * problem_.pods.size() + pods].get();
  }
  [[nodiscard]] bool TakesAny(Seat seat) const;

  const Problem& problem_;
  std::vector<std::unique_ptr<Shape>> shapes_;
  // By site, the topologies through which one pod's node can bear on another's.
  std::vector<std::vector<std::shared_ptr<const Topology>>> topologies_;
};

// For replicas that open or close other nodes: whether the order in which they take theirs can
// decide how many fit. It cannot if all that does so is one spread or one anti-affinity.
[[nodiscard]] bool OrderMatters(const Replica& replica, const detail::ClusterData& cluster);

// Whether the replica must be near pods that are like itself.
[[nodiscard]] bool SeeksItsLike(const Replica& replica);

}  // namespace placement::arrangement
