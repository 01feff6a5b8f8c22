#pragma once

#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <utility>

#include "cache/cluster_data.hpp"
#include "placement/cache.hpp"

// How a Deletion names the objects that a cache stores.
namespace placement {

// Refuses a deletion whose fields do not suit its kind.
Status Validate(const Deletion& deletion);
Status Validate(const BindingDeletion& deletion);
Status Validate(const StoredObject& object);

namespace detail {

// The name in an error: `Pod "shop/web" of cluster "a"`.
[[nodiscard]] std::string Describe(const Change& change);

// What would delete this object. Absent for a binding, a deletion or a cluster's scaling limits.
[[nodiscard]] std::optional<Deletion> DeletionOf(const Change& change);

using ObjectNames = std::set<std::pair<std::string, std::string>>;  // Namespaces and names.
// The cluster's objects of a kind. Pods include those that are pending.
[[nodiscard]] ObjectNames ListObjects(const ClusterData& cluster, Deletion::Kind kind);

}  // namespace detail
}  // namespace placement
