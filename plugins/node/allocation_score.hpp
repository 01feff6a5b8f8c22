#pragma once

#include <array>
#include <cstdint>
#include <span>

#include "placement/plugin/cluster_view.hpp"
#include "placement/plugin_args.hpp"

namespace placement {

// NodeResourcesFit's score, under each of its strategies.
class AllocationScore {
 public:
  struct Resource {
    Symbol name;
    std::int64_t request = 0;  // Padded.
    std::int32_t weight = 1;
  };

  explicit AllocationScore(const NodeResourcesFitArgs& args);

  void Score(std::span<const Resource> resources, const NodeBlock& nodes, const RowMask& rows,
             RowValues& scores) const;

  // As the stock score is: of two resources of one weight, and with no shape.
  [[nodiscard]] bool IsAverageOfPair(std::span<const Resource> resources) const;
  // NodeScorer::Bound. REQUIRES: IsAverageOfPair.
  bool Bound(const Resource& first, const Resource& second, const NodeBlock& nodes,
             const RowMask& rows, RowValues& bounds) const;

 private:
  NodeResourcesFitArgs::Strategy strategy_;
  std::array<std::int32_t, 101> by_utilization_{};  // The shape, at each whole percent.
};

}  // namespace placement
