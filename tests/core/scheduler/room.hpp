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

// A workload of cluster "a" whose pods are told by a label.
inline TestRequest App(const std::string& name, std::int32_t replicas = 1) {
  return TestRequest(replicas).Named(name).PodLabel("app", name);
}

inline TestPod AppPod(const std::string& app, const std::string& node, int index = 0) {
  return TestPod("a", app + '-' + std::to_string(index))
      .On(node)
      .Label("app", app)
      .Requests({{"cpu", "1"}});
}

inline ResourceQuota CpuQuota(const std::string& cluster, const char* hard,
                              const char* used = "0") {
  return {.cluster = cluster,
          .name = "cpu",
          .hard = Resources({{"requests.cpu", hard}}),
          .used = Resources({{"requests.cpu", used}})};
}

}  // namespace placement::testing
