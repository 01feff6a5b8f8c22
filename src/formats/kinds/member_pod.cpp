#include "src/formats/kinds/member_pod.hpp"

#include <optional>
#include <string_view>
#include <vector>

#include "src/formats/kinds/claims.hpp"
#include "src/formats/kinds/pod.hpp"
#include "src/formats/kinds/values.hpp"

namespace placement::io {
namespace {

void ReadPodConditions(Value status, Pod& pod) {
  for (const Value condition : status["conditions"].Items()) {
    const std::string_view type = condition["type"].Text();
    if (type == "Ready") {
      pod.ready = IsTrue(condition);
    } else if (type == "PodScheduled") {
      pod.unschedulable = !IsTrue(condition) && condition["reason"].Text() == "Unschedulable";
      if (const Value since = condition["lastTransitionTime"]; pod.unschedulable && !since.empty())
        pod.unschedulable_since = DecodeTime(since);
    } else if (type == "PodResizePending") {
      pod.resize_infeasible = condition["reason"].Text() == "Infeasible";
    }
  }
  // Kubernetes reported this in a field of its own until 1.33.
  if (status["resize"].Text() == "Infeasible") pod.resize_infeasible = true;
}

Value AllocatedOf(Value status) { return status["allocatedResources"]; }
Value ActualOf(Value status) { return status["resources"]["requests"]; }

// The pod's requests, with what `amounts_of` finds in each container's status in place of that
// container's own. Empty if no status differs from the spec, as is so unless a pod is resized.
ResourceList SumOfStatuses(const Object& object, const Pod& pod, Value (*amounts_of)(Value)) {
  std::optional<PodSpec> resized;
  const auto replace = [&](std::string_view list, std::string_view statuses,
                           std::vector<Container> PodSpec::*containers) {
    for (const Value status : object.status()[statuses].Items()) {
      if (amounts_of(status).empty()) continue;
      const ResourceList amounts = DecodeResources(amounts_of(status));
      std::size_t index = 0;
      for (const Value container : object.spec()[list].Items()) {
        const bool differs =
            container["name"].Text() == status["name"].Text() &&
            (pod.resize_infeasible || amounts != (pod.spec.*containers)[index].requests);
        if (differs) {
          if (!resized) resized = pod.spec;
          ((*resized).*containers)[index].requests = amounts;
        }
        ++index;
      }
    }
  };
  replace("containers", "containerStatuses", &PodSpec::containers);
  replace("initContainers", "initContainerStatuses", &PodSpec::init_containers);
  return resized ? EffectiveRequests(*resized) : ResourceList();
}

}  // namespace

Pod DecodeMemberPod(const Object& object) {
  const Value spec = object.spec();
  const Value status = object.status();
  const std::string_view phase = status["phase"].Text();
  const Value started = status["startTime"];
  Pod pod{.namespace_name = object.Namespace(),
          .labels = DecodeLabels(object.metadata()["labels"]),
          .spec = DecodeResidentSpec(spec),
          .finished = phase == "Succeeded" || phase == "Failed",
          .terminating = object.metadata()["deletionTimestamp"].present(),
          .started = started.empty() ? std::nullopt : std::optional(DecodeTime(started)),
          .ready = phase != "Pending"};
  if (pod.finished) return pod;
  ReadPodConditions(status, pod);
  if (pod.spec.node_name.empty()) {
    // Only a pod that has yet to find a node needs its rules about nodes.
    pod.spec = DecodePodTemplate(object.root(), "").spec;
    pod.gated = !spec["schedulingGates"].empty();
    pod.nominated_node = status["nominatedNodeName"].String();
  } else if (!status["containerStatuses"].empty()) {
    pod.allocated = SumOfStatuses(object, pod, AllocatedOf);
    pod.actual = SumOfStatuses(object, pod, ActualOf);
  }
  if (!pod.spec.claims.empty() || status["extendedResourceClaimStatus"].present())
    NameOwnClaims(object, pod.spec.claims);
  // GpuPacking learns from the running pods which models of GPU are insisted on.
  if (pod.spec.claims.has_devices()) {
    pod.spec.node_selector = DecodeLabels(spec["nodeSelector"]);
    pod.spec.required_node_affinity = DecodeNodeAffinity(spec["affinity"]["nodeAffinity"]).required;
  }
  return pod;
}

}  // namespace placement::io
