#include "src/kube/task_pool.hpp"

namespace placement::kube {

TaskPool::TaskPool(int threads) {
  for (int i = 0; i < threads; ++i) threads_.emplace_back([this] { Work(); });
}

void TaskPool::Post(std::function<void()> task, Clock::time_point due) {
  const std::scoped_lock lock(mutex_);
  tasks_.emplace(due, std::move(task));
  changed_.notify_all();
}

void TaskPool::Stop() {
  {
    const std::scoped_lock lock(mutex_);
    stopping_ = true;
  }
  changed_.notify_all();
  threads_.clear();
}

void TaskPool::Work() {
  std::unique_lock lock(mutex_);
  while (!stopping_) {
    if (tasks_.empty()) {
      changed_.wait(lock);
    } else if (const Clock::time_point due = tasks_.begin()->first; due > Clock::now()) {
      changed_.wait_until(lock, due);
    } else {
      auto task = tasks_.extract(tasks_.begin());
      lock.unlock();
      task.mapped()();
      task = {};
      lock.lock();
    }
  }
}

}  // namespace placement::kube
