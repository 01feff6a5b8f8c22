#include "cache/resource_table.hpp"

#include <algorithm>
#include <bit>
#include <stdexcept>

namespace placement::detail {

Amounts InternAmounts(const ResourceList& list, const Interner& interner) {
  Amounts amounts;
  amounts.reserve(list.size());
  for (const auto& [name, quantity] : list) {
    amounts.push_back({interner.Intern(name), quantity.AmountOf(name)});
  }
  return amounts;
}

std::int64_t StoredColumn::Add(std::size_t row, std::int64_t delta) {
  std::int64_t sum = 0;
  if (__builtin_add_overflow(view()[row], delta, &sum) || sum == INT64_MIN) {
    throw std::overflow_error("amounts add up to more than 9223372036854775807");
  }
  if (delta != 0) values_.Write()[row] = sum;
  return sum;
}

void StoredColumn::AddWrapping(std::size_t row, std::int64_t value, int sign) {
  if (value == 0) return;
  std::int64_t& sum = values_.Write()[row];
  sum = static_cast<std::int64_t>(static_cast<std::uint64_t>(sum) +
                                  static_cast<std::uint64_t>(value) *
                                      static_cast<std::uint64_t>(sign));
}

void ResourceTable::Entry::Add(StoredColumn& column, std::size_t row, std::int64_t delta) {
  if (delta == 0) return;
  const auto magnitude = static_cast<std::uint64_t>(std::abs(column.Add(row, delta)));
  bits = std::max(bits, 64 - std::countl_zero(magnitude));
}

ResourceColumns ResourceTable::Find(SymbolId resource) const {
  for (const Entry& entry : entries_) {
    if (entry.resource == resource) {
      return {entry.allocatable.view(), entry.free.view(), entry.padding.view(), entry.bits};
    }
  }
  const Column zeros = StoredColumn().view();
  return {zeros, zeros, zeros, 0};
}

ResourceTable::Entry& ResourceTable::EntryFor(const Symbol& resource) {
  for (Entry& entry : entries_) {
    if (entry.resource == resource) return entry;
  }
  return entries_.emplace_back(Entry{.resource = resource});
}

void ResourceTable::Provide(const Symbol& resource, std::size_t row, std::int64_t amount) {
  if (amount == 0) return;
  Entry& entry = EntryFor(resource);
  entry.Add(entry.allocatable, row, amount);
  entry.Add(entry.free, row, amount);
}

void ResourceTable::Use(const Symbol& resource, std::size_t row, std::int64_t amount,
                        std::int64_t padding) {
  if (amount == 0 && padding == 0) return;
  Entry& entry = EntryFor(resource);
  entry.Add(entry.free, row, -amount);
  entry.Add(entry.padding, row, padding);
}

}  // namespace placement::detail
