#pragma once

#include <optional>
#include <string>

#include "cache/fleet_data.hpp"
#include "src/scheduler/ledger.hpp"

// What a host is told of a reservation.
namespace placement {

// Joins the workload's line of the ledger with what it holds in the fleet. Absent once its pods
// have taken all of a confirmed reservation.
[[nodiscard]] std::optional<Reservation> ReservationOf(const detail::FleetData& fleet,
                                                       const std::string& key,
                                                       const Ledger::Line& line);

// The key of the nominated workload that has this name, or whose binding has.
[[nodiscard]] std::optional<std::string> FindNominated(const detail::FleetData& fleet,
                                                       const ObjectRef& name);

}  // namespace placement
