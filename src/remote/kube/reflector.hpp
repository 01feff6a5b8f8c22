#pragma once

#include <atomic>
#include <memory>
#include <mutex>
#include <optional>
#include <random>

#include "src/remote/kube/line_splitter.hpp"
#include "src/remote/kube/list_turns.hpp"
#include "src/remote/kube/mirror.hpp"
#include "src/remote/kube/pages.hpp"
#include "src/remote/kube/transfer.hpp"
#include "src/remote/kube/watcher.hpp"

namespace placement::kube {

// What the watches of a Watcher share.
struct WatchServices {
  explicit WatchServices(const WatcherOptions& given) : options(given), turns(given.max_lists) {
    workers.StartPool(std::max(given.threads, 1));
    plugins.StartPool(2);
  }
  ~WatchServices() {
    workers.Stop();
    plugins.Stop();
  }

  const WatcherOptions options;
  ListTurns turns;
  TaskQueue workers;
  TaskQueue plugins;  // Apart, so that a slow exec plugin holds up no events.
  Multiplexer multiplexer;
};

// One watch: it lists, watches, and recovers. It has no thread, and takes a step on a worker
// whenever its transfer has news or a wait is over.
class Reflector : public std::enable_shared_from_this<Reflector> {
 public:
  Reflector(WatchServices& services, std::shared_ptr<Endpoint> endpoint, std::string prefix,
            std::shared_ptr<const Client> client, Collection collection,
            std::shared_ptr<WatchSink> sink);

  // These two are safe to call from any thread.
  void Wake();
  void Drop();

 private:
  using Clock = TaskQueue::Clock;
  class Outlet;

  [[nodiscard]] std::function<void()> Waker();
  void WakeAt(Clock::time_point time);
  void Step();
  void Begin();
  void OnPage(const Transfer::News& news, WatchSink& sink);
  void OnAbsent(const Transfer::News& news, WatchSink& sink);
  void OnStream(const Transfer::News& news, WatchSink& sink);
  // False if the stream cannot go on.
  bool ApplyEvents(const Transfer::News& news, WatchSink& sink);
  void OnRefusal(const Transfer::News& news, WatchSink& sink);
  void Fail(const Status& why, WatchSink& sink, std::chrono::seconds at_least = {});
  void NoteSilence(WatchSink& sink);
  void BackOff(std::chrono::seconds at_least = {});
  void Rest(Clock::duration time);
  // From half of `most` to all of it.
  [[nodiscard]] std::chrono::milliseconds Jittered(std::chrono::milliseconds most);

  WatchServices& services_;
  const std::shared_ptr<Endpoint> endpoint_;
  const std::string prefix_;
  const std::shared_ptr<const Client> client_;
  const Collection collection_;
  const std::chrono::milliseconds watch_timeout_;  // These two are as in WatcherOptions.
  const std::chrono::milliseconds patience_;

  std::atomic<int> wakes_ = 0;  // Not yet seen by a step.
  std::atomic<bool> dropped_ = false;

  // Held throughout a step, in which the sink may drop this watch. Guards all below.
  std::recursive_mutex mutex_;
  std::shared_ptr<WatchSink> sink_;
  Mirror mirror_;
  Pages pages_;
  bool must_list_ = true;
  bool troubled_ = false;  // The sink has heard of trouble, and not yet of its end.
  bool was_absent_ = false;
  int failures_ = 0;
  Clock::time_point not_before_;
  Clock::time_point last_word_ = Clock::now();
  Clock::time_point alone_until_;  // Until then, it shares no connection.
  Clock::time_point slow_at_;      // When the page that was asked for counts as slow.
  std::minstd_rand random_{std::random_device()()};

  std::optional<Transfer> transfer_;
  struct Stream {
    LineSplitter lines;
    std::string first_version;
    std::optional<Clock::time_point> sent, opened;
  };
  std::optional<Stream> stream_;  // If the transfer is a watch.
};

}  // namespace placement::kube
