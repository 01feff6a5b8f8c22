#pragma once

#include <cstddef>

// Far above real use: the API server itself stores no object over 1.5 MiB.
namespace placement::io {

inline constexpr int kMaxNesting = 100;
// The text of one object. The items of a list count one by one.
inline constexpr std::size_t kMaxObjectBytes = std::size_t{16} << 20;
inline constexpr std::size_t kMaxObjectValues = 1'000'000;
// What YAML aliases and merge keys may add to one object, and to a file beyond kMaxAliasRatio times
// its size.
inline constexpr std::size_t kMaxAliasBytes = std::size_t{16} << 20;
inline constexpr std::size_t kMaxAliasRatio = 100;
// What the anchors of one YAML document may hold.
inline constexpr std::size_t kMaxAnchorBytes = std::size_t{64} << 20;
// The engine is tried after each, so their cost is quadratic.
inline constexpr std::size_t kMaxConfigurationObjects = 1'000;

}  // namespace placement::io
