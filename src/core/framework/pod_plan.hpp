#pragma once

#include <boost/container/small_vector.hpp>
#include <forward_list>
#include <memory>

#include "src/core/framework/pipeline.hpp"

namespace placement {

// The node plugins' preparation for one pod shape: what PreFilter and PreScore left, and which of
// them did not skip. It is only read afterwards, so clusters can share it across threads.
class PodPlan {
 public:
  // Filters come in this order, and a run may stop after any of the three.
  enum class Depth : std::uint8_t { kPlugins, kNominees, kExtenders };

  // Unless `depth` is kExtenders, no extender is asked, for filtering or for scores.
  PodPlan(const Pipeline& pipeline, const Request& request, const Replica& replica,
          const FleetView& fleet, Depth depth, const Deadline& deadline = {});
  PodPlan(const PodPlan&) = delete;
  PodPlan& operator=(const PodPlan&) = delete;

  struct Filter {
    const Stage<NodeFilter>* stage;
    Depth depth = Depth::kPlugins;
  };

  PodCycle cycle;
  boost::container::small_vector<Filter, 12> filters;
  boost::container::small_vector<const Stage<NodeScorer>*, 12> scorers;

 private:
  // Stands for a PreFilter's PodCycle::only among the filters.
  struct NameFilter {
    std::unique_ptr<const NodeFilter> filter;
    Stage<NodeFilter> stage;
  };
  std::forward_list<NameFilter> name_filters_;
};

}  // namespace placement
