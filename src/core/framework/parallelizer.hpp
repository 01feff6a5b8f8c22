#pragma once

#include <cstddef>
#include <functional>
#include <memory>

namespace placement {

// The only class that uses TBB. Under ThreadSanitizer it uses plain threads instead, because the
// system's TBB is not instrumented and its false reports would hide true ones.
class Parallelizer {
 public:
  // `threads` counts the caller's; 0 for all of the machine's.
  explicit Parallelizer(int threads);
  Parallelizer(const Parallelizer&) = delete;
  Parallelizer& operator=(const Parallelizer&) = delete;
  ~Parallelizer();

  [[nodiscard]] int threads() const { return threads_; }

  // Calls work(i) for every i below `count`, and returns when all are done. Calls may nest. If some
  // throw, the exception of the lowest i is rethrown, so that errors do not depend on timing.
  void For(std::size_t count, const std::function<void(std::size_t)>& work) const;

 private:
  struct Arena;
  int threads_;
  std::unique_ptr<Arena> arena_;
};

}  // namespace placement
