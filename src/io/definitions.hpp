#pragma once

#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "src/io/stream/pipeline.hpp"

namespace placement::io {

// An object's name, hashed: a million names would not fit beside the fleet. The odds that two of a
// fleet of 2.5 million objects collide, and are refused as one, are 1 in 6 million.
enum class Identity : std::uint64_t { kNone = 0 };
[[nodiscard]] Identity Identify(std::initializer_list<std::string_view> parts);

// Where each object was defined, to refuse a second definition.
class Definitions {
 public:
  explicit Definitions(std::span<const File> files) : files_(files) {}

  // Returns the earlier position if there is one.
  [[nodiscard]] std::optional<Position> Add(Identity identity, Position position);

  [[noreturn]] void FailTwice(std::string_view object, Position first, Position second) const;

 private:
  struct Slot {
    Identity identity = Identity::kNone;
    Position position;
  };

  Slot& Find(Identity identity);

  std::span<const File> files_;
  std::vector<Slot> slots_ = std::vector<Slot>(64);  // Open addressing; a power of two.
  std::size_t count_ = 0;
};

}  // namespace placement::io
