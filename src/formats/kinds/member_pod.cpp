#include "src/formats/kinds/member_pod.hpp"

#include <optional>
#include <string_view>
#include <tuple>
#include <vector>

#include "src/formats/kinds/autoscalers.hpp"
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

// A ReplicaSet that a Deployment or an Argo Rollout made has its owner's name and a hash.
void LookPastReplicaSet(const Labels& labels, PodController& controller) {
  for (const auto& [label, api_version, kind] :
       {std::tuple("pod-template-hash", "apps/v1", "Deployment"),
        std::tuple("rollouts-pod-template-hash", "argoproj.io/v1alpha1", "Rollout")}) {
    const auto hash = labels.find(label);
    if (hash == labels.end() || !controller.name.ends_with('-' + hash->second)) continue;
    controller.name.resize(controller.name.size() - hash->second.size() - 1);
    controller.api_version = api_version;
    controller.kind = kind;
    return;
  }
}

// A pod that another pod owns, such as a Spark executor, is not made again without that one.
PodController DecodeController(Value metadata, const Labels& labels) {
  if (metadata["annotations"]["kubernetes.io/config.mirror"].present()) return {"v1", "Node"};
  const std::optional<Value> owner = FindController(metadata);
  if (!owner) return {};
  PodController controller{(*owner)["apiVersion"].String(), (*owner)["kind"].String(),
                           (*owner)["name"].String()};
  if (controller.kind == "ReplicaSet") LookPastReplicaSet(labels, controller);
  return controller.kind == "Pod" || controller.name.empty() ? PodController() : controller;
}

// A pod that may be replaced needs its rules about nodes, but no fleet fails to load over them.
PodSpec DecodeSpec(const Object& object, const PodController& controller) {
  if (controller.kind.empty() || controller.is_per_node()) return DecodeResidentSpec(object.spec());
  try {
    return DecodePodTemplate(object.root(), "").spec;
  } catch (const InputError& error) {
    PodSpec spec = DecodeResidentSpec(object.spec());
    spec.missing_facts.push_back(
        {.what = "pod", .message = "its rules could not be read: " + error.status().ToString()});
    return spec;
  }
}

}  // namespace

std::optional<Value> FindController(Value metadata) {
  for (const Value owner : metadata["ownerReferences"].Items()) {
    // Kubernetes' own controllers always set the flag, so a file that leaves it out means it.
    const Value flag = owner["controller"];
    if (flag.present() ? flag.Bool() : owner["apiVersion"].Text() == "apps/v1") return owner;
  }
  return std::nullopt;
}

Pod DecodeMemberPod(const Object& object) {
  const Value spec = object.spec();
  const Value status = object.status();
  const std::string_view phase = status["phase"].Text();
  const Value started = status["startTime"];
  Pod pod{.namespace_name = object.Namespace(),
          .labels = DecodeLabels(object.metadata()["labels"]),
          .finished = phase == "Succeeded" || phase == "Failed",
          .terminating = object.metadata()["deletionTimestamp"].present(),
          .started = started.empty() ? std::nullopt : std::optional(DecodeTime(started)),
          .ready = phase != "Pending"};
  if (!pod.finished) pod.controller = DecodeController(object.metadata(), pod.labels);
  pod.spec = DecodeSpec(object, pod.controller);
  if (pod.finished) return pod;
  if (!pod.controller.kind.empty()) pod.eviction_bar = DecodeEvictionBar(object, pod.controller);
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
