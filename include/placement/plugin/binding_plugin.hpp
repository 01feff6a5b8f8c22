#pragma once

#include <cstdint>
#include <string>

#include "placement/plugin/handle.hpp"
#include "placement/plugin/plugin.hpp"

// What a Scheduler does with a decision, in order: reserve, permit, wait, bind. A failure at any
// step unreserves, gives the room back and fails the request.
namespace placement {

// A decision on its way to being bound. Valid while the call that gave it runs.
struct BindContext {
  const Request& request;
  const Decision& decision;
  Handle& handle;
  CycleState& state;  // Lasts from Reserve to PostBind or Unreserve.
};

// Is told when room is reserved and when it is given back. The engine has already counted the
// replicas in every column of the snapshot, derived ones too, so a Reserver is only for state that
// lies outside the snapshot.
class Reserver : public virtual Plugin {
 public:
  // Called in the profile's order, up to the first error.
  virtual Status Reserve(const BindContext& context) const = 0;
  // Called for all reservers, in reverse, on a failure, a release or an expiry before the placement
  // is confirmed: also for those whose Reserve never ran. It must be idempotent and must not throw.
  virtual void Unreserve(const BindContext& context) const = 0;
};

// Lets a reserved placement go on, makes it wait, or fails it.
class Permitter : public virtual Plugin {
 public:
  struct Verdict {
    enum class Kind : std::uint8_t { kAllow, kWait, kReject };
    Kind kind = Kind::kAllow;
    Clock::Duration timeout{};
    std::string message;

    static Verdict Allow() { return {}; }
    // Waits until WaitingPlacement::Allow is called with this plugin's name. The timeout is capped
    // at 15 minutes.
    static Verdict Wait(Clock::Duration timeout) { return {Kind::kWait, timeout}; }
    static Verdict Reject(std::string message) { return {Kind::kReject, {}, std::move(message)}; }
  };

  // Permits run for one placement at a time, so a plugin sees all that waited before.
  virtual Verdict Permit(const BindContext& context) const = 0;
  // Called for a request that found no place, so that the plugin can reject placements that wait
  // for it.
  virtual void OnUnschedulable(const BindContext& /*context*/) const {}
};

// Carries a permitted placement out.
class Binder : public virtual Plugin {
 public:
  enum class Outcome : std::uint8_t { kSkipped, kBound };

  // Called for all binders, up to the first error.
  virtual Status PreBind(const BindContext& /*context*/) const { return {}; }
  // The binders are called in order until one does not return kSkipped. If all skip, the HostClient
  // binds the placement. If there is no HostClient either, the host must bind it and call Confirm.
  virtual Result<Outcome> Bind(const BindContext& /*context*/) const { return Outcome::kSkipped; }
  // Called for all binders, once the placement is bound or confirmed. It must not throw.
  virtual void PostBind(const BindContext& /*context*/) const {}
};

}  // namespace placement
