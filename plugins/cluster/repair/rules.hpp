#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "cluster/repair/problem.hpp"

// From a request's placement to what its counts must satisfy.
namespace placement::repair {

// Whether `used`, with their `count`s of `total` replicas, keep the spread, floors, caps and
// shares. A total of 0 asks about spread alone. Room is not looked at.
[[nodiscard]] bool KeepsRules(const Cycle& cycle, std::span<Candidate> all,
                              std::span<Candidate* const> used, std::int32_t Candidate::*count,
                              std::int64_t total);

// Whether the cluster can take all of the replicas, or a whole set.
[[nodiscard]] bool HoldsWhole(const Cycle& cycle, const Candidate& cluster);

enum class Running : std::uint8_t {
  kStay,    // No cluster loses a replica.
  kShrink,  // No cluster gains one.
  kMove,
};

// For replicas that are shared out. `full` gets the eligible clusters that can take none.
[[nodiscard]] Problem SharingProblem(const Cycle& cycle, std::span<Candidate> all, Running running,
                                     std::vector<Problem::Item>& full);

// For a whole that goes to each chosen cluster. With kStay, the current ones must all be chosen.
[[nodiscard]] Problem ChoosingProblem(const Cycle& cycle, std::span<Candidate* const> preferred,
                                      Running running);

}  // namespace placement::repair
