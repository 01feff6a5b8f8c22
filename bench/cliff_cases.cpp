// Inputs on which a cost could grow much faster than they do. `bench/report scaling` compares the
// sizes of each case.

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <cstdint>
#include <fstream>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "bench/objects.hpp"
#include "bench/suite.hpp"
#include "placement/scheduler.hpp"
#include "src/core/generator/charts.hpp"

namespace placement::bench {
namespace {

constexpr const char* kCluster = "member0";

Request ChartRequest(int index, std::int32_t replicas = 1) {
  Request request{.workload = {"apps/v1", "Deployment", "default", fmt::format("new{}", index)},
                  .replicas = replicas,
                  .pod = PodOf(10, 16)};
  generator::DressAsChart(request.workload.name, 8, request.pod->labels, request.pod->spec);
  return request;
}

Pod PodLike(const Request& request, int node) {
  Pod pod{.cluster = kCluster,
          .name = request.workload.name + "-0",
          .labels = request.pod->labels,
          .spec = request.pod->spec};
  pod.spec.node_name = fmt::format("{}-node{:05}", kCluster, node);
  return pod;
}

void ExpectPlaced(const Decision& decision) {
  Expect(decision.scheduled(), decision.failure.value_or(Failure()).message);
}

// The time is for each replica.
Suite::Timed TimeRun(std::shared_ptr<World> world, const std::vector<Request>& requests,
                     bool preempt = false) {
  std::int64_t replicas = 0;
  for (const Request& each : requests) replicas += each.replicas;
  return [=, world = std::move(world)](benchmark::State& state) {
    while (state.KeepRunningBatch(replicas)) {
      const RunResult run =
          world->engine.Run(world->cache.GetSnapshot(), requests, {.decide = {.preempt = preempt}});
      std::ranges::for_each(run.decisions, ExpectPlaced);
    }
  };
}

Suite::Timed TimeDecision(std::shared_ptr<World> world, const Request& request) {
  return [request, world = std::move(world)](benchmark::State& state) {
    while (state.KeepRunning())
      ExpectPlaced(world->engine.Decide(world->cache.GetSnapshot(), request));
  };
}

// Single pods, in applications of 25.
Suite::Timed PreparePods(const GeneratorOptions& fleet) {
  Random random(1);
  std::vector<Request> pods;
  for (int index = 0; index < std::min(fleet.nodes_per_cluster, 1000); ++index) {
    const int millicores = random.Between(100, 2000);
    Request& pod = pods.emplace_back(
        Request{.workload = {"v1", "Pod", generator::TeamOf(index / 25), fmt::format("p{}", index)},
                .replicas = 1,
                .pod = PodOf(millicores, random.Between(128, 4096))});
    if (fleet.realistic) {
      generator::DressAsChart(fmt::format("new{}", index / 25), index / 25, pod.pod->labels,
                              pod.pod->spec);
    }
  }
  return TimeRun(std::make_shared<World>(fleet, EngineOptions()), pods);
}

Suite::Timed PrepareEvictions(int nodes) {
  const GeneratorOptions fleet{
      .clusters = 20, .nodes_per_cluster = nodes / 20, .pods_per_node = 40, .realistic = true};
  const auto world = std::make_shared<World>(GeneratorOptions{.clusters = 0}, EngineOptions());
  for (int index = 0; index < fleet.clusters; ++index)
    ExpectOk(world->cache.Apply(FullCluster(fleet, index)));
  Request urgent{.workload = {.name = "urgent"}, .replicas = nodes / 25, .pod = PodOf(14'000, 16)};
  urgent.pod->spec.priority = 1000;
  return TimeRun(world, {urgent}, /*preempt=*/true);
}

std::shared_ptr<Scheduler> OneCluster(int nodes) {
  return LoadScheduler({.clusters = 1, .nodes_per_cluster = nodes}, 1);
}

// A pod of no reserved workload comes, changes and goes. The time is for each of the three.
Suite::Timed TimePodUpdates(std::shared_ptr<Scheduler> scheduler) {
  Pod pod = PodLike(ChartRequest(-1), 0);
  ChangeBatch updates = {pod};
  pod.ready = false;
  updates.emplace_back(pod);
  updates.emplace_back(Deletion{ObjectKind::kPod, kCluster, pod.namespace_name, pod.name});
  return [updates, scheduler = std::move(scheduler)](benchmark::State& state) {
    while (state.KeepRunningBatch(std::ssize(updates))) {
      for (const Change& each : updates) ExpectOk(scheduler->cache().Apply(each));
    }
  };
}

Suite::Timed PrepareUpdateBesideReservations(int count) {
  const std::shared_ptr<Scheduler> scheduler = OneCluster(1000);
  std::vector<Request> requests;
  requests.reserve(static_cast<std::size_t>(count));
  for (int index = 0; index < count; ++index) requests.push_back(ChartRequest(index));
  for (const Ticket& ticket : scheduler->ScheduleAll(requests)) ExpectPlaced(ticket.decision);
  return TimePodUpdates(scheduler);
}

// Each pod is of a chart of its own, and they all share three labels.
std::shared_ptr<Scheduler> WithSharedLabels(int pods) {
  const int nodes = pods / 100;
  std::shared_ptr<Scheduler> scheduler = OneCluster(nodes);
  ChangeBatch batch;
  for (int index = 0; index < pods; ++index)
    batch.emplace_back(PodLike(ChartRequest(index), index % nodes));
  ExpectOk(scheduler->cache().Apply(batch));
  return scheduler;
}

// The time is for each of reserving and releasing.
Suite::Timed PrepareReservationAmongSharedLabels(int pods) {
  return [scheduler = WithSharedLabels(pods), request = ChartRequest(-1)](benchmark::State& state) {
    while (state.KeepRunningBatch(2)) {
      ExpectPlaced(scheduler->Schedule(request).decision);
      scheduler->Release(request.workload);
    }
  };
}

// In batches of the size that loading a file makes.
Suite::Timed TimeLoading(const ChangeBatch& objects) {
  constexpr std::size_t kBatchSize = 1024;
  std::vector<ChangeBatch> batches((objects.size() + kBatchSize - 1) / kBatchSize);
  for (std::size_t i = 0; i < objects.size(); ++i) batches[i / kBatchSize].push_back(objects[i]);
  return [batches = std::move(batches)](benchmark::State& state) {
    while (state.KeepRunning()) {
      Cache cache(CacheOptions{});
      for (const ChangeBatch& batch : batches) ExpectOk(cache.Apply(batch));
    }
  };
}

Suite::Timed PrepareUniqueLabels(int labels) {
  ChangeBatch objects = GenerateCluster({.clusters = 1, .nodes_per_cluster = 1024}, 0);
  for (Change& change : std::span(objects).subspan(1)) {
    Node& node = std::get<Node>(change);
    for (int i = 0; i < labels; ++i)
      node.labels.emplace(fmt::format("example.com/id{}", i), fmt::format("{}-{}", node.name, i));
  }
  return TimeLoading(objects);
}

Suite::Timed PrepareClusters(int count) {
  ChangeBatch objects;
  for (int index = 0; index < count; ++index)
    objects.push_back(GenerateCluster({.clusters = count}, index).front());
  return TimeLoading(objects);
}

// A cluster without nodes, and a group in each of three zones.
std::shared_ptr<World> EmptyCloud() {
  auto world = std::make_shared<World>(GeneratorOptions{.clusters = 0}, EngineOptions());
  ExpectOk(world->cache.Apply(Cluster{.name = kCluster}));
  for (const char* zone : {"a", "b", "c"}) {
    NodeGroupInfo group = GroupOf(kCluster, zone, 4, 100'000);
    group.fresh.node.labels.emplace(kZoneLabel, zone);
    ExpectOk(world->cache.Apply(group));
  }
  return world;
}

Suite::Timed PrepareNewNodesApart(int nodes) {
  Request request = ChartRequest(0, nodes);
  AllowOnePerNode(*request.pod);
  return TimeRun(EmptyCloud(), {request});
}

Suite::Timed PrepareGrowingRequests(int count) {
  std::vector<Request> requests;
  for (int index = 0; index < count; ++index)
    requests.emplace_back(ChartRequest(index)).pod->spec = PodOf(3000, 16).spec;
  return TimeRun(EmptyCloud(), requests);
}

// A Deployment with a selector gets kube-scheduler's default spread over zones and hosts.
Suite::Timed PrepareSoftSpread(int nodes) {
  Request request = ChartRequest(0, 2 * nodes);
  request.selector = LabelSelector{.match_labels = request.pod->labels};
  const GeneratorOptions fleet{.clusters = 1, .nodes_per_cluster = nodes, .pods_per_node = 2};
  return TimeRun(std::make_shared<World>(fleet, EngineOptions()), {request});
}

// Four times as many nodes as the gang has pods, in racks of 32. Only the last of five zones is
// large enough, and the best node is in another.
std::shared_ptr<World> Datacenter(int pods) {
  Profile profile = DefaultProfile();
  profile.nodes = Nodes::kChosen;
  auto world =
      std::make_shared<World>(GeneratorOptions{.clusters = 0}, EngineOptions{.profile = profile});
  ChangeBatch objects = GenerateCluster({.clusters = 1, .nodes_per_cluster = 4 * pods}, 0);
  int index = 0;
  for (Change& change : std::span(objects).subspan(1)) {
    Node& node = std::get<Node>(change);
    node.taints.clear();
    node.allocatable.emplace("nvidia.com/gpu", Quantity::FromUnits(8));
    node.labels[std::string(kZoneLabel)] = std::to_string(std::min(index / (pods * 3 / 4), 4));
    node.labels["rack"] = std::to_string(index++ / 32);
  }
  ExpectOk(world->cache.Apply(objects));
  return world;
}

Request Training(int pods) {
  Request request = ChartRequest(0, pods);
  request.workload = {.kind = "Job", .namespace_name = "default", .name = "training"};
  request.pod->spec.containers.front().requests.emplace("nvidia.com/gpu", Quantity::FromUnits(8));
  return request;
}

Suite::Timed PrepareGangInZone(int pods) {
  Request request = Training(pods);
  request.pod->spec.pod_affinity.required = {{std::string(kZoneLabel), {{request.pod->labels}}}};
  return TimeDecision(Datacenter(pods), request);
}

// Each leader and its 31 workers have a rack to themselves.
Suite::Timed PrepareGangInRacks(int pods) {
  Request request = Training(pods / 32);
  request.components = {{"leader", 1, *request.pod}, {"worker", 31, *request.pod}};
  request.pod.reset();
  request.groups = true;
  request.exclusive = {"rack", "group"};
  return TimeDecision(Datacenter(pods), request);
}

std::int64_t ResidentBytes() {
  std::int64_t pages = 0;
  std::ifstream("/proc/self/statm") >> pages >> pages;
  return pages * sysconf(_SC_PAGESIZE);
}

// Each pod asks for a resource of a new name, and is then deleted.
Suite::Timed PrepareResourceNames(int count) {
  return [count, scheduler = OneCluster(10)](benchmark::State& state) {
    const std::int64_t before = ResidentBytes();
    std::int64_t names = 0;
    while (state.KeepRunningBatch(count)) {
      for (const std::int64_t end = names + count; names < end; ++names) {
        Pod pod = PodLike(ChartRequest(0), 0);
        pod.spec.containers.front().requests.emplace(
            fmt::format("example.com/r{}-{}", state.max_iterations, names), Quantity::FromUnits(1));
        ExpectOk(scheduler->cache().Apply(pod));
        ExpectOk(scheduler->cache().Apply(
            Deletion{ObjectKind::kPod, kCluster, pod.namespace_name, pod.name}));
      }
    }
    state.counters["bytesKept"] = {static_cast<double>(ResidentBytes() - before),
                                   benchmark::Counter::kAvgIterations};
  };
}

}  // namespace

void AddCliffCases(Suite& suite) {
  // The first size is the one that the smoke test runs.
  const auto add = [&](const char* name, std::initializer_list<int> sizes, auto prepare) {
    for (const int& size : sizes) {
      suite.Add(
          fmt::format("Cliff{}/{}/{}", name,
                      &size == sizes.begin() ? "small" : std::to_string(size), ThreadsName(0)),
          [=] { return prepare(size); });
    }
  };
  add("PlainPod", {100, 5000}, [](int nodes) {
    return PreparePods({.clusters = 1, .nodes_per_cluster = nodes, .pods_per_node = 10});
  });
  add("ChartPod", {100, 5000}, [](int nodes) {
    return PreparePods(
        {.clusters = 1, .nodes_per_cluster = nodes, .pods_per_node = 30, .realistic = true});
  });
  add("Evictions", {200, 5000}, PrepareEvictions);
  add("UpdateBesideReservations", {30, 1000, 30'000}, PrepareUpdateBesideReservations);
  add("UpdateAmongSharedLabels", {500, 15'000, 150'000},
      [](int pods) { return TimePodUpdates(WithSharedLabels(pods)); });
  add("ReservationAmongSharedLabels", {500, 15'000, 150'000}, PrepareReservationAmongSharedLabels);
  add("UniqueLabels", {1, 30, 300}, PrepareUniqueLabels);
  add("NewNodesApart", {100, 1000, 10'000}, PrepareNewNodesApart);
  add("SoftSpread", {300, 2000, 20'000}, PrepareSoftSpread);
  add("Clusters", {100, 10'000, 100'000}, PrepareClusters);
  add("GrowingRequests", {30, 1000, 10'000}, PrepareGrowingRequests);
  add("GangInZone", {64, 2048}, PrepareGangInZone);
  add("GangInRacks", {64, 2048}, PrepareGangInRacks);
  add("ResourceNames", {10, 10'000}, PrepareResourceNames);
}

}  // namespace placement::bench
