#include "src/core/scheduler/waiting_room.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <chrono>

namespace placement {
namespace {

constexpr Clock::Duration kLongestWait = std::chrono::minutes(15);

// As Go writes a duration, which is what kube-scheduler's message has: "15m0s", "1.5s".
std::string Spell(Clock::Duration duration) {
  const auto minutes = std::chrono::duration_cast<std::chrono::minutes>(duration);
  const double seconds = std::chrono::duration<double>(duration - minutes).count();
  return minutes.count() > 0 ? fmt::format("{}m{:g}s", minutes.count(), seconds)
                             : fmt::format("{:g}s", seconds);
}

Failure RejectedBy(std::string_view plugin, std::string_view message) {
  return {.message = std::string(message), .limited_by = std::string(plugin)};
}

}  // namespace

// One party. The room's mutex guards it.
struct WaitingRoom::Table : std::enable_shared_from_this<Table> {
  struct Pending {
    const Entry* member;
    Wait wait;
    Clock::Time deadline;
  };

  Party party;
  std::vector<Pending> pending;  // Empty once there is a verdict.
  std::optional<Failure> rejection;
  decltype(deadlines_)::iterator timer;

  [[nodiscard]] const Pending& soonest() const {
    return *std::ranges::min_element(pending, {}, &Pending::deadline);
  }
};

class WaitingRoom::Seat final : public WaitingPlacement {
 public:
  Seat(std::weak_ptr<WaitingRoom> room, std::shared_ptr<Table> table, const Entry& member)
      : room_(std::move(room)),
        table_(std::move(table)),
        member_(member),
        decision_(member.decision) {}

  [[nodiscard]] const Request& request() const override { return member_.request; }
  [[nodiscard]] const Decision& decision() const override { return decision_; }
  [[nodiscard]] const Table& table() const { return *table_; }

  [[nodiscard]] std::vector<std::string> PendingPlugins() const override {
    std::vector<std::string> plugins;
    const std::shared_ptr<WaitingRoom> room = room_.lock();
    if (room == nullptr) return plugins;
    const std::scoped_lock lock(room->mutex_);
    for (const Table::Pending& each : table_->pending) {
      if (each.member == &member_) plugins.push_back(each.wait.plugin);
    }
    return plugins;
  }

  void Allow(std::string_view plugin) override {
    WhileOpen([&](WaitingRoom& room) {
      std::erase_if(table_->pending, [&](const Table::Pending& each) {
        return each.member == &member_ && each.wait.plugin == plugin;
      });
      if (table_->pending.empty()) return room.Conclude(*table_, std::nullopt);
      room.deadlines_.erase(table_->timer);
      table_->timer = room.deadlines_.emplace(table_->soonest().deadline, table_);
    });
  }

  void Reject(std::string_view plugin, std::string_view message) override {
    WhileOpen([&](WaitingRoom& room) { room.Conclude(*table_, RejectedBy(plugin, message)); });
  }

 private:
  // A deadline that has passed was the first verdict, even if nobody has ticked since.
  template <typename Act>
  void WhileOpen(const Act& act) {
    const std::shared_ptr<WaitingRoom> room = room_.lock();
    if (room == nullptr) return;
    const Clock::Time now = room->clock_->Now();
    {
      const std::scoped_lock lock(room->mutex_);
      if (table_->pending.empty()) return;
      room->TimeOut(*table_, now);
      if (!table_->pending.empty()) act(*room);
      if (!table_->pending.empty()) return;
    }
    if (room->wake_) room->wake_();
  }

  std::weak_ptr<WaitingRoom> room_;
  std::shared_ptr<Table> table_;
  const Entry& member_;  // The table keeps it alive.
  Decision decision_;    // A copy, since a verdict changes the entry's.
};

Clock::Time WaitingRoom::Admit(const Party& party, const std::vector<std::vector<Wait>>& waits) {
  const Clock::Time now = clock_->Now();
  const auto table = std::make_shared<Table>();
  table->party = party;
  const std::scoped_lock lock(mutex_);
  for (std::size_t i = 0; i < party.size(); ++i) {
    for (Wait wait : waits[i]) {
      wait.timeout = std::clamp(wait.timeout, Clock::Duration::zero(), kLongestWait);
      table->pending.push_back({party[i].get(), wait, now + wait.timeout});
    }
    seats_[party[i]->key] = std::make_shared<Seat>(weak_from_this(), table, *party[i]);
  }
  table->timer = deadlines_.emplace(table->soonest().deadline, table);
  return table->timer->first;
}

void WaitingRoom::Conclude(Table& table, std::optional<Failure> rejection) {
  table.pending.clear();
  table.rejection = std::move(rejection);
  concluded_.push_back(table.shared_from_this());
  deadlines_.erase(table.timer);
}

void WaitingRoom::TimeOut(Table& table, Clock::Time now) {
  const Table::Pending& first = table.soonest();
  if (first.deadline > now) return;
  Conclude(table, RejectedBy(first.wait.plugin,
                             fmt::format("rejected due to timeout after waiting {} at plugin {}",
                                         Spell(first.wait.timeout), first.wait.plugin)));
}

std::shared_ptr<WaitingPlacement> WaitingRoom::Find(const std::string& key) const {
  const std::scoped_lock lock(mutex_);
  const auto found = seats_.find(key);
  return found != seats_.end() ? found->second : nullptr;
}

std::vector<std::shared_ptr<WaitingPlacement>> WaitingRoom::List() const {
  const std::scoped_lock lock(mutex_);
  std::vector<std::shared_ptr<WaitingPlacement>> all;
  all.reserve(seats_.size());
  for (const auto& entry : seats_) all.push_back(entry.second);
  return all;
}

void WaitingRoom::Dismiss(const std::string& key, std::string_view message) {
  const std::shared_ptr<WaitingPlacement> seat = Find(key);
  if (seat == nullptr) return;
  seat->Reject("", message);
  const std::scoped_lock lock(mutex_);
  seats_.erase(key);
}

std::optional<WaitingRoom::Verdict> WaitingRoom::TakeVerdict(
    const std::function<bool(const Party&)>& claim) {
  const Clock::Time now = clock_->Now();
  const std::scoped_lock lock(mutex_);
  while (!deadlines_.empty() && deadlines_.begin()->first <= now)
    TimeOut(*deadlines_.begin()->second, now);
  const auto found =
      std::ranges::find_if(concluded_, [&](const auto& table) { return claim(table->party); });
  if (found == concluded_.end()) return std::nullopt;
  const std::shared_ptr<Table> table = *found;
  concluded_.erase(found);
  for (const std::shared_ptr<Entry>& member : table->party) {
    const auto seat = seats_.find(member->key);
    if (seat != seats_.end() && &seat->second->table() == table.get()) seats_.erase(seat);
  }
  return Verdict{table->party, table->rejection};
}

std::optional<Clock::Time> WaitingRoom::NextDeadline() const {
  const std::scoped_lock lock(mutex_);
  return deadlines_.empty() ? std::nullopt : std::optional(deadlines_.begin()->first);
}

}  // namespace placement
