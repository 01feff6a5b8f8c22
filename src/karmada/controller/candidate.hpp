#pragma once

#include "src/karmada/controller/host.hpp"

namespace placement::controller {

// Stands by with a current fleet until it gets the Lease, and then schedules.
Result<Ending> RunCandidate(Host& host);

}  // namespace placement::controller
