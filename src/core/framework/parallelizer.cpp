#include "src/core/framework/parallelizer.hpp"

#include <tbb/info.h>
#include <tbb/parallel_for.h>
#include <tbb/task_arena.h>

#include <algorithm>
#include <atomic>
#include <exception>
#include <mutex>
#include <thread>
#include <vector>

#include "placement/detail/vectorize.hpp"

namespace placement {

#if PLACEMENT_DETAIL_TSAN

struct Parallelizer::Arena {
  explicit Arena(int threads) : idle(threads - 1) {}

  template <typename Work>
  void For(std::size_t count, const Work& work) {
    std::atomic<std::size_t> next = 0;
    const auto drain = [&] {
      for (std::size_t i = next++; i < count; i = next++) work(i);
    };
    const int taken = idle.exchange(0);
    {
      std::vector<std::jthread> workers(static_cast<std::size_t>(taken));
      for (std::jthread& worker : workers) worker = std::jthread(drain);
      drain();
    }
    idle += taken;
  }

  std::atomic<int> idle;
};

#else

struct Parallelizer::Arena {
  // TBB complains on standard error when asked for more workers than there are cores.
  explicit Arena(int threads) : arena(std::min(threads, tbb::info::default_concurrency())) {}

  template <typename Work>
  void For(std::size_t count, const Work& work) {
    // Isolated, so that a thread that waits here does not start another request meanwhile.
    arena.execute([&] {
      tbb::this_task_arena::isolate([&] { tbb::parallel_for(std::size_t{0}, count, work); });
    });
  }

  tbb::task_arena arena;
};

#endif

Parallelizer::Parallelizer(int threads)
    : threads_(threads > 0 ? threads : tbb::info::default_concurrency()),
      arena_(std::make_unique<Arena>(threads_)) {}

Parallelizer::~Parallelizer() = default;

void Parallelizer::For(std::size_t count, const std::function<void(std::size_t)>& work) const {
  if (threads_ == 1 || count <= 1) {
    for (std::size_t i = 0; i < count; ++i) work(i);
    return;
  }
  std::mutex mutex;
  std::size_t first_failed = count;
  std::exception_ptr failure;
  arena_->For(count, [&](std::size_t i) {
    try {
      work(i);
    } catch (...) {
      const std::scoped_lock lock(mutex);
      if (i < first_failed) {
        first_failed = i;
        failure = std::current_exception();
      }
    }
  });
  if (failure) std::rethrow_exception(failure);
}

}  // namespace placement
