#include "placement/controller.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "src/core/model/text.hpp"
#include "src/karmada/controller/candidate.hpp"
#include "src/karmada/controller/holds.hpp"
#include "src/karmada/controller/host.hpp"
#include "src/karmada/controller/shadow.hpp"
#include "src/karmada/feed/predicted_nodes.hpp"

namespace placement::controller {
namespace {

using Level = net::Log::Level;

Result<Ending> RunShadow(Host& host) {
  Shadow shadow(host.scheduler->engine(), host.options);
  const auto fleet = host.Watch(
      [&](ObservedBinding each) { shadow.Observe(std::move(each), Time::clock::now()); });
  if (!fleet.ok()) return fleet.status();
  host.mailbox.Post([&] { shadow.Begin(); });
  host.log.Write(Level::kInfo, "shadowing");
  while (!host.around.stop.stop_requested()) {
    host.mailbox.Serve(Time::clock::now() + std::chrono::seconds(1), host.around.stop);
    host.vitals.ready = (*fleet)->current();
    if (!host.vitals.ready) continue;
    for (const std::string& line :
         shadow.Compare(host.scheduler->cache().GetSnapshot(), Time::clock::now())) {
      host.around.report(line);
      ++host.vitals.differences;
    }
    host.vitals.compared = shadow.compared();
  }
  return Ending::kStopped;
}

Status CheckLeaseName(const ControllerOptions& options) {
  const std::string& name = options.lease.name;
  const auto allowed = [](char c) {
    return (c >= 'a' && c <= 'z') || (c >= '0' && c <= '9') || c == '-' || c == '.';
  };
  if (std::ranges::all_of(name, allowed) && name.size() <= 253) return {};
  return Status::Invalid("--lease-name",
                         fmt::format("{:?} cannot name a Lease; give up to 253 lower-case letters, "
                                     "digits, dashes and dots",
                                     name));
}

}  // namespace

Result<std::unique_ptr<kube::LiveFleet>> Host::Watch(std::function<void(ObservedBinding)> observe) {
  kube::LiveFleetOptions live = around.fleet;
  live.member_grace = options.member_grace;
  live.on_warning = [this](std::string_view message) { log.Write(Level::kWarning, message); };
  live.on_member = [this](const kube::MemberReport& report) {
    mailbox.Post([this, report] {
      if (report.problem.empty()) {
        unread_members.erase(report.cluster);
        untold_members.erase(report.cluster);
      } else {
        unread_members.insert_or_assign(report.cluster, report);
        untold_members.insert(report.cluster);
      }
      vitals.unread_members = unread_members.size();
    });
  };
  live.on_binding = [this, observe = std::move(observe)](const kube::BindingUpdate& update) {
    Result<ObservedBinding> observed = ReadObserved(update);
    if (!observed.ok()) {
      log.Write(Level::kWarning, "passing over a binding",
                {{"binding", FullName(update.binding)}, {"error", observed.status().ToString()}});
      observed = ObservedBinding{.binding = update.binding};
    }
    mailbox.Post([observe, seen = *std::move(observed)] { observe(seen); });
  };
  Result<std::unique_ptr<kube::LiveFleet>> fleet =
      kube::LiveFleet::Start(scheduler->cache(), std::move(live));
  if (!fleet.ok()) return fleet;
  if (Status status = (*fleet)->AwaitSync(std::chrono::seconds(30), around.stop); !status.ok())
    return status;
  return fleet;
}

Result<Ending> Run(ControllerOptions options, const Surroundings& around) {
  if (Status status = kube::CheckPredictsNodes(around.engine.profile); !status.ok()) return status;
  if (!options.shadow) {
    if (options.scheduler_name.empty()) options.scheduler_name = "placement";
    if (options.lease.name.empty()) options.lease.name = "placement-" + options.scheduler_name;
    if (Status status = CheckLeaseName(options); !status.ok()) return status;
  }
  Host host{options, around};
  Result<std::unique_ptr<Scheduler>> scheduler = Scheduler::Create(Holds::Unexpiring(
      {.engine = around.engine,
       .kube_client = around.fleet.control_plane,
       .on_verdict =
           [&](const Ticket& ticket) {
             host.mailbox.Post([&host, ticket] { host.on_verdict(ticket); });
           },
       .wake = [&] { host.mailbox.Wake(); },
       .on_displaced =
           [&](const Reservation& reservation) {
             host.mailbox.Post([&host, reservation] { host.on_displaced(reservation); });
           }}));
  if (!scheduler.ok()) return scheduler.status();
  host.scheduler = *std::move(scheduler);
  const Result<std::shared_ptr<void>> probes =
      net::ServeProbes(options.listen,
                       {.prefix = "placement_controller_",
                        .ready = [&] { return host.vitals.ready.load(); },
                        .metrics = [&] { return host.vitals.Metrics(); }},
                       host.log);
  if (!probes.ok()) return probes.status().In("--listen");

  Result<Ending> ending = options.shadow ? RunShadow(host) : RunCandidate(host);
  if (ending.status().code() == Status::Code::kCancelled) return Ending::kStopped;
  return ending;
}

}  // namespace placement::controller
