#include "placement/plugin/node_plugin.hpp"
#include "placement/testing/builders.hpp"
#include "placement/testing/fixture.hpp"
#include "placement/testing/scheduler_fixture.hpp"
#include "tests/support/catch.hpp"

namespace placement::testing {

namespace {

// The cluster has the serial ports x, y and z. A pod with the label "serial" takes the first one
// that is free.
struct SerialPorts final : Ledger {
  std::unique_ptr<Ledger> Clone() const override { return std::make_unique<SerialPorts>(*this); }
  void AddPod(const ClusterView& /*cluster*/, const Tenant& pod) override {
    taken.emplace(pod.id, Free().c_str()[0]);
  }
  void RemovePod(const ClusterView& /*cluster*/, const Tenant& pod,
                 Departure /*departure*/) override {
    taken.erase(std::prev(taken.upper_bound(pod.id)));
  }
  void ListDevices(const ClusterView& /*cluster*/, const Tenant& /*replica*/,
                   std::vector<std::string>& names) const override {
    names.push_back(Free().substr(0, 1));
  }

  std::string Free() const {
    std::string ports = "xyz";
    for (const auto& each : taken) std::erase(ports, each.second);
    return ports;
  }

  std::multimap<const void*, char> taken;
};

struct SerialAllocator final : Allocator {
  std::shared_ptr<const Claim> ClaimOf(const Labels& labels,
                                       const PodSpec& /*spec*/) const override {
    if (!labels.contains("serial")) return nullptr;
    auto claim = std::make_shared<Claim>();
    claim->takes_devices = true;
    return claim;
  }
  std::unique_ptr<Ledger> Open(const Interner& /*interner*/) const override {
    return std::make_unique<SerialPorts>();
  }
};

struct SerialFilter final : NodeFilter {
  void ExtendCache(CacheOptions& options) const override {
    options.allocators.push_back(std::make_shared<SerialAllocator>());
  }

  Verdict PreFilter(PodCycle& cycle) const override {
    return cycle.replica.pod_class->claims.empty() ? Verdict::kSkip : Verdict::kRun;
  }

  void Filter(const NodeCycle& cycle, const NodeBlock& /*nodes*/,
              Selection& selection) const override {
    if (cycle.cluster.ledger<SerialPorts>()->Free().empty()) selection.Keep({}, {"no serial port"});
  }
};

TEST_CASE("What a replica takes follows trials, reservations, releases and victims",
          "[framework]") {
  SchedulerOptions options;
  options.engine.registry.node["Serial"] = FactoryOf<SerialFilter>();
  options.engine.profile.node_filters.emplace_back("Serial");
  SchedulerFixture fleet({TestCluster("a"), TestPod("a", "early").On("n").Label("serial", "")},
                         options);
  fleet.Apply({TestNode("a", "n")});
  const auto free_ports = [&] {
    const Snapshot snapshot = fleet->cache().GetSnapshot();
    return FleetView(snapshot).cluster(0).ledger<SerialPorts>()->Free();
  };
  const auto wanting = [](int ports, const char* name) {
    return TestRequest(ports).Named(name).PodLabel("serial", "").Priority(1).Build();
  };
  CHECK(free_ports() == "yz");
  CHECK(fleet->Decide(wanting(2, "both")).clusters.at(0).nodes.at(0).devices ==
        std::vector<std::string>{"y", "z"});
  CHECK(Shares(fleet->Decide(wanting(3, "many"))) == "Unschedulable");
  CHECK(fleet->Decide(wanting(3, "many"), {.preempt = true})
            .clusters.at(0)
            .preempt.at(0)
            .victims.at(0)
            .name == "early");

  REQUIRE(PhaseOf(fleet->Schedule(wanting(1, "first"))) == "Reserved");
  REQUIRE(PhaseOf(fleet->Schedule(wanting(1, "second"))) == "Reserved");
  CHECK(free_ports().empty());
  fleet->Release(wanting(1, "first").workload);
  CHECK(free_ports() == "y");
  fleet.Apply({DeletePod("a", "early")});
  CHECK(free_ports() == "xy");
}

}  // namespace

}  // namespace placement::testing
