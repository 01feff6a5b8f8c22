#include "src/kube/feed/task_loop.hpp"

#include <utility>
#include <vector>

namespace placement::kube {

void TaskLoop::Start(Task after_round) {
  thread_ = std::thread([this, after_round = std::move(after_round)] { Run(after_round); });
}

void TaskLoop::Stop() {
  stop_.request_stop();
  Post([] {});
  if (thread_.joinable()) thread_.join();
}

void TaskLoop::Post(Task task, std::chrono::milliseconds delay) {
  const std::scoped_lock lock(mutex_);
  tasks_.emplace(Time::clock::now() + delay, std::move(task));
  posted_.notify_one();
}

void TaskLoop::Run(const Task& after_round) {
  while (!stop_.stop_requested()) {
    std::vector<Task> due;
    {
      std::unique_lock lock(mutex_);
      const auto end = tasks_.upper_bound(Time::clock::now());
      for (auto it = tasks_.begin(); it != end; it = tasks_.erase(it))
        due.push_back(std::move(it->second));
      if (due.empty()) {
        if (tasks_.empty()) {
          posted_.wait(lock);
        } else {
          posted_.wait_until(lock, Time(tasks_.begin()->first));
        }
        continue;
      }
    }
    for (const Task& task : due) {
      if (stop_.stop_requested()) break;
      task();
    }
    if (after_round) after_round();
  }
}

}  // namespace placement::kube
