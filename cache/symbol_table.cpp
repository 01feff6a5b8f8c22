#include "cache/symbol_table.hpp"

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

Symbol SymbolTable::Intern(std::string_view text) const {
  const std::size_t hash = std::hash<std::string_view>{}(text);
  Shard& shard = shards_[(hash >> 32U) % shards_.size()];
  const std::scoped_lock lock(shard.mutex);
  if (const auto found = shard.entries.find(Probe{hash, text}); found != shard.entries.end()) {
    return found->symbol;
  }
  // Sweeping whenever the shard has doubled costs a constant for each symbol. One that only the
  // table holds cannot gain an owner without this lock.
  if (shard.entries.size() >= shard.sweep_at) {
    std::erase_if(shard.entries, [](const Entry& entry) {
      return entry.symbol.data_->owners.load(std::memory_order_acquire) == 1;
    });
    shard.sweep_at = 2 * shard.entries.size() + 16;
  }
  return shard.entries.insert(Entry{hash, Symbol(text)}).first->symbol;
}

std::size_t SymbolTable::size() const {
  std::size_t total = 0;
  for (Shard& shard : shards_) {
    const std::scoped_lock lock(shard.mutex);
    total += shard.entries.size();
  }
  return total;
}

}  // namespace placement
