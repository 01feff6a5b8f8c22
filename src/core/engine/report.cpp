#include "src/core/engine/report.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <tuple>
#include <unordered_map>

#include "placement/detail/tally.hpp"
#include "src/core/engine/cycle.hpp"
#include "src/core/engine/devices.hpp"
#include "src/core/engine/every_node.hpp"
#include "src/core/engine/remedies/scale_ups.hpp"

namespace placement {
namespace {

using Picks = std::span<const NodeAssigner::Pick>;

void ListNodes(const detail::ClusterData& cluster, const Trial& trial, const Replica& replica,
               Picks picks, std::vector<NodeDecision>& nodes) {
  // A few picks are searched, which is quicker than hashing them.
  constexpr std::size_t kFewPicks = 64;
  boost::container::small_vector<Slot, kFewPicks> listed;
  std::unordered_map<Slot, std::size_t> positions;
  const std::size_t first = nodes.size();
  nodes.reserve(first + std::min(picks.size(), kFewPicks));
  for (const NodeAssigner::Pick& pick : picks) {
    if (trial.GroupOfNew(pick.node)) continue;
    const std::size_t position =
        picks.size() <= kFewPicks
            ? static_cast<std::size_t>(std::ranges::find(listed, pick.node) - listed.begin())
            : positions.try_emplace(pick.node, listed.size()).first->second;
    if (position == listed.size()) {
      listed.push_back(pick.node);
      const detail::NodeBlockData& block = cluster.block(BlockOf(pick.node));
      nodes.push_back({.name = block.name(RowOf(pick.node)),
                       .score = pick.score,
                       .component = replica.component,
                       .upcoming = block.upcoming.Test(RowOf(pick.node))});
    }
    ++nodes[first + position].replicas;
  }
}

void ListVictims(const Evaluation& eval, const detail::ClusterData& data, const Eviction& eviction,
                 ClusterDecision& cluster) {
  const std::string& node = data.row(eviction.node).node->name.text();
  auto entry = std::ranges::find(cluster.preempt, node, &Preemption::node);
  if (entry == cluster.preempt.end()) entry = cluster.preempt.insert(entry, {node});
  for (const auto& victim : eviction.victims) {
    std::vector<ObjectRef>& list = victim->is_pod ? entry->victims : entry->waiting;
    const ObjectRef name = NameOf(*victim, eval);
    const auto position = std::ranges::partition_point(list, [&](const ObjectRef& each) {
      return std::tie(each.namespace_name, each.name, each.kind) <
             std::tie(name.namespace_name, name.name, name.kind);
    });
    if (position == list.end() || *position != name) list.insert(position, name);
  }
}

void ReportAdded(const Attempt& attempt, const Candidate& candidate, ClusterDecision& cluster,
                 Decision& decision, std::vector<detail::Addition>* additions) {
  const Evaluation& eval = attempt.eval;
  if (attempt.AddedTo(candidate) == 0) return;
  const detail::ClusterData& data = eval.data.clusters[candidate.slot];
  if (eval.request.on_every_node && attempt.HasRealNodes(candidate.slot)) {
    detail::Addition added = PlaceOnEveryNode(eval, candidate.slot, cluster, decision);
    if (additions != nullptr && added.count > 0) additions->push_back(std::move(added));
    return;
  }
  const Trial* trial = attempt.TrialOn(candidate.slot);
  for (std::size_t shape = 0; shape < eval.pods.size(); ++shape) {
    detail::Addition added = attempt.AdditionTo(candidate, shape);
    if (trial != nullptr) {
      const Picks picks = trial->PicksFor(shape, attempt.AddedTo(candidate));
      const std::int64_t unseen =
          std::int64_t{std::min(trial->unseen(), attempt.AddedTo(candidate))} *
          added.replica->count;
      ListNodes(data, *trial, *added.replica, picks, cluster.nodes);
      added.opened = trial->opened(shape);
      cluster.unplaced = static_cast<std::int32_t>(std::min<std::int64_t>(
          std::int64_t{cluster.unplaced} + added.count - unseen - std::ssize(picks), INT32_MAX));
      if (additions != nullptr)
        std::ranges::transform(picks, std::back_inserter(added.nodes), &Trial::Pick::node);
      for (const auto& [pick, eviction] : trial->evictions(shape)) {
        if (pick >= picks.size()) break;
        ListVictims(eval, data, eviction, cluster);
        if (eviction.in_vain) {
          AddWarning(decision,
                     fmt::format("the pod will still break its topology spread on {} once these "
                                 "victims, which kube-scheduler would choose, are gone",
                                 data.row(eviction.node).node->name.text()));
        }
        for (const auto& victim : eviction.victims)
          added.victims.emplace_back(eviction.node, victim);
      }
    }
    if (additions != nullptr && added.count > 0) additions->push_back(std::move(added));
  }
  if (trial == nullptr) return;
  for (const std::string& warning : trial->Warnings()) AddWarning(decision, warning);
}

// The same with the devices, which follow from the additions even if the caller wants none.
void ReportAddedWithDevices(const Attempt& attempt, const Candidate& candidate,
                            ClusterDecision& cluster, Decision& decision,
                            std::vector<detail::Addition>* additions) {
  if (std::ranges::none_of(attempt.eval.pods.In(candidate.slot), TakesDevices))
    return ReportAdded(attempt, candidate, cluster, decision, additions);
  std::vector<detail::Addition> own;
  std::vector<detail::Addition>& all = additions != nullptr ? *additions : own;
  const std::size_t earlier = all.size();
  ReportAdded(attempt, candidate, cluster, decision, &all);
  ListDevices(attempt.eval.data, std::span(all).subspan(earlier), cluster);
}

// The first of the pod's rules that only real nodes can be checked against, if it has one.
std::string_view RuleAboutNodes(const Replica& replica) {
  const PodSpec& spec = replica.pod->spec;
  if (!spec.node_name.empty()) return "nodeName";
  if (!spec.node_selector.empty()) return "nodeSelector";
  if (spec.required_node_affinity) return "node affinity";
  if (!spec.pod_affinity.required.empty()) return "pod affinity";
  if (!spec.pod_anti_affinity.required.empty()) return "pod anti-affinity";
  if (std::ranges::any_of(spec.topology_spread, &TopologySpreadConstraint::hard))
    return "topology spread";
  if (spec.claims.has_volumes()) return "volume";
  if (spec.claims.has_devices()) return "device claim";
  return replica.pod_class->ports.empty() ? "" : "host port";
}

// "a", or "a and 2 more", of the clusters that get something new and pass `test`.
template <typename Test>
std::string NameSome(const Attempt& attempt, const Decision& decision, const Test& test) {
  const std::string* first = nullptr;
  std::size_t more = 0;
  for (std::size_t i = 0; i < decision.clusters.size(); ++i) {
    const Candidate& candidate = *attempt.chosen.clusters[i];
    if (!test(candidate) || attempt.AddedTo(candidate) == 0) continue;
    if (first != nullptr) ++more;
    if (first == nullptr) first = &decision.clusters[i].name;
  }
  if (first == nullptr) return {};
  return more == 0 ? *first : fmt::format("{} and {} more", *first, more);
}

void WarnOfBlindSpots(const Attempt& attempt, Decision& decision) {
  const std::string unknown = NameSome(attempt, decision, [](const Candidate& candidate) {
    return candidate.basis == Basis::kUnknown;
  });
  if (!unknown.empty()) {
    decision.warnings.push_back("room was not checked on " + unknown +
                                ": neither nodes nor a resource summary are known");
  }
  // A profile that guards what runs lists these under Decision::unchecked instead.
  if (attempt.eval.pipeline.guards_running) return;
  for (const Replica& replica : attempt.eval.pods.as_written()) {
    if (!replica.pod->spec.claims.empty() && !attempt.eval.pipeline.repairs())
      AddWarning(
          decision,
          "this profile divides the replicas without regard to their volumes and device claims");
    const std::string_view rule = RuleAboutNodes(replica);
    if (rule.empty()) continue;
    const std::string blind = NameSome(attempt, decision, [&](const Candidate& candidate) {
      const Trial* trial = attempt.TrialOn(candidate.slot);
      return trial == nullptr || trial->unseen() > 0;
    });
    if (blind.empty()) return;
    AddWarning(decision,
               fmt::format("the {} was not checked on {}: no nodes are known", rule, blind));
  }
}

// REQUIRES: the entries of one cluster are added together.
void AddUnchecked(const Unchecked& check, const std::string& cluster, Decision& decision) {
  for (auto it = decision.unchecked.rbegin();
       it != decision.unchecked.rend() && it->cluster == cluster; ++it) {
    if (it->message == check.message) return;
  }
  decision.unchecked.push_back({check.what, cluster, check.message});
}

void NoteRoomBeyondGrades(const Attempt& attempt, const Candidate& candidate,
                          const std::string& cluster, Decision& decision) {
  const std::int32_t beyond = attempt.AddedTo(candidate) - candidate.room;
  if (beyond <= 0) return;
  decision.unchecked.push_back(
      {"node sizes", cluster,
       fmt::format(
           "the cluster's resource models show room for {} of the {} added replicas, and the rest "
           "fit only by the totals of its resource summary; to check them, add the output of "
           "\"kubectl get nodes,pods -A -o json\" from this cluster to the fleet",
           candidate.room, attempt.AddedTo(candidate))});
}

void ListFullClusters(const Attempt& attempt, Decision& decision) {
  const detail::ClusterTable& clusters = attempt.eval.data.clusters;
  std::vector<std::uint32_t> ranks;
  ranks.reserve(attempt.chosen.full.size());
  for (const Candidate* each : attempt.chosen.full)
    ranks.push_back(clusters.name_ranks()[each->slot]);
  std::ranges::sort(ranks);
  decision.full_clusters.reserve(ranks.size());
  for (const std::uint32_t rank : ranks)
    decision.full_clusters.emplace_back(clusters.by_name()[rank].name);
}

// `clusters` holds candidates, or pointers to them.
void RepeatWarningsOf(const FleetView& fleet, const auto& clusters, Decision& decision) {
  constexpr std::size_t kMostRepeated = 3;
  std::vector<const Cluster*> doubted;
  for (const auto& each : clusters) {
    const Slot slot = std::invoke(&Candidate::slot, each);
    const detail::ClusterTable& table = detail::Access::Data(fleet).clusters;
    if (table.block(BlockOf(slot)).flags.has_warning.Test(RowOf(slot)))
      doubted.push_back(&table[slot].record->object);
  }
  std::ranges::sort(doubted, {}, &Cluster::name);
  for (std::size_t i = 0; i < std::min(doubted.size(), kMostRepeated); ++i)
    AddWarning(decision, fmt::format("cluster {}: {}", doubted[i]->name, doubted[i]->warning));
  if (doubted.size() > kMostRepeated)
    AddWarning(decision, fmt::format("{} more of the clusters have a warning",
                                     doubted.size() - kMostRepeated));
}

}  // namespace

void NoteUnchecked(const Attempt& attempt, const Candidate& candidate, const std::string& cluster,
                   Decision& decision) {
  constexpr std::string_view kAddNodes =
      R"(add the output of "kubectl get nodes,pods -A -o json" from this cluster to the fleet)";
  const PodSets::Variant& pods =
      attempt.eval.pods.variant(attempt.eval.pods.VariantOf(candidate.slot));
  for (const std::string& warning : pods.warnings) AddWarning(decision, warning);
  for (const Unchecked& each : pods.unchecked) AddUnchecked(each, cluster, decision);
  for (auto [at, end] = attempt.unchecked.equal_range(candidate.slot); at != end; ++at)
    AddUnchecked(at->second, cluster, decision);
  for (const Replica& replica : pods.replicas) {
    for (const Unchecked& each : replica.pod->spec.missing_facts)
      AddUnchecked(each, cluster, decision);
  }
  if (!attempt.eval.pipeline.guards_running) return;
  if (candidate.basis == Basis::kUnknown) {
    decision.unchecked.push_back(
        {"room", cluster,
         fmt::format("neither nodes nor a resource summary are known; {}", kAddNodes)});
    return;
  }
  for (const Replica& replica : pods.replicas) {
    const bool needs_nodes =
        attempt.eval.request.on_every_node && !attempt.HasRealNodes(candidate.slot);
    const std::string_view rule = needs_nodes ? "place on every node" : RuleAboutNodes(replica);
    const Trial* trial = rule.empty() ? nullptr : attempt.TrialOn(candidate.slot);
    if (rule.empty() || (trial != nullptr && trial->unseen() == 0)) continue;
    decision.unchecked.push_back(
        {"nodes", cluster,
         fmt::format("the pod's {} needs nodes to be checked against; {}", rule, kAddNodes)});
    return;
  }
}

void AddWarning(Decision& decision, const std::string& warning) {
  if (std::ranges::count(decision.warnings, warning) == 0) decision.warnings.push_back(warning);
}

void WarnOfCandidates(const Attempt& attempt, Decision& decision) {
  RepeatWarningsOf(attempt.eval.fleet, attempt.candidates, decision);
}

void ReportPlacement(const Attempt& attempt, Decision& decision,
                     std::vector<detail::Addition>* additions) {
  const detail::ClusterTable& clusters = attempt.eval.data.clusters;
  for (const std::string& warning : attempt.warnings) AddWarning(decision, warning);
  decision.clusters.reserve(attempt.chosen.clusters.size());
  for (const Candidate* candidate : attempt.chosen.clusters) {
    ClusterDecision& cluster = decision.clusters.emplace_back();
    cluster.name = clusters.by_name()[clusters.name_ranks()[candidate->slot]].name;
    cluster.score = candidate->score;
    cluster.replicas = candidate->replicas;
    cluster.basis = candidate->basis;
    if (additions != nullptr || attempt.HasNodes(candidate->slot)) {
      ReportAddedWithDevices(attempt, *candidate, cluster, decision, additions);
    }
    const bool gains = attempt.AddedTo(*candidate) > 0;
    if (gains || !candidate->current()) {
      for (const Unchecked& each : attempt.eval.request.missing_facts)
        AddUnchecked(each, cluster.name, decision);
    }
    if (gains) NoteUnchecked(attempt, *candidate, cluster.name, decision);
    if (candidate->basis == Basis::kModels && attempt.eval.pipeline.guards_running)
      NoteRoomBeyondGrades(attempt, *candidate, cluster.name, decision);
    // A cluster without groups may still have a price for pods.
    if (attempt.HasGroups(candidate->slot) ||
        (attempt.eval.pipeline.grows() && attempt.eval.data.clusters[candidate->slot].scaling)) {
      ReportScaleUps(attempt, *candidate, cluster);
    }
  }
  if (!decision.clusters.empty() && std::ranges::all_of(decision.clusters, [](const auto& each) {
        return each.hourly_cost.has_value();
      })) {
    double total = 0;
    for (const ClusterDecision& each : decision.clusters) total += each.hourly_cost.value_or(0);
    decision.hourly_cost = total;
  }
  if (!attempt.chosen.full.empty()) ListFullClusters(attempt, decision);
  WarnOfBlindSpots(attempt, decision);
  RepeatWarningsOf(attempt.eval.fleet, attempt.chosen.clusters, decision);
}

Failure ReportFailure(const Attempt& attempt, Failure failure) {
  constexpr std::size_t kCausesNamed = 4;
  std::vector<Assessment> refused = attempt.filters().ExplainRefusals();
  if (const std::vector<std::string>& named = attempt.eval.request.only_in; !named.empty()) {
    std::erase_if(
        refused, [&](const Assessment& each) { return std::ranges::count(named, each.name) == 0; });
  }
  Tally reasons;
  Tally plugins;
  for (const Assessment& cluster : refused) {
    reasons.Add(cluster.reasons.empty() ? cluster.rejected_by : cluster.reasons.front(), 1);
    plugins.Add(cluster.rejected_by, 1);
  }
  const std::string_view noun = refused.size() == 1 ? "cluster" : "clusters";
  if (!attempt.candidates.empty()) {
    if (refused.empty()) return failure;
    failure.message += fmt::format("; {} {} filtered out: {}", refused.size(), noun,
                                   reasons.Describe(kCausesNamed));
  } else if (refused.empty()) {
    failure.message = "the fleet has no clusters";
  } else {
    failure.message =
        fmt::format("0 of {} {} fit: {}", refused.size(), noun, reasons.Describe(kCausesNamed));
    failure.limited_by = plugins.Sorted().front().first;
  }
  return failure;
}

Failure OutOfBudgetOnNodes(const Failure& failure) {
  return {.reason = FailureReason::kSearchLimit,
          .message =
              "the search for nodes ran out of budget, so an arrangement may still exist; "
              "raise searchBudget to search longer; so far: " +
              failure.message,
          .limited_by = "search budget"};
}

Failure OnlyByMovingTo(const AffinityGroup& group) {
  return {.reason = FailureReason::kWouldMoveReplicas,
          .message = fmt::format("it fits in the group {:?}, but only by moving running replicas; "
                                 "trigger a reschedule to allow that",
                                 group.name),
          .limited_by = "running replicas"};
}

void RefuseUnchecked(const Request& request, Decision& decision) {
  std::string what;
  const auto note = [&](const PodTemplate& pod) {
    if (!pod.spec.unchecked.empty()) what = pod.spec.unchecked.front();
  };
  if (request.pod) note(*request.pod);
  for (const Component& component : request.components) note(component.pod);
  if (!decision.unchecked.empty()) {
    const Unchecked& first = decision.unchecked.front();
    what = fmt::format("{} in {}: {}", first.what, first.cluster, first.message);
  }
  if (what.empty()) return;
  decision.partial.reset();
  if (!decision.scheduled()) return;
  std::vector<Unchecked> unchecked = std::move(decision.unchecked);
  Withdraw(decision,
           {FailureReason::kUnchecked, "it may fit, but not everything could be checked: " + what});
  decision.unchecked = std::move(unchecked);
}

void WarnOfUnchecked(const Request& request, Decision& decision) {
  for (const std::string& warning : request.warnings) AddWarning(decision, warning);
  if (!request.uncounted.empty() && !decision.failure)
    AddWarning(decision, "no room was checked: " + request.uncounted);
  const auto warn = [&](const PodTemplate& pod) {
    for (const std::string& part : pod.spec.unchecked) {
      AddWarning(decision, "not checked, and may keep the pod off its node: " + part);
    }
  };
  if (request.pod) warn(*request.pod);
  for (const Component& component : request.components) warn(component.pod);
}

}  // namespace placement
