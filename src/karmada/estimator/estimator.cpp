#include "placement/estimator.hpp"

#include <atomic>
#include <condition_variable>
#include <map>
#include <mutex>
#include <set>
#include <utility>

#include "src/core/model/text.hpp"
#include "src/karmada/estimator/answers.hpp"
#include "src/karmada/estimator/grpc_server.hpp"
#include "src/karmada/estimator/workloads.hpp"
#include "src/karmada/feed/predicted_nodes.hpp"
#include "src/remote/net/server/probes.hpp"

namespace placement::estimator {
namespace {

using Level = net::Log::Level;
using std::chrono::steady_clock;
using std::chrono::system_clock;

// Karmada's scheduler hears of a binding when we do, and calls at once, while the binding's
// workload may still be on its way to us. So the calls about it wait a moment. Safe from any
// thread.
class WorkloadWaits {
 public:
  // False once the calls about this workload have waited long enough.
  bool MayWait(const ObjectRef& workload) {
    constexpr std::chrono::milliseconds kLongest(500);
    constexpr std::size_t kMostRemembered = 10'000;
    const steady_clock::time_point now = steady_clock::now();
    const std::scoped_lock lock(mutex_);
    if (until_.size() >= kMostRemembered)
      std::erase_if(until_, [&](const auto& each) { return each.second <= now; });
    if (until_.size() >= kMostRemembered) return false;
    return now < until_.try_emplace(KeyOf(workload), now + kLongest).first->second;
  }

  void End(const ObjectRef& workload) {
    const std::scoped_lock lock(mutex_);
    if (!until_.empty()) until_.erase(KeyOf(workload));
  }

 private:
  static std::size_t KeyOf(const ObjectRef& workload) {
    return std::hash<std::string>()(workload.kind + '/' + FullName(workload));
  }

  std::mutex mutex_;
  std::map<std::size_t, steady_clock::time_point> until_;
};

class Estimator {
 public:
  Estimator(Engine engine, const net::Log& log) : engine_(std::move(engine)), log_(log) {}

  // Returns once the fleet has been read. Calls get no opinion until then.
  Status Read(const Surroundings& around) {
    if (!around.fleet) {
      Status status = around.load(cache_);
      has_read_ = status.ok();
      return status;
    }
    kube::LiveFleetOptions options = *around.fleet;
    options.member_grace = std::chrono::seconds(5);
    options.on_warning = [this](std::string_view message) { log_.Write(Level::kWarning, message); };
    options.on_member = [this](const kube::MemberReport& report) {
      unread_.erase(report.cluster);
      if (!report.problem.empty()) unread_.insert(report.cluster);
      unread_count_ = unread_.size();
    };
    Result<std::unique_ptr<kube::LiveFleet>> fleet =
        kube::LiveFleet::Start(cache_, std::move(options));
    if (!fleet.ok()) return fleet.status();
    live_ = *std::move(fleet);
    has_read_ = true;
    return live_->AwaitSync(std::chrono::seconds(30), around.stop);
  }

  [[nodiscard]] bool ready() const { return has_read_ && (live_ == nullptr || live_->current()); }

  std::optional<Result<std::string>> Handle(const GrpcCall& call) {
    const std::optional<Method> method = MethodNamed(call.method);
    const Result<Query> query =
        method ? DecodeQuery(*method, call.message, call.object)
               : Status::Of(Status::Code::kNotImplemented, "there is no such method");
    if (!query.ok()) {
      ++refused_;
      return query.status();
    }
    const std::optional<std::int32_t> count = ready() ? Count(*query) : kNoOpinion;
    if (!count) return std::nullopt;
    ++(*count == kNoOpinion ? abstained_ : answered_);
    if (log_.Wants(Level::kDebug)) {
      log_.Write(Level::kDebug, "answered",
                 {{"method", call.method.substr(call.method.rfind('/') + 1)},
                  {"cluster", query->cluster},
                  {"workload", FullName(query->workload)},
                  {"count", *count}});
    }
    return EncodeReply(*count);
  }

  [[nodiscard]] std::vector<net::Metric> Metrics() const {
    return {
        {"ready", "1 if the view of the control plane is current", ready() ? 1U : 0U},
        {"unread_members", "Members that cannot be read whole", unread_count_},
        {"answered_total", "Calls that got a count", answered_},
        {"on_figures_total",
         "Calls whose workload was not found, so that only their own figures counted", on_figures_},
        {"no_opinion_total", "Calls that got -1", abstained_},
        {"refused_total", "Calls that could not be read", refused_}};
  }

 private:
  // Nothing while it waits for the workload.
  std::optional<std::int32_t> Count(const Query& query) {
    const Snapshot fleet = cache_.GetSnapshot();
    std::optional<Request> workload = FindWorkload(fleet, query);
    if (workload) {
      waits_.End(query.workload);
    } else if (live_ != nullptr && !query.workload.name.empty() && waits_.MayWait(query.workload)) {
      return std::nullopt;
    } else {
      ++on_figures_;
      workload = RequestOf(query);
    }
    const Result<std::int32_t> count =
        Answer(engine_, fleet, query, *workload, system_clock::to_time_t(system_clock::now()));
    if (count.ok()) return *count;
    log_.Write(Level::kWarning, "cannot count",
               {{"cluster", query.cluster},
                {"workload", FullName(query.workload)},
                {"error", count.status().ToString()}});
    return kNoOpinion;
  }

  const Engine engine_;
  const net::Log& log_;
  Cache cache_{engine_.cache_options()};
  WorkloadWaits waits_;
  std::set<std::string> unread_;  // The live fleet's loop has this to itself.
  std::atomic<std::size_t> unread_count_ = 0, answered_ = 0, on_figures_ = 0, abstained_ = 0,
                           refused_ = 0;
  std::atomic<bool> has_read_ = false;  // No other thread looks at `live_` before this.
  std::unique_ptr<kube::LiveFleet> live_;
};

}  // namespace

Status Run(const EstimatorOptions& options, const Surroundings& around) {
  if (Status status = kube::CheckPredictsNodes(around.engine.profile); !status.ok()) return status;
  const Result<Engine> engine = Engine::Create(around.engine);
  if (!engine.ok()) return engine.status();
  const net::Log log(around.log_level);
  Estimator estimator(*engine, log);
  const Result<std::shared_ptr<void>> server =
      ServeGrpc(options, std::bind_front(&Estimator::Handle, &estimator), log);
  if (!server.ok()) return server.status();
  const Result<std::shared_ptr<void>> probes =
      net::ServeProbes(options.metrics_listen,
                       {.prefix = "placement_estimator_",
                        .ready = [&] { return estimator.ready(); },
                        .metrics = [&] { return estimator.Metrics(); }},
                       log);
  if (!probes.ok()) return probes.status().In("--metrics-listen");
  if (const Status status = estimator.Read(around); !status.ok())
    return status.code() == Status::Code::kCancelled ? Status() : status;
  log.Write(Level::kInfo, "ready");

  std::mutex mutex;
  std::unique_lock lock(mutex);
  std::condition_variable_any().wait(lock, around.stop, [] { return false; });
  return {};
}

}  // namespace placement::estimator
