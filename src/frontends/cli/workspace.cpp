#include "src/frontends/cli/workspace.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <fstream>

#include "placement/http_extender.hpp"
#include "placement/io.hpp"
#include "src/frontends/cli/command.hpp"
#include "src/frontends/cli/progress.hpp"

namespace placement::cli {
namespace {

std::vector<Input> ToInputs(const std::vector<std::string>& paths) {
  std::vector<Input> inputs;
  inputs.reserve(paths.size());
  for (const std::string& path : paths) inputs.push_back({.path = path});
  return inputs;
}

// A cluster's name has no slash, so ./a=b is a path.
std::vector<Input> ToFleetInputs(const std::vector<std::string>& arguments) {
  std::vector<Input> inputs = ToInputs(arguments);
  for (Input& input : inputs) {
    const std::size_t equals = input.path.find('=');
    if (equals == 0 || equals >= input.path.find('/')) continue;
    input.cluster = input.path.substr(0, equals);
    input.path.erase(0, equals + 1);
  }
  return inputs;
}

Result<LoadedFleet> ReadLiveFleet(const LiveSource& source, Cache& cache, const MessageSink& tell) {
  Result<kube::LiveFleetOptions> options = ToAnyFleetOptions(source);
  if (!options.ok()) return options.status();
  if (options->control_plane == nullptr && source.contexts.size() < 2 && source.members.empty())
    tell("note", {"the server is not Karmada's, so it is read as one cluster"});
  options->on_warning = [&](std::string_view text) { tell("warning", {std::string(text)}); };
  const auto fleet = kube::LiveFleet::Start(cache, *std::move(options));
  if (!fleet.ok()) return fleet.status();
  if (const Status status = (*fleet)->AwaitSync(kLivePatience); !status.ok()) return status;
  return (*fleet)->known();
}

// getrusage would not do: its figure can be the parent's, inherited across exec.
std::int64_t PeakRssBytes() {
  std::ifstream status("/proc/self/status");
  std::int64_t kibibytes = 0;
  for (std::string word; status >> word;) {
    if (word == "VmHWM:") status >> kibibytes;
  }
  return kibibytes * 1024;
}

}  // namespace

Result<Configuration> Configure(const SourceOptions& options, const MessageSink& tell) {
  if (std::ranges::count(ToFleetInputs(options.fleet), "-", &Input::path) +
          std::ranges::count(options.requests, "-") + std::ranges::count(options.config, "-") >
      1) {
    return Status::Invalid("", "standard input can be read once; give - for one path only");
  }
  Result<Configuration> config = ReadConfiguration(
      ToInputs(options.config),
      {.profile = options.profile == "karmada" ? KarmadaProfile() : DefaultProfile(),
       .registry = options.registry,
       .make_extender = MakeHttpExtender});
  if (config.ok()) tell("warning", config->warnings);
  return config;
}

Result<LoadedFleet> FillCache(const SourceOptions& options, Cache& cache, const MessageSink& tell) {
  if (options.live.given()) return ReadLiveFleet(options.live, cache, tell);
  Result<LoadedFleet> fleet = [&] {
    Progress progress("objects loaded", Progress::OnInterrupt::kExit);
    const std::shared_ptr<void> subscription =
        cache.Subscribe([&](std::span<const Change> /*changes*/, const Snapshot& after) {
          progress.Update(after.version(), 0);
        });
    return LoadFleet(ToFleetInputs(options.fleet), cache, {.threads = options.threads});
  }();
  if (fleet.ok()) tell("note", fleet->notes);
  return fleet;
}

Result<Workspace> OpenWorkspace(const SourceOptions& options) {
  if (options.fleet.empty() && !options.live.given())
    return Status::Invalid("", "--fleet is required, or --kubeconfig for a live fleet");
  const Result<Configuration> config = Configure(options);
  if (!config.ok()) return config.status();
  const Result<Engine> engine = Engine::Create(config->engine_options(options.threads));
  if (!engine.ok()) return engine.status();

  // Freeing a large fleet piece by piece takes far longer than leaving it to the end of the
  // process. The pointer is static so that leak checkers see that it is still held.
  static auto* const cache = new Cache(engine->cache_options());  // NOLINT(*-identifier-naming)
  const auto start = std::chrono::steady_clock::now();
  const Result<LoadedFleet> fleet = FillCache(options, *cache);
  if (!fleet.ok()) return fleet.status();
  const Snapshot snapshot = cache->GetSnapshot();
  if (snapshot.cluster_count() == 0) Tell("note", "the fleet has no clusters and no nodes");
  return Workspace{.engine = *engine,
                   .snapshot = snapshot,
                   .request_options = {.fleet = snapshot,
                                       .priority_classes = fleet->priority_classes,
                                       .scheduler_name = config->scheduler_name,
                                       .threads = options.threads,
                                       .pod_groups = fleet->pod_groups},
                   .load_time = std::chrono::steady_clock::now() - start};
}

Result<std::vector<Request>> ReadValidRequests(const SourceOptions& options,
                                               const Workspace& workspace) {
  Result<LoadedRequests> loaded =
      ReadRequests(ToInputs(options.requests), workspace.request_options);
  if (!loaded.ok()) return loaded.status();
  TellAll("note", loaded->notes);
  if (loaded->requests.empty()) {
    // Exiting with 0 would hide the failure of whatever was meant to write the input.
    return Status::Invalid(
        "", workspace.request_options.amend_bindings
                ? "-f changes nothing; give a workload, or a policy that selects a binding"
                : "-f holds nothing to place; give a workload or a request");
  }
  if (const Status status = CheckRequests(workspace.engine, *loaded); !status.ok()) return status;
  return std::move(loaded->requests);
}

void PrintStats(const Workspace& workspace, std::size_t decisions,
                std::chrono::duration<double> decide_time,
                std::vector<std::chrono::nanoseconds> durations,
                std::chrono::duration<double> fix_time) {
  std::ranges::sort(durations);
  const auto percentile = [&](std::size_t percent) {
    const std::chrono::duration<double, std::micro> time =
        durations[(durations.size() * percent + 99) / 100 - 1];
    return fmt::format(R"("p{}Micros":{:.1f},)", percent, time.count());
  };
  fmt::print(
      stderr,
      R"({{"loadSeconds":{:.6f},"decisions":{},"decideSeconds":{:.6f},{}{}"peakRssBytes":{}}})"
      "\n",
      workspace.load_time.count(), decisions, decide_time.count(),
      durations.empty() ? "" : percentile(50) + percentile(99),
      fix_time.count() == 0 ? "" : fmt::format(R"("fixSeconds":{:.6f},)", fix_time.count()),
      PeakRssBytes());
}

}  // namespace placement::cli
