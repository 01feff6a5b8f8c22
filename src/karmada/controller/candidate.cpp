#include "src/karmada/controller/candidate.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <array>
#include <map>
#include <random>
#include <thread>
#include <utility>

#include "src/core/model/text.hpp"
#include "src/karmada/controller/lease.hpp"
#include "src/karmada/controller/reconciler.hpp"
#include "src/karmada/controller/writers.hpp"
#include "src/remote/kube/watcher.hpp"

namespace placement::controller {
namespace {

using namespace std::chrono_literals;
using Level = net::Log::Level;

// Never the same twice, so that a restarted pod does not take its earlier self's lease as its own.
std::string NewIdentity() {
  std::array<char, 256> host{};
  gethostname(host.data(), host.size() - 1);
  std::random_device random;
  return fmt::format("{}_{:08x}{:08x}", host.data(), random(), random());
}

class Contender {
 public:
  explicit Contender(Host& host)
      : host_(host),
        log_(host.log),
        client_(*host.around.fleet.control_plane),
        reconciler_(
            *host.scheduler, host.options, [&host] { host.mailbox.Wake(); }, host.around.stop),
        lease_(host.options.lease, identity_,
               [this](const kube::Call& call) { return client_.Send(call); }),
        writers_(host.options, {.send = std::bind_front(&Contender::SendAsLeader, this),
                                .on_written = std::bind_front(&Contender::OnWritten, this),
                                .on_lost_event = std::bind_front(&Contender::OnLostEvent, this)}) {
    host.on_verdict = [this](const Ticket& ticket) { reconciler_.Verdict(ticket); };
    host.on_displaced = [this](const Reservation& each) { reconciler_.Displaced(each); };
    if (host.options.scheduler_name != "default-scheduler") return;
    LeaseOptions theirs = host.options.lease;
    theirs.name = host.options.karmada_lease;
    karmada_lease_.emplace(theirs, identity_,
                           [this](const kube::Call& call) { return client_.Send(call); });
    host.vitals.yielding = true;
  }

  Result<Ending> Run() {
    auto fleet =
        host_.Watch([this](ObservedBinding each) { reconciler_.Observe(std::move(each)); });
    if (!fleet.ok()) return fleet.status();
    fleet_ = *std::move(fleet);
    log_.Write(Level::kInfo, "standing by",
               {{"lease", host_.options.lease.namespace_name + "/" + host_.options.lease.name},
                {"identity", identity_}});
    std::jthread campaign(std::bind_front(&Contender::Campaign, this));
    while (!lease_.held() && Serve(Time::max())) {
    }
    if (CatchUp()) Lead();

    host_.vitals.ready = false;
    const bool lost = lease_.lost();
    const bool drained = !lost && writers_.Drain(Time::clock::now() + 5s);
    cancel_.request_stop();
    campaign = {};
    if (lost) {
      log_.Write(Level::kError, "lost the lease");
      return Ending::kLostLease;
    }
    // While a write may still arrive, the next leader had better wait for the lease to run out.
    if (drained && Time::clock::now() >= doubt_until_.load()) {
      if (const Status status = lease_.Release(); !status.ok())
        Complain("cannot release the lease", status);
    }
    return Ending::kStopped;
  }

 private:
  void Complain(std::string_view message, const Status& status) const {
    log_.Write(Level::kWarning, message, {{"error", status.ToString()}});
  }

  void Campaign(const std::stop_token& stop) {
    kube::TaskQueue pause;
    std::string last_error;
    while (!stop.stop_requested()) {
      if (karmada_lease_) LookAtKarmadaLease(*karmada_lease_);
      const bool held = lease_.held();
      const Status status = lease_.Attempt();
      if (std::exchange(last_error, status.ToString()) != status.ToString() && !status.ok())
        Complain("cannot reach the lease", status);
      if (held != lease_.held()) host_.mailbox.Wake();
      pause.Serve(Time::clock::now() + lease_.period(), stop);
    }
  }

  // Two schedulers of one name would each undo the other's answers.
  void LookAtKarmadaLease(Lease& lease) {
    const Result<bool> held = lease.IsHeldByAnother();
    const std::string why =
        !held.ok() ? "cannot read the Lease of Karmada's scheduler: " + held.status().ToString()
        : *held    ? "the Lease of Karmada's scheduler is in use; stop that scheduler"
                   : "";
    host_.vitals.yielding = !why.empty();
    if (std::exchange(why_yielding_, why) == why) return;
    log_.Write(why.empty() ? Level::kInfo : Level::kError,
               why.empty() ? "Karmada's scheduler has stopped" : "writing nothing",
               {{"lease", host_.options.karmada_lease}, {"error", why}});
    host_.mailbox.Wake();
  }

  void TellOfUnreadMembers() {
    for (const std::string& name : std::exchange(host_.untold_members, {})) {
      const kube::MemberReport& report = host_.unread_members.at(name);
      writers_.AddEvent({.name = name,
                         .object = {"cluster.karmada.io/v1alpha1", "Cluster", "", name},
                         .uid = report.uid,
                         .is_warning = true,
                         .reason = "MemberUnreadable",
                         .message = report.problem});
    }
  }

  // Returns whether to go on.
  bool Serve(Time deadline) {
    host_.vitals.ready = fleet_->current();
    host_.mailbox.Serve(std::min<Time>(deadline, Time::clock::now() + 250ms), host_.around.stop);
    return !host_.around.stop.stop_requested() && !lease_.lost();
  }

  // A list is at least as new as the last leader's last write. Waits until the watch is too.
  bool CatchUp() {
    std::optional<std::map<std::string, std::int64_t>> unseen;
    while (Serve(Time::clock::now())) {
      const Result<std::map<std::string, std::int64_t>> listed = ListVersions();
      if (!listed.ok()) {
        Complain("cannot list the bindings", listed.status());
      } else if (!unseen) {
        unseen = *listed;
      } else {
        std::erase_if(*unseen, [&](const auto& each) { return !listed->contains(each.first); });
      }
      for (const Time until = Time::clock::now() + 2s; Time::clock::now() < until;) {
        if (unseen) {
          std::erase_if(*unseen, [&](const auto& each) {
            return reconciler_.HasSeen(each.first, each.second);
          });
          if (unseen->empty()) return true;
        }
        if (!Serve(until)) return false;
      }
    }
    return false;
  }

  Result<std::map<std::string, std::int64_t>> ListVersions() const {
    std::map<std::string, std::int64_t> versions;
    const auto visit = [&](const kube::Item& item) {
      const ObjectRef ref{.namespace_name = item.object.metadata()["namespace"].String(),
                          .name = item.object.Name()};
      if (const Result<BindingState> state = ReadBinding(ref, item.json); state.ok())
        versions[FullName(ref)] = state->version;
    };
    for (const char* kind : {"resourcebindings", "clusterresourcebindings"}) {
      const Status status =
          kube::List(client_, {fmt::format("/apis/work.karmada.io/v1alpha2/{}", kind)}, visit,
                     host_.around.stop);
      if (!status.ok() && status.code() != Status::Code::kNotImplemented) return status;
    }
    return versions;
  }

  void Lead() {
    Vitals& vitals = host_.vitals;
    vitals.leading = true;
    log_.Write(Level::kInfo, "leading", {{"scheduler", host_.options.scheduler_name}});
    for (Time next = Time::clock::now(); Serve(next);) {
      next = host_.scheduler->Tick().value_or(Time::max());
      if (!fleet_->current() || vitals.yielding) continue;
      TellOfUnreadMembers();
      Reconciler::Plan plan = reconciler_.Step(Time::clock::now());
      if (!plan.status.ok()) Complain("cannot rebuild the reservations", plan.status);
      writers_.Add(std::move(plan.writes));
      next = std::min(next, plan.next);
      const Reconciler::Counts counts = reconciler_.counts();
      vitals.queued = counts.queued;
      vitals.waiting = counts.waiting;
      vitals.writing = counts.writing;
      vitals.scheduled = counts.scheduled;
      vitals.failed = counts.failed;
      vitals.moved = counts.moved;
    }
    vitals.leading = false;
  }

  Result<kube::Response> SendAsLeader(kube::Call call) {
    call.timeout =
        std::min(call.timeout,
                 std::chrono::duration_cast<std::chrono::milliseconds>(lease_.time_for_call()));
    if (call.timeout <= 0ms) return Status::Of(Status::Code::kCancelled, "the lease has ended");
    call.query.emplace_back("timeout", fmt::format("{}ms", call.timeout.count()));
    call.retries = 0;  // A later attempt must look at the lease again.
    return client_.Send(call, cancel_.get_token());
  }

  void OnWritten(const Write& write, const Written& written) {
    using enum Written::Fate;
    const std::string key = FullName(write.binding->ref);
    if (write.only_tells && written.told)
      return log_.Write(Level::kWarning, "rollout blocked",
                        {{"binding", key}, {"message", written.told->message}});
    if (written.fate == kUnknown) doubt_until_ = Time::clock::now() + host_.options.lease.duration;
    if (written.fate == kDone) {
      ++host_.vitals.written;
    } else if (written.fate == kOvertaken) {
      ++host_.vitals.conflicts;
      log_.Write(Level::kDebug, "conflict", {{"binding", key}});
    } else {
      ++host_.vitals.failed_writes;
      log_.Write(Level::kWarning, "cannot write", {{"binding", key}, {"error", written.problem}});
    }
    if (const std::optional<Condition>& told = written.told) {
      log_.Write(Level::kInfo,
                 write.migration ? "moving"
                 : told->holds   ? "scheduled"
                                 : "not scheduled",
                 {{"binding", key},
                  {"clusters", written.placed ? Spell(write.clusters) : ""},
                  {"reason", told->reason},
                  {"detail", told->message}});
    }
    host_.mailbox.Post(
        [this, write, written] { reconciler_.Finish(write, written, Time::clock::now()); });
  }

  void OnLostEvent(const std::string& why) {
    if (host_.vitals.lost_events++ % 1000 == 0)
      log_.Write(Level::kWarning, "losing events", {{"error", why}});
  }

  Host& host_;
  const net::Log& log_;
  const kube::Client& client_;
  const std::string identity_ = NewIdentity();
  Reconciler reconciler_;
  Lease lease_;
  std::optional<Lease> karmada_lease_;  // These two are the campaign's own.
  std::string why_yielding_;
  std::stop_source cancel_;
  std::atomic<Time> doubt_until_ = Time::min();
  Writers writers_;
  std::unique_ptr<kube::LiveFleet> fleet_;
};

}  // namespace

Result<Ending> RunCandidate(Host& host) { return Contender(host).Run(); }

}  // namespace placement::controller
