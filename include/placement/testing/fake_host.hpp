#pragma once

#include <atomic>
#include <mutex>
#include <string>
#include <vector>

#include "placement/host.hpp"

// Stand-ins for what a host supplies. All are safe to call from any thread.
namespace placement::testing {

// Starts at the epoch, and moves only when it is told to.
class FakeClock final : public Clock {
 public:
  [[nodiscard]] Time Now() const override { return Time(Duration(ticks_.load())); }
  void Advance(Duration by) { ticks_ += by.count(); }

 private:
  std::atomic<Duration::rep> ticks_ = 0;
};

// A HostClient that records its calls and changes nothing.
class FakeClient final : public HostClient {
 public:
  Status Bind(const Request& request, const Decision& decision) override;
  Status Evict(const Victim& victim) override;

  // From now on, calls about a workload or a pod of this name fail.
  void Refuse(std::string name);

  // Returns the calls in order, refused ones too, such as "bind web a:2 b:3" and "evict
  // a/default/old".
  [[nodiscard]] std::vector<std::string> calls() const;

 private:
  Status Note(std::string call, const std::string& name);

  mutable std::mutex mutex_;
  std::vector<std::string> calls_;
  std::vector<std::string> refused_;
};

// An EventRecorder that keeps the events, in order, for a test to read.
class FakeEventRecorder final : public EventRecorder {
 public:
  void Record(const Event& event) override;

  [[nodiscard]] std::vector<Event> events() const;

 private:
  mutable std::mutex mutex_;
  std::vector<Event> events_;
};

}  // namespace placement::testing
