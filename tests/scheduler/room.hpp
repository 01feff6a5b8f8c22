#pragma once

#include <cstdint>
#include <string>

#include "placement/testing/builders.hpp"
#include "placement/testing/fixture.hpp"
#include "placement/testing/scheduler_fixture.hpp"

namespace placement::testing {

// For another workload's replicas of 1 cpu.
inline std::int64_t Room(const SchedulerFixture& fleet, const std::string& cluster = "a") {
  return RoomOf(fleet->Decide(TestRequest(1).Named("probe"), {.explain = true}), cluster);
}

}  // namespace placement::testing
