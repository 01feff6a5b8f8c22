// A measurement, which runs only when it is named: placement_live_tests '[rate]'
#include <fmt/format.h>

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <optional>

#include "tests/live/controller_stage.hpp"
#include "tests/support/catch.hpp"

namespace placement::testing {
namespace {

constexpr int kRateBindings = 5000;

// The least that any scheduler must send for one binding.
void PatchBare(const ApiServer& server, const std::string& path) {
  server.Patch(path, fmt::format(R"({{"metadata":{{"annotations":{{
      "policy.karmada.io/applied-placement":{:?}}}}},
      "spec":{{"clusters":[{{"name":"member-0","replicas":1}},{{"name":"member-1","replicas":1}}]}}}})",
                                 std::string_view(ControllerStage::kDivided)));
  server.Patch(path + "/status", R"({"status":{"schedulerObservedGeneration":2,
      "lastScheduledTime":"2026-01-01T00:00:00Z","conditions":[{"type":"Scheduled","status":"True",
      "reason":"Success","message":"Binding has been scheduled successfully.",
      "lastTransitionTime":"2026-01-01T00:00:00Z"}]}})");
}

struct Way {
  bool bare = false;
  bool times_creation = false;
};

void MeasureRate(const Way& way) {
  using std::chrono::steady_clock;
  ApiServer server;
  ControllerStage stage(server, "rate");
  const auto name = [](int i) { return fmt::format("web-{}", i); };
  for (int i = 0; i < 20; ++i) stage.AddCluster(fmt::format("member-{}", i), 1000);
  InParallel(kRateBindings, [&](int i) { stage.AddDeployment(name(i)); });
  const auto create = [&] {
    InParallel(kRateBindings, [&](int i) { stage.AddBinding(name(i), 2); });
  };

  if (!way.times_creation) create();
  std::optional<RunningController> controller;
  if (!way.bare) {
    controller.emplace(server, std::vector<std::string>{"--summaries-only"});
    REQUIRE(Await([&] { return controller->Metric("leading") == 1; }));
  }
  const steady_clock::time_point start = steady_clock::now();
  if (way.times_creation) create();
  if (way.bare) {
    InParallel(kRateBindings, [&](int i) { PatchBare(server, stage.Path(name(i))); });
  } else {
    REQUIRE(Await([&] { return controller->Metric("written_total") >= kRateBindings; },
                  std::chrono::minutes(10)));
  }
  const std::chrono::duration<double> time = steady_clock::now() - start;
  controller.reset();
  fmt::print("{}, {}: {} bindings in {:.1f} s, {:.0f} a second\n",
             way.bare ? "bare patches" : "the controller",
             way.times_creation ? "with creation" : "from a backlog", kRateBindings, time.count(),
             kRateBindings / time.count());
  std::fflush(stdout);
  CHECK(std::ranges::count_if(stage.Standings(), [](const std::string& each) {
          return each.starts_with("Success ") && each.ends_with("@2");
        }) == kRateBindings);
  server.Stop();  // Deleting them one by one would only take time.
}

TEST_CASE("rate: bare patches from a backlog", "[.][rate]") { MeasureRate({.bare = true}); }
TEST_CASE("rate: the controller from a backlog", "[.][rate]") { MeasureRate({}); }
TEST_CASE("rate: bare patches with creation", "[.][rate]") {
  MeasureRate({.bare = true, .times_creation = true});
}
TEST_CASE("rate: the controller with creation", "[.][rate]") {
  MeasureRate({.times_creation = true});
}

}  // namespace
}  // namespace placement::testing
