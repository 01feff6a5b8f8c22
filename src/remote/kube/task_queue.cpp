#include "src/remote/kube/task_queue.hpp"

#include <algorithm>
#include <cstdint>
#include <utility>

namespace placement::kube {

void TaskQueue::Post(Task task, Clock::time_point due) {
  const std::scoped_lock lock(mutex_);
  tasks_.emplace(due, std::move(task));
  posted_.notify_all();
}

void TaskQueue::Serve(Clock::time_point deadline, const std::stop_token& stop) {
  RunDue(SIZE_MAX, deadline, stop);
}

void TaskQueue::StartLoop(Task after_round) {
  threads_.emplace_back([this, after_round = std::move(after_round), stop = stop_token()] {
    while (!stop.stop_requested()) {
      Serve(Clock::time_point::max(), stop);
      if (after_round) after_round();
    }
  });
}

void TaskQueue::StartPool(int threads) {
  for (int i = 0; i < threads; ++i) {
    threads_.emplace_back([this, stop = stop_token()] {
      while (!stop.stop_requested()) RunDue(1, Clock::time_point::max(), stop);
    });
  }
}

void TaskQueue::Stop() {
  stop_.request_stop();
  threads_.clear();
}

void TaskQueue::RunDue(std::size_t most, Clock::time_point deadline, const std::stop_token& stop) {
  std::vector<Task> due;
  {
    std::unique_lock lock(mutex_);
    while (!stop.stop_requested()) {
      const Clock::time_point until = std::min(deadline, NextDue());
      if (until <= Clock::now()) break;
      posted_.wait_until(lock, stop, until, [&] { return NextDue() < until; });
    }
    for (const Clock::time_point now = Clock::now(); due.size() < most && NextDue() <= now;)
      due.push_back(std::move(tasks_.extract(tasks_.begin()).mapped()));
  }
  for (const Task& task : due) {
    if (stop.stop_requested()) return;
    task();
  }
}

TaskQueue::Clock::time_point TaskQueue::NextDue() const {
  return tasks_.empty() ? Clock::time_point::max() : tasks_.begin()->first;
}

}  // namespace placement::kube
