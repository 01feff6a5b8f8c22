#pragma once

#include <chrono>
#include <functional>
#include <stop_token>
#include <string_view>

#include "placement/kube/live_fleet.hpp"

namespace placement::kube {

// Takes one object as a line of JSON. `cluster` owns it, or is empty for the control plane. `file`
// is a word such as "nodes", and the lines of each of a cluster's files are consecutive.
using SaveLine =
    std::function<void(std::string_view cluster, std::string_view file, std::string_view line)>;

// Reads the fleet as a LiveFleet would, and saves what scheduling reads of it. Nothing is saved if
// it fails as LiveFleet::AwaitSync does.
Status ExportFleet(LiveFleetOptions options, std::chrono::milliseconds patience,
                   const SaveLine& save, const std::stop_token& stop = {});

}  // namespace placement::kube
