#pragma once

#include <cstdint>
#include <optional>
#include <vector>

namespace placement::rightsize {

// Take whole numbers of the items, at the least cost, so that together they supply each need.
struct Covering {
  struct Item {
    double cost = 0;  // Not negative, like all of these numbers.
    std::int64_t most = 0;
    std::vector<double> supply;  // By need.
  };

  std::vector<double> needs;  // One that is not positive is met already.
  std::vector<Item> items;
};

struct Cover {
  std::optional<std::vector<std::int64_t>> counts;  // The best that were found, by item.
  double lower_bound = 0;                           // No counts cost less.
};

// By branch and bound, which stops after about this many arithmetic steps.
[[nodiscard]] Cover SolveCovering(const Covering& given, std::int64_t steps);

}  // namespace placement::rightsize
