#include "src/core/framework/pod_plan.hpp"

#include "cache/fleet_data.hpp"
#include "src/core/framework/nominee_guard.hpp"

namespace placement {
namespace {

class OnlyNamed final : public NodeFilter {
 public:
  explicit OnlyNamed(PodCycle::NamedNodes only) : only_(std::move(only)) {}

  [[nodiscard]] Interest InterestOf(const NodeCycle& /*cycle*/) const override {
    return kNodesOnly;
  }

  void Filter(const NodeCycle& /*cycle*/, const NodeBlock& nodes,
              Selection& selection) const override {
    RowMask named;
    for (const std::string& name : only_.names) named |= nodes.Named(name);
    selection.Keep(named, {.text = only_.reason, .resolvable = false});
  }

 private:
  PodCycle::NamedNodes only_;
};

// For a profile that does not draw on node groups.
class RealNodesOnly final : public NodeFilter {
 public:
  [[nodiscard]] Interest InterestOf(const NodeCycle& /*cycle*/) const override {
    return kNodesOnly;
  }

  void Filter(const NodeCycle& /*cycle*/, const NodeBlock& nodes,
              Selection& selection) const override {
    selection.Drop(nodes.upcoming(), {.text = "node(s) do not exist yet", .resolvable = false});
  }
};

}  // namespace

PodPlan::PodPlan(const Pipeline& pipeline, const Request& request, const Replica& replica,
                 const FleetView& fleet, Depth depth, const Deadline& deadline)
    : cycle{request, replica, fleet, CycleState(), std::nullopt, deadline} {
  std::ptrdiff_t named = 0;
  if (!pipeline.grows()) {
    static const RealNodesOnly kReal;
    static const Stage<NodeFilter> kStage{"UpcomingNodes", &kReal};
    filters.insert(filters.begin() + named++, Filter{&kStage});
  }
  for (const Stage<NodeFilter>& stage : pipeline.node_filters) {
    if (stage.Call(&NodeFilter::PreFilter, cycle) != NodeFilter::Verdict::kSkip) {
      filters.push_back({&stage});
    }
    if (auto only = std::exchange(cycle.only, std::nullopt)) {
      NameFilter& added = name_filters_.emplace_front();
      added.filter = std::make_unique<OnlyNamed>(*std::move(only));
      added.stage = {stage.name, added.filter.get()};
      filters.insert(filters.begin() + named++, Filter{&added.stage});
    }
  }
  if (!detail::Access::Data(fleet).nominated_clusters.empty()) {
    cycle.state.Put(NomineeContext{this, detail::WorkloadKey(request.workload)});
    filters.push_back({&NomineeGuard(), Depth::kNominees});
  }
  const auto add_scorers = [&](const std::vector<Stage<NodeScorer>>& stages) {
    for (const Stage<NodeScorer>& stage : stages) {
      if (stage.Call(&NodeScorer::PreScore, cycle)) scorers.push_back(&stage);
    }
  };
  add_scorers(pipeline.node_scorers);
  if (depth != Depth::kExtenders) return;
  for (const Stage<NodeFilter>& stage : pipeline.extender_filters) {
    if (stage.Call(&NodeFilter::PreFilter, cycle) != NodeFilter::Verdict::kSkip)
      filters.push_back({&stage, Depth::kExtenders});
  }
  add_scorers(pipeline.extender_scorers);
}

}  // namespace placement
