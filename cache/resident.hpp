#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

#include "placement/cache.hpp"
#include "placement/plugin/replica.hpp"

namespace placement::detail {

// A pod on a node. There are millions, so all that like pods share is in their class.
struct Resident {
  std::shared_ptr<const PodClass> pod_class;
  std::int64_t cpu = 0;
  std::int64_t memory = 0;
  std::string name;  // Empty for a replica that was placed here and has no pod yet.
};

struct PodDigest {
  PodClass pod_class;
  std::int64_t cpu = 0;
  std::int64_t memory = 0;
};

[[nodiscard]] PodDigest Digest(const Pod& pod, const Interner& interner,
                               const CacheOptions& options);

[[nodiscard]] Replica MakeReplica(const PodTemplate& pod, std::string_view namespace_name,
                                  const Interner& interner, const CacheOptions& options);

// What each of the options' columns gives through `value_of`; empty if all give 0.
template <typename ValueOf>
std::vector<std::int64_t> DerivedValues(const CacheOptions& options, const ValueOf& value_of) {
  std::vector<std::int64_t> values;
  for (std::size_t i = 0; i < options.columns.size(); ++i) {
    const std::int64_t value = value_of(*options.columns[i]);
    if (value == 0) continue;
    values.resize(options.columns.size());
    values[i] = value;
  }
  return values;
}

}  // namespace placement::detail
