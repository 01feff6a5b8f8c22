#pragma once

#include <optional>
#include <string>

#include "cache/fleet_data.hpp"
#include "src/core/scheduler/ledger.hpp"

// What a workload holds, in the terms of a host and of its requests.
namespace placement {

// Joins the workload's line of the ledger with what it holds in the fleet. Absent once its pods
// have taken all of a confirmed reservation.
[[nodiscard]] std::optional<Reservation> ReservationOf(const detail::FleetData& fleet,
                                                       const std::string& key,
                                                       const ReservationLedger::Line& line);

// The request with its displaced replicas taken out of `previous`, so that they need room as new
// ones do. Absent if it has none.
[[nodiscard]] std::optional<Request> WithoutDisplaced(const detail::FleetData& fleet,
                                                      const Request& request);

// The key of the nominated workload that has this name, or whose binding has.
[[nodiscard]] std::optional<std::string> FindNominated(const detail::FleetData& fleet,
                                                       const ObjectRef& name);

}  // namespace placement
