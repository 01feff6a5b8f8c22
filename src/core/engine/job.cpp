#include "src/core/engine/job.hpp"

#include <algorithm>
#include <tuple>

#include "src/core/model/totals.hpp"

namespace placement {
Job::Job(const Pipeline& pipeline, const Snapshot& snapshot, const Request& request,
         std::span<const Replica> replicas, WorkSplitter splitter, bool explains)
    : pipeline(pipeline),
      data(detail::Access::Data(snapshot)),
      fleet(snapshot),
      request(request),
      replicas(replicas),
      is_set(IsComponentSet(request)),
      splitter(splitter),
      explains(explains) {
  if (!data.nominated_clusters.empty())
    nominated = detail::NominatedSpots(data, detail::WorkloadKey(request.workload));
  for (std::size_t i = 0; i < request.previous.size(); ++i) {
    const std::optional<Slot> slot = fleet.Find(request.previous[i].name);
    if (!slot) continue;
    current.push_back({*slot, static_cast<std::int32_t>(i)});
    current_rows.resize(fleet.block_count());
    current_rows[BlockOf(*slot)].Set(RowOf(*slot));
  }
}

std::vector<Replica> Job::DigestReplicas(const Request& request, const detail::FleetData& fleet) {
  static const PodTemplate kNoRequirements;
  std::vector<Replica> replicas;
  const auto add = [&](const PodTemplate& pod) -> Replica& {
    return replicas.emplace_back(detail::MakeReplica(pod, request.workload.namespace_name,
                                                     *fleet.symbols, fleet.options.OrDefault()));
  };
  if (!IsComponentSet(request)) {
    if (request.pod) {
      add(*request.pod);
    } else if (request.IsWorkload()) {
      add(request.components.empty() ? kNoRequirements : request.components.front().pod);
    }
    return replicas;
  }
  for (const Component& component : request.components) {
    Replica& replica = add(component.pod);
    replica.component = component.name;
    replica.count = component.replicas;
  }
  // Devices are scarcest, so what needs them goes before what merely needs more cpu or memory.
  const auto size = [](const Replica& replica) {
    std::int64_t devices = 0;
    for (const PodClass::Amount& other : replica.pod_class->other_requests) {
      if (other.resource.text().find('/') != std::string::npos)
        devices = std::max(devices, other.amount);
    }
    return std::tuple(devices, replica.cpu, replica.memory);
  };
  std::ranges::stable_sort(replicas, std::greater<>(), size);
  return replicas;
}

std::string_view Job::BarToPreemption() const {
  if (pipeline.repairer.plugin == nullptr) return "this profile does not preempt";
  for (const Replica& replica : replicas) {
    if (!replica.pod->spec.may_preempt) return "its preemptionPolicy is Never";
    if (detail::VictimsAreLeaving(data, nominated, replica.pod_class->priority))
      return "its earlier victims are still terminating";
  }
  return {};
}

void Job::PlanPods() {
  for (const Replica& replica : replicas.subspan(plans_.size())) {
    plans_.push_back(std::make_unique<const PodPlan>(
        pipeline, request, replica, fleet, PodPlan::Depth::kExtenders, splitter.deadline()));
  }
}

}  // namespace placement
