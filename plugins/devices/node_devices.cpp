#include "devices/node_devices.hpp"

#include <algorithm>

namespace placement {

void NodeDevices::Add(const DevicePool& pool, const PoolUse* use, const NodeBlock& nodes,
                      std::size_t row, std::string alias) {
  const auto reaches = [&](const DevicePool::Entry& each) {
    return !pool.node().empty() || pool.Reaches(each, nodes, row);
  };
  if (pool.node().empty() && std::ranges::none_of(pool.devices(), reaches)) return;
  has_unusable_pool_ = has_unusable_pool_ || !pool.usable();
  if (!pool.usable()) return;
  const std::size_t first_counter = left_.size();
  sources_.push_back({&pool, std::move(alias), first_counter});
  left_.insert(left_.end(), pool.counters().begin(), pool.counters().end());
  for (const DevicePool::Entry& entry : pool.devices()) {
    static const DeviceUse kUnused;
    const Device& device = *entry.device;
    const auto found = use != nullptr ? use->find(device.name) : PoolUse::const_iterator();
    const DeviceUse& own = use != nullptr && found != use->end() ? found->second : kUnused;
    if (&own != &kUnused) {
      for (const auto& [counter, amount] : entry.consumes)
        left_[first_counter + counter] += amount * -1;
    }
    if (!reaches(entry)) continue;
    offers_.push_back({&entry, sources_.size() - 1, left_.size(), own.whole, own.shares});
    if (!device.shareable) continue;
    for (const auto& [key, capacity] : device.capacity) {
      const Quantity* consumed =
          QualifiedName::Of(key, pool.driver()).In(own.consumed, pool.driver());
      left_.push_back(capacity.value - (consumed != nullptr ? *consumed : Quantity()));
    }
  }
}

bool NodeDevices::HasRoom(std::size_t offer, const ResourceList& wanted) const {
  const Offer& own = offers_[offer];
  if (own.whole > 0 || (own.shares > 0 && !own.device().shareable)) return false;
  for (const auto& [counter, amount] : own.entry->consumes) {
    if (!own.in_use() && left_[sources_[own.source].first_counter + counter] < amount) return false;
  }
  if (!own.device().shareable) return true;
  std::size_t next = own.first_amount;
  return std::ranges::all_of(own.device().capacity, [&](const auto& each) {
    return ShareOf(each.first, each.second, wanted, driver_of(own)) <= left_[next++];
  });
}

void NodeDevices::Take(std::size_t offer, const ResourceList& wanted, int sign) {
  Offer& own = offers_[offer];
  const bool was_in_use = own.in_use();
  (own.device().shareable ? own.shares : own.whole) += sign;
  if (own.in_use() != was_in_use) {
    for (const auto& [counter, amount] : own.entry->consumes)
      left_[sources_[own.source].first_counter + counter] += amount * -sign;
  }
  if (!own.device().shareable) return;
  std::size_t next = own.first_amount;
  for (const auto& [key, capacity] : own.device().capacity)
    left_[next++] += ShareOf(key, capacity, wanted, driver_of(own)).value_or(Quantity()) * -sign;
}

std::int32_t NodeDevices::FreeOf(std::size_t offer) const {
  const Offer& own = offers_[offer];
  if (!own.in_use()) return kWhole;
  if (own.whole > 0 || !own.device().shareable) return 0;
  std::int32_t least = kWhole;
  std::size_t next = own.first_amount;
  for (const auto& [key, capacity] : own.device().capacity) {
    const Quantity left = left_[next++];
    if (capacity.value > Quantity())
      least = std::min(least, (left * kWhole).FloorDivide(capacity.value));
  }
  return least;
}

bool NodeDevices::HaveTheSameLeft(std::size_t a, std::size_t b) const {
  const Offer& x = offers_[a];
  const Offer& y = offers_[b];
  if (x.source != y.source || x.entry->consumes != y.entry->consumes || x.in_use() || y.in_use() ||
      x.device().shareable != y.device().shareable)
    return false;
  const auto same = [](const auto& one, const auto& other) {
    return one.first == other.first && one.second.value == other.second.value &&
           !one.second.policy && !other.second.policy;
  };
  return !x.device().shareable ||
         std::ranges::equal(x.device().capacity, y.device().capacity, same);
}

}  // namespace placement
