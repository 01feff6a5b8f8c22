// A trial places replicas on a fork of one cluster, with one NodeAssigner for each pod set. When a
// replica fits nowhere, a remedy changes a copy of the cluster, by adding nodes or by removing
// victims. A new assigner then takes over on that copy and inherits the picks so far, because an
// assigner's scores and masks are only good for the cluster that it scanned.

#include "src/core/engine/trial.hpp"

#include <algorithm>

#include "cache/room/disruptions.hpp"
#include "cache/room/node_groups.hpp"

namespace placement {

bool Trial::Place(std::size_t shape, std::int32_t count, Remedies remedies) {
  if (shape == shapes_.size()) {
    const detail::ClusterData& cluster =
        shape == 0 ? eval_->data.clusters[cluster_] : shapes_.back().assigner->Finish();
    auto assigner = std::make_unique<NodeAssigner>(eval_->plan(cluster_, shape), cluster,
                                                   eval_->splitter, among_);
    for (const detail::Addition& each : eval_->arranged) {
      if (each.cluster != cluster_ ||
          each.replica->component != eval_->pods.In(cluster_)[shape].component)
        continue;
      for (const Slot node : each.nodes) assigner->Prefer(node);
    }
    for (const detail::Spot& spot : eval_->nominated) {
      if (spot.cluster == cluster_) assigner->Prefer(spot.node);
    }
    shapes_.push_back({.assigner = std::move(assigner)});
  }
  while (!shapes_[shape].assigner->PlaceUpTo(static_cast<std::size_t>(count))) {
    if (remedies.grow &&
        AddNodes(shape, count - std::ssize(picks(shape)), remedies.create_groups)) {
      shapes_[shape].victims.reset();  // A new domain may change what any node takes.
      continue;
    }
    if (remedies.evict && Evict(shape)) continue;
    if (stuck_ == nullptr) stuck_ = shapes_[shape].assigner.get();
    return false;
  }
  return true;
}

bool Trial::Evict(std::size_t shape) {
  Shape& own = shapes_[shape];
  const detail::ClusterData& cluster = own.assigner->Finish();
  if (own.victims == nullptr)
    own.victims = std::make_unique<VictimSearch>(*eval_, eval_->plan(cluster_, shape));
  for (; own.noted < own.picks().size(); ++own.noted)
    own.victims->NoteReplica(own.picks()[own.noted].node,
                             own.assigner->has_reached_others() ? Reach::kCluster : Reach::kNode);
  std::vector<Slot> banned;
  while (std::optional<Eviction> eviction = own.victims->Find(cluster, banned, warnings_)) {
    auto after = std::make_unique<detail::ClusterData>(cluster);
    for (const auto& victim : eviction->victims)
      detail::Evict(*after, eviction->node, victim, eval_->fleet.interner());
    std::unique_ptr<NodeAssigner> next = Successor(shape, *after);
    const std::size_t pick = own.picks().size();
    if (!next->Take(eviction->node)) {
      // Only now is an extender asked about the node, and it may refuse it.
      const NodeFilters plugins(eval_->plan(cluster_, shape), detail::Access::View(*after),
                                PodPlan::Depth::kNominees);
      if (plugins.Accepts(eviction->node)) {
        banned.push_back(eviction->node);
        continue;
      }
      next->TakeUnchecked(eviction->node);
      eviction->in_vain = true;
    }
    stuck_ = nullptr;
    own.victims->NoteEviction(cluster, *eviction);
    own.assigner = std::move(next);
    own.changed = std::move(after);
    own.evictions.push_back({pick, *std::move(eviction)});
    return true;
  }
  return false;
}

std::unique_ptr<NodeAssigner> Trial::Successor(std::size_t shape,
                                               const detail::ClusterData& cluster) const {
  auto next = std::make_unique<NodeAssigner>(eval_->plan(cluster_, shape), cluster, eval_->splitter,
                                             among_);
  if (shapes_[shape].assigner != nullptr) next->Inherit(picks(shape));
  return next;
}

bool Trial::Follow(const detail::ClusterData& cluster, const NodesByShape& nodes) {
  auto start = std::make_unique<detail::ClusterData>(cluster);
  std::vector<std::unique_ptr<NodeAssigner>> assigners;
  for (std::size_t shape = 0; shape < nodes.size(); ++shape) {
    auto next = std::make_unique<NodeAssigner>(eval_->plan(cluster_, shape),
                                               shape == 0 ? *start : assigners.back()->Finish(),
                                               eval_->splitter);
    for (const Slot node : nodes[shape]) next->Prefer(node);
    if (!next->PlaceUpTo(nodes[shape].size())) return false;
    assigners.push_back(std::move(next));
  }
  shapes_.resize(nodes.size());
  for (std::size_t shape = 0; shape < nodes.size(); ++shape) {
    shapes_[shape].assigner = std::move(assigners[shape]);
    shapes_[shape].victims.reset();
  }
  shapes_.front().changed = std::move(start);
  among_ = {};
  stuck_ = nullptr;
  return true;
}

void Trial::Clear() {
  shapes_.clear();
  among_ = {};
  stuck_ = nullptr;
}

std::int32_t Trial::OnNodes(std::size_t shape, std::int32_t units) const {
  return std::max(0, units - unseen_) * eval_->pods.In(cluster_)[shape].count;
}

std::int32_t Trial::FitWith(std::int32_t units, Remedies remedies) {
  if (!eval_->is_set && (eval_->pods.size() > 1 || eval_->request.exclusive))
    return FitGroups(units, remedies);
  if (eval_->chooses_nodes && Arrange(eval_->is_set ? 1 : units)) return eval_->is_set ? 1 : units;
  if (!eval_->is_set) {
    if (Place(0, OnNodes(0, units), remedies)) return units;
    return unseen_ +
           static_cast<std::int32_t>(picks(0).size()) / eval_->pods.In(cluster_).front().count;
  }
  for (std::size_t shape = shapes_.size(); shape < eval_->pods.size(); ++shape)
    Place(shape, OnNodes(shape, 1), remedies);
  return stuck_ == nullptr ? 1 : 0;
}

// Too many of one pod set can crowd out the next, so each count of groups is tried from the start.
std::int32_t Trial::FitGroups(std::int32_t units, Remedies remedies) {
  if (units <= groups_) return units;
  // A trial that has grown keeps doing so, since it starts over here.
  if (!remedies.grow) remedies = growing_;
  const auto fits = [&](std::int32_t count) {
    const bool gave_up = gave_up_;
    Restart().growing_ = remedies;
    gave_up_ = gave_up;
    if (const auto& exclusive = eval_->request.exclusive) {
      if (!eval_->chooses_nodes || !ArrangeApart(*exclusive, count - unseen_))
        PlaceApart(*exclusive, count - unseen_, remedies);
    } else if (!eval_->chooses_nodes || !Arrange(count)) {
      for (std::size_t shape = 0; shape < eval_->pods.size(); ++shape)
        Place(shape, OnNodes(shape, count), remedies);
    }
    groups_ = stuck_ == nullptr ? count : 0;
    return stuck_ == nullptr;
  };
  if (fits(units)) return units;
  std::int32_t enough = 0;
  for (std::int32_t too_many = units; too_many - enough > 1;) {
    const std::int32_t middle = enough + (too_many - enough) / 2;
    (fits(middle) ? enough : too_many) = middle;
  }
  fits(enough);
  return enough;
}

std::int32_t Trial::Fit(std::int32_t units) { return FitWith(units, {}); }

std::int32_t Trial::Grow(std::int32_t units, bool with_new_groups) {
  growing_ = {.grow = true, .create_groups = with_new_groups};
  return FitWith(units, growing_);
}

std::span<const Trial::Pick> Trial::PicksFor(std::size_t shape, std::int32_t units) const {
  return picks(shape).first(
      std::min(picks(shape).size(), static_cast<std::size_t>(OnNodes(shape, units))));
}

std::optional<std::size_t> Trial::GroupOfNew(Slot node) const {
  const auto found = new_nodes_.find(node);
  return found != new_nodes_.end() ? std::optional(found->second) : std::nullopt;
}

std::optional<Harm> Trial::Force(std::int32_t unit) {
  Harm harm;
  if (!eval_->is_set) {
    const std::int32_t pods = OnNodes(0, unit);
    if (shapes_.empty() || std::ssize(picks(0)) < pods) {
      exhausted_ = exhausted_ || !Place(0, pods, {.evict = true});
      if (exhausted_) return std::nullopt;
    }
    auto step = std::ranges::lower_bound(
        evictions(0), static_cast<std::size_t>(OnNodes(0, unit - 1)), {}, &Step::pick);
    for (; step != evictions(0).end() && std::cmp_less(step->pick, pods); ++step)
      harm += step->eviction.harm;
    return harm;
  }
  if (stuck_ != nullptr && !exhausted_) {
    // Later components were tried around a gap, so the set starts again.
    const Remedies growing = growing_;
    Restart().growing_ = growing;
  }
  for (std::size_t shape = shapes_.size(); shape < eval_->pods.size() && !exhausted_; ++shape) {
    exhausted_ = !Place(shape, eval_->pods.In(cluster_)[shape].count,
                        {growing_.grow, growing_.create_groups, /*evict=*/true});
  }
  if (exhausted_) return std::nullopt;
  for (const Shape& shape : shapes_) {
    for (const Step& step : shape.evictions) harm += step.eviction.harm;
  }
  return harm;
}

std::pair<std::size_t, const detail::ClusterData&> Trial::Finish() {
  std::size_t shape = 0;
  while (shape + 1 < shapes_.size() && shapes_[shape].assigner.get() != stuck_) ++shape;
  return {shape, shapes_[shape].assigner->Finish()};
}

std::vector<std::string> Trial::Warnings() const {
  std::vector<std::string> all = warnings_;
  for (const Shape& shape : shapes_)
    std::ranges::copy(shape.assigner->warnings(), std::back_inserter(all));
  return all;
}

}  // namespace placement
