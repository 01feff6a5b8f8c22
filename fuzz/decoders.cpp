// One input is read as a fleet, an update, a deletion, requests and a configuration. What is
// accepted is then decided on, since an amount that overflows shows only in the engine.

#include <algorithm>
#include <string>
#include <vector>

#include "fuzz/targets.hpp"
#include "placement/engine.hpp"
#include "placement/io.hpp"
#include "src/formats/kinds/encode/objects.hpp"
#include "src/formats/load/update_fleet.hpp"

namespace placement::fuzz {
namespace {

constexpr std::string_view kFileName = "input";

std::vector<Input> AsFile(std::string_view text) {
  return {{.path = std::string(kFileName), .text = std::string(text)}};
}

template <typename T>
bool Accepted(const Result<T>& result) {
  if (result.ok()) return true;
  const std::string message = result.status().ToString();
  Require(message.starts_with(kFileName), "a refusal starts with its file: " + message);
  Require(result.status().code() == Status::Code::kInvalid, "a refusal is kInvalid: " + message);
  return false;
}

// What an input that is no fleet, or no request, is tried with.
struct Usual {
  Usual() {
    Require(LoadFleet(AsFile(R"(
- {apiVersion: cluster.karmada.io/v1alpha1, kind: Cluster, metadata: {name: a}, spec: {region: r},
   status: {resourceSummary: {allocatable: {cpu: 90, memory: 1Ti, pods: 300}}}}
- {apiVersion: v1, kind: Node, status: {allocatable: {cpu: 8, memory: 32Gi, pods: 9}},
   metadata: {name: n, labels: {zone: z}, annotations: {resource.karmada.io/cached-from-cluster: b}}}
)"),
                      cache)
                .ok(),
            "the usual fleet loads");
  }

  Engine engine = *Engine::Create({.threads = 1});
  Cache cache{engine.cache_options()};
  std::vector<Request> requests = ReadRequests(AsFile(R"(
{apiVersion: placement/v1, kind: PlacementRequest, metadata: {name: web}, spec: {replicas: 3,
 template: {spec: {containers: [{image: web, resources: {requests: {cpu: 1, memory: 1Gi}}}]}}}}
)"))
                                      ->requests;
};

void Decide(const Engine& engine, const Snapshot& fleet, std::vector<Request> requests) {
  // A node with room for them all would take each in turn.
  std::erase_if(requests, [](const Request& request) { return request.replicas > 300; });
  const RunOptions options{.decide = {.explain = true, .preempt = true}};
  for (const Decision& decision : engine.Run(fleet, requests, options).decisions) {
    Require(ToJson(decision).find(R"("reason":"PluginError")") == std::string::npos,
            "no built-in plugin fails");
  }
}

void CheckRoundTrip(const Request& request) {
  if (!request.binding) return;
  const std::string written = io::EncodeBinding(request);
  const Result<LoadedRequests> again = ReadRequests(AsFile(written), {.threads = 1});
  Require(again.ok(), "a binding that was written can be read: " + again.status().ToString());
  RequireSame(io::EncodeBinding(again->requests.at(0)), written, "a binding reads back the same");
}

}  // namespace

void FuzzDecoders(std::string_view input) {
  static const Usual kUsual;
  const std::vector<Input> file = AsFile(input);

  Cache cache(kUsual.engine.cache_options());
  const Result<LoadedFleet> fleet = LoadFleet(file, cache, {.threads = 1});
  const bool has_fleet = Accepted(fleet) && !cache.GetSnapshot().ClusterNames().empty();
  const Snapshot snapshot = (has_fleet ? cache : kUsual.cache).GetSnapshot();
  if (has_fleet) {
    Decide(kUsual.engine, snapshot, kUsual.requests);
    const Result<io::FleetUpdate> update = io::ApplyToFleet(file, cache, *fleet);
    Require(Accepted(update) || cache.GetSnapshot().version() == snapshot.version(),
            "an update that is refused changes nothing");
    Accepted(io::DeleteFromFleet(file, cache, *fleet));
  }

  const Result<LoadedRequests> loaded = ReadRequests(file, {.fleet = snapshot, .threads = 1});
  if (Accepted(loaded)) {
    std::ranges::for_each(loaded->requests, CheckRoundTrip);
    Decide(kUsual.engine, snapshot, loaded->requests);
  }

  const Result<Configuration> configuration = ReadConfiguration(file);
  if (Accepted(configuration)) {
    const Result<Engine> engine = Engine::Create({.profile = configuration->profile, .threads = 1});
    Require(engine.ok(), "the engine accepts a configuration that was read");
  }
}

}  // namespace placement::fuzz
