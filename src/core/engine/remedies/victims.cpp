#include "src/core/engine/remedies/victims.hpp"

#include <fmt/format.h>
#include <algorithm>
#include "cache/room/disruptions.hpp"
#include "src/core/framework/extender_stages.hpp"
#include "src/core/framework/node_filters.hpp"

// The nodes of a block are examined in the order of the least harm that each could come to, and the
// search stops when that is no better than what it has found.

namespace placement {
namespace {

using detail::ClusterData;

bool Prefers(const ClusterData& cluster, const Eviction& a, const Eviction& b) {
  const auto name = [&](Slot node) -> const std::string& {
    return cluster.block(BlockOf(node)).name(RowOf(node));
  };
  return a.harm != b.harm ? a.harm < b.harm : name(a.node) < name(b.node);
}

// Replaces `candidates` by those that the extender accepts, unless it fails.
Status AskExtender(const Extender& extender, const Evaluation& eval, const PodPlan& plan,
                   const ClusterData& cluster, std::vector<Eviction>& candidates) {
  NodesByName nodes;
  Extender::VictimsByNode sent;
  for (const Eviction& each : candidates) {
    const std::string& name = cluster.row(each.node).node->name.text();
    nodes.emplace(name, each.node);
    sent[name].budget_violations = each.harm.budget_breakers;
    for (const Victim& victim : each.victims) sent[name].pods.push_back(NameOf(*victim, eval));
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
    std::vector<Victim> residents = cluster.row(eviction.node).residents;
    for (const ObjectRef& wanted : victims.pods) {
      const auto pod = std::ranges::find_if(residents, [&](const Victim& each) {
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

class VictimSearch::BlockSearch {
 public:
  using State = Entry::State;

  BlockSearch(VictimSearch& search, const ClusterData& cluster, const NodeFilters& filters,
              const NodeFilters::Interests& interests, std::size_t block)
      : search_(search),
        cluster_(cluster),
        filters_(filters),
        interests_(interests),
        block_(block),
        budgets_(cluster, search.eval_.fleet.interner()) {}

  // The block's best eviction or, since an extender is shown every candidate, all of them.
  std::vector<const Eviction*> Run(std::span<const Slot> banned) {
    RowMask rows = interests_.PassingAnyway(block_) & ~cluster_.block(block_).upcoming;
    for (const Slot node : banned) {
      if (BlockOf(node) == block_) rows.Set(RowOf(node), false);
    }
    std::vector<Entry*> bounded;
    for (Entry* entry : Prospects(rows)) {
      if (entry->state == State::kExamined) {
        Consider(entry->eviction);
      } else {
        bounded.push_back(entry);
      }
    }
    std::erase_if(bounded, [&](const Entry* entry) { return !Counts(entry->eviction); });
    std::ranges::sort(bounded, [&](const Entry* a, const Entry* b) {
      return Prefers(cluster_, a->eviction, b->eviction);
    });
    for (Entry* entry : bounded) {
      if (!Counts(entry->eviction)) break;
      search_.eval_.splitter.CheckDeadline();
      if (Examine(*entry)) Consider(entry->eviction);
    }
    return std::move(found_);
  }

 private:
  // Those of `rows` where victims might help.
  std::vector<Entry*> Prospects(const RowMask& rows) {
    std::vector<Entry>& entries = search_.blocks_[block_];
    entries.resize(cluster_.block(block_).rows->size());
    const RowMask passing = interests_.PassingRules(block_, rows);
    std::optional<RowMask> resolvable;
    std::vector<Entry*> prospects;
    prospects.reserve(entries.size());
    rows.ForEach([&](std::size_t row) {
      Entry& entry = entries[row];
      if (entry.state == State::kUnread) entry = Read(row);
      if (entry.state == State::kHopeless) return;
      if (!entry.is_plain && !resolvable) resolvable = filters_.Resolvable(block_);
      if ((entry.is_plain ? passing : *resolvable).Test(row)) prospects.push_back(&entry);
    });
    return prospects;
  }

  [[nodiscard]] Entry Read(std::size_t row) const {
    const std::vector<Victim>& residents = cluster_.block(block_).row(row).residents;
    for (const Victim& pod : residents) __builtin_prefetch(pod.get());
    for (const Victim& pod : residents) __builtin_prefetch(&pod->pod_class->priority);
    const Victim* last = nullptr;
    bool is_plain = true;
    for (const Victim& pod : residents) {
      if (!MayEvict(search_.eval_, search_.plan_.cycle.replica.pod_class->priority, pod)) continue;
      if (last == nullptr || MoreImportant(*last, pod)) last = &pod;
      is_plain = is_plain && !interests_.ReachOf(*pod->pod_class);
    }
    if (last == nullptr) return {State::kHopeless};
    return {State::kBounded, is_plain, {.node = SlotAt(block_, row), .harm = HarmOf({last, 1}, 0)}};
  }

  bool Examine(Entry& entry) {
    const Slot node = entry.eviction.node;
    if (!entry.is_plain && !examiner_) examiner_.emplace(search_.eval_, search_.plan_, cluster_);
    std::optional<Eviction> eviction = entry.is_plain
                                           ? EvictByRequests(search_.eval_, search_.plan_, cluster_,
                                                             node, interests_.demands(), budgets_)
                                           : examiner_->Examine(node, budgets_);
    entry.state = eviction ? State::kExamined : State::kHopeless;
    if (eviction) entry.eviction = *std::move(eviction);
    return entry.state == State::kExamined;
  }

  [[nodiscard]] bool Counts(const Eviction& eviction) const {
    return !search_.extenders_.empty() || found_.empty() ||
           Prefers(cluster_, eviction, *found_.back());
  }

  void Consider(const Eviction& eviction) {
    if (!Counts(eviction)) return;
    if (search_.extenders_.empty()) found_.clear();
    found_.push_back(&eviction);
  }

  VictimSearch& search_;
  const ClusterData& cluster_;
  const NodeFilters& filters_;
  const NodeFilters::Interests& interests_;
  std::size_t block_;
  detail::BudgetMatcher budgets_;
  std::optional<Examiner> examiner_;
  std::vector<const Eviction*> found_;
};

bool ChoosesVictims(const Extender& extender, const PodSpec& pod) {
  return extender.traits().preempts && extender.IsInterestedIn(pod);
}

ObjectRef NameOf(const detail::Resident& victim, const Evaluation& eval) {
  const auto* hold = victim.is_pod ? nullptr : eval.data.holds.Find(victim.name);
  if (hold == nullptr) return {"v1", "Pod", victim.pod_class->namespace_name.text(), victim.name};
  ObjectRef workload = detail::WorkloadOf(victim.name);
  workload.api_version = (*hold)->api_version;
  return workload;
}

VictimSearch::VictimSearch(const Evaluation& eval, const PodPlan& plan) : eval_(eval), plan_(plan) {
  for (const std::shared_ptr<const Extender>& extender : eval.pipeline.extenders) {
    if (ChoosesVictims(*extender, plan.cycle.replica.pod->spec))
      extenders_.push_back(extender.get());
  }
}

std::optional<Eviction> VictimSearch::Find(const ClusterData& cluster, std::span<const Slot> banned,
                                           std::vector<std::string>& warnings) {
  if (!plan_.cycle.replica.pod->spec.may_preempt) return std::nullopt;
  const NodeFilters filters(plan_, detail::Access::View(cluster), PodPlan::Depth::kNominees);
  const NodeFilters::Interests interests(filters);

  // Reading a node's pods costs as much as scanning hundreds of nodes.
  const std::size_t rows = cluster.node_count() * (blocks_.empty() ? kBlockRows : 4);
  blocks_.resize(cluster.block_count());
  std::vector<std::vector<const Eviction*>> by_block(blocks_.size());
  eval_.splitter.ForEach(by_block.size(), rows, [&](std::size_t block) {
    by_block[block] = BlockSearch(*this, cluster, filters, interests, block).Run(banned);
  });
  std::vector<Eviction> candidates;
  for (const std::vector<const Eviction*>& block : by_block) {
    for (const Eviction* each : block) candidates.push_back(*each);
  }
  for (const Extender* extender : extenders_) {
    if (candidates.empty()) break;
    Consult(*extender, eval_.splitter.deadline(), false, warnings,
            [&] { return AskExtender(*extender, eval_, plan_, cluster, candidates); });
  }
  if (candidates.empty()) return std::nullopt;
  return std::move(*std::ranges::min_element(
      candidates, [&](const Eviction& a, const Eviction& b) { return Prefers(cluster, a, b); }));
}

void VictimSearch::Forget(Slot node) {
  if (BlockOf(node) < blocks_.size() && RowOf(node) < blocks_[BlockOf(node)].size())
    blocks_[BlockOf(node)][RowOf(node)] = {};
}

// A plain node's entry rests on nothing but its own pods and their budgets.
void VictimSearch::ForgetRules() {
  for (std::vector<Entry>& block : blocks_) {
    for (Entry& entry : block) {
      if (!entry.is_plain) entry = {};
    }
  }
}

void VictimSearch::NoteReplica(Slot node, Reach reach) {
  Forget(node);
  if (reach == Reach::kCluster) ForgetRules();
}

void VictimSearch::NoteEviction(const ClusterData& cluster, const Eviction& eviction) {
  const Interner& interner = eval_.fleet.interner();
  const NodeFilters filters(plan_, detail::Access::View(cluster), PodPlan::Depth::kNominees);
  const NodeFilters::Interests interests(filters);
  detail::BudgetMatcher budgets(cluster, interner);
  std::optional<Reach> reach;
  for (const Victim& victim : eviction.victims) {
    reach = std::max(reach, interests.ReachOf(*victim->pod_class));
    for (const PodDisruptionBudget* spent : budgets.Covering(*victim)) {
      if (spent->disruptions_allowed == 0) continue;
      cluster.pods().ForEachClass(Selector(spent->selector, interner),
                                  [&](const PodClass& pods, std::span<const Slot> nodes) {
                                    if (pods.namespace_name != victim->pod_class->namespace_name)
                                      return;
                                    for (const Slot node : nodes) Forget(node);
                                  });
    }
  }
  NoteReplica(eviction.node, reach.value_or(Reach::kNode));
}

}  // namespace placement
