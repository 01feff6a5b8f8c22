#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "placement/plugin/cluster_plugin.hpp"

namespace placement {

// How much of a request one cluster can hold.
struct Holder {
  const Candidate* cluster = nullptr;
  std::int64_t holds = 0;
  std::string_view rule;  // What holds it to that, if it is not the cluster's room.
};

// "1 replica", "6 replicas".
[[nodiscard]] std::string Count(std::int64_t count, std::string_view noun);

// A failure that reads "needs 6 replicas, 4 fit: eu1 3 (memory), us1 1 (quota requests.cpu)", with
// `needs` in place of "6 replicas". While a repairer has yet to run, the clusters are not looked
// into.
[[nodiscard]] Failure Shortage(const Cycle& cycle, std::string_view needs, std::int64_t wanted,
                               std::int64_t fit, std::vector<Holder> holders);

// The same for `wanted` replicas, or one set, over the holdings of `clusters`.
[[nodiscard]] Failure Shortage(const Cycle& cycle, std::int64_t wanted,
                               std::span<Candidate* const> clusters);

}  // namespace placement
