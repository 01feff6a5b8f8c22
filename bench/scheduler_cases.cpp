// Reserving, one request at a time and in a burst, and preemption.

#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <variant>
#include <vector>

#include "bench/objects.hpp"
#include "bench/suite.hpp"
#include "placement/scheduler.hpp"

namespace placement::bench {
namespace {

void ExpectReserved(const Ticket& ticket) {
  if (ticket.phase == Ticket::Phase::kReserved) return;
  const Decision& decision = ticket.decision;
  Expect(false, decision.request.name +
                    " was not reserved: " + decision.failure.value_or(Failure()).message);
}

// Gives each request the placement that it gets on the whole fleet, but with `lost` in place of its
// first cluster. Static weights are made to name `lost` too.
std::vector<Request> BindingsOn(const std::string& lost, const Scheduler& scheduler,
                                std::vector<Request> requests) {
  for (Request& request : requests) {
    const Decision decision = scheduler.Decide(request);
    Expect(decision.scheduled(), request.workload.name + " has no place to begin with");
    for (const ClusterDecision& each : decision.clusters)
      request.previous.push_back({each.name, each.replicas});
    request.previous.front().name = lost;
    if (request.placement.division != Division::kStaticWeight) continue;
    request.placement.cluster_affinity->cluster_names.push_back(lost);
    request.placement.static_weights.push_back({{.cluster_names = {lost}}, 1});
  }
  return requests;
}

// The lost cluster is one beyond the fleet, so all of the fleet's clusters are left to choose from.
Suite::Timed PrepareFailover(const GeneratorOptions& fleet, int count, int threads) {
  const std::shared_ptr<Scheduler> scheduler = LoadScheduler(fleet, threads);
  const std::vector<Request> bindings =
      BindingsOn(ClusterName(fleet.clusters), *scheduler, GenerateRequests(fleet, count));
  ExpectOk(scheduler->cache().Apply(ChangeBatch(bindings.begin(), bindings.end())));
  return [scheduler, bindings](benchmark::State& state) {
    while (state.KeepRunning()) {
      const std::vector<Ticket> tickets = scheduler->ScheduleAll(bindings);
      state.PauseTiming();
      std::int64_t replicas = 0;
      for (const Ticket& ticket : tickets) {
        ExpectReserved(ticket);
        const std::optional<Reservation> reservation =
            scheduler->FindReservation(ticket.decision.request);
        Expect(reservation && !reservation->held.empty(),
               ticket.decision.request.name + " holds nothing");
        for (const ClusterReplicas& cluster : reservation->held) replicas += cluster.replicas;
      }
      for (const Request& binding : bindings) scheduler->Release(binding.workload);
      state.counters["replicas"] = static_cast<double>(replicas);
      state.ResumeTiming();
    }
    state.SetItemsProcessed(state.iterations() * std::ssize(bindings));
  };
}

Suite::Timed PrepareScheduleAndRelease(const GeneratorOptions& fleet, int threads) {
  return [scheduler = LoadScheduler(fleet, threads),
          requests = GenerateRequests(fleet, 100)](benchmark::State& state) {
    std::size_t next = 0;
    while (state.KeepRunning()) {
      ExpectReserved(scheduler->Schedule(requests[next]));
      scheduler->Release(requests[next].workload);
      next = (next + 1) % requests.size();
    }
  };
}

Suite::Timed PreparePreemption(const GeneratorOptions& fleet, int cpus, int threads) {
  const auto world =
      std::make_shared<World>(GeneratorOptions{.clusters = 0}, EngineOptions{.threads = threads});
  ExpectOk(world->cache.Apply(FullCluster(fleet, 0)));
  Request request = GenerateRequests(fleet, 1).front();
  request.replicas = 1;
  request.placement = {};
  request.pod->spec = {
      .containers = {{.image = "app:1", .requests = {{"cpu", Quantity::FromUnits(cpus)}}}},
      .priority = 100};
  return [world, request](benchmark::State& state) {
    const Snapshot snapshot = world->cache.GetSnapshot();
    while (state.KeepRunning()) {
      const Decision decision = world->engine.Decide(snapshot, request, {.preempt = true});
      Expect(decision.scheduled() && !decision.clusters.front().preempt.empty(),
             "no victims were proposed");
    }
  };
}

}  // namespace

void AddSchedulerCases(Suite& suite) {
  const GeneratorOptions small{.clusters = 12, .nodes_per_cluster = 50, .pods_per_node = 2};
  const GeneratorOptions large{.clusters = 100, .nodes_per_cluster = 500, .pods_per_node = 4};
  const GeneratorOptions small_cluster{.clusters = 1, .nodes_per_cluster = 300, .pods_per_node = 4};
  const GeneratorOptions large_cluster{
      .clusters = 1, .nodes_per_cluster = 5000, .pods_per_node = 10};
  for (const int threads : {1, 0}) {
    const std::string suffix = "/" + ThreadsName(threads);
    suite.Add("Failover/small" + suffix, [=] { return PrepareFailover(small, 50, threads); });
    suite.Add("Failover/50k-nodes" + suffix, [=] { return PrepareFailover(large, 5000, threads); });
    suite.Add("ScheduleAndRelease/small" + suffix,
              [=] { return PrepareScheduleAndRelease(small, threads); });
    suite.Add("ScheduleAndRelease/50k-nodes" + suffix,
              [=] { return PrepareScheduleAndRelease(large, threads); });
    suite.Add("Preempt/small" + suffix,
              [=] { return PreparePreemption(small_cluster, 4, threads); });
    suite.Add("Preempt/5k-nodes" + suffix,
              [=] { return PreparePreemption(large_cluster, 4, threads); });
    // No one pod frees this much, so no node can be passed over.
    suite.Add("PreemptSeveral/5k-nodes" + suffix,
              [=] { return PreparePreemption(large_cluster, 14, threads); });
  }
}

}  // namespace placement::bench
