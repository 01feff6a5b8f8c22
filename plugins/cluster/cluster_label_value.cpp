#include <algorithm>
#include <charconv>
#include <cmath>

#include "builtin.hpp"
#include "placement/plugin/cluster_plugin.hpp"
#include "placement/plugin_args.hpp"

namespace placement {
namespace {

std::optional<double> ParseNumber(std::string_view text) {
  constexpr double kLargest = 1e300;  // So that differences are finite too.
  double number = 0;
  const auto [stop, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (error != std::errc{} || stop != text.data() + text.size() || !(std::abs(number) <= kLargest))
    return std::nullopt;
  return number;
}

// Scores by the number in a label, such as a price or a latency: 100 for the best candidate, 1 for
// the worst, and 0 for one without a number.
class ClusterLabelValue final : public ClusterScorer {
 public:
  explicit ClusterLabelValue(ClusterLabelValueArgs args) : args_(std::move(args)) {}

  static Status Check(const ClusterLabelValueArgs& args) {
    return args.label.empty()
               ? Status::Invalid("label", "is missing; name the label that holds the number")
               : Status();
  }

  bool PreScore(Cycle& cycle, std::span<const Candidate> all) const override {
    Range& range = cycle.state().Put(Range{});
    const std::string* unreadable = nullptr;
    for (const Candidate& each : all) {
      const Cluster& cluster = cycle.fleet().cluster(each.slot).object();
      if (const std::optional<double> merit = MeritOf(cluster)) {
        range = {std::min(range.worst, *merit), std::max(range.best, *merit)};
      } else if (cluster.labels.contains(args_.label) &&
                 (unreadable == nullptr || cluster.name < *unreadable)) {
        unreadable = &cluster.name;
      }
    }
    if (unreadable != nullptr)
      cycle.Warn("the label " + args_.label + " of " + *unreadable +
                 " is not a number, so it scores 0");
    return true;
  }

  void Score(const Cycle& cycle, std::span<const Candidate> candidates,
             std::span<std::int32_t> scores) const override {
    const auto& [worst, best] = cycle.state().Get<Range>();
    for (std::size_t i = 0; i < candidates.size(); ++i) {
      const std::optional<double> merit =
          MeritOf(cycle.fleet().cluster(candidates[i].slot).object());
      if (!merit) continue;
      const double share = best > worst ? (*merit - worst) / (best - worst) : 1;
      scores[i] = 1 + static_cast<std::int32_t>(share * (kMaxScore - 1));
    }
  }

 private:
  struct Range {
    double worst = HUGE_VAL;
    double best = -HUGE_VAL;
  };

  [[nodiscard]] std::optional<double> MeritOf(const Cluster& cluster) const {
    const auto label = cluster.labels.find(args_.label);
    const std::optional<double> number =
        label != cluster.labels.end() ? ParseNumber(label->second) : std::nullopt;
    return number && args_.prefer_lower ? -*number : number;
  }

  ClusterLabelValueArgs args_;
};

}  // namespace

void RegisterClusterLabelValue(Registry& registry) {
  registry.cluster["ClusterLabelValue"] = FactoryOf<ClusterLabelValue, ClusterLabelValueArgs>();
}

}  // namespace placement
