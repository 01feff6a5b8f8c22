#pragma once

namespace placement::testing {

inline constexpr const char* kHost = "kubernetes.io/hostname";
inline constexpr const char* kGpu = "nvidia.com/gpu";

}  // namespace placement::testing
