#include "src/formats/kinds/cloud.hpp"

#include <fmt/format.h>

#include <utility>

#include "placement/document.hpp"
#include "src/core/model/limits.hpp"
#include "src/formats/kinds/fleet.hpp"
#include "src/formats/kinds/pod.hpp"
#include "src/formats/kinds/values.hpp"
#include "src/formats/text/wording.hpp"
#include "src/formats/text/yaml_parser.hpp"

namespace placement::io {
namespace {

constexpr double kHighestPrice = 1e12;
constexpr std::string_view kPriceAnnotation = "placement/hourly-price";
constexpr std::string_view kReservedAnnotation = "placement/reserved";

Value OwnSpec(const Object& object, std::initializer_list<std::string_view> fields) {
  const Value root = object.root().Strict();
  root.CheckFields({"apiVersion", "kind", "metadata", "spec"});
  const Value spec = root["spec"].Required();
  spec.CheckFields(fields);
  return spec;
}

std::optional<double> DecodePrice(Value price) {
  if (!price.present()) return std::nullopt;
  return price.NumberBetween(0, kHighestPrice);
}

PodTemplate DecodeStartingPod(Value pod) {
  pod.CheckFields({"metadata", "spec"});
  return DecodePodTemplate(pod.Lenient(), "");
}

NodeTemplate DecodeTemplate(Value spec) {
  // A Node can be pasted in, so only what looks like a slip is refused.
  const Value node = spec["template"].Required().Lenient();
  node.CheckSpelling({"apiVersion", "kind", "metadata", "spec", "status"});
  node["metadata"].CheckSpelling({"name", "labels", "annotations"});
  node["spec"].CheckSpelling({"taints", "unschedulable"});
  node["status"].CheckSpelling({"allocatable", "capacity", "images"});
  if (const Value room = node["status"]["allocatable"]; room.empty()) {
    room.Fail("is required; say what a new node offers, such as {cpu: 8, memory: 32Gi}");
  }
  NodeTemplate fresh{.node = DecodeNodeParts(node["metadata"], node["spec"], node["status"]),
                     .pods = spec["pods"].List(DecodeStartingPod)};
  fresh.node.allocatable.emplace(kPods, Quantity::FromUnits(kDefaultPodSlots));
  return fresh;
}

// The cache would refuse the same, but with no file or line.
void CheckGroup(const SimulatedGroup& group) {
  ThrowIfError(Validate(NodeGroupInfo{.cluster = "any",
                                      .name = group.name,
                                      .min_size = group.min_size,
                                      .max_size = group.max_size,
                                      .target_size = group.target_size,
                                      .fresh = group.fresh.value_or(NodeTemplate())}));
}

}  // namespace

std::int32_t DecodeGroupSize(Value size, std::int32_t fallback) {
  return size.present() ? static_cast<std::int32_t>(size.IntBetween(0, checks::kMaxGroupNodes))
                        : fallback;
}

PriceTable DecodePriceTable(const Object& object) {
  const Value spec = OwnSpec(object, {"nodeSelector", "hourly"});
  PriceTable table{.node_selector = DecodeLabels(spec["nodeSelector"])};
  spec["hourly"].Required().CheckNoRepeats();
  for (const Value price : spec["hourly"].Members())
    table.hourly.emplace(price.key(), price.Required().NumberBetween(0, kHighestPrice));
  return table;
}

SimulatedGroup DecodeNodeGroup(const Object& object) {
  const Value spec = OwnSpec(object, {"minSize", "maxSize", "targetSize", "hourlyPrice",
                                      "nodeSelector", "template", "pods"});
  SimulatedGroup group{.name = object.Name(),
                       .min_size = DecodeGroupSize(spec["minSize"]),
                       .max_size = DecodeGroupSize(spec["maxSize"].Required()),
                       .target_size = DecodeGroupSize(spec["targetSize"]),
                       .hourly_price = DecodePrice(spec["hourlyPrice"]),
                       .node_selector = DecodeLabels(spec["nodeSelector"]),
                       .fresh = NodeTemplate()};
  // Without a template, the cache takes one from the nodes that the selector picks.
  if (spec["template"].present() || group.node_selector.empty() || !spec["pods"].empty())
    group.fresh = DecodeTemplate(spec);
  Labels& labels = group.fresh->node.labels;
  for (const Value wanted : spec["nodeSelector"].Members()) {
    const std::string& found = labels.emplace(wanted.key(), wanted.Text()).first->second;
    if (found == wanted.Text()) continue;
    wanted.Fail(fmt::format("is {}, but the template's label is {}; make them equal",
                            Quote(wanted.Text()), Quote(found)));
  }
  CheckGroup(group);
  return group;
}

SimulatedMachineType DecodeMachineType(const Object& object) {
  const Value spec = OwnSpec(object, {"maxSize", "hourlyPrice", "template", "pods"});
  SimulatedMachineType type{.name = object.Name(),
                            .fresh = DecodeTemplate(spec),
                            .hourly_price = DecodePrice(spec["hourlyPrice"])};
  type.max_size = DecodeGroupSize(spec["maxSize"], type.max_size);
  CheckGroup({.name = type.name, .fresh = type.fresh});
  return type;
}

void DecodeClusterScaling(const Object& object, SimulatedCloud& cloud) {
  const Value spec = OwnSpec(object, {"maximums", "gpuLabel", "gpuResource", "podRates"});
  if (const Value label = spec["gpuLabel"]; !label.empty()) cloud.gpu_label = label.Text();
  if (const Value name = spec["gpuResource"]; !name.empty()) cloud.gpu_resource = name.Text();
  for (const Value most : spec["maximums"].Members()) {
    if (!most.present()) continue;
    const std::string_view name = most.key();
    if (name != kCpu && name != kMemory && name != "nodes" && cloud.gpu_label.empty()) {
      most.Fail("is not cpu, memory or nodes; to limit a type of GPU, set spec.gpuLabel too");
    }
    const Quantity amount = DecodeQuantity(most);
    if (amount != Quantity::FromUnits(amount.units())) most.Fail("must be a whole number");
    cloud.limits.maximums[std::string(name)] = amount.units();
  }
  if (const Value rates = spec["podRates"]; rates.present()) {
    rates.CheckFields({"base", "perCore", "perGibibyte", "perGpu"});
    cloud.pod_rates = {.base = DecodePrice(rates["base"]).value_or(0),
                       .per_core = DecodePrice(rates["perCore"]).value_or(0),
                       .per_gibibyte = DecodePrice(rates["perGibibyte"]).value_or(0),
                       .per_gpu = DecodePrice(rates["perGpu"]).value_or(0)};
  }
}

bool IsClusterApiGroup(const Object& object) {
  const std::string_view kind = object.kind();
  return object.group() == "cluster.x-k8s.io" &&
         (kind == "MachineDeployment" || kind == "MachineSet" || kind == "MachinePool");
}

std::string_view DeploymentOf(const Object& object) {
  for (const Value owner : object.metadata()["ownerReferences"].Items()) {
    if (owner["kind"].Text() == "MachineDeployment") return owner["name"].Text();
  }
  return "";
}

std::optional<SimulatedGroup> DecodeClusterApiGroup(const Object& object) {
  const Value annotations = object.metadata()["annotations"];
  annotations.CheckSpelling({kPriceAnnotation, kReservedAnnotation});
  // It is named afterwards, or an error would name it twice.
  Result<std::optional<SimulatedGroup>> group = GroupFromClusterApi(
      {.replicas = DecodeGroupSize(object.spec()["replicas"]),
       .annotations = DecodeLabels(annotations),
       .reserved = DecodeAnnotation(annotations, kReservedAnnotation, DecodeResources)});
  ThrowIfError(group.status());
  if (!*group) return std::nullopt;
  (*group)->name = object.Name();
  (*group)->hourly_price = DecodeAnnotation(annotations, kPriceAnnotation, DecodePrice);
  CheckGroup(**group);
  return *std::move(group);
}

}  // namespace placement::io
