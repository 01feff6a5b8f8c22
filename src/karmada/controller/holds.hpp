#pragma once

#include <map>
#include <optional>
#include <string>

#include <tuple>
#include "placement/controller.hpp"
#include "placement/scheduler.hpp"
#include "src/karmada/controller/binding.hpp"

namespace placement::controller {

// Keeps the scheduler's reservations in step with the bindings, whoever places those. Replicas that
// the fleet does not show keep their room for as long as a member has not accepted them, and for
// `hold_for` after that. So the scheduler's own expiries must be out of the way: see Unexpiring.
class Holds {
 public:
  static SchedulerOptions Unexpiring(SchedulerOptions options);

  Holds(Scheduler& scheduler, Duration hold_for) : scheduler_(scheduler), hold_for_(hold_for) {}

  // A workload has one reservation, which belongs to the first binding to ask. Returns that one.
  const std::string& Claim(const ObjectRef& workload, const std::string& binding);
  // Gives up the claim and its room, if they are this binding's.
  void Drop(const ObjectRef& workload, const std::string& binding);

  // The rest require a claim.
  void Reserved(const ObjectRef& workload, const Totals& totals);
  // Says that replicas which had a place have been given room anew, so `hold_for` starts over.
  void Renew(const ObjectRef& workload);
  void Confirm(const ObjectRef& workload);
  // Makes the reservation that of the binding as it stands. Returns when to call again, if ever.
  // Unless it is `urgent`, that may come after some decisions.
  std::optional<Time> Follow(const Request& binding, bool urgent, Time now);

  // Whether some of its replicas have lost the room that was held for them.
  [[nodiscard]] bool IsDisplaced(const ObjectRef& workload) const;

  // Call it before deciding.
  Status Refresh(Time now);
  // Whether room may have come free since the last call.
  bool TakeFreed();

 private:
  struct Hold {
    ObjectRef workload;
    std::string binding;
    Totals totals;
    bool confirmed = true;
    bool replaces = false;  // Confirming it gives up the room of an earlier placement.
    std::optional<Time> ends;
    bool ended = false;
    std::ptrdiff_t finished_in = 0;  // The clusters in which its Job has finished.
  };

  using Key = std::tuple<std::string, std::string, std::string>;
  static Key KeyOf(const ObjectRef& workload) {
    return {workload.kind, workload.namespace_name, workload.name};
  }

  void Release(const ObjectRef& workload);

  Scheduler& scheduler_;
  const Duration hold_for_;
  std::map<Key, Hold> holds_;
  std::optional<Time> rebuild_at_ = Time::min();
  Time rested_at_ = Time::min();  // From the last rebuild, which looks at every binding.
  bool freed_ = false;
};

}  // namespace placement::controller
