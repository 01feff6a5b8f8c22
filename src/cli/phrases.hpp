#pragma once

#include <algorithm>
#include <cstddef>
#include <string>
#include <vector>

#include "placement/decision.hpp"

// Pieces that the reports share.
namespace placement::cli {

// "a, b and 7 more".
template <typename T, typename Name>
std::string Shorten(const std::vector<T>& items, std::size_t most, const Name& name) {
  std::string text;
  for (std::size_t i = 0; i < std::min(items.size(), most); ++i) {
    text.append(i == 0 ? "" : ", ").append(name(items[i]));
  }
  return items.size() > most ? text + " and " + std::to_string(items.size() - most) + " more"
                             : text;
}

// With two decimals, or up to four if it has them.
[[nodiscard]] std::string DescribePrice(double price);
[[nodiscard]] std::string DescribeScaleUp(const ScaleUp& plan);
// "policy (affinity group)"
[[nodiscard]] std::string DescribePolicy(const Decision& decision);

}  // namespace placement::cli
