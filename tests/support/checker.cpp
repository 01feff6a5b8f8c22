#include "tests/support/checker.hpp"

#include <algorithm>
#include <functional>
#include <map>
#include <numeric>

#include "tests/support/node_model.hpp"

namespace placement::testing {
namespace {

using PlainAmounts = NodeModel::Amounts;

constexpr std::int64_t kPlenty = INT32_MAX;

bool Has(const std::vector<std::string>& list, const std::string& item) {
  return std::ranges::count(list, item) > 0;
}

std::vector<std::string> ValuesOf(const Cluster& cluster, SpreadField field,
                                  const std::string& label = "") {
  if (field == SpreadField::kZone) return cluster.zones;
  if (field == SpreadField::kLabel) {
    if (!cluster.labels.contains(label)) return {};
    return {cluster.labels.at(label)};
  }
  if (field == SpreadField::kCluster) return {cluster.name};
  const std::string& value = field == SpreadField::kRegion ? cluster.region : cluster.provider;
  return value.empty() ? std::vector<std::string>() : std::vector{value};
}

bool Matches(const ClusterAffinity& affinity, const Cluster& cluster) {
  for (const Requirement& each : affinity.field_selector) {
    const SpreadField field = each.key == "zone"     ? SpreadField::kZone
                              : each.key == "region" ? SpreadField::kRegion
                                                     : SpreadField::kProvider;
    const bool listed =
        std::ranges::any_of(ValuesOf(cluster, field),
                            [&](const std::string& value) { return Has(each.values, value); });
    if (listed != (each.op == Operator::kIn)) return false;
  }
  return !Has(affinity.exclude, cluster.name) &&
         NodeModel::Matches(affinity.label_selector, cluster.labels) &&
         (affinity.cluster_names.empty() || Has(affinity.cluster_names, cluster.name));
}

// What one replica, or one set, asks for, pod slots included.
PlainAmounts UnitOf(const Request& request) {
  PlainAmounts unit;
  const auto add = [&](const PodTemplate& pod, std::int64_t count) {
    unit["pods"] += count;
    for (const auto& [name, amount] : NodeModel::RequestsOf(pod.spec)) {
      if (amount > 0) unit[name] += amount * count;
    }
  };
  if (request.pod) add(*request.pod, 1);
  for (const Component& component : request.components) add(component.pod, component.replicas);
  return unit;
}

std::int64_t AmountIn(const ResourceList& list, const std::string& key,
                      const std::string& resource) {
  return list.contains(key) ? list.at(key).AmountOf(resource) : 0;
}

std::int64_t RoomInSummary(const ResourceSummary& summary, const PlainAmounts& unit) {
  std::int64_t room = kPlenty;
  for (const auto& [name, amount] : unit) {
    const std::int64_t free = AmountIn(summary.allocatable, name, name) -
                              AmountIn(summary.allocated, name, name) -
                              AmountIn(summary.allocating, name, name);
    room = std::min(room, std::max<std::int64_t>(free, 0) / amount);
  }
  return room;
}

std::optional<std::int64_t> RoomInModels(const ResourceSummary& summary, const PlainAmounts& unit) {
  if (summary.grades.empty()) return std::nullopt;
  std::int64_t room = 0;
  for (const ResourceGrade& grade : summary.grades) {
    std::int64_t each = 110;
    for (const auto& [name, amount] : unit) {
      if (name == "pods") continue;
      if (!grade.least.contains(name)) return std::nullopt;
      each = std::min(each, AmountIn(grade.least, name, name) / amount);
    }
    room += each * grade.count;
  }
  return std::min(room, RoomInSummary(summary, {{"pods", 1}}));
}

std::int64_t RoomInQuotas(const Member& member, const std::string& space,
                          const PlainAmounts& unit) {
  std::int64_t room = kPlenty;
  for (const ResourceQuota& quota : member.quotas) {
    if (quota.namespace_name != space) continue;
    for (const auto& [name, amount] : unit) {
      for (const std::string& key : {name, "requests." + name}) {
        if (!quota.hard.contains(key)) continue;
        const std::int64_t free = AmountIn(quota.hard, key, name) - AmountIn(quota.used, key, name);
        room = std::min(room, std::max<std::int64_t>(free, 0) / amount);
      }
    }
  }
  return room;
}

bool GoesByRoom(const Request& request) {
  return request.placement.division == Division::kDynamicWeight ||
         request.placement.division == Division::kAggregated;
}

}  // namespace

ChangeBatch ChangesOf(const std::vector<Member>& fleet) {
  ChangeBatch changes;
  for (const Member& member : fleet) {
    changes.emplace_back(member.cluster);
    for (const Node& node : member.nodes) changes.emplace_back(node);
    for (const Pod& pod : member.pods) changes.emplace_back(pod);
    for (const ResourceQuota& quota : member.quotas) changes.emplace_back(quota);
  }
  return changes;
}

Checker::Checker(const std::vector<Member>& fleet, const Request& request)
    : fleet_(fleet),
      request_(request),
      shares_out_(request.replicas > 0 && request.placement.division != Division::kDuplicated) {
  for (const Member& member : fleet) entries_.push_back(Examine(member));
  const Placement& placement = request.placement;
  for (const AffinityGroup& group : placement.cluster_affinities) {
    if (!request.fresh && group.name == request.observed_affinity) scopes_.clear();
    scopes_.push_back(ScopeOf(group));
  }
  if (scopes_.empty())
    scopes_.push_back(ScopeOf({"", placement.cluster_affinity.value_or(ClusterAffinity())}));
}

std::vector<NodeDecision> Checker::NodesFor(const Member& member, std::int64_t added) const {
  if (member.nodes.empty() || added <= 0) return {};
  NodeModel model(member.nodes, member.pods);
  const std::string& space = request_.workload.namespace_name;
  if (request_.pod) return model.Place(space, *request_.pod, static_cast<std::int32_t>(added));
  std::multimap<std::int64_t, const Component*, std::greater<>> largest_first;
  for (const Component& each : request_.components)
    largest_first.emplace(NodeModel::RequestsOf(each.pod.spec)["cpu"], &each);
  std::vector<NodeDecision> nodes;
  for (const auto& [size, component] : largest_first) {
    for (NodeDecision& node : model.Place(space, component->pod, component->replicas)) {
      node.component = component->name;
      nodes.push_back(node);
    }
  }
  return nodes;
}

Checker::Entry Checker::Examine(const Member& member) const {
  Entry entry;
  const bool is_set = !request_.components.empty();
  for (const auto& [name, replicas] : request_.previous) {
    if (name == member.cluster.name) entry = {true, is_set ? 1 : replicas};
  }
  for (const SpreadConstraint& each : request_.placement.spread_constraints) {
    entry.groups.push_back(ValuesOf(member.cluster, each.field, each.label));
  }
  PlainAmounts unit = UnitOf(request_);
  const std::optional<ResourceSummary>& summary = member.cluster.summary;
  std::int64_t room = GoesByRoom(request_) ? 0 : kPlenty;
  std::int64_t beyond_grades = 0;
  if (!member.nodes.empty()) {
    entry.basis = Basis::kNodes;
    if (!unit.empty())
      room = ReplicasOn(NodesFor(member, is_set ? 1 : request_.replicas)) / unit["pods"];
  } else if (summary) {
    const auto in_models = request_.pod ? RoomInModels(*summary, unit) : std::nullopt;
    entry.basis = in_models ? Basis::kModels : Basis::kSummary;
    room = in_models.value_or(RoomInSummary(*summary, unit));
    beyond_grades = RoomInSummary(*summary, unit);
  }
  entry.closed = entry.current && BarsNewcomers(member.cluster);
  const std::int64_t ceiling =
      entry.closed ? 0 : RoomInQuotas(member, request_.workload.namespace_name, unit);
  entry.checked = entry.held + std::min(room, ceiling);
  entry.most = entry.held + std::min(std::max(room, beyond_grades), ceiling);
  return entry;
}

bool Checker::PassesFilters(std::size_t member) const {
  const Cluster& cluster = fleet_[member].cluster;
  if (cluster.deleting || Has(request_.evicting_from, cluster.name)) return false;
  if (std::ranges::any_of(entries_[member].groups,
                          [](const auto& values) { return values.empty(); }))
    return false;
  return entries_[member].current || !BarsNewcomers(cluster);
}

bool Checker::BarsNewcomers(const Cluster& cluster) const {
  std::vector<Taint> taints = cluster.taints;
  if (!cluster.ready) taints.push_back({"cluster.karmada.io/not-ready"});
  return std::ranges::any_of(taints, [&](const Taint& taint) {
    return taint.effect != TaintEffect::kPreferNoSchedule &&
           !NodeModel::Tolerates(request_.placement.cluster_tolerations, taint);
  });
}

std::int64_t Checker::HeldIn(const Scope& scope) const {
  std::int64_t held = 0;
  for (std::size_t i = 0; i < fleet_.size(); ++i) held += scope.tiers[i] < 0 ? 0 : entries_[i].held;
  return held;
}

std::size_t Checker::IndexOf(const std::string& cluster) const {
  std::size_t i = 0;
  while (i < fleet_.size() && fleet_[i].cluster.name != cluster) ++i;
  return i;
}

Checker::Scope Checker::ScopeOf(const AffinityGroup& group) const {
  const std::size_t size = fleet_.size();
  Scope scope{group.name, std::vector<int>(size, -1), Counts(size), Counts(size)};
  Counts weights(size);
  for (std::size_t i = 0; i < size; ++i) {
    if (!PassesFilters(i)) continue;
    const Cluster& cluster = fleet_[i].cluster;
    for (std::size_t tier = request_.IsWorkload() ? group.overflow.size() : 0; tier > 0; --tier) {
      if (Matches(group.overflow[tier - 1].affinity, cluster))
        scope.tiers[i] = static_cast<int>(tier);
    }
    if (Matches(group.affinity, cluster)) scope.tiers[i] = 0;
    for (const StaticWeight& rule : request_.placement.static_weights) {
      if (scope.tiers[i] >= 0 && Matches(rule.target, cluster)) weights[i] += rule.weight;
    }
  }
  const bool weighed = shares_out_ && std::ranges::max(weights) > 0;
  for (std::size_t i = 0; i < size; ++i) {
    if (scope.tiers[i] < 0 || (weighed && weights[i] == 0)) continue;
    scope.most[i] = shares_out_ ? kPlenty : 1;
    for (const ReplicaLimit& limit : request_.placement.replica_limits) {
      if (!shares_out_ || !Matches(limit.target, fleet_[i].cluster)) continue;
      scope.least[i] = std::max<std::int64_t>(scope.least[i], limit.min);
      scope.most[i] = std::min<std::int64_t>(scope.most[i], limit.max.value_or(INT32_MAX));
    }
  }
  return scope;
}

std::string Checker::BrokenRule(const Scope& scope, const Counts& counts) const {
  for (std::size_t i = 0; i < counts.size(); ++i) {
    if (counts[i] < scope.least[i]) return fleet_[i].cluster.name + " is under its floor";
    if (counts[i] > scope.most[i]) return fleet_[i].cluster.name + " gets more than it may";
  }
  const std::int64_t total = std::accumulate(counts.begin(), counts.end(), std::int64_t{0});
  if (total == 0) return "no cluster is used";
  const std::vector<SpreadConstraint>& constraints = request_.placement.spread_constraints;
  for (std::size_t rule = 0; rule < constraints.size(); ++rule) {
    std::map<std::string, std::int64_t> loads;
    for (std::size_t i = 0; i < counts.size(); ++i) {
      if (counts[i] == 0) continue;
      for (const std::string& group : entries_[i].groups[rule]) loads[group] += counts[i];
    }
    const SpreadConstraint& spread = constraints[rule];
    if (std::ssize(loads) < spread.min_groups) return "too few groups";
    if (spread.max_groups > 0 && std::ssize(loads) > spread.max_groups) return "too many groups";
    if (!shares_out_ || spread.max_percent == 0) continue;
    for (const auto& [group, load] : loads) {
      if ((load - 1) * 100 >= total * spread.max_percent) return group + " is over its share";
    }
  }
  return "";
}

bool Checker::Pins(const Scope& scope) const {
  if (!shares_out_ || !GoesByRoom(request_) || request_.fresh) return false;
  std::int64_t before = 0;
  for (const ClusterReplicas& each : request_.previous) before += each.replicas;
  Counts held;
  for (const Entry& entry : entries_) held.push_back(entry.held);
  return before <= request_.replicas &&
         before == std::accumulate(held.begin(), held.end(), std::int64_t{0}) &&
         BrokenRule(scope, held).empty();
}

bool Checker::HoldsWhole(std::size_t member) const {
  return !request_.IsWorkload() || entries_[member].most >= std::max(request_.replicas, 1);
}

std::string Checker::Fault(const Decision& decision) const {
  bool pinned = false;
  const Scope* scope = nullptr;
  for (const Scope& each : scopes_) {
    if (scope != nullptr) break;
    pinned = pinned || Pins(each);
    if (each.name == decision.affinity_name) scope = &each;
  }
  if (scope == nullptr) return "the group may not be used";

  Counts counts(fleet_.size());
  std::int64_t total = 0;
  for (const ClusterDecision& given : decision.clusters) {
    const std::size_t i = IndexOf(given.name);
    if (i == fleet_.size() || counts[i] != 0) return given.name + " is unknown or listed twice";
    const Entry& entry = entries_[i];
    if (shares_out_ ? given.replicas <= 0 : given.replicas != request_.replicas)
      return given.name + " has a wrong count";
    counts[i] = shares_out_ ? given.replicas : 1;
    total += given.replicas;
    if (shares_out_ ? given.replicas > entry.most : !HoldsWhole(i))
      return given.name + " is overfilled";
    if (!request_.IsWorkload()) continue;
    if (given.basis != entry.basis) return given.name + " has the wrong basis";
    const bool admits = std::ranges::count(decision.unchecked, given.name, &Unchecked::cluster) > 0;
    if (given.replicas > entry.checked && !admits) return given.name + " is beyond its grades";
    const std::string nodes =
        Describe(NodesFor(fleet_[i], std::max(given.replicas, 1) - entry.held));
    if (Describe(given.nodes) != nodes)
      return "the nodes should be " + nodes + ", not " + Describe(given.nodes);
  }
  if (shares_out_ && total != request_.replicas) return "the shares do not add up";
  for (std::size_t i = 0; pinned && i < counts.size(); ++i) {
    if (counts[i] < entries_[i].held) return "replicas leave " + fleet_[i].cluster.name;
  }
  // Scaling down in place may leave rules unkept, and says so.
  const auto says_loosened = [](const std::string& each) { return each.ends_with("keep them"); };
  if (std::ranges::any_of(decision.warnings, says_loosened)) {
    const bool in_place =
        std::ranges::equal(counts, entries_, std::less_equal<>(), {}, &Entry::held);
    return in_place ? "" : "it loosens the rules to add replicas";
  }
  return BrokenRule(*scope, counts);
}

bool Checker::UsesLastResort(const Decision& decision) const {
  for (std::size_t i = 0; i < fleet_.size(); ++i) {
    const auto given =
        std::ranges::find(decision.clusters, fleet_[i].cluster.name, &ClusterDecision::name);
    const std::int64_t count = given == decision.clusters.end() ? 0 : given->replicas;
    const Entry& entry = entries_[i];
    if (count > entry.checked ? count <= entry.most : entry.closed && count < entry.held)
      return true;
  }
  return false;
}

std::string Checker::PartialFault(const Decision& decision, bool search) const {
  const std::size_t size = fleet_.size();
  Counts running(size);
  for (std::size_t i = 0; i < size; ++i) {
    const std::int64_t held = fleet_[i].cluster.deleting || !request_.pod ? 0 : entries_[i].held;
    running[i] = shares_out_ ? held : std::min<std::int64_t>(held, request_.replicas);
  }
  Counts counts = running;
  if (decision.partial) {
    counts.assign(size, 0);
    for (const ClusterDecision& each : *decision.partial)
      counts.at(IndexOf(each.name)) = each.replicas;
  }
  const auto sum = [](const Counts& all) { return std::reduce(all.begin(), all.end()); };
  const bool shrinks = shares_out_ && sum(running) > request_.replicas;
  if (shares_out_ && sum(counts) > request_.replicas) return "it has too many replicas";
  if (shrinks && sum(counts) < request_.replicas) return "it drops too many replicas";
  const auto scope = std::ranges::find(scopes_, decision.affinity_name, &Scope::name);
  for (std::size_t i = 0; i < size; ++i) {
    const std::string& name = fleet_[i].cluster.name;
    if (counts[i] < running[i] && !shrinks) return "replicas leave " + name;
    if (counts[i] <= running[i]) continue;
    if (counts[i] > entries_[i].most) return name + " is overfilled";
    if (scope == scopes_.end() || (shares_out_ ? counts[i] : 1) > scope->most[i])
      return name + " gets more than it may";
  }

  const auto breaks_cap = [&](const Counts& all) {
    const std::vector<SpreadConstraint>& constraints = request_.placement.spread_constraints;
    for (std::size_t rule = 0; rule < constraints.size(); ++rule) {
      std::map<std::string, std::int64_t> loads, before;
      for (std::size_t i = 0; i < size; ++i) {
        for (const std::string& group : entries_[i].groups[rule]) {
          if (all[i] > 0) loads[group] += all[i];
          if (running[i] > 0) before[group] += running[i];
        }
      }
      const SpreadConstraint& cap = constraints[rule];
      if (cap.max_groups > 0 && loads.size() > before.size() && std::ssize(loads) > cap.max_groups)
        return true;
      for (const auto& [group, load] : loads) {
        if (shares_out_ && cap.max_percent > 0 && load > before[group] &&
            (load - 1) * 100 >= std::int64_t{request_.replicas} * cap.max_percent)
          return true;
      }
    }
    return false;
  };
  if (breaks_cap(counts)) return "it breaks a cap of the spread";

  // Replicas outside the group stop it from growing under a cap, which cannot see them.
  if (!search || !shares_out_ || shrinks || request_.previous.empty() || scopes_.size() > 1 ||
      HeldIn(scopes_.front()) != sum(running))
    return "";
  Counts tried = running;
  const std::function<bool(std::size_t)> beats = [&](std::size_t i) {
    if (i == size) return sum(tried) == sum(counts) + 1 && !breaks_cap(tried);
    const std::int64_t most =
        std::min({entries_[i].most, scopes_.front().most[i], sum(counts) + 1});
    for (tried[i] = running[i]; tried[i] <= std::max(most, running[i]); ++tried[i]) {
      if (beats(i + 1)) return true;
    }
    tried[i] = running[i];
    return false;
  };
  return sum(counts) < request_.replicas && beats(0) ? "another replica fits" : "";
}

bool Checker::Exists(const Scope& scope, const Counts& least, const Counts& most) const {
  Counts counts(fleet_.size());
  const std::function<bool(std::size_t, std::int64_t)> fill = [&](std::size_t i,
                                                                  std::int64_t left) {
    if (i == counts.size()) return (left == 0 || !shares_out_) && BrokenRule(scope, counts).empty();
    for (counts[i] = least[i]; counts[i] <= std::min({most[i], scope.most[i], left}); ++counts[i]) {
      if (fill(i + 1, left - counts[i])) return true;
    }
    return false;
  };
  return fill(0, shares_out_ ? request_.replicas : kPlenty);
}

std::optional<std::string> Checker::Outcome() const {
  const std::size_t size = fleet_.size();
  const Counts none(size);
  std::string reason;
  bool pinned = false;
  for (const Scope& scope : scopes_) {
    Counts staying(size);
    Counts most(size);
    bool runs_short = false;
    bool needs_trial = false;
    for (std::size_t i = 0; i < size; ++i) {
      const bool stays =
          entries_[i].current && (!request_.fresh || entries_[i].closed) && scope.tiers[i] >= 0;
      staying[i] = shares_out_ ? entries_[i].held : (stays ? 1 : 0);
      most[i] = shares_out_ ? entries_[i].most : (stays || HoldsWhole(i) ? 1 : 0);
      if (shares_out_ || !stays || HoldsWhole(i)) continue;
      runs_short = true;
      needs_trial = needs_trial || entries_[i].basis == Basis::kNodes;
    }
    pinned = pinned || Pins(scope) || runs_short;
    if (!Exists(scope, none, most)) {
      // Scaling down always succeeds. So does what it left, if that has too few for the rules.
      // Replicas in clusters that may have none cannot stay, so that is no scaling down in place.
      const bool barred = !std::ranges::equal(
          entries_, scope.most,
          [](const Entry& each, std::int64_t most) { return each.held == 0 || most > 0; });
      if (shares_out_ &&
          (HeldIn(scope) == request_.replicas || (barred && HeldIn(scope) > request_.replicas)))
        return std::nullopt;
      if (shares_out_ && HeldIn(scope) > request_.replicas)
        return scope.name.empty() ? "Scheduled" : "Scheduled " + scope.name;
      if (reason.empty())
        reason = std::ranges::max(scope.tiers) < 0 ? "NoClusterFit" : "Unschedulable";
      if (runs_short && scopes_.size() > 1) return std::nullopt;
      continue;
    }
    if (!pinned || (shares_out_ && Exists(scope, staying, most))) {
      return scope.name.empty() ? "Scheduled" : "Scheduled " + scope.name;
    }
    if (runs_short && !Exists(scope, staying, most)) return std::nullopt;
    // Selection may drop a current cluster before any trial has shown it to be short.
    if (needs_trial && !request_.placement.spread_constraints.empty()) return std::nullopt;
    reason = "WouldMoveReplicas";
  }
  return reason;
}

std::string Checker::OutcomeOf(const Decision& decision) {
  if (decision.failure) return std::string(ToString(decision.failure->reason));
  return decision.affinity_name.empty() ? "Scheduled" : "Scheduled " + decision.affinity_name;
}

}  // namespace placement::testing
