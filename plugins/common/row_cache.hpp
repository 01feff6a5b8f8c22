#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <string_view>
#include <vector>

#include "placement/plugin/cluster_view.hpp"
#include "placement/plugin/cow.hpp"

// A decision changes one node of thousands, so what a filter has worked out for the others should
// stand. A ledger stamps each node that it changes, and a cache that all its copies share works out
// again only the nodes whose stamps differ from those that it last saw.
namespace placement {

// No two changes in a process get the same stamp, so equal stamps mean an equal state in any fork.
class RowStamps {
 public:
  void Touch(Slot node);
  // For Ledger::NodeChanged. A group's upcoming nodes copy a real one, so they are outdated too.
  void NodeChanged(const ClusterView& cluster, Slot node);
  // For a change to something that several nodes share.
  void TouchShared() { revision_ = shared_ = Next(); }
  void TouchAll() { revision_ = all_ = Next(); }

  // It changes with every touch.
  [[nodiscard]] std::uint64_t revision() const { return revision_; }

 private:
  template <typename Table>
  friend class RowCache;

  struct Block {
    std::uint64_t latest = 0;
    std::array<std::uint64_t, kBlockRows> rows{};
  };

  static std::uint64_t Next();
  [[nodiscard]] const Block& block(std::size_t index) const {
    static const Block kUntouched;
    return index < blocks_.size() && blocks_[index] ? *blocks_[index] : kUntouched;
  }

  CowVector<Cow<Block>, 32> blocks_;
  std::uint64_t all_ = Next();
  std::uint64_t shared_ = all_;
  std::uint64_t revision_ = all_;
};

// Keeps a Table of one cluster's nodes. Safe to call from any thread.
template <typename Table>
class RowCache {
 public:
  // Returns the table as it is at `now`, after calling update(table, node, is_present) for each
  // outdated node. That call returns whether its result depends on what nodes share.
  template <typename Update>
  Cow<Table> Sync(const RowStamps& now, const ClusterView& cluster, const Update& update) {
    const std::scoped_lock lock(mutex_);
    if (revision_ == now.revision_) return table_;
    revision_ = 0;
    Table& table = table_.Write();
    blocks_.resize(std::max(blocks_.size(), cluster.block_count()));
    for (std::size_t index = 0; index < blocks_.size(); ++index) {
      Seen& seen = blocks_[index];
      const RowStamps::Block& stamps = now.block(index);
      if (seen.stamps.latest == stamps.latest && seen.all == now.all_ &&
          (seen.shared == now.shared_ || seen.sharing.empty()))
        continue;
      const RowMask present =
          index < cluster.block_count() ? cluster.block(index).present() : RowMask();
      RowMask outdated = Differing(seen.stamps, stamps);
      if (seen.all != now.all_) outdated |= present | seen.present;
      if (seen.shared != now.shared_) outdated |= seen.sharing;
      // An update may throw, and the block is then half done.
      seen.all = 0;
      seen.present |= present;
      outdated.ForEach([&](std::size_t row) {
        seen.sharing.Set(row, update(table, SlotAt(index, row), present.Test(row)));
        seen.stamps.rows[row] = stamps.rows[row];
      });
      seen.stamps.latest = stamps.latest;
      seen.present = present;
      seen.all = now.all_;
      seen.shared = now.shared_;
    }
    revision_ = now.revision_;
    return table_;
  }

 private:
  struct Seen {
    std::uint64_t all = 0, shared = 0;
    RowMask sharing, present;
    RowStamps::Block stamps;
  };

  static RowMask Differing(const RowStamps::Block& a, const RowStamps::Block& b) {
    RowMask rows;
    for (std::size_t row = 0; row < kBlockRows; ++row) {
      if (a.rows[row] != b.rows[row]) rows.Set(row);
    }
    return rows;
  }

  std::mutex mutex_;
  std::uint64_t revision_ = 0;
  std::vector<Seen> blocks_;
  Cow<Table> table_;
};

// For a RowCache's table: one T for each block of nodes.
template <typename T>
class ByBlock {
 public:
  [[nodiscard]] const T& operator[](std::size_t block) const {
    static const T kBlank{};
    return block < blocks_.size() && blocks_[block] ? *blocks_[block] : kBlank;
  }
  T& Write(Slot node) {
    if (blocks_.size() <= BlockOf(node)) blocks_.resize(BlockOf(node) + 1);
    return blocks_[BlockOf(node)].Write();
  }

 private:
  std::vector<Cow<T>> blocks_;
};

// The caches that all copies of one ledger share. Safe to call from any thread.
class SharedCaches {
 public:
  // Makes the T if there is none under `key`. Each key must go with one type.
  template <typename T>
  [[nodiscard]] std::shared_ptr<T> Get(std::string_view key) const {
    constexpr std::size_t kMostCaches = 64;
    const std::scoped_lock lock(state_->mutex);
    auto& all = state_->by_key;
    auto found = all.find(key);
    if (found == all.end()) {
      if (all.size() == kMostCaches) all.clear();
      found = all.emplace(key, std::make_shared<T>()).first;
    }
    return std::static_pointer_cast<T>(found->second);
  }

 private:
  struct State {
    std::mutex mutex;
    std::map<std::string, std::shared_ptr<void>, std::less<>> by_key;
  };
  std::shared_ptr<State> state_ = std::make_shared<State>();
};

}  // namespace placement
