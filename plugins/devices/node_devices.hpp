#pragma once

#include <boost/container/small_vector.hpp>
#include <cstdint>
#include <string>
#include <string_view>

#include "devices/pool.hpp"

namespace placement {

// The devices that one node reaches, and what is left of them. It is a scratch copy, which a
// search takes from and gives back to.
class NodeDevices {
 public:
  static constexpr std::int32_t kWhole = 1000;  // Parts of a device are in thousandths.

  struct Source {
    const DevicePool* pool;
    std::string
        alias;  // The pool's name, if it stands for that of a node which does not exist yet.
    std::size_t first_counter = 0;

    [[nodiscard]] const std::string& name() const { return alias.empty() ? pool->name() : alias; }
  };
  struct Offer {
    const DevicePool::Entry* entry;
    std::size_t source = 0;
    std::size_t first_amount = 0;
    int whole = 0, shares = 0;  // How many have it so.

    [[nodiscard]] const Device& device() const { return *entry->device; }
    [[nodiscard]] bool in_use() const { return whole + shares > 0; }
  };

  // Adds those of the pool's devices that the row reaches, or all of them if the pool is its node's
  // own. `use` may be null. Pools must come in the order of their drivers and names.
  void Add(const DevicePool& pool, const PoolUse* use, const NodeBlock& nodes, std::size_t row,
           std::string alias = {});

  [[nodiscard]] std::span<const Source> sources() const {
    return {sources_.data(), sources_.size()};
  }
  [[nodiscard]] std::span<const Offer> offers() const { return {offers_.data(), offers_.size()}; }
  [[nodiscard]] const std::string& driver_of(const Offer& offer) const {
    return sources_[offer.source].pool->driver();
  }
  [[nodiscard]] bool has_unusable_pool() const { return has_unusable_pool_; }

  // Whether enough is left for a request of `wanted`. REQUIRES: ShareOf allows the amounts.
  [[nodiscard]] bool HasRoom(std::size_t offer, const ResourceList& wanted) const;
  // Takes the device or a share of it, or with a negative sign gives that back.
  void Take(std::size_t offer, const ResourceList& wanted, int sign);
  // What is left of the device's scarcest capacity, from 0 to kWhole.
  [[nodiscard]] std::int32_t FreeOf(std::size_t offer) const;
  // Whether taking from one is like taking from the other, as far as amounts go.
  [[nodiscard]] bool HaveTheSameLeft(std::size_t a, std::size_t b) const;

 private:
  boost::container::small_vector<Source, 2> sources_;
  boost::container::small_vector<Offer, 16> offers_;
  boost::container::small_vector<Quantity, 16> left_;  // Counters, and shareable capacities.
  bool has_unusable_pool_ = false;
};

}  // namespace placement
