#pragma once

#include <condition_variable>
#include <functional>
#include <mutex>
#include <stop_token>
#include <utility>
#include <vector>

#include "src/controller/options.hpp"

namespace placement::controller {

// Hands work from any thread to the one that calls Serve.
class Mailbox {
 public:
  void Post(std::function<void()> task) {
    const std::scoped_lock lock(mutex_);
    tasks_.push_back(std::move(task));
    posted_.notify_one();
  }
  void Wake() {
    Post([] {});
  }

  // Waits until there is work or the deadline has come, and does all that there is.
  void Serve(Time deadline, const std::stop_token& stop) {
    std::unique_lock lock(mutex_);
    posted_.wait_until(lock, stop, deadline, [&] { return !tasks_.empty(); });
    const std::vector<std::function<void()>> tasks = std::exchange(tasks_, {});
    lock.unlock();
    for (const std::function<void()>& task : tasks) task();
  }

 private:
  std::mutex mutex_;
  std::condition_variable_any posted_;
  std::vector<std::function<void()>> tasks_;
};

}  // namespace placement::controller
