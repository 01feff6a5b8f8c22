#include "src/core/engine/remedies/reprieve.hpp"

#include <algorithm>
#include <boost/container/small_vector.hpp>
#include <map>
#include <tuple>
#include <utility>

namespace placement {
namespace {

// Those of the node's pods that may go, the most important first.
std::vector<const Victim*> PodsThatMayGo(const Evaluation& eval, const Replica& replica,
                                         std::span<const Victim> residents) {
  // Sorting by what lies in the list itself spares most looks at the pods.
  struct Ranked {
    std::pair<std::int64_t, std::int64_t> rank;
    const Victim* pod;
  };
  boost::container::small_vector<Ranked, 128> ranked;
  for (const Victim& pod : residents) {
    if (MayEvict(eval, replica.pod_class->priority, pod))
      ranked.push_back({{-std::int64_t{pod->pod_class->priority}, pod->started}, &pod});
  }
  std::sort(ranked.begin(), ranked.end(), [](const Ranked& a, const Ranked& b) {
    return a.rank != b.rank ? a.rank < b.rank : MoreImportant(*a.pod, *b.pod);
  });
  std::vector<const Victim*> pods;
  pods.reserve(ranked.size());
  for (const Ranked& each : ranked) pods.push_back(each.pod);
  return pods;
}

// Whether evicting each pod in turn, starting from full budgets, overdraws one.
std::vector<bool> BudgetBreakers(detail::BudgetMatcher& budgets,
                                 std::span<const Victim* const> pods) {
  std::vector<bool> breaks(pods.size());
  std::map<const PodDisruptionBudget*, std::int32_t> spent;
  for (std::size_t i = 0; i < pods.size(); ++i) {
    for (const PodDisruptionBudget* budget : budgets.Covering(**pods[i])) {
      if (++spent[budget] > budget->disruptions_allowed) breaks[i] = true;
    }
  }
  return breaks;
}

// Those that a budget protects come back first. `node` has Remove(pod), Add(pod) and Accepts(), and
// is left as it was.
std::optional<Eviction> Reprieve(Slot slot, auto&& node, std::span<const Victim* const> pods,
                                 detail::BudgetMatcher& budgets) {
  for (const Victim* pod : pods) node.Remove(*pod);
  if (!node.Accepts()) {
    for (const Victim* pod : pods) node.Add(*pod);
    return std::nullopt;
  }
  const std::vector<bool> breaks = BudgetBreakers(budgets, pods);
  Eviction eviction{slot};
  std::int64_t breakers = 0;
  for (const bool protected_first : {true, false}) {
    for (std::size_t i = 0; i < pods.size(); ++i) {
      if (breaks[i] != protected_first) continue;
      node.Add(*pods[i]);
      if (node.Accepts()) continue;
      node.Remove(*pods[i]);
      eviction.victims.push_back(*pods[i]);
      if (breaks[i]) ++breakers;
    }
  }
  for (const Victim& pod : eviction.victims) node.Add(pod);
  if (eviction.victims.empty()) return std::nullopt;
  eviction.harm = HarmOf(eviction.victims, breakers);
  return eviction;
}

// A node as no more than what it has free.
struct FreeAmounts {
  void Remove(const Victim& pod) { Change(*pod, 1); }
  void Add(const Victim& pod) { Change(*pod, -1); }
  void Change(const detail::Resident& pod, int sign) {
    for (std::size_t i = 0; i < demands.size(); ++i)
      free[i] += sign * RequestOf(pod, demands[i].resource, interner);
  }
  [[nodiscard]] bool Accepts() const {
    return std::ranges::equal(free, demands, std::greater_equal<>(), {}, &Demand::amount);
  }

  const Interner& interner;
  std::span<const Demand> demands;
  boost::container::small_vector<std::int64_t, 4> free;
};

}  // namespace

Harm& Harm::operator+=(const Harm& other) {
  budget_breakers += other.budget_breakers;
  std::tie(top_priority, top_age) =
      std::max(std::pair(top_priority, top_age), std::pair(other.top_priority, other.top_age));
  priority_sum += other.priority_sum;
  victims += other.victims;
  return *this;
}

bool MoreImportant(const Victim& a, const Victim& b) {
  const PodClass& left = *a->pod_class;
  const PodClass& right = *b->pod_class;
  return std::tie(right.priority, a->started, left.namespace_name.text(), a->name) <
         std::tie(left.priority, b->started, right.namespace_name.text(), b->name);
}

Harm HarmOf(std::span<const Victim> victims, std::int64_t budget_breakers) {
  const Victim& top = *std::ranges::min_element(victims, MoreImportant);
  Harm harm{budget_breakers, top->pod_class->priority, 0, victims.size(),
            -std::max(top->started, -INT64_MAX)};
  for (const Victim& victim : victims)
    harm.priority_sum += victim->pod_class->priority + (std::int64_t{1} << 31U);
  return harm;
}

// A reserved replica can be preempted only while its placement waits.
bool MayEvict(const Evaluation& eval, std::int32_t priority, const Victim& pod) {
  if (pod->pod_class->priority >= priority) return false;
  const auto* hold = pod->is_pod ? nullptr : eval.data.holds.Find(pod->name);
  return pod->is_pod || (hold != nullptr && (*hold)->waiting);
}

std::int64_t RequestOf(const detail::Resident& pod, SymbolId resource, const Interner& interner) {
  if (resource == interner.pods()) return 1;
  if (resource == interner.cpu()) return pod.cpu;
  if (resource == interner.memory()) return pod.memory;
  for (const PodClass::Amount& each : pod.pod_class->other_requests) {
    if (each.resource == resource) return each.amount;
  }
  return 0;
}

std::optional<Eviction> EvictByRequests(const Evaluation& eval, const PodPlan& plan,
                                        const detail::ClusterData& cluster, Slot node,
                                        std::span<const Demand> demands,
                                        detail::BudgetMatcher& budgets) {
  FreeAmounts amounts{eval.fleet.interner(), demands};
  for (const Demand& each : demands)
    amounts.free.push_back(
        cluster.block(BlockOf(node)).resources.Find(each.resource).free[RowOf(node)]);
  return Reprieve(node, amounts,
                  PodsThatMayGo(eval, plan.cycle.replica, cluster.row(node).residents), budgets);
}

struct Examiner::OnNode {
  void Remove(const Victim& pod) {
    examiner.fork_.RemoveResident(node, pod, examiner.eval_.fleet.interner());
    examiner.filters_.RemovePod(*pod->pod_class, node);
  }
  void Add(const Victim& pod) {
    examiner.fork_.AddResident(node, pod, examiner.eval_.fleet.interner());
    examiner.filters_.AddPod(*pod->pod_class, node);
  }
  [[nodiscard]] bool Accepts() const { return examiner.filters_.Accepts(node); }

  Examiner& examiner;
  Slot node;
};

Examiner::Examiner(const Evaluation& eval, const PodPlan& plan, detail::ClusterData cluster)
    : eval_(eval),
      fork_(std::move(cluster)),
      filters_(plan, detail::Access::View(fork_), PodPlan::Depth::kNominees) {}

std::optional<Eviction> Examiner::Examine(Slot node, detail::BudgetMatcher& budgets) {
  const std::vector<Victim> residents = fork_.row(node).residents;
  return Reprieve(node, OnNode{*this, node},
                  PodsThatMayGo(eval_, filters_.cycle().replica, residents), budgets);
}

bool Examiner::MakesRoom(const Eviction& eviction) {
  OnNode node{*this, eviction.node};
  for (const Victim& pod : eviction.victims) node.Remove(pod);
  const bool fits = node.Accepts();
  for (const Victim& pod : eviction.victims) node.Add(pod);
  return fits;
}

}  // namespace placement
