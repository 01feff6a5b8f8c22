#pragma once

#include <array>
#include <cstddef>
#include <mutex>
#include <string_view>
#include <unordered_set>

#include "placement/plugin/symbol.hpp"

namespace placement {

// The Interner that a cache shares with its snapshots. It is split into shards, each with a lock
// that is held for one look-up, so that a request never waits for a batch of changes.
class SymbolTable final : public Interner {
 public:
  SymbolTable();

  [[nodiscard]] Symbol Intern(std::string_view text) const override;

  // Counts those that nothing holds any more, until they are swept.
  [[nodiscard]] std::size_t size() const;

 private:
  struct Entry {
    std::size_t hash;
    Symbol symbol;
  };
  struct Probe {
    std::size_t hash;
    std::string_view text;
  };
  // NOLINTBEGIN(readability-identifier-naming)
  struct Hash {
    using is_transparent = void;
    template <typename Key>
    std::size_t operator()(const Key& key) const noexcept {
      return key.hash;
    }
  };
  struct Equal {
    using is_transparent = void;
    bool operator()(const Entry& a, const Entry& b) const { return a.symbol == b.symbol; }
    bool operator()(const Probe& a, const Entry& b) const {
      return a.hash == b.hash && a.text == b.symbol.text();
    }
    bool operator()(const Entry& a, const Probe& b) const { return (*this)(b, a); }
  };
  // NOLINTEND(readability-identifier-naming)
  struct alignas(64) Shard {
    std::mutex mutex;
    std::unordered_set<Entry, Hash, Equal> entries;
    std::size_t sweep_at = 0;
  };

  mutable std::array<Shard, 128> shards_;
};

}  // namespace placement
