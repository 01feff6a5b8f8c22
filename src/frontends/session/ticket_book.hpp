#pragma once

#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <tuple>

#include "placement/scheduler.hpp"

namespace placement::frontend {

// The latest ticket of each request, so that a caller can name it by its workload or its binding,
// and can ask how a wait ended. Safe from any thread.
class TicketBook {
 public:
  struct Entry {
    ObjectRef workload;
    std::shared_ptr<const Ticket> ticket;
    Clock::Time alive_at;  // When it was last known to hold room.
  };

  void Put(const ObjectRef& workload, Ticket ticket, Clock::Time now);
  // Takes the verdict on a ticket that waited.
  void Update(const Ticket& ticket);
  // Forgets the ticket unless a later one has taken its place.
  void Erase(const Entry& entry);
  [[nodiscard]] std::optional<Entry> Find(const ObjectRef& name) const;

  // Forgets those that have not been `alive` for `patience`.
  void Sweep(Clock::Time now, Clock::Duration patience,
             const std::function<bool(const Entry&)>& alive);

 private:
  using Key = std::tuple<std::string, std::string, std::string>;
  static Key KeyOf(const ObjectRef& request) {
    return {request.kind, request.namespace_name, request.name};
  }

  // These two need the lock.
  [[nodiscard]] Key Resolve(const ObjectRef& name) const;
  void EraseKey(const Key& workload);

  mutable std::mutex mutex_;
  std::map<Key, Entry> entries_;  // By workload.
  std::map<Key, Key> workloads_;  // By Decision::request, where that is a binding.
};

}  // namespace placement::frontend
