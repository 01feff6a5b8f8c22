#pragma once

#include <chrono>
#include <condition_variable>
#include <functional>
#include <map>
#include <mutex>
#include <thread>
#include <vector>

namespace placement::kube {

// Threads that run tasks in the order in which they fall due. Safe to call from any thread.
class TaskPool {
 public:
  using Clock = std::chrono::steady_clock;

  explicit TaskPool(int threads);
  TaskPool(const TaskPool&) = delete;
  TaskPool& operator=(const TaskPool&) = delete;
  ~TaskPool() { Stop(); }

  void Post(std::function<void()> task, Clock::time_point due = Clock::now());
  // Waits for the tasks that are running. No other runs afterwards.
  void Stop();

 private:
  void Work();

  std::mutex mutex_;
  std::condition_variable changed_;
  std::multimap<Clock::time_point, std::function<void()>> tasks_;
  bool stopping_ = false;
  std::vector<std::jthread> threads_;
};

}  // namespace placement::kube
