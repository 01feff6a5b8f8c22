#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>

#include "placement/plugin/columns.hpp"

namespace placement {

// The percent of each row's allocatable that a request would leave free, from the rough columns.
class RoughPercent {
 public:
  // More than the error of one such percent, or of half the difference of two: up to two values are
  // cut by 2^(1 - kRoughBits), and six roundings add 2^-24 each, all of at most 100.
  static constexpr float kMargin = 0x1p-12F;

  RoughPercent(const ResourceColumns& resource, std::int64_t request)
      : free_(resource.rough.free.data()),
        padding_(resource.rough.padding.data()),
        percent_of_unit_(resource.rough.percent_of_unit.data()),
        request_(static_cast<float>(request)) {}

  [[nodiscard]] float Left(std::size_t row) const { return PercentOf(free_[row] - request_, row); }
  [[nodiscard]] float LeftAfterPadding(std::size_t row) const {
    return PercentOf(free_[row] - padding_[row] - request_, row);
  }

 private:
  [[nodiscard]] float PercentOf(float amount, std::size_t row) const {
    return std::bit_cast<float>(std::max(std::bit_cast<std::int32_t>(amount), 0)) *
           percent_of_unit_[row];
  }

  const float* __restrict free_;
  const float* __restrict padding_;
  const float* __restrict percent_of_unit_;
  float request_;
};

// Whether RoughPercent holds for all of `rows`. A row without the resource has no percent.
inline bool HaveBoth(const ResourceColumns& first, const ResourceColumns& second,
                     const RowMask& rows) {
  return (rows & ~(first.provided & second.provided)).empty();
}

}  // namespace placement
