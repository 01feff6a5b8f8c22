#include "src/karmada/controller/writers.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

namespace placement::controller {

Writers::Writers(const ControllerOptions& options, Hooks hooks)
    : hooks_(std::move(hooks)), pause_(Duration(std::chrono::seconds(1)) / options.write_rate) {
  for (int i = 0; i < options.writers; ++i)
    threads_.emplace_back([this](const std::stop_token& stop) { Work(stop); });
}

Writers::~Writers() {
  for (std::jthread& thread : threads_) thread.request_stop();
}

void Writers::Add(std::vector<Write> writes) {
  const std::scoped_lock lock(mutex_);
  for (Write& write : writes) {
    const std::pair order(-std::int64_t{write.priority}, write.id);
    writes_.emplace(order, std::move(write));
    work_.notify_one();
  }
}

bool Writers::Drain(Time deadline) {
  std::unique_lock lock(mutex_);
  writes_.clear();
  work_.notify_all();
  idle_.wait_until(lock, deadline, [&] { return writing_ == 0 && !telling_ && events_.empty(); });
  events_.clear();
  return writing_ == 0;
}

void Writers::Work(const std::stop_token& stop) {
  const Send send = [&](kube::Call call) {
    AwaitTurn(stop);
    return hooks_.send(std::move(call));
  };
  const auto has_work = [&] { return !writes_.empty() || (!events_.empty() && !telling_); };
  std::unique_lock lock(mutex_);
  while (work_.wait(lock, stop, has_work) && !stop.stop_requested()) {
    if (!writes_.empty()) {
      const Write write = std::move(writes_.extract(writes_.begin()).mapped());
      ++writing_;
      lock.unlock();
      Carry(write, send);
      lock.lock();
      --writing_;
    } else {
      kube::Call event = std::move(events_.front());
      events_.pop_front();
      telling_ = true;
      lock.unlock();
      const Result<kube::Response> reply = send(std::move(event));
      if (!reply.ok() || !reply->ok())
        hooks_.on_lost_event(reply.ok() ? reply->Problem() : reply.status().ToString());
      lock.lock();
      telling_ = false;
    }
    idle_.notify_all();
  }
}

void Writers::Carry(const Write& write, const Send& send) {
  using std::chrono::system_clock;
  const Written written = Perform(write, send, system_clock::to_time_t(system_clock::now()));
  hooks_.on_written(write, written);
  if (!written.told) return;
  for (const Event& event : EventsOf(write, *written.told)) AddEvent(event);
}

void Writers::AddEvent(const Event& event) {
  constexpr std::size_t kMostEvents = 20'000;
  std::unique_lock lock(mutex_);
  if (events_.size() >= kMostEvents) {
    lock.unlock();
    return hooks_.on_lost_event("too many events are waiting");
  }
  last_event_at_ = std::max(std::chrono::system_clock::now(),
                            last_event_at_ + std::chrono::system_clock::duration(1));
  events_.push_back(CallToRecord(event, last_event_at_));
  work_.notify_one();
}

void Writers::AwaitTurn(const std::stop_token& stop) {
  constexpr Duration kSavedUp = std::chrono::milliseconds(100);
  std::unique_lock lock(mutex_);
  const Time turn = std::max(turn_, Time::clock::now() - kSavedUp);
  turn_ = turn + pause_;
  if (turn > Time::clock::now())
    std::condition_variable_any().wait_until(lock, stop, turn, [] { return false; });
}

}  // namespace placement::controller
