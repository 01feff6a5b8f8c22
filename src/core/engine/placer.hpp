#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "placement/engine.hpp"
#include "src/core/engine/cycle.hpp"
#include "src/core/framework/parallelizer.hpp"
#include "src/core/framework/pipeline.hpp"

namespace placement {

struct Engine::Impl {
  Impl(Pipeline made, int threads) : pipeline(std::move(made)), parallelizer(threads) {}

  Pipeline pipeline;
  Parallelizer parallelizer;
};

// Requests that are placed together or not at all. Most are a single request.
struct Unit {
  enum class Need : std::uint8_t { kAll, kMinMember };
  std::vector<std::size_t> members;  // Positions among the requests.
  Need need = Need::kAll;
};

// Highest priority first, then in order. A PodGroup's members join the first of them.
[[nodiscard]] std::vector<Unit> UnitsOf(std::span<const Request> requests);

// Decides requests on a fork and takes their room in it.
struct Placer {
  const Pipeline& pipeline;
  const Parallelizer& parallelizer;
  DecideOptions options;
  bool for_cache = false;  // The fork will be published, so its holds must follow later changes.
  // Earlier decisions that no longer hold fail with kConflict, and are not made again.
  bool only_checks = false;

  // Seats the pending pods of `fork`, and otherwise changes it only if the decision takes room.
  // `earlier` is kept if it still holds, and may be null.
  Decision Place(Fork& fork, const Request& request, const Decision* earlier = nullptr) const;

  // The same for a member of a gang. Both fields are those of CycleOptions.
  struct Role {
    CycleOptions::Partly partly = CycleOptions::Partly::kIfRunning;
    std::span<const detail::Addition> arranged;
  };
  Decision Place(Fork& fork, const Request& request, const Decision* earlier,
                 const Role& role) const;

  // The same for a unit, writing each member's entry of `decisions`. With `recheck`, those hold
  // earlier decisions.
  void Place(Fork& fork, std::span<const Request> requests, const Unit& unit, bool recheck,
             std::span<Decision> decisions) const;
};

}  // namespace placement
