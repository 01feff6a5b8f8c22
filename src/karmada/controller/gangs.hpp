// The bindings whose pods name one PodGroup are placed together, or not at all.

#pragma once

#include <optional>
#include <span>
#include <string>
#include <utility>
#include "placement/model/request.hpp"

namespace placement::controller {

using GangKey = std::pair<std::string, std::string>;  // A PodGroup's namespace and name.

// The PodGroup of a binding that has no place yet. One that has is decided by itself, so that its
// gang never keeps it from scaling or failing over.
[[nodiscard]] std::optional<GangKey> GangWaitedIn(const Request& binding);

// Takes the requests that have a place out of their gangs, and lowers each gang's minMember by the
// replicas that its members among `all` have been given.
void DiscountPlacedMembers(std::span<const Request* const> all, std::span<Request> requests);

}  // namespace placement::controller
