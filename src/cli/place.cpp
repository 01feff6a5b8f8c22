#include "src/cli/place.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cerrno>
#include <chrono>
#include <cstdio>
#include <fstream>
#include <system_error>

#include "placement/http_extender.hpp"
#include "placement/io.hpp"
#include "src/cli/report.hpp"
#include "src/cli/table.hpp"

namespace placement::cli {
namespace {

using Clock = std::chrono::steady_clock;
using Seconds = std::chrono::duration<double>;

int Refuse(const Status& status) {
  Tell("error", status.ToString());
  return kBadInput;
}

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

// getrusage would not do: its figure can be the parent's, inherited across exec.
std::int64_t PeakRssBytes() {
  std::ifstream status("/proc/self/status");
  std::int64_t kibibytes = 0;
  for (std::string word; status >> word;) {
    if (word == "VmHWM:") status >> kibibytes;
  }
  return kibibytes * 1024;
}

// REQUIRES: `durations` is not empty.
void PrintStats(Seconds load, Seconds decide, std::vector<std::chrono::nanoseconds> durations) {
  std::ranges::sort(durations);
  const auto percentile = [&](std::size_t percent) {
    return 1e6 * Seconds(durations[(durations.size() * percent + 99) / 100 - 1]).count();
  };
  fmt::print(stderr,
             R"({{"loadSeconds":{:.6f},"decisions":{},"decideSeconds":{:.6f},)"
             R"("p50Micros":{:.1f},"p99Micros":{:.1f},"peakRssBytes":{}}})"
             "\n",
             load.count(), durations.size(), decide.count(), percentile(50), percentile(99),
             PeakRssBytes());
}

void PrintDecisions(const std::vector<Decision>& decisions, bool as_json) {
  if (as_json) {
    for (const Decision& decision : decisions) fmt::print("{}\n", ToJson(decision));
  } else {
    fmt::print("{}", Report(decisions));
  }
  if (std::fflush(stdout) != 0) {
    throw std::system_error(errno, std::generic_category(), "cannot write the decisions");
  }
}

}  // namespace

void Tell(std::string_view label, std::string_view text) {
  fmt::print(stderr, "{}: {}\n", label, Printable(text));
}

int Place(const PlaceOptions& options) {
  const std::vector<Input> fleet_inputs = ToFleetInputs(options.fleet);
  const std::vector<Input> request_inputs = ToInputs(options.requests);
  const std::vector<Input> config_inputs = ToInputs(options.config);
  const auto piped = [](const auto& inputs) {
    return std::ranges::count(inputs, "-", &Input::path);
  };
  if (piped(fleet_inputs) + piped(request_inputs) + piped(config_inputs) > 1) {
    return Refuse(Status::Invalid("", "standard input can be read once; give - for one path only"));
  }

  const Result<Configuration> config = ReadConfiguration(
      config_inputs, {.profile = options.profile == "karmada" ? KarmadaProfile() : DefaultProfile(),
                      .make_extender = MakeHttpExtender});
  if (!config.ok()) return Refuse(config.status());
  for (const std::string& warning : config->warnings) Tell("warning", warning);
  const Result<Engine> engine =
      Engine::Create({.profile = config->profile, .threads = options.threads});
  if (!engine.ok()) return Refuse(engine.status());

  // Freeing a large fleet piece by piece takes far longer than leaving it to the end of the
  // process. The pointer is static so that leak checkers see that it is still held.
  static auto* const cache = new Cache(engine->cache_options());  // NOLINT(*-identifier-naming)
  const Clock::time_point load_start = Clock::now();
  const Result<LoadedFleet> fleet = LoadFleet(fleet_inputs, *cache, {.threads = options.threads});
  if (!fleet.ok()) return Refuse(fleet.status());
  const Snapshot snapshot = cache->GetSnapshot();
  const Seconds load_time = Clock::now() - load_start;
  for (const std::string& note : fleet->notes) Tell("note", note);
  if (snapshot.cluster_count() == 0) Tell("note", "the fleet has no clusters and no nodes");

  const Result<LoadedRequests> loaded =
      ReadRequests(request_inputs, {.fleet = snapshot,
                                    .priority_classes = fleet->priority_classes,
                                    .scheduler_name = config->scheduler_name,
                                    .threads = options.threads,
                                    .pod_groups = fleet->pod_groups});
  if (!loaded.ok()) return Refuse(loaded.status());
  for (const std::string& note : loaded->notes) Tell("note", note);
  if (loaded->requests.empty()) {
    // Exiting with 0 would hide the failure of whatever was meant to write the input.
    return Refuse(Status::Invalid("", "-f holds nothing to place; give a workload or a request"));
  }
  for (std::size_t i = 0; i < loaded->requests.size(); ++i) {
    const Request& request = loaded->requests[i];
    const Status status = engine->Validate(request);
    if (status.ok()) continue;
    // The field at fault may be the policy's.
    const bool from_policy = !request.binding && !request.policy.empty();
    return Refuse(
        status.In(from_policy ? "with policy " + request.policy : "").In(loaded->origins[i]));
  }

  const Clock::time_point decide_start = Clock::now();
  const RunResult result = engine->Run(snapshot, loaded->requests, options.run);
  const Seconds decide_time = Clock::now() - decide_start;

  PrintDecisions(result.decisions, options.output == "json");
  if (options.stats) PrintStats(load_time, decide_time, result.durations);
  return std::ranges::all_of(result.decisions, &Decision::scheduled) ? kAllPlaced : kNotAllPlaced;
}

}  // namespace placement::cli
