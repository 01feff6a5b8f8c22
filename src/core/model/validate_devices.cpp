// The limits are those of the API server.

#include "placement/model/device_claim.hpp"
#include "src/core/model/checks.hpp"

namespace placement {
namespace {

constexpr std::size_t kMostOfAClaim = 32;  // Requests, constraints, or the selectors of a request.
constexpr std::size_t kMostAlternatives = 8;
constexpr std::size_t kMostDevicesOfASlice = 128;

Status CheckAlternative(const DeviceRequest::Alternative& wanted) {
  PLACEMENT_RETURN_IF_ERROR(checks::Named("deviceClassName", wanted.device_class));
  PLACEMENT_RETURN_IF_ERROR(checks::InRange("count", wanted.count, 1, INT32_MAX));
  PLACEMENT_RETURN_IF_ERROR(checks::AtMost("tolerations", wanted.tolerations, kMostOfAClaim));
  return checks::AtMost("selectors", wanted.selectors, kMostOfAClaim);
}

Status CheckDeviceRequest(const DeviceRequest& request) {
  if (request.alternatives.empty())
    return Status::Invalid("", "needs one of the fields exactly and firstAvailable");
  if (request.alternatives.size() == 1 && request.alternatives.front().name.empty())
    return CheckAlternative(request.alternatives.front()).Under("exactly");
  return checks::Each("firstAvailable", request.alternatives, CheckAlternative, kMostAlternatives);
}

Status CheckDeviceClaim(const DeviceClaimSpec& spec) {
  PLACEMENT_RETURN_IF_ERROR(
      checks::Each("requests", spec.requests, CheckDeviceRequest, kMostOfAClaim));
  const auto check = [](const DeviceConstraint& each) {
    return checks::Named("matchAttribute", each.attribute);
  };
  return checks::Each("constraints", spec.constraints, check, kMostOfAClaim);
}

Status CheckDevice(const Device& device) {
  PLACEMENT_RETURN_IF_ERROR(checks::Named("name", device.name));
  PLACEMENT_RETURN_IF_ERROR(checks::AtMost("attributes", device.attributes, checks::kMaxRules));
  return checks::AtMost("capacity", device.capacity, checks::kMaxRules);
}

}  // namespace

Status Validate(const ResourceSlice& slice) {
  PLACEMENT_RETURN_IF_ERROR(checks::Named("spec.driver", slice.driver));
  PLACEMENT_RETURN_IF_ERROR(checks::Named("spec.pool.name", slice.pool));
  return checks::Each("spec.devices", slice.devices, CheckDevice, kMostDevicesOfASlice);
}

Status Validate(const DeviceClass& device_class) {
  return checks::AtMost("spec.selectors", device_class.selectors, kMostOfAClaim);
}

Status Validate(const ResourceClaim& claim) {
  return CheckDeviceClaim(claim.spec).Under("spec.devices");
}

Status Validate(const ResourceClaimTemplate& claim_template) {
  return CheckDeviceClaim(claim_template.spec).Under("spec.spec.devices");
}

}  // namespace placement
