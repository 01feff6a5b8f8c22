#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <string>
#include <string_view>
#include <vector>

#include "placement/plugin/columns.hpp"
#include "placement/plugin/row_mask.hpp"

namespace placement {

// Why a filter refuses some rows. The message is `text` followed by `subject`. The views need only
// last for the call that is given the Reason, which copies them if a message is wanted.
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

namespace detail {
// A division of each row's free amount by one replica's demand, which Copies has put off.
struct Quotient {
  const float* free;
  // The reciprocal of the demand, so that free[row] * inverse is a number of replicas.
  float inverse;
  float least;  // A lower bound on that number of replicas, over the rows that are counted.
};
}  // namespace detail

// Counts how many replicas each node of a block can take. Every count starts without limit, and
// each filter can only lower it.
class Copies {
 public:
  // With `log`, each row is recorded in the Rejection of every resource that limits it to its final
  // count.
  // NOLINTNEXTLINE(*-member-init): counts_ is filled on first use.
  explicit Copies(const RowMask& rows, std::vector<Rejection>* log = nullptr,
                  std::int64_t enough = INT64_MAX)
      : rows_(rows), log_(log), enough_(enough) {}

  [[nodiscard]] const RowMask& rows() const { return rows_; }
  // The caller stops counting here, so a row that takes this many need not be lowered.
  [[nodiscard]] std::int64_t enough() const { return enough_; }
  // The count of each row. The values outside rows() are unspecified.
  [[nodiscard]] const RowValues& counts();
  // The sum of the counts of those of rows() that are `among`.
  [[nodiscard]] std::int64_t Total(const RowMask& among = ~RowMask());

  // Stops counting the rows that are not in `rows`.
  void Keep(const RowMask& rows) { rows_ &= rows; }
  // Lowers each count to at most floor(free / amount).
  // REQUIRES: amount > 0, and the columns outlive this object.
  void Fit(const ResourceColumns& resource, std::int64_t amount, const Reason& reason);
  // Lowers the count of each of `rows` to at most most[row].
  void Lower(const RowMask& rows, const RowValues& most, const Reason& reason);

 private:
  void FitNow(const ResourceColumns& resource, std::int64_t amount);

  RowMask rows_;
  std::vector<Rejection>* log_;
  std::int64_t enough_;
  std::array<detail::Quotient, 4> waiting_;  // Fits that Total can do in one pass.
  std::size_t waiting_count_ = 0;
  float most_ = std::numeric_limits<float>::max();  // No count is higher.
  bool filled_ = false;
  alignas(32) RowValues counts_;
};

}  // namespace placement
