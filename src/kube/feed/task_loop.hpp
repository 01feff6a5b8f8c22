#pragma once

#include <chrono>
#include <condition_variable>
#include <functional>
#include <map>
#include <mutex>
#include <stop_token>
#include <thread>

namespace placement::kube {

// One thread that runs tasks in the order of their times. Safe to call from any thread.
class TaskLoop {
 public:
  using Task = std::function<void()>;

  TaskLoop() = default;
  TaskLoop(const TaskLoop&) = delete;
  TaskLoop& operator=(const TaskLoop&) = delete;
  ~TaskLoop() { Stop(); }

  // `after_round` follows each run of tasks that were due together.
  void Start(Task after_round = {});
  // Waits for the task under way. No other runs after it.
  void Stop();

  void Post(Task task, std::chrono::milliseconds delay = {});
  // For a task that blocks.
  [[nodiscard]] std::stop_token stop_token() const { return stop_.get_token(); }

 private:
  using Time = std::chrono::steady_clock::time_point;

  void Run(const Task& after_round);

  std::mutex mutex_;
  std::condition_variable posted_;
  std::multimap<Time, Task> tasks_;
  std::stop_source stop_;
  std::thread thread_;
};

}  // namespace placement::kube
