#pragma once

#include <cstdint>
#include <string_view>

#include "cache/cluster_table.hpp"
#include "placement/model/request.hpp"
#include "placement/profile.hpp"
#include "src/core/model/stable_hash.hpp"

namespace placement {

// Whether Karmada gives this workload's ties to the highest name.
[[nodiscard]] inline bool KarmadaReversesTies(std::string_view uid) {
  return !uid.empty() && StableHash(uid) % 2 == 1;
}

// Gives each cluster its Candidate::tie for one workload. Under Ties::kFair, each cluster comes
// first for its share of workloads, and the order of two clusters depends on no third.
class TieOrder {
 public:
  TieOrder(Ties ties, const ObjectRef& workload, const detail::ClusterTable& clusters)
      : fair_(ties == Ties::kFair),
        keys_(fair_ ? clusters.name_hashes() : clusters.name_ranks()),
        seed_(Scatter(StableHash(
            workload.name, StableHash(workload.namespace_name, StableHash(workload.kind))))) {}

  [[nodiscard]] std::uint32_t Of(Slot cluster) const {
    return fair_ ? Scatter(keys_[cluster] ^ seed_) : keys_[cluster];
  }

 private:
  // MurmurHash3's finaliser. It maps no two numbers to one, so distinct keys give distinct ties.
  static constexpr std::uint32_t Scatter(std::uint32_t hash) {
    hash = (hash ^ (hash >> 16U)) * 0x85EBCA6BU;
    hash = (hash ^ (hash >> 13U)) * 0xC2B2AE35U;
    return hash ^ (hash >> 16U);
  }

  bool fair_;
  std::span<const std::uint32_t> keys_;
  std::uint32_t seed_;
};

}  // namespace placement
