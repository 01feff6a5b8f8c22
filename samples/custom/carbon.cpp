// A cluster scorer with arguments. It prefers the clusters whose electricity is cleanest, which an
// annotation of each Cluster gives in grams of CO2 for a kilowatt-hour.

#include <algorithm>
#include <charconv>
#include <cstdint>

#include "placement/document.hpp"
#include "placement/plugin/cluster_plugin.hpp"
#include "plugins.hpp"

namespace {

struct CarbonArgs {
  std::int32_t worst =
      1000;  // This many grams or more score 0, and so does a cluster that does not say.
};

class Carbon final : public placement::ClusterScorer {
 public:
  explicit Carbon(const CarbonArgs& args) : worst_(args.worst) {}

  static placement::Status Check(const CarbonArgs& args) {
    return args.worst > 0 ? placement::Status()
                          : placement::Status::Invalid("worst", "must be positive");
  }

  void Score(const placement::Cycle& cycle, std::span<const placement::Candidate> candidates,
             std::span<std::int32_t> scores) const override {
    for (std::size_t i = 0; i < candidates.size(); ++i) {
      const placement::Labels& annotations =
          cycle.fleet().cluster(candidates[i].slot).object().annotations;
      std::int64_t grams = worst_;
      if (const auto found = annotations.find("example.com/carbon"); found != annotations.end())
        std::from_chars(found->second.data(), found->second.data() + found->second.size(), grams);
      const std::int64_t saved = worst_ - std::clamp<std::int64_t>(grams, 0, worst_);
      scores[i] = static_cast<std::int32_t>(placement::kMaxScore * saved / worst_);
    }
  }

 private:
  std::int64_t worst_;
};

}  // namespace

void RegisterCarbon(placement::Registry& registry) {
  registry.cluster["Carbon"] = placement::FactoryOf<Carbon, CarbonArgs>();
  registry.arguments["Carbon"] = [](const placement::io::Value& args) -> std::any {
    args.CheckFields({"worst"});
    return CarbonArgs{.worst = args["worst"].Int32(CarbonArgs().worst)};
  };
}
