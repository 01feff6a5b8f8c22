#include "src/frontends/session/ticket_book.hpp"

#include <utility>
#include <vector>

namespace placement::frontend {

TicketBook::Key TicketBook::Resolve(const ObjectRef& name) const {
  const auto found = workloads_.find(KeyOf(name));
  return found != workloads_.end() ? found->second : KeyOf(name);
}

void TicketBook::EraseKey(const Key& workload) {
  const auto found = entries_.find(workload);
  if (found == entries_.end()) return;
  const auto alias = workloads_.find(KeyOf(found->second.ticket->decision.request));
  if (alias != workloads_.end() && alias->second == workload) workloads_.erase(alias);
  entries_.erase(found);
}

void TicketBook::Put(const ObjectRef& workload, Ticket ticket, Clock::Time now) {
  const Key key = KeyOf(workload);
  Key request = KeyOf(ticket.decision.request);
  Entry entry{workload, std::make_shared<const Ticket>(std::move(ticket)), now};
  const std::scoped_lock lock(mutex_);
  // Two calls for one workload may get here in either order.
  const auto old = entries_.find(key);
  if (old != entries_.end() && entry.ticket->id != ReservationId::kNone &&
      old->second.ticket->id > entry.ticket->id) {
    return;
  }
  EraseKey(key);
  if (request != key) workloads_[std::move(request)] = key;
  entries_.emplace(key, std::move(entry));
}

void TicketBook::Update(const Ticket& ticket) {
  const std::scoped_lock lock(mutex_);
  const auto found = entries_.find(Resolve(ticket.decision.request));
  if (found != entries_.end() && found->second.ticket->id == ticket.id)
    found->second.ticket = std::make_shared<const Ticket>(ticket);
}

void TicketBook::Erase(const Entry& entry) {
  const Key key = KeyOf(entry.workload);
  const std::scoped_lock lock(mutex_);
  const auto found = entries_.find(key);
  if (found != entries_.end() && found->second.ticket->id == entry.ticket->id) EraseKey(key);
}

std::optional<TicketBook::Entry> TicketBook::Find(const ObjectRef& name) const {
  const std::scoped_lock lock(mutex_);
  const auto found = entries_.find(Resolve(name));
  return found == entries_.end() ? std::nullopt : std::optional(found->second);
}

// `alive` asks the Scheduler, which may call Update under its own locks, so it runs without ours.
void TicketBook::Sweep(Clock::Time now, Clock::Duration patience,
                       const std::function<bool(const Entry&)>& alive) {
  std::unique_lock lock(mutex_);
  std::vector<Entry> all;
  all.reserve(entries_.size());
  for (const auto& each : entries_) all.push_back(each.second);
  for (const Entry& seen : all) {
    lock.unlock();
    const bool is_alive = alive(seen);
    lock.lock();
    const auto found = entries_.find(KeyOf(seen.workload));
    if (found == entries_.end() || found->second.ticket != seen.ticket) continue;
    if (is_alive) {
      found->second.alive_at = now;
    } else if (now - seen.alive_at > patience) {
      EraseKey(KeyOf(seen.workload));
    }
  }
}

}  // namespace placement::frontend
