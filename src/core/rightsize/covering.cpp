#include "src/core/rightsize/covering.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>
#include <utility>

namespace placement::rightsize {
namespace {

using Counts = std::vector<std::int64_t>;

constexpr double kTolerance = 1e-9;
constexpr double kEndless = std::numeric_limits<double>::infinity();

struct Branch {
  Counts least, most;
  double bound = 0;
};

// With every need scaled to 1.
Covering Normalized(const Covering& given) {
  Covering scaled;
  for (const Covering::Item& item : given.items) scaled.items.push_back({item.cost, item.most});
  for (std::size_t row = 0; row < given.needs.size(); ++row) {
    if (given.needs[row] <= 0) continue;
    scaled.needs.push_back(1);
    // One item can meet a need only once, and saying so tightens the relaxation.
    for (std::size_t i = 0; i < given.items.size(); ++i)
      scaled.items[i].supply.push_back(
          std::min(given.items[i].supply[row] / given.needs[row], 1.0));
  }
  return scaled;
}

// The dual simplex method, for fractional counts. Taking the least of everything is cheapest, so it
// starts there and mends one unmet need after another. The cost only rises, and is a lower bound at
// every step.
//
// Each row gives one basic variable as its last entry plus a sum over the others, which are all 0.
// A variable is an item's count above its least, or a need's surplus. One that reaches the top of
// its range is flipped, to count down from there.
class DualSimplex {
 public:
  DualSimplex(const Covering& problem, const Branch& branch)
      : width_(problem.items.size()),
        rows_(problem.needs.size() + 1, std::vector<double>(width_ + 1)),
        outside_(width_),
        inside_(problem.needs.size()),
        ranges_(width_ + inside_.size(), kEndless),
        flipped_(ranges_.size()) {
    std::iota(outside_.begin(), outside_.end(), 0);
    std::iota(inside_.begin(), inside_.end(), width_);
    for (std::size_t row = 0; row < rows_.size(); ++row) {
      rows_[row].back() = row < inside_.size() ? -1 : 0;
      for (std::size_t i = 0; i < width_; ++i) {
        const Covering::Item& item = problem.items[i];
        rows_[row][i] = row < inside_.size() ? item.supply[row] : item.cost;
        rows_[row].back() += rows_[row][i] * static_cast<double>(branch.least[i]);
        ranges_[i] = static_cast<double>(branch.most[i] - branch.least[i]);
      }
    }
  }

  // Returns false if the needs cannot be met. Counts its work off `steps`.
  bool Solve(std::int64_t& steps) {
    for (std::size_t left = 20 * ranges_.size(); left > 0; --left) {
      steps -= static_cast<std::int64_t>(rows_.size() * (width_ + 8));
      const std::optional<std::size_t> row = MostViolated();
      if (!row) break;
      if (rows_[*row].back() > 0) Flip(*row);
      const std::optional<std::size_t> column = CheapestRemedy(*row);
      if (!column) return false;
      Pivot(*row, *column);
    }
    return true;
  }

  [[nodiscard]] double cost() const { return rows_.back().back(); }

  // By item, above its least.
  [[nodiscard]] std::vector<double> values() const {
    std::vector<double> values(width_);
    for (std::size_t row = 0; row < inside_.size(); ++row) {
      if (inside_[row] < width_) values[inside_[row]] = rows_[row].back();
    }
    for (std::size_t i = 0; i < width_; ++i)
      values[i] = std::clamp(flipped_[i] ? ranges_[i] - values[i] : values[i], 0.0, ranges_[i]);
    return values;
  }

 private:
  [[nodiscard]] std::optional<std::size_t> MostViolated() const {
    std::optional<std::size_t> worst;
    double most = kTolerance;
    for (std::size_t row = 0; row < inside_.size(); ++row) {
      const double value = rows_[row].back();
      const double violation = std::max(-value, value - ranges_[inside_[row]]);
      if (violation > most) worst = row;
      most = std::max(most, violation);
    }
    return worst;
  }

  void Flip(std::size_t row) {
    for (double& entry : rows_[row]) entry = -entry;
    rows_[row].back() += ranges_[inside_[row]];
    flipped_[inside_[row]] = !flipped_[inside_[row]];
  }

  [[nodiscard]] std::optional<std::size_t> CheapestRemedy(std::size_t row) const {
    std::optional<std::size_t> best;
    double least = kEndless;
    for (std::size_t column = 0; column < width_; ++column) {
      if (rows_[row][column] <= kTolerance || ranges_[outside_[column]] == 0) continue;
      const double ratio = rows_.back()[column] / rows_[row][column];
      if (ratio < least) best = column;
      least = std::min(least, ratio);
    }
    return best;
  }

  void Pivot(std::size_t row, std::size_t column) {
    std::vector<double>& pivot = rows_[row];
    const double factor = -1 / std::exchange(pivot[column], -1);
    for (double& entry : pivot) entry *= factor;
    for (std::vector<double>& other : rows_) {
      if (&other == &pivot || other[column] == 0) continue;
      const double times = std::exchange(other[column], 0);
      for (std::size_t each = 0; each <= width_; ++each) other[each] += times * pivot[each];
    }
    std::swap(inside_[row], outside_[column]);
  }

  std::size_t width_;
  std::vector<std::vector<double>> rows_;  // The last is the cost.
  std::vector<std::size_t> outside_, inside_;
  std::vector<double> ranges_;
  std::vector<bool> flipped_;
};

// Makes whole counts that meet the needs out of some that nearly do.
class Rounding {
 public:
  Rounding(const Covering& problem, const Counts& start)
      : items_(problem.items), counts_(start.size()), lacking_(problem.needs) {
    for (std::size_t i = 0; i < start.size(); ++i) Take(i, start[i]);
  }

  // Adds what mends most for its cost, and then drops what is spare. Returns whether that worked.
  bool Complete() {
    while (!AreMetWithout(std::nullopt)) {
      std::optional<std::size_t> best;
      double least = kEndless;
      for (std::size_t i = 0; i < items_.size(); ++i) {
        const double help = counts_[i] < items_[i].most ? HelpOf(i) : 0;
        if (help <= 0 || items_[i].cost / help >= least) continue;
        best = i;
        least = items_[i].cost / help;
      }
      if (!best) return false;
      Take(*best, 1);
    }
    while (DropDearest()) {
    }
    return true;
  }

  [[nodiscard]] const Counts& counts() const { return counts_; }
  [[nodiscard]] double cost() const { return cost_; }

 private:
  void Take(std::size_t item, std::int64_t count) {
    counts_[item] += count;
    cost_ += items_[item].cost * static_cast<double>(count);
    for (std::size_t row = 0; row < lacking_.size(); ++row)
      lacking_[row] -= items_[item].supply[row] * static_cast<double>(count);
  }

  [[nodiscard]] double HelpOf(std::size_t item) const {
    double help = 0;
    for (std::size_t row = 0; row < lacking_.size(); ++row) {
      if (lacking_[row] > kTolerance)
        help += std::min(items_[item].supply[row] / lacking_[row], 1.0);
    }
    return help;
  }

  [[nodiscard]] bool AreMetWithout(std::optional<std::size_t> item) const {
    for (std::size_t row = 0; row < lacking_.size(); ++row) {
      if (lacking_[row] + (item ? items_[*item].supply[row] : 0) > kTolerance) return false;
    }
    return true;
  }

  bool DropDearest() {
    std::optional<std::size_t> dearest;
    for (std::size_t i = 0; i < items_.size(); ++i) {
      if (counts_[i] > 0 && items_[i].cost > (dearest ? items_[*dearest].cost : 0) &&
          AreMetWithout(i))
        dearest = i;
    }
    if (dearest) Take(*dearest, -1);
    return dearest.has_value();
  }

  const std::vector<Covering::Item>& items_;
  Counts counts_;
  std::vector<double> lacking_;  // By need. It is negative where there is a surplus.
  double cost_ = 0;
};

}  // namespace

// The branch with the lowest bound is always next, so that bound holds for all.
Cover SolveCovering(const Covering& given, std::int64_t steps) {
  const Covering problem = Normalized(given);
  std::vector<Branch> open = {{Counts(problem.items.size())}};
  for (const Covering::Item& item : problem.items) open.front().most.push_back(item.most);
  Cover cover;
  double best = kEndless;
  do {
    std::ranges::pop_heap(open, std::greater<>(), &Branch::bound);
    Branch branch = std::move(open.back());
    open.pop_back();
    DualSimplex relaxed(problem, branch);
    if (!relaxed.Solve(steps) || relaxed.cost() >= best) continue;
    const std::vector<double> values = relaxed.values();
    Counts whole = branch.least;
    std::optional<std::size_t> split;
    for (std::size_t i = 0; i < values.size(); ++i) {
      const double below = std::floor(values[i] + 1e-7);
      whole[i] += static_cast<std::int64_t>(below);
      if (values[i] - below > 1e-7 &&
          (!split || problem.items[i].cost > problem.items[*split].cost))
        split = i;
    }
    if (Rounding rounded(problem, whole);
        rounded.Complete() && rounded.cost() < best - kTolerance) {
      best = rounded.cost();
      cover.counts = rounded.counts();
    }
    if (!split) continue;
    branch.bound = relaxed.cost();
    open.emplace_back(branch).most[*split] = whole[*split];
    std::ranges::push_heap(open, std::greater<>(), &Branch::bound);
    open.emplace_back(std::move(branch)).least[*split] = whole[*split] + 1;
    std::ranges::push_heap(open, std::greater<>(), &Branch::bound);
  } while (!open.empty() && open.front().bound < best - kTolerance && steps > 0);
  cover.lower_bound = open.empty() ? best : std::min(best, open.front().bound);
  return cover;
}

}  // namespace placement::rightsize
