#pragma once

#include <array>
#include <cstddef>
#include <mutex>
#include <string_view>
#include <vector>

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
    std::size_t hash = 0;
    Symbol symbol;
  };
  // With open addressing: a common string is then found without touching a rare one's memory.
  struct alignas(64) Shard {
    std::mutex mutex;
    std::vector<Entry> entries;  // A power of two of them, at most three quarters in use.
    std::size_t used = 0;

    Entry& Probe(std::size_t hash, std::string_view text);
    void Sweep();
  };

  mutable std::array<Shard, 128> shards_;
};

}  // namespace placement
