#include "placement/model/overrides.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>
#include <vector>

#include "builtin.hpp"
#include "placement/plugin/cluster_plugin.hpp"

namespace placement {
namespace {

// Gives each cluster the pods that Karmada's override policies would send there.
class ApplyOverrides final : public PodRewriter {
 public:
  // Each rule splits the clusters that were alike so far into those that it matches and the rest.
  [[nodiscard]] std::vector<std::uint32_t> Classify(const Request& request, const FleetView& fleet,
                                                    CycleState& state) const override {
    if (request.overrides == nullptr) return {};
    Matches& matches = state.Put(Matches{
        .fleet = fleet, .number_of = std::vector<std::uint32_t>(fleet.block_count() * kBlockRows)});
    const std::span<const ClusterAffinity> targets = request.overrides->targets();
    for (std::size_t rule = 0; rule < targets.size(); ++rule) {
      const ClusterMatcher matcher(targets[rule], fleet);
      std::vector<std::uint32_t> successors(matches.steps.size());  // 0 until one is needed.
      for (std::size_t block = 0; block < fleet.block_count(); ++block) {
        const ClusterBlock& clusters = fleet.block(block);
        matcher.Select(clusters, clusters.flags().present).ForEach([&](std::size_t row) {
          std::uint32_t& number = matches.number_of[SlotAt(block, row)];
          std::uint32_t& next = successors[number];
          if (next == 0) {
            next = static_cast<std::uint32_t>(matches.steps.size());
            matches.steps.push_back({number, rule});
          }
          number = next;
        });
      }
    }
    return matches.number_of;
  }

  [[nodiscard]] Outcome RewritePods(const CycleState& state, const ClusterView& cluster,
                                    Request& request) const override {
    Overrides::Result result = request.overrides->Apply(state.Get<Matches>().RulesOf(cluster));
    if (!result.problem.empty()) return {.refusal = {result.policy, result.problem}};
    if (result.policy.empty()) return {};
    if (result.pod.has_value() != request.pod.has_value() ||
        !std::ranges::equal(result.components, request.components, {}, &Component::name,
                            &Component::name)) {
      return {.unchecked = {{.what = "overrides",
                             .message =
                                 "the override policies add, remove or rename components of the "
                                 "workload; place the overridden manifest on this cluster alone"}}};
    }
    request.pod = std::move(result.pod);
    request.components = std::move(result.components);
    if (!result.replicas) return {.made_anew = true};
    return {.warnings = {fmt::format("{} sets the count to {} in the clusters where it "
                                     "applies, however the replicas are divided",
                                     result.replicas_from, *result.replicas)},
            .count = Outcome::Count{*result.replicas, result.replicas_from},
            .made_anew = true};
  }

 private:
  // Number 0 stands for no rules. Any other stands for an earlier number's rules and one more.
  struct Matches {
    struct Step {
      std::uint32_t earlier = 0;
      std::size_t rule = 0;
    };

    [[nodiscard]] std::vector<std::size_t> RulesOf(const ClusterView& cluster) const {
      std::vector<std::size_t> rules;
      const Slot slot = fleet.Find(cluster.name()).value_or(0);
      for (std::uint32_t at = number_of[slot]; at != 0; at = steps[at].earlier)
        rules.push_back(steps[at].rule);
      std::ranges::reverse(rules);
      return rules;
    }

    FleetView fleet;
    std::vector<std::uint32_t> number_of;  // By slot.
    std::vector<Step> steps = std::vector<Step>(1);
  };
};

}  // namespace

void RegisterOverrides(Registry& registry) {
  registry.cluster["Overrides"] = FactoryOf<ApplyOverrides>();
}

}  // namespace placement
