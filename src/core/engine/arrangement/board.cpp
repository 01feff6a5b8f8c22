#include "src/core/engine/arrangement/board.hpp"

#include <algorithm>
#include <functional>
#include <string_view>

#include "cache/fleet_data.hpp"

namespace placement::arrangement {
namespace {

// These hashes are only compared, so the order of loading cannot show through them.
std::uint64_t Mix(std::uint64_t hash, std::uint64_t value) {
  return HashCombine(HashCombine(hash, value + 1), 0);
}

}  // namespace

Board::Board(const Survey& survey, std::span<const Seat> nodes)
    : survey_(survey),
      problem_(survey.problem()),
      shapes_(problem_.pods.size() * problem_.sites.size()),
      room_(problem_.pods.size()) {
  forks_.reserve(problem_.sites.size());
  for (const detail::ClusterData* site : problem_.sites) forks_.push_back(*site);
  for (const Pods& each : problem_.pods) left_.push_back(each.count);
  Seats sorted(nodes.begin(), nodes.end());
  std::ranges::sort(sorted, {}, [&](Seat seat) {
    return std::pair<std::uint32_t, std::string_view>(
        seat.site, forks_[seat.site].block(BlockOf(seat.node)).name(RowOf(seat.node)));
  });
  nodes_.reserve(sorted.size());
  for (const Seat seat : sorted) {
    Node& node = nodes_.emplace_back(Node{seat});
    node.taken.resize(left_.size());
    node.copies.resize(left_.size());
    node.kind = KindOf(node);
    Enter(nodes_.size() - 1);
  }
}

Seats Board::seats() const {
  Seats seats;
  seats.reserve(history_.size());
  for (const Done& each : history_) seats.push_back(nodes_[each.node].seat);
  return seats;
}

bool Board::MayExceed(std::size_t count) const {
  if (problem_.are_alike())
    return placed() + static_cast<std::size_t>(std::min(room_[0], left_[0])) > count;
  return std::ranges::equal(room_, left_, std::greater_equal<>());
}

std::size_t Board::NextPods() const {
  return static_cast<std::size_t>(
      std::ranges::find_if(left_, [](std::int64_t left) { return left > 0; }) - left_.begin());
}

bool Board::Allows(std::size_t pods, std::uint32_t site) const {
  const Pods& own = problem_.pods[pods];
  const auto taken = [&](std::size_t which) { return shapes_[which * forks_.size() + site].taken; };
  if (taken(pods) >= own.sites[site].most) return false;
  return own.with == Pods::kAnywhere ||
         taken(own.with) == problem_.pods[own.with].count - left_[own.with];
}

Board::Shape& Board::ShapeAt(std::size_t pods, std::uint32_t site) {
  Shape& shape = shapes_[pods * forks_.size() + site];
  if (shape.filters) return shape;
  const PodPlan& plan = *problem_.pods[pods].sites[site].plan;
  shape.interests.emplace(
      shape.filters.emplace(plan, detail::Access::View(forks_[site]), PodPlan::Depth::kNominees));
  shape.resident = detail::ResidentOf(plan.cycle.replica);
  return shape;
}

std::uint64_t Board::KindOf(const Node& node) {
  const auto [site, slot] = node.seat;
  traits_.clear();
  if (problem_.are_alike()) {
    ShapeAt(0, site).interests->AppendTraits(slot, traits_);  // NOLINT(*-optional-access)
  } else {
    survey_.AppendTraits(node.seat, traits_);
    const detail::ResourceTable& resources = forks_[site].block(BlockOf(slot)).resources;
    for (std::size_t pods = 0; pods < left_.size(); ++pods) {
      for (const Demand& demand : survey_.DemandsOf(site, pods))
        traits_.push_back(resources.Find(demand.resource).free[RowOf(slot)]);
    }
  }
  std::uint64_t kind = Mix(0, site);
  for (const std::int64_t trait : traits_) kind = Mix(kind, static_cast<std::uint64_t>(trait));
  return kind;
}

// Works out the node's copies, and lists it under its kind.
void Board::Enter(std::size_t node) {
  Node& own = nodes_[node];
  const auto [site, slot] = own.seat;
  const detail::ResourceTable& resources = forks_[site].block(BlockOf(slot)).resources;
  for (std::size_t pods = 0; pods < left_.size(); ++pods) {
    std::int64_t copies = survey_.CopiesOn(own.seat, pods) - own.taken[pods];
    for (const Demand& each :
         problem_.are_alike() ? std::span<const Demand>() : survey_.DemandsOf(site, pods))
      copies = std::clamp<std::int64_t>(
          resources.Find(each.resource).free[RowOf(slot)] / each.amount, 0, copies);
    own.copies[pods] = static_cast<std::int32_t>(copies);
    room_[pods] += copies;
  }
  if (std::ranges::max(own.copies) > 0) kinds_[own.kind].emplace(-own.copies.front(), node);
}

void Board::Leave(std::size_t node) {
  const Node& own = nodes_[node];
  for (std::size_t pods = 0; pods < left_.size(); ++pods) room_[pods] -= own.copies[pods];
  if (std::ranges::max(own.copies) == 0) return;
  const auto kind = kinds_.find(own.kind);
  kind->second.erase({-own.copies.front(), node});
  if (kind->second.empty()) kinds_.erase(kind);
}

std::vector<Board::Move> Board::Moves() {
  const std::size_t pods = NextPods();
  // Like pods go where most is left, so that no domain of a spread runs out before it must. Unlike
  // pods go where they fit most tightly, which leaves whole nodes for the others.
  std::vector<std::pair<std::int64_t, std::size_t>> ranked;
  for (const auto& [kind, members] : kinds_) {
    const std::size_t node = members.begin()->second;
    const Node& own = nodes_[node];
    if (own.copies[pods] == 0 || !Allows(pods, own.seat.site) ||
        !ShapeAt(pods, own.seat.site).filters->Accepts(own.seat.node))  // NOLINT(*-optional-access)
      continue;
    ranked.emplace_back(own.copies[pods] * (problem_.are_alike() ? -std::ssize(members) : 1), node);
  }
  std::ranges::sort(ranked, std::greater<>());
  std::vector<Move> moves;
  moves.reserve(ranked.size());
  for (const auto& [merit, node] : ranked)
    moves.push_back({node, state_ + Mix(nodes_[node].kind, pods)});
  return moves;
}

// Puts one of the pods on the node's fork, or takes it off.
void Board::Count(std::size_t node, std::size_t pods, int change) {
  const auto [site, slot] = nodes_[node].seat;
  Shape& shape = ShapeAt(pods, site);
  NodeFilters& filters = shape.filters.value();  // NOLINT(*-optional-access)
  if (change > 0) {
    forks_[site].AddResident(slot, shape.resident, filters.cycle().interner);
    filters.AddPod(*shape.resident->pod_class, slot);
  } else {
    forks_[site].RemoveResident(slot, shape.resident, filters.cycle().interner);
    filters.RemovePod(*shape.resident->pod_class, slot);
  }
  nodes_[node].taken[pods] += change;
  shape.taken += change;
  left_[pods] -= change;
}

void Board::Place(const Move& move) {
  const std::size_t pods = NextPods();
  Node& node = nodes_[move.node];
  history_.push_back({move.node, pods, node.kind, std::exchange(state_, move.state)});
  Leave(move.node);
  Count(move.node, pods, 1);
  node.kind = problem_.are_alike() ? KindOf(node) : Mix(node.kind, pods);
  Enter(move.node);
}

void Board::Undo() {
  const Done done = history_.back();
  history_.pop_back();
  // The filters of the next Pods have seen the pod that now goes.
  if (const std::size_t next = NextPods(); next != done.pods && next < left_.size()) {
    for (Shape& shape : std::span(shapes_).subspan(next * forks_.size(), forks_.size())) {
      shape.interests.reset();
      shape.filters.reset();
    }
  }
  Leave(done.node);
  Count(done.node, done.pods, -1);
  nodes_[done.node].kind = done.kind;
  state_ = done.state;
  Enter(done.node);
}

}  // namespace placement::arrangement
