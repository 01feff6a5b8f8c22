#pragma once

#include <chrono>
#include <map>
#include <memory>
#include <string>
#include <utility>

#include "placement/scaler.hpp"
#include "placement/scheduler.hpp"
#include "placement/simulated_provider.hpp"
#include "placement/testing/builders.hpp"
#include "placement/testing/fake_host.hpp"
#include "tests/core/cloud/provider_helpers.hpp"

namespace placement::contract {

// Up to ten nodes of 4 cpus.
inline SimulatedGroup PricedGroup(const std::string& name, double hourly_price) {
  return {.name = name,
          .max_size = 10,
          .hourly_price = hourly_price,
          .node_selector = {{"pool", name}},
          .fresh = NodeTemplate{.node = testing::TestNode("", "")}};
}

// The new nodes of each group, as "a:2 b:0", or "failed".
inline std::string PlanOf(const Decision& decision) {
  if (!decision.scheduled()) return "failed";
  std::string text;
  for (const ClusterDecision& cluster : decision.clusters) {
    for (const ScaleUp& step : cluster.scale_up) {
      text.append(text.empty() ? "" : " ").append(step.node_group).append(":");
      text.append(std::to_string(step.nodes));
    }
  }
  return text;
}

// A Scheduler and a Scaler over the empty cluster "cloud", whose nodes take two minutes to start.
struct Rig {
  explicit Rig(SimulatedCloud cloud, bool create_groups = false) {
    SchedulerOptions options{.clock = clock, .reserved_for = std::chrono::hours(24)};
    options.engine.profile.growth.create_groups = create_groups;
    scheduler = Must(Scheduler::Create(options));
    subscription =
        scheduler->cache().Subscribe([this](std::span<const Change> changes, const Snapshot&) {
          for (const Change& change : changes) Hear(change);
        });
    REQUIRE(scheduler->cache().Apply(testing::TestCluster("cloud").Build()).ok());

    cloud.cluster = "cloud";
    cloud.clock = clock;
    cloud.provisioning_delay = std::chrono::minutes(2);
    provider = Must(SimulatedProvider::Create(std::move(cloud)));
    Use(provider, create_groups);
    REQUIRE(Pass(0).empty());
  }

  void Use(std::shared_ptr<CloudProvider> other, bool offer_machine_types = false) {
    scaler = Must(Scaler::Create(scheduler->cache(), {.cluster = "cloud",
                                                      .provider = std::move(other),
                                                      .clock = clock,
                                                      .events = events,
                                                      .offer_machine_types = offer_machine_types}));
  }

  void Hear(const Change& change) {
    if (const auto* group = std::get_if<NodeGroupInfo>(&change)) groups[group->name] = *group;
    if (const auto* info = std::get_if<ScalingInfo>(&change)) scaling = *info;
    const auto* deletion = std::get_if<Deletion>(&change);
    if (deletion != nullptr && deletion->kind == Deletion::Kind::kNodeGroup) {
      groups.erase(deletion->name);
    }
  }

  // Lets minutes pass, delivers the nodes that started, and refreshes. Returns the warnings.
  std::string Pass(int minutes) const {
    clock->Advance(std::chrono::minutes(minutes));
    REQUIRE(scheduler->cache().Apply(provider->TakeChanges()).ok());
    std::string warnings;
    for (const std::string& each : Must(scaler->Refresh()).warnings) warnings += each + "\n";
    return warnings;
  }

  // For replicas of one cpu.
  Decision Decide(std::int32_t replicas) const {
    return scheduler->Decide(testing::TestRequest(replicas).Named("probe"));
  }
  Decision Schedule(const std::string& name, std::int32_t replicas) const {
    return scheduler->Schedule(testing::TestRequest(replicas).Named(name)).decision;
  }

  std::int32_t TargetOf(const std::string& group) const {
    return Must(FindGroup(*provider, group)->TargetSize());
  }
  std::size_t NodeCount() const {
    return scheduler->cache().GetSnapshot().FindCluster("cloud").value().node_count();
  }
  std::string Reasons() const {
    std::string text;
    for (const Event& event : events->events()) text += (text.empty() ? "" : " ") + event.reason;
    return text;
  }

  std::shared_ptr<testing::FakeClock> clock = std::make_shared<testing::FakeClock>();
  std::shared_ptr<testing::FakeEventRecorder> events =
      std::make_shared<testing::FakeEventRecorder>();
  std::map<std::string, NodeGroupInfo> groups;  // As the cache was told.
  ScalingInfo scaling;
  std::unique_ptr<Scheduler> scheduler;
  std::shared_ptr<void> subscription;
  std::shared_ptr<SimulatedProvider> provider;
  std::unique_ptr<Scaler> scaler;
};

}  // namespace placement::contract
