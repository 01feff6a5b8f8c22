#include "bench/stage_clock.hpp"

#include <memory>
#include <utility>

#include "placement/plugin/cluster_plugin.hpp"
#include "placement/plugin/node_plugin.hpp"

namespace placement::bench {
namespace {

constexpr const char* kProbeName = "StageProbe";

// First in each list of plugins, it marks the start of the stage and asks to be skipped.
class StageProbe final : public ClusterFilter, public NodeFilter, public NodeScorer {
 public:
  explicit StageProbe(StageClock& clock) : clock_(&clock) {}

  bool PreFilter(Cycle& /*cycle*/) const override {
    clock_->Enter(StageClock::kClusterFilter);
    return false;
  }
  Verdict PreFilter(PodCycle& /*cycle*/) const override { return Verdict::kRun; }
  Verdict PreFilterCluster(NodeCycle& /*cycle*/) const override {
    clock_->Enter(StageClock::kNodeFilter);
    return Verdict::kSkip;
  }
  Plan PreScoreCluster(NodeCycle& /*cycle*/) const override {
    clock_->Enter(StageClock::kNodeScore);
    return {.skip = true};
  }

  void Filter(const Cycle& /*cycle*/, const ClusterBlock& /*clusters*/,
              Selection& /*selection*/) const override {}
  void Filter(const NodeCycle& /*cycle*/, const NodeBlock& /*nodes*/,
              Selection& /*selection*/) const override {}
  void Score(const NodeCycle& /*cycle*/, const NodeBlock& /*nodes*/, const RowMask& /*rows*/,
             RowValues& /*scores*/) const override {}

 private:
  StageClock* clock_;
};

// A point that takes one plugin has no list to join, so its plugin is wrapped.
template <typename Point>
class Wrapper : public Point {
 public:
  Wrapper(const std::shared_ptr<const Plugin>& inner, StageClock& clock)
      : inner_(std::dynamic_pointer_cast<const Point>(inner)), clock_(&clock) {}

  Status Validate(const Request& request) const override { return inner_->Validate(request); }

 protected:
  std::shared_ptr<const Point> inner_;
  StageClock* clock_;
};

struct TimedRoom final : Wrapper<RoomEstimator> {
  using Wrapper::Wrapper;

  void Estimate(Cycle& cycle, std::span<Candidate> candidates) const override {
    clock_->Enter(StageClock::kRoom);
    inner_->Estimate(cycle, candidates);
    clock_->Enter(StageClock::kClusterScore);
  }
  std::int32_t Ceiling(const Cycle& cycle, const Candidate& candidate) const override {
    return inner_->Ceiling(cycle, candidate);
  }
  Limit LimitOf(const Cycle& cycle, const Candidate& candidate) const override {
    return inner_->LimitOf(cycle, candidate);
  }
};

struct TimedSelector final : Wrapper<ClusterSelector> {
  using Wrapper::Wrapper;

  std::optional<Failure> Select(Cycle& cycle, std::span<Candidate> candidates,
                                Chosen& chosen) const override {
    clock_->Enter(StageClock::kSelect);
    return inner_->Select(cycle, candidates, chosen);
  }
};

struct TimedDivider final : Wrapper<ReplicaDivider> {
  using Wrapper::Wrapper;

  std::optional<Failure> Divide(Cycle& cycle, const Chosen& chosen) const override {
    clock_->Enter(StageClock::kDivide);
    std::optional<Failure> failure = inner_->Divide(cycle, chosen);
    clock_->Enter(StageClock::kAssign);
    return failure;
  }
};

using MadePlugin = Result<std::shared_ptr<const Plugin>>;

PluginFactory ProbeFor(StageClock& clock) {
  return [&clock](const std::any& /*args*/) -> MadePlugin {
    return std::shared_ptr<const Plugin>(std::make_shared<const StageProbe>(clock));
  };
}

template <typename Timed>
void Wrap(PluginFactory& factory, StageClock& clock) {
  factory = [make = factory, &clock](const std::any& args) -> MadePlugin {
    MadePlugin inner = make(args);
    if (!inner.ok()) return inner;
    return std::shared_ptr<const Plugin>(std::make_shared<const Timed>(*inner, clock));
  };
}

}  // namespace

void StageClock::WatchClusters(EngineOptions& options) {
  Profile& profile = options.profile;
  auto& plugins = options.registry.cluster;
  plugins[kProbeName] = ProbeFor(*this);
  profile.cluster_filters.emplace(profile.cluster_filters.begin(), kProbeName);
  Wrap<TimedRoom>(plugins.at(profile.room), *this);
  Wrap<TimedSelector>(plugins.at(profile.selector), *this);
  Wrap<TimedDivider>(plugins.at(profile.divider), *this);
}

void StageClock::WatchNodes(EngineOptions& options) {
  Profile& profile = options.profile;
  options.registry.node[kProbeName] = ProbeFor(*this);
  profile.node_filters.emplace(profile.node_filters.begin(), kProbeName);
  profile.node_scorers.insert(profile.node_scorers.begin(), {kProbeName});
}

void StageClock::Reset() {
  spent_ = {};
  stage_ = kRest;
  since_ = Clock::now();
}

void StageClock::Enter(Stage stage) {
  const Clock::time_point now = Clock::now();
  spent_[std::exchange(stage_, stage)] += now - std::exchange(since_, now);
}

std::map<std::string, double> StageClock::Read() const {
  constexpr std::array<const char*, kRest + 1> kNames = {
      "cluster-filter", "room",        "cluster-score", "select", "divide",
      "assign",         "node-filter", "node-score",    "rest"};
  std::map<std::string, double> micros;
  for (std::size_t stage = 0; stage < spent_.size(); ++stage) {
    if (spent_[stage].count() > 0)
      micros[kNames[stage]] = std::chrono::duration<double, std::micro>(spent_[stage]).count();
  }
  return micros;
}

}  // namespace placement::bench
