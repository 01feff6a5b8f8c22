#pragma once

#include <atomic>
#include <cstdint>
#include <functional>
#include <string>

#include "placement/controller.hpp"
#include "src/karmada/controller/write.hpp"

namespace placement::controller {

// One candidate for a Lease. No clocks are compared: a holder has gone once its record has stood
// still for the record's duration, by the clock of whoever watches it. A holder counts on two
// thirds of that from before its last renewal, which leaves the rest for its writes to end.
class Lease {
 public:
  Lease(LeaseOptions options, std::string identity, Send send,
        std::function<Time()> now = Time::clock::now);

  // Takes or renews the lease if it may. Another's holding it is no error. Call it every period(),
  // and Release, from one thread at a time.
  Status Attempt();
  // Only looks. Call it in place of Attempt, for a Lease that is never to be taken.
  Result<bool> IsHeldByAnother();
  // Lets the next candidate in at once. REQUIRES: no write can still arrive.
  Status Release();

  [[nodiscard]] Duration period() const { return Duration(options_.duration) * 2 / 15; }

  // These are safe from any thread. A lease that has been lost is never taken again.
  [[nodiscard]] bool held() const { return now_() < held_until_.load(); }
  [[nodiscard]] bool lost() const { return ever_held_ && !held(); }
  // How long a call that starts now may take, and still end before the lease can pass on.
  [[nodiscard]] Duration time_for_call() const;

 private:
  struct Record {
    std::string version;  // Empty if there is no Lease.
    std::string holder;
    std::int64_t seconds = 0;
    std::int64_t transitions = 0;
  };

  Result<kube::Response> Call(kube::Call call) const;
  Result<Record> Read() const;
  void Note(const Record& record);
  Result<kube::Response> Store(const Record& record, const std::string& holder) const;

  const LeaseOptions options_;
  const std::string identity_;
  const std::string collection_;
  const Send send_;
  const std::function<Time()> now_;

  std::string seen_version_;
  Time free_at_ = Time::min();
  std::atomic<Time> held_until_ = Time::min();
  std::atomic<bool> ever_held_ = false;
};

}  // namespace placement::controller
