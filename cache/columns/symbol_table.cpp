#include "cache/columns/symbol_table.hpp"

#include <bit>

#include "placement/model/quantity.hpp"

namespace placement {

Symbol::Symbol(std::string_view text) {
  data_ = new detail::SymbolData{.owners = 1, .text = std::string(text)};
}

void Symbol::Release() {
  if (data_->owners.fetch_sub(1, std::memory_order_acq_rel) == 1) delete data_;
}

SymbolTable::SymbolTable() {
  cpu_ = Intern(kCpu);
  memory_ = Intern(kMemory);
  pods_ = Intern(kPods);
}

SymbolTable::Entry& SymbolTable::Shard::Probe(std::size_t hash, std::string_view text) {
  for (std::size_t at = hash;; ++at) {
    Entry& entry = entries[at & (entries.size() - 1)];
    if (!entry.symbol || (entry.hash == hash && entry.symbol.text() == text)) return entry;
  }
}

// A symbol that only the table holds cannot gain an owner without the shard's lock. Sweeping when
// the shard is full, and leaving it at most half full, costs a constant for each symbol.
void SymbolTable::Shard::Sweep() {
  std::vector<Entry> kept = std::exchange(entries, {});
  std::erase_if(kept, [](const Entry& entry) {
    return !entry.symbol || entry.symbol.data_->owners.load(std::memory_order_acquire) == 1;
  });
  used = kept.size();
  entries.resize(std::bit_ceil(2 * used + 16));
  for (Entry& entry : kept) {
    Entry& place = Probe(entry.hash, entry.symbol.text());
    place = std::move(entry);
  }
}

Symbol SymbolTable::Intern(std::string_view text) const {
  const std::size_t hash = std::hash<std::string_view>{}(text);
  Shard& shard = shards_[(hash >> 32U) % shards_.size()];
  const std::scoped_lock lock(shard.mutex);
  if (4 * shard.used >= 3 * shard.entries.size()) shard.Sweep();
  Entry& entry = shard.Probe(hash, text);
  if (!entry.symbol) {
    entry = {hash, Symbol(text)};
    ++shard.used;
  }
  return entry.symbol;
}

std::size_t SymbolTable::size() const {
  std::size_t total = 0;
  for (Shard& shard : shards_) {
    const std::scoped_lock lock(shard.mutex);
    total += shard.used;
  }
  return total;
}

}  // namespace placement
