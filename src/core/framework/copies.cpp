#include <algorithm>
#include <functional>
#include <tuple>
#include <utility>

#include "cache/columns/resource_table.hpp"
#include "placement/detail/vectorize.hpp"
#include "placement/plugin/selection.hpp"

namespace placement {
namespace {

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

// Dividing through doubles is ten times faster than in integers. The half keeps the quotient at
// least 1 / (2 * amount) from a whole number, which below 2^50 is more than rounding can move it.
constexpr int kExactDivisionBits = 50;

// REQUIRES: every quotient fits in 32 bits. Clamping doubles would cost more than all the rest.
PLACEMENT_VECTORIZED void LowerThroughDoubles(const std::int64_t* __restrict free, double amount,
                                              const RowMask& rows,
                                              std::int32_t* __restrict counts) {
  const double inverse = 1.0 / amount;
  ForEachLane(rows, [&](std::size_t row) {
    const auto fits = static_cast<std::int32_t>((SmallToDouble(free[row]) + 0.5) * inverse);
    counts[row] = std::min(counts[row], NotNegative(fits));
  });
}

// Whether rough values give the same quotients as exact ones: they do if what was cut off is less
// than a power of two that divides the amount, as with mebibytes on nodes of up to 4 TiB.
bool DividesRoughly(const ResourceColumns& resource, std::int64_t amount) {
  return std::countr_zero(static_cast<std::uint64_t>(amount)) >= resource.bits - kRoughBits;
}

// A product with this reaches each whole number that the true quotient reaches, however it is
// rounded. It is too high by under 2^-kRoughBits, and the next whole number is further than that.
float InverseOf(std::int64_t amount) {
  return static_cast<float>((1 + 0x1.8p-24) / static_cast<double>(amount));
}

PLACEMENT_VECTORIZED void LowerThroughFloats(const float* __restrict free, float inverse,
                                             std::int32_t* __restrict counts) {
  for (std::size_t row = 0; row < kBlockRows; ++row)
    counts[row] = std::min(counts[row], static_cast<std::int32_t>(free[row] * inverse));
}

// Each count is below 2^kRoughBits, so a block's sum fits.
template <typename... Quotients>
inline std::int32_t SumOfLeast(const RowMask& rows, const Quotients... each) {
  const auto count_of = [&](std::size_t row, std::int32_t in_rows) {
    // Floats that are not negative are in the order of their bits, which compare without a branch.
    std::int32_t least = INT32_MAX;
    ((least = std::min(least, std::bit_cast<std::int32_t>(each.free[row] * each.inverse))), ...);
    return static_cast<std::int32_t>(std::bit_cast<float>(least)) & in_rows;
  };
  return detail::InFirstHalf(rows) ? FoldLanes<kBlockRows / 2>(rows, 0, count_of, std::plus())
                                   : FoldLanes(rows, 0, count_of, std::plus());
}

PLACEMENT_VECTORIZED std::int32_t SumOfFits(const RowMask& rows, const detail::Quotient* all,
                                            std::size_t count) {
  if (count == 1) return SumOfLeast(rows, all[0]);
  if (count == 2) return SumOfLeast(rows, all[0], all[1]);
  if (count == 3) return SumOfLeast(rows, all[0], all[1], all[2]);
  return SumOfLeast(rows, all[0], all[1], all[2], all[3]);
}

PLACEMENT_VECTORIZED std::int64_t SumOfCounts(const RowValues& counts, const RowMask& rows) {
  // In halves, so that the lanes stay 32 bits wide.
  const auto sum_from = [&](int shift) -> std::int64_t {
    const auto count_of = [&](std::size_t row, std::int32_t in_rows) {
      return counts[row] >> shift & 0xFFFF & in_rows;
    };
    return FoldLanes(rows, 0, count_of, std::plus());
  };
  return sum_from(16) * 0x10000 + sum_from(0);
}

PLACEMENT_VECTORIZED void Unlimit(RowValues& counts) { counts.fill(INT32_MAX); }

}  // namespace

const RowValues& Copies::counts() {
  if (!std::exchange(filled_, true)) Unlimit(counts_);
  for (const detail::Quotient& each : std::span(waiting_).first(std::exchange(waiting_count_, 0)))
    LowerThroughFloats(each.free, each.inverse, counts_.data());
  return counts_;
}

std::int64_t Copies::Total(const RowMask& among) {
  const RowMask rows = rows_ & among;
  if (rows.empty()) return 0;
  if (filled_ || waiting_count_ == 0) return SumOfCounts(counts(), rows);
  // A resource that runs out first on no row, as pod slots seldom do, is not even read.
  const auto end = std::remove_if(waiting_.begin(), waiting_.begin() + waiting_count_,
                                  [&](const detail::Quotient& each) { return each.least > most_; });
  waiting_count_ = static_cast<std::size_t>(end - waiting_.begin());
  return SumOfFits(rows, waiting_.data(), waiting_count_);
}

void Copies::FitNow(const ResourceColumns& resource, std::int64_t amount) {
  std::ignore = counts();
  if (resource.bits <= kExactDivisionBits &&
      (std::int64_t{1} << resource.bits) / INT32_MAX < amount) {
    LowerThroughDoubles(resource.free.data(), static_cast<double>(amount), rows_, counts_.data());
    return;
  }
  rows_.ForEach([&](std::size_t row) {
    counts_[row] = static_cast<std::int32_t>(
        std::clamp<std::int64_t>(resource.free[row] / amount, 0, counts_[row]));
  });
}

void Copies::Fit(const ResourceColumns& resource, std::int64_t amount, const Reason& reason) {
  if (log_ == nullptr) {
    if (waiting_count_ == waiting_.size() || !DividesRoughly(resource, amount))
      return FitNow(resource, amount);
    const float inverse = InverseOf(amount);
    const bool all_have_it = (rows_ & ~resource.provided).empty();
    waiting_[waiting_count_++] = {resource.rough.free.data(), inverse,
                                  all_have_it ? resource.rough.least_free * inverse : 0};
    most_ = std::min(most_, resource.rough.most_free * inverse);
    return;
  }
  Copies alone(rows_);
  alone.Fit(resource, amount, reason);
  const RowMask lowered = RowsBelow(alone.counts(), counts(), rows_);
  for (Rejection& earlier : *log_) earlier.rows &= ~lowered;
  Selection(rows_, log_).Keep(RowsBelow(counts_, alone.counts_, rows_), reason);
  for (std::size_t row = 0; row < kBlockRows; ++row)
    counts_[row] = std::min(counts_[row], alone.counts_[row]);
}

void Copies::Lower(const RowMask& rows, const RowValues& most, const Reason& reason) {
  if ((rows & rows_).empty()) return;
  const RowValues before = counts();
  (rows & rows_).ForEach([&](std::size_t row) {
    counts_[row] = std::clamp(most[row], 0, counts_[row]);
  });
  if (log_ == nullptr) return;
  const RowMask lowered = RowsBelow(counts_, before, rows_);
  for (Rejection& earlier : *log_) earlier.rows &= ~lowered;
  Selection(rows_, log_).Drop(lowered, reason);
}

}  // namespace placement
