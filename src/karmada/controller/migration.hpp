#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "src/core/model/totals.hpp"

namespace placement::controller {

// The annotation that a binding has for as long as a Migration lasts, so that any leader can end
// it.
inline constexpr std::string_view kMigration = "placement/migration";

// A move of running replicas in two writes. The first adds the new replicas, and the second takes
// the old ones away once the new ones are ready.
struct Migration {
  Totals from;
  Totals to;
  std::string group;  // The affinity group of `to`, if there are any.

  // spec.clusters between the two writes: in each cluster, the greater of the two counts.
  [[nodiscard]] Totals Overlap() const;
};

[[nodiscard]] std::string Encode(const Migration& migration);
// What cannot be read is a migration with no clusters, which matches no binding.
[[nodiscard]] Migration DecodeMigration(std::string_view json);

}  // namespace placement::controller
