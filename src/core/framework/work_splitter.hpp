#pragma once

#include <algorithm>
#include <cstddef>

#include "placement/plugin/row_mask.hpp"
#include "src/core/framework/parallelizer.hpp"

namespace placement {

// Spreads the loops of one request over threads when they are long enough to repay it.
class WorkSplitter {
 public:
  // Null keeps everything on the calling thread, as when the requests themselves run in parallel.
  explicit WorkSplitter(const Parallelizer* parallelizer) : parallelizer_(parallelizer) {}

  // Calls work(i) for each i below `count`. Together the calls go over `rows` nodes or clusters.
  template <typename Work>
  void ForEach(std::size_t count, std::size_t rows, const Work& work) const {
    const std::size_t tasks = std::min(count, rows / kRowsPerTask);
    if (parallelizer_ == nullptr || tasks < kFewestTasks) {
      for (std::size_t i = 0; i < count; ++i) work(i);
      return;
    }
    parallelizer_->For(tasks, [&](std::size_t task) {
      for (std::size_t i = count * task / tasks; i < count * (task + 1) / tasks; ++i) work(i);
    });
  }

  template <typename Work>
  void ForEachBlock(std::size_t count, const Work& work) const {
    ForEach(count, count * kBlockRows, work);
  }

 private:
  // Waking a thread costs about as much as scanning this many rows.
  static constexpr std::size_t kRowsPerTask = 8192;
  static constexpr std::size_t kFewestTasks = 2;

  const Parallelizer* parallelizer_;
};

}  // namespace placement
