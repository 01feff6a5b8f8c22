#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

#include <stdexcept>
#include "placement/cache.hpp"
#include "placement/plugin/cow.hpp"
#include "placement/plugin/replica.hpp"

namespace placement::detail {

// A pod on a node. There are millions, so all that like pods share is in their class.
struct Resident {
  std::shared_ptr<const PodClass> pod_class;
  std::int64_t cpu = 0;
  std::int64_t memory = 0;
  std::string name;  // Of a replica that is not a pod yet, its workload's WorkloadKey.
  std::int64_t started = INT64_MAX;
  bool is_pod = false;
  bool ready = true;
};

[[nodiscard]] inline Cow<Resident> ResidentOf(const Replica& replica,
                                              std::string workload_key = {}) {
  return Cow(Resident{replica.pod_class, replica.cpu, replica.memory, std::move(workload_key)});
}

// Calls visit(resource, amount) for all that one such pod takes.
template <typename Visit>
void ForEachRequest(const Resident& resident, const Interner& interner, const Visit& visit) {
  visit(interner.pods(), 1);
  if (resident.cpu > 0) visit(interner.cpu(), resident.cpu);
  if (resident.memory > 0) visit(interner.memory(), resident.memory);
  for (const auto& [resource, amount] : resident.pod_class->other_requests) visit(resource, amount);
}

struct PodDigest {
  PodClass pod_class;
  std::int64_t cpu = 0;
  std::int64_t memory = 0;
};

// The class refers to `pod` until KeepClass has taken it.
[[nodiscard]] PodDigest Digest(const Pod& pod, const Interner& interner,
                               const CacheOptions& options);
[[nodiscard]] std::shared_ptr<const PodClass> KeepClass(PodClass&& pod_class);

[[nodiscard]] Replica MakeReplica(const PodTemplate& pod, std::string_view namespace_name,
                                  const Interner& interner, const CacheOptions& options);

// What a plugin's derived column or allocator threw.
class ExtensionError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

template <typename Call>
auto InPlugin(const Call& call) try {
  return call();
} catch (const std::exception& error) {
  throw ExtensionError(error.what());
}

// What each of the options' columns gives through `value_of`; empty if all give 0.
template <typename ValueOf>
std::vector<std::int64_t> DerivedValues(const CacheOptions& options, const ValueOf& value_of) {
  std::vector<std::int64_t> values;
  for (std::size_t i = 0; i < options.columns.size(); ++i) {
    const std::int64_t value = InPlugin([&] { return value_of(*options.columns[i]); });
    if (value == 0) continue;
    values.resize(options.columns.size());
    values[i] = value;
  }
  return values;
}

}  // namespace placement::detail
