#pragma once

#include <span>

#include "placement/io.hpp"
#include "src/core/model/policy.hpp"

// Changes to the fleet's bindings, for RequestOptions::amend_bindings.
namespace placement::io {

// Gives a manifest that no policy selects the placement of its binding.
void KeepPlacement(const Request& binding, Request& request);

// Adds the bindings that the policies select, under those policies, and those that new override
// policies or scripts have `changed`. It leaves out any that `loaded` has already.
void AmendBindings(const Snapshot& fleet, std::span<const PropagationPolicy> policies,
                   std::span<const Request> changed, LoadedRequests& loaded);

}  // namespace placement::io
