#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

#include "placement/model/fleet.hpp"

namespace placement {

// Identifies a DerivedColumn. Get it from FleetView::column. It is valid for one cache, its
// snapshots and its forks.
enum class ColumnId : std::size_t {};

// A number for each node, which the cache and its forks keep up to date. It is OfNode of the node,
// plus OfCustomResource of its CustomNodeResource, plus OfPod of each pod on it. These functions
// must depend only on their arguments. If one throws, the batch or the request that it was called
// for fails.
class DerivedColumn {
 public:
  virtual ~DerivedColumn() = default;

  // The name by which FleetView::column finds the column. If several columns have one name, it
  // finds the first.
  [[nodiscard]] virtual std::string_view name() const = 0;
  [[nodiscard]] virtual std::int64_t OfNode(const Node& /*node*/) const { return 0; }
  [[nodiscard]] virtual std::int64_t OfCustomResource(
      const CustomNodeResource& /*resource*/) const {
    return 0;
  }
  [[nodiscard]] virtual std::int64_t OfPod(const Labels& /*labels*/,
                                           const PodSpec& /*spec*/) const {
    return 0;
  }
};

}  // namespace placement
