#include "src/core/scheduler/binding_cycle.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "cache/room/nominations.hpp"
#include "placement/plugin/binding_plugin.hpp"
#include "src/core/engine/cycle.hpp"
#include "src/core/model/text.hpp"

namespace placement {
namespace {

using detail::FleetData;
using Phase = Ticket::Phase;

// The node of a lone pod, or null.
const std::string* NodeOfPod(const Entry& entry) {
  const std::vector<ClusterDecision>& clusters = entry.decision.clusters;
  const bool lone =
      entry.request.workload.kind == "Pod" && clusters.size() == 1 && clusters[0].nodes.size() == 1;
  return lone ? &clusters[0].nodes[0].name : nullptr;
}

// REQUIRES: decision.takes_room().
std::vector<ClusterReplicas> PlacedTotals(const Decision& decision) {
  std::vector<ClusterReplicas> totals;
  for (const ClusterDecision& each : *decision.placement())
    totals.push_back({each.name, each.replicas});
  return totals;
}

// Whether nothing is left to confirm. A cluster that has joined again since holds nothing either.
bool ClustersAreGone(const Snapshot& snapshot, const std::string& key,
                     const ReservationLedger::Line& line) {
  const Cow<detail::Hold>* hold = detail::Access::Data(snapshot).holds.Find(key);
  std::span<const ClusterReplicas> lost;
  if (hold != nullptr) lost = (*hold)->lost;
  if (line.entry == nullptr) return !lost.empty() && (*hold)->shares.empty();
  const std::vector<ClusterDecision>& clusters = *line.entry->decision.placement();
  return !clusters.empty() && std::ranges::all_of(clusters, [&](const ClusterDecision& each) {
    return !snapshot.FindCluster(each.name) ||
           std::ranges::count(lost, each.name, &ClusterReplicas::name) > 0;
  });
}

template <typename Call>
Status Guarded(const Call& call) {
  try {
    return call();
  } catch (const std::exception& error) {
    return Status::Of(Status::Code::kFailed, error.what());
  }
}

}  // namespace

template <typename Point, typename Method>
void BindingCycle::Notify(const Stage<Point>& stage, Method method, const Request& request,
                          const Decision& decision, CycleState& state) {
  try {
    stage.Call(method, BindContext{request, decision, services_, state});
  } catch (const PluginError& error) {
    services_.Record(
        {decision.request, "", Event::Type::kWarning, "PluginError", "Scheduling", error.what()});
  }
}

bool BindingCycle::IsCurrent(const Entry& entry) const {
  const std::optional<ReservationLedger::Line> line = ledger_.Find(entry.key);
  return line && line->entry.get() == &entry;
}

Ticket BindingCycle::TicketFor(const Entry& entry) const {
  if (!entry.decision.takes_room()) return {Phase::kFailed, entry.decision, entry.id};
  const std::optional<ReservationLedger::Line> line = ledger_.Find(entry.key);
  return {line ? line->phase : Phase::kFailed, entry.decision, entry.id};
}

void BindingCycle::Open(const std::shared_ptr<Entry>& entry) {
  if (const std::optional<ReservationLedger::Line> old = ledger_.Find(entry->key)) {
    entry->earlier_expiry =
        old->phase == Phase::kBound ? old->expires : services_.In(services_.options.confirmed_for);
    if (old->entry != nullptr) {
      services_.waiting->Dismiss(entry->key, "a later decision replaced it");
      Unreserve(*old->entry);
    }
  }
  entry->id = ledger_.Open(entry->key, {.expires = services_.In(services_.options.reserved_for),
                                        .entry = entry,
                                        .binding = entry->request.binding});
  RecordFailure(entry->decision);  // A partial placement is still a failure.
}

std::optional<Failure> BindingCycle::RunReservers(const Party& party) {
  for (const std::shared_ptr<Entry>& entry : party) {
    for (const Stage<Reserver>& stage : services_.pipeline.reservers) {
      const Status status =
          stage.Call(&Reserver::Reserve,
                     BindContext{entry->request, entry->decision, services_, entry->state});
      if (!status.ok())
        return Failure{.message = status.In(stage.name).ToString(), .limited_by = stage.name};
    }
  }
  return std::nullopt;
}

std::optional<Failure> BindingCycle::RunPermitters(
    const Party& party, std::vector<std::vector<WaitingRoom::Wait>>& waits) {
  using Kind = Permitter::Verdict::Kind;
  for (std::size_t i = 0; i < party.size(); ++i) {
    Entry& entry = *party[i];
    for (const Stage<Permitter>& stage : services_.pipeline.permitters) {
      Permitter::Verdict verdict = stage.Call(
          &Permitter::Permit, BindContext{entry.request, entry.decision, services_, entry.state});
      if (verdict.kind == Kind::kReject)
        return Failure{.message = std::move(verdict.message), .limited_by = stage.name};
      if (verdict.kind == Kind::kWait) waits[i].push_back({stage.name, verdict.timeout});
    }
  }
  return std::nullopt;
}

bool BindingCycle::Permit(const Party& party, bool has_permit_lock) {
  std::optional<Failure> failure;
  try {
    failure = RunReservers(party);
    const std::unique_lock permits =
        has_permit_lock || failure ? std::unique_lock<std::mutex>() : LockPermits();
    std::vector<std::vector<WaitingRoom::Wait>> waits(party.size());
    if (!failure) failure = RunPermitters(party, waits);
    if (!failure) {
      if (std::ranges::all_of(waits, [](const auto& each) { return each.empty(); })) return true;
      MarkWaiting(party, true);
      const Clock::Time deadline = services_.waiting->Admit(party, waits);
      for (const std::shared_ptr<Entry>& entry : party)
        ledger_.Advance(entry->key, Phase::kWaiting, deadline);
      return false;
    }
  } catch (const PluginError& error) {
    failure = error.failure();
  }
  for (std::size_t i = party.size(); i-- > 0;) RollBack(*party[i], *failure);
  return false;
}

void BindingCycle::MarkWaiting(const Party& party, bool waiting) {
  services_.Edit({}, [&](FleetData& fleet) {
    for (const std::shared_ptr<Entry>& entry : party) {
      if (fleet.holds.Find(entry->key) != nullptr)
        fleet.holds.Write(entry->key).Write().waiting = waiting;
    }
    ++fleet.version;
  });
}

void BindingCycle::Resume(const WaitingRoom::Verdict& verdict) {
  const Party& party = verdict.party;
  std::optional<Failure> failure = verdict.rejection;
  if (!failure &&
      !std::ranges::all_of(party, [&](const auto& entry) { return IsCurrent(*entry); })) {
    failure = Failure{.message = "it was released or replaced while it waited"};
  }
  if (failure) {
    for (std::size_t i = party.size(); i-- > 0;) RollBack(*party[i], *failure);
    return;
  }
  MarkWaiting(party, false);
  const Clock::Time expires = services_.In(services_.options.reserved_for);
  for (const std::shared_ptr<Entry>& entry : party)
    ledger_.Advance(entry->key, Phase::kReserved, expires);
  Bind(party);
}

Result<bool> BindingCycle::RunBinders(Entry& entry) {
  const BindContext context{entry.request, entry.decision, services_, entry.state};
  const std::vector<Stage<Binder>>& binders = services_.pipeline.binders;
  const auto bound_unless = [](const Status& status) {
    return status.ok() ? Result<bool>(true) : Result<bool>(status);
  };
  for (const Stage<Binder>& stage : binders) {
    if (const Status status = stage.Call(&Binder::PreBind, context); !status.ok())
      return status.In(stage.name);
  }
  const std::string* node = NodeOfPod(entry);
  for (const std::shared_ptr<const Extender>& extender : services_.extenders()) {
    if (node == nullptr || !entry.request.pod || !extender->traits().binds ||
        !extender->IsInterestedIn(entry.request.pod->spec))
      continue;
    return bound_unless(
        Guarded([&] {
          return extender->Bind({entry.request, entry.decision.clusters[0].name, *node});
        }).In("extender " + extender->traits().name));
  }
  for (const Stage<Binder>& stage : binders) {
    const Result<Binder::Outcome> outcome = stage.Call(&Binder::Bind, context);
    if (!outcome.ok() || *outcome == Binder::Outcome::kBound)
      return bound_unless(outcome.status().In(stage.name));
  }
  HostClient* client = services_.client();
  if (client == nullptr) return false;
  return bound_unless(Guarded([&] { return client->Bind(entry.request, entry.decision); }));
}

void BindingCycle::Bind(const Party& party) {
  for (std::size_t next = 0; next < party.size(); ++next) {
    Failure failure{.reason = FailureReason::kBindFailed};
    try {
      const Result<bool> bound = RunBinders(*party[next]);
      if (bound.ok()) {
        if (*bound) Confirm(*party[next]);
        continue;
      }
      failure.message = bound.status().ToString();
    } catch (const PluginError& error) {
      failure = error.failure();
    }
    // Those that are bound are no longer current, and stay.
    for (std::size_t i = party.size(); i-- > 0;) {
      if (IsCurrent(*party[i])) RollBack(*party[i], failure);
    }
    return;
  }
}

Status BindingCycle::Confirm(const std::string& key, const ReservationLedger::Line& line) {
  if (line.phase == Phase::kWaiting)
    return Status::Of(Status::Code::kConflict, "it still waits on a permit");
  if (ClustersAreGone(services_.GetSnapshot(), key, line)) {
    const std::string message = "its clusters have been deleted; schedule it again";
    End(key, line, message);
    return Status::Of(Status::Code::kConflict, message);
  }
  if (line.entry != nullptr) Confirm(*line.entry);
  return {};
}

void BindingCycle::Confirm(Entry& entry) {
  if (entry.earlier_expiry) {
    services_.Edit({&entry.key, 1}, [&](FleetData& fleet) {
      detail::TrimRoom(fleet, entry.request.workload, PlacedTotals(entry.decision));
      ++fleet.version;
    });
  }
  ledger_.Advance(entry.key, Phase::kBound, services_.In(services_.options.confirmed_for));
  for (const Stage<Binder>& stage : services_.pipeline.binders) {
    Notify(stage, &Binder::PostBind, entry.request, entry.decision, entry.state);
  }
  if (services_.options.events == nullptr || !entry.decision.scheduled()) return;
  std::vector<std::string_view> places;
  places.reserve(entry.decision.clusters.size());
  for (const ClusterDecision& cluster : entry.decision.clusters) places.emplace_back(cluster.name);
  if (const std::string* node = NodeOfPod(entry)) places = {*node};
  services_.Record(
      {entry.decision.request, "", Event::Type::kNormal, "Scheduled", "Binding",
       fmt::format("Successfully assigned {} to {}", FullName(entry.decision.request),
                   places.empty() ? "no cluster" : fmt::to_string(fmt::join(places, ", ")))});
}

void BindingCycle::Unreserve(Entry& entry) {
  const std::vector<Stage<Reserver>>& reservers = services_.pipeline.reservers;
  for (std::size_t i = reservers.size(); i-- > 0;) {
    Notify(reservers[i], &Reserver::Unreserve, entry.request, entry.decision, entry.state);
  }
}

void BindingCycle::GiveBack(Entry& entry) {
  Unreserve(entry);
  bool still_holds = false;
  services_.Edit({&entry.key, 1}, [&](FleetData& fleet) {
    std::span<const ClusterReplicas> kept;
    if (entry.earlier_expiry) kept = entry.request.previous;
    detail::ReleaseRoom(fleet, entry.request.workload, kept);
    still_holds = fleet.holds.Find(entry.key) != nullptr;
    if (still_holds) fleet.holds.Write(entry.key).Write().waiting = false;
  });
  if (!still_holds || !entry.earlier_expiry) return ledger_.Erase(entry.key);
  ledger_.Open(
      entry.key,
      {.phase = Phase::kBound, .expires = *entry.earlier_expiry, .binding = entry.request.binding});
}

void BindingCycle::RollBack(Entry& entry, const Failure& failure) {
  // What was released or replaced has been unreserved already, and its room is another's now.
  if (IsCurrent(entry)) GiveBack(entry);
  Withdraw(entry.decision, failure);
  RecordFailure(entry.decision);
}

void BindingCycle::Release(const std::string& key, const ReservationLedger::Line& line) {
  if (line.entry == nullptr) return End(key, line, {});
  services_.waiting->Dismiss(key, "removed");
  GiveBack(*line.entry);
}

void BindingCycle::ReleaseAll(const std::string& key) {
  const std::optional<ReservationLedger::Line> line = ledger_.Find(key);
  if (!line &&
      detail::Access::Data(services_.GetSnapshot()).nominated_clusters.Find(key) == nullptr)
    return;
  services_.waiting->Dismiss(key, "removed");
  if (line && line->entry != nullptr) Unreserve(*line->entry);
  services_.Edit({&key, 1}, [&](FleetData& fleet) {
    const ObjectRef workload = detail::WorkloadOf(key);
    detail::ReleaseRoom(fleet, workload);
    detail::Nominate(fleet, workload, {}, {});
  });
  ledger_.Erase(key);
}

void BindingCycle::End(const std::string& key, const ReservationLedger::Line& line,
                       std::string_view why) {
  if (line.entry != nullptr) return RollBack(*line.entry, {.message = std::string(why)});
  services_.Edit({&key, 1},
                 [&](FleetData& fleet) { detail::ReleaseRoom(fleet, detail::WorkloadOf(key)); });
  ledger_.Erase(key);
}

void BindingCycle::Expire(const std::string& key) {
  if (const std::optional<ReservationLedger::Line> line = ledger_.Find(key))
    End(key, *line, "its reservation expired before it was confirmed");
}

void BindingCycle::RecordFailure(const Decision& decision) const {
  if (services_.options.events == nullptr || !decision.failure) return;
  constexpr std::size_t kLongestMessage = 1024;
  const std::string message = CutTo(decision.failure->message, kLongestMessage);
  services_.Record(
      {decision.request, "", Event::Type::kWarning, "FailedScheduling", "Scheduling", message});
}

void BindingCycle::Unplaced(const Request& request, const Decision& decision) {
  if (IsUndecided(decision)) return RecordFailure(decision);
  CycleState state;
  for (const Stage<Permitter>& stage : services_.pipeline.permitters)
    Notify(stage, &Permitter::OnUnschedulable, request, decision, state);
  RecordFailure(decision);
}

void BindingCycle::Evict(const Request& request, Decision& decision) {
  HostClient* client = services_.client();
  for (const ClusterDecision& cluster : decision.clusters) {
    for (const Preemption& preemption : cluster.preempt) {
      const std::string message =
          fmt::format("Preempted by {} {} on node {}", request.workload.kind,
                      FullName(request.workload), preemption.node);
      for (const ObjectRef& workload : preemption.waiting) {
        if (const auto waiting = services_.FindWaiting(workload)) waiting->Reject("", message);
      }
      if (client == nullptr) continue;
      for (const ObjectRef& pod : preemption.victims) {
        const Status status = Guarded([&] {
          return client->Evict({cluster.name, pod, request.workload});
        });
        if (status.ok()) {
          services_.Record(
              {pod, cluster.name, Event::Type::kNormal, "Preempted", "Preempting", message});
        } else {
          decision.warnings.push_back(
              fmt::format("{} was not evicted: {}", FullName(pod), status.ToString()));
        }
      }
    }
  }
}

}  // namespace placement
