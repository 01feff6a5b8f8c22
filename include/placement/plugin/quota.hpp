#pragma once

#include <string_view>

#include "placement/model/fleet.hpp"

namespace placement {

// Whether the quota's scopes take in a pod with this spec.
[[nodiscard]] bool QuotaCovers(const ResourceQuota& quota, const PodSpec& spec);

// What one such pod counts for under a key of spec.hard, such as "limits.cpu" or "pods".
[[nodiscard]] Quantity QuotaCharge(std::string_view key, const PodSpec& spec);

// What to add once to the charges of all replicas. It counts the new claims that they share, and
// takes off the claims that a StatefulSet's next replicas have from before.
[[nodiscard]] Quantity SharedQuotaCharge(std::string_view key, const PodSpec& spec);

}  // namespace placement
