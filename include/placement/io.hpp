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

struct Input {
  std::string path;                 // A file, a folder, or "-" for standard input.
  std::string cluster;              // In a fleet: the owner of members that name none themselves.
  std::optional<std::string> text;  // If set, this is read, and `path` only names it.
};

struct PriorityClasses {
  std::map<std::string, std::int32_t, std::less<>> values;
  std::string global_default;  // The class of pods that name none, if there is one.
  std::set<std::string, std::less<>> never_preempting;
};

// By namespace and name.
using PodGroups = std::map<std::pair<std::string, std::string>, PodGroup>;

struct FleetOptions {
  int threads = 0;  // 0 for all of the machine's.
};

struct LoadedFleet {
  PriorityClasses priority_classes;
  std::vector<std::string> notes;  // For the user: what was skipped, and the like.
  PodGroups pod_groups;
};

// Streams the objects of `inputs` into `cache`. After an error, the cache holds some of them. A
// cache that is already in use is changed as by FleetUpdater::Apply, wholly or not at all.
Result<LoadedFleet> LoadFleet(const std::vector<Input>& inputs, Cache& cache,
                              const FleetOptions& options = {});

struct RequestOptions {
  // Its bindings, or else its members, say where the workloads of manifests run now. Its override
  // policies, interpreter scripts and workload kinds apply to the manifests.
  Snapshot fleet;
  PriorityClasses priority_classes;
  std::string scheduler_name;  // Pods may name this one, or default-scheduler, without a warning.
  int threads = 0;
  PodGroups pod_groups;  // Those of the fleet.
  // For WhatIfOptions::changes. A policy also applies to the fleet's bindings that it selects, and
  // a manifest that no policy selects keeps its binding's placement.
  bool amend_bindings = false;
};

struct LoadedRequests {
  std::vector<Request> requests;     // In input order, with their policies applied.
  std::vector<std::string> origins;  // Of each request, for Status::In: "web.yaml:3: Pod shop/web".
  std::vector<std::string> notes;
};

// Reads what to place: requests, bindings, and manifests with their policies.
Result<LoadedRequests> ReadRequests(const std::vector<Input>& inputs,
                                    const RequestOptions& options = {});

// The error of the first request that `engine` refuses, with where that request was read.
Status CheckRequests(const Engine& engine, const LoadedRequests& loaded);

using ExtenderFactory =
    std::function<Result<std::shared_ptr<const Extender>>(const HttpExtenderOptions&)>;

struct ConfigurationOptions {
  Profile profile = DefaultProfile();    // What the configuration changes.
  Registry registry = BuiltInPlugins();  // The plugins that it may name.
  // MakeHttpExtender, of placement::http. Without one, `extenders` are left out with a warning.
  ExtenderFactory make_extender;
};

struct Configuration {
  Profile profile;                       // Engine::Create accepts it.
  std::string scheduler_name;            // Of the kube-scheduler profile that was read, if any.
  std::vector<std::string> warnings;     // Settings that are not honoured.
  Registry registry = BuiltInPlugins();  // ConfigurationOptions::registry, with the workloadKinds.

  [[nodiscard]] EngineOptions engine_options(int threads = 0) const {
    return {profile, registry, threads};
  }
};

// Reads KubeSchedulerConfiguration, (Cluster)PodPlacementConfig and EngineConfiguration.
Result<Configuration> ReadConfiguration(const std::vector<Input>& inputs,
                                        const ConfigurationOptions& options = {});

// One line of JSON, without a line break. Bytes that are not UTF-8 become U+FFFD.
[[nodiscard]] std::string ToJson(const Decision& decision);
// Its decision, with the moves and any comparison. `lost` is left out if it is empty.
[[nodiscard]] std::string ToJson(const BindingOutcome& outcome, std::string_view lost = {});
// What it loses and leaves behind, without its bindings.
[[nodiscard]] std::string ToJson(const Scenario& scenario);
[[nodiscard]] std::string ToJson(const Capacity& capacity);
[[nodiscard]] std::string ToJson(const RightsizePlan& plan);

}  // namespace placement
