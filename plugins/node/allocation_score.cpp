#include "node/allocation_score.hpp"

#include <algorithm>
#include <optional>

#include "node/rough_percent.hpp"
#include "placement/detail/vectorize.hpp"
#include "placement/plugin/plugin.hpp"

namespace placement {
namespace {

using Strategy = NodeResourcesFitArgs::Strategy;

constexpr std::int32_t kLeftOut = -kMaxScore;  // The node has none of the resource.
// Below this, a hundred times an amount is exact in a double, and a quotient cannot round up to the
// next whole number.
constexpr int kExactBits = 44;

// The whole percent of the resource that would be free after the request or, with `of_used`, taken.
PLACEMENT_VECTORIZED void PercentThroughDoubles(const ResourceColumns& resource,
                                                std::int64_t request, bool of_used,
                                                const RowMask& rows,
                                                std::int32_t* __restrict percents) {
  const std::int64_t* __restrict allocatable = resource.allocatable.data();
  const std::int64_t* __restrict free = resource.free.data();
  const std::int64_t* __restrict padding = resource.padding.data();
  const auto run = [&](const auto& part_of) {
    ForEachLane(rows, [&](std::size_t row) {
      // Where there is none of the resource, this divides -1 by 1.
      const std::int64_t none = (allocatable[row] - 1) >> 63;
      const std::int64_t part =
          part_of(NotNegative(free[row] - padding[row] - request), allocatable[row]);
      percents[row] = static_cast<std::int32_t>(SmallToDouble(part + none) * kMaxScore /
                                                SmallToDouble(allocatable[row] - none));
    });
  };
  if (of_used) {
    run([](std::int64_t left, std::int64_t whole) { return whole - left; });
  } else {
    run([](std::int64_t left, std::int64_t /*whole*/) { return left; });
  }
}

void Percent(const ResourceColumns& resource, std::int64_t request, bool of_used,
             const RowMask& rows, RowValues& percents) {
  if (resource.bits <= kExactBits && request >> kExactBits == 0) {
    return PercentThroughDoubles(resource, request, of_used, rows, percents.data());
  }
  __extension__ using Wide = __int128;
  ForEachLane(rows, [&](std::size_t row) {
    const Wide whole = resource.allocatable[row];
    const Wide left = std::max<Wide>(Wide{resource.free[row]} - resource.padding[row] - request, 0);
    percents[row] =
        whole == 0 ? kLeftOut
                   : static_cast<std::int32_t>((of_used ? whole - left : left) * kMaxScore / whole);
  });
}

PLACEMENT_VECTORIZED void AddWeighted(const std::int32_t* __restrict parts, std::int32_t weight,
                                      bool first, const RowMask& rows,
                                      std::int32_t* __restrict sums,
                                      std::int32_t* __restrict weights) {
  const auto counted = [&](std::size_t row) { return weight & ~(parts[row] >> 31); };
  if (first) {
    ForEachLane(rows, [&](std::size_t row) {
      weights[row] = counted(row);
      sums[row] = counted(row) * parts[row];
    });
    return;
  }
  ForEachLane(rows, [&](std::size_t row) {
    weights[row] += counted(row);
    sums[row] += counted(row) * parts[row];
  });
}

// The sums stay below 2^20, so floats divide them exactly.
PLACEMENT_VECTORIZED void Average(const std::int32_t* __restrict weights, bool to_nearest,
                                  const RowMask& rows, std::int32_t* __restrict sums) {
  const float half = to_nearest ? 0.5F : 0.0F;
  ForEachLane(rows, [&](std::size_t row) {
    const auto weight = static_cast<float>(std::max(weights[row], 1));
    sums[row] = static_cast<std::int32_t>((static_cast<float>(sums[row]) + half * weight) / weight);
  });
}

// The stock score in one pass: two resources of one weight. One division serves both, which costs
// two more bits of exactness, and the half keeps each quotient clear of a whole number.
constexpr int kExactBitsOfPair = 42;

struct Side {
  const std::int64_t* __restrict allocatable;
  const std::int64_t* __restrict free;
  const std::int64_t* __restrict padding;
  std::int64_t request;
};

// Returns false, and leaves the scores undefined, if a row has one of the resources without the
// other.
template <bool kOfUsed>
inline bool AveragePair(const Side first, const Side second, const RowMask& rows,
                        std::int32_t* __restrict scores) {
  std::int64_t lopsided = 0;
  ForEachLane(rows, [&](std::size_t row) {
    const auto hundredths = [&](const Side& side) {
      const std::int64_t left = NotNegative(side.free[row] - side.padding[row] - side.request);
      return SmallToDouble(kOfUsed ? side.allocatable[row] - left : left) * kMaxScore + 0.5;
    };
    // Where there is neither, both parts are 0, and are divided by 1.
    const std::int64_t first_none = (first.allocatable[row] - 1) >> 63;
    const std::int64_t second_none = (second.allocatable[row] - 1) >> 63;
    lopsided |= first_none ^ second_none;
    const double first_whole = SmallToDouble(first.allocatable[row] - first_none);
    const double second_whole = SmallToDouble(second.allocatable[row] - second_none);
    const double inverse = 1 / (first_whole * second_whole);
    scores[row] = (static_cast<std::int32_t>(hundredths(first) * second_whole * inverse) +
                   static_cast<std::int32_t>(hundredths(second) * first_whole * inverse)) >>
                  1;
  });
  return lopsided == 0;
}

PLACEMENT_VECTORIZED bool AveragePair(const Side& first, const Side& second, bool of_used,
                                      const RowMask& rows, std::int32_t* __restrict scores) {
  return of_used ? AveragePair<true>(first, second, rows, scores)
                 : AveragePair<false>(first, second, rows, scores);
}

PLACEMENT_VECTORIZED void BoundPair(const RoughPercent& given_first,
                                    const RoughPercent& given_second, bool of_used,
                                    std::int32_t* __restrict bounds) {
  const auto run = [bounds, first = given_first, second = given_second](const auto& part_of) {
#pragma GCC unroll 4
    for (std::size_t row = 0; row < kBlockRows; ++row) {
      bounds[row] = (static_cast<std::int32_t>(part_of(first.LeftAfterPadding(row))) +
                     static_cast<std::int32_t>(part_of(second.LeftAfterPadding(row)))) >>
                    1;
    }
  };
  if (of_used) {
    run([](float left) { return kMaxScore + RoughPercent::kMargin - left; });
  } else {
    run([](float left) { return left + RoughPercent::kMargin; });
  }
}

std::optional<Side> SideOf(const AllocationScore::Resource& resource, const NodeBlock& nodes) {
  const ResourceColumns& columns = nodes.resource(resource.name);
  if (columns.bits > kExactBitsOfPair || resource.request >> kExactBitsOfPair != 0)
    return std::nullopt;
  return Side{columns.allocatable.data(), columns.free.data(), columns.padding.data(),
              resource.request};
}

}  // namespace

AllocationScore::AllocationScore(const NodeResourcesFitArgs& args) : strategy_(args.strategy) {
  if (args.shape.empty()) return;
  constexpr std::int32_t kShapeScale = 10;
  for (std::int32_t x = 0; x <= kMaxScore; ++x) {
    const auto next =
        std::ranges::lower_bound(args.shape, x, {}, &NodeResourcesFitArgs::ShapePoint::utilization);
    std::int32_t& score = by_utilization_[static_cast<std::size_t>(x)];
    if (next == args.shape.begin() || next == args.shape.end()) {
      score = kShapeScale * (next == args.shape.end() ? args.shape.back() : *next).score;
      continue;
    }
    const auto& [x0, y0] = *(next - 1);
    score =
        kShapeScale * y0 + kShapeScale * (next->score - y0) * (x - x0) / (next->utilization - x0);
  }
}

bool AllocationScore::IsAverageOfPair(std::span<const Resource> resources) const {
  return strategy_ != Strategy::kRequestedToCapacityRatio && resources.size() == 2 &&
         resources[0].weight == resources[1].weight;
}

bool AllocationScore::Bound(const Resource& first, const Resource& second, const NodeBlock& nodes,
                            const RowMask& rows, RowValues& bounds) const {
  const ResourceColumns& first_columns = nodes.resource(first.name);
  const ResourceColumns& second_columns = nodes.resource(second.name);
  if (!HaveBoth(first_columns, second_columns, rows)) return false;
  BoundPair({first_columns, first.request}, {second_columns, second.request},
            strategy_ == Strategy::kMostAllocated, bounds.data());
  return true;
}

void AllocationScore::Score(std::span<const Resource> resources, const NodeBlock& nodes,
                            const RowMask& rows, RowValues& scores) const {
  if (resources.empty()) return scores.fill(0);
  const bool shaped = strategy_ == Strategy::kRequestedToCapacityRatio;
  if (IsAverageOfPair(resources)) {
    const std::optional<Side> first = SideOf(resources[0], nodes);
    const std::optional<Side> second = SideOf(resources[1], nodes);
    if (first && second &&
        AveragePair(*first, *second, strategy_ == Strategy::kMostAllocated, rows, scores.data()))
      return;
  }
  RowValues parts;    // NOLINT(*-member-init): each step reads only the lanes that the last wrote.
  RowValues weights;  // NOLINT(*-member-init)
  for (const Resource& resource : resources) {
    Percent(nodes.resource(resource.name), resource.request, strategy_ != Strategy::kLeastAllocated,
            rows, parts);
    if (shaped) {
      ForEachLane(rows, [&](std::size_t row) {
        const std::int32_t part =
            parts[row] == kLeftOut ? 0 : by_utilization_[static_cast<std::size_t>(parts[row])];
        parts[row] = part == 0 ? kLeftOut : part;
      });
    }
    AddWeighted(parts.data(), resource.weight, &resource == resources.data(), rows, scores.data(),
                weights.data());
  }
  Average(weights.data(), shaped, rows, scores.data());
}

}  // namespace placement
