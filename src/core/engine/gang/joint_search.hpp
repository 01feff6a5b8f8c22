#pragma once

#include <cstddef>
#include <deque>
#include <map>
#include <optional>
#include <span>
#include <vector>

#include "src/core/engine/arrangement/problem.hpp"
#include "src/core/engine/evaluation.hpp"
#include "src/core/engine/placer.hpp"

namespace placement {

// Searches for nodes for all the new pods of a gang at once, in every cluster that their filters
// allow. It knows no other rule about clusters, so what it finds must be decided again.
class JointSearch {
 public:
  // `tried` has a decision for each member. A member that it places wholly in clusters without
  // known nodes is left out. `placer` and the members must outlive this. Throws if a plugin
  // fails or the deadline passes.
  JointSearch(const Placer& placer, Snapshot fleet, std::span<const Request* const> members,
              std::span<const Decision> tried);

  [[nodiscard]] bool found() const { return found_; }
  [[nodiscard]] bool gave_up() const { return gave_up_; }

  // These two are for placing the members again. REQUIRES: found().
  [[nodiscard]] const std::vector<std::size_t>& order() const { return order_; }
  [[nodiscard]] std::span<const detail::Addition> AdditionsOf(std::size_t member) const {
    return members_[member].additions;
  }

 private:
  struct Member {
    Prepared prepared;
    std::optional<Evaluation> eval;
    std::int32_t units = 0;                 // That need nodes.
    std::map<Slot, std::int32_t> ceilings;  // Of the clusters that it may use.
    std::vector<detail::Addition> additions;
  };
  // A member's pods of one shape, which are all or part of one of the problem's Pods.
  struct Part {
    std::size_t member = 0;
    std::size_t shape = 0;
  };

  bool Prepare(const Request& request, Member& member) const;
  void Pose(std::size_t index);
  void ShareOut(const arrangement::Seats& seats);

  const Placer& placer_;
  Snapshot fleet_;
  std::deque<Member> members_;
  std::vector<Slot> sites_;
  arrangement::Problem problem_;
  std::vector<Part> parts_;  // In the order of the problem's Pods.
  std::vector<std::size_t> order_;
  bool found_ = false;
  bool gave_up_ = false;
};

}  // namespace placement
