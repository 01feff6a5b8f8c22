#pragma once

#include <cstdint>
#include <memory>
#include <string>

#include "placement/scheduler.hpp"
#include "src/core/generator/generator.hpp"

// The objects that several benchmarks are made of.

namespace placement::bench {

[[nodiscard]] ResourceList Amounts(std::int64_t millicores, std::int64_t mebibytes);
[[nodiscard]] PodTemplate PodOf(std::int64_t millicores, std::int64_t mebibytes);

// Allows one pod with the template's labels on a node.
void AllowOnePerNode(PodTemplate& pod);

// A running pod of the Deployment app0, app1 and so on. One Deployment in five keeps its pods on
// different nodes.
[[nodiscard]] Pod ReplicaOn(const Node& node, std::int64_t app, ResourceList requests);

// Its nodes have 4 GiB for each core, and start with one small pod.
[[nodiscard]] NodeGroupInfo GroupOf(std::string cluster, std::string name, int cores,
                                    std::int32_t max_size);

// A generated cluster whose pods, of ten priorities, share out all of each node's cpu.
[[nodiscard]] ChangeBatch FullCluster(const generator::GeneratorOptions& fleet, int index);

[[nodiscard]] std::shared_ptr<Scheduler> LoadScheduler(const generator::GeneratorOptions& fleet,
                                                       int threads);

}  // namespace placement::bench
