#pragma once

#include <chrono>
#include <condition_variable>
#include <cstddef>
#include <functional>
#include <map>
#include <mutex>
#include <stop_token>
#include <thread>
#include <vector>

namespace placement::kube {

using Task = std::function<void()>;

// Tasks that run in the order in which they fall due: on the queue's own threads once it has been
// started, or else on the one that calls Serve. Any thread may post.
class TaskQueue {
 public:
  using Clock = std::chrono::steady_clock;

  TaskQueue() = default;
  TaskQueue(const TaskQueue&) = delete;
  TaskQueue& operator=(const TaskQueue&) = delete;
  ~TaskQueue() { Stop(); }

  void Post(Task task, Clock::time_point due = Clock::now());
  // Ends a wait in Serve.
  void Wake() {
    Post([] {});
  }

  // Waits until a task is due or the deadline has come, and runs all that are due by then.
  void Serve(Clock::time_point deadline, const std::stop_token& stop);

  // One thread. `after_round` follows each run of tasks that were due together.
  void StartLoop(Task after_round = {});
  // Threads that take one task at a time, so that a slow task holds up no other.
  void StartPool(int threads);
  // Waits for the tasks that those threads are running. They start no other.
  void Stop();
  // For a task of those threads that blocks.
  [[nodiscard]] std::stop_token stop_token() const { return stop_.get_token(); }

 private:
  void RunDue(std::size_t most, Clock::time_point deadline, const std::stop_token& stop);
  [[nodiscard]] Clock::time_point NextDue() const;  // REQUIRES: mutex_ is held.

  std::mutex mutex_;
  std::condition_variable_any posted_;
  std::multimap<Clock::time_point, Task> tasks_;
  std::stop_source stop_;
  std::vector<std::jthread> threads_;
};

}  // namespace placement::kube
