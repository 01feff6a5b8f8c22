// The manual's C++ that no sample has. snippets_test.py holds the pages to this text.

#include <chrono>
#include <optional>

#include "placement/fleet_updater.hpp"
#include "placement/http_extender.hpp"
#include "placement/io.hpp"
#include "placement/plugin/binding_plugin.hpp"
#include "placement/plugin/node_plugin.hpp"
#include "placement/scaler.hpp"
#include "placement/scheduler.hpp"
#include "placement/simulated_provider.hpp"
#include "placement/testing/builders.hpp"
#include "placement/testing/fake_handle.hpp"
#include "placement/testing/fixture.hpp"
#include "tests/support/catch.hpp"

namespace placement::testing {
namespace {

// Keeps every pod off the nodes that have the label "draining".
class NotDraining final : public NodeFilter {
 public:
  Verdict PreFilter(PodCycle& cycle) const override {
    cycle.state.Put(Key{cycle.fleet.interner().Intern("draining")});
    return Verdict::kRun;
  }

  void Filter(const NodeCycle& cycle, const NodeBlock& nodes, Selection& selection) const override {
    selection.Drop(nodes.labels().RowsWithKey(cycle.state.Get<Key>().label), {"draining"});
  }

 private:
  struct Key {
    Symbol label;
  };
};

TEST_CASE("plugins.md: a filter is registered, and tested in a fixture", "[docs]") {
  EngineOptions options;
  options.registry.node["NotDraining"] = FactoryOf<NotDraining>();
  options.profile.node_filters.emplace_back("NotDraining");

  const Fixture fleet(options, {TestCluster("a"), TestNode("a", "n1").Label("draining", "yes"),
                                TestNode("a", "n2")});
  const Decision decision = fleet.Explain(TestRequest(1));
  CHECK(NodeShares(decision) == "n2:1");
  CHECK(AssessmentOf(decision, "a", "n1").rejected_by == "NotDraining");
}

TEST_CASE("plugins.md: a permitter is called directly", "[docs]") {
  struct Approval final : Permitter {
    Verdict Permit(const BindContext& context) const override {
      if (context.request.workload.namespace_name != "prod") return Verdict::Allow();
      return Verdict::Wait(std::chrono::minutes(10));
    }
  };

  FakeHandle handle;
  CycleState state;
  const auto verdict = Approval().Permit({TestRequest(1).InNamespace("prod"), {}, handle, state});
  CHECK(verdict.kind == Permitter::Verdict::Kind::kWait);
}

TEST_CASE("guide-embedding.md: a reservation is confirmed or released", "[docs]") {
  const ChangeBatch changes = {TestCluster("a").Room(4)};
  const Request request = TestRequest(2);
  const bool written = GENERATE(true, false);
  const auto write_binding = [&](const Decision& /*decision*/) { return written; };

  auto scheduler = *Scheduler::Create();
  Status status = scheduler->cache().Apply(changes);

  const Ticket ticket = scheduler->Schedule(request);
  if (ticket.phase == Ticket::Phase::kReserved) {
    if (write_binding(ticket.decision)) {
      status = scheduler->Confirm(ticket.id);
    } else {
      scheduler->Release(ticket.id);
    }
  }

  CHECK(status.ok());
  CHECK(scheduler->FindReservation(request.workload).has_value() == written);
}

TEST_CASE("guide-embedding.md: a cache is kept current from JSON", "[docs]") {
  const std::string cluster_json =
      R"({"apiVersion": "cluster.karmada.io/v1alpha1", "kind": "Cluster", "metadata": {"name": "east"}})";
  const std::string node_json =
      R"({"apiVersion": "v1", "kind": "Node", "metadata": {"name": "n1"}})";
  const std::string node_list_json =
      R"({"apiVersion": "v1", "kind": "NodeList", "items": [{"metadata": {"name": "n1"}},)"
      R"( {"metadata": {"name": "n2"}}]})";
  Cache cache({});

  FleetUpdater updater(cache);
  Result<UpdateReport> report = updater.Apply({.text = cluster_json});
  if (report.ok()) report = updater.Replace("Node", {.cluster = "east", .text = node_list_json});
  if (report.ok()) report = updater.Delete({.cluster = "east", .text = node_json});

  CHECK(report.status().ToString() == "ok");
  CHECK(cache.GetSnapshot().FindCluster("east")->node_count() == 1);
}

TEST_CASE("providers.md: a plan that fails is made again", "[docs]") {
  const auto group = [](const char* name, double price) {
    return SimulatedGroup{.name = name,
                          .max_size = 4,
                          .hourly_price = price,
                          .fresh = NodeTemplate{.node = TestNode("", "")}};
  };
  const auto provider = *SimulatedProvider::Create(
      {.cluster = "aws", .groups = {group("spot", 1), group("main", 2)}});
  provider->FailNext(SimulatedProvider::Call::kIncreaseSize, "spot");
  const auto scheduler = *Scheduler::Create();
  REQUIRE(scheduler->cache().Apply(TestCluster("aws").Build()).ok());
  const Request request = TestRequest(2);

  auto scaler = *Scaler::Create(scheduler->cache(), {.cluster = "aws", .provider = provider});

  const Result<RefreshReport> refreshed = scaler->Refresh();  // Every few seconds.
  Ticket ticket = scheduler->Schedule(request);
  const ApplyReport applied = scaler->Apply(ticket.decision);
  if (!applied.status.ok()) ticket = scheduler->Schedule(request);  // It avoids the failed group.

  CHECK(refreshed.ok());
  CHECK(applied.orders.at(0).node_group == "spot");
  CHECK(ticket.decision.clusters.at(0).scale_up.at(0).node_group == "main");
}

TEST_CASE("extenders.md: an extender is made, or read", "[docs]") {
  const std::string url = "http://127.0.0.1:1";  // Nothing is decided, so it is never called.
  const std::vector<Input> inputs = {
      {.path = "config.yaml",
       .text = "{apiVersion: kubescheduler.config.k8s.io/v1, kind: KubeSchedulerConfiguration, "
               "extenders: [{filterVerb: filter, urlPrefix: '" +
               url + "'}]}"}};
  Profile profile = DefaultProfile();

  const auto extender = MakeHttpExtender({.url_prefix = url, .filter_verb = "filter"});
  if (extender.ok()) profile.extenders.push_back(*extender);

  // Or from files. Without `make_extender`, extenders are left out with a warning.
  const auto config = ReadConfiguration(inputs, {.make_extender = MakeHttpExtender});

  CHECK(profile.extenders.size() == 1);
  CHECK(config->profile.extenders.size() == 1);
  CHECK(ReadConfiguration(inputs)->warnings.size() == 1);
}

}  // namespace
}  // namespace placement::testing
