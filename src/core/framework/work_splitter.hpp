#pragma once

#include <algorithm>
#include <cstddef>

#include "placement/deadline.hpp"
#include "placement/plugin/row_mask.hpp"
#include "src/core/framework/parallelizer.hpp"

namespace placement {

// Spreads the loops of one request over threads when they are long enough to repay it. All long
// work passes through here, so this is also where a request's deadline is checked.
class WorkSplitter {
 public:
  // A null `parallelizer` keeps everything on the calling thread, as when the requests themselves
  // run in parallel. `deadline` may be null, and otherwise must outlive the splitter.
  explicit WorkSplitter(const Parallelizer* parallelizer, const Deadline* deadline = nullptr)
      : parallelizer_(parallelizer),
        deadline_(deadline != nullptr && deadline->can_pass() ? deadline : nullptr) {}

  [[nodiscard]] const Deadline& deadline() const {
    static const Deadline kNever;
    return deadline_ != nullptr ? *deadline_ : kNever;
  }
  void CheckDeadline() const {
    if (deadline_ != nullptr) deadline_->Check();
  }

  // Calls work(i) for each i below `count`. Together the calls go over `rows` nodes or clusters.
  // Throws DeadlineExceeded.
  template <typename Work>
  void ForEach(std::size_t count, std::size_t rows, const Work& work) const {
    const std::size_t stride =
        deadline_ == nullptr ? count : 1 + count * kRowsPerCheck / (rows + 1);
    const auto run = [&](std::size_t i, std::size_t end) {
      while (i < end) {
        CheckDeadline();
        for (const std::size_t pause = std::min(end, i + stride); i < pause; ++i) work(i);
      }
    };
    const std::size_t tasks = std::min(count, rows / kRowsPerTask);
    if (parallelizer_ == nullptr || tasks < kFewestTasks) return run(0, count);
    parallelizer_->For(
        tasks, [&](std::size_t task) { run(count * task / tasks, count * (task + 1) / tasks); });
  }

  template <typename Work>
  void ForEachBlock(std::size_t count, const Work& work) const {
    ForEach(count, count * kBlockRows, work);
  }

 private:
  // Waking a thread costs about as much as scanning this many rows.
  static constexpr std::size_t kRowsPerTask = 8192;
  static constexpr std::size_t kFewestTasks = 2;
  // Reading the clock costs about a hundredth of scanning this many rows.
  static constexpr std::size_t kRowsPerCheck = 4096;

  const Parallelizer* parallelizer_;
  const Deadline* deadline_;
};

}  // namespace placement
