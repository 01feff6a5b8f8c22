#pragma once

#include <cstdint>

#include "src/core/generator/random.hpp"
#include "tests/support/catch.hpp"

namespace placement::testing {

using generator::Random;

// Calls `property(random)` once for each seed from 1 to `count`. A failure names its seed.
template <typename Property>
void ForEachSeed(std::uint64_t count, const Property& property) {
  for (std::uint64_t seed = 1; seed <= count; ++seed) {
    CAPTURE(seed);
    Random random(seed);
    property(random);
  }
}

}  // namespace placement::testing
