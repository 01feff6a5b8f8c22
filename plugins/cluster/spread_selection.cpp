#include <fmt/format.h>

#include <algorithm>
#include <queue>

#include "builtin.hpp"
#include "cluster/needs.hpp"
#include "cluster/region_choice.hpp"
#include "cluster/shortage.hpp"
#include "cluster/spread_groups.hpp"

namespace placement {
namespace {

using Clusters = std::vector<Candidate*>;

struct Bounds {
  std::size_t least = 0;
  std::size_t most = SIZE_MAX;
};

Failure Unmet(std::string_view field, std::string message) {
  return {FailureReason::kSchedulerError, std::move(message), fmt::format("spread by {}", field)};
}

Failure TooFew(std::string_view field, std::size_t wanted, std::size_t found) {
  return Unmet(field, fmt::format("needs {}, found {}",
                                  Count(static_cast<std::int64_t>(wanted), field), found));
}

void SortBestFirst(Clusters& clusters, std::size_t count) {
  const auto end = clusters.begin() + static_cast<std::ptrdiff_t>(std::min(count, clusters.size()));
  std::partial_sort(clusters.begin(), end, clusters.end(),
                    [](auto* a, auto* b) { return Ranks(a, b); });
}

// Swaps each of the first `taken`, from the last, for the roomiest of the rest while they are
// short.
void SwapForRoom(Clusters& clusters, std::size_t taken, std::int64_t& missing) {
  std::ranges::sort(clusters, Ranks);
  const auto after = [&](std::size_t a, std::size_t b) {
    return std::pair(clusters[a]->total_room(), b) < std::pair(clusters[b]->total_room(), a);
  };
  std::priority_queue<std::size_t, std::vector<std::size_t>, decltype(after)> rest(after);
  for (std::size_t i = taken; i < clusters.size(); ++i) rest.push(i);
  for (std::size_t i = taken; i-- > 0 && missing > 0 && !rest.empty();) {
    const std::size_t roomiest = rest.top();
    const std::int64_t gain = clusters[roomiest]->total_room() - clusters[i]->total_room();
    if (gain <= 0) continue;
    rest.pop();
    std::swap(clusters[i], clusters[roomiest]);
    rest.push(roomiest);
    missing -= gain;
  }
}

std::optional<Failure> SelectByCluster(const Cycle& cycle, const Bounds& bounds, Chosen& chosen) {
  Clusters& clusters = chosen.clusters;
  const Request& request = cycle.request();
  if (clusters.size() < bounds.least) return TooFew("cluster", bounds.least, clusters.size());
  if (bounds.most == 0)
    return Unmet("cluster", "Karmada selects no cluster without maxGroups; set it");
  const std::size_t taken = std::min(bounds.most, clusters.size());
  chosen.ordered = taken < clusters.size();
  if (chosen.ordered) SortBestFirst(clusters, taken);

  const std::int64_t need = KarmadaCountsSets(request) ? 1 : request.replicas;
  std::int64_t missing = request.placement.division == Division::kDuplicated ? 0 : need;
  for (std::size_t i = 0; i < taken && missing > 0; ++i) missing -= clusters[i]->total_room();
  if (missing > 0 && chosen.ordered) SwapForRoom(clusters, taken, missing);
  clusters.resize(taken);
  if (missing <= 0) return std::nullopt;
  Failure failure = Shortage(cycle, need, clusters);
  failure.reason = FailureReason::kSchedulerError;
  return failure;
}

constexpr std::int64_t kRoomOverScore = 1000;

std::int64_t WeighForCopies(std::span<Candidate* const> region, std::int64_t replicas) {
  std::int64_t able = 0;
  std::int64_t scores = 0;
  for (const Candidate* each : region) {
    if (each->total_room() < replicas) continue;
    ++able;
    scores += each->score;
  }
  return able == 0 ? 0 : kRoomOverScore * able + scores / able;
}

std::int64_t WeighForShare(std::span<Candidate*> region, std::int64_t share, std::int64_t least) {
  const auto after = [](const Candidate* a, const Candidate* b) { return Ranks(b, a); };
  std::ranges::make_heap(region, after);
  std::int64_t taken = 0;
  std::int64_t holdings = 0;
  std::int64_t scores = 0;
  for (; !region.empty() && (taken < least || holdings < share); ++taken) {
    holdings += region.front()->total_room();
    scores += region.front()->score;
    std::ranges::pop_heap(region, after);
    region = region.first(region.size() - 1);
  }
  return kRoomOverScore * std::min(share, holdings) + scores / std::max<std::int64_t>(taken, 1);
}

std::optional<Failure> SelectByRegion(const Cycle& cycle, const SpreadConstraint& constraint,
                                      const Bounds& by_region, const Bounds& by_cluster,
                                      Chosen& chosen) {
  const Request& request = cycle.request();
  const SpreadGroups groups(constraint, cycle.fleet(), chosen.clusters);
  const std::size_t least = std::max<std::size_t>(by_region.least, 1);
  if (groups.count() < least) return TooFew("region", least, groups.count());

  // All regions' clusters share one array, as a request may see hundreds of regions.
  std::vector<Region> regions(groups.count());
  for (std::size_t i = 0; i < chosen.clusters.size(); ++i) {
    for (const std::uint32_t group : groups.Of(i)) ++regions[group].clusters;
  }
  Clusters grouped(chosen.clusters.size());
  std::vector<std::span<Candidate*>> members;
  members.reserve(regions.size());
  for (Candidate** next = grouped.data(); const Region& region : regions) {
    members.emplace_back(std::exchange(next, next + region.clusters), 0);
  }
  for (std::size_t i = 0; i < chosen.clusters.size(); ++i) {
    for (const std::uint32_t group : groups.Of(i)) {
      members[group] = {members[group].data(), members[group].size() + 1};
      members[group].back() = chosen.clusters[i];
    }
  }
  const auto parts = static_cast<std::int64_t>(least);
  for (std::size_t group = 0; group < regions.size(); ++group) {
    regions[group].name = groups.name(group);
    regions[group].weight =
        request.placement.division == Division::kDuplicated
            ? WeighForCopies(members[group], request.replicas)
            : WeighForShare(members[group], (request.replicas + parts - 1) / parts,
                            std::max(parts, static_cast<std::int64_t>(by_cluster.least)));
  }

  const RegionChoice choice = ChooseRegions(regions, {least, by_region.most, by_cluster.least});
  if (choice.too_large) {
    return Failure{FailureReason::kSearchLimit,
                   "too many regions and clusters to combine; lower minGroups", "spread by region"};
  }
  if (by_region.most == 0)
    return Unmet("region", "Karmada selects no region without maxGroups; set it");
  if (choice.regions.empty()) {
    return Unmet("region",
                 fmt::format("no allowed number of regions has {} clusters", by_cluster.least));
  }
  chosen = {.ordered = true};
  Clusters rest;
  for (const std::size_t group : choice.regions) {
    std::swap(members[group].front(), *std::ranges::min_element(members[group], Ranks));
    chosen.clusters.push_back(members[group].front());
    rest.insert(rest.end(), members[group].begin() + 1, members[group].end());
  }
  const std::size_t more =
      std::min(rest.size(), by_cluster.most - std::min(by_cluster.most, chosen.clusters.size()));
  SortBestFirst(rest, more);
  chosen.clusters.insert(chosen.clusters.end(), rest.begin(),
                         rest.begin() + static_cast<std::ptrdiff_t>(more));
  return std::nullopt;
}

// Karmada's selection by its cluster and region constraints. An absent maxGroups is no limit.
class SpreadSelection : public ClusterSelector {
 public:
  std::optional<Failure> Select(Cycle& cycle, std::span<Candidate> candidates,
                                Chosen& chosen) const override {
    chosen.clusters.resize(candidates.size());
    for (std::size_t i = 0; i < candidates.size(); ++i) chosen.clusters[i] = &candidates[i];
    const Placement& placement = cycle.request().placement;
    if (placement.division == Division::kStaticWeight) return std::nullopt;
    const SpreadConstraint* by_cluster = FindConstraint(placement, SpreadField::kCluster);
    if (const SpreadConstraint* by_region = FindConstraint(placement, SpreadField::kRegion)) {
      return SelectByRegion(cycle, *by_region, BoundsOf(by_region), BoundsOf(by_cluster), chosen);
    }
    return by_cluster != nullptr ? SelectByCluster(cycle, BoundsOf(by_cluster), chosen)
                                 : std::nullopt;
  }

 private:
  [[nodiscard]] virtual std::size_t absent_max_groups() const { return SIZE_MAX; }

  [[nodiscard]] Bounds BoundsOf(const SpreadConstraint* constraint) const {
    if (constraint == nullptr) return {};
    return {static_cast<std::size_t>(constraint->min_groups),
            constraint->max_groups > 0 ? static_cast<std::size_t>(constraint->max_groups)
                                       : absent_max_groups()};
  }
};

// The same with Karmada's own limits, and a warning for each rule that it then passes over.
class KarmadaSelection final : public SpreadSelection {
 public:
  Status Validate(const Request& request) const override {
    const Placement& placement = request.placement;
    const bool by_field = std::ranges::any_of(
        placement.spread_constraints,
        [](const SpreadConstraint& each) { return each.field != SpreadField::kLabel; });
    if (!by_field || FindConstraint(placement, SpreadField::kCluster) != nullptr) return {};
    return Status::Invalid("spec.placement.spreadConstraints",
                           "Karmada needs a constraint on cluster beside any other field; add one, "
                           "or use the default profile");
  }

  std::optional<Failure> Select(Cycle& cycle, std::span<Candidate> candidates,
                                Chosen& chosen) const override {
    const Placement& placement = cycle.request().placement;
    for (const SpreadConstraint& each : placement.spread_constraints) {
      const bool counted =
          each.field == SpreadField::kCluster || each.field == SpreadField::kRegion;
      if (!counted || placement.division == Division::kStaticWeight) {
        cycle.Warn(
            fmt::format("the karmada profile does not keep this spread by {}", SpreadKey(each)));
      }
      if (each.max_percent > 0) cycle.Warn("the karmada profile does not keep maxPercent");
    }
    if (!placement.replica_limits.empty())
      cycle.Warn("the karmada profile does not keep replicaLimits");
    return SpreadSelection::Select(cycle, candidates, chosen);
  }

 private:
  [[nodiscard]] std::size_t absent_max_groups() const override { return 0; }
};

}  // namespace

void RegisterSpreadSelection(Registry& registry) {
  registry.cluster["SpreadSelection"] = FactoryOf<SpreadSelection>();
  registry.cluster["KarmadaSelection"] = FactoryOf<KarmadaSelection>();
}

}  // namespace placement
