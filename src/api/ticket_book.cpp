#include "src/api/ticket_book.hpp"

#include <utility>
#include <vector>

namespace placement::api {

void TicketBook::Put(const ObjectRef& workload, Ticket ticket, Clock::Time now) {
  Key key = KeyOf(ticket.decision.request);
  Entry entry{workload, std::make_shared<const Ticket>(std::move(ticket)), now};
  const std::scoped_lock lock(mutex_);
  entries_[std::move(key)] = std::move(entry);
}

void TicketBook::Update(const Ticket& ticket) {
  const std::scoped_lock lock(mutex_);
  const auto found = entries_.find(KeyOf(ticket.decision.request));
  if (found != entries_.end() && found->second.ticket->phase == Ticket::Phase::kWaiting)
    found->second.ticket = std::make_shared<const Ticket>(ticket);
}

void TicketBook::Erase(const ObjectRef& request) {
  const std::scoped_lock lock(mutex_);
  entries_.erase(KeyOf(request));
}

std::optional<TicketBook::Entry> TicketBook::Find(const ObjectRef& request) const {
  const std::scoped_lock lock(mutex_);
  const auto found = entries_.find(KeyOf(request));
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
    const auto found = entries_.find(KeyOf(seen.ticket->decision.request));
    if (found == entries_.end() || found->second.ticket != seen.ticket) continue;
    if (is_alive) {
      found->second.alive_at = now;
    } else if (now - seen.alive_at > patience) {
      entries_.erase(found);
    }
  }
}

}  // namespace placement::api
