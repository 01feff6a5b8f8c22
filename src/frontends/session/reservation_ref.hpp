#pragma once

#include <string>
#include <string_view>

#include "placement/model/request.hpp"
#include "placement/status.hpp"

namespace placement::frontend {

// How the C API and the service name a reservation.
struct ReservationRef {
  ObjectRef request;  // The workload, or its binding.
  std::string id;     // Empty for whichever reservation the workload has now.
};

// Reads the members "request" and "reservationId" of a decision in JSON.
Result<ReservationRef> ReadReservationRef(std::string_view decision);

}  // namespace placement::frontend
