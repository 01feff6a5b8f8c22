#include "repair/packing.hpp"

#include <algorithm>
#include <cmath>
#include <map>

#include "placement/detail/tableau.hpp"

namespace placement::repair {
namespace {

using Real = long double;
using Counts = std::vector<std::int64_t>;

constexpr Real kPivotTolerance = 1e-9L;
constexpr Real kValueTolerance = 1e-6L;

// Bins that draw on the same pools are one variable. Only pools that can run dry are rows.
struct Programme {
  std::vector<std::vector<std::size_t>> rows_of;
  std::vector<std::size_t> variable_of;  // By bin.
  Counts most;
  Counts limits;  // By row. Row 0 is the total.
};

Programme Formulate(std::span<const Bin> bins, std::span<const std::int64_t> pools,
                    std::int64_t wanted) {
  Programme programme{.limits = {wanted}};
  std::map<std::uint32_t, std::size_t> row_of_pool;
  std::map<std::vector<std::size_t>, std::size_t> variables;
  for (const Bin& bin : bins) {
    std::vector<std::size_t> rows = {0};
    for (const std::uint32_t pool : bin.pools) {
      if (pools[pool] >= wanted) continue;
      const auto [row, is_new] = row_of_pool.try_emplace(pool, programme.limits.size());
      if (is_new) programme.limits.push_back(pools[pool]);
      rows.push_back(row->second);
    }
    const auto [variable, is_new] = variables.try_emplace(rows, programme.most.size());
    if (is_new) {
      programme.rows_of.push_back(rows);
      programme.most.push_back(0);
    }
    programme.variable_of.push_back(variable->second);
    programme.most[variable->second] += bin.most;
  }
  return programme;
}

// The simplex method on "maximise the sum, within the limits". All limits are at least 0, so all
// zeros is a start, and Bland's rule keeps it from cycling.
class Relaxation {
 public:
  Relaxation(const Programme& programme, const Counts& limits, const Counts& ranges)
      : tableau_(ranges.size(), limits.size() + ranges.size()) {
    for (std::size_t row = 0; row < limits.size(); ++row)
      tableau_.rows[row].back() = static_cast<Real>(limits[row]);
    for (std::size_t column = 0; column < tableau_.width(); ++column) {
      for (const std::size_t row : programme.rows_of[column]) tableau_.rows[row][column] = 1;
      tableau_.rows[limits.size() + column][column] = 1;
      tableau_.rows[limits.size() + column].back() = static_cast<Real>(ranges[column]);
      tableau_.rows.back()[column] = -1;
    }
  }

  // What one pivot costs, in a Budget's steps.
  static std::size_t Cost(const Programme& programme) {
    return 1 + (programme.limits.size() + programme.most.size()) * programme.most.size() / 8;
  }

  // Returns false once the sum cannot grow.
  bool Improve() {
    std::size_t column = tableau_.width();
    for (std::size_t each = 0; each < tableau_.width(); ++each) {
      if (tableau_.rows.back()[each] < -kPivotTolerance &&
          (column == tableau_.width() || tableau_.nonbasic[each] < tableau_.nonbasic[column]))
        column = each;
    }
    if (column == tableau_.width()) return false;
    std::size_t row = tableau_.basic.size();
    Real tightest = 0;
    for (std::size_t each = 0; each < tableau_.basic.size(); ++each) {
      if (tableau_.rows[each][column] <= kPivotTolerance) continue;
      const Real ratio = tableau_.rows[each].back() / tableau_.rows[each][column];
      if (row == tableau_.basic.size() || ratio < tightest - kPivotTolerance ||
          (ratio < tightest + kPivotTolerance && tableau_.basic[each] < tableau_.basic[row])) {
        row = each;
        tightest = ratio;
      }
    }
    if (row == tableau_.basic.size()) return false;
    tableau_.Pivot(row, column);
    return true;
  }

  [[nodiscard]] Real sum() const { return tableau_.objective(); }
  [[nodiscard]] std::vector<Real> values() const { return tableau_.values(); }

 private:
  detail::Tableau<Real> tableau_;
};

struct Branch {
  Counts least, most;
};

// Raises the variable by up to `amount`, as far as the limits allow.
void Raise(const Programme& programme, std::size_t variable, std::int64_t amount, Counts& values,
           Counts& limits) {
  for (const std::size_t row : programme.rows_of[variable]) amount = std::min(amount, limits[row]);
  values[variable] += amount;
  for (const std::size_t row : programme.rows_of[variable]) limits[row] -= amount;
}

// Returns whole values if rounding the relaxation gives some; otherwise it may add two branches.
std::optional<Counts> Explore(const Programme& programme, const Branch& branch,
                              std::vector<Branch>& open, Budget& budget) {
  const std::size_t width = programme.most.size();
  Counts values(width);
  Counts limits = programme.limits;
  Counts ranges(width);
  for (std::size_t i = 0; i < width; ++i) {
    Raise(programme, i, branch.least[i], values, limits);
    ranges[i] = branch.most[i] - branch.least[i];
  }
  if (values != branch.least || !budget.Spend(Relaxation::Cost(programme))) return std::nullopt;
  Relaxation relaxed(programme, limits, ranges);
  while (relaxed.Improve()) {
    if (!budget.Spend(Relaxation::Cost(programme))) return std::nullopt;
  }
  if (relaxed.sum() + kValueTolerance < static_cast<Real>(limits[0])) return std::nullopt;

  const std::vector<Real> ideal = relaxed.values();
  std::size_t split = width;
  for (std::size_t i = 0; i < width; ++i) {
    const Real whole = std::floor(ideal[i] + kValueTolerance);
    if (ideal[i] - whole > kValueTolerance) split = i;
    Raise(programme, i, std::clamp<std::int64_t>(static_cast<std::int64_t>(whole), 0, ranges[i]),
          values, limits);
  }
  for (std::size_t i = 0; i < width; ++i)
    Raise(programme, i, programme.most[i] - values[i], values, limits);
  if (limits[0] == 0) return values;
  if (split == width) return std::nullopt;
  const std::int64_t below = branch.least[split] + static_cast<std::int64_t>(ideal[split]);
  open.emplace_back(branch).most[split] = below;
  open.emplace_back(branch).least[split] = below + 1;
  return std::nullopt;
}

}  // namespace

std::optional<Counts> Pack(std::span<const Bin> bins, std::span<const std::int64_t> pools,
                           std::int64_t wanted, Budget& budget) {
  if (!budget.Spend(8 * bins.size())) return std::nullopt;
  const Programme programme = Formulate(bins, pools, wanted);
  std::vector<Branch> open = {{Counts(programme.most.size()), programme.most}};
  while (!open.empty() && !budget.spent()) {
    const Branch branch = std::move(open.back());
    open.pop_back();
    std::optional<Counts> values = Explore(programme, branch, open, budget);
    if (!values) continue;
    Counts counts(bins.size());
    for (std::size_t i = 0; i < bins.size(); ++i) {
      std::int64_t& left = (*values)[programme.variable_of[i]];
      counts[i] = std::min(left, bins[i].most);
      left -= counts[i];
    }
    return counts;
  }
  return std::nullopt;
}

}  // namespace placement::repair
