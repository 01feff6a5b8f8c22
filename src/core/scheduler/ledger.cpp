#include "src/core/scheduler/ledger.hpp"

#include <algorithm>

#include "cache/binding_table.hpp"

namespace placement {

std::optional<ReservationLedger::Line> ReservationLedger::Find(const std::string& key) const {
  const std::scoped_lock lock(mutex_);
  const auto found = lines_.find(key);
  return found != lines_.end() ? std::optional(found->second) : std::nullopt;
}

std::vector<std::pair<std::string, ReservationLedger::Line>> ReservationLedger::List() const {
  const std::scoped_lock lock(mutex_);
  return {lines_.begin(), lines_.end()};
}

std::optional<std::string> ReservationLedger::KeyOf(ReservationId id) const {
  const std::scoped_lock lock(mutex_);
  const auto found = by_id_.find(id);
  return found != by_id_.end() ? std::optional(*found->second) : std::nullopt;
}

std::string ReservationLedger::KeyOf(const ObjectRef& name) const {
  const std::string key = detail::WorkloadKey(name);
  const std::scoped_lock lock(mutex_);
  const auto found = by_binding_.find(key);
  return found != by_binding_.end() ? *found->second : key;
}

ReservationId ReservationLedger::Open(const std::string& key, Line line) {
  std::unique_lock lock(mutex_);
  EraseLocked(key);
  const ReservationId id = line.id = ReservationId{++last_id_};
  const auto& [stored_key, stored] = *lines_.emplace(key, std::move(line)).first;
  by_id_.emplace(id, &stored_key);
  if (stored.binding) by_binding_[detail::WorkloadKey(*stored.binding)] = &stored_key;
  SetTimer(key, stored, std::move(lock));
  return id;
}

void ReservationLedger::Advance(const std::string& key, Ticket::Phase phase, Clock::Time expires) {
  std::unique_lock lock(mutex_);
  Line& line = lines_.at(key);
  expiries_.erase({line.expires, key});
  line.phase = phase;
  line.expires = expires;
  if (phase == Ticket::Phase::kBound) line.entry = nullptr;
  SetTimer(key, line, std::move(lock));
}

void ReservationLedger::Erase(const std::string& key) {
  const std::scoped_lock lock(mutex_);
  EraseLocked(key);
}

void ReservationLedger::EraseLocked(const std::string& key) {
  const auto found = lines_.find(key);
  if (found == lines_.end()) return;
  const Line& line = found->second;
  expiries_.erase({line.expires, key});
  by_id_.erase(line.id);
  if (line.binding) {
    // The binding's name may have passed to another workload since.
    const auto named = by_binding_.find(detail::WorkloadKey(*line.binding));
    if (named != by_binding_.end() && named->second == &found->first) by_binding_.erase(named);
  }
  lines_.erase(found);
}

void ReservationLedger::SetTimer(const std::string& key, const Line& line,
                                 std::unique_lock<std::mutex> lock) {
  // The end of a wait is the waiting room's to tell.
  if (line.phase != Ticket::Phase::kWaiting) expiries_.emplace(line.expires, key);
  if (line.expires >= promised_tick_) return;
  promised_tick_ = line.expires;
  lock.unlock();
  if (wake_) wake_();
}

std::optional<std::string> ReservationLedger::FindExpired(
    Clock::Time now, const std::function<bool(const std::string&)>& claim) const {
  const std::scoped_lock lock(mutex_);
  for (const auto& [expires, key] : expiries_) {
    if (expires > now) break;
    if (claim(key)) return key;
  }
  return std::nullopt;
}

std::optional<Clock::Time> ReservationLedger::PlanTick(
    const std::function<std::optional<Clock::Time>()>& other) {
  const std::scoped_lock lock(mutex_);
  promised_tick_ = other().value_or(Clock::Time::max());
  if (!expiries_.empty()) promised_tick_ = std::min(promised_tick_, expiries_.begin()->first);
  return promised_tick_ != Clock::Time::max() ? std::optional(promised_tick_) : std::nullopt;
}

}  // namespace placement
