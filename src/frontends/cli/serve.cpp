#include "src/frontends/cli/serve.hpp"

#include <atomic>
#include <cstdlib>
#include <memory>
#include <thread>

#include "src/frontends/cli/command.hpp"
#include "src/frontends/cli/daemon.hpp"
#include "src/frontends/service/access.hpp"
#include "src/frontends/service/service.hpp"

namespace placement::cli {
namespace {

using net::Log;

// The exit status that the service is to end with. The first one given stands.
class Ending {
 public:
  void Request(int status) {
    int expected = kNone;
    status_.compare_exchange_strong(expected, status);
    status_.notify_all();
  }

  [[nodiscard]] int Await() const {
    status_.wait(kNone);
    return status_;
  }

  std::atomic<bool> can_drain = false;

 private:
  static constexpr int kNone = -1;
  std::atomic<int> status_ = kNone;
};

Status LoadInto(frontend::Session& session, const SourceOptions& source, const Log& log) try {
  if (source.fleet.empty()) return {};
  Result<LoadedFleet> fleet = FillCache(source, session.scheduler().cache(), MessageSinkOf(log));
  if (!fleet.ok()) return fleet.status();
  session.Adopt(*std::move(fleet));
  return session.scheduler().RebuildReservations();
} catch (const std::exception& error) {
  return Status::Of(Status::Code::kFailed, error.what());
}

// Null unless the fleet is a live one.
Result<std::unique_ptr<kube::LiveFleet>> Follow(const LiveSource& source,
                                                frontend::Session& session, const Log& log) {
  if (!source.given()) return std::unique_ptr<kube::LiveFleet>();
  Result<kube::LiveFleetOptions> options = ToAnyFleetOptions(source);
  if (!options.ok()) return options.status();
  options->on_warning = [&log](std::string_view text) { log.Write(Log::Level::kWarning, text); };
  options->on_known = [&session](const LoadedFleet& known) { session.Adopt(known); };
  return kube::LiveFleet::Start(session.scheduler().cache(), *std::move(options));
}

// It waits for a control plane that is down, since ending would not bring that back.
Status CatchUp(kube::LiveFleet& fleet, frontend::Session& session) {
  const Status status = fleet.AwaitSync(std::chrono::milliseconds::max());
  return status.ok() ? session.scheduler().RebuildReservations() : status;
}

}  // namespace

int Serve(const ServeOptions& options) {
  if (const auto address = service::CheckOptions(options.service); !address.ok())
    return Refuse(address.status());
  const auto ending = std::make_shared<Ending>();
  WatchSignals([ending] {
    if (!ending->can_drain) return false;
    ending->Request(EXIT_SUCCESS);
    return true;
  });
  const Log log(options.log_level);
  const Result<Configuration> config = Configure(options.source, MessageSinkOf(log));
  if (!config.ok()) return Refuse(config.status());
  const auto session = frontend::Session::Create({.configuration = *config,
                                                  .threads = options.source.threads,
                                                  .reserved_for = options.reserved_for,
                                                  .confirmed_for = options.confirmed_for,
                                                  .max_batch = options.max_batch});
  if (!session.ok()) return Refuse(session.status());

  const auto followed = Follow(options.source.live, **session, log);
  if (!followed.ok()) return Refuse(followed.status());
  kube::LiveFleet* const live = followed->get();

  std::atomic<bool> ready = options.source.fleet.empty() && live == nullptr;
  ending->can_drain = true;
  const auto running = service::Service::Start(options.service, **session, log, [&] {
    return ready && (live == nullptr || live->current());
  });
  if (!running.ok()) return Refuse(running.status());
  std::thread loader([&] {
    const Status status =
        live != nullptr ? CatchUp(*live, **session) : LoadInto(**session, options.source, log);
    if (!status.ok()) {
      log.Write(Log::Level::kError, "cannot load the fleet", {{"error", status.ToString()}});
      ending->Request(kBadInput);
      return;
    }
    ready = true;
    log.Write(Log::Level::kInfo, "ready");
  });

  const int status = ending->Await();
  (*running)->Drain();
  log.Write(Log::Level::kInfo, "stopped");
  // Loading cannot be interrupted, and freeing a large fleet would only delay the end.
  std::_Exit(status);
}

}  // namespace placement::cli
