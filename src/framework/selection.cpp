#include "placement/plugin/selection.hpp"

#include <algorithm>

#include "placement/plugin/vectorize.hpp"

namespace placement {
namespace {

void Log(std::vector<Rejection>& log, const RowMask& rows, const Reason& reason) {
  if (rows.empty()) return;
  log.push_back({std::string(reason.text).append(reason.subject), std::string(reason.subject), rows,
                 reason.resolvable});
}

PLACEMENT_VECTORIZED void FillRows(RowValues& values, std::int32_t value) { values.fill(value); }

PLACEMENT_VECTORIZED RowMask RowsBelow(const RowValues& values, const RowValues& bounds,
                                       const RowMask& rows) {
  RowMask below;
  for (std::size_t word = 0; word < RowMask::kWords; ++word) {
    std::uint64_t bits = 0;
    for (std::size_t lane = 0; lane < RowMask::kWordRows; ++lane) {
      const std::size_t row = word * RowMask::kWordRows + lane;
      bits |= static_cast<std::uint64_t>(values[row] < bounds[row]) << lane;
    }
    below.word(word) = bits;
  }
  return below & rows;
}

}  // namespace

std::vector<std::string> ReasonsOf(const std::vector<Rejection>& log, std::size_t row) {
  std::vector<std::string> reasons;
  for (const Rejection& rejection : log) {
    if (rejection.rows.Test(row) && std::ranges::count(reasons, rejection.message) == 0) {
      reasons.push_back(rejection.message);
    }
  }
  return reasons;
}

void Selection::Note(const RowMask& rows, const Reason& reason) { Log(*log_, rows, reason); }

// NOLINTNEXTLINE(*-member-init): filled below.
Copies::Copies(const RowMask& rows, std::vector<Rejection>* log) : rows_(rows), log_(log) {
  FillRows(counts_, INT32_MAX);
}

void Copies::Fit(const ResourceColumns& resource, std::int64_t amount, const Reason& reason) {
  if (log_ == nullptr) return LowerToFit(resource, amount, rows_, counts_);
  Copies alone(rows_);
  LowerToFit(resource, amount, rows_, alone.counts_);
  const RowMask lowered = RowsBelow(alone.counts_, counts_, rows_);
  for (Rejection& earlier : *log_) earlier.rows &= ~lowered;
  Log(*log_, rows_ & ~RowsBelow(counts_, alone.counts_, rows_), reason);
  for (std::size_t row = 0; row < kBlockRows; ++row)
    counts_[row] = std::min(counts_[row], alone.counts_[row]);
}

void Copies::Lower(const RowMask& rows, const RowValues& most, const Reason& reason) {
  const RowValues before = counts_;
  (rows & rows_).ForEach([&](std::size_t row) {
    counts_[row] = std::clamp(most[row], 0, counts_[row]);
  });
  if (log_ == nullptr) return;
  const RowMask lowered = RowsBelow(counts_, before, rows_);
  for (Rejection& earlier : *log_) earlier.rows &= ~lowered;
  Log(*log_, lowered, reason);
}

}  // namespace placement
