#include "src/formats/kinds/devices.hpp"

#include <algorithm>

#include "placement/kinds.hpp"
#include "placement/model/device_claim.hpp"
#include "src/formats/kinds/values.hpp"

namespace placement::io {
namespace {

DeviceSelector DecodeDeviceSelector(Value selector) {
  const Value expression = selector["cel"]["expression"].Required();
  Result<DeviceSelector> compiled = DeviceSelector::Compile(expression.Text());
  expression.Check(compiled.status());
  return *std::move(compiled);
}

DeviceAttribute DecodeAttribute(Value value) {
  if (value["int"].present()) return value["int"].Int64();
  if (value["bool"].present()) return value["bool"].Bool();
  if (value["version"].present()) return DeviceVersion{value["version"].String()};
  if (!value["string"].present()) value.Fail("needs one of int, bool, string and version");
  return value["string"].String();
}

DeviceCapacity DecodeDeviceCapacity(Value value) {
  DeviceCapacity capacity{.value = DecodeQuantity(value["value"].Required())};
  const Value policy = value["requestPolicy"];
  if (!policy.present()) return capacity;
  const Value range = policy["validRange"];
  DeviceCapacity::Policy& own = capacity.policy.emplace(DeviceCapacity::Policy{
      DecodeOptionalQuantity(policy["default"]), policy["validValues"].List(DecodeQuantity),
      DecodeOptionalQuantity(range["min"]), DecodeOptionalQuantity(range["max"]),
      DecodeOptionalQuantity(range["step"])});
  std::ranges::sort(own.valid_values);
  return capacity;
}

// `name_field` is the member of each item that names its set.
CounterSets DecodeCounterSets(Value list, std::string_view name_field) {
  CounterSets sets;
  for (const Value each : list.Items()) {
    ResourceList& counters = sets[each[name_field].Required().String()];
    for (const Value counter : each["counters"].Members())
      counters[std::string(counter.key())] = DecodeQuantity(counter["value"].Required());
  }
  return sets;
}

// Nothing if `value` does not say which nodes reach it.
std::optional<DeviceReach> DecodeReach(Value value) {
  if (value["nodeName"].empty() && !value["nodeSelector"].present() && !value["allNodes"].Bool())
    return std::nullopt;
  return DeviceReach{value["nodeName"].String(), DecodeNodeTerms(value["nodeSelector"])};
}

Device DecodeDevice(Value item) {
  const Value value = item["basic"].present() ? item["basic"] : item;
  Device device{.name = item["name"].String(),
                .consumes = DecodeCounterSets(value["consumesCounters"], "counterSet"),
                .shareable = value["allowMultipleAllocations"].Bool(),
                .binds_to_node = value["bindsToNode"].Bool(),
                .reach = DecodeReach(value)};
  for (const Value each : value["attributes"].Members())
    device.attributes.insert_or_assign(std::string(each.key()), DecodeAttribute(each));
  for (const Value each : value["capacity"].Members())
    device.capacity.insert_or_assign(std::string(each.key()), DecodeDeviceCapacity(each));
  for (const Value taint : value["taints"].Items()) {
    const std::string_view effect = taint["effect"].Text();
    if (effect == "NoSchedule" || effect == "NoExecute")
      device.taints.push_back(DecodeTaint(taint));
  }
  return device;
}

ResourceSlice DecodeSlice(const Object& object) {
  const Value spec = object.spec();
  const std::optional<DeviceReach> reach = DecodeReach(spec);
  if (!reach && !spec["perDeviceNodeSelection"].Bool())
    spec.Fail("needs one of nodeName, nodeSelector, allNodes and perDeviceNodeSelection");
  return {.driver = spec["driver"].String(),
          .pool = spec["pool"]["name"].String(),
          .generation = spec["pool"]["generation"].Int64(),
          .slice_count = spec["pool"]["resourceSliceCount"].Int64(1),
          .reach = reach.value_or(DeviceReach{.terms = std::vector<NodeSelectorTerm>()}),
          .counters = DecodeCounterSets(spec["sharedCounters"], "name"),
          .devices = spec["devices"].List(DecodeDevice)};
}

DeviceClass DecodeDeviceClass(const Object& object) {
  return {.selectors = object.spec()["selectors"].List(DecodeDeviceSelector),
          .extended_resource = object.spec()["extendedResourceName"].String(),
          .created = DecodeCreationTime(object)};
}

DeviceRequest::Alternative DecodeAlternative(Value value) {
  value.CheckSpelling({"deviceClassName", "selectors", "allocationMode", "count", "tolerations",
                       "capacity", "adminAccess"});
  const bool takes_all =
      value["allocationMode"].OneOf<bool>({{"ExactCount", false}, {"All", true}}, false);
  return {.name = value["name"].String(),
          .device_class = value["deviceClassName"].String(),
          .selectors = value["selectors"].List(DecodeDeviceSelector),
          .takes_all = takes_all,
          .count = value["count"].Int64() != 0 ? value["count"].Int64() : 1,
          .tolerations = value["tolerations"].List(DecodeToleration),
          .capacity = DecodeResources(value["capacity"]["requests"]),
          .admin_access = value["adminAccess"].Bool()};
}

DeviceRequest DecodeDeviceRequest(Value value) {
  DeviceRequest request{value["name"].String(), value["firstAvailable"].List(DecodeAlternative)};
  const Value exactly = value["deviceClassName"].empty() ? value["exactly"] : value;
  if (request.alternatives.empty() && exactly.present())
    request.alternatives.emplace_back(DecodeAlternative(exactly)).name.clear();
  return request;
}

DeviceConstraint DecodeDeviceConstraint(Value value) {
  const bool distinct = value["distinctAttribute"].present();
  return {value["requests"].Strings(),
          value[distinct ? "distinctAttribute" : "matchAttribute"].String(), distinct};
}

DeviceClaimSpec DecodeDeviceClaimSpec(Value spec) {
  spec.CheckSpelling({"devices"});
  spec["devices"].CheckSpelling({"requests", "constraints", "config"});
  return {spec["devices"]["requests"].List(DecodeDeviceRequest),
          spec["devices"]["constraints"].List(DecodeDeviceConstraint)};
}

DeviceAllocation::Entry DecodeAllocated(Value result) {
  return {.driver = result["driver"].Required().String(),
          .pool = result["pool"].Required().String(),
          .device = result["device"].Required().String(),
          .admin_access = result["adminAccess"].Bool(),
          .is_share = result["shareID"].present() || !result["consumedCapacity"].empty(),
          .consumed = DecodeResources(result["consumedCapacity"])};
}

ResourceClaim DecodeResourceClaim(const Object& object) {
  ResourceClaim claim{.spec = DecodeDeviceClaimSpec(object.spec()),
                      .reserved_for = object.status()["reservedFor"].List(
                          [](Value each) { return each["name"].String(); }),
                      .deleting = object.metadata()["deletionTimestamp"].present()};
  if (const Value allocation = object.status()["allocation"]; allocation.present())
    claim.allocation = {allocation["devices"]["results"].List(DecodeAllocated),
                        DecodeNodeTerms(allocation["nodeSelector"])};
  return claim;
}

ResourceClaimTemplate DecodeResourceClaimTemplate(const Object& object) {
  return {.spec = DecodeDeviceClaimSpec(object.spec()["spec"])};
}

}  // namespace

std::vector<KindDefinition> DeviceKinds() {
  constexpr const char* kApi = "resource.k8s.io/v1";
  return {
      DefineKind<DeviceClass>(
          kApi, "deviceclasses",
          "{metadata: {creationTimestamp}, spec: {selectors, extendedResourceName}}",
          DecodeDeviceClass),
      DefineKind<ResourceSlice>(kApi, "resourceslices", "{spec}", DecodeSlice),
      DefineKind<ResourceClaim>(kApi, "resourceclaims", R"({
          metadata: {deletionTimestamp}, spec: {devices: {requests, constraints}},
          status: {allocation: {devices: {results}, nodeSelector}, reservedFor: {name}}})",
                                DecodeResourceClaim),
      DefineKind<ResourceClaimTemplate>(kApi, "resourceclaimtemplates",
                                        "{spec: {spec: {devices: {requests, constraints}}}}",
                                        DecodeResourceClaimTemplate),
  };
}

}  // namespace placement::io
