#pragma once

#include <chrono>
#include <cstdint>
#include <string>

#include "placement/decision.hpp"
#include "placement/model/request.hpp"
#include "placement/status.hpp"

// What the embedding program supplies to a Scheduler. Each is called from any thread.
namespace placement {

class Clock {
 public:
  using Duration = std::chrono::steady_clock::duration;
  using Time = std::chrono::steady_clock::time_point;

  virtual ~Clock() = default;
  [[nodiscard]] virtual Time Now() const = 0;
};

// Carries decisions out. It may apply changes to the cache, but must not call the Scheduler about
// the workload that it was called for.
class Client {
 public:
  virtual ~Client() = default;
  virtual Status Bind(const Request& request, const Decision& decision) = 0;
  virtual Status Evict(const std::string& cluster, const ObjectRef& pod) = 0;
};

struct Event {
  enum class Type : std::uint8_t { kNormal, kWarning };
  ObjectRef object;
  std::string cluster;  // Of `object`, if it is a member.
  Type type = Type::kNormal;
  std::string reason;  // "Scheduled", "FailedScheduling", "Preempted", or a plugin's own.
  std::string action;
  std::string message;
};

class EventRecorder {
 public:
  virtual ~EventRecorder() = default;
  virtual void Record(const Event& event) = 0;
};

}  // namespace placement
