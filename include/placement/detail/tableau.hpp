#pragma once

#include <cstddef>
#include <numeric>
#include <utility>
#include <vector>

namespace placement::detail {

// The tableau of the simplex method. Each row but the last gives one basic variable as the row's
// last entry, minus a weighted sum of the non-basic variables, which are all 0. The last row gives
// the objective in the same way.
//
// Variables are numbered: first the problem's own, and then one slack for each constraint.
template <typename Real>
struct Tableau {
  // All entries start at 0, and the slacks are basic.
  Tableau(std::size_t variables, std::size_t constraints)
      : rows(constraints + 1, std::vector<Real>(variables + 1)),
        nonbasic(variables),
        basic(constraints) {
    std::iota(nonbasic.begin(), nonbasic.end(), 0);
    std::iota(basic.begin(), basic.end(), variables);
  }

  [[nodiscard]] std::size_t width() const { return nonbasic.size(); }
  [[nodiscard]] Real objective() const { return rows.back().back(); }

  // The values of the problem's own variables.
  [[nodiscard]] std::vector<Real> values() const {
    std::vector<Real> values(width());
    for (std::size_t row = 0; row < basic.size(); ++row) {
      if (basic[row] < width()) values[basic[row]] = rows[row].back();
    }
    return values;
  }

  // Exchanges the row's variable for the column's. REQUIRES: their entry is not 0.
  void Pivot(std::size_t row, std::size_t column) {
    std::vector<Real>& pivot = rows[row];
    const Real inverse = 1 / std::exchange(pivot[column], 1);
    for (Real& entry : pivot) entry *= inverse;
    for (std::vector<Real>& other : rows) {
      if (&other == &pivot || other[column] == 0) continue;
      const Real factor = std::exchange(other[column], 0);
      for (std::size_t each = 0; each < pivot.size(); ++each) other[each] -= factor * pivot[each];
    }
    std::swap(basic[row], nonbasic[column]);
  }

  std::vector<std::vector<Real>> rows;
  std::vector<std::size_t> nonbasic;  // The variable of each column.
  std::vector<std::size_t> basic;     // The variable of each row.
};

}  // namespace placement::detail
