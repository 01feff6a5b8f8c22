#pragma once

#include <boost/container/small_vector.hpp>
#include <string>
#include <vector>

#include "common/catalog.hpp"
#include "placement/model/device_claim.hpp"
#include "placement/plugin/symbol.hpp"

// What a pod's device claims ask for, with the objects that they name looked up.
namespace placement {

struct DeviceClaim {
  std::string key;  // "namespace/name" of a claim that all replicas share. Empty for a pod's own.
  const DeviceClaimSpec* spec = nullptr;
  const ResourceClaim* object = nullptr;  // Null unless the cluster has it.
};
using DeviceClaimList = boost::container::small_vector<DeviceClaim, 2>;

// The pod's claims, but for those that `findings` tells of.
[[nodiscard]] DeviceClaimList ResolveDeviceClaims(std::string_view namespace_name,
                                                  const Catalog& catalog, Findings& findings);

// The claims that one pod needs allocated, as one list of requests. It owns all that it refers to.
struct DeviceDemand {
  struct Alternative {
    const DeviceRequest::Alternative* wanted;
    std::vector<DeviceSelector> selectors;  // Those of its class first.
    std::vector<std::size_t> constraints;
  };
  struct Request {
    std::size_t claim = 0;
    std::size_t first = 0, end = 0;  // Its alternatives.
    Symbol resource;  // Set for an extended resource, which needs devices only on some nodes.
  };
  struct Claim {
    DeviceClaimSpec spec;
    bool shared = false;
  };

  DeviceDemand(const DeviceClaimList& unallocated, const Catalog& catalog,
               const Interner& interner);
  DeviceDemand(const DeviceDemand&) = delete;
  DeviceDemand& operator=(const DeviceDemand&) = delete;
  ~DeviceDemand() = default;

  // Whether it was made from claims like these.
  [[nodiscard]] bool IsOf(const DeviceClaimList& unallocated, const PodClaims& pod) const;

  std::vector<Claim> claims;  // Those that were given, and last one for all extended resources.
  std::vector<Request> requests;
  std::vector<Alternative> alternatives;
  std::vector<const DeviceConstraint*> constraints;
  bool is_scored = false;  // Some request has firstAvailable.
  Findings findings;

 private:
  void AddRequest(std::size_t claim, const DeviceRequest& request, Symbol resource,
                  const Catalog& catalog);

  std::vector<ExtendedClaim> extended_;
  std::shared_ptr<const ObjectSet> propagated_;
};

}  // namespace placement
