#pragma once

#include <string_view>

#include "placement/model/fleet.hpp"

namespace placement {

// Whether the quota's scopes take in a pod with this spec.
[[nodiscard]] bool QuotaCovers(const ResourceQuota& quota, const PodSpec& spec);

// What one such pod counts for under a key of spec.hard, such as "limits.cpu" or "pods".
[[nodiscard]] Quantity QuotaCharge(std::string_view key, const PodSpec& spec);

// The amount to add, once, to the sum of QuotaCharge over all replicas. It adds the new claims that
// the replicas share, and subtracts the claims that a StatefulSet's next replicas still have from
// earlier pods.
[[nodiscard]] Quantity SharedQuotaCharge(std::string_view key, const PodSpec& spec);

}  // namespace placement
