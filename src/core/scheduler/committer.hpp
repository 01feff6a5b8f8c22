#pragma once

#include <mutex>
#include <span>
#include <string>
#include "src/core/engine/placer.hpp"
#include "src/core/scheduler/binding_cycle.hpp"
#include "src/core/scheduler/services.hpp"
#include "src/core/scheduler/workload_locks.hpp"

namespace placement {

[[nodiscard]] bool HasVictims(const Unit& unit, std::span<const Decision> decisions);

// Turns requests into room in the cache, without holding the cache's write lock while it decides.
// Safe to call from any thread.
class Committer {
 public:
  struct Call {
    const DecideOptions& options;
    std::span<const Request> requests;
    std::span<Decision> decisions;  // One for each request.
    bool has_earlier = false;  // `decisions` holds answers, which are kept if they are still right.
    bool grouped = false;      // Some request is of a PodGroup.
  };

  struct Committed {
    std::size_t count = 0;  // How many of the units, from the first, have their final decisions.
    // Held if the call is grouped. A PodGroup is counted from its reservations, so no other commit
    // may go by these before their permits have run.
    std::unique_lock<std::mutex> permits;
  };

  Committer(Services& services, BindingCycle& cycle) : services_(services), cycle_(cycle) {}

  // Settles at least the first unit. The caller must hold the locks of the units' workloads.
  [[nodiscard]] Committed Commit(const Call& call, std::span<const Unit> units);

 private:
  std::size_t Publish(const Call& call, std::span<const Unit> units, const Snapshot& base,
                      const Fork& decided);

  Services& services_;
  BindingCycle& cycle_;
  WorkloadLocks turn_;  // Has one key, which is held to publish.
};

}  // namespace placement
