#include "src/framework/pod_plan.hpp"

namespace placement {
namespace {

class OnlyNamed final : public NodeFilter {
 public:
  explicit OnlyNamed(PodCycle::NamedNodes only) : only_(std::move(only)) {}

  void Filter(const NodeCycle& /*cycle*/, const NodeBlock& nodes,
              Selection& selection) const override {
    RowMask named;
    for (const std::string& name : only_.names) named |= nodes.Named(name);
    selection.Keep(named, {only_.reason});
  }

 private:
  PodCycle::NamedNodes only_;
};

}  // namespace

PodPlan::PodPlan(const Pipeline& pipeline, const Request& request, const Replica& replica,
                 const FleetView& fleet)
    : cycle{request, replica, fleet, CycleState()} {
  std::ptrdiff_t named = 0;
  for (const Stage<NodeFilter>& stage : pipeline.node_filters) {
    if (stage.Call(&NodeFilter::PreFilter, cycle) != NodeFilter::Verdict::kSkip) {
      filters.push_back(&stage);
    }
    if (auto only = std::exchange(cycle.only, std::nullopt)) {
      NameFilter& added = name_filters_.emplace_front();
      added.filter = std::make_unique<OnlyNamed>(*std::move(only));
      added.stage = {stage.name, added.filter.get()};
      filters.insert(filters.begin() + named++, &added.stage);
    }
  }
  for (const Stage<NodeScorer>& stage : pipeline.node_scorers) {
    if (stage.Call(&NodeScorer::PreScore, cycle)) scorers.push_back(&stage);
  }
}

}  // namespace placement
