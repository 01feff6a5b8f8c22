#include "cache/columns/resource_table.hpp"

#include <fmt/format.h>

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

// Writes the sum both exactly and roughly, and points the two views at the column.
ResourceTable::Values& ResourceTable::Entry::Add(Cow<Values>& column, Column& exact,
                                                 RoughColumn& rough, std::size_t row,
                                                 std::int64_t delta) {
  std::int64_t sum = 0;
  if (__builtin_add_overflow(exact[row], delta, &sum) || sum == INT64_MIN) {
    throw std::overflow_error(
        fmt::format("with this change, the amounts of {:?} on one node or in one summary add up to "
                    "more than {}",
                    resource.text(), INT64_MAX));
  }
  nonzero += static_cast<int>(sum != 0) - static_cast<int>(exact[row] != 0);
  Values& own = column.Write();
  own.exact[row] = sum;
  own.floats[row] = Rough(sum);
  exact = own.exact;
  rough = own.floats;
  view.bits = std::max(view.bits, 64 - std::countl_zero(static_cast<std::uint64_t>(std::abs(sum))));
  return own;
}

void ResourceTable::Entry::AddFree(std::size_t row, std::int64_t delta) {
  ResourceColumns::Rough& rough = view.rough;
  Add(free, view.free, rough.free, row, delta);
  const auto include = [&](std::size_t each) {
    rough.least_free = std::min(rough.least_free, rough.free[each]);
    rough.most_free = std::max(rough.most_free, rough.free[each]);
  };
  if (++changes == 0) {
    rough.least_free = kAbsent.rough.least_free;
    rough.most_free = 0;
    view.provided.ForEach(include);
  } else if (view.provided.Test(row)) {
    include(row);
  }
}

ResourceTable::Entry& ResourceTable::EntryFor(const Symbol& resource) {
  for (Entry& entry : entries_) {
    if (entry.resource == resource) return entry;
  }
  return entries_.emplace_back(Entry{.resource = resource});
}

// Pods can name any resource, so a name that nothing has any more must not keep its columns.
void ResourceTable::DropIfUnused(const Entry& entry) {
  if (entry.nonzero == 0) entries_.erase(entries_.begin() + (&entry - entries_.data()));
}

void ResourceTable::Provide(const Symbol& resource, std::size_t row, std::int64_t amount) {
  if (amount == 0) return;
  Entry& entry = EntryFor(resource);
  ResourceColumns& view = entry.view;
  Values& own =
      entry.Add(entry.allocatable, view.allocatable, view.rough.percent_of_unit, row, amount);
  const std::int64_t whole = own.exact[row];
  own.floats[row] = whole > 0 ? static_cast<float>(100 / static_cast<double>(whole)) : 0;
  view.provided.Set(row, whole > 0);
  entry.AddFree(row, amount);
  DropIfUnused(entry);
}

void ResourceTable::Use(const Symbol& resource, std::size_t row, std::int64_t amount,
                        std::int64_t padding) {
  if (amount == 0 && padding == 0) return;
  Entry& entry = EntryFor(resource);
  if (amount != 0) entry.AddFree(row, -amount);
  if (padding != 0)
    entry.Add(entry.padding, entry.view.padding, entry.view.rough.padding, row, padding);
  DropIfUnused(entry);
}

}  // namespace placement::detail
