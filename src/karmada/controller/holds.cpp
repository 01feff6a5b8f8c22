#include "src/karmada/controller/holds.hpp"

#include <algorithm>
#include <tuple>
#include <utility>

namespace placement::controller {

SchedulerOptions Holds::Unexpiring(SchedulerOptions options) {
  options.reserved_for = options.confirmed_for = SchedulerOptions::kNever;
  return options;
}

const std::string& Holds::Claim(const ObjectRef& workload, const std::string& binding) {
  return holds_.try_emplace(KeyOf(workload), Hold{workload, binding}).first->second.binding;
}

void Holds::Drop(const ObjectRef& workload, const std::string& binding) {
  const auto found = holds_.find(KeyOf(workload));
  if (found != holds_.end() && found->second.binding != binding) return;
  if (found != holds_.end()) holds_.erase(found);
  Release(workload);
}

void Holds::Reserved(const ObjectRef& workload, const Totals& totals) {
  Hold& hold = holds_.at(KeyOf(workload));
  hold.confirmed = false;
  if (SameTotals(hold.totals, totals)) return;
  hold.replaces = !hold.totals.empty();
  hold.totals = totals;
  Renew(workload);
}

void Holds::Renew(const ObjectRef& workload) {
  Hold& hold = holds_.at(KeyOf(workload));
  hold.ends.reset();
  hold.ended = false;
}

void Holds::Confirm(const ObjectRef& workload) {
  Hold& hold = holds_.at(KeyOf(workload));
  if (std::exchange(hold.confirmed, true)) return;
  std::ignore = scheduler_.Confirm(workload);  // It fails only once the reservation has ended.
  if (std::exchange(hold.replaces, false)) freed_ = true;
}

std::optional<Time> Holds::Follow(const Request& binding, bool urgent, Time now) {
  Hold& hold = holds_.at(KeyOf(binding.workload));
  const std::ptrdiff_t finished_in =
      binding.finished ? std::ssize(binding.previous)
                       : std::ranges::count_if(binding.statuses, &MemberStatus::finished);
  if (SameTotals(hold.totals, binding.previous) && hold.finished_in == finished_in) {
    Confirm(binding.workload);
  } else {
    Release(binding.workload);
    hold = {.workload = binding.workload,
            .binding = hold.binding,
            .totals = binding.previous,
            .ended = binding.finished,
            .finished_in = finished_in};
    if (!hold.totals.empty() && !hold.ended)
      rebuild_at_ = std::min(rebuild_at_.value_or(Time::max()), urgent ? now : rested_at_);
  }
  if (hold.ended || hold.totals.empty() || !IsAppliedEverywhere(binding)) return std::nullopt;
  if (!hold.ends) return hold.ends = now + hold_for_;
  if (now < *hold.ends) return hold.ends;
  hold.ended = true;
  Release(binding.workload);
  return std::nullopt;
}

bool Holds::IsDisplaced(const ObjectRef& workload) const {
  const std::optional<Reservation> reservation = scheduler_.FindReservation(workload);
  return reservation && !reservation->displaced.empty();
}

Status Holds::Refresh(Time now) {
  if (!rebuild_at_ || now < *rebuild_at_) return {};
  const Time start = Time::clock::now();
  if (Status status = scheduler_.RebuildReservations(); !status.ok()) return status;
  // It has also held what is never going to show, such as pods that a member refuses to create.
  for (const auto& [key, hold] : holds_) {
    if (hold.ended && hold.confirmed) scheduler_.Release(hold.workload);
  }
  rebuild_at_.reset();
  rested_at_ = now + 10 * (Time::clock::now() - start);
  return {};
}

bool Holds::TakeFreed() { return std::exchange(freed_, false); }

void Holds::Release(const ObjectRef& workload) {
  scheduler_.Release(workload);
  freed_ = true;
}

}  // namespace placement::controller
