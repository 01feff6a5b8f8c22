#include "placement/scaler.hpp"

#include <chrono>
#include <string>
#include <vector>

#include "tests/core/cloud/bare_provider.hpp"
#include "tests/core/cloud/scaler_rig.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/errors.hpp"

namespace placement::contract {
namespace {

using Catch::Matchers::ContainsSubstring;
using std::chrono::minutes;
using testing::TestNode;
using testing::TestRequest;
using Call = SimulatedProvider::Call;
using Shortage = SimulatedFaults::Shortage;

SimulatedCloud TwoGroups() { return {.groups = {PricedGroup("cheap", 1), PricedGroup("dear", 2)}}; }

TEST_CASE("Refresh tells the cache of groups, prices and limits", "[scaling]") {
  SimulatedCloud cloud = TwoGroups();
  cloud.groups[1].target_size = 1;
  cloud.groups[1].nodes = {"old"};
  cloud.groups[1].fresh->node = TestNode("", "").Allocatable({{"example.com/gpu", "1"}});
  cloud.limits.maximums = {{"cpu", 100}, {"memory", ResourceLimiter::kUnlimited}};
  cloud.pod_rates = {0.5, 1, 0.25, 8};
  cloud.gpu_label = "accelerator";
  cloud.gpu_resource = "example.com/gpu";
  Rig rig(cloud);

  const NodeGroupInfo& dear = rig.groups.at("dear");
  CHECK(dear.hourly_price == 2);
  CHECK(dear.node_names == std::vector<std::string>{"old"});
  CHECK(dear.node_selector == Labels{{"pool", "dear"}});
  CHECK(rig.scaling.maximums == ResourceLimiter::Limits{{"cpu", 100}});
  CHECK(rig.scaling.gpu_label == "accelerator");
  CHECK(rig.scaling.gpu_resource == "example.com/gpu");
  const ScalingInfo::PodRates rates = rig.scaling.pod_rates.value();
  CHECK(std::vector{rates.base, rates.per_core, rates.per_gibibyte, rates.per_gpu} ==
        std::vector<double>{0.5, 1, 0.25, 8});

  SECTION("a failed listing changes nothing") {
    const std::uint64_t version = rig.scheduler->cache().GetSnapshot().version();
    rig.provider->FailNext(GENERATE(Call::kRefresh, Call::kNodeGroups, Call::kResourceLimiter));
    CHECK(rig.scaler->Refresh().status().code() == Status::Code::kFailed);
    CHECK(rig.scheduler->cache().GetSnapshot().version() == version);
  }
  SECTION("a group that cannot be read stays as it was") {
    rig.provider->FailNext(GENERATE(Call::kTargetSize, Call::kNodes, Call::kTemplate, Call::kPrice),
                           "cheap");
    CHECK_THAT(rig.Pass(0), ContainsSubstring(R"("cheap": reading its)"));
    CHECK(rig.groups.at("cheap").hourly_price == 1);
    CHECK(PlanOf(rig.Decide(8)) == "cheap:1");
  }
}

TEST_CASE("A group that is gone or has no good template leaves the cache", "[scaling]") {
  Rig rig({});
  const auto bare = std::make_shared<BareProvider>();
  bare->groups[0]->fresh = NodeTemplate{.node = TestNode("", "")};
  rig.Use(bare);
  CHECK(rig.Pass(0).empty());  // What a provider lacks is no cause for a warning.
  REQUIRE(rig.groups.contains("pool"));

  SECTION("gone") {
    bare->groups.clear();
    CHECK(rig.Pass(0).empty());
  }
  SECTION("no template") {
    bare->groups[0]->fresh.reset();
    CHECK_THAT(rig.Pass(0), ContainsSubstring(R"("pool": passed over: no template)"));
  }
  SECTION("a bad template") {
    bare->groups[0]->fresh->node.taints.emplace_back();
    CHECK_THAT(rig.Pass(0), ContainsSubstring(R"("pool": passed over: spec.template)"));
  }
  CHECK(rig.groups.empty());
  CHECK(PlanOf(rig.Decide(12)) == "failed");
}

TEST_CASE("A plan is ordered once, and its nodes arrive", "[scaling]") {
  SimulatedCloud cloud = TwoGroups();
  if (GENERATE(false, true)) cloud.groups[0].node_selector.clear();
  Rig rig(cloud);
  const Decision decision = rig.Schedule("web", 10);
  REQUIRE(PlanOf(decision) == "cheap:3");
  CHECK(rig.TargetOf("cheap") == 0);

  const ApplyReport report = rig.scaler->Apply(decision);
  REQUIRE(report.status.ok());
  CHECK(report.orders.at(0).nodes == 3);
  CHECK(rig.groups.at("cheap").target_size == 3);
  CHECK(rig.scaler->Apply(decision).orders.at(0).nodes == 0);

  // The two spare cpus are there to be had before the nodes start, and after.
  for (const int wait : {0, 1, 1}) {
    CAPTURE(wait, rig.NodeCount());
    CHECK(rig.Pass(wait).empty());
    CHECK(PlanOf(rig.Schedule("web", 10)).empty());
    CHECK(PlanOf(rig.Decide(2)).empty());
    CHECK(PlanOf(rig.Decide(3)) == "cheap:1");
  }
  CHECK(rig.NodeCount() == 3);
  CHECK(rig.Pass(60).empty());
  CHECK(rig.TargetOf("cheap") == 3);
  CHECK(rig.Reasons() == "ScaledUpGroup");
}

TEST_CASE("A plan that leans on an earlier one orders for both", "[scaling]") {
  Rig rig(TwoGroups());
  const Decision first = rig.Schedule("first", 6);
  const Decision second = rig.Schedule("second", 2);
  REQUIRE(PlanOf(second) == "cheap:0");
  CHECK(rig.scaler->Apply(second).orders.at(0).nodes == 2);
  CHECK(rig.scaler->Apply(first).orders.at(0).nodes == 0);
}

TEST_CASE("Apply takes only this cluster's plans, and refuses stale ones", "[scaling]") {
  Rig rig(TwoGroups());
  Decision decision = rig.Decide(4);
  ClusterDecision& cluster = decision.clusters.at(0);
  SECTION("another cluster") {
    cluster.name = "other";
    CHECK(rig.scaler->Apply(decision).orders.empty());
  }
  SECTION("an unknown group") {
    cluster.scale_up.at(0).node_group = "gone";
    CHECK_THAT(rig.scaler->Apply(decision).status.ToString(), ContainsSubstring("is not known"));
  }
  SECTION("past the maximum") {
    cluster.scale_up.at(0).target_size = 11;
    CHECK_THAT(rig.scaler->Apply(decision).status.ToString(), ContainsSubstring("maximum of 10"));
  }
  CHECK(rig.TargetOf("cheap") == 0);
  CHECK_FALSE(rig.scaler->BackoffUntil("cheap").has_value());
}

TEST_CASE("A zero-or-max group grows straight to its maximum", "[scaling]") {
  SimulatedCloud cloud = TwoGroups();
  cloud.groups[0].options = NodeGroupOptions{.zero_or_max = true};
  Rig rig(cloud);
  CHECK(rig.scaler->Apply(rig.Decide(1)).orders.at(0).nodes == 10);

  cloud.limits.maximums = {{"cpu", 100}};
  cloud.cluster = "cloud";
  Rig limited(TwoGroups());
  limited.Use(Must(SimulatedProvider::Create(cloud)));
  CHECK_THAT(limited.Pass(0), ContainsSubstring("can only grow straight to its maximum size"));
  CHECK(PlanOf(limited.Decide(1)) == "dear:1");
}

TEST_CASE("After a failed call the next decision goes elsewhere", "[scaling]") {
  Rig rig(TwoGroups());
  rig.provider->FailNext(Call::kIncreaseSize, "cheap");
  const Decision decision = rig.Schedule("web", 8);
  CHECK(rig.scaler->Apply(decision).status.code() == Status::Code::kFailed);
  CHECK_THAT(rig.scaler->Apply(decision).status.ToString(), ContainsSubstring("backing off"));

  const Decision again = rig.Schedule("web", 8);
  CHECK(PlanOf(again) == "dear:2");
  CHECK(rig.scaler->Apply(again).status.ok());
  CHECK(rig.Reasons() == "FailedToScaleUpGroup ScaledUpGroup");
  rig.Pass(5);
  CHECK(PlanOf(rig.Decide(4)) == "cheap:1");
}

TEST_CASE("Backoff doubles up to half an hour, and is forgotten after three", "[scaling]") {
  Rig rig(TwoGroups());
  const auto fail = [&] {
    rig.provider->FailNext(Call::kIncreaseSize);
    REQUIRE_THAT(testing::Described(rig.scaler->Apply(rig.Decide(4)).status),
                 Catch::Matchers::ContainsSubstring("as it was told to"));
    return (rig.scaler->BackoffUntil("cheap").value() - rig.clock->Now()) / minutes(1);
  };
  for (const int length : {5, 10, 20, 30, 30}) {
    CHECK(fail() == length);
    rig.Pass(length - 1);
    CHECK(rig.groups.at("cheap").backing_off);
    rig.Pass(1);
  }
  rig.Pass(150);
  CHECK(fail() == 5);
}

TEST_CASE("Only the nodes that did not arrive are withdrawn", "[scaling]") {
  struct Row {
    Shortage shortage;
    int noticed;  // Minutes after the order.
    std::string reason;
  };
  const auto row = GENERATE(values<Row>({
      {Shortage::kNoInstance, 15, "ScaleUpTimedOut"},
      {Shortage::kStuckInstance, 15, "ScaleUpTimedOut"},
      {Shortage::kFailedInstance, 1, "FailedToScaleUpGroup"},
  }));
  CAPTURE(row.shortage);
  Rig rig(TwoGroups());
  rig.provider->SetFaults("cheap", {.stock = 1, .shortage = row.shortage});
  REQUIRE(rig.scaler->Apply(rig.Schedule("web", 12)).status.ok());

  CHECK(rig.Pass(row.noticed - 1).empty());
  CHECK_THAT(rig.Pass(1), ContainsSubstring(R"("cheap": 2 of its)"));
  CHECK(rig.TargetOf("cheap") == 1);
  CHECK(PlanOf(rig.Schedule("web", 12)) == "dear:2");
  CHECK(rig.Pass(30).empty());
  CHECK(rig.NodeCount() == 1);
  CHECK(Must(FindGroup(*rig.provider, "cheap")->Nodes()).size() == 1);
  CHECK(rig.Reasons() == "ScaledUpGroup " + row.reason);
}

TEST_CASE("Each order has its own deadline, and a backoff does not double itself", "[scaling]") {
  Rig rig(TwoGroups());
  const Shortage shortage = GENERATE(Shortage::kNoInstance, Shortage::kStuckInstance);
  rig.provider->SetFaults("cheap", {.stock = 0, .shortage = shortage});
  REQUIRE(rig.scaler->Apply(rig.Decide(4)).status.ok());
  rig.Pass(3);
  REQUIRE(rig.scaler->Apply(rig.Decide(12)).orders.at(0).nodes == 2);
  rig.Pass(12);
  CHECK(rig.TargetOf("cheap") == 2);
  rig.Pass(3);
  CHECK(rig.TargetOf("cheap") == 0);
  CHECK(rig.scaler->BackoffUntil("cheap") == rig.clock->Now() + minutes(5));
}

TEST_CASE("What cannot be withdrawn is not counted as room", "[scaling]") {
  SimulatedCloud cloud = TwoGroups();
  const std::int32_t least = cloud.groups[0].min_size = GENERATE(0, 1);
  Rig rig(cloud);
  rig.provider->SetFaults("cheap", {.stock = 0});
  REQUIRE(rig.scaler->Apply(rig.Decide(8)).status.ok());
  rig.provider->FailNext(Call::kDecreaseTargetSize);
  CHECK_THAT(rig.Pass(15), ContainsSubstring("withdrawing its order"));
  CHECK(rig.TargetOf("cheap") == 2);
  CHECK(PlanOf(rig.Decide(4)) == "dear:1");
  rig.Pass(1);
  CHECK(rig.TargetOf("cheap") == least);
  CHECK(PlanOf(rig.Decide(4)) == "dear:1");
}

TEST_CASE("A group is created when none will do", "[scaling]") {
  SimulatedCloud cloud = TwoGroups();
  cloud.machine_types = {{"large", {TestNode("", "").Allocatable({{"cpu", "16"}})}, 4.0, 3}};
  Rig rig(cloud, /*create_groups=*/true);
  const auto schedule = [&](const std::string& name) {
    const Request request = TestRequest(1).Named(name).Requests({{"cpu", "10"}});
    return rig.scheduler->Schedule(request).decision;
  };
  const Decision first = schedule("first");
  const Decision second = schedule("second");
  REQUIRE(PlanOf(first) == "new-large:1");
  CHECK(first.clusters[0].scale_up[0].hourly_price == 4);

  SECTION("once, however many plans name it") {
    const GroupOrder order = rig.scaler->Apply(first).orders.at(0);
    CHECK(order.created);
    CHECK(order.node_group == "large-1");
    CHECK(rig.groups.at("large-1").created_from == "new-large");
    rig.Pass(0);
    CHECK(rig.groups.size() == 3);
    CHECK_FALSE(rig.scaler->Apply(second).orders.at(0).created);
    CHECK(rig.TargetOf("large-1") == 2);

    rig.Pass(2);
    CHECK(rig.NodeCount() == 2);
    const Decision third = schedule("third");
    CHECK(PlanOf(third) == "large-1:1");
    REQUIRE(rig.scaler->Apply(third).status.ok());
    rig.Pass(0);  // It is full now, so another is offered.
    const Decision fourth = schedule("fourth");
    CHECK(PlanOf(fourth) == "new-large-2:1");
    CHECK(rig.scaler->Apply(fourth).orders.at(0).node_group == "large-2");
  }
  SECTION("a failure backs the machine type off") {
    rig.provider->FailNext(Call::kCreate);
    CHECK_THAT(rig.scaler->Apply(first).status.ToString(), ContainsSubstring("creating it"));
    rig.Pass(4);
    CHECK(PlanOf(schedule("first")) == "failed");
    rig.Pass(1);
    CHECK(PlanOf(schedule("first")) == "new-large:1");
  }
}

TEST_CASE("A gang's nodes are ordered all at once or not at all", "[scaling]") {
  Rig rig(TwoGroups());
  const std::vector<Request> members = {TestRequest(6).Named("a"), TestRequest(6).Named("b")};
  std::vector<Decision> gang;
  gang.reserve(members.size());
  for (const Ticket& ticket : rig.scheduler->ScheduleGang(members)) gang.push_back(ticket.decision);

  SECTION("in stock") {
    const ApplyReport report = rig.scaler->Apply(gang, {.atomic = true});
    REQUIRE(report.orders.size() == 1);
    CHECK(report.orders[0].atomic);
    CHECK(rig.TargetOf("cheap") == 3);
  }
  SECTION("one machine short") {
    rig.provider->SetFaults("cheap", {.stock = 2});
    CHECK_THAT(testing::Described(rig.scaler->Apply(gang, {.atomic = true}).status),
               Catch::Matchers::ContainsSubstring("only 2 of 3 machines"));
    CHECK(rig.TargetOf("cheap") == 0);
    CHECK(PlanOf(rig.scheduler->ScheduleGang(members).at(0).decision) == "dear:2");
  }
  SECTION("without an atomic increase") {
    rig.provider->SetFaults("cheap", {.no_atomic_increase = true});
    CHECK(rig.scaler->Apply(gang, {.atomic = true, .require_atomic = true}).status.code() ==
          Status::Code::kNotImplemented);
    const GroupOrder order = rig.scaler->Apply(gang, {.atomic = true}).orders.at(0);
    CHECK(order.nodes == 3);
    CHECK_FALSE(order.atomic);
  }
  SECTION("over two groups, or with a member that has no place") {
    const int replicas = GENERATE(40, 1000);
    gang.push_back(rig.Decide(replicas));
    CHECK_THAT(testing::Described(rig.scaler->Apply(gang, {.atomic = true}).status),
               Catch::Matchers::ContainsSubstring(replicas == 40 ? "groups" : "was not placed"));
    CHECK(rig.TargetOf("cheap") == 0);
  }
}

TEST_CASE("A scaler needs a cluster, a provider and a backoff", "[scaling]") {
  Cache cache({});
  const auto error = [&](ScalerOptions options) {
    return Scaler::Create(cache, std::move(options)).status().ToString();
  };
  const auto bare = std::make_shared<BareProvider>();
  CHECK(error({.provider = bare}) == "cluster: is missing or empty");
  CHECK(error({.cluster = "a"}) == "provider: is null");
  CHECK_THAT(error({.cluster = "a", .provider = bare, .first_backoff = minutes(31)}),
             ContainsSubstring("longest_backoff"));
}

}  // namespace
}  // namespace placement::contract
