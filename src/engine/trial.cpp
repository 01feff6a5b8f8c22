#include "src/engine/trial.hpp"

#include <algorithm>

namespace placement {

bool Trial::Place(std::size_t shape, std::int32_t count, bool may_evict) {
  if (shape == shapes_.size()) {
    const detail::ClusterData& cluster =
        shape == 0 ? job_->data.clusters[cluster_] : shapes_.back().assigner->Finish();
    auto assigner = std::make_unique<NodeAssigner>(job_->plan(shape), cluster, job_->splitter);
    for (const detail::Spot& spot : job_->nominated) {
      if (spot.cluster == cluster_) assigner->Prefer(spot.node);
    }
    shapes_.push_back({.assigner = std::move(assigner)});
  }
  while (!shapes_[shape].assigner->PlaceUpTo(static_cast<std::size_t>(count))) {
    if (may_evict && Evict(shape)) continue;
    if (stuck_ == nullptr) stuck_ = shapes_[shape].assigner.get();
    return false;
  }
  return true;
}

bool Trial::Evict(std::size_t shape) {
  Shape& own = shapes_[shape];
  const detail::ClusterData& cluster = own.assigner->Finish();
  std::vector<Slot> banned;
  while (std::optional<Eviction> eviction =
             FindEviction(*job_, shape, cluster, banned, warnings_)) {
    auto after = std::make_unique<detail::ClusterData>(cluster);
    for (const auto& victim : eviction->victims)
      after->Evict(eviction->node, victim, job_->fleet.interner());
    auto next = std::make_unique<NodeAssigner>(job_->plan(shape), *after, job_->splitter);
    next->Inherit(own.picks());
    const std::size_t pick = own.picks().size();
    if (!next->Take(eviction->node)) {
      // Only now is an extender asked about the node, and it may refuse it.
      const NodeFilters plugins(job_->plan(shape), detail::Access::View(*after),
                                PodPlan::Depth::kNominees);
      if (plugins.Accepts(eviction->node)) {
        banned.push_back(eviction->node);
        continue;
      }
      next->Insist(eviction->node);
      eviction->in_vain = true;
    }
    stuck_ = nullptr;
    own.assigner = std::move(next);
    own.after_evictions = std::move(after);
    own.evictions.push_back({pick, *std::move(eviction)});
    return true;
  }
  return false;
}

std::int32_t Trial::Fit(std::int32_t units) {
  if (!job_->is_set)
    return Place(0, units, false) ? units : static_cast<std::int32_t>(picks(0).size());
  for (std::size_t shape = shapes_.size(); shape < job_->replicas.size(); ++shape) {
    Place(shape, job_->replicas[shape].count, false);
  }
  return stuck_ == nullptr ? 1 : 0;
}

std::optional<Harm> Trial::Force(std::int32_t unit) {
  Harm harm;
  if (!job_->is_set) {
    if (shapes_.empty() || std::ssize(picks(0)) < unit) {
      exhausted_ = exhausted_ || !Place(0, unit, true);
      if (exhausted_) return std::nullopt;
    }
    const auto step =
        std::ranges::lower_bound(evictions(0), static_cast<std::size_t>(unit - 1), {}, &Step::pick);
    return step != evictions(0).end() && std::cmp_equal(step->pick, unit - 1) ? step->eviction.harm
                                                                              : harm;
  }
  if (stuck_ != nullptr && !exhausted_) {
    // Later components were tried around a gap, so the set starts again.
    stuck_ = nullptr;
    while (!shapes_.empty()) shapes_.pop_back();
  }
  for (std::size_t shape = shapes_.size(); shape < job_->replicas.size() && !exhausted_; ++shape) {
    exhausted_ = !Place(shape, job_->replicas[shape].count, true);
  }
  if (exhausted_) return std::nullopt;
  for (const Shape& shape : shapes_) {
    for (const Step& step : shape.evictions) harm += step.eviction.harm;
  }
  return harm;
}

std::vector<std::string> Trial::Warnings() const {
  std::vector<std::string> all = warnings_;
  for (const Shape& shape : shapes_)
    std::ranges::copy(shape.assigner->warnings(), std::back_inserter(all));
  return all;
}

}  // namespace placement
