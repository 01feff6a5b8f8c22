#pragma once

#include <atomic>
#include <cstddef>
#include <vector>

#include "src/remote/net/server/probes.hpp"

namespace placement::controller {

// How the controller is doing. Written and read from any thread.
struct Vitals {
  using Count = std::atomic<std::size_t>;

  [[nodiscard]] std::vector<net::Metric> Metrics() const {
    return {
        {"ready", "1 if the view of the control plane is current", ready ? 1U : 0U},
        {"leading", "1 if it holds the Lease", leading ? 1U : 0U},
        {"yielding", "1 if it writes nothing, since Karmada's scheduler may be running",
         yielding ? 1U : 0U},
        {"unread_members", "Members that cannot be read whole", unread_members},
        {"queued", "Bindings yet to be decided", queued},
        {"waiting", "Bindings that are tried again when room comes free", waiting},
        {"writing", "Bindings whose answer is on its way", writing},
        {"scheduled_total", "Decisions that found a place", scheduled},
        {"unschedulable_total", "Decisions that found none", failed},
        {"written_total", "Answers written", written},
        {"conflicts_total", "Answers that a change of their binding overtook", conflicts},
        {"failed_writes_total", "Answers that were refused or got no reply", failed_writes},
        {"lost_events_total", "Events that were dropped or refused", lost_events},
        {"moved_replicas_total", "Replicas that it has set out to bring home", moved},
        {"compared_total", "Answers that the shadow has looked at", compared},
        {"differences_total", "Those that it has reported", differences},
    };
  }

  std::atomic<bool> ready = false;
  std::atomic<bool> leading = false;
  std::atomic<bool> yielding = false;
  Count unread_members = 0;
  Count queued = 0, waiting = 0, writing = 0;
  Count scheduled = 0, failed = 0, moved = 0;
  Count written = 0, conflicts = 0, failed_writes = 0, lost_events = 0;
  Count compared = 0, differences = 0;
};

}  // namespace placement::controller
