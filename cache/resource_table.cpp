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

void StoredColumn::AddWrapping(std::size_t row, std::int64_t value, int sign) {
  if (value == 0) return;
  std::int64_t& sum = values_.Write()[row];
  sum = static_cast<std::int64_t>(static_cast<std::uint64_t>(sum) +
                                  static_cast<std::uint64_t>(value) *
                                      static_cast<std::uint64_t>(sign));
}

// Returns the new value, which it also writes as a rough one.
std::int64_t ResourceTable::Entry::Add(Cow<Values>& column, std::size_t row, std::int64_t delta) {
  std::int64_t sum = 0;
  if (__builtin_add_overflow(Read(column).exact[row], delta, &sum) || sum == INT64_MIN) {
    throw std::overflow_error("amounts add up to more than 9223372036854775807");
  }
  Values& own = column.Write();
  own.exact[row] = sum;
  own.floats[row] = Rough(sum);
  bits = std::max(bits, 64 - std::countl_zero(static_cast<std::uint64_t>(std::abs(sum))));
  return sum;
}

void ResourceTable::Entry::AddFree(std::size_t row, std::int64_t delta) {
  Add(free, row, delta);
  const auto include = [&](std::size_t each) {
    least_free = std::min(least_free, free->floats[each]);
    most_free = std::max(most_free, free->floats[each]);
  };
  if (++changes == 0) {
    least_free = std::numeric_limits<float>::max();
    most_free = 0;
    provided.ForEach(include);
  } else if (provided.Test(row)) {
    include(row);
  }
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
  const std::int64_t whole = entry.Add(entry.allocatable, row, amount);
  entry.allocatable.Write().floats[row] =
      whole > 0 ? static_cast<float>(100 / static_cast<double>(whole)) : 0;
  entry.provided.Set(row, whole > 0);
  entry.AddFree(row, amount);
}

void ResourceTable::Use(const Symbol& resource, std::size_t row, std::int64_t amount,
                        std::int64_t padding) {
  if (amount == 0 && padding == 0) return;
  Entry& entry = EntryFor(resource);
  if (amount != 0) entry.AddFree(row, -amount);
  if (padding != 0) entry.Add(entry.padding, row, padding);
}

}  // namespace placement::detail
