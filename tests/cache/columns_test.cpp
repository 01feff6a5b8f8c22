// The loops over rough columns, against integer arithmetic on amounts that lie near each boundary.

#include <algorithm>
#include <array>
#include <map>
#include <set>
#include <vector>

#include "cache/columns/cow_bag.hpp"
#include "cache/columns/resource_table.hpp"
#include "cache/columns/symbol_table.hpp"
#include "cache/slot_index.hpp"
#include "cache/upcoming_rows.hpp"
#include "node/rough_percent.hpp"
#include "placement/plugin/mask_index.hpp"
#include "placement/plugin/selection.hpp"
#include "tests/support/random.hpp"

namespace placement::testing {
namespace {

// Of about this many bits, of which some of the last are 0.
std::int64_t DrawAmount(Random& random, int bits) {
  const int zeros = random.Between(0, bits - 1);
  std::int64_t value = 1;
  for (int bit = zeros + 1; bit < bits; ++bit) value = 2 * value + random.Between(0, 1);
  return value << zeros;
}

struct DrawnResource {
  Symbol name;
  std::int64_t amount = 0;
  std::array<std::int64_t, kBlockRows> whole{}, free{}, padding{};

  DrawnResource(Random& random, Symbol symbol, detail::ResourceTable& table)
      : name(std::move(symbol)) {
    const int bits = random.OneOf({7, 17, 22, 23, 38, 42, 43, 52, 60});
    amount = DrawAmount(random, std::max(1, bits - random.OneOf({1, 3, 8, 21, 35})));
    const int missing = random.OneOf({0, 0, 10});
    const int crowded = random.OneOf({0, 50});
    for (std::size_t row = 0; row < kBlockRows; ++row) {
      whole[row] = random.Percent(missing) ? 0 : DrawAmount(random, bits);
      const std::int64_t copies = whole[row] / amount;
      const std::int64_t kept =
          random.Percent(crowded) ? std::min<std::int64_t>(copies, random.Between(0, 2)) : copies;
      free[row] = std::min(whole[row], kept * amount + random.Between(-1, 1));
      padding[row] = random.Percent(10) ? whole[row] / 8 : 0;
      // A pod may come before its node.
      const bool pod_first = random.Percent(50);
      if (!pod_first) table.Provide(name, row, whole[row]);
      table.Use(name, row, whole[row] - free[row], padding[row]);
      if (pod_first) table.Provide(name, row, whole[row]);
    }
  }

  [[nodiscard]] std::int64_t Holds(std::size_t row) const {
    return std::clamp<std::int64_t>(free[row] / amount, 0, INT32_MAX);
  }
};

RowMask DrawRows(Random& random) {
  RowMask rows;
  const int chance = random.OneOf({1, 50, 100});
  for (std::size_t row = 0; row < kBlockRows; ++row) rows.Set(row, random.Percent(chance));
  return rows;
}

TEST_CASE("Room and fit from rough columns are exact", "[cache][property]") {
  const SymbolTable symbols;
  ForEachSeed(400, [&](Random& random) {
    detail::ResourceTable table;
    std::vector<DrawnResource> resources;
    for (int i = random.OneOf({1, 1, 1, 2, 3, 4, 6}); i > 0; --i)
      resources.emplace_back(random, symbols.Intern(std::to_string(i)), table);
    const RowMask rows = DrawRows(random);
    Copies summed(rows);
    Copies listed(rows);
    std::array<std::int64_t, kBlockRows> expected{};
    expected.fill(INT32_MAX);
    for (const DrawnResource& each : resources) {
      RowMask fitting;
      rows.ForEach([&](std::size_t row) {
        expected[row] = std::min(expected[row], each.Holds(row));
        fitting.Set(row, each.Holds(row) > 0);
      });
      CHECK(HavingFree(table.Find(each.name), each.amount, rows) == fitting);
      for (Copies* copies : {&summed, &listed}) copies->Fit(table.Find(each.name), each.amount, {});
    }
    std::int64_t total = 0;
    int wrong = 0;
    rows.ForEach([&](std::size_t row) {
      total += expected[row];
      wrong += listed.counts()[row] != expected[row] ? 1 : 0;
    });
    CHECK(wrong == 0);
    CHECK(summed.Total() == total);
    CHECK(listed.Total() == total);
  });
}

TEST_CASE("A rough percent is within its margin", "[cache][property]") {
  const SymbolTable symbols;
  ForEachSeed(200, [&](Random& random) {
    detail::ResourceTable table;
    const DrawnResource resource(random, symbols.cpu(), table);
    const ResourceColumns& columns = table.Find(resource.name);
    const RoughPercent rough(columns, resource.amount);
    long double worst = 0;
    columns.provided.ForEach([&](std::size_t row) {
      const auto percent = [&](std::int64_t padding) {
        return 100.0L * std::max<std::int64_t>(resource.free[row] - padding - resource.amount, 0) /
               resource.whole[row];
      };
      worst = std::max({worst, std::abs(rough.Left(row) - percent(0)),
                        std::abs(rough.LeftAfterPadding(row) - percent(resource.padding[row]))});
    });
    CHECK(worst < RoughPercent::kMargin / 2);
  });
}

TEST_CASE("A mask index holds what a map of masks would", "[cache][property]") {
  ForEachSeed(30, [](Random& random) {
    MaskIndex<PortEntry> index;
    std::map<PortEntry, RowMask> model;
    const int keys = random.OneOf({6, 60});
    const auto draw = [&] {
      return PortEntry{random.Between(1, keys), random.OneOf({Protocol::kTcp, Protocol::kUdp})};
    };
    for (int step = 0; step < 400; ++step) {
      const PortEntry entry = draw();
      const auto row = static_cast<std::size_t>(random.OneOf({0, 255}));
      const bool has = random.Percent(40);
      index.Set(entry, row, has);
      model[entry].Set(row, has);
      std::erase_if(model, [](const auto& each) { return each.second.empty(); });

      std::map<PortEntry, RowMask> visited;
      index.ForEach([&](const PortEntry& each, const RowMask& rows) { visited[each] = rows; });
      REQUIRE(visited == model);
      const PortEntry asked = draw();
      RowMask with_key;
      for (const auto& [each, rows] : model) with_key |= each.key == asked.key ? rows : RowMask();
      REQUIRE(index.RowsWithKey(asked.key) == with_key);
      REQUIRE(index.Rows(asked) == visited[asked]);
    }
  });
}

TEST_CASE("A bag holds what a multiset would, and its copies never change", "[cache][property]") {
  ForEachSeed(6, [](Random& random) {
    const auto contents = [](const detail::CowBag<int>& bag) {
      std::multiset<int> all;
      bag.ForEach([&](int item) { all.insert(item); });
      return all;
    };
    const int variety = random.OneOf({2, 100'000});
    detail::CowBag<int> bag;
    std::vector<int> items(5000);
    for (int& item : items) bag.Add(item = random.Between(1, variety));
    const detail::CowBag<int> copy = bag;
    random.Shuffle(items);
    for (const int item : std::span(items).subspan(1500)) bag.Remove(item);
    CHECK(bag.size() == 1500);
    CHECK(contents(bag) == std::multiset(items.begin(), items.begin() + 1500));
    CHECK(contents(copy) == std::multiset(items.begin(), items.end()));
  });
}

TEST_CASE("A slot index finds what a multimap would", "[cache][property]") {
  ForEachSeed(20, [](Random& random) {
    detail::SlotIndex index;
    std::multiset<std::pair<std::size_t, Slot>> model;
    for (int step = 0; step < 600; ++step) {
      const std::pair drawn(random.Between<std::size_t>(0, 20) * 3, random.Between<Slot>(0, 4));
      const bool has =
          index.Find(drawn.first, [&](Slot slot) { return slot == drawn.second; }).has_value();
      REQUIRE(has == model.contains(drawn));
      if (has && random.Percent(80)) {
        index.Remove(drawn.first, drawn.second);
        model.erase(model.find(drawn));
      } else {
        index.Add(drawn.first, drawn.second);
        model.insert(drawn);
      }
    }
  });
}

TEST_CASE("A resource that nothing has or asks for any more leaves no column", "[cache]") {
  const SymbolTable symbols;
  const Symbol name = symbols.Intern("example.com/widget");
  detail::ResourceTable table;
  const auto count = [&] {
    int resources = 0;
    table.ForEachResource([&](SymbolId /*name*/) { ++resources; });
    return resources;
  };
  table.Provide(name, 3, 2);
  table.Use(name, 3, 2);
  table.Use(name, 7, 1);
  table.Provide(name, 3, -2);
  table.Use(name, 3, -2);
  CHECK(count() == 1);
  CHECK(table.Find(name).free[7] == -1);
  table.Use(name, 7, -1);
  CHECK(count() == 0);
}

TEST_CASE("Upcoming rows agree with a vector, and a copy keeps its own", "[cache][property]") {
  const auto slots_of = [](const detail::UpcomingRows& rows) {
    std::vector<Slot> slots;
    rows.ForEachSlot([&](Slot node) { slots.push_back(node); });
    return slots;
  };
  ForEachSeed(3, [&](Random& random) {
    detail::UpcomingRows rows;
    std::vector<Slot> model;
    for (Slot next = 0; next < 1200; ++next) {
      const detail::UpcomingRows copy = rows;
      const std::vector<Slot> before = model;
      rows.Append({.slot = next});
      model.push_back(next);
      const auto position = random.Between<std::size_t>(0, model.size() - 1);
      REQUIRE(rows.Find(model[position], position) == position);
      REQUIRE_FALSE(rows.Find(model[position], position + 1));
      if (random.Between(0, 2) == 0) {
        rows.Erase(position);
        model.erase(model.begin() + static_cast<std::ptrdiff_t>(position));
      }
      REQUIRE(slots_of(rows) == model);
      REQUIRE(slots_of(copy) == before);
    }
  });
}

}  // namespace
}  // namespace placement::testing
