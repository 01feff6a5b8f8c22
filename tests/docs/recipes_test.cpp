// The recipes of docs/guide-embedding.md. snippets_test.py holds the page to this text.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <string>
#include <vector>

#include "placement/scheduler.hpp"
#include "placement/testing/builders.hpp"
#include "placement/testing/fixture.hpp"
#include "tests/support/catch.hpp"

namespace placement::testing {
namespace {

// Writes decision.placement() to the workload's binding, and returns whether that worked.
using BindingWriter = std::function<bool(const Request&, const Decision&)>;

// Returns the workloads that still lack replicas.
std::vector<ObjectRef> FailOver(Scheduler& scheduler, const std::string& lost,
                                const BindingWriter& write_binding) {
  const Snapshot snapshot = scheduler.cache().GetSnapshot();
  const auto is_lost = [&](const ClusterReplicas& each) { return each.name == lost; };
  std::vector<Request> requests;
  for (const Request* binding : snapshot.Bindings()) {
    if (binding->finished || binding->follows) continue;
    if (std::ranges::none_of(binding->previous, is_lost)) continue;
    Request& request = requests.emplace_back(*binding);
    std::erase_if(request.previous, is_lost);  // Those replicas need new room,
    request.evicting_from.push_back(lost);     // and it must be in another cluster.
  }

  const std::vector<Ticket> tickets = scheduler.ScheduleAll(requests, {.reserve_partial = true});
  std::vector<ObjectRef> retry;
  for (std::size_t i = 0; i < tickets.size(); ++i) {
    const Ticket& ticket = tickets[i];
    const bool written = ticket.phase == Ticket::Phase::kReserved &&
                         write_binding(requests[i], ticket.decision) &&
                         scheduler.Confirm(ticket.id).ok();
    if (!written) scheduler.Release(ticket.id);
    if (!written || !ticket.decision.scheduled()) retry.push_back(requests[i].workload);
  }
  return retry;
}

// What the host has just listed from the API servers.
struct ListedFleet {
  std::vector<Cluster> clusters;
  std::vector<Request> bindings;
  std::map<std::string, ChangeBatch> nodes, pods;  // By cluster, for those that answered.
};

Status Resync(Scheduler& scheduler, const ListedFleet& listed) {
  Cache& cache = scheduler.cache();
  const Snapshot before = cache.GetSnapshot();

  // 1. Apply the clusters and bindings, and delete those that are no longer listed.
  ChangeBatch changes(listed.clusters.begin(), listed.clusters.end());
  for (const std::string& name : before.ClusterNames()) {
    if (std::ranges::count(listed.clusters, name, &Cluster::name) > 0) continue;
    changes.emplace_back(Deletion{.kind = Deletion::Kind::kCluster, .cluster = name});
  }
  for (const Request* binding : before.Bindings()) {
    if (std::ranges::count(listed.bindings, binding->workload, &Request::workload) > 0) continue;
    changes.emplace_back(BindingDeletion{binding->workload});
    scheduler.Release(binding->workload);
  }
  changes.insert(changes.end(), listed.bindings.begin(), listed.bindings.end());
  if (Status status = cache.Apply(changes); !status.ok()) return status;

  // 2. Replace each member's nodes and pods.
  for (const auto& [cluster, nodes] : listed.nodes) {
    const auto deleted = cache.Replace(cluster, Deletion::Kind::kNode, nodes);
    if (!deleted.ok()) return deleted.status();
  }
  for (const auto& [cluster, pods] : listed.pods) {
    const auto deleted = cache.Replace(cluster, Deletion::Kind::kPod, pods);
    if (!deleted.ok()) return deleted.status();
  }

  // 3. Reserve room for the replicas that have a binding and no pod yet.
  return scheduler.RebuildReservations();
}

TestRequest RecipeApp(const std::string& app, std::int32_t replicas) {
  return TestRequest(replicas).Named(app).PodLabel("app", app);
}

TestPod RecipePod(const std::string& cluster, const std::string& app, int index) {
  return TestPod(cluster, app + '-' + std::to_string(index))
      .On("n1")
      .Label("app", app)
      .Requests({{"cpu", "1"}});
}

// As "web@west:2", for all reservations.
std::string ReservedText(const Scheduler& scheduler) {
  std::string text;
  for (const Reservation& each : scheduler.ListReservations()) {
    for (const auto& [cluster, replicas] : each.held) {
      if (!text.empty()) text += ' ';
      text += each.workload.name + '@' + cluster + ':' + std::to_string(replicas);
    }
  }
  return text;
}

TEST_CASE("guide-embedding.md: a host binds pods to the chosen nodes", "[docs]") {
  const auto node_in = [](const char* rack, const char* name, const char* cpus) {
    return TestNode("east", name).Label("rack", rack).Allocatable({{"cpu", cpus}});
  };
  const ChangeBatch changes = {TestCluster("east"), node_in("r1", "n1", "6"),
                               node_in("r2", "n2", "4"), node_in("r2", "n3", "4")};
  Request request = RecipeApp("web", 8);
  request.pod->spec.pod_affinity.required.push_back(
      {.topology_key = "rack", .selector = LabelSelector{.match_labels = {{"app", "web"}}}});
  std::map<std::string, std::int32_t> bound;
  const auto bind_pods = [&](const std::string& cluster, const std::string& node,
                             std::int32_t count) { bound[cluster + '/' + node] += count; };

  SchedulerOptions options;
  options.engine.profile.nodes = Nodes::kChosen;
  const auto scheduler = *Scheduler::Create(options);
  REQUIRE(scheduler->cache().Apply(changes).ok());

  const Ticket ticket = scheduler->Schedule(request);
  for (const ClusterDecision& cluster : ticket.decision.clusters) {
    for (const NodeDecision& node : cluster.nodes)
      bind_pods(cluster.name, node.name, node.replicas);
  }

  CHECK(scheduler->Confirm(ticket.id).ok());
  CHECK(bound == std::map<std::string, std::int32_t>{{"east/n2", 4}, {"east/n3", 4}});
  // A member's own scheduler would start on n1, and get stuck in its rack.
  CHECK(Shares(Fixture(DefaultProfile(), changes).Decide(request)) == "Unschedulable");
}

TEST_CASE("guide-embedding.md: the replicas of a lost cluster fail over", "[docs]") {
  // West has room for three of the four replicas that run in east.
  const Request web = RecipeApp("web", 4).Priority(10).Previous({{"east", 2}, {"west", 2}});
  const Request batch = RecipeApp("batch", 3).Previous({{"east", 2}, {"west", 1}});
  const auto scheduler = *Scheduler::Create();
  const ChangeBatch fleet = {TestCluster("east").NotReady(),
                             TestCluster("west"),
                             TestNode("east", "n1"),
                             TestNode("west", "n1").Allocatable({{"cpu", "7"}}),
                             RecipePod("east", "web", 0),
                             RecipePod("east", "web", 1),
                             RecipePod("east", "batch", 0),
                             RecipePod("east", "batch", 1),
                             RecipePod("west", "web", 0),
                             RecipePod("west", "web", 1),
                             RecipePod("west", "batch", 0),
                             RecipePod("west", "db", 0),
                             web,
                             batch,
                             RecipeApp("db", 1).Previous({{"west", 1}})};
  REQUIRE(scheduler->cache().Apply(fleet).ok());
  // That a cluster is not ready moves nothing.
  REQUIRE(Shares(scheduler->Decide(web)) == "east:2 west:2");

  const bool writes_work = GENERATE(true, false);
  std::map<std::string, std::string> proposed;
  const std::vector<ObjectRef> retry =
      FailOver(*scheduler, "east", [&](const Request& request, const Decision& decision) {
        proposed[request.workload.name] = Shares(Decision{.clusters = *decision.placement()});
        return writes_work;
      });

  CHECK(proposed == std::map<std::string, std::string>{{"batch", "west:2"}, {"web", "west:4"}});
  if (writes_work) {
    CHECK(ReservedText(*scheduler) == "batch@west:1 web@west:2");
    CHECK(retry == std::vector<ObjectRef>{batch.workload});
  } else {
    CHECK(ReservedText(*scheduler).empty());
    CHECK(retry == std::vector<ObjectRef>{batch.workload, web.workload});
  }
}

TEST_CASE("guide-embedding.md: a scheduler is resynced", "[docs]") {
  const auto scheduler = *Scheduler::Create();
  const auto room = [&] {
    return RoomOf(scheduler->Decide(RecipeApp("probe", 1), {.explain = true}), "east");
  };

  // After a restart, one of web's three pods exists.
  ListedFleet listed;
  listed.clusters = {TestCluster("east").Build(), TestCluster("west").Build()};
  listed.bindings = {RecipeApp("web", 3).Previous({{"east", 3}}).Build()};
  listed.nodes["east"] = {TestNode("east", "n1").Allocatable({{"cpu", "8"}})};
  listed.pods["east"] = {RecipePod("east", "web", 0), RecipePod("east", "old", 0)};
  REQUIRE(Resync(*scheduler, listed).ok());
  CHECK(ReservedText(*scheduler) == "web@east:2");
  CHECK(room() == 4);

  // While the watches were down, a pod came, another went, and west left the fleet.
  listed.clusters.pop_back();
  listed.pods["east"] = {RecipePod("east", "web", 0), RecipePod("east", "web", 1)};
  REQUIRE(Resync(*scheduler, listed).ok());
  CHECK(scheduler->cache().GetSnapshot().ClusterNames() == std::vector<std::string>{"east"});
  CHECK(ReservedText(*scheduler) == "web@east:1");
  CHECK(room() == 5);

  // Then web was deleted.
  listed.bindings.clear();
  listed.pods["east"].clear();
  REQUIRE(Resync(*scheduler, listed).ok());
  CHECK(scheduler->cache().GetSnapshot().Bindings().empty());
  CHECK(ReservedText(*scheduler).empty());
  CHECK(room() == 8);
}

}  // namespace
}  // namespace placement::testing
