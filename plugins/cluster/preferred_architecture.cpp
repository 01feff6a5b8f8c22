#include "builtin.hpp"
#include "cluster/architecture.hpp"
#include "placement/plugin/cluster_plugin.hpp"

namespace placement {
namespace {

// Lifts the pod's preference for an architecture to clusters: each scores by the heaviest such term
// that it has room on.
class PreferredArchitecture final : public ClusterScorer {
 public:
  bool PreScore(Cycle& cycle, std::span<const Candidate> all) const override {
    if (cycle.replicas().empty()) return false;
    std::vector<std::pair<std::int32_t, Selector>> terms;
    for (const PreferredNodeTerm& term :
         cycle.replicas().front().pod->spec.preferred_node_affinity) {
      if (!MentionsArchitecture(term.preference)) continue;
      terms.emplace_back(term.weight,
                         Selector(term.preference.match_expressions, cycle.fleet().interner()));
    }
    if (terms.empty()) return false;
    std::ranges::stable_sort(terms, std::greater<>(), [](const auto& term) { return term.first; });

    Scores& scores = cycle.state().Put(
        Scores{std::vector<std::int32_t>(cycle.fleet().block_count() * kBlockRows)});
    std::size_t rows = 0;
    for (const Candidate& each : all) rows += cycle.fleet().cluster(each.slot).node_count();
    cycle.ForEach(all.size(), rows, [&](std::size_t i) {
      const auto best = std::ranges::find_if(terms, [&](const auto& term) {
        return cycle.RoomOnNodes(all[i].slot, 0, term.second).room > 0;
      });
      if (best != terms.end())
        scores.by_slot[all[i].slot] = std::max(1, kTop * best->first / terms.front().first);
    });
    return true;
  }

  void Score(const Cycle& cycle, std::span<const Candidate> candidates,
             std::span<std::int32_t> scores) const override {
    const auto& known = cycle.state().Get<Scores>();
    for (std::size_t i = 0; i < candidates.size(); ++i)
      scores[i] = known.by_slot[candidates[i].slot];
  }

 private:
  // Just under ClusterLocality's, so that a preference alone never outranks a cluster in use.
  static constexpr std::int32_t kTop = kMaxScore - 1;

  struct Scores {
    std::vector<std::int32_t> by_slot;
  };
};

}  // namespace

void RegisterPreferredArchitecture(Registry& registry) {
  registry.cluster["PreferredArchitecture"] = FactoryOf<PreferredArchitecture>();
}

}  // namespace placement
