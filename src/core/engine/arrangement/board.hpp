#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <span>
#include <utility>
#include <vector>

#include "src/core/engine/arrangement/survey.hpp"

namespace placement::arrangement {

// Some nodes, on forks of their clusters, with the first so many pods of a problem on them. Pods
// come off in the reverse of the order in which they went on.
//
// Nodes that can stand in for each other are of one kind. Among like pods, a kind is the filters'
// Traits alone: its roomiest node can do whatever the others can. Among unlike pods, a kind also
// covers what a node had free and which pods it has been given.
class Board {
 public:
  struct Move {
    std::size_t node = 0;
    std::uint64_t state = 0;  // A hash of the board afterwards, whatever order led there.
  };

  // `survey` must outlive it.
  Board(const Survey& survey, std::span<const Seat> nodes);

  [[nodiscard]] std::size_t placed() const { return history_.size(); }
  [[nodiscard]] std::size_t kind_count() const { return kinds_.size(); }
  [[nodiscard]] Seats seats() const;

  // False if the nodes certainly take no more than `count` pods with those that they have. For
  // unlike pods, it is false unless they may take all.
  [[nodiscard]] bool MayExceed(std::size_t count) const;

  // One node of each kind that the filters accept for the next pod, the most promising last.
  [[nodiscard]] std::vector<Move> Moves();
  void Place(const Move& move);
  void Undo();

 private:
  struct Node {
    Seat seat;
    std::uint64_t kind = 0;
    std::vector<std::int32_t> taken;   // By Pods.
    std::vector<std::int32_t> copies;  // By Pods, how many more it takes at most.
  };
  struct Done {
    std::size_t node = 0;
    std::size_t pods = 0;
    std::uint64_t kind = 0, state = 0;  // Those before.
  };
  // One Pods at one site.
  struct Shape {
    std::optional<NodeFilters> filters;  // Made once the Pods before are all placed.
    std::optional<NodeFilters::Interests> interests;
    Cow<detail::Resident> resident;
    std::int32_t taken = 0;
  };
  // The roomiest first, and then by name.
  using Members = std::set<std::pair<std::int32_t, std::size_t>>;

  [[nodiscard]] std::size_t NextPods() const;
  [[nodiscard]] bool Allows(std::size_t pods, std::uint32_t site) const;
  Shape& ShapeAt(std::size_t pods, std::uint32_t site);
  [[nodiscard]] std::uint64_t KindOf(const Node& node);
  void Count(std::size_t node, std::size_t pods, int change);
  void Enter(std::size_t node);
  void Leave(std::size_t node);

  const Survey& survey_;
  const Problem& problem_;
  std::vector<detail::ClusterData> forks_;  // By site.
  std::vector<Node> nodes_;                 // By site and name.
  std::vector<Shape> shapes_;               // By Pods, and then by site.
  std::map<std::uint64_t, Members> kinds_;  // The nodes that take any more.
  std::vector<std::int64_t> left_, room_;   // By Pods: how many lack a node, and the nodes' copies.
  std::vector<Done> history_;
  std::uint64_t state_ = 0;
  Traits traits_;  // Only kept for its memory.
};

}  // namespace placement::arrangement
