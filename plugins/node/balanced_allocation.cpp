#include <algorithm>
#include <boost/container/small_vector.hpp>
#include <cmath>
#include <numeric>

#include "builtin.hpp"
#include "common/resource_weights.hpp"
#include "node/rough_percent.hpp"
#include "placement/detail/vectorize.hpp"
#include "placement/plugin/node_plugin.hpp"

namespace placement {
namespace {

constexpr int kExactAmountBits = 48;  // Three such amounts add up to what SmallToDouble takes.

struct Balanced {
  const ResourceColumns* columns;
  std::int64_t request = 0;

  [[nodiscard]] bool small() const {
    return columns->bits <= kExactAmountBits && request >> kExactAmountBits == 0;
  }
};

PLACEMENT_VECTORIZED void ScoreTwo(const Balanced& first, const Balanced& second,
                                   const RowMask& rows, std::int32_t* __restrict scores) {
  const std::int64_t* __restrict first_whole = first.columns->allocatable.data();
  const std::int64_t* __restrict first_free = first.columns->free.data();
  const std::int64_t* __restrict second_whole = second.columns->allocatable.data();
  const std::int64_t* __restrict second_free = second.columns->free.data();
  const std::int64_t first_request = first.request;
  const std::int64_t second_request = second.request;
  ForEachLane(rows, [&](std::size_t row) {
    // Where the node has none of either resource, both fractions become 0 / 1.
    const std::int64_t none = ((first_whole[row] - 1) | (second_whole[row] - 1)) >> 63;
    const auto fraction = [&](std::int64_t whole, std::int64_t left) {
      return SmallToDouble((whole - NotNegative(left)) & ~none) / SmallToDouble(whole - none);
    };
    const double gap = fraction(first_whole[row], first_free[row] - first_request) -
                       fraction(second_whole[row], second_free[row] - second_request);
    scores[row] = static_cast<std::int32_t>((1 - std::abs(gap / 2)) * kMaxScore);
  });
}

PLACEMENT_VECTORIZED void BoundTwo(const RoughPercent& given_first,
                                   const RoughPercent& given_second,
                                   std::int32_t* __restrict bounds) {
  const RoughPercent first = given_first;
  const RoughPercent second = given_second;
#pragma GCC unroll 4
  for (std::size_t row = 0; row < kBlockRows; ++row) {
    bounds[row] = static_cast<std::int32_t>(kMaxScore + RoughPercent::kMargin -
                                            std::abs(first.Left(row) - second.Left(row)) / 2);
  }
}

std::int32_t ScoreAny(std::span<const Balanced> resources, std::size_t row) {
  __extension__ using Wide = __int128;
  boost::container::small_vector<double, 4> fractions;
  for (const auto& [columns, request] : resources) {
    const std::int64_t whole = columns->allocatable[row];
    if (whole == 0) continue;
    const auto used = static_cast<double>(Wide{whole} - columns->free[row] + request);
    fractions.push_back(std::min(1.0, used / static_cast<double>(whole)));
  }
  double deviation = 0;
  if (fractions.size() == 2) {
    deviation = std::abs((fractions[0] - fractions[1]) / 2);
  } else if (fractions.size() > 2) {
    const auto count = static_cast<double>(fractions.size());
    const double mean = std::accumulate(fractions.begin(), fractions.end(), 0.0) / count;
    for (const double fraction : fractions) deviation += (fraction - mean) * (fraction - mean);
    deviation = std::sqrt(deviation / count);
  }
  return static_cast<std::int32_t>((1 - deviation) * kMaxScore);
}

// Prefers nodes whose resources would be used in like proportions.
class BalancedAllocation final : public NodeScorer {
 public:
  explicit BalancedAllocation(const BalancedAllocationArgs& args) : resources_(args.resources) {
    if (resources_.empty()) resources_ = {std::string(kCpu), std::string(kMemory)};
  }

  static Status Check(const BalancedAllocationArgs& args) {
    for (const std::string& name : args.resources) {
      if (std::ranges::count(args.resources, name) > 1) {
        return Status::Invalid("resources", "\"" + name + "\" is listed twice");
      }
    }
    return {};
  }

  bool PreScore(PodCycle& cycle) const override {
    Requests& requests = cycle.state.Put(Requests{});
    bool asks = false;
    for (const std::string& name : resources_) {
      Symbol resource = InternResource(cycle.fleet.interner(), name);
      const std::int64_t amount = name == kPods ? 0 : cycle.replica.AmountOf(resource);
      asks = asks || amount > 0;
      if (amount > 0 || name == kCpu || name == kMemory || name == kEphemeralStorage) {
        requests.all.push_back({std::move(resource), amount});
      }
    }
    return asks;
  }

  Plan PreScoreCluster(NodeCycle& cycle) const override {
    return {.bounded = cycle.state.Get<Requests>().all.size() == 2};
  }

  bool Bound(const NodeCycle& cycle, const NodeBlock& nodes, const RowMask& rows,
             RowValues& bounds) const override {
    const auto& requests = cycle.state.Get<Requests>().all;
    const ResourceColumns& first = nodes.resource(requests[0].resource);
    const ResourceColumns& second = nodes.resource(requests[1].resource);
    if (!HaveBoth(first, second, rows)) return false;
    BoundTwo({first, requests[0].amount}, {second, requests[1].amount}, bounds.data());
    return true;
  }

  void Score(const NodeCycle& cycle, const NodeBlock& nodes, const RowMask& rows,
             RowValues& scores) const override {
    boost::container::small_vector<Balanced, 4> resources;
    for (const auto& [resource, amount] : cycle.state.Get<Requests>().all) {
      resources.push_back({&nodes.resource(resource), amount});
    }
    if (resources.size() == 2 && resources[0].small() && resources[1].small()) {
      return ScoreTwo(resources[0], resources[1], rows, scores.data());
    }
    rows.ForEach([&](std::size_t row) {
      scores[row] = ScoreAny({resources.data(), resources.size()}, row);
    });
  }

 private:
  struct Requests {
    boost::container::small_vector<PodClass::Amount, 4> all;
  };

  std::vector<std::string> resources_;
};

}  // namespace

void RegisterBalancedAllocation(Registry& registry) {
  registry.node["NodeResourcesBalancedAllocation"] =
      FactoryOf<BalancedAllocation, BalancedAllocationArgs>();
}

}  // namespace placement
