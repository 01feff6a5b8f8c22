#include "src/formats/workloads/karmada_figures.hpp"

#include <algorithm>
#include "src/core/model/limits.hpp"

namespace placement::io {

namespace {

// As many pods as there are in all, each like the first but with the largest cpu and memory.
Figures AtTheLargest(const std::vector<Component>& pod_sets) {
  ResourceList requests = EffectiveRequests(pod_sets.front().pod.spec);
  std::int64_t count = 0;
  for (const Component& each : pod_sets) {
    count += each.replicas;
    for (const auto& [resource, amount] : EffectiveRequests(each.pod.spec)) {
      if (resource == kCpu || resource == kMemory)
        requests[resource] = std::max(requests[resource], amount);
    }
  }
  PodTemplate pod = pod_sets.front().pod;
  pod.spec.containers = {{.requests = std::move(requests)}};
  pod.spec.init_containers.clear();
  return {static_cast<std::int32_t>(std::min(count, checks::kMaxReplicas)), std::move(pod)};
}

}  // namespace

std::shared_ptr<const Figures> KarmadaFiguresOf(const Object& object, const Expansion& ours) {
  constexpr std::string_view kKruise = "apps.kruise.io";
  if (object.Is(kKruise, "CloneSet") || object.Is(kKruise, "StatefulSet") ||
      object.Is("argoproj.io", "Workflow"))
    return nullptr;
  const Component& first = ours.pod_sets.front();
  Figures figures;
  if (object.Is(kKruise, "UnitedDeployment")) figures = {first.replicas};
  if (object.Is(kKruise, "BroadcastJob") && object.spec()["parallelism"].type() != Type::kString)
    figures = {DecodeCount(object.spec()["parallelism"], 1), first.pod};
  if (object.Is("kubeflow.org", "Notebook")) figures = {1, first.pod};
  if (object.Is("ray.io", "RayService") || object.Is("flink.apache.org", "FlinkDeployment"))
    figures = AtTheLargest(ours.pod_sets);
  return std::make_shared<const Figures>(std::move(figures));
}

}  // namespace placement::io
