#include "src/engine/ties.hpp"

#include <algorithm>
#include <cstdint>
#include <tuple>
#include <vector>

#include "cache/binding_table.hpp"

namespace placement {
namespace {

// Unlike std::hash, FNV-1a is the same everywhere, and decisions must be too.
template <typename Word>
Word Fnv1a(std::string_view text, Word hash, Word prime) {
  for (const char byte : text) hash = (hash ^ static_cast<unsigned char>(byte)) * prime;
  return hash;
}

// The finaliser of SplitMix64: FNV alone keeps names that differ in their last byte close together.
std::uint64_t Scatter(std::uint64_t hash) {
  hash = (hash ^ (hash >> 30U)) * 0xBF58476D1CE4E5B9U;
  hash = (hash ^ (hash >> 27U)) * 0x94D049BB133111EBU;
  return hash ^ (hash >> 31U);
}

}  // namespace

bool KarmadaReversesTies(std::string_view uid) {
  return !uid.empty() && Fnv1a<std::uint32_t>(uid, 2166136261U, 16777619U) % 2 == 1;
}

void ShuffleTies(const ObjectRef& workload, const FleetView& fleet,
                 std::span<Candidate> candidates) {
  constexpr std::uint64_t kPrime = 0x100000001B3U;
  const std::uint64_t seed =
      Scatter(Fnv1a<std::uint64_t>(detail::WorkloadKey(workload), 0xCBF29CE484222325U, kPrime));
  std::vector<std::tuple<std::uint64_t, std::uint32_t, Candidate*>> order;
  order.reserve(candidates.size());
  for (Candidate& each : candidates) {
    order.emplace_back(Scatter(Fnv1a(fleet.cluster(each.slot).name(), seed, kPrime)), each.tie,
                       &each);
  }
  std::ranges::sort(order);
  for (std::size_t i = 0; i < order.size(); ++i) {
    std::get<Candidate*>(order[i])->tie = static_cast<std::uint32_t>(i);
  }
}

}  // namespace placement
