#include <algorithm>
#include <boost/container/vector.hpp>

#include "builtin.hpp"
#include "cluster/contenders.hpp"
#include "cluster/shortage.hpp"
#include "cluster/webster.hpp"

namespace placement {
namespace {

struct Weighed {
  Candidate* cluster;
  std::int64_t weight;
  std::size_t position;  // In the order that Aggregated breaks ties by; all 0 for rank order.
};

using WeighedList = boost::container::vector<Weighed>;  // It can start without zeroes.

// Puts the first `count` by `before` at the front, in order.
template <typename Before>
void SortFirst(WeighedList& all, std::size_t count, const Before& before) {
  std::partial_sort(all.begin(), all.begin() + static_cast<std::ptrdiff_t>(count), all.end(),
                    before);
}

// Adds `count` replicas by Webster's method. REQUIRES: some weight is positive.
void Share(const Cycle& cycle, WeighedList& all, std::int64_t count) {
  const bool reversed = cycle.reverses_ties();
  const bool favors_running = FavorsRunning(cycle);
  // No more than `count` clusters get one, and those are the heaviest.
  const auto most = static_cast<std::size_t>(count);
  all.resize(GatherContenders(all, most, [](const Weighed& each) { return each.weight; }));
  if (8 * most < all.size() && !favors_running) {
    SortFirst(all, most, [&](const Weighed& a, const Weighed& b) {
      if (a.weight != b.weight) return a.weight > b.weight;
      return WebsterTie(*a.cluster, reversed) < WebsterTie(*b.cluster, reversed);
    });
    all.resize(most);
  }
  std::vector<Party> parties;
  parties.reserve(all.size());
  for (const Weighed& each : all) {
    parties.push_back({.weight = static_cast<double>(each.weight),
                       .tie = WebsterTie(*each.cluster, reversed),
                       .running = favors_running ? each.cluster->held : 0});
  }
  Webster(parties, count);
  for (std::size_t i = 0; i < all.size(); ++i)
    all[i].cluster->replicas += static_cast<std::int32_t>(parties[i].given);
}

// Keeps the fewest of the heaviest whose weights reach `count`, those that have replicas first.
void KeepFewest(WeighedList& all, std::int64_t count) {
  const auto before = [](const Weighed& a, const Weighed& b) {
    const Candidate& left = *a.cluster;
    const Candidate& right = *b.cluster;
    if ((left.replicas > 0) != (right.replicas > 0)) return left.replicas > 0;
    if (left.preference != right.preference) return left.preference > right.preference;
    if (a.weight != b.weight) return a.weight > b.weight;
    return a.position != b.position ? a.position < b.position : RanksBefore(left, right);
  };
  std::size_t sorted = 0;
  std::size_t kept = 0;
  for (; count > 0; count -= all[kept++].weight) {
    if (kept == sorted) SortFirst(all, sorted = std::min(all.size(), 16 * sorted + 2), before);
  }
  all.resize(kept);
}

// Dynamic weight and Aggregated. Returns false if the clusters cannot hold `wanted`.
bool DivideByRoom(const Cycle& cycle, std::span<Candidate* const> clusters, bool ordered,
                  std::int64_t wanted) {
  const Request& request = cycle.request();
  std::int64_t kept = 0;
  if (!request.previous.empty()) {
    for (const Candidate* each : clusters) kept += each->held;
  }
  const bool adds = !request.fresh && kept <= wanted;
  const bool shrinks = !request.fresh && kept > wanted;
  const std::int64_t count = adds ? wanted - kept : wanted;

  WeighedList all(clusters.size(), boost::container::default_init);
  std::int64_t total = 0;
  for (std::size_t i = 0; i < clusters.size(); ++i) {
    Candidate& each = *clusters[i];
    Weighed own{&each, adds ? each.room : each.total_room(), ordered ? i : 0};
    if (shrinks) own = {&each, each.held, static_cast<std::size_t>(each.previous)};
    all[i] = own;
    each.replicas = adds ? each.held : 0;
    total += own.weight;
  }
  if (total < count) return false;
  if (count == 0) return true;
  if (request.placement.division == Division::kAggregated) KeepFewest(all, count);
  Share(cycle, all, count);
  return true;
}

// Fills each tier before the next gets anything.
bool DivideByTiers(const Cycle& cycle, const Chosen& chosen) {
  std::vector<Candidate*> clusters = chosen.clusters;
  std::ranges::stable_sort(clusters, {}, &Candidate::tier);
  std::int64_t left = cycle.request().replicas;
  for (auto first = clusters.begin(); first != clusters.end() && left > 0;) {
    const std::span tier(first, std::ranges::upper_bound(first, clusters.end(), (*first)->tier, {},
                                                         &Candidate::tier));
    std::int64_t holdings = 0;
    for (const Candidate* each : tier) holdings += each->total_room();
    const std::int64_t share = std::min(left, holdings);
    if (!DivideByRoom(cycle, tier, chosen.ordered, share)) return false;
    left -= share;
    first += std::ssize(tier);
  }
  return left == 0;
}

// Karmada's four ways to divide replicas.
class KarmadaDivision final : public ReplicaDivider {
 public:
  std::optional<Failure> Divide(Cycle& cycle, const Chosen& chosen) const override {
    const Request& request = cycle.request();
    if (request.replicas == 0 || cycle.is_component_set()) return std::nullopt;
    if (request.placement.division == Division::kDuplicated) {
      for (Candidate* each : chosen.clusters) each->replicas = request.replicas;
      return std::nullopt;
    }
    if (request.placement.division == Division::kStaticWeight) {
      const std::vector<std::int64_t> weights = StaticWeights(cycle, chosen.clusters);
      WeighedList all;
      for (std::size_t i = 0; i < weights.size(); ++i) {
        if (weights[i] > 0) all.push_back({chosen.clusters[i], weights[i], 0});
      }
      Share(cycle, all, request.replicas);
      return std::nullopt;
    }
    if (cycle.overflow().empty()
            ? DivideByRoom(cycle, chosen.clusters, chosen.ordered, request.replicas)
            : DivideByTiers(cycle, chosen)) {
      return std::nullopt;
    }
    return Shortage(cycle, request.replicas, chosen.clusters);
  }
};

}  // namespace

void RegisterKarmadaDivision(Registry& registry) {
  registry.cluster["KarmadaDivision"] = FactoryOf<KarmadaDivision>();
}

}  // namespace placement
