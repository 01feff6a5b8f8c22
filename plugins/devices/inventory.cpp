#include "devices/inventory.hpp"

#include <algorithm>

namespace placement {
namespace {

// Keys sort by driver, and then by pool.
std::string KeyOfPool(const std::string& driver, const std::string& pool) {
  return driver + '\0' + pool;
}

}  // namespace

const DevicePool* DeviceInventory::Find(const std::string& driver, const std::string& pool) const {
  const Cow<State>* state = pools_.Find(KeyOfPool(driver, pool));
  return state != nullptr ? (*state)->pool.get() : nullptr;
}

void DeviceInventory::List(const std::string& key, const DevicePool& pool, bool exists) {
  if (!pool.node().empty()) {
    of_node_.Set(pool.node(), key, exists);
  } else if (exists) {
    shared_.Write().insert(key);
  } else {
    shared_.Write().erase(key);
  }
}

void DeviceInventory::Note(const StoredObject& slice, bool exists) {
  const std::string key =
      KeyOfPool(slice.As<ResourceSlice>()->driver, slice.As<ResourceSlice>()->pool);
  State& state = pools_.Write(key).Write();
  std::vector<StoredObject> slices;
  if (state.pool != nullptr) {
    List(key, *state.pool, false);
    slices = state.pool->slices();
  }
  std::erase_if(slices, [&](const StoredObject& each) { return each.name() == slice.name(); });
  if (exists) slices.push_back(slice);
  state.pool =
      slices.empty() ? nullptr : std::make_shared<const DevicePool>(std::move(slices), *interner_);
  if (state.pool != nullptr) {
    List(key, *state.pool, true);
  } else if (state.use.empty()) {
    pools_.Erase(key);
  }
}

void DeviceInventory::Charge(const DeviceAllocation::Entry& entry, int sign) {
  if (entry.admin_access) return;
  const std::string key = KeyOfPool(entry.driver, entry.pool);
  State& state = pools_.Write(key).Write();
  DeviceUse& use = state.use[entry.device];
  (entry.is_share ? use.shares : use.whole) += sign;
  for (const auto& [name, amount] : entry.consumed) use.consumed[name] += amount * sign;
  if (use.shares == 0 && use.whole == 0) state.use.erase(entry.device);
  if (state.use.empty() && state.pool == nullptr) pools_.Erase(key);
}

NodeDevices DeviceInventory::DevicesOf(const ClusterView& cluster, Slot node) const {
  const NodeBlock nodes = cluster.block(BlockOf(node));
  const std::string& name = nodes.name(RowOf(node));
  const std::string* owner = &name;
  if (nodes.upcoming().Test(RowOf(node))) {
    const auto has_pools = [&](const std::string& each) { return !of_node_[each].empty(); };
    if (const std::optional<Slot> like = cluster.FindLike(node, has_pools))
      owner = &cluster.block(BlockOf(*like)).name(RowOf(*like));
  }
  boost::container::small_vector<const std::string*, 8> keys;
  for (const std::string& key : of_node_[*owner]) keys.push_back(&key);
  for (const std::string& key : shared_.OrDefault()) keys.push_back(&key);
  std::ranges::sort(keys, [](const std::string* a, const std::string* b) { return *a < *b; });

  NodeDevices devices;
  for (const std::string* key : keys) {
    const State& state = **pools_.Find(*key);
    const DevicePool& pool = *state.pool;
    if (owner == &name || pool.node().empty()) {
      devices.Add(pool, &state.use, nodes, RowOf(node));
      continue;
    }
    std::string alias = pool.name() == *owner ? name : KeyOf(name, pool.name());
    const Cow<State>* copy = pools_.Find(KeyOfPool(pool.driver(), alias));
    devices.Add(pool, copy != nullptr ? &(*copy)->use : nullptr, nodes, RowOf(node),
                std::move(alias));
  }
  return devices;
}

}  // namespace placement
