// A permit plugin: placements in the namespace "prod" keep their room, but are not bound until
// someone approves them.
#include <chrono>
#include <iostream>
#include <memory>
#include <string>
#include <utility>

#include "placement/plugin/binding_plugin.hpp"
#include "placement/scheduler.hpp"

using placement::Quantity;
using placement::Ticket;

namespace {

constexpr const char* kApproval = "Approval";

class Approval final : public placement::Permitter {
 public:
  Verdict Permit(const placement::BindContext& context) const override {
    if (context.request.workload.namespace_name != "prod") return Verdict::Allow();
    return Verdict::Wait(std::chrono::minutes(10));
  }
};

// A real one would write to the API server.
class PrintingClient final : public placement::HostClient {
 public:
  placement::Status Bind(const placement::Request& request,
                         const placement::Decision& decision) override {
    for (const placement::ClusterDecision& cluster : decision.clusters) {
      std::cout << "binding " << request.workload.name << " to " << cluster.name << '\n';
    }
    return {};
  }
  placement::Status Evict(const Victim& /*victim*/) override {
    return placement::Status::Invalid("", "this client does not evict");
  }
};

placement::Request MakeRequest(const std::string& namespace_name, const std::string& name) {
  const placement::Container app{.image = "app:1", .requests = {{"cpu", Quantity::FromUnits(1)}}};
  return {.workload = {.kind = "Deployment", .namespace_name = namespace_name, .name = name},
          .replicas = 2,
          .pod = placement::PodTemplate{.spec = {.containers = {app}}}};
}

void Print(const Ticket& ticket) {
  std::cout << ticket.decision.request.name << ": ";
  if (ticket.decision.failure) {
    std::cout << "failed: " << ticket.decision.failure->message << '\n';
  } else {
    std::cout << (ticket.phase == Ticket::Phase::kWaiting ? "waiting\n" : "bound\n");
  }
}

int Fail(const placement::Status& status) {
  std::cerr << status.ToString() << '\n';
  return 1;
}

}  // namespace

int main() {
  placement::SchedulerOptions options{.client = std::make_shared<PrintingClient>(),
                                      .on_verdict = Print};
  options.engine.registry.node[kApproval] = placement::FactoryOf<Approval>();
  options.engine.profile.permitters.emplace_back(kApproval);
  const auto created = placement::Scheduler::Create(std::move(options));
  if (!created.ok()) return Fail(created.status());
  placement::Scheduler& scheduler = **created;

  const placement::Status status = scheduler.cache().Apply({
      placement::Cluster{.name = "east"},
      placement::Node{
          .cluster = "east",
          .name = "east-1",
          .allocatable = {{"cpu", Quantity::FromUnits(4)}, {"pods", Quantity::FromUnits(110)}}},
  });
  if (!status.ok()) return Fail(status);

  const placement::Request shop = MakeRequest("prod", "shop");
  const placement::Request search = MakeRequest("prod", "search");
  const placement::Request preview = MakeRequest("dev", "preview");
  Print(scheduler.Schedule(shop));
  Print(scheduler.Schedule(search));
  Print(scheduler.Schedule(preview));  // The two that wait hold all the room.

  // Verdicts may come from any thread. The next Tick acts on them.
  scheduler.handle().FindWaiting(shop.workload)->Allow(kApproval);
  scheduler.handle().FindWaiting(search.workload)->Reject(kApproval, "not before the sale ends");
  scheduler.Tick();

  Print(scheduler.Schedule(preview));
}
