#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "placement/cache.hpp"
#include "placement/generator.hpp"
#include "placement/model/request.hpp"
#include "src/core/generator/random.hpp"

// Synthetic fleets and requests. The same options give the same objects on every platform.
namespace placement::generator {

inline constexpr std::string_view kArchLabel = "kubernetes.io/arch";

[[nodiscard]] std::string ClusterName(int index);

// The cluster `index` of the fleet, followed by its nodes and their pods. Clusters do not depend on
// each other, so a fleet can be streamed or made in parallel.
//
// Clusters have the labels env (prod or staging) and tier (core, edge or burst), and the provider
// aws, gcp or onprem; without nodes, those of onprem are the smallest. Nodes have 16 to 96 cores
// and one of eight values of the label pool, and every tenth has the taint spot=true:NoSchedule.
[[nodiscard]] ChangeBatch GenerateCluster(const GeneratorOptions& options, int index);

// Takes a node, a pod or a quota. Returning false stops the stream.
using MemberSink = std::function<bool(Change&& member)>;

// The same objects one at a time. The cluster comes last, once its summary is known, and is absent
// if `sink` stopped the stream.
[[nodiscard]] std::optional<Cluster> StreamCluster(const GeneratorOptions& options, int index,
                                                   const MemberSink& sink);

// The draws of requests and of bindings, which are apart from each other and from every cluster's.
[[nodiscard]] Random RequestDraws(const GeneratorOptions& options);
[[nodiscard]] Random BindingDraws(const GeneratorOptions& options);

// A Deployment named `prefix` and `index`, whose pods have that name as their label app or, in a
// realistic fleet, as their chart's instance.
[[nodiscard]] Request DrawRequest(const GeneratorOptions& options, Random& random, int index,
                                  std::string_view prefix = "app");

// Deployments named app0, app1 and so on. Nearly each has a pod shape of its own, so that
// remembered answers do not help.
[[nodiscard]] std::vector<Request> GenerateRequests(const GeneratorOptions& options, int count);

}  // namespace placement::generator
