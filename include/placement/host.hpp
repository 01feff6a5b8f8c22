#pragma once

#include <chrono>
#include <cstdint>
#include <string>

#include "placement/decision.hpp"
#include "placement/model/request.hpp"
#include "placement/status.hpp"

// What the embedding program supplies to a Scheduler. Each is called from any thread.
namespace placement {

// The source of time for expiries and timeouts. Its time must never go back.
class Clock {
 public:
  using Duration = std::chrono::steady_clock::duration;
  using Time = std::chrono::steady_clock::time_point;

  virtual ~Clock() = default;
  [[nodiscard]] virtual Time Now() const = 0;
};

// Carries decisions out. It may apply changes to the cache, but must not call the Scheduler about
// the workload that it was called for.
class HostClient {
 public:
  // A running pod to evict.
  struct Victim {
    std::string cluster;
    ObjectRef pod;
    ObjectRef preemptor;  // The workload that needs its room.
  };

  virtual ~HostClient() = default;
  // Carries out decision.placement(). An error fails the request with kBindFailed, and its room is
  // given back.
  virtual Status Bind(const Request& request, const Decision& decision) = 0;
  // Evicts one pod. An error becomes a warning of the preemptor's decision.
  virtual Status Evict(const Victim& victim) = 0;
};

// Something that happened to an object, with the fields of a Kubernetes Event.
struct Event {
  enum class Type : std::uint8_t { kNormal, kWarning };
  ObjectRef object;
  std::string cluster;  // The member cluster that `object` is in. Empty if it is in none.
  Type type = Type::kNormal;
  std::string reason;  // "Scheduled", "FailedScheduling", "Preempted", or a plugin's own.
  std::string action;  // What was being done, such as "Binding" or "Preempting".
  std::string message;
};

// Receives the events of a Scheduler, its plugins or a Scaler.
class EventRecorder {
 public:
  virtual ~EventRecorder() = default;
  virtual void Record(const Event& event) = 0;
};

}  // namespace placement
