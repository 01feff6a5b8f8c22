#include "src/karmada/estimator/workloads.hpp"

#include <algorithm>
#include <utility>

#include "src/formats/workloads/interpreter.hpp"

namespace placement::estimator {
namespace {

ResourceList PositiveRequests(const PodSpec& spec) {
  ResourceList amounts;
  for (const auto& [resource, amount] : EffectiveRequests(spec)) {
    if (amount > Quantity() && resource != kPods) amounts[resource] = amount;
  }
  return amounts;
}

bool HasRequestsOf(const PodTemplate& known, const PodTemplate& asked) {
  const ResourceList wanted = PositiveRequests(asked.spec);
  if (PositiveRequests(known.spec) == wanted) return true;
  // Karmada takes a sidecar for a plain init container, and overlooks the pod's own resources.
  PodSpec spec = known.spec;
  spec.requests.clear();
  spec.limits.clear();
  for (Container& each : spec.init_containers) each.sidecar = false;
  return PositiveRequests(spec) == wanted;
}

bool Agrees(const Request& known, const Query& query) {
  const std::optional<PodTemplate>& pod = known.figures ? known.figures->pod : known.pod;
  const std::vector<Component>& components =
      known.figures ? known.figures->components : known.components;
  if (query.method == Method::kUnschedulable) return true;
  if (query.method == Method::kReplicas)
    return HasRequestsOf(pod.value_or(PodTemplate()), query.components.front().pod);
  return std::ranges::equal(
      components, query.components, [](const Component& ours, const Component& theirs) {
        return ours.replicas == theirs.replicas && HasRequestsOf(ours.pod, theirs.pod);
      });
}

// Files may have a workload without its binding. The call then stands for the binding.
std::optional<Request> JoinStored(const Snapshot& fleet, const Query& query) {
  const io::Interpreter interpreter(fleet, {});
  io::DraftRequest draft{.request = RequestOf(query)};
  ObjectRef& ref = draft.request.workload;
  if (ref.api_version.empty()) ref.api_version = ref.kind == "Job" ? "batch/v1" : "apps/v1";
  const io::Workload* workload = interpreter.FindWorkload(ref);
  if (workload == nullptr) return std::nullopt;
  interpreter.Join(*workload, draft);
  return std::move(draft.request);
}

}  // namespace

Request RequestOf(const Query& query) {
  Request request{.workload = query.workload};
  if (request.workload.namespace_name.empty()) request.workload.namespace_name = "default";
  if (request.workload.name.empty()) request.workload.name = "unnamed";
  if (query.method == Method::kComponentSets) {
    request.components = query.components;
  } else {
    request.replicas = 1;
    request.pod = query.components.empty() ? PodTemplate() : query.components.front().pod;
  }
  return request;
}

std::optional<Request> FindWorkload(const Snapshot& fleet, const Query& query) {
  if (query.workload.name.empty()) return std::nullopt;
  const Request* binding = fleet.FindBinding(query.workload);
  std::optional<Request> known = binding != nullptr ? *binding : JoinStored(fleet, query);
  return known && Agrees(*known, query) ? known : std::nullopt;
}

}  // namespace placement::estimator
