#pragma once

#include <cstddef>
#include <cstdint>

// What Validate allows of one object, as docs/limits.md lists it. Each is far above real use, and
// low enough that alone it cannot make a decision slow.
namespace placement::checks {

inline constexpr std::int64_t kMaxReplicas = 1'000'000;
inline constexpr std::int64_t kMaxGroupNodes = 1'000'000;
inline constexpr std::size_t kMaxNameBytes = 1'024;

// The length of one list. Rules may each be held against each of another list's.
inline constexpr std::size_t kMaxRules = 1'000;
inline constexpr std::size_t kMaxEntries = 10'000;  // Labels, images, and a rule for each cluster.
inline constexpr std::size_t kMaxNames = 100'000;   // Texts that are only looked up.
inline constexpr std::size_t kMaxSpreadConstraints = 16;
inline constexpr std::size_t kMaxDeviceClaims = 64;  // Of one pod. The search recurses for each.

}  // namespace placement::checks
