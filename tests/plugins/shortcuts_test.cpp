// The plugins' shared short cuts, against the plain way.

#include <algorithm>
#include <span>
#include <vector>

#include "cluster/contenders.hpp"
#include "common/normalize.hpp"
#include "tests/support/random.hpp"

namespace placement::testing {
namespace {

TEST_CASE("Scores are scaled as integers would be", "[plugins][property]") {
  ForEachSeed(300, [](Random& random) {
    const std::int32_t most = random.OneOf({1, 7, 100, 8191, 8192, 1 << 20, INT32_MAX}) - 1;
    const ScoreRange range{0, most / random.Between(1, 3) + 1};
    const bool reversed = random.Percent(50);
    RowValues scores{};
    RowValues expected{};
    for (std::size_t row = 0; row < kBlockRows; ++row) {
      const std::int64_t near =
          std::int64_t{range.most} * random.Between(0, 100) / 100 + random.Between(-1, 1);
      scores[row] = static_cast<std::int32_t>(std::clamp<std::int64_t>(near, 0, range.most));
      const std::int64_t part = reversed ? range.most - scores[row] : scores[row];
      expected[row] = static_cast<std::int32_t>(100 * part / range.most);
    }
    ScaleScores(range, reversed ? range.most : 0, reversed ? -1 : 1, range.most, ~RowMask(),
                scores);
    CHECK(scores == expected);
  });
}

TEST_CASE("The contenders include the highest and all that tie with them", "[plugins][property]") {
  int pruned = 0;
  ForEachSeed(300, [&](Random& random) {
    std::vector<int> items(static_cast<std::size_t>(random.OneOf({12, 64, 65, 400})));
    const int spread = random.OneOf({0, 30, 1000});
    for (int& item : items) item = random.Between(-spread, spread);
    std::vector<int> sorted = items;
    std::ranges::sort(sorted, std::greater<>());
    if (random.Percent(20)) items = sorted;
    const auto count = static_cast<std::size_t>(random.Between(1, 12));
    const std::size_t gathered = GatherContenders(items, count, std::identity());
    pruned += gathered < items.size() / 2 ? 1 : 0;
    CHECK(std::ranges::is_permutation(items, sorted));
    CHECK(std::ranges::none_of(std::span(items).subspan(gathered),
                               [&](int item) { return item >= sorted[count - 1]; }));
  });
  CHECK(pruned > 30);
}

}  // namespace
}  // namespace placement::testing
