#include "cache/cluster_order.hpp"

#include <algorithm>
#include <unordered_set>

#include "src/core/model/stable_hash.hpp"

namespace placement::detail {

void ClusterOrder::Add(std::vector<Named> added) {
  std::ranges::sort(added, {}, &Named::name);
  const auto middle = by_name.insert(by_name.end(), added.begin(), added.end());
  std::ranges::inplace_merge(by_name, middle, {}, &Named::name);
  for (const Named& each : added) ranks.resize(std::max<std::size_t>(ranks.size(), each.slot + 1));
  hashes.resize(ranks.size());
  Rank();
  // A live fleet gains one cluster at a time, and its hash is nearly always new.
  if (added.size() > 1 || has_bumped_ ||
      std::ranges::count(hashes, StableHash(added.front().name)) > 0)
    return HashAll();
  hashes[added.front().slot] = StableHash(added.front().name);
}

void ClusterOrder::Remove(Slot slot) {
  by_name.erase(by_name.begin() + ranks[slot]);
  Rank();
  hashes[slot] = 0;
  if (has_bumped_) HashAll();
}

void ClusterOrder::Rank() {
  for (std::uint32_t rank = 0; rank < by_name.size(); ++rank) ranks[by_name[rank].slot] = rank;
}

// Where two names collide, the later takes the next free number, whichever cluster came first.
void ClusterOrder::HashAll() {
  has_bumped_ = false;
  std::unordered_set<std::uint32_t> taken(by_name.size());
  for (const Named& each : by_name) {
    std::uint32_t& hash = hashes[each.slot] = StableHash(each.name);
    for (; !taken.insert(hash).second; ++hash) has_bumped_ = true;
  }
}

}  // namespace placement::detail
