// KServe, the Prometheus operator and CloudNativePG.

#include <fmt/format.h>
#include <algorithm>
#include "src/formats/kinds/pod.hpp"
#include "src/formats/kinds/storage.hpp"
#include "src/formats/kinds/values.hpp"
#include "src/formats/workloads/operators/operators.hpp"

namespace placement::io {

namespace {

// For the kinds that spell a pod's spec out in place.
PodTemplate InlinePod(Value spec, const Expansion& out) {
  return out.TemplateFrom(
      spec, {"containers", "initContainers", "affinity", "nodeSelector", "tolerations",
             "topologySpreadConstraints", "priorityClassName", "runtimeClassName", "schedulerName",
             "hostNetwork", "volumes", "resourceClaims"});
}

// `set_name` is that of the StatefulSet which the Prometheus operator makes. Of the three forms of
// `storage`, the operator takes the first that is there.
void AddMonitoringStorage(Value storage, const std::string& set_name, PodClaims& claims) {
  if (storage["emptyDir"].present()) return;
  if (const Value claim = storage["ephemeral"]["volumeClaimTemplate"]; claim.present())
    return claims.volumes.push_back({.claim_template = DecodeVolumeClaimSpec(claim)});
  const Value claim = storage["volumeClaimTemplate"];
  if (!claim.present()) return;
  const Value name = claim["metadata"]["name"];
  claims.set_name = set_name;
  claims.volumes.push_back({(name.empty() ? set_name + "-db" : name.String()) + '-' + set_name,
                            DecodeVolumeClaimSpec(claim), /*by_ordinal=*/true});
}

VolumeClaimSpec PostgresClaimOf(Value storage) {
  VolumeClaimSpec claim = DecodeBareClaimSpec(storage["pvcTemplate"]);
  if (storage["storageClass"].present()) claim.storage_class = storage["storageClass"].Text();
  if (!storage["size"].empty()) claim.size = DecodeQuantity(storage["size"]);
  if (claim.access_modes == AccessModes()) claim.access_modes.read_write_once = true;
  return claim;
}

// The member of a KServe predictor or explainer that stands for its model server, if it has one.
std::optional<Value> ModelOf(Value part) {
  for (const std::string_view name :
       {"model", "sklearn", "xgboost", "tensorflow", "pytorch", "triton", "onnx", "huggingface",
        "pmml", "lightgbm", "paddle", "art"}) {
    if (part[name].present()) return part[name];
  }
  return std::nullopt;
}

void AddLlmRole(Value role, const std::string& name, Expansion& out) {
  const std::int64_t replicas = DecodeCount(role["replicas"], 1);
  out.Add(name, replicas, InlinePod(role["template"], out));
  if (!role["worker"].present()) return;
  const Value parallelism = role["parallelism"];
  const std::int32_t size = parallelism["data"].present()
                                ? DecodeCount(parallelism["data"], 1) /
                                      std::max(DecodeCount(parallelism["dataLocal"], 1), 1)
                                : DecodeCount(parallelism["pipeline"], 1);
  out.Add(name + "-worker", replicas * (std::max(size, 1) - 1), InlinePod(role["worker"], out));
}

}  // namespace

void ExpandInferenceService(const Object& object, Expansion& out) {
  for (const std::string_view name : {"predictor", "transformer", "explainer"}) {
    const Value part = object.spec()[name];
    if (!part.present()) continue;
    PodTemplate pod = InlinePod(part, out);
    if (const std::optional<Value> model = ModelOf(part)) {
      pod.spec.containers.insert(pod.spec.containers.begin(), ContainerOf((*model)["resources"]));
      if ((*model)["resources"].empty())
        pod.spec.missing_facts.push_back(
            {.what = "ServingRuntime",
             .message = "the model states no resources, so its ServingRuntime's may apply; state "
                        "them in the model"});
    }
    if (pod.spec.containers.empty()) part.Fail("needs a model or containers");
    Container& main = pod.spec.containers.front();
    for (const auto& [resource, amount] : {std::pair(kCpu, Quantity::FromUnits(1)),
                                           std::pair(kMemory, Quantity::FromUnits(2LL << 30U))}) {
      main.requests.emplace(resource, amount);
      main.limits.emplace(resource, std::max(amount, main.requests.find(resource)->second));
    }
    if (part["workerSpec"].present()) pod.spec.unchecked.emplace_back("the pods of its workerSpec");
    out.Add(std::string(name), DecodeCount(part["minReplicas"], 1), std::move(pod));
  }
}

void ExpandLlmInferenceService(const Object& object, Expansion& out) {
  AddLlmRole(object.spec(), "decode", out);
  if (const Value prefill = object.spec()["prefill"]; prefill.present())
    AddLlmRole(prefill, "prefill", out);
  if (!object.spec()["baseRefs"].empty())
    out.pod_sets.front().pod.spec.unchecked.emplace_back("what its baseRefs add");
}

void ExpandPrometheus(const Object& object, Expansion& out) {
  const Value spec = object.spec();
  const std::string name = object.kind() == "Alertmanager" ? "alertmanager" : "prometheus";
  PodTemplate pod = InlinePod(spec, out);
  pod.labels = DecodeLabels(spec["podMetadata"]["labels"]);
  pod.labels["app.kubernetes.io/name"] = name;
  pod.labels["app.kubernetes.io/instance"] = pod.labels[name] = object.metadata()["name"].String();

  Container main = ContainerOf(spec["resources"]);
  if (name == "alertmanager") main.requests.emplace(kMemory, Quantity::FromUnits(200 << 20));
  const ResourceList small = {{std::string(kCpu), Quantity::FromMillis(10)},
                              {std::string(kMemory), Quantity::FromUnits(50 << 20)}};
  const std::size_t written = pod.spec.containers.size();
  // An entry of `containers` that has the name of one of the operator's own is a patch of that one.
  for (const auto& [own_name, own] :
       {std::pair(name, main),
        std::pair(std::string("config-reloader"), Container{.requests = small, .limits = small})}) {
    std::size_t position = 0;
    for (const Value each : spec["containers"].Items()) {
      if (each["name"].Text() == own_name) break;
      ++position;
    }
    const bool patched = position < written;
    Container& container =
        patched ? pod.spec.containers[position] : pod.spec.containers.emplace_back();
    container.requests.insert(own.requests.begin(), own.requests.end());
    container.limits.insert(own.limits.begin(), own.limits.end());
  }
  AddMonitoringStorage(spec["storage"],
                       fmt::format("{}-{}", name, object.metadata()["name"].Text()),
                       pod.spec.claims);
  out.Add(name, std::int64_t{DecodeCount(spec["replicas"], 1)} * DecodeCount(spec["shards"], 1),
          std::move(pod));
}

void ExpandPostgresCluster(const Object& object, Expansion& out) {
  const Value spec = object.spec();
  const Value affinity = spec["affinity"];
  PodTemplate pod =
      out.TemplateFrom(spec, {"topologySpreadConstraints", "priorityClassName", "schedulerName"});
  pod.labels = {{"cnpg.io/cluster", object.metadata()["name"].String()},
                {"cnpg.io/podRole", "instance"}};
  pod.spec.containers = {ContainerOf(spec["resources"])};
  pod.spec.node_selector = DecodeLabels(affinity["nodeSelector"]);
  pod.spec.tolerations = affinity["tolerations"].List(DecodeToleration);
  NodeAffinity nodes = DecodeNodeAffinity(affinity["nodeAffinity"]);
  pod.spec.required_node_affinity = std::move(nodes.required);
  pod.spec.preferred_node_affinity = std::move(nodes.preferred);
  pod.spec.pod_anti_affinity = DecodePodAffinity(affinity["additionalPodAntiAffinity"]);
  if (affinity["enablePodAntiAffinity"].Bool(true)) {
    const bool required = affinity["podAntiAffinityType"].Text() == "required";
    (required ? pod.spec.pod_anti_affinity.required : pod.spec.pod_anti_affinity.preferred)
        .push_back({.topology_key = affinity["topologyKey"].empty()
                                        ? "kubernetes.io/hostname"
                                        : affinity["topologyKey"].String(),
                    .selector = LabelSelector{pod.labels},
                    .weight = required ? 0 : 100});
  }
  pod.spec.pod_affinity = DecodePodAffinity(affinity["additionalPodAffinity"]);
  // The instances are numbered from 1, and each one's claim has its name.
  PodClaims& claims = pod.spec.claims;
  claims.set_name = object.metadata()["name"].Text();
  claims.first_ordinal = 1;
  if (spec["storage"].present())
    claims.volumes.push_back(
        {claims.set_name, PostgresClaimOf(spec["storage"]), /*by_ordinal=*/true});
  if (spec["walStorage"].present())
    claims.volumes.push_back({.claim_template = PostgresClaimOf(spec["walStorage"])});
  out.Add("instance", DecodeCount(spec["instances"], 1), std::move(pod));
}

}  // namespace placement::io
