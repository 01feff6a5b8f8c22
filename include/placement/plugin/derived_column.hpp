#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

#include "placement/model/fleet.hpp"

namespace placement {

// From FleetView::column. It holds for one cache, its snapshots and its forks.
enum class ColumnId : std::size_t {};

// A number for each node, which the cache and its forks keep current: what the node gives, plus
// what its CustomNodeResource gives, plus what each pod on it gives. The functions must be pure.
// If one throws, the batch or the request that it was called for fails.
class DerivedColumn {
 public:
  virtual ~DerivedColumn() = default;

  // What FleetView::column finds it by. Of several with one name, that is the first.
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
