#include "src/remote/kube/task_queue.hpp"

#include <atomic>
#include <latch>
#include <string>

#include "tests/remote/kube/await.hpp"
#include "tests/support/catch.hpp"

namespace placement::testing {
namespace {

using kube::TaskQueue;

TEST_CASE("A task queue serves what is due, in order", "[kube]") {
  TaskQueue queue;
  const auto now = TaskQueue::Clock::now();
  std::string ran;
  queue.Post([&] { ran += "never"; }, now + std::chrono::hours(1));
  queue.Post([&] { ran += 'b'; }, now);
  queue.Post([&] { ran += 'c'; }, now);
  queue.Post([&] { ran += 'a'; }, now - std::chrono::seconds(1));
  queue.Serve(now, {});
  CHECK(ran == "abc");

  const auto later = TaskQueue::Clock::now() + std::chrono::milliseconds(20);
  queue.Post([&] { ran += 'd'; }, later);
  queue.Serve(TaskQueue::Clock::time_point::max(), {});
  CHECK(TaskQueue::Clock::now() >= later);
  CHECK(ran == "abcd");
}

TEST_CASE("A task loop ends a round once, and starts nothing after it is stopped", "[kube]") {
  std::string ran;
  std::atomic<bool> blocked = false;
  TaskQueue queue;
  queue.Post([&] { ran += 'a'; });
  queue.Post([&] { ran += 'b'; });
  queue.StartLoop([&] {
    ran += '.';
    queue.Post([&] {
      blocked = true;
      std::ignore = Await([&] { return queue.stop_token().stop_requested(); });
    });
    queue.Post([&] { ran += "never"; });
  });
  CHECK(Await([&] { return blocked.load(); }));
  queue.Stop();
  CHECK(ran == "ab..");
}

TEST_CASE("A pool's slow task holds up no other", "[kube]") {
  std::latch both(2);
  std::atomic<int> done = 0;
  TaskQueue queue;
  for (int i = 0; i < 2; ++i) {
    queue.Post([&] {
      both.count_down();
      if (Await([&] { return both.try_wait(); })) ++done;
    });
  }
  queue.StartPool(2);
  CHECK(Await([&] { return done == 2; }));
}

}  // namespace
}  // namespace placement::testing
