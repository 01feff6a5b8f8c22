#include "devices/demand.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace placement {
namespace {

bool Covers(const DeviceConstraint& constraint, const DeviceRequest& request,
            const DeviceRequest::Alternative& alternative) {
  return constraint.requests.empty() || std::ranges::count(constraint.requests, request.name) > 0 ||
         std::ranges::count(constraint.requests, KeyOf(request.name, alternative.name)) > 0;
}

void NoteUnsupported(const DeviceSelector& selector, std::vector<Unchecked>& unchecked) {
  if (selector.unsupported().empty()) return;
  unchecked.push_back({.what = "CEL",
                       .message = fmt::format(
                           "the device selector {:?} uses {}, which the engine does not evaluate",
                           selector.expression(), selector.unsupported())});
}

}  // namespace

DeviceClaimList ResolveDeviceClaims(std::string_view namespace_name, const Catalog& catalog,
                                    Findings& findings) {
  DeviceClaimList claims;
  for (const auto& [name, template_name, made_from] : catalog.claims().devices) {
    if (name.empty()) {
      if (const auto* found = catalog.Find<ResourceClaimTemplate>(namespace_name, template_name)) {
        claims.push_back({.spec = &found->spec});
      } else {
        catalog.NoteMissing(ResourceClaimTemplate::kKind, template_name, findings);
      }
      continue;
    }
    const auto* object = catalog.cluster().Find<ResourceClaim>(namespace_name, name);
    const auto* found =
        object != nullptr ? object : catalog.FindPropagated<ResourceClaim>(namespace_name, name);
    if (found == nullptr) {
      catalog.NoteMissing(ResourceClaim::kKind, name, findings);
    } else if (std::ranges::count(claims, &found->spec, &DeviceClaim::spec) == 0) {
      if (found->deleting) findings.Refuse(ResourceClaim::kKind.name, name, "it is being deleted");
      claims.push_back({KeyOf(namespace_name, name), &found->spec, object});
    }
  }
  return claims;
}

DeviceDemand::DeviceDemand(const DeviceClaimList& unallocated, const Catalog& catalog,
                           const Interner& interner)
    : extended_(catalog.claims().extended), propagated_(catalog.claims().propagated) {
  for (const DeviceClaim& each : unallocated) claims.push_back({*each.spec, !each.key.empty()});
  Claim& last = claims.emplace_back();
  for (const ExtendedClaim& each : extended_)
    last.spec.requests.push_back(
        {each.resource, {{.device_class = each.device_class, .count = each.count}}});
  for (std::size_t claim = 0; claim < claims.size(); ++claim) {
    const DeviceClaimSpec& spec = claims[claim].spec;
    const bool is_extended = &claims[claim] == &last;
    for (const DeviceRequest& request : spec.requests)
      AddRequest(claim, request, is_extended ? interner.Intern(request.name) : Symbol(), catalog);
    for (const DeviceConstraint& each : spec.constraints) constraints.push_back(&each);
  }
}

// A request that names a missing class is left out, and `findings` tells of that class.
void DeviceDemand::AddRequest(std::size_t claim, const DeviceRequest& request, Symbol resource,
                              const Catalog& catalog) {
  const std::size_t first = alternatives.size();
  const std::vector<DeviceConstraint>& own = claims[claim].spec.constraints;
  for (const DeviceRequest::Alternative& wanted : request.alternatives) {
    const auto* device_class = catalog.Find<DeviceClass>("", wanted.device_class);
    if (device_class == nullptr) {
      catalog.NoteMissing(DeviceClass::kKind, wanted.device_class, findings);
      continue;
    }
    Alternative& added = alternatives.emplace_back(Alternative{&wanted, device_class->selectors});
    std::ranges::copy(wanted.selectors, std::back_inserter(added.selectors));
    for (const DeviceSelector& each : added.selectors) NoteUnsupported(each, findings.unchecked);
    for (std::size_t i = 0; i < own.size(); ++i) {
      if (Covers(own[i], request, wanted)) added.constraints.push_back(constraints.size() + i);
    }
    is_scored = is_scored || !wanted.name.empty();
  }
  if (alternatives.size() - first == request.alternatives.size())
    requests.push_back({claim, first, alternatives.size(), std::move(resource)});
}

bool DeviceDemand::IsOf(const DeviceClaimList& unallocated, const PodClaims& pod) const {
  return unallocated.size() + 1 == claims.size() &&
         std::equal(unallocated.begin(), unallocated.end(), claims.begin(),
                    [](const DeviceClaim& given, const Claim& own) {
                      return given.key.empty() != own.shared && *given.spec == own.spec;
                    }) &&
         extended_ == pod.extended && propagated_ == pod.propagated;
}

}  // namespace placement
