#include "src/engine/trial.hpp"

namespace placement {

std::int32_t Trial::Fit(std::int32_t units) {
  for (std::size_t i = shapes_.size(); i < job_->replicas.size(); ++i) {
    const detail::ClusterData& cluster =
        i == 0 ? job_->data.clusters[cluster_] : shapes_.back()->Finish();
    shapes_.push_back(std::make_unique<NodeAssigner>(job_->plan(i), cluster, job_->splitter));
    if (job_->is_set && !shapes_[i]->PlaceUpTo(static_cast<std::size_t>(job_->replicas[i].count)) &&
        stuck_ == nullptr) {
      stuck_ = shapes_[i].get();
    }
  }
  if (job_->is_set) return stuck_ == nullptr ? 1 : 0;
  NodeAssigner& only = *shapes_.front();
  if (only.PlaceUpTo(static_cast<std::size_t>(units))) return units;
  stuck_ = &only;
  return static_cast<std::int32_t>(only.picks().size());
}

}  // namespace placement
