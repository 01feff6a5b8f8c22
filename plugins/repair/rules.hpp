#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <vector>

#include "repair/problem.hpp"

// From a request's placement to what its counts must satisfy.
namespace placement::repair {

// Whether `used`, with their `count`s of `total` replicas, keep the spread, floors, caps and
// shares. A total of 0 asks about spread alone. Room is not looked at. `faults` gets a sentence
// for each rule that is broken.
[[nodiscard]] bool KeepsRules(const Cycle& cycle, std::span<Candidate> all,
                              std::span<Candidate* const> used, std::int32_t Candidate::*count,
                              std::int64_t total, std::vector<std::string>* faults = nullptr);

// Whether the cluster can take all of the replicas, or a whole set.
[[nodiscard]] bool HoldsWhole(const Cycle& cycle, const Candidate& cluster);

// What one cluster may get, before the placement's rules narrow it.
struct Allowance {
  std::int64_t least = 0;
  std::int64_t most = 0;
  std::int64_t kept = 0;    // Of `least`, what Webster's method does not count as given.
  std::int64_t weight = 0;  // Static weights take its place, and then nothing counts as kept.
};

// How the request's replicas are to be shared out.
struct Sharing {
  const Placement& rules;  // The request's placement, or one with looser spread and limits.
  std::function<Allowance(const Candidate&)> allowance;
  // Whether a floor of replicaLimits shrinks to what its cluster may get, and a cap grows to what
  // its cluster must get.
  bool limits_yield = false;
};

// `full` gets the eligible clusters that can take none.
[[nodiscard]] Problem SharingProblem(const Cycle& cycle, std::span<Candidate> all,
                                     const Sharing& sharing, std::vector<Problem::Item>& full);

// For a whole that goes to each chosen cluster. Those that `must_stay` must all be chosen.
[[nodiscard]] Problem ChoosingProblem(const Cycle& cycle, std::span<Candidate* const> preferred,
                                      const std::function<bool(const Candidate&)>& must_stay);

// Gives the problem's counts to its clusters, and lists those that get any in `chosen`. Where the
// problem has no total, each of those gets `whole`.
void Adopt(const Problem& problem, const std::vector<std::int64_t>& counts, std::int32_t whole,
           std::span<Candidate> candidates, Chosen& chosen);

}  // namespace placement::repair
