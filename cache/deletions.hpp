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

namespace detail {

[[nodiscard]] std::string_view KindName(Deletion::Kind kind);  // As Kubernetes spells it.
[[nodiscard]] std::optional<Deletion::Kind> KindNamed(std::string_view name);
[[nodiscard]] bool IsNamespaced(Deletion::Kind kind);

// What would delete this object of a cluster. Absent for any other change.
[[nodiscard]] std::optional<Deletion> DeletionOf(const Change& change);

using ObjectNames = std::set<std::pair<std::string, std::string>>;  // Namespaces and names.
// The cluster's objects of a kind. Pods include those that are pending.
[[nodiscard]] ObjectNames ListObjects(const ClusterData& cluster, Deletion::Kind kind);

}  // namespace detail
}  // namespace placement
