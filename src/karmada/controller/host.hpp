#pragma once

#include <functional>
#include <map>
#include <memory>
#include <set>
#include <string>

#include "placement/controller.hpp"
#include "placement/scheduler.hpp"
#include "src/karmada/controller/binding.hpp"
#include "src/karmada/controller/vitals.hpp"
#include "src/remote/kube/task_queue.hpp"
#include "src/remote/net/server/log.hpp"

namespace placement::controller {

// What a candidate and a shadow both run on. One thread serves the mailbox and does their work.
struct Host {
  // Starts the fleet, whose bindings reach `observe` through the mailbox, and waits until it has
  // been read. Drop the result before what `observe` refers to.
  Result<std::unique_ptr<kube::LiveFleet>> Watch(std::function<void(ObservedBinding)> observe);

  const ControllerOptions& options;
  const Surroundings& around;
  const net::Log log{around.log_level};
  Vitals vitals;
  kube::TaskQueue mailbox;
  // These two are called through the mailbox.
  std::function<void(const Ticket&)> on_verdict;
  std::function<void(const Reservation&)> on_displaced;
  std::unique_ptr<Scheduler> scheduler;
  std::map<std::string, kube::MemberReport> unread_members;  // By cluster.
  std::set<std::string> untold_members;  // Those of them that have had no event yet.
};

}  // namespace placement::controller
