#include "cache/workloads/workload_index.hpp"

#include <algorithm>
#include <array>

namespace placement::detail {
namespace {

// For a pod that the workload does not control directly.
bool MayOwn(const Request& workload, const ClusterData& cluster, const PodClass& pod) {
  if (std::ranges::count(workload.previous, cluster.name.text(), &ClusterReplicas::name) == 0)
    return false;
  const ObjectRef& ref = workload.workload;
  if (workload.observed &&
      Objects(cluster.objects)
              .Find<MemberWorkload>(ref.namespace_name, MemberWorkload::NameOf(ref)) == nullptr)
    return false;
  return !pod.controller || MayControl(ref, pod);
}

}  // namespace

ObjectRef ControllerOf(const PodClass& pod) {
  const PodClass::Controller& controller = pod.controller.value();  // NOLINT(*-optional-access)
  return {controller.api_version.text(), controller.kind.text(), pod.namespace_name.text(),
          controller.name.text()};
}

bool MayControl(const ObjectRef& workload, const PodClass& pod) {
  const ObjectRef controller = ControllerOf(pod);
  if (controller.kind == workload.kind) return controller.name == workload.name;
  if (workload.kind == "Deployment")
    return controller.kind == "ReplicaSet" && controller.name.starts_with(workload.name + '-');
  return std::ranges::count(std::array{"StatefulSet", "ReplicaSet", "Job", "DaemonSet", "Pod"},
                            workload.kind) == 0;
}

WorkloadIndex::WorkloadIndex(std::span<const Request* const> workloads, const Interner& interner) {
  for (const Request* each : workloads) {
    if (!each->IsWorkload()) continue;
    const ObjectRef& ref = each->workload;
    by_key_.emplace(WorkloadKey(ref), each);
    if (!each->observed) by_name_.emplace(ref.namespace_name + '/' + ref.name, each);
    if (each->selector && each->components.empty()) {
      Add(*each, Selector(*each->selector, interner), interner);
    } else if (each->pod && ref.kind != "Pod") {
      Add(*each, Selector(each->pod->labels, interner), interner);
    }
    for (const Component& part : each->components)
      Add(*each, Selector(part.pod.labels, interner), interner);
  }
}

void WorkloadIndex::Add(const Request& workload, Selector selector, const Interner& interner) {
  if (selector.empty()) return;
  const Selected selected{&workload, std::move(selector),
                          interner.Intern(workload.workload.namespace_name)};
  // The clause with the fewest workloads so far, since a chart's all share some labels.
  const auto crowd = [&](const Selector::Clause& clause) {
    if (clause.op != Operator::kIn || clause.values.empty()) return SIZE_MAX;
    const auto found = by_label_.find({selected.namespace_name, clause.key, clause.values.front()});
    return found == by_label_.end() ? 0 : found->second.size();
  };
  const Selector::Clause& anchor =
      *std::ranges::min_element(selected.selector.clauses(), {}, crowd);
  if (crowd(anchor) == SIZE_MAX)
    return by_label_[{selected.namespace_name, {}, {}}].push_back(selected);
  for (const Symbol& value : anchor.values)
    by_label_[{selected.namespace_name, anchor.key, value}].push_back(selected);
}

const Request* WorkloadIndex::Find(const ClusterData& cluster, const Resident& pod) const {
  const PodClass& own = *pod.pod_class;
  if (!pod.is_pod || own.controller) {
    const auto found = by_key_.find(pod.is_pod ? WorkloadKey(ControllerOf(own)) : pod.name);
    if (found != by_key_.end()) return found->second;
    if (!pod.is_pod) return nullptr;
  }
  const Request* best = nullptr;
  const auto try_under = [&](SymbolId key, SymbolId value) {
    const auto found = by_label_.find({own.namespace_name, key, value});
    if (found == by_label_.end()) return;
    for (const Selected& each : found->second) {
      // Where selectors overlap, the choice must not depend on the order of the symbols.
      if (each.selector.Matches(own.labels) && MayOwn(*each.workload, cluster, own) &&
          (best == nullptr || WorkloadKey(each.workload->workload) > WorkloadKey(best->workload)))
        best = each.workload;
    }
  };
  try_under({}, {});
  for (const LabelSet::Label& label : own.labels.all()) try_under(label.key, label.value);
  if (best != nullptr) return best;
  const Request* named = FindByName(pod);
  return named != nullptr && MayOwn(*named, cluster, own) ? named : nullptr;
}

// Controllers add one part to a pod's name or two. The longest name wins, so that the pods of
// web-api are not taken for those of web.
const Request* WorkloadIndex::FindByName(const Resident& pod) const {
  if (by_name_.empty()) return nullptr;
  std::string key = pod.pod_class->namespace_name.text() + '/' + pod.name;
  for (int parts = 0; parts <= 2; ++parts) {
    if (const auto found = by_name_.find(key); found != by_name_.end()) return found->second;
    key.resize(std::min(key.size(), key.rfind('-')));
  }
  return nullptr;
}

}  // namespace placement::detail
