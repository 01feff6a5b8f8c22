#include <algorithm>

#include "src/core/framework/node_filters.hpp"

namespace placement {

NodeFilters::Interests::Interests(const NodeFilters& filters) : filters_(filters) {
  for (const Active& filter : filters.active_) {
    const NodeFilter::Interest interest =
        filter.stage->Call(&NodeFilter::InterestOf, filters.cycle_);
    demands_.insert(demands_.end(), interest.demands.begin(), interest.demands.end());
    if (interest.pods) {
      of_pods_.push_back(&filter);
    } else if (interest.demands.empty()) {
      of_nodes_.push_back(&filter);
    }
  }
}

RowMask NodeFilters::Interests::PassingAnyway(std::size_t block) const {
  const NodeBlock nodes = filters_.cycle_.cluster.block(block);
  RowMask rows = nodes.present();
  for (const Active* filter : of_nodes_) rows = filters_.Apply(*filter, nodes, rows);
  return rows;
}

RowMask NodeFilters::Interests::PassingRules(std::size_t block, RowMask rows) const {
  const NodeBlock nodes = filters_.cycle_.cluster.block(block);
  for (const Active* filter : of_pods_) rows = filters_.Apply(*filter, nodes, rows);
  return rows;
}

std::optional<Reach> NodeFilters::Interests::ReachOf(const PodClass& pod) const {
  std::optional<Reach> furthest;
  for (const Active* filter : of_pods_)
    furthest = std::max(furthest, filter->stage->Call(&NodeFilter::ReachOf, filters_.cycle_, pod));
  return furthest;
}

void NodeFilters::Interests::AppendTraits(Slot node, Traits& traits) const {
  const NodeBlock nodes = filters_.cycle_.cluster.block(BlockOf(node));
  for (const Active* filter : of_pods_) {
    if (filter->verdict == NodeFilter::Verdict::kSkip ||
        filter->stage->Call(&NodeFilter::FilterTraits, filters_.cycle_, node, traits))
      continue;
    traits.push_back(filters_.Apply(*filter, nodes, RowMask::Of(RowOf(node))).empty() ? 0 : 1);
  }
}

}  // namespace placement
