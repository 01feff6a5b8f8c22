#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "placement/plugin/columns.hpp"
#include "placement/plugin/row_mask.hpp"

namespace placement {

// Why rows are refused. It reads as `text` followed by `subject`, and becomes a string only when
// someone asks.
struct Reason {
  std::string_view text;
  std::string_view subject;  // The resource that falls short, or the taint, if there is one.
  bool resolvable = true;    // Evicting pods from the node might help.
};

// A Reason that was written down, and the rows that it applies to.
struct Rejection {
  std::string message;
  std::string subject;
  RowMask rows;
  bool resolvable = true;
};

// The distinct messages that apply to one row, in the order that they were given.
[[nodiscard]] std::vector<std::string> ReasonsOf(const std::vector<Rejection>& log,
                                                 std::size_t row);

// The rows of a block that are still in the running, which a filter narrows.
class Selection {
 public:
  // With `log`, each call notes which of `rows` it refuses, so a row can have several reasons.
  explicit Selection(const RowMask& rows, std::vector<Rejection>* log = nullptr)
      : offered_(rows), live_(rows), log_(log) {}

  // The rows that the filter was given, and those that are left.
  [[nodiscard]] const RowMask& offered() const { return offered_; }
  [[nodiscard]] const RowMask& live() const { return live_; }
  [[nodiscard]] bool explaining() const { return log_ != nullptr; }

  void Keep(const RowMask& rows, const Reason& reason) { Drop(~rows, reason); }
  void Drop(const RowMask& rows, const Reason& reason) {
    live_ &= ~rows;
    if (log_ != nullptr) Note(rows & offered_, reason);
  }

 private:
  void Note(const RowMask& rows, const Reason& reason);

  RowMask offered_;
  RowMask live_;
  std::vector<Rejection>* log_;
};

// For each of some rows, how many replicas it takes. It starts without limit and is only lowered.
class Copies {
 public:
  // With `log`, a row ends up in the Rejection of each resource that gives it its final count.
  explicit Copies(const RowMask& rows, std::vector<Rejection>* log = nullptr);

  [[nodiscard]] const RowMask& rows() const { return rows_; }
  [[nodiscard]] const RowValues& counts() const { return counts_; }

  void Keep(const RowMask& rows) { rows_ &= rows; }
  // To floor(free / amount). REQUIRES: amount > 0.
  void Fit(const ResourceColumns& resource, std::int64_t amount, const Reason& reason);
  // To `most`, for `rows` alone.
  void Lower(const RowMask& rows, const RowValues& most, const Reason& reason);

 private:
  RowMask rows_;
  RowValues counts_;
  std::vector<Rejection>* log_;
};

}  // namespace placement
