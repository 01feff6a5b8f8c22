// A lost pod is tried with its own spec, as its controller would make it again. So the pod of a
// StatefulSet must reach its own volume. One that finds a node is moved there in the fork and stays
// a pod of its workload, which keeps quotas and summaries as they are. A replica that is only held
// moves within its hold.

#include "src/core/analysis/evacuation.hpp"

#include <algorithm>
#include <tuple>

#include "cache/alter.hpp"
#include "cache/room/node_groups.hpp"
#include "cache/room/node_template.hpp"
#include "cache/workloads/templates.hpp"
#include "src/core/analysis/drains.hpp"
#include "src/core/engine/pending.hpp"
#include "src/core/engine/within_cluster.hpp"

namespace placement::whatif {
namespace {

using detail::Resident;

struct LostPod {
  Cow<Resident> pod;
  Cow<Request> workload;  // Empty if nothing replaces the pod.
  std::string key;        // Its WorkloadKey.
  bool returned = false;
};

template <typename T>
void AddNew(const std::vector<T>& items, std::vector<T>& all, const auto& identity) {
  for (const T& each : items) {
    if (std::ranges::count(all, std::invoke(identity, each), identity) == 0) all.push_back(each);
  }
}

// Takes the pods that have found a node into the cluster's entry.
void AddReturned(ClusterDecision placed, std::vector<ClusterDecision>& returned) {
  placed.hourly_cost.reset();
  if (returned.empty() || returned.back().name != placed.name)
    return returned.push_back(std::move(placed));
  returned.back().replicas += placed.replicas;
  AddPlacedPods(placed, returned.back());
}

class Evacuator {
 public:
  Evacuator(const Placer& placer, const detail::WorkloadIndex& workloads,
            const WhatIfOptions& options, Fork& fork)
      : placer_(placer),
        workloads_(workloads),
        options_(options),
        fork_(fork),
        fleet_(detail::Access::Data(fork)) {}

  void LoseCluster(Slot slot) {
    const detail::ClusterData& cluster = fleet_.clusters[slot];
    cluster.ForEachResident([&](Slot /*node*/, const Cow<Resident>& pod) {
      if (!pod->is_pod) return;
      const Request* workload = FindWorkload(cluster, *pod);
      if (workload != nullptr && workload->observed &&
          IsLocal(workload->workload.namespace_name, options_))
        ++result_.left_behind.local;
    });
    detail::DropCluster(fleet_, slot);
  }

  void LoseNodes(const Damage::Part& part) {
    std::vector<LostPod> pods = TakeAway(part);
    SeatPendingPods(placer_.pipeline, fork_);
    std::ranges::sort(pods, {}, [](const LostPod& each) {
      return std::tuple(-std::int64_t{each.pod->pod_class->priority}, std::string_view(each.key),
                        std::string_view(each.pod->name), each.pod->cpu, each.pod->memory);
    });
    for (std::span rest = pods; !rest.empty();) {
      const LostPod& first = rest.front();
      const auto other = std::ranges::find_if(rest, [&](const LostPod& each) {
        return each.key != first.key || each.pod->pod_class != first.pod->pod_class ||
               each.pod->cpu != first.pod->cpu || each.pod->memory != first.pod->memory;
      });
      if (first.workload) Replace(part.cluster, {rest.begin(), other});
      rest = {other, rest.end()};
    }
    ReviewBudgets(part.cluster, pods);
  }

  Aftermath Finish() && {
    KeepFirstNames();
    return std::move(result_);
  }

 private:
  // Null for a pod that nothing starts elsewhere, which is then counted as left behind.
  const Request* FindWorkload(const detail::ClusterData& cluster, const Resident& pod) {
    if (pod.pod_class->terminating) return nullptr;
    const Request* workload = detail::IsPerNode(pod) ? nullptr : workloads_.Find(cluster, pod);
    if (workload != nullptr && !workload->on_every_node) return workload;
    LeftBehind& left = result_.left_behind;
    const std::string& space = pod.pod_class->namespace_name.text();
    if (workload != nullptr || detail::IsPerNode(pod)) {
      ++left.per_node;
    } else if (IsLocal(space, options_)) {
      ++left.local;
    } else {
      ++left.ownerless;
      left.ownerless_names.push_back(cluster.name.text() + '/' + space + '/' + pod.name);
      if (left.ownerless_names.size() >= 16 * LeftBehind::kMostNamed) KeepFirstNames();
    }
    return nullptr;
  }

  void KeepFirstNames() {
    std::vector<std::string>& names = result_.left_behind.ownerless_names;
    const auto kept = std::min(std::ssize(names), std::ptrdiff_t{LeftBehind::kMostNamed});
    std::ranges::partial_sort(names, names.begin() + kept);
    names.erase(names.begin() + kept, names.end());
  }

  detail::Hold::Share& ShareOf(const Cow<Resident>& held) {
    return *std::ranges::find(fleet_.holds.Write(held->name).Write().shares, held.get(),
                              [](const detail::Hold::Share& each) { return each.resident.get(); });
  }

  // Empties and disables the nodes, and returns what was on them.
  std::vector<LostPod> TakeAway(const Damage::Part& part) {
    const auto is_on_lost = [&](const detail::PendingSeat& seat) {
      return std::ranges::binary_search(part.nodes, seat.node);
    };
    if (!part.groups.empty() ||
        std::ranges::any_of(fleet_.clusters[part.cluster].seats.OrDefault(), is_on_lost))
      detail::Unseat(fleet_, part.cluster);
    std::vector<LostPod> pods;
    LostNodes lost{fleet_.clusters[part.cluster].name.text()};
    for (const Slot node : part.nodes) {
      Empty(part.cluster, node, pods);
      detail::ClusterData& cluster = fleet_.clusters.Write(part.cluster);
      detail::DisableNode(cluster, node, *fleet_.symbols);
      lost.nodes.push_back(cluster.row(node).node->name.text());
    }
    const auto groups = fleet_.clusters[part.cluster].groups;
    for (const Cow<detail::GroupState>& group : groups.OrDefault()) {
      if (!std::ranges::binary_search(part.groups, group->spec->object.name)) continue;
      group->upcoming.ForEachSlot([&](Slot node) { Empty(part.cluster, node, pods); });
      detail::DeleteGroup(fleet_, part.cluster, group->spec->object.name);
    }
    fleet_.clusters.RefreshFlags(part.cluster);
    std::ranges::sort(lost.nodes);
    if (!lost.nodes.empty()) result_.lost_nodes.push_back(std::move(lost));
    return pods;
  }

  void Empty(Slot slot, Slot node, std::vector<LostPod>& pods) {
    const std::vector<Cow<Resident>> residents = fleet_.clusters[slot].row(node).residents;
    for (const Cow<Resident>& pod : residents) {
      if (!pod->is_pod && pod->name.empty()) continue;  // What a new node starts with.
      if (!pod->is_pod) {
        detail::TakeOffNode(fleet_, ShareOf(pod), node);
        const Cow<Request> holder = fleet_.bindings.Find(detail::WorkloadOf(pod->name));
        if (holder && !holder->on_every_node) pods.push_back({pod, holder, pod->name});
        continue;
      }
      const Request* known = FindWorkload(fleet_.clusters[slot], *pod);
      fleet_.clusters.Write(slot).RemoveResident(node, pod, *fleet_.symbols);
      if (known != nullptr) {
        pods.push_back(
            {pod, fleet_.bindings.Find(known->workload), detail::WorkloadKey(known->workload)});
      } else if (!detail::IsPerNode(*pod) && !pod->pod_class->terminating) {
        pods.push_back({pod});
      }
    }
  }

  // Without a spec of its own, the pod is taken for the workload's pod set of its size.
  [[nodiscard]] PodTemplate TemplateOf(Slot slot, const LostPod& lost) const {
    const Resident& pod = *lost.pod;
    if (pod.pod_class->controller) return detail::ReplacementOf(pod);
    const PodSets sets(*lost.workload, detail::Access::View(fleet_), placer_.pipeline);
    const std::span<const Replica> shapes = sets.In(slot);
    const auto same = std::ranges::find_if(shapes, [&](const Replica& each) {
      return each.cpu == pod.cpu && each.memory == pod.memory;
    });
    return *(same != shapes.end() ? *same : shapes.front()).pod;
  }

  // REQUIRES: the pods are alike, and of one workload.
  void Replace(Slot slot, std::span<LostPod> pods) {
    const Request& workload = *pods.front().workload;
    // Without an apiVersion, no container of other pods is added to the pod's own.
    Request request{.workload = {"", workload.workload.kind, workload.workload.namespace_name,
                                 workload.workload.name},
                    .replicas = static_cast<std::int32_t>(pods.size()),
                    .pod = TemplateOf(slot, pods.front())};
    if (workload.components.empty()) request.selector = workload.selector;
    if (!pods.front().pod->is_pod) request.propagated = workload.propagated;
    MemberOutcome outcome =
        PlaceWithinCluster(placer_.pipeline, detail::Access::Peek(fork_), request, slot,
                           WorkSplitter(&placer_.parallelizer, &placer_.options.deadline));
    const detail::Addition& addition = outcome.addition;
    for (const std::size_t group : addition.opened)
      detail::AddUpcoming(fleet_.clusters.Write(slot), group, *fleet_.symbols);
    for (std::size_t i = 0; i < addition.nodes.size(); ++i)
      Move(slot, pods[i], *addition.replica, addition.nodes[i]);
    if (!addition.opened.empty())
      detail::SyncUpcoming(fleet_.clusters.Write(slot), *fleet_.symbols);

    Evacuation& own = result_.evacuations[pods.front().key];
    own.workload = workload.workload;
    if (!addition.nodes.empty())
      AddReturned(std::move(outcome.decision.clusters.front()), own.returned);
    AddNew(outcome.decision.warnings, own.warnings, std::identity());
    AddNew(outcome.decision.unchecked, own.unchecked, &Unchecked::message);
    const auto missing = static_cast<std::int32_t>(pods.size() - addition.nodes.size());
    if (missing == 0) return;
    const std::string& cluster = fleet_.clusters[slot].name.text();
    if (own.limits.try_emplace(cluster, outcome.limit).second) own.missing.push_back({cluster});
    own.missing.back().replicas += missing;
    Forget(slot, pods.front(), *request.pod, missing);
  }

  void Move(Slot slot, LostPod& lost, const Replica& replica, Slot node) {
    lost.returned = true;
    if (!lost.pod->is_pod) return detail::PutOnNode(fleet_, ShareOf(lost.pod), node);
    fleet_.clusters.Write(slot).AddResident(node, detail::SuccessorOf(lost.pod, replica),
                                            *fleet_.symbols);
  }

  // The cluster has `count` fewer of these replicas. A hold stands for the last of a cluster's.
  void Forget(Slot slot, const LostPod& lost, const PodTemplate& pod, std::int32_t count) {
    std::int32_t above = 0;
    if (lost.pod->is_pod) {
      const Replica replica = detail::MakeReplica(pod, lost.workload->workload.namespace_name,
                                                  *fleet_.symbols, fleet_.options.OrDefault());
      detail::GiveBack(fleet_, slot, replica, count);
    } else {
      detail::Hold::Share& share = ShareOf(lost.pod);
      above = share.below + 1;
      detail::Shrink(fleet_, share, share.count - count);
    }
    if (fleet_.holds.Find(lost.key) == nullptr) return;
    for (detail::Hold::Share& each : fleet_.holds.Write(lost.key).Write().shares) {
      if (each.cluster == slot && each.below >= above) each.below = std::max(each.below - count, 0);
    }
  }

  void ReviewBudgets(Slot slot, std::span<const LostPod> pods) {
    if (fleet_.clusters[slot].objects.empty()) return;
    Drain drain(fleet_.clusters[slot], *fleet_.symbols);
    for (const LostPod& each : pods) drain.Evict(*each.pod, each.returned, each.key);
    for (Drain::Block& block : drain.Blocks()) {
      for (const std::string& key : block.workloads) {
        result_.evacuations[key].warnings.push_back(
            "the PodDisruptionBudget " + block.drain.budget + " would block a drain in " +
            block.drain.cluster + ": " + block.drain.message);
      }
      result_.blocked_drains.push_back(std::move(block.drain));
    }
  }

  const Placer& placer_;
  const detail::WorkloadIndex& workloads_;
  const WhatIfOptions& options_;
  Fork& fork_;
  detail::FleetData& fleet_;
  Aftermath result_;
};

}  // namespace

bool IsLocal(std::string_view namespace_name, const WhatIfOptions& options) {
  return namespace_name.starts_with("kube-") ||
         std::ranges::count(options.local_namespaces, namespace_name) > 0;
}

void AddPlacedPods(const ClusterDecision& placed, ClusterDecision& all) {
  for (const NodeDecision& node : placed.nodes) {
    const auto same = std::ranges::find(all.nodes, node.name, &NodeDecision::name);
    if (same == all.nodes.end()) {
      all.nodes.push_back(node);
      continue;
    }
    same->replicas += node.replicas;
    same->devices.insert(same->devices.end(), node.devices.begin(), node.devices.end());
  }
  all.scale_up.insert(all.scale_up.end(), placed.scale_up.begin(), placed.scale_up.end());
}

Aftermath Inflict(const Damage& damage, const Placer& placer,
                  const detail::WorkloadIndex& workloads, const WhatIfOptions& options,
                  Fork& fork) {
  Evacuator evacuator(placer, workloads, options, fork);
  for (const std::string& name : damage.clusters)
    evacuator.LoseCluster(detail::Access::Data(fork).clusters.Find(name).value_or(0));
  for (const Damage::Part& part : damage.parts) evacuator.LoseNodes(part);
  return std::move(evacuator).Finish();
}

}  // namespace placement::whatif
