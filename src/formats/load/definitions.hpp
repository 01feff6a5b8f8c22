#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "src/formats/text/stream/pipeline.hpp"

namespace placement::io {

// An object's name, hashed: a million names would not fit beside the fleet. With 95 bits, the odds
// that two of 25 million objects collide, and are refused as one, are 1 in 10^14.
struct Identity {
  struct Hash {
    std::size_t operator()(const Identity& identity) const { return identity.words[0]; }
  };

  std::array<std::uint32_t, 3> words{};  // All 0 for no object.

  bool operator==(const Identity&) const = default;
};
[[nodiscard]] Identity Identify(std::initializer_list<std::string_view> parts);

// Where each object was defined, to refuse a second definition.
class Definitions {
 public:
  explicit Definitions(std::span<const File> files) : files_(files) {}

  // A hint that Add will follow. The table of a large fleet is far beyond the processor's cache.
  void Prefetch(Identity identity) const {
    __builtin_prefetch(&slots_[Identity::Hash()(identity) & (slots_.size() - 1)]);
  }
  // Returns the earlier position if there is one.
  [[nodiscard]] std::optional<Position> Add(Identity identity, Position position);

  [[noreturn]] void FailTwice(std::string_view object, Position first, Position second,
                              bool is_member = false) const;

 private:
  struct Slot {
    Identity identity;
    Position position;
  };

  Slot& Find(Identity identity);

  std::span<const File> files_;
  std::vector<Slot> slots_ = std::vector<Slot>(64);  // Open addressing; a power of two.
  std::size_t count_ = 0;
};

}  // namespace placement::io
