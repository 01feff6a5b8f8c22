#include "placement/plugin/node_plugin.hpp"
#include "placement/testing/builders.hpp"
#include "placement/testing/fixture.hpp"
#include "placement/testing/scheduler_fixture.hpp"
#include "tests/support/catch.hpp"

namespace placement::testing {

namespace {

// A node's label "ports" names its serial ports, one letter each. A pod with the label "serial"
// takes the first one that is free.
struct SerialPorts final : NodeAllocator {
  std::string ClaimOf(const Labels& labels, const PodSpec& /*spec*/) const override {
    return labels.contains("serial") ? "one" : "";
  }

  std::any Allocate(std::string_view /*claim*/, const LabelSet& node_labels,
                    std::span<const Attachment> taken) const override {
    return FreePorts(node_labels, taken).substr(0, 1);
  }

  static std::string FreePorts(const LabelSet& node_labels, std::span<const Attachment> taken) {
    std::string ports;
    for (const auto& [key, value] : node_labels.all())
      ports += key.text() == "ports" ? value.text() : "";
    for (const Attachment& each : taken)
      std::erase(ports, std::any_cast<std::string>(each.value).c_str()[0]);
    return ports;
  }
};

struct SerialFilter final : NodeFilter {
  void ExtendCache(CacheOptions& options) const override {
    options.allocators.push_back(std::make_shared<SerialPorts>());
  }

  Verdict PreFilter(PodCycle& cycle) const override {
    return cycle.replica.pod_class->claims.empty() ? Verdict::kSkip : Verdict::kRun;
  }

  void Filter(const NodeCycle& /*cycle*/, const NodeBlock& nodes,
              Selection& selection) const override {
    RowMask full;
    selection.live().ForEach([&](std::size_t row) {
      full.Set(row,
               SerialPorts::FreePorts(nodes.labels_of(row), nodes.attachments_of(row)).empty());
    });
    selection.Drop(full, {"no serial port"});
  }
};

TEST_CASE("What a replica takes follows trials, reservations, releases and victims",
          "[framework]") {
  SchedulerOptions options;
  options.engine.registry.node["Serial"] = FactoryOf<SerialFilter>();
  options.engine.profile.node_filters.emplace_back("Serial");
  SchedulerFixture fleet({TestCluster("a"), TestPod("a", "early").On("n").Label("serial", "")},
                         options);
  fleet.Apply({TestNode("a", "n").Label("ports", "xyz")});
  const auto free_ports = [&] {
    const Snapshot snapshot = fleet->cache().GetSnapshot();
    const NodeBlock nodes = FleetView(snapshot).cluster(0).block(0);
    return SerialPorts::FreePorts(nodes.labels_of(0), nodes.attachments_of(0));
  };
  const auto wanting = [](int ports, const char* name) {
    return TestRequest(ports).Named(name).PodLabel("serial", "").Priority(1).Build();
  };
  CHECK(free_ports() == "yz");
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
