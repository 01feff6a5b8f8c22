#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "placement/cache.hpp"
#include "placement/capacity.hpp"
#include "placement/decision.hpp"
#include "placement/engine.hpp"
#include "placement/http_extender.hpp"
#include "placement/model/request.hpp"
#include "placement/profile.hpp"
#include "placement/registry.hpp"
#include "placement/rightsize.hpp"
#include "placement/snapshot.hpp"
#include "placement/status.hpp"
#include "placement/whatif.hpp"

// Kubernetes-style JSON and YAML in, decisions out. Link placement::io.
// Errors read "file:line: object: field: problem" and do not depend on the number of threads.
namespace placement {

// A source of JSON or YAML objects.
struct Input {
  std::string path;  // A file, a folder, or "-" for standard input.
  // When a fleet is read, this is the cluster of the nodes, pods and other objects that do not name
  // one themselves.
  std::string cluster;
  std::optional<std::string> text;  // If set, this is read, and `path` only names it.
};

// The control plane's PriorityClasses, which give requests their priorities.
struct PriorityClasses {
  std::map<std::string, std::int32_t, std::less<>> values;
  std::string global_default;  // The class of pods that name none, if there is one.
  // The classes whose preemptionPolicy is Never.
  std::set<std::string, std::less<>> never_preempting;
};

// The known PodGroups, by namespace and name.
using PodGroups = std::map<std::pair<std::string, std::string>, PodGroup>;

struct FleetOptions {
  int threads = 0;  // The most threads to read with; 0 for all cores.
};

// What LoadFleet read that the cache does not keep. Pass the classes and groups on to
// RequestOptions.
struct LoadedFleet {
  PriorityClasses priority_classes;
  std::vector<std::string> notes;  // For the user: what was skipped, and the like.
  PodGroups pod_groups;
};

// Streams the objects of `inputs` into `cache`. After an error, the cache holds some of them. A
// cache that is already in use is changed as by FleetUpdater::Apply, wholly or not at all.
Result<LoadedFleet> LoadFleet(const std::vector<Input>& inputs, Cache& cache,
                              const FleetOptions& options = {});

// What ReadRequests needs to know to turn manifests into requests.
struct RequestOptions {
  // The fleet's bindings, or else its member clusters, say where each manifest's workload runs now.
  // The fleet's override policies, interpreter scripts and workload kinds apply to the manifests.
  Snapshot fleet;
  PriorityClasses priority_classes;
  std::string scheduler_name;  // Pods may name this one, or default-scheduler, without a warning.
  int threads = 0;
  PodGroups pod_groups;  // Those of the fleet.
  // Set this to read requests for WhatIfOptions::changes. A policy then also applies to the fleet's
  // bindings that it selects, and a manifest that no policy selects keeps its binding's placement.
  bool amend_bindings = false;
};

// What ReadRequests read.
struct LoadedRequests {
  std::vector<Request> requests;  // In input order, with their policies applied.
  // Where each request was read, for Status::In, such as "web.yaml:3: Pod shop/web".
  std::vector<std::string> origins;
  std::vector<std::string> notes;
};

// Reads what to place: requests, bindings, and manifests with their policies.
Result<LoadedRequests> ReadRequests(const std::vector<Input>& inputs,
                                    const RequestOptions& options = {});

// The error of the first request that `engine` refuses, with where that request was read.
Status CheckRequests(const Engine& engine, const LoadedRequests& loaded);

// Makes the extender for one entry of a configuration's `extenders`.
using ExtenderFactory =
    std::function<Result<std::shared_ptr<const Extender>>(const HttpExtenderOptions&)>;

struct ConfigurationOptions {
  Profile profile = DefaultProfile();    // What the configuration changes.
  Registry registry = BuiltInPlugins();  // The plugins that it may name.
  // Pass MakeHttpExtender, from placement::http. If this is empty, the configuration's `extenders`
  // are left out with a warning.
  ExtenderFactory make_extender;
};

// What ReadConfiguration read.
struct Configuration {
  Profile profile;                    // Engine::Create accepts it.
  std::string scheduler_name;         // Of the kube-scheduler profile that was read, if any.
  std::vector<std::string> warnings;  // Settings that are not honoured.
  // ConfigurationOptions::registry, plus the configuration's workloadKinds.
  Registry registry = BuiltInPlugins();

  [[nodiscard]] EngineOptions engine_options(int threads = 0) const {
    return {profile, registry, threads};
  }
};

// Reads KubeSchedulerConfiguration, (Cluster)PodPlacementConfig and EngineConfiguration.
Result<Configuration> ReadConfiguration(const std::vector<Input>& inputs,
                                        const ConfigurationOptions& options = {});

// Each ToJson returns one line of JSON, without a line break. Bytes that are not UTF-8 become
// U+FFFD.
[[nodiscard]] std::string ToJson(const Decision& decision);
// Writes the outcome's decision, with its moves and any comparison. `lost` names the scenario's
// loss, and is left out if it is empty.
[[nodiscard]] std::string ToJson(const BindingOutcome& outcome, std::string_view lost = {});
// Writes what the scenario loses and leaves behind, without its bindings.
[[nodiscard]] std::string ToJson(const Scenario& scenario);
[[nodiscard]] std::string ToJson(const Capacity& capacity);
[[nodiscard]] std::string ToJson(const RightsizePlan& plan);

}  // namespace placement
