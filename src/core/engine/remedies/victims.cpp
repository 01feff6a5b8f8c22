// Finds victims on one cluster as kube-scheduler does. For a node, every pod of lower priority is
// taken off a fork, and then as many as possible are put back, the most important first. That is
// slow, so the nodes of a block are examined in the order of the least harm that each could come
// to, and the search stops when that is no better than what it has found.

#include "src/core/engine/remedies/victims.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <tuple>

#include "cache/room/disruptions.hpp"
#include "src/core/framework/extender_stages.hpp"
#include "src/core/framework/node_filters.hpp"

namespace placement {
namespace {

using detail::ClusterData;
using Pod = Cow<detail::Resident>;

bool MoreImportant(const Pod& a, const Pod& b) {
  const PodClass& left = *a->pod_class;
  const PodClass& right = *b->pod_class;
  return std::tie(right.priority, a->started, left.namespace_name.text(), a->name) <
         std::tie(left.priority, b->started, right.namespace_name.text(), b->name);
}

// Whether evicting each pod in turn, starting from full budgets, overdraws one.
std::vector<bool> BudgetBreakers(detail::BudgetMatcher& budgets, std::span<const Pod> pods) {
  std::vector<bool> breaks(pods.size());
  std::map<const PodDisruptionBudget*, std::int32_t> spent;
  for (std::size_t i = 0; i < pods.size(); ++i) {
    for (const PodDisruptionBudget* budget : budgets.Covering(*pods[i])) {
      if (++spent[budget] > budget->disruptions_allowed) breaks[i] = true;
    }
  }
  return breaks;
}

Harm HarmOf(std::span<const Pod> victims, std::int64_t budget_breakers) {
  const Pod& top = *std::ranges::min_element(victims, MoreImportant);
  Harm harm{budget_breakers, top->pod_class->priority, 0, victims.size(),
            -std::max(top->started, -INT64_MAX)};
  for (const Pod& victim : victims)
    harm.priority_sum += victim->pod_class->priority + (std::int64_t{1} << 31U);
  return harm;
}

bool Prefers(const ClusterData& cluster, const Eviction& a, const Eviction& b) {
  const auto name = [&](Slot node) -> const std::string& {
    return cluster.block(BlockOf(node)).name(RowOf(node));
  };
  return a.harm != b.harm ? a.harm < b.harm : name(a.node) < name(b.node);
}

// Takes pods off a fork of the cluster and puts them back, one node at a time.
class Examiner {
 public:
  Examiner(const Evaluation& eval, const PodPlan& plan, ClusterData cluster)
      : eval_(eval),
        priority_(plan.cycle.replica.pod_class->priority),
        fork_(std::move(cluster)),
        filters_(plan, detail::Access::View(fork_), PodPlan::Depth::kNominees) {}

  // The block's nodes where victims might help, most promising first. Each has the least harm that
  // it could come to, which is that of its least important pod alone.
  [[nodiscard]] std::vector<Eviction> Prospects(std::size_t block) const {
    std::vector<Eviction> prospects;
    (filters_.Resolvable(block) & ~fork_.block(block).upcoming).ForEach([&](std::size_t row) {
      const Pod* last = nullptr;
      for (const Pod& pod : fork_.block(block).row(row).residents) {
        if (MayGo(pod) && (last == nullptr || MoreImportant(*last, pod))) last = &pod;
      }
      if (last != nullptr)
        prospects.push_back({.node = SlotAt(block, row), .harm = HarmOf({last, 1}, 0)});
    });
    std::ranges::sort(prospects,
                      [&](const auto& a, const auto& b) { return Prefers(fork_, a, b); });
    return prospects;
  }

  // With all that may go gone, as many as possible come back: first those that a budget protects.
  std::optional<Eviction> Examine(Slot node) {
    std::vector<Pod> pods;
    std::ranges::copy_if(fork_.row(node).residents, std::back_inserter(pods),
                         [&](const Pod& pod) { return MayGo(pod); });
    std::ranges::sort(pods, MoreImportant);
    for (const Pod& pod : pods) Remove(node, pod);
    if (!filters_.Accepts(node)) {
      for (const Pod& pod : pods) Add(node, pod);
      return std::nullopt;
    }
    const std::vector<bool> breaks = BudgetBreakers(budgets_, pods);
    Eviction eviction{node};
    std::int64_t breakers = 0;
    for (const bool protected_first : {true, false}) {
      for (std::size_t i = 0; i < pods.size(); ++i) {
        if (breaks[i] != protected_first) continue;
        Add(node, pods[i]);
        if (filters_.Accepts(node)) continue;
        Remove(node, pods[i]);
        eviction.victims.push_back(pods[i]);
        if (breaks[i]) ++breakers;
      }
    }
    for (const Pod& pod : eviction.victims) Add(node, pod);
    if (eviction.victims.empty()) return std::nullopt;
    eviction.harm = HarmOf(eviction.victims, breakers);
    return eviction;
  }

  bool MakesRoom(const Eviction& eviction) {
    for (const Pod& pod : eviction.victims) Remove(eviction.node, pod);
    const bool fits = filters_.Accepts(eviction.node);
    for (const Pod& pod : eviction.victims) Add(eviction.node, pod);
    return fits;
  }

 private:
  // A reserved replica can be preempted only while its placement waits.
  [[nodiscard]] bool MayGo(const Pod& pod) const {
    if (pod->pod_class->priority >= priority_) return false;
    const auto* hold = pod->is_pod ? nullptr : eval_.data.holds.Find(pod->name);
    return pod->is_pod || (hold != nullptr && (*hold)->waiting);
  }

  void Remove(Slot node, const Pod& pod) {
    fork_.RemoveResident(node, pod, eval_.fleet.interner());
    filters_.RemovePod(*pod->pod_class, node);
  }
  void Add(Slot node, const Pod& pod) {
    fork_.AddResident(node, pod, eval_.fleet.interner());
    filters_.AddPod(*pod->pod_class, node);
  }

  const Evaluation& eval_;
  std::int32_t priority_;
  ClusterData fork_;
  NodeFilters filters_;
  detail::BudgetMatcher budgets_{fork_, eval_.fleet.interner()};
};

// Replaces `candidates` by those that the extender accepts, unless it fails.
Status AskExtender(const Extender& extender, const Evaluation& eval, const PodPlan& plan,
                   const ClusterData& cluster, std::vector<Eviction>& candidates) {
  NodesByName nodes;
  Extender::VictimsByNode sent;
  for (const Eviction& each : candidates) {
    const std::string& name = cluster.row(each.node).node->name.text();
    nodes.emplace(name, each.node);
    sent[name].budget_violations = each.harm.budget_breakers;
    for (const Pod& victim : each.victims) sent[name].pods.push_back(NameOf(*victim, eval));
  }
  const Result<Extender::VictimsByNode> answer =
      extender.Preempt(MakeQuestion(plan.cycle, detail::Access::View(cluster), nodes), sent);
  if (!answer.ok()) return answer.status();

  Examiner examiner(eval, plan, cluster);
  std::vector<Eviction> accepted;
  for (const auto& [name, victims] : *answer) {
    const auto node = nodes.find(name);
    if (node == nodes.end()) return UnknownNode(name);
    Eviction eviction{node->second};
    std::vector<Pod> residents = cluster.row(eviction.node).residents;
    for (const ObjectRef& wanted : victims.pods) {
      const auto pod = std::ranges::find_if(residents, [&](const Pod& each) {
        const ObjectRef own = NameOf(*each, eval);
        return own.namespace_name == wanted.namespace_name && own.name == wanted.name;
      });
      const bool was_sent = std::ranges::count(sent[name].pods, wanted.name, &ObjectRef::name) > 0;
      if (pod == residents.end() || (!(*pod)->is_pod && !was_sent)) {
        return Status::Invalid(
            "", fmt::format("it named the victim {:?}, which is not on {:?}", wanted.name, name));
      }
      eviction.victims.push_back(*pod);
      residents.erase(pod);
    }
    if (eviction.victims.empty() && !extender.traits().ignorable) {
      return Status::Invalid("", fmt::format("it left the node {:?} without victims", name));
    }
    if (eviction.victims.empty() || !examiner.MakesRoom(eviction)) continue;
    eviction.harm =
        HarmOf(eviction.victims, std::clamp<std::int64_t>(victims.budget_violations, 0, INT32_MAX));
    accepted.push_back(std::move(eviction));
  }
  candidates = std::move(accepted);
  return {};
}

}  // namespace

Harm& Harm::operator+=(const Harm& other) {
  budget_breakers += other.budget_breakers;
  std::tie(top_priority, top_age) =
      std::max(std::pair(top_priority, top_age), std::pair(other.top_priority, other.top_age));
  priority_sum += other.priority_sum;
  victims += other.victims;
  return *this;
}

ObjectRef NameOf(const detail::Resident& victim, const Evaluation& eval) {
  const auto* hold = victim.is_pod ? nullptr : eval.data.holds.Find(victim.name);
  if (hold == nullptr) return {"v1", "Pod", victim.pod_class->namespace_name.text(), victim.name};
  ObjectRef workload = detail::WorkloadOf(victim.name);
  workload.api_version = (*hold)->api_version;
  return workload;
}

std::optional<Eviction> FindEviction(const Evaluation& eval, const PodPlan& plan,
                                     const ClusterData& cluster, std::span<const Slot> banned,
                                     std::vector<std::string>& warnings) {
  if (!plan.cycle.replica.pod->spec.may_preempt) return std::nullopt;
  std::vector<const Extender*> extenders;
  for (const std::shared_ptr<const Extender>& extender : eval.pipeline.extenders) {
    if (extender->traits().preempts && extender->IsInterestedIn(plan.cycle.replica.pod->spec))
      extenders.push_back(extender.get());
  }
  // Examining a node costs as much as scanning hundreds, so each block is worth a task.
  std::vector<std::vector<Eviction>> by_block(cluster.block_count());
  eval.splitter.ForEach(by_block.size(), cluster.node_count() * kBlockRows, [&](std::size_t block) {
    Examiner examiner(eval, plan, cluster);
    std::vector<Eviction>& found = by_block[block];
    // An extender is shown every candidate. Otherwise only what beats the last one counts.
    const auto counts = [&](const Eviction& eviction) {
      return !extenders.empty() || found.empty() || Prefers(cluster, eviction, found.back());
    };
    for (const Eviction& prospect : examiner.Prospects(block)) {
      if (!counts(prospect)) break;
      eval.splitter.CheckDeadline();
      if (std::ranges::count(banned, prospect.node) > 0) continue;
      std::optional<Eviction> eviction = examiner.Examine(prospect.node);
      if (eviction && counts(*eviction)) found.push_back(*std::move(eviction));
    }
  });
  std::vector<Eviction> candidates;
  for (std::vector<Eviction>& block : by_block)
    std::ranges::move(block, std::back_inserter(candidates));
  for (const Extender* extender : extenders) {
    if (candidates.empty()) break;
    Consult(*extender, eval.splitter.deadline(), false, warnings,
            [&] { return AskExtender(*extender, eval, plan, cluster, candidates); });
  }
  if (candidates.empty()) return std::nullopt;
  return std::move(*std::ranges::min_element(
      candidates, [&](const Eviction& a, const Eviction& b) { return Prefers(cluster, a, b); }));
}

}  // namespace placement
