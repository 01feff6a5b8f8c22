#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "placement/document.hpp"
#include "src/formats/text/object.hpp"

namespace placement::io {

// Consecutive objects of one file: the unit of parallel work. JSON is cut apart but not yet parsed.
// YAML cannot be cut without parsing it, so it arrives as trees.
struct Batch {
  struct Item {
    std::uint32_t line = 0;
    std::uint32_t begin = 0;      // In `json`, or a root of `trees`.
    std::uint32_t json_size = 0;  // 0 for a tree.
  };

  std::uint32_t file = 0;
  ListType list;
  std::vector<Item> items;
  std::string json;
  Tree trees;

  [[nodiscard]] std::size_t bytes() const { return json.size() + trees.bytes(); }
  // Few enough that their decoded form is still in the processor's cache when it is committed.
  [[nodiscard]] bool full() const { return items.size() >= 1024 || bytes() >= (1U << 20); }
  void Clear() {
    list = {};
    items.clear();
    json.clear();
    trees.Clear();
  }
};

}  // namespace placement::io
