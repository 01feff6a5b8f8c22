#include "cluster/shortage.hpp"

#include <fmt/format.h>

#include <algorithm>

#include <tuple>

#include "placement/detail/tally.hpp"

namespace placement {

std::string Count(std::int64_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

Failure Shortage(const Cycle& cycle, std::string_view needs, std::int64_t wanted, std::int64_t fit,
                 std::vector<Holder> holders) {
  constexpr std::size_t kClustersNamed = 5;
  Failure failure{.shortfall = wanted - fit};
  if (cycle.proposing()) return failure;
  std::ranges::sort(holders, [&](const Holder& a, const Holder& b) {
    // Rank order, except that equal clusters are easier to read by name than by their fair tie.
    const auto order = [&](const Holder& each) {
      const Candidate& cluster = *each.cluster;
      return std::tuple(-each.holds, cluster.tier, -cluster.score, -cluster.total_room(),
                        std::string_view(cycle.fleet().cluster(cluster.slot).name()));
    };
    return order(a) < order(b);
  });
  std::vector<Limit> limits(holders.size());
  std::size_t rows = 0;
  for (const Holder& each : holders) rows += cycle.fleet().cluster(each.cluster->slot).node_count();
  cycle.ForEach(holders.size(), rows, [&](std::size_t i) {
    limits[i] = holders[i].rule.empty() ? cycle.LimitOf(*holders[i].cluster)
                                        : Limit{std::string(holders[i].rule)};
  });

  failure.message = fmt::format("needs {}, {} fit", needs, fit);
  Tally all;
  Tally unnamed;
  for (std::size_t i = 0; i < holders.size(); ++i) {
    const auto& [cause, detail] = limits[i];
    all.Add(cause, 1);
    if (i >= kClustersNamed) {
      unnamed.Add(cause, 1);
      continue;
    }
    failure.message += fmt::format("{} {} {} ({}{}{})", i == 0 ? ":" : ",",
                                   cycle.fleet().cluster(holders[i].cluster->slot).name(),
                                   holders[i].holds, cause, detail.empty() ? "" : "; ", detail);
  }
  if (holders.size() > kClustersNamed) {
    failure.message +=
        fmt::format(" and {} more ({})", holders.size() - kClustersNamed, unnamed.Describe(3));
  }
  if (!holders.empty()) failure.limited_by = all.Sorted().front().first;
  return failure;
}

Failure Shortage(const Cycle& cycle, std::int64_t wanted, std::span<Candidate* const> clusters) {
  if (cycle.proposing()) return {};
  std::vector<Holder> holders;
  std::int64_t fit = 0;
  for (const Candidate* each : clusters) {
    holders.push_back({each, each->total_room()});
    fit += each->total_room();
  }
  return Shortage(cycle,
                  cycle.is_component_set() ? "1 set of components" : Count(wanted, "replica"),
                  wanted, fit, std::move(holders));
}

}  // namespace placement
