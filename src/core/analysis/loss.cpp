#include "src/core/analysis/loss.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <set>

#include "cache/alter.hpp"
#include "cache/node_topology.hpp"

namespace placement::whatif {
namespace {

using detail::ClusterData;
using detail::FleetData;

constexpr std::array<std::string_view, 4> kFieldNames = {"cluster", "region", "zone", "provider"};

std::string_view NameOf(Loss::Field field) { return kFieldNames[static_cast<std::size_t>(field)]; }

// What some losses hit. Only all of them together tell whether a cluster has anything left.
struct Hits {
  struct Part {
    std::set<Slot> nodes;
    std::set<std::string> groups;
    bool by_zone = false;
  };

  void Add(const Hits& other) {
    clusters.insert(other.clusters.begin(), other.clusters.end());
    for (const auto& [name, part] : other.parts) {
      Part& own = parts[name];
      own.nodes.insert(part.nodes.begin(), part.nodes.end());
      own.groups.insert(part.groups.begin(), part.groups.end());
      own.by_zone = own.by_zone || part.by_zone;
    }
  }

  std::set<std::string> clusters;
  std::map<std::string, Part> parts;  // By cluster.
};
using HitsByValue = std::map<std::string, Hits>;

void ForEachLiveNode(const ClusterData& cluster, const auto& visit) {
  cluster.ForEachRealNode([&](Slot node) {
    if (!detail::IsDisabled(*cluster.row(node).node)) visit(node, cluster.row(node).node->labels);
  });
}

void HitByLabel(const ClusterData& cluster, SymbolId key, bool is_zone, HitsByValue& hits) {
  ForEachLiveNode(cluster, [&](Slot node, const LabelSet& labels) {
    const SymbolId value = labels.Find(key);
    if (!value) return;
    Hits::Part& part = hits[value.text()].parts[cluster.name.text()];
    part.nodes.insert(node);
    part.by_zone = is_zone;
  });
  for (const auto& group : cluster.groups.OrDefault()) {
    if (const SymbolId value = group->spec->fresh.labels.Find(key))
      hits[value.text()].parts[cluster.name.text()].groups.insert(group->spec->object.name);
  }
}

// Whether the nodes' labels do not tell which of the Cluster object's zones they are in.
bool GoesWholeWithZone(const ClusterData& cluster, const Interner& interner) {
  const auto on_nodes = CountNodesBy(cluster, TopologyKeyIn(cluster, kZoneLabel, interner));
  return std::ranges::none_of(cluster.record->object.zones,
                              [&](const std::string& zone) { return on_nodes.contains(zone); });
}

HitsByValue HitByField(const FleetData& fleet, Loss::Field field) {
  HitsByValue hits;
  for (const auto& each : fleet.clusters.by_name()) {
    const ClusterData& cluster = fleet.clusters[each.slot];
    const Cluster& object = cluster.record->object;
    std::vector<std::string> values = {field == Loss::Field::kCluster  ? object.name
                                       : field == Loss::Field::kRegion ? object.region
                                                                       : object.provider};
    if (field == Loss::Field::kZone) {
      HitByLabel(cluster, TopologyKeyIn(cluster, kZoneLabel, *fleet.symbols), true, hits);
      values = GoesWholeWithZone(cluster, *fleet.symbols) ? object.zones : decltype(values)();
    }
    for (const std::string& value : values) {
      if (!value.empty()) hits[value].clusters.insert(object.name);
    }
  }
  return hits;
}

HitsByValue HitByLabel(const FleetData& fleet, std::string_view key) {
  HitsByValue hits;
  for (const auto& each : fleet.clusters.by_name())
    HitByLabel(fleet.clusters[each.slot], fleet.symbols->Intern(key), key == kZoneLabel, hits);
  return hits;
}

Hits HitBySelector(const FleetData& fleet, const LabelSelector& given) {
  const Selector selector(given, *fleet.symbols);
  const bool by_zone =
      given.match_labels.contains(kZoneLabel) ||
      std::ranges::count(given.match_expressions, kZoneLabel, &Requirement::key) > 0;
  Hits hits;
  for (const auto& each : fleet.clusters.by_name()) {
    const ClusterData& cluster = fleet.clusters[each.slot];
    Hits::Part part{.by_zone = by_zone};
    ForEachLiveNode(cluster, [&](Slot node, const LabelSet& labels) {
      if (selector.Matches(labels)) part.nodes.insert(node);
    });
    for (const auto& group : cluster.groups.OrDefault()) {
      if (selector.Matches(group->spec->fresh.labels)) part.groups.insert(group->spec->object.name);
    }
    if (!part.nodes.empty() || !part.groups.empty()) hits.parts.emplace(each.name, std::move(part));
  }
  return hits;
}

// Turns hits into damage. It counts each cluster's live nodes once.
class Assessor {
 public:
  explicit Assessor(const FleetData& fleet) : fleet_(fleet) {}

  Damage Assess(Hits hits) {
    Damage damage;
    for (const auto& [name, part] : hits.parts) {
      const Slot slot = fleet_.clusters.Find(name).value_or(0);
      if (hits.clusters.contains(name) || LeavesNothing(slot, part)) {
        hits.clusters.insert(name);
        continue;
      }
      damage.parts.push_back(
          {slot, {part.nodes.begin(), part.nodes.end()}, {part.groups.begin(), part.groups.end()}});
    }
    damage.clusters.assign(hits.clusters.begin(), hits.clusters.end());
    return damage;
  }

 private:
  // A group that names no zone adds its nodes where the others are, so it goes with their zone.
  bool LeavesNothing(Slot slot, const Hits::Part& part) {
    const ClusterData& cluster = fleet_.clusters[slot];
    const auto [live, is_new] = live_nodes_.try_emplace(slot);
    if (is_new)
      ForEachLiveNode(cluster, [&, live = live](Slot, const LabelSet&) { ++live->second; });
    const auto survives = [&](const Cow<detail::GroupState>& group) {
      const NodeGroupInfo& info = group->spec->object;
      return !info.by_hand && !part.groups.contains(info.name) &&
             (!part.by_zone || info.fresh.node.labels.contains(kZoneLabel));
    };
    return !part.nodes.empty() && part.nodes.size() == live->second &&
           std::ranges::none_of(cluster.groups.OrDefault(), survives);
  }

  const FleetData& fleet_;
  std::map<Slot, std::size_t> live_nodes_;
};

// Of a long list, the part where `name` would be.
std::string ListNear(const HitsByValue& groups, const std::string& name) {
  constexpr std::ptrdiff_t kMostListed = 40;
  if (groups.empty()) return "none";
  const std::ptrdiff_t count = std::min(std::ssize(groups), kMostListed);
  const std::ptrdiff_t middle = std::distance(groups.begin(), groups.lower_bound(name));
  auto entry = std::next(groups.begin(), std::clamp(middle - count / 2, std::ptrdiff_t{0},
                                                    std::ssize(groups) - count));
  std::string text;
  for (std::ptrdiff_t i = 0; i < count; ++i, ++entry) text += (i == 0 ? "" : ", ") + entry->first;
  if (count < std::ssize(groups)) text += fmt::format(" and {} more", std::ssize(groups) - count);
  return text;
}

Status NoSuch(const FleetData& fleet, const Loss& loss, const HitsByValue& groups) {
  std::string message = fmt::format("there is no {} {:?} to lose; the fleet has {}",
                                    NameOf(loss.field), loss.name, ListNear(groups, loss.name));
  for (std::size_t other = 0; other < kFieldNames.size(); ++other) {
    if (HitByField(fleet, static_cast<Loss::Field>(other)).contains(loss.name))
      message += fmt::format("; did you mean {}={}?", kFieldNames[other], loss.name);
  }
  return Status::Invalid("", std::move(message));
}

Status NoneMatches(const FleetData& fleet, const LabelSelector& selector) {
  std::vector<Requirement> all = selector.match_expressions;
  for (const auto& [key, value] : selector.match_labels)
    all.push_back({key, Operator::kIn, {value}});
  std::vector<std::string> texts;
  texts.reserve(all.size());
  for (const Requirement& each : all) texts.push_back(ToString(each));
  std::string message = fmt::format("no node matches {}", fmt::join(texts, ","));
  if (!all.empty()) {
    const Requirement& first = all.front();
    message += fmt::format(
        "; of the label {}, the nodes have {}", first.key,
        ListNear(HitByLabel(fleet, first.key), first.values.empty() ? "" : first.values.front()));
  }
  return Status::Invalid("", std::move(message));
}

}  // namespace

Result<Damage> ResolveLosses(const Snapshot& snapshot, const WhatIfOptions& options) {
  const FleetData& fleet = detail::Access::Data(snapshot);
  std::map<Loss::Field, HitsByValue> by_field;
  Hits all;
  for (const Loss& loss : options.lose) {
    const auto [entry, is_new] = by_field.try_emplace(loss.field);
    if (is_new) entry->second = HitByField(fleet, loss.field);
    const auto hits = entry->second.find(loss.name);
    if (hits == entry->second.end()) return NoSuch(fleet, loss, entry->second);
    all.Add(hits->second);
  }
  for (const LabelSelector& selector : options.lose_nodes) {
    const Hits hits = HitBySelector(fleet, selector);
    if (hits.parts.empty()) return NoneMatches(fleet, selector);
    all.Add(hits);
  }
  return Assessor(fleet).Assess(std::move(all));
}

Result<std::map<std::string, Damage>> ResolveEach(const Snapshot& snapshot,
                                                  const WhatIfOptions& options) {
  const FleetData& fleet = detail::Access::Data(snapshot);
  HitsByValue hits =
      options.each ? HitByField(fleet, *options.each) : HitByLabel(fleet, options.each_nodes);
  if (hits.empty()) {
    return Status::Invalid(
        "", options.each ? fmt::format("the fleet has no {} to lose", NameOf(*options.each))
                         : fmt::format("no node has the label {:?}; to lose each node, give {}",
                                       options.each_nodes, kHostnameLabel));
  }
  Assessor assessor(fleet);
  std::map<std::string, Damage> all;
  for (auto& [value, own] : hits)
    all.emplace_hint(all.end(), value, assessor.Assess(std::move(own)));
  return all;
}

std::vector<std::string> NoteWhatLossesMiss(const Snapshot& snapshot,
                                            const WhatIfOptions& options) {
  const FleetData& fleet = detail::Access::Data(snapshot);
  std::set<std::string> reached;
  for (const auto& [value, hits] :
       options.each ? HitByField(fleet, *options.each) : HitsByValue()) {
    reached.insert(hits.clusters.begin(), hits.clusters.end());
    for (const auto& entry : hits.parts) reached.insert(entry.first);
  }
  std::size_t with_more_zones = 0;
  std::size_t without_nodes = 0;
  for (const auto& each : fleet.clusters.by_name()) {
    const ClusterData& cluster = fleet.clusters[each.slot];
    const std::vector<std::string>& zones = cluster.record->object.zones;
    const auto takes_it = [&](const Loss& loss) {
      return loss.field == Loss::Field::kZone && std::ranges::count(zones, loss.name) > 0;
    };
    if (zones.size() > 1 &&
        (options.each == Loss::Field::kZone || std::ranges::any_of(options.lose, takes_it)) &&
        GoesWholeWithZone(cluster, *fleet.symbols))
      ++with_more_zones;
    if (cluster.node_count() == 0) ++without_nodes;
  }
  std::vector<std::string> notes;
  if (options.each && reached.size() < snapshot.cluster_count()) {
    notes.push_back(
        fmt::format("clusters without a {} are not lost in any scenario; the fleet has {} of them",
                    NameOf(*options.each), snapshot.cluster_count() - reached.size()));
  }
  if (with_more_zones > 0) {
    notes.push_back(fmt::format(
        "a cluster that spans several zones, and whose nodes' zones are not known, counts as "
        "wholly lost when any one of its zones is; this applies to {} of the clusters",
        with_more_zones));
  }
  if (without_nodes > 0 && !(options.lose_nodes.empty() && options.each_nodes.empty())) {
    notes.push_back(
        fmt::format("no loss of nodes is simulated in clusters whose nodes are not known; the "
                    "fleet has {} of them",
                    without_nodes));
  }
  return notes;
}

}  // namespace placement::whatif

namespace placement {

Result<Loss::Field> ParseLossField(std::string_view text) {
  const auto* const found = std::ranges::find(whatif::kFieldNames, text);
  if (found != whatif::kFieldNames.end())
    return static_cast<Loss::Field>(found - whatif::kFieldNames.begin());
  return Status::Invalid(
      "", fmt::format("{:?} cannot be lost; use cluster, region, zone or provider", text));
}

Result<Loss> ParseLoss(std::string_view text) {
  const std::size_t equals = text.find('=');
  if (equals == std::string_view::npos) return Loss{.name = std::string(text)};
  const Result<Loss::Field> field = ParseLossField(text.substr(0, equals));
  if (!field.ok()) return field.status();
  return Loss{*field, std::string(text.substr(equals + 1))};
}

}  // namespace placement
