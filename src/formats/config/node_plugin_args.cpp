#include <fmt/format.h>

#include <utility>

#include "src/formats/config/settings.hpp"
#include "src/formats/kinds/pod.hpp"

namespace placement::io {
namespace {

NodeResourcesFitArgs::ShapePoint DecodeShapePoint(Value point) {
  point.CheckFields({"utilization", "score"});
  return {.utilization = point["utilization"].Int32(), .score = point["score"].Int32()};
}

NodeResourcesFitArgs DecodeFit(Value args) {
  using Strategy = NodeResourcesFitArgs::Strategy;
  args.CheckFields(
      {"apiVersion", "kind", "scoringStrategy", "ignoredResources", "ignoredResourceGroups"});
  const Value scoring = args["scoringStrategy"];
  scoring.CheckFields({"type", "resources", "requestedToCapacityRatio"});
  const Value ratio = scoring["requestedToCapacityRatio"];
  ratio.CheckFields({"shape"});
  return {.strategy = scoring["type"].OneOf<Strategy>(
              {{"LeastAllocated", Strategy::kLeastAllocated},
               {"MostAllocated", Strategy::kMostAllocated},
               {"RequestedToCapacityRatio", Strategy::kRequestedToCapacityRatio}},
              Strategy::kLeastAllocated),
          .resources = scoring["resources"].List(DecodeResourceWeight),
          .shape = ratio["shape"].List(DecodeShapePoint),
          .ignored_resources = args["ignoredResources"].Strings(),
          .ignored_resource_groups = args["ignoredResourceGroups"].Strings()};
}

BalancedAllocationArgs DecodeBalanced(Value args) {
  args.CheckFields({"apiVersion", "kind", "resources"});
  return {.resources = args["resources"].List([](Value value) {
    const ResourceWeight resource = DecodeResourceWeight(value);
    if (resource.weight != 1)
      value["weight"].Fail("must be 1: this plugin gives every resource the same weight");
    return resource.name;
  })};
}

NodeAffinityArgs DecodeAddedAffinity(Value args) {
  args.CheckFields({"apiVersion", "kind", "addedAffinity"});
  NodeAffinity added = DecodeNodeAffinity(args["addedAffinity"]);
  return {.added_required = std::move(added.required),
          .added_preferred = std::move(added.preferred)};
}

PodTopologySpreadArgs DecodeSpread(Value args) {
  args.CheckFields({"apiVersion", "kind", "defaultConstraints", "defaultingType"});
  const Value constraints = args["defaultConstraints"];
  const bool listed =
      args["defaultingType"].OneOf<bool>({{"List", true}, {"System", false}}, false);
  if (!listed && !constraints.empty()) constraints.Fail("needs defaultingType: List");
  return {.default_constraints = constraints.List([](Value constraint) {
            if (const Value selector = constraint["labelSelector"]; selector.present()) {
              selector.Fail(
                  "is not allowed here: a default constraint selects each workload's own pods");
            }
            return DecodeTopologySpread(constraint);
          }),
          .system_defaults = !listed};
}

InterPodAffinityArgs DecodeInterPod(Value args) {
  args.CheckFields(
      {"apiVersion", "kind", "hardPodAffinityWeight", "ignorePreferredTermsOfExistingPods"});
  return {
      .hard_pod_affinity_weight = args["hardPodAffinityWeight"].Int32(1),
      .ignore_preferred_terms_of_existing_pods = args["ignorePreferredTermsOfExistingPods"].Bool()};
}

NodeOvercommitmentArgs DecodeOvercommitment(Value args) {
  args.CheckFields({"apiVersion", "kind", "applyToUnscaledNodes"});
  return {.apply_to_unscaled_nodes = args["applyToUnscaledNodes"].Bool()};
}

GpuPackingArgs DecodeGpuPacking(Value args) {
  args.CheckFields({"apiVersion", "kind", "resource", "modelLabel", "driverPrefix"});
  GpuPackingArgs decoded;
  if (args["resource"].present()) decoded.resource = args["resource"].Text();
  if (args["modelLabel"].present()) decoded.model_label = args["modelLabel"].Text();
  if (args["driverPrefix"].present()) decoded.driver_prefix = args["driverPrefix"].Text();
  return decoded;
}

CoschedulingArgs DecodeCoscheduling(Value args, std::vector<std::string>& warnings) {
  args.CheckFields({"apiVersion", "kind", "permitWaitingTimeSeconds", "podGroupBackoffSeconds",
                    "podGroupRejectPercentage"});
  if (args["podGroupBackoffSeconds"].Int64() != 0) {
    warnings.emplace_back("podGroupBackoffSeconds is ignored: the engine queues nothing to retry");
  }
  const CoschedulingArgs usual;
  return {.permit_waiting_seconds =
              args["permitWaitingTimeSeconds"].Int32(usual.permit_waiting_seconds),
          .reject_percentage = args["podGroupRejectPercentage"].Int32(usual.reject_percentage)};
}

std::any DecodeArgs(std::string_view plugin, Value args, std::vector<std::string>& warnings) {
  if (plugin == "NodeResourcesFit") return DecodeFit(args);
  if (plugin == "NodeResourcesBalancedAllocation") return DecodeBalanced(args);
  if (plugin == "NodeAffinity") return DecodeAddedAffinity(args);
  if (plugin == "PodTopologySpread") return DecodeSpread(args);
  if (plugin == "InterPodAffinity") return DecodeInterPod(args);
  if (plugin == "NodeOvercommitment") return DecodeOvercommitment(args);
  if (plugin == "GpuPacking") return DecodeGpuPacking(args);
  if (plugin == "Coscheduling") return DecodeCoscheduling(args, warnings);
  args.Fail(fmt::format("{} takes no arguments from a file", plugin));
}

}  // namespace

void ApplyNodePluginArgs(std::string_view plugin, Value args, Settings& settings) {
  if (args.empty()) return;
  settings.Claim(fmt::format("arguments of {}", plugin), args);
  // Theirs are timeouts, and the shape of a score that Kubernetes has switched off.
  if (plugin == "VolumeBinding" || plugin == "DynamicResources") return;
  const auto own = settings.registry.arguments.find(plugin);
  settings.result.profile.args[std::string(plugin)] =
      own != settings.registry.arguments.end() ? own->second(args)
                                               : DecodeArgs(plugin, args, settings.result.warnings);
}

}  // namespace placement::io
