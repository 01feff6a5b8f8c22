#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "placement/plugin/row_mask.hpp"

namespace placement::detail {

// The present clusters by name, and the two numbers that break ties between them.
struct ClusterOrder {
  struct Named {
    std::string_view name;
    Slot slot = 0;
  };

  // Each takes time in proportion to all clusters, so additions are best made together.
  void Add(std::vector<Named> added);
  void Remove(Slot slot);

  std::vector<Named> by_name;
  std::vector<std::uint32_t> ranks;   // By slot, the position in by_name.
  std::vector<std::uint32_t> hashes;  // By slot, a hash of the name. No two are equal.

 private:
  void Rank();
  void HashAll();

  bool has_bumped_ = false;  // Some hash was raised, because an earlier name has the same.
};

}  // namespace placement::detail
