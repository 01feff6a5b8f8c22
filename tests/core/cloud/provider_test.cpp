#include <atomic>
#include <chrono>
#include <string>
#include <thread>
#include <vector>

#include "placement/simulated_provider.hpp"
#include "placement/testing/builders.hpp"
#include "placement/testing/fake_host.hpp"
#include "placement/testing/provider_contract.hpp"
#include "tests/core/cloud/bare_provider.hpp"
#include "tests/core/cloud/provider_helpers.hpp"
#include "tests/support/catch.hpp"

namespace placement {
namespace {

using Catch::Matchers::ContainsSubstring;
using contract::FindGroup;
using contract::Must;
using std::chrono::minutes;
using testing::FakeClock;
using testing::Resources;
using testing::TestNode;
using Strings = std::vector<std::string>;

constexpr const char* kMinKey = "cluster.x-k8s.io/cluster-api-autoscaler-node-group-min-size";
constexpr const char* kMaxKey = "cluster.x-k8s.io/cluster-api-autoscaler-node-group-max-size";

std::string Capacity(const std::string& name) {
  return "capacity.cluster-autoscaler.kubernetes.io/" + name;
}

ClusterApiObject MachineDeployment() {
  return {
      .name = "pool",
      .replicas = 2,
      .annotations = {
          {kMinKey, "1"}, {kMaxKey, "5"}, {Capacity("cpu"), "4"}, {Capacity("memory"), "16Gi"}}};
}

SimulatedGroup PlainGroup() {
  return {.name = "pool",
          .min_size = 1,
          .max_size = 5,
          .target_size = 2,
          .hourly_price = 0.5,
          .node_selector = {{"pool", "plain"}},
          .fresh = NodeTemplate{.node = TestNode("", ""), .pods = {{}}},
          .nodes = {"first", "second"}};
}

SimulatedCloud CloudOf(SimulatedGroup group, std::shared_ptr<const Clock> clock) {
  return {.cluster = "cloud",
          .groups = {std::move(group)},
          .machine_types = {{"gpu", {TestNode("", "").Label("accelerator", "t4")}, 3.0}},
          .limits = {.minimums = {{"cpu", 4}}, .maximums = {{"cpu", 100}, {"t4", 0}}},
          .pod_rates = ScalingInfo::PodRates{0.5, 1, 0.25, 8},
          .gpu_label = "accelerator",
          .provisioning_delay = minutes(2),
          .clock = std::move(clock)};
}

testing::ProviderUnderTest SubjectOf(SimulatedGroup group) {
  const auto clock = std::make_shared<FakeClock>();
  return {Must(SimulatedProvider::Create(CloudOf(std::move(group), clock))), "pool",
          [clock] { clock->Advance(minutes(2)); }};
}

void CheckKeepsContract(const std::function<testing::ProviderUnderTest()>& make) {
  CHECK(testing::CheckProviderContract(make) == Strings());
}

TEST_CASE("The contract names the rules that a provider breaks", "[scaling]") {
  const Strings broken = testing::CheckProviderContract([] {
    testing::ProviderUnderTest stalled = SubjectOf(PlainGroup());
    stalled.settle = [] {};
    return stalled;
  });
  REQUIRE_FALSE(broken.empty());
  CHECK_THAT(broken.front(), ContainsSubstring("and nodes follow: expected"));
}

TEST_CASE("A simulated provider of node groups keeps the contract", "[scaling]") {
  CheckKeepsContract([] { return SubjectOf(PlainGroup()); });
}

TEST_CASE("A simulated provider of Cluster API objects keeps the contract", "[scaling]") {
  CheckKeepsContract([] {
    SimulatedGroup group = Must(GroupFromClusterApi(MachineDeployment())).value();
    group.nodes = {"first", "second"};
    return SubjectOf(std::move(group));
  });
}

TEST_CASE("A provider without optional operations keeps the contract", "[scaling]") {
  CheckKeepsContract([] {
    return testing::ProviderUnderTest{std::make_shared<contract::BareProvider>(), "pool", [] {}};
  });
}

TEST_CASE("A group of two machines with a target of three is resized", "[scaling]") {
  struct Row {
    std::string name;
    std::function<Status(NodeGroup&)> call;
    std::int32_t target;  // 3 if the call is refused.
  };
  const auto row = GENERATE(values<Row>({
      {"up to the maximum", [](NodeGroup& group) { return group.IncreaseSize(2); }, 5},
      {"past the maximum", [](NodeGroup& group) { return group.IncreaseSize(3); }, 3},
      {"up by nothing", [](NodeGroup& group) { return group.IncreaseSize(0); }, 3},
      {"down to its machines", [](NodeGroup& group) { return group.DecreaseTargetSize(-1); }, 2},
      {"below its machines", [](NodeGroup& group) { return group.DecreaseTargetSize(-2); }, 3},
      {"down by a positive", [](NodeGroup& group) { return group.DecreaseTargetSize(1); }, 3},
      {"less a member", [](NodeGroup& group) { return group.DeleteNodes(Strings{"first"}); }, 2},
      {"less a member and a stranger",
       [](NodeGroup& group) {
         return group.DeleteNodes(Strings{"first", "stranger"});
       },
       3},
  }));
  CAPTURE(row.name);
  SimulatedGroup spec = PlainGroup();
  spec.target_size = 3;
  const auto group = FindGroup(*SubjectOf(spec).provider, "pool");
  CHECK(row.call(*group).ok() == (row.target != 3));
  CHECK(Must(group->TargetSize()) == row.target);
}

TEST_CASE("The simulated cloud runs on its clock and fails when told to", "[scaling]") {
  const auto clock = std::make_shared<FakeClock>();
  const auto provider = Must(SimulatedProvider::Create(CloudOf(PlainGroup(), clock)));
  const auto group = FindGroup(*provider, "pool");

  SECTION("an order becomes an instance, then a node with its pods") {
    REQUIRE(group->IncreaseSize(1).ok());
    CHECK(Must(group->Nodes()).size() == 2);
    clock->Advance(minutes(1));
    CHECK(Must(group->Nodes()).at(2).state == Instance::State::kCreating);
    CHECK(provider->TakeChanges().empty());
    clock->Advance(minutes(1));
    const ChangeBatch started = provider->TakeChanges();
    REQUIRE(started.size() == 2);
    const auto& node = std::get<Node>(started[0]);
    CHECK(node.cluster == "cloud");
    CHECK(node.labels == Labels{{"kubernetes.io/hostname", node.name}, {"pool", "plain"}});
    CHECK(std::get<Pod>(started[1]).spec.node_name == node.name);
    CHECK(provider->TakeChanges().empty());

    REQUIRE(group->DeleteNodes(Strings{node.name}).ok());
    const ChangeBatch deleted = provider->TakeChanges();
    REQUIRE(deleted.size() == 2);
    CHECK(std::get<Deletion>(deleted[0]).name == std::get<Pod>(started[1]).name);
    CHECK(std::get<Deletion>(deleted[1]).name == node.name);
  }
  SECTION("a failure is not a missing operation, and passes") {
    provider->FailNext(SimulatedProvider::Call::kIncreaseSize, "other");
    provider->FailNext(SimulatedProvider::Call::kIncreaseSize, "pool", 2);
    CHECK(group->IncreaseSize(1).code() == Status::Code::kFailed);
    CHECK(group->AtomicIncreaseSize(1).code() == Status::Code::kFailed);
    provider->SetFaults("pool", {.no_atomic_increase = true});
    CHECK(group->AtomicIncreaseSize(1).code() == Status::Code::kNotImplemented);
    CHECK(group->IncreaseSize(1).ok());
  }
  SECTION("prices follow the interval and the requests") {
    const auto prices = Must(provider->Pricing());
    const Clock::Time end(minutes(30));
    CHECK(Must(prices->NodePrice({.name = "first"}, {}, end)) == 0.25);
    const ResourceList requests =
        Resources({{"cpu", "500m"}, {"memory", "4Gi"}, {"nvidia.com/gpu", "1"}});
    CHECK(Must(prices->PodPrice({.containers = {{.requests = requests}}}, {}, end)) == 5);
    CHECK(prices->NodePrice({.name = "stranger"}, {}, end).status().code() ==
          Status::Code::kNotImplemented);
  }
  SECTION("GPUs are known by their label or by their resource") {
    CHECK(provider->GetAvailableGpuTypes() == Strings{"t4"});
    CHECK(Must(provider->GetResourceLimiter()).Max("t4") == 0);
    const auto with = [&](const std::string& amount) {
      return provider->GetNodeGpuConfig(TestNode("", "").Allocatable({{"amd.com/gpu", amount}}));
    };
    CHECK(with("1").value().resource == "amd.com/gpu");
    CHECK_FALSE(with("0").has_value());
  }
  SECTION("racing increases stop at the maximum") {
    std::atomic<int> granted = 0;
    std::vector<std::thread> threads(8);
    for (std::thread& thread : threads) {
      thread = std::thread([&] { granted += group->IncreaseSize(1).ok() ? 1 : 0; });
    }
    for (std::thread& thread : threads) thread.join();
    CHECK(granted == 3);
  }
}

TEST_CASE("A malformed simulated cloud is refused by name", "[scaling]") {
  struct Row {
    std::function<void(SimulatedCloud&)> spoil;
    std::string error;
  };
  const auto row = GENERATE(values<Row>({
      {[](SimulatedCloud& cloud) { cloud.groups[0].max_size = 0; }, R"("pool": spec.maxSize)"},
      {[](SimulatedCloud& cloud) { cloud.groups.push_back(PlainGroup()); }, "is used twice"},
      {[](SimulatedCloud& cloud) { cloud.groups[0].nodes[1] = "first"; }, "is already a node"},
      {[](SimulatedCloud& cloud) { cloud.groups[0].fresh->node.labels["pool"] = "other"; },
       R"("pool": spec.nodeSelector)"},
      {[](SimulatedCloud& cloud) { cloud.machine_types[0].hourly_price = -1; },
       R"("gpu": spec.hourlyPrice)"},
      {[](SimulatedCloud& cloud) { cloud.limits.maximums["cpu"] = -1; }, "maximums.cpu"},
  }));
  SimulatedCloud cloud = CloudOf(PlainGroup(), nullptr);
  row.spoil(cloud);
  CHECK_THAT(SimulatedProvider::Create(cloud).status().ToString(), ContainsSubstring(row.error));
}

TEST_CASE("Cluster API annotations describe a group", "[scaling]") {
  ClusterApiObject object = MachineDeployment();

  SECTION("they override the infrastructure, and what is reserved is not allocatable") {
    object.capacity = Resources({{"cpu", "2"}, {"hugepages-2Mi", "1Gi"}});
    object.reserved = Resources({{"cpu", "500m"}});
    object.annotations.insert({{Capacity("ephemeral-disk"), "100Gi"},
                               {Capacity("gpu-count"), "2"},
                               {Capacity("gpu-type"), "nvidia.com/gpu"},
                               {Capacity("csi-driver"), "ebs=25"},
                               {Capacity("labels"), "kubernetes.io/arch=arm64, spot="},
                               {Capacity("taints"), "gpu=yes:NoSchedule,spot:NoExecute"}});
    const Node node = Must(GroupFromClusterApi(object)).value().fresh.value().node;
    ResourceList expected = Resources({{"cpu", "4"},
                                       {"memory", "16Gi"},
                                       {"pods", "110"},
                                       {"ephemeral-storage", "100Gi"},
                                       {"hugepages-2Mi", "1Gi"},
                                       {"attachable-volumes-csi-ebs", "25"},
                                       {"nvidia.com/gpu", "2"}});
    CHECK(node.capacity == expected);
    expected["cpu"] = Quantity::FromMillis(3500);
    CHECK(node.allocatable == expected);
    CHECK(node.labels ==
          Labels{{"kubernetes.io/arch", "arm64"}, {"kubernetes.io/os", "linux"}, {"spot", ""}});
    REQUIRE(node.taints.size() == 2);
    CHECK(node.taints[0].value == "yes");
    CHECK(node.taints[1].key == "spot");
    CHECK(node.taints[1].effect == TaintEffect::kNoExecute);
  }
  SECTION("a driver's GPUs need no resource, and the architecture has a default") {
    object.annotations.insert({{Capacity("gpu-count"), "2"},
                               {Capacity("dra-driver"), "gpu.nvidia.com"},
                               {Capacity("maxPods"), "30"}});
    SimulatedGroup group = Must(GroupFromClusterApi(object)).value();
    CHECK(group.dra_driver == "gpu.nvidia.com");
    CHECK(group.fresh.value().node.labels["kubernetes.io/arch"] == "amd64");
    CHECK(group.fresh.value().node.allocatable["pods"].units() == 30);
  }
  SECTION("without bounds it is no group") {
    object.annotations.erase(kMinKey);
    object.annotations.erase(kMaxKey);
    CHECK_FALSE(Must(GroupFromClusterApi(object)).has_value());
  }
  SECTION("without memory it has no template, and at zero it is no group") {
    object.annotations.erase(Capacity("memory"));
    CHECK_FALSE(Must(GroupFromClusterApi(object)).value().fresh.has_value());
    object.replicas = 0;
    CHECK_FALSE(Must(GroupFromClusterApi(object)).has_value());
  }
  SECTION("no more than the capacity can be reserved") {
    object.reserved = Resources({{"cpu", "5"}});
    CHECK_THAT(GroupFromClusterApi(object).status().ToString(), ContainsSubstring("reserved.cpu"));
  }
}

TEST_CASE("A malformed Cluster API annotation is an error that names it", "[scaling]") {
  struct Row {
    std::string key, value;
    std::string blamed = key;
  };
  const auto row = GENERATE(values<Row>({
      {kMinKey, "one"},
      {kMinKey, "-1"},
      {kMinKey, ""},
      {kMinKey, "6", kMaxKey},
      {kMaxKey, "1.5"},
      {kMaxKey, "99999999999"},
      {Capacity("memory"), "2GB"},
      {Capacity("maxPods"), "many"},
      {Capacity("gpu-count"), "1", Capacity("gpu-type")},
      {Capacity("gpu-type"), "nvidia.com/gpu", Capacity("gpu-count")},
      {Capacity("labels"), "a=b,c"},
      {Capacity("labels"), "a=b,"},
      {Capacity("labels"), "a=b=c"},
      {Capacity("taints"), "a=b"},
      {Capacity("taints"), "a=b:Never"},
      {Capacity("taints"), "=b:NoSchedule"},
      {Capacity("csi-driver"), "ebs"},
  }));
  CAPTURE(row.value);
  ClusterApiObject object = MachineDeployment();
  object.annotations[row.key] = row.value;
  CHECK_THAT(GroupFromClusterApi(object).status().ToString(),
             Catch::Matchers::StartsWith("pool: metadata.annotations[" + row.blamed + "]: "));
}

}  // namespace
}  // namespace placement
