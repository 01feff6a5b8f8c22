#include "tests/core/engine/karmada_reference.hpp"

#include <algorithm>
#include <map>
#include <optional>
#include <queue>
#include <tuple>
#include <utility>

namespace placement::testing {
namespace {

struct Ranked : PlainCluster {
  std::int64_t score = 0;
  std::int64_t kept = 0;

  [[nodiscard]] std::int64_t holding() const { return room + kept; }
};
using Clusters = std::vector<Ranked>;
using Counts = std::map<std::string, std::int64_t>;

struct Party {
  std::string name;
  std::int64_t weight = 0;
  std::int64_t kept = 0;
};

struct Region {
  std::string name;
  Clusters clusters;  // In rank order.
  std::int64_t weight = 0;
};

// Sorts by `key`, ascending, and keeps the order of equals.
template <typename T, typename Key>
void SortBy(std::vector<T>& items, const Key& key) {
  std::stable_sort(items.begin(), items.end(),
                   [&](const T& left, const T& right) { return key(left) < key(right); });
}

Clusters Rank(const std::vector<PlainCluster>& fleet, const Request& request) {
  Clusters clusters;
  for (const PlainCluster& plain : fleet) {
    Ranked& cluster = clusters.emplace_back(Ranked{plain});
    for (const ClusterReplicas& previous : request.previous) {
      if (previous.name != plain.name) continue;
      cluster.score = 100;
      cluster.kept = previous.replicas;
    }
  }
  SortBy(clusters, [](const Ranked& c) { return std::tuple(-c.score, -c.holding(), c.name); });
  return clusters;
}

std::int64_t HoldingOf(const Clusters& clusters) {
  std::int64_t sum = 0;
  for (const Ranked& cluster : clusters) sum += cluster.holding();
  return sum;
}

// The selections return nothing if they fail.
Clusters SelectByCluster(const Clusters& ranked, const SpreadConstraint& rule,
                         const Request& request) {
  if (std::ssize(ranked) < rule.min_groups) return {};
  const auto cut = ranked.begin() + std::min<std::ptrdiff_t>(rule.max_groups, std::ssize(ranked));
  Clusters taken(ranked.begin(), cut);
  Clusters rest(cut, ranked.end());
  if (request.placement.division == Division::kDuplicated) return taken;
  for (std::size_t i = taken.size(); i-- > 0 && HoldingOf(taken) < request.replicas;) {
    Ranked* best = &taken[i];
    for (Ranked& other : rest) {
      if (other.holding() > best->holding()) best = &other;
    }
    if (best != &taken[i]) std::swap(*best, taken[i]);
  }
  return HoldingOf(taken) < request.replicas ? Clusters{} : taken;
}

std::int64_t Weigh(const Clusters& clusters, std::int64_t min_regions, std::int64_t min_clusters,
                   const Request& request) {
  std::int64_t count = 0;
  std::int64_t scores = 0;
  if (request.placement.division == Division::kDuplicated) {
    for (const Ranked& cluster : clusters) {
      if (cluster.holding() < request.replicas) continue;
      ++count;
      scores += cluster.score;
    }
    return count == 0 ? 0 : 1000 * count + scores / count;
  }
  const std::int64_t target = (request.replicas + min_regions - 1) / min_regions;
  std::int64_t holding = 0;
  for (const Ranked& cluster : clusters) {
    ++count;
    scores += cluster.score;
    holding += cluster.holding();
    if (count >= std::max(min_regions, min_clusters) && holding >= target) break;
  }
  return 1000 * std::min(target, holding) + scores / count;
}

struct Candidate {
  std::vector<std::size_t> regions;  // Positions in the list.
  std::int64_t weight = 0;
  std::int64_t clusters = 0;
};

// Lists, in lexicographic order, the candidates that start with `path`.
void ListCandidates(const std::vector<Region>& list, const SpreadConstraint& regions,
                    std::int64_t min_clusters, const Candidate& path,
                    std::vector<Candidate>& found) {
  if (std::ssize(path.regions) > regions.max_groups) return;
  if (std::ssize(path.regions) >= regions.min_groups && path.clusters >= min_clusters) {
    found.push_back(path);
    return;
  }
  for (std::size_t i = path.regions.empty() ? 0 : path.regions.back() + 1; i < list.size(); ++i) {
    Candidate longer = path;
    longer.regions.push_back(i);
    longer.weight += list[i].weight;
    longer.clusters += std::ssize(list[i].clusters);
    ListCandidates(list, regions, min_clusters, longer, found);
  }
}

std::vector<std::size_t> ChooseRegions(const std::vector<Region>& list,
                                       const SpreadConstraint& regions, std::int64_t min_clusters) {
  std::vector<Candidate> candidates;
  ListCandidates(list, regions, min_clusters, {}, candidates);
  SortBy(candidates, [](const Candidate& c) { return std::pair(-c.weight, -c.clusters); });
  std::vector<std::size_t> held;
  for (Candidate& candidate : candidates) {
    std::vector<std::size_t>& written = candidate.regions;
    SortBy(written, [&](std::size_t i) { return std::pair(-list[i].weight, list[i].name); });
    const bool is_prefix =
        written.size() < held.size() && std::equal(written.begin(), written.end(), held.begin());
    if (held.empty() || is_prefix) held = written;
  }
  return held;
}

Clusters SelectByRegion(const Clusters& ranked, const SpreadConstraint& regions,
                        const SpreadConstraint& clusters, const Request& request) {
  std::map<std::string, Clusters> by_region;
  for (const Ranked& cluster : ranked) by_region[cluster.region].push_back(cluster);
  std::vector<Region> list;
  for (const auto& [name, members] : by_region) {
    list.push_back(
        {name, members, Weigh(members, regions.min_groups, clusters.min_groups, request)});
  }
  SortBy(list, [](const Region& r) { return std::tuple(r.clusters.size(), -r.weight, r.name); });

  Clusters selected;
  std::map<std::string, std::string> best_of_region;
  for (const std::size_t i : ChooseRegions(list, regions, clusters.min_groups)) {
    selected.push_back(list[i].clusters.front());
    best_of_region[list[i].name] = selected.back().name;
  }
  for (const Ranked& cluster : ranked) {
    const auto best = best_of_region.find(cluster.region);
    if (best == best_of_region.end() || best->second == cluster.name) continue;
    if (std::ssize(selected) < clusters.max_groups) selected.push_back(cluster);
  }
  return selected;
}

Clusters Select(const Clusters& ranked, const Request& request) {
  std::map<SpreadField, SpreadConstraint> rules;
  for (const SpreadConstraint& rule : request.placement.spread_constraints)
    rules[rule.field] = rule;
  if (rules.empty() || request.placement.division == Division::kStaticWeight) return ranked;
  const SpreadConstraint& clusters = rules.at(SpreadField::kCluster);
  return rules.contains(SpreadField::kRegion)
             ? SelectByRegion(ranked, rules.at(SpreadField::kRegion), clusters, request)
             : SelectByCluster(ranked, clusters, request);
}

bool PrefersHighNames(const std::string& uid) {
  std::uint32_t hash = 2'166'136'261;
  for (const char byte : uid) hash = (hash ^ static_cast<unsigned char>(byte)) * 16'777'619;
  return !uid.empty() && hash % 2 == 1;
}

Counts Webster(std::int64_t replicas, std::vector<Party> parties, const std::string& uid) {
  SortBy(parties, [](const Party& party) { return party.name; });
  if (!PrefersHighNames(uid)) std::reverse(parties.begin(), parties.end());

  // The greatest goes first: the quotient, then the negated count given, then the position.
  std::priority_queue<std::tuple<double, std::int64_t, std::size_t>> queue;
  for (std::size_t i = 0; i < parties.size(); ++i) {
    queue.emplace(static_cast<double>(parties[i].weight), 0, i);
  }
  Counts given;
  for (; replicas > 0; --replicas) {
    const std::size_t i = std::get<2>(queue.top());
    const std::int64_t count = ++given[parties[i].name];
    queue.pop();
    queue.emplace(static_cast<double>(parties[i].weight) / static_cast<double>(2 * count + 1),
                  -count, i);
  }
  return given;
}

Counts DivideByStaticWeight(const Clusters& selected, const Request& request) {
  std::vector<Party> parties;
  for (const Ranked& cluster : selected) {
    std::int64_t weight = 0;
    for (const StaticWeight& rule : request.placement.static_weights) {
      if (rule.target.cluster_names.at(0) == cluster.name) weight = std::max(weight, rule.weight);
    }
    if (weight > 0) parties.push_back({cluster.name, weight});
  }
  if (parties.empty()) {
    for (const Ranked& cluster : selected) parties.push_back({cluster.name, 1});
  }
  return Webster(request.replicas, parties, request.uid);
}

void KeepShortestPrefix(std::vector<Party>& parties, std::int64_t replicas) {
  SortBy(parties, [](const Party& party) { return std::pair(party.kept == 0, -party.weight); });
  std::size_t count = 0;
  for (std::int64_t sum = 0; sum < replicas;) sum += parties[count++].weight;
  parties.resize(count);
}

std::optional<Counts> DivideByRoom(const Clusters& selected, const Request& request) {
  std::int64_t kept = 0;
  for (const Ranked& cluster : selected) kept += cluster.kept;

  std::vector<Party> parties;
  std::int64_t to_give = request.replicas;
  if (request.fresh) {
    for (const Ranked& cluster : selected) parties.push_back({cluster.name, cluster.holding()});
  } else if (kept > request.replicas) {
    for (const ClusterReplicas& previous : request.previous) {
      for (const Ranked& cluster : selected) {
        if (cluster.name == previous.name) parties.push_back({cluster.name, cluster.kept});
      }
    }
  } else {
    for (const Ranked& c : selected) parties.push_back({c.name, c.room, c.kept});
    to_give -= kept;
  }

  Counts counts;
  std::int64_t weights = 0;
  for (const Party& party : parties) {
    counts[party.name] = party.kept;
    weights += party.weight;
  }
  if (weights < to_give) return std::nullopt;
  if (request.placement.division == Division::kAggregated) KeepShortestPrefix(parties, to_give);
  for (const auto& [name, given] : Webster(to_give, parties, request.uid)) counts[name] += given;
  return counts;
}

std::optional<Counts> Divide(const Clusters& selected, const Request& request) {
  const Division division = request.placement.division;
  if (division == Division::kStaticWeight) return DivideByStaticWeight(selected, request);
  if (division != Division::kDuplicated) return DivideByRoom(selected, request);
  Counts counts;
  for (const Ranked& cluster : selected) counts[cluster.name] = request.replicas;
  return counts;
}

}  // namespace

std::string ReferenceShares(const std::vector<PlainCluster>& clusters, const Request& request) {
  const Clusters selected = Select(Rank(clusters, request), request);
  if (selected.empty()) return "SchedulerError";
  const std::optional<Counts> counts = Divide(selected, request);
  if (!counts) return "Unschedulable";
  std::string text;
  for (const auto& [name, count] : *counts) {
    if (count > 0) text += (text.empty() ? "" : " ") + name + ':' + std::to_string(count);
  }
  return text;
}

}  // namespace placement::testing
